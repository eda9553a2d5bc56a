package iceberg

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wayang/wayang/internal/storage/lake"
	"github.com/wayang/wayang/operators"
)

const (
	// entriesPerManifest lets a large table's manifests be read in parallel, and a commit rewrite only a few of them.
	entriesPerManifest = 2048
	// mergeCount is how many small manifests of one kind a table has before a commit merges them.
	mergeCount = 16
)

// kind is what the entries of one manifest have in common. Those of removed files get manifests of their own, which
// no scan opens and the next commit drops.
type kind struct {
	content, specID int
	removed         bool
}

func kindOf(m *manifest) kind { return kind{content: m.Content, specID: m.SpecID} }

// pendingEntry is an entry for a new manifest, whose partition is not encoded yet.
type pendingEntry struct {
	entry
	partition []operators.Value
}

// writeManifests returns the manifests of the new snapshot, the newest first.
func (c *commit) writeManifests(ctx context.Context) ([]*manifest, error) {
	old, err := c.table.manifestsOf(ctx, c.base.version, c.base.snapshot)
	if err != nil {
		return nil, err
	}
	old = slices.DeleteFunc(slices.Clone(old), (*manifest).isEmpty)
	removed, err := c.removedEntries(ctx, old)
	if err != nil {
		return nil, err
	}
	kept, rewritten := c.divide(old, removed)
	pending, err := c.carryOver(ctx, rewritten, removed)
	if err != nil {
		return nil, err
	}
	err = c.addFiles(pending)
	if err != nil {
		return nil, err
	}
	kinds := slices.SortedFunc(maps.Keys(pending), func(a, b kind) int {
		return cmp.Or(cmp.Compare(a.content, b.content), cmp.Compare(a.specID, b.specID))
	})
	var written []*manifest
	for _, k := range kinds {
		for entries := range slices.Chunk(pending[k], entriesPerManifest) {
			m, err := c.writeManifest(ctx, k, entries)
			if err != nil {
				return nil, err
			}
			written = append(written, m)
		}
	}
	slices.Reverse(written)
	return append(written, kept...), nil
}

// removedEntries returns, by their keys, the data files that the commit removes, and the deletes that no data file
// needs afterwards.
func (c *commit) removedEntries(ctx context.Context, old []*manifest) (map[string]*entry, error) {
	removed := map[string]*entry{}
	for _, file := range c.change.Removed {
		removed[entryOf(file).File.key()] = entryOf(file)
	}
	hasDeletes := slices.ContainsFunc(old, func(m *manifest) bool { return m.Content == deleteManifest })
	if len(removed) == 0 || !hasDeletes {
		return removed, nil
	}
	entries, err := c.table.entriesOf(ctx, c.base.version, old)
	if err != nil {
		return nil, err
	}
	deletes, err := c.table.indexDeletes(ctx, c.base, entries)
	if err != nil {
		return nil, err
	}
	for _, d := range deletes.all {
		removed[d.File.key()] = d.entry
	}
	for _, e := range entries {
		if e.File.Content != dataContent || removed[e.File.key()] != nil {
			continue
		}
		file, err := c.base.fileOf(ctx, e)
		if err != nil {
			return nil, err
		}
		for _, d := range deletes.applyingTo(file) {
			delete(removed, d.File.key())
		}
	}
	return removed, nil
}

// divide returns the manifests that the new snapshot shares with its parent, and those whose entries it writes again.
func (c *commit) divide(old []*manifest, removed map[string]*entry) (kept, rewritten []*manifest) {
	changed := map[string]bool{}
	for _, e := range removed {
		changed[e.manifest.Path] = true
	}
	mayMerge := !strings.EqualFold(c.base.Properties["commit.manifest-merge.enabled"], "false")
	isSmall := func(m *manifest) bool {
		p := c.base.partitionings[m.SpecID]
		return mayMerge && m.isCounted() && m.liveFiles() < entriesPerManifest/2 && p != nil && p.checkWritable() == nil
	}
	small := map[kind]int{}
	for _, m := range old {
		if isSmall(m) {
			small[kindOf(m)]++
		}
	}
	for _, m := range old {
		if changed[m.Path] || !m.isCounted() || isSmall(m) && small[kindOf(m)] >= mergeCount {
			rewritten = append(rewritten, m)
		} else {
			kept = append(kept, m)
		}
	}
	return kept, rewritten
}

