package iceberg

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wayang/wayang/internal/storage/lake"
	"github.com/wayang/wayang/internal/storage/place"
	"github.com/wayang/wayang/platforms"
)

func (f *folder) swap(ctx context.Context, base *version, u *update) error {
	number := base.file.number + 1
	name, text, err := f.encodeNext(base, u)
	if err == nil {
		err = f.checkCurrent(ctx, base)
	}
	if errors.Is(err, lake.ErrStale) {
		return err
	}
	if err != nil {
		return fmt.Errorf("%w: %w", errRefused, err)
	}
	file := child(f.place, fmt.Sprintf("%s/v%d%s", metadataFolder, number, name))
	err = file.SwapFile(ctx, file.Path, "", text)
	if errors.Is(err, platforms.ErrFileChanged) {
		return lake.ErrStale
	}
	if err != nil {
		return err
	}
	err = f.advanceHint(context.WithoutCancel(ctx), number)
	if err != nil {
		platforms.Warn(ctx, fmt.Sprintf("the commit was made, but some programs will not see it yet: %v", err))
	}
	return nil
}

// checkCurrent finds the rivals that would not be in the way of the next file's name: one that a catalog committed,
// one that is compressed differently, and one so old that its file has been deleted again.
func (f *folder) checkCurrent(ctx context.Context, base *version) error {
	latest, err := f.newest(ctx)
	switch {
	case base.isDraft && err == nil:
		return lake.ErrStale
	case base.isDraft:
		return place.IgnoreMissing(err)
	case err != nil:
		return err
	case latest.file.Path != base.file.Path || latest.UUID != base.UUID:
		return lake.ErrStale
	default:
		return nil
	}
}

// encodeNext returns the extension and the bytes of the metadata file that follows base.
func (f *folder) encodeNext(base *version, u *update) (extension string, data []byte, err error) {
	var document map[string]json.RawMessage // keeps all that this package does not know
	err = json.Unmarshal(base.text, &document)
	if err != nil {
		return "", nil, err
	}
	changes, err := f.changes(base, u, document)
	if err != nil {
		return "", nil, err
	}
	for key, value := range changes {
		document[key], err = json.Marshal(value)
		if err != nil {
			return "", nil, err
		}
	}
	data, err = json.Marshal(document)
	if err != nil || !strings.EqualFold(base.Properties["write.metadata.compression-codec"], "gzip") {
		return ".metadata.json", data, err
	}
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err = writer.Write(data)
	err = errors.Join(err, writer.Close())
	return ".gz.metadata.json", packed.Bytes(), err
}

// changes returns the members of the metadata that an update replaces.
func (f *folder) changes(base *version, u *update, document map[string]json.RawMessage) (object, error) {
	now := max(time.Now().UnixMilli(), base.LastUpdatedMS+1)
	changes := object{"last-updated-ms": now}
	if !base.isDraft {
		uri, err := base.name(f.place.At(base.file.Path))
		if err != nil {
			return nil, err
		}
		const usualLogLength = 100
		log := append(slices.Clone(base.MetadataLog), metadataLogLine{base.LastUpdatedMS, uri})
		kept := max(1, base.number("write.metadata.previous-versions-max", usualLogLength))
		changes["metadata-log"] = log[max(0, len(log)-kept):]
	}
	if u.snapshot == nil {
		return changes, removeExpired(changes, base, u.expired, document)
	}
	snapshots, err := listIn(document, "snapshots")
	if err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(u.snapshot)
	changes["snapshots"] = append(snapshots, encoded)
	advance(changes, base, u)
	return changes, err
}

// advance makes the update's snapshot, schema and properties the current ones.
func advance(changes object, base *version, u *update) {
	s := u.snapshot
	refs := maps.Clone(base.Refs)
	refs[mainBranch] = u.mainAfter(base)
	changes["refs"], changes["current-snapshot-id"] = refs, s.ID
	changes["snapshot-log"] = append(slices.Clone(base.SnapshotLog), snapshotLogLine{s.TimestampMS, s.ID})
	if base.FormatVersion >= 2 {
		changes["last-sequence-number"] = s.SequenceNumber
	}
	if base.FormatVersion >= 3 {
		changes["next-row-id"] = *s.FirstRowID + *s.AddedRows
	}
	if u.schema.ID != base.CurrentSchemaID {
		schemas := slices.Clone(base.Schemas)
		if base.schema(u.schema.ID) == nil {
			schemas = append(schemas, u.schema)
		}
		changes["schemas"], changes["current-schema-id"], changes["last-column-id"] = schemas, u.schema.ID, u.lastColumnID
		if base.FormatVersion == 1 {
			changes["schema"] = u.schema
		}
	}
	properties := map[string]string{}
	maps.Copy(properties, base.Properties)
	maps.Copy(properties, u.properties)
	changes["properties"] = properties
}

// removeExpired drops all that belongs to some snapshots. The log starts again after the last of them, since a gap in
// it would make time travel choose an older snapshot.
func removeExpired(changes object, base *version, expired []int64, document map[string]json.RawMessage) error {
	isExpired := map[int64]bool{}
	for _, id := range expired {
		isExpired[id] = true
	}
	log := []snapshotLogLine{}
	for _, line := range base.SnapshotLog {
		log = append(log, line)
		if isExpired[line.SnapshotID] {
			log = log[:0]
		}
	}
	changes["snapshot-log"] = log
	for _, key := range []string{"snapshots", "statistics", "partition-statistics"} {
		items, err := listIn(document, key)
		if err != nil {
			return err
		}
		changes[key] = slices.DeleteFunc(items, func(item json.RawMessage) bool {
			var owner statisticsFile
			return json.Unmarshal(item, &owner) == nil && isExpired[owner.SnapshotID]
		})
	}
	return nil
}

// listIn returns a list of a document, which is empty if the document lacks it.
func listIn(document map[string]json.RawMessage, key string) ([]json.RawMessage, error) {
	items := []json.RawMessage{}
	if document[key] == nil || string(document[key]) == "null" {
		return items, nil
	}
	err := json.Unmarshal(document[key], &items)
	return items, err
}

// advanceHint records the newest version for the programs that do not list the folder.
func (f *folder) advanceHint(ctx context.Context, number int64) error {
	hint := child(f.place, metadataFolder+"/version-hint.text")
	// Hadoop keeps a checksum beside a local file, and would refuse the new hint.
	checksum := child(f.place, metadataFolder+"/.version-hint.text.crc")
	if f.place.Local() {
		err := checksum.Remove(ctx, checksum.Path)
		if err != nil {
			return err
		}
	}
	for {
		text, stored, err := hint.ReadFile(ctx, hint.Path)
		if place.IgnoreMissing(err) != nil {
			return err
		}
		hinted, _ := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64) // any other text is replaced
		if hinted >= number {
			return nil
		}
		err = hint.SwapFile(ctx, hint.Path, stored, strconv.AppendInt(nil, number, 10))
		if !errors.Is(err, platforms.ErrFileChanged) {
			return err
		}
	}
}

// removeOldVersions deletes the metadata files that were written before a time, and that the log no longer lists.
func (f *folder) removeOldVersions(ctx context.Context, latest *version, before time.Time) error {
	files, err := f.list(ctx)
	if err != nil {
		return err
	}
	oldestLogged := latest.file.number - int64(len(latest.MetadataLog))
	files = slices.DeleteFunc(files, func(file numberedFile) bool {
		return file.ofCatalog || file.number >= oldestLogged || file.Modified.After(before)
	})
	return place.Each(ctx, files, func(file numberedFile) error { return f.place.Remove(ctx, file.Path) })
}
