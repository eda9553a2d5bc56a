package iceberg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"github.com/wayang/wayang/internal/base/memo"
	"github.com/wayang/wayang/internal/storage/lake"
	"github.com/wayang/wayang/internal/storage/place"
)

func (t *table) Files(ctx context.Context, s *lake.Snapshot, filter lake.Filter) ([]*lake.File, error) {
	w := viewOf(s)
	manifests, err := t.manifestsOf(ctx, w.version, w.snapshot)
	if err != nil {
		return nil, err
	}
	entries, err := t.entriesOf(ctx, w.version, w.prune(manifests, filter))
	if err != nil {
		return nil, err
	}
	deletes, err := t.indexDeletes(ctx, w, entries)
	if err != nil {
		return nil, err
	}
	files := make([]*lake.File, 0, len(entries))
	for _, e := range entries {
		if e.File.Content != dataContent {
			continue
		}
		file, err := w.fileOf(ctx, e)
		if err != nil {
			return nil, err
		}
		for _, d := range deletes.applyingTo(file) {
			d.attachTo(file)
		}
		files = append(files, file)
	}
	return files, nil
}

// prune returns the manifests that may list a file which a filter wants, or deletes of such a file.
func (w *view) prune(manifests []*manifest, filter lake.Filter) []*manifest {
	const sampled = 1
	var kept []*manifest
	var keptData int
	for _, m := range manifests {
		isData := m.Content == dataManifest
		if m.isEmpty() || !w.mayHoldRows(m, filter.Bounds) || filter.Sample && isData && keptData == sampled {
			continue
		}
		kept = append(kept, m)
		if isData {
			keptData++
		}
	}
	return kept
}

func (w *view) mayHoldRows(m *manifest, bounds []lake.Bound) bool {
	p := w.partitionings[m.SpecID]
	if p == nil {
		return true // reading it reports that
	}
	for i, field := range p.Fields {
		for _, bound := range bounds {
			wanted, limited := field.Project(bound)
			if limited && !m.mayOverlap(i, field.Type, wanted) {
				return false
			}
		}
	}
	return true
}

// fileOf describes the file of an entry, without its deletes.
func (w *view) fileOf(ctx context.Context, e *entry) (*lake.File, error) {
	p, err := w.partitioningOf(e.manifest)
	if err != nil {
		return nil, err
	}
	file := &lake.File{
		Size: e.File.Size, Rows: max(e.File.Rows, lake.Unknown), Partitioning: &p.Partitioning, Stats: &e.File, Private: e,
	}
	file.Partition, err = p.values(e.File.Partition)
	if err != nil {
		return nil, fmt.Errorf("%s: the manifest is corrupt: %w", e.manifest.Path, err)
	}
	file.Place, err = w.find(ctx, e.File.Path)
	if err != nil {
		return nil, err
	}
	err = e.File.checkReadable()
	return file, file.Place.Wrap(file.Place.Path, err)
}

func entryOf(file *lake.File) *entry { return file.Private.(*entry) }

// manifestsOf returns the manifests of a snapshot, which may be nil. The caller must not change them.
func (t *table) manifestsOf(ctx context.Context, v *version, s *snapshot) ([]*manifest, error) {
	if s == nil {
		return nil, nil
	}
	return t.lists.Get(strconv.FormatInt(s.ID, 10), func() ([]*manifest, error) { return t.readList(ctx, v, s) })
}

func (t *table) readList(ctx context.Context, v *version, s *snapshot) ([]*manifest, error) {
	switch {
	case s.KeyID != "":
		return nil, t.wrap(errEncrypted)
	case s.ManifestList == "" && s.Manifests == nil:
		return nil, t.wrap(fmt.Errorf("snapshot %d has no manifest list", s.ID))
	case s.ManifestList == "":
		return describeManifests(ctx, v, s)
	}
	return parseFile(ctx, v, s.ManifestList, "manifest list", func(list avroFile[manifest]) ([]*manifest, error) {
		files, _ := s.total("total-data-files")
		if len(list.records) == 0 && files > 0 { // it was cut off after its header
			return nil, errors.New("it is empty, but its snapshot has files")
		}
		return withCounts(list.records), nil
	})
}

