package iceberg

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/wayang/wayang/internal/base/memo"
	"github.com/wayang/wayang/internal/base/suggest"
	"github.com/wayang/wayang/internal/storage/lake"
)

// catalog knows which metadata of one table is the current one.
type catalog interface {
	// load reads the current metadata. If there is no table, the error wraps [io/fs.ErrNotExist].
	load(ctx context.Context) (*version, error)
	// draft returns the metadata of a table that its first commit will create. The wish has a schema and a spec.
	// A trial leaves nothing that anyone can see.
	draft(ctx context.Context, wish *metadata, trial bool) (*version, error)
	// swap applies an update to base, provided that base is still current. If it is certain that nothing has changed,
	// the error wraps [lake.ErrStale] or [errRefused].
	swap(ctx context.Context, base *version, u *update) error
}

// version is one metadata file.
type version struct {
	*metadata
	*locations
	text    []byte
	isDraft bool
	// readOnly says why the table cannot be changed, or is nil.
	readOnly error
	// file is where a folder keeps the version.
	file numberedFile
}

// table implements [lake.Table].
type table struct {
	name, identity string
	catalog        catalog

	lists     memo.Map[[]*manifest]        // by snapshot
	manifests memo.Map[[]*entry]           // by path
	positions memo.Map[map[string][]int64] // of each data file, by the path of the delete file

	keepsNanos atomic.Bool // the table was seen to have format version 3

	mu    sync.Mutex
	draft *version // once Define has described a new table
}

func (t *table) Name() string     { return t.name }
func (t *table) Identity() string { return t.identity }
func (t *table) Format() string   { return lake.Iceberg }

func (t *table) wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", t.name, err)
}

func (t *table) Snapshot(ctx context.Context, at lake.AsOf) (*lake.Snapshot, error) {
	v, err := t.catalog.load(ctx)
	if err != nil {
		return nil, err
	}
	t.keepsNanos.Store(v.FormatVersion >= 3)
	chosen, withSchema, err := v.choose(at)
	if err != nil {
		return nil, t.wrap(err)
	}
	w, err := newView(v, chosen, withSchema)
	if err != nil {
		return nil, t.wrap(err)
	}
	s := &lake.Snapshot{TableID: v.UUID, Version: noSnapshot, Private: w}
	s.Definition, err = w.definition(ctx)
	if err != nil {
		return nil, err
	}
	if chosen != nil {
		s.Version = chosen.ID
		s.FileCount, _ = chosen.total("total-data-files")
		s.RowCount, _ = chosen.total("total-records")
	}
	s.State, err = v.state(chosen)
	return s, t.wrap(err)
}

// choose returns the snapshot to read, which is nil for an empty table, and its schema. The head of a branch has the
// current schema, and any other snapshot the one with which it was written.
func (m *metadata) choose(at lake.AsOf) (*snapshot, *schema, error) {
	id, isHead := m.CurrentSnapshotID, false
	switch {
	case at.Version != nil:
		id = *at.Version
	case !at.Timestamp.IsZero():
		var err error
		id, err = m.currentAt(at.Timestamp)
		if err != nil {
			return nil, nil, err
		}
	case at.Ref != "" && at.Ref != mainBranch:
		r, known := m.Refs[at.Ref]
		if !known {
			hint := suggest.Hint(at.Ref, slices.Sorted(maps.Keys(m.Refs)))
			return nil, nil, fmt.Errorf("the table has no branch or tag %q%s", at.Ref, hint)
		}
		id, isHead = r.SnapshotID, r.Type == branchRef
	default:
		isHead = true
	}
	s := m.snapshotsByID[id]
	switch {
	case s == nil && id != noSnapshot:
		return nil, nil, fmt.Errorf("the table has no snapshot %d; wayang table history lists those it keeps", id)
	case s == nil || isHead || s.SchemaID == nil:
		return s, m.currentSchema(), nil
	case m.schema(*s.SchemaID) == nil:
		return nil, nil, fmt.Errorf("the table's metadata lacks the schema of snapshot %d", id)
	default:
		return s, m.schema(*s.SchemaID), nil
	}
}

// currentAt returns the id of the snapshot that was the current one at a time.
func (m *metadata) currentAt(at time.Time) (int64, error) {
	for _, line := range slices.Backward(m.SnapshotLog) {
		if line.TimestampMS <= at.UnixMilli() {
			return line.SnapshotID, nil
		}
	}
	const layout = "2006-01-02 15:04:05.999 MST"
	err := fmt.Errorf("the table records no snapshot as old as %s", at.UTC().Format(layout))
	if len(m.SnapshotLog) > 0 {
		err = fmt.Errorf("%w; the first is of %s", err, time.UnixMilli(m.SnapshotLog[0].TimestampMS).UTC().Format(layout))
	}
	return 0, err
}

func (t *table) History(ctx context.Context) ([]lake.Version, error) {
	v, err := t.catalog.load(ctx)
	if err != nil {
		return nil, err
	}
	var history []lake.Version
	for _, s := range slices.Backward(v.Snapshots) {
		details := maps.Clone(s.Summary)
		delete(details, "operation")
		delete(details, stateKey)
		history = append(history, lake.Version{
			Version: s.ID, Time: time.UnixMilli(s.TimestampMS).UTC(), Operation: s.Summary["operation"], Summary: details,
		})
	}
	slices.SortStableFunc(history, func(a, b lake.Version) int { return b.Time.Compare(a.Time) })
	return history, nil
}