// carryOver returns the entries of some manifests as the new snapshot has them.
func (c *commit) carryOver(
	ctx context.Context, manifests []*manifest, removed map[string]*entry,
) (map[kind][]*pendingEntry, error) {
	entries, err := c.table.entriesOf(ctx, c.base.version, manifests)
	if err != nil {
		return nil, err
	}
	pending := map[kind][]*pendingEntry{}
	found := map[string]bool{}
	for _, e := range entries {
		p, err := c.base.partitioningOf(e.manifest)
		if err != nil {
			return nil, err
		}
		carried, k := &pendingEntry{entry: *e}, kindOf(e.manifest)
		carried.partition, err = p.values(e.File.Partition)
		if err != nil {
			return nil, fmt.Errorf("%s: the manifest is corrupt: %w", e.manifest.Path, err)
		}
		carried.Status = existing
		if removed[e.File.key()] != nil {
			carried.Status, carried.SnapshotID, k.removed = deleted, &c.snapshot.ID, true
			found[e.File.key()] = true
			c.tally.count(&carried.entry)
		}
		pending[k] = append(pending[k], carried)
	}
	if len(found) != len(removed) {
		return nil, fmt.Errorf("%s: the commit removes a file that its base does not have", c.table.name)
	}
	return pending, nil
}

// addFiles adds the entries of the new data files, which inherit their sequence numbers.
func (c *commit) addFiles(pending map[kind][]*pendingEntry) error {
	const usualBlockSize = 64 << 20
	metrics := metricsOf(c.base.Properties, "", c.base.fields)
	for _, file := range c.change.Added {
		uri, err := c.base.name(file.Place)
		if err != nil {
			return err
		}
		e := &pendingEntry{entry{Status: added, SnapshotID: &c.snapshot.ID}, file.Partition}
		e.File = contentFile{Path: uri, Format: "PARQUET", Rows: file.Rows, Size: file.Size, BlockSize: usualBlockSize}
		stats, _ := file.Stats.(lake.StatsByID)
		for _, m := range metrics {
			e.File.record(m, stats.Column(m.field))
		}
		c.tally.count(&e.entry)
		k := kind{content: dataManifest, specID: file.Partitioning.ID}
		pending[k] = append(pending[k], e)
	}
	return nil
}

func (c *commit) writeManifest(ctx context.Context, k kind, pending []*pendingEntry) (*manifest, error) {
	p := c.base.partitionings[k.specID]
	if p == nil {
		return nil, fmt.Errorf("%s: the table no longer has the partition spec %d", c.table.name, k.specID)
	}
	m := &manifest{
		SpecID: k.specID, Content: k.content, AddedSnapshotID: c.snapshot.ID,
		SequenceNumber: c.snapshot.SequenceNumber, MinSequenceNumber: c.snapshot.SequenceNumber,
	}
	var files [3]int // by status
	var rows [3]int64
	var partitions [][]operators.Value
	for _, e := range pending {
		files[e.Status]++
		rows[e.Status] += e.File.Rows
		partitions = append(partitions, e.partition)
		if e.Status == existing {
			m.MinSequenceNumber = min(m.MinSequenceNumber, *e.SequenceNumber)
		}
	}
	m.AddedFiles, m.ExistingFiles, m.DeletedFiles = &files[added], &files[existing], &files[deleted]
	m.AddedRows, m.ExistingRows, m.DeletedRows = &rows[added], &rows[existing], &rows[deleted]
	m.Partitions = summarize(p, partitions)

	data, err := c.encodeManifest(k.content, p, pending)
	if err != nil {
		return nil, c.table.wrap(err)
	}
	m.Length = int64(len(data))
	m.Path, err = c.write(ctx, fmt.Sprintf("%s-m%d.avro", c.prefix, len(c.written)), data)
	return m, err
}

func (c *commit) encodeManifest(content int, p *partitioning, pending []*pendingEntry) ([]byte, error) {
	err := p.checkWritable()
	if err != nil {
		return nil, err
	}
	entries := make([]*entry, len(pending))
	for i, e := range pending {
		e.File.Partition = make([]any, len(p.Fields))
		for j, field := range p.Fields {
			e.File.Partition[j] = toAvro(field.Type, e.partition[j])
		}
		entries[i] = &e.entry
	}
	header, err := manifestHeader(c.base.FormatVersion, content, c.schema, p)
	if err != nil {
		return nil, err
	}
	return writeAvro(entryType(c.base.FormatVersion, p), header, entries)
}