// describeManifests makes up the list for a snapshot of version 1 that only has the paths of its manifests.
func describeManifests(ctx context.Context, v *version, s *snapshot) ([]*manifest, error) {
	var manifests []*manifest
	for _, path := range s.Manifests {
		m, err := parseFile(ctx, v, path, "manifest", func(file avroFile[struct{}]) (*manifest, error) {
			specID, _ := strconv.Atoi(string(file.header["partition-spec-id"])) // the first spec, if it does not say
			return &manifest{Path: path, SpecID: specID, AddedSnapshotID: s.ID}, nil
		})
		if err != nil {
			return nil, err
		}
		manifests = append(manifests, m)
	}
	return manifests, nil
}

// entriesOf returns the files of some manifests, the oldest first. The caller must not change the entries.
func (t *table) entriesOf(ctx context.Context, v *version, manifests []*manifest) ([]*entry, error) {
	read := make([][]*entry, len(manifests))
	err := place.EachOf(ctx, len(manifests), func(i int) (err error) {
		m := manifests[i]
		// A manifest gets its first row id when the table moves to version 3.
		key := m.Path + " " + strconv.FormatBool(m.FirstRowID != nil)
		read[i], err = t.manifests.Get(key, func() ([]*entry, error) { return t.readManifest(ctx, v, m) })
		return err
	})
	if err != nil {
		return nil, err
	}
	slices.Reverse(read) // writers put new manifests first
	all := slices.Concat(read...)
	slices.SortStableFunc(all, func(a, b *entry) int { return cmp.Compare(*a.SequenceNumber, *b.SequenceNumber) })
	return all, nil
}

func (t *table) readManifest(ctx context.Context, v *version, m *manifest) ([]*entry, error) {
	if len(m.KeyMetadata) > 0 {
		return nil, t.wrap(errEncrypted)
	}
	return parseFile(ctx, v, m.Path, "manifest", func(file avroFile[entry]) ([]*entry, error) {
		return liveEntries(m, file.records)
	})
}

// avroFile is what a file of metadata holds.
type avroFile[R any] struct {
	records []*R
	header  map[string][]byte
}

// parseFile reads a file of metadata, which is of the given kind. Jobs share what they have decoded, so parse gets
// copies of the records. It may set their fields, but not change what those refer to.
func parseFile[R, T any](ctx context.Context, v *version, uri, kind string, parse func(avroFile[R]) (T, error)) (T, error) {
	var parsed T
	at, err := v.find(ctx, uri)
	if err != nil {
		return parsed, err
	}
	corrupt := func(err error) error { return at.Wrap(at.Path, fmt.Errorf("the %s is corrupt: %w", kind, err)) }
	file, err := lake.OpenFile(ctx, at)
	if err != nil {
		return parsed, err
	}
	decoded, err := memo.Keep(ctx, reflect.TypeFor[R]().String(), file.Stamp(ctx), func() (avroFile[R], int64, error) {
		data, err := readPart(ctx, file, 0, file.Size)
		if err != nil {
			return avroFile[R]{}, 0, err
		}
		records, header, err := readAvro[R](data)
		if err != nil {
			return avroFile[R]{}, 0, corrupt(err)
		}
		const bytesOfARecord, expansion = 512, 16 // the statistics of columns compress well
		return avroFile[R]{records, header}, int64(len(records))*bytesOfARecord + expansion*file.Size, nil
	})
	if err != nil {
		return parsed, err
	}
	decoded.records = slices.Clone(decoded.records)
	for i, record := range decoded.records {
		decoded.records[i] = new(*record)
	}
	parsed, err = parse(decoded)
	if err != nil {
		return parsed, corrupt(err)
	}
	return parsed, nil
}
