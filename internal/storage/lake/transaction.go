package lake

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/wayang/wayang/internal/storage/place"
	"github.com/wayang/wayang/internal/storage/table"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

const (
	// longestWrite is how old a write's files may be at its commit. Expiry counts on it.
	longestWrite = 48 * time.Hour
	// A commit that loses to rivals tries again for commitPatience, after random pauses that grow up to longestPause.
	commitPatience = 5 * time.Minute
	longestPause   = time.Second
)

// Transaction is a write to a table: the files that it adds and removes, until they are committed. It implements
// [platforms.Pending]. Start, NewFile and Adopt may be called concurrently.
type Transaction struct {
	// Definition is the one with which files are written.
	Definition *Definition

	table       Table
	operation   Operation
	given       []operators.Field // the columns of the rows
	partitionBy []string
	trial       bool
	resources   table.Destination // of which only the memory, the spill folder and the compression count
	state       []operators.StateChange

	base       *Snapshot // nil for a new table
	baseFields []Field   // the definition's fields, as the base's files know them
	fields     []Field   // those of the definition that rows can have
	numbering  numbering
	keys       []Bound // the range of an upsert's keys

	mu         sync.Mutex
	started    time.Time
	owned      []place.Place // the files to delete if there is no commit
	added      []*File
	removed    []*File
	baseFiles  []*File
	listedBase bool

	prepared bool
	// ended says that the commit was made or may have been, so that its files must stay.
	ended bool
}

// define settles the definition that a write has on a base.
func (t *Transaction) define(ctx context.Context, base *Snapshot) (*Definition, []Field, error) {
	fields, err := t.propose(base)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", t.table.Name(), err)
	}
	definition, err := t.table.Define(ctx, base, Proposal{t.operation, fields, t.partitionBy, t.trial})
	return definition, fields, err
}

func (t *Transaction) propose(base *Snapshot) ([]Field, error) {
	if t.operation == Compact {
		return base.Fields, nil
	}
	return evolve(t.table, base, t.operation, t.given)
}

func (t *Transaction) begin(ctx context.Context) (err error) {
	t.Definition, t.baseFields, err = t.define(ctx, t.base)
	if err != nil {
		return err
	}
	copiesRows := t.operation == Upsert || t.operation == Compact || t.Definition.Rewrite && t.operation != Overwrite
	var readable []Field
	for i, field := range t.Definition.Fields {
		switch {
		case field.Type.Kind == operators.KindUnsupported && copiesRows:
			return fmt.Errorf("%s: column %q has the type %s, which is not supported",
				t.table.Name(), field.Name, field.Type)
		case field.Type.Kind != operators.KindUnsupported && field.Type.Kind != operators.KindNull:
			t.fields, readable = append(t.fields, field), append(readable, t.baseFields[i])
		}
	}
	t.baseFields = readable
	if len(t.StoredFields()) == 0 {
		return fmt.Errorf("%s: partition_by names every column, which leaves none for the files", t.table.Name())
	}
	return nil
}

// StoredFields returns the fields that new files hold.
func (t *Transaction) StoredFields() []Field {
	return slices.DeleteFunc(slices.Clone(t.fields), func(field Field) bool { return !t.Definition.stores(&field) })
}

func (t *Transaction) marker() place.Place {
	return t.Definition.DataFolder.At(path.Join(t.Definition.DataFolder.Path, UnbornMarker))
}

// Start must be called before a data file is written.
func (t *Transaction) Start(ctx context.Context) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.started.IsZero() {
		return nil
	}
	if t.base == nil {
		marker := t.marker()
		err := marker.SwapFile(ctx, marker.Path, "", []byte("These files belong to a table that is not committed yet.\n"))
		if err != nil && !errors.Is(err, platforms.ErrFileChanged) {
			return err
		}
	}
	t.started = time.Now()
	return nil
}

func (t *Transaction) own(p place.Place) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.owned = append(t.owned, p)
}

// Adopt adds a file that another program wrote with [Transaction.StoredFields], in a partition of the definition. The
// file is deleted if it has no rows, or if there is no commit.
func (t *Transaction) Adopt(ctx context.Context, file place.Place, values []operators.Value) error {
	t.own(file)
	return t.add(ctx, file, partition{t.Definition.Partitioning, values}, false)
}

func (t *Transaction) add(ctx context.Context, p place.Place, in partition, ours bool) error {
	file, err := describeFile(ctx, p, t.Definition, t.StoredFields(), ours)
	if err != nil {
		return err
	}
	if file.Rows == 0 {
		return p.Remove(ctx, p.Path)
	}
	checker, checks := t.table.(PartitionChecker)
	for i, value := range in.values {
		if !checks || value == nil {
			continue
		}
		if err := checker.CheckPartition(in.Fields[i], value); err != nil {
			return fmt.Errorf("%s: %w", t.table.Name(), err)
		}
	}
	file.Partitioning, file.Partition = in.Partitioning, in.values
	t.mu.Lock()
	defer t.mu.Unlock()
	t.added = append(t.added, file)
	return nil
}

func (t *Transaction) remove(files ...*File) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.removed = append(t.removed, files...)
}

