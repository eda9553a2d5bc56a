package iceberg

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/google/uuid"

	"github.com/wayang/wayang/internal/storage/lake"
	"github.com/wayang/wayang/internal/storage/place"
)

// commit is one attempt to add a snapshot.
type commit struct {
	table  *table
	base   *view // under the schema of the new snapshot
	change *lake.Change
	update

	folder  place.Place // of its files
	prefix  string      // of their names
	written []place.Place
	tally   tally
}

func (t *table) Commit(ctx context.Context, base *lake.Snapshot, change *lake.Change) error {
	t.mu.Lock()
	from := t.draft
	t.mu.Unlock()
	if base != nil {
		from = viewOf(base).version
	}
	if from == nil {
		return t.wrap(errors.New("a new table must be defined before its commit"))
	}
	c := &commit{table: t, change: change, prefix: uuid.NewString(), tally: tally{}}
	err := c.prepare(ctx, from)
	if err != nil {
		c.discard(ctx)
		return t.staleOr(ctx, from, err)
	}
	err = t.apply(ctx, from, &c.update)
	if errors.Is(err, lake.ErrStale) || errors.Is(err, errRefused) {
		c.discard(ctx)
	}
	return err
}

// staleOr explains a failure to read a version that has been replaced, and may have expired since.
func (t *table) staleOr(ctx context.Context, from *version, failure error) error {
	latest, err := t.catalog.load(ctx)
	if err == nil && latest.CurrentSnapshotID != from.CurrentSnapshotID {
		return t.wrap(lake.ErrStale)
	}
	return failure
}

// prepare writes the files of the new snapshot, and fills in the update.
func (c *commit) prepare(ctx context.Context, from *version) error {
	err := c.begin(from)
	if err != nil {
		return c.table.wrap(err)
	}
	c.folder, err = from.subfolder(ctx, from.Properties["write.metadata.path"], metadataFolder)
	if err != nil {
		return err
	}
	manifests, err := c.writeManifests(ctx)
	if err != nil {
		return err
	}
	err = c.writeList(ctx, manifests)
	if err != nil {
		return err
	}
	c.snapshot.Summary = c.tally.summary(c.operation(), from.current())
	return c.table.wrap(c.recordState())
}

// begin settles the schema and the place of the new snapshot in the table's history.
func (c *commit) begin(from *version) (err error) {
	c.schema, c.lastColumnID, err = from.evolve(c.change.Definition.Fields)
	if err != nil {
		return err
	}
	c.base, err = newView(from, from.current(), c.schema)
	if err != nil {
		return err
	}
	if c.change.Definition.Partitioning.ID != from.DefaultSpecID {
		return place.ErrConflict
	}
	c.snapshot = &snapshot{
		ID: rand.Int64(), TimestampMS: max(time.Now().UnixMilli(), from.LastUpdatedMS), SchemaID: &c.schema.ID,
	}
	if from.current() != nil {
		c.snapshot.ParentID = &from.current().ID
	}
	if from.FormatVersion >= 2 {
		c.snapshot.SequenceNumber = from.LastSequenceNumber + 1
	}
	return c.base.checkWritable()
}

func (c *commit) operation() string {
	switch {
	case c.change.Operation == lake.Append:
		return "append"
	// In version 3, a replace promises that rows keep their ids. Rows that Wayang moves get new ones.
	case c.change.Operation == lake.Compact && c.base.FormatVersion < 3:
		return "replace"
	case len(c.change.Added) == 0 && len(c.change.Removed) > 0:
		return "delete"
	default:
		return "overwrite"
	}
}

func (c *commit) writeList(ctx context.Context, manifests []*manifest) error {
	s := c.snapshot
	header := map[string]string{
		"snapshot-id": strconv.FormatInt(s.ID, 10), "parent-snapshot-id": "null",
		"sequence-number": strconv.FormatInt(s.SequenceNumber, 10), "format-version": strconv.Itoa(c.base.FormatVersion),
	}
	if s.ParentID != nil {
		header["parent-snapshot-id"] = strconv.FormatInt(*s.ParentID, 10)
	}
	if c.base.FormatVersion >= 3 {
		s.FirstRowID = &c.base.NextRowID
		s.AddedRows = new(assignRowIDs(manifests, *s.FirstRowID))
		header["first-row-id"] = strconv.FormatInt(*s.FirstRowID, 10)
	}
	data, err := writeAvro(manifestListType(c.base.FormatVersion), header, manifests)
	if err != nil {
		return c.table.wrap(err)
	}
	s.ManifestList, err = c.write(ctx, fmt.Sprintf("snap-%d-1-%s.avro", s.ID, c.prefix), data)
	return err
}

// assignRowIDs gives a range of row ids to each data manifest that has none, and returns how many it has used.
func assignRowIDs(manifests []*manifest, first int64) (used int64) {
	for i, m := range manifests {
		if m.Content == dataManifest && m.FirstRowID == nil {
			assigned := *m
			assigned.FirstRowID = new(first + used)
			manifests[i] = &assigned
			used += *m.AddedRows + *m.ExistingRows
		}
	}
	return used
}

// write adds a file of metadata, and returns its URI.
func (c *commit) write(ctx context.Context, name string, data []byte) (string, error) {
	file := child(c.folder, name)
	c.written = append(c.written, file)
	err := writeFile(ctx, file, data)
	if err != nil {
		return "", err
	}
	return c.base.name(file)
}

// discard removes the files of a commit that was not made. One that stays harms nobody.
func (c *commit) discard(ctx context.Context) {
	for _, file := range c.written {
		_ = file.Remove(context.WithoutCancel(ctx), file.Path)
	}
}