// files returns the files of the base.
func (t *Transaction) files(ctx context.Context) (_ []*File, err error) {
	if !t.listedBase && t.base != nil {
		t.baseFiles, err = t.table.Files(ctx, t.base, Filter{})
		t.listedBase = err == nil
	}
	return t.baseFiles, err
}

// removeReplaced removes the files whose rows an overwrite replaces.
func (t *Transaction) removeReplaced(ctx context.Context) error {
	if t.operation != Overwrite && (t.operation != OverwritePartitions || len(t.added) == 0) {
		return nil
	}
	files, err := t.files(ctx)
	if err != nil {
		return err
	}
	replaces := t.replacedPartitions()
	for _, file := range files {
		if t.operation == OverwritePartitions && file.Partitioning.ID != t.Definition.Partitioning.ID {
			return fmt.Errorf("%s: some files are in an earlier partitioning, so partitions cannot be replaced; "+
				"compact the table first", t.table.Name())
		}
		if t.operation == Overwrite || replaces(file) {
			t.remove(file)
		}
	}
	return nil
}

// replacedPartitions returns the test for a file of a partition that gets rows.
func (t *Transaction) replacedPartitions() func(*File) bool {
	written := map[int64]bool{}
	for _, file := range t.added {
		written[t.numbering.ofFile(file)] = true
	}
	return func(file *File) bool { return written[t.numbering.ofFile(file)] }
}

// Prepare settles which files are removed. It fails with [place.ErrConflict] if a rival has made that impossible,
// while the job can still start again.
func (t *Transaction) Prepare(ctx context.Context) error {
	if t.prepared {
		return nil
	}
	if err := t.removeReplaced(ctx); err != nil {
		return err
	}
	if t.Definition.Rewrite {
		files, err := t.files(ctx)
		if err == nil {
			err = t.rewrite(ctx, without(files, t.removed))
		}
		if err != nil {
			return err
		}
	}
	slices.SortStableFunc(t.added, func(a, b *File) int {
		return strings.Compare(path.Dir(a.Place.Path), path.Dir(b.Place.Path))
	})
	err := t.rebase(ctx)
	t.prepared = err == nil
	return err
}

// Commit implements [platforms.Pending].
func (t *Transaction) Commit(ctx context.Context) error {
	if err := t.Prepare(ctx); err != nil {
		return err
	}
	deadline := time.Now().Add(commitPatience)
	for pause := time.Millisecond; ; pause = min(2*pause, longestPause) {
		err := t.tryCommit(ctx)
		if !errors.Is(err, ErrStale) || time.Now().After(deadline) {
			return err
		}
		time.Sleep(rand.N(pause))
		if err := t.rebase(ctx); err != nil {
			return err
		}
	}
}

func (t *Transaction) tryCommit(ctx context.Context) error {
	if t.changesNothing() {
		t.ended = true
		return nil
	}
	if !t.started.IsZero() && time.Since(t.started) > longestWrite {
		return fmt.Errorf("%s: the write took more than %s, so expiry may have removed its files",
			t.table.Name(), longestWrite)
	}
	change := &Change{t.operation, t.Definition, t.added, t.removed, map[string]string{}}
	for _, entry := range t.state {
		change.State[entry.Key] = entry.New
	}
	err := t.table.Commit(ctx, t.base, change)
	t.ended = !errors.Is(err, ErrStale)
	if err == nil && t.base == nil {
		_ = t.marker().Remove(ctx, t.marker().Path) // in a table it does no harm
	}
	return err
}

func (t *Transaction) changesNothing() bool {
	return t.base != nil && len(t.added)+len(t.removed)+len(t.state) == 0 &&
		slices.EqualFunc(t.base.Fields, t.Definition.Fields, sameField)
}

// Abort implements [platforms.Pending].
func (t *Transaction) Abort(ctx context.Context) error {
	if t.ended {
		return nil
	}
	t.ended = true
	err := place.Each(ctx, t.owned, func(file place.Place) error { return file.Remove(ctx, file.Path) })
	if err != nil {
		return err
	}
	for _, file := range t.owned {
		removeEmptyFolders(ctx, file, t.Definition.DataFolder)
	}
	if t.base != nil || t.started.IsZero() {
		return nil
	}
	folder := t.Definition.DataFolder
	entries, _ := folder.Store.List(ctx, folder.Path)
	if len(entries) == 1 { // otherwise the marker stays, for the files of a rival or of a killed job
		err = folder.Remove(ctx, t.marker().Path)
		top := folder.Parent(folder.Path)
		if t.table.Format() == Iceberg { // whose data folder lies in the table's
			top = folder.Parent(top)
		}
		removeEmptyFolders(ctx, t.marker(), folder.At(top))
	}
	return err
}

// removeEmptyFolders removes the local folders that held a file, up to another.
func removeEmptyFolders(ctx context.Context, file, top place.Place) {
	folder := file.Parent(file.Path)
	for file.Local() && len(folder) > len(top.Path) && file.Store.Remove(ctx, folder) == nil {
		folder = file.Parent(folder)
	}
}
