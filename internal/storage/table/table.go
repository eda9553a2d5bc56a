// Package table is what a table format provides, and the reading and writing that all table formats share.
//
// A table format says which files make up a table, and how that set changes in one step. A plain folder is one table
// format. Each implements [Format]:
//
//	read:   Format.Snapshot → Snapshot, a source of the rows that the table had at one moment
//	write:  rows → NewWriter → Format.Begin → Commit, which adds and removes whole files
//
// The writer of this package sorts rows into partitions, checks them against the table's columns and merges an
// upsert, so a format only has to name files and record the change.
package table

import (
	"context"

	"github.com/wayang/wayang/internal/storage/filetype"
	"github.com/wayang/wayang/internal/storage/place"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// Format is a table format, as one job uses it. It is safe for concurrent use.
type Format interface {
	// Snapshot resolves a table. All snapshots that one job takes of a table are of the same moment, by whatever
	// paths. If that moment can no longer be read, the error wraps platforms.ErrFileChanged.
	Snapshot(ctx context.Context, p place.Place, options operators.ReadOptions) (*Snapshot, error)
	// Columns returns the columns whose types a table stores, without fixing the moment at which the job reads it.
	Columns(ctx context.Context, p place.Place) ([]operators.Field, error)
	Committer
}

// Committer changes a table.
type Committer interface {
	// Check refuses a change that the table will not take. It changes nothing, and waits for no other writer.
	Check(ctx context.Context, change Change) error
	// Begin starts a commit. It may wait for other writers.
	Begin(ctx context.Context, change Change) (Commit, error)
}

// Change describes a write to a table.
type Change struct {
	Place       place.Place
	Mode        operators.WriteMode // Append, Upsert or Replace
	Type        *filetype.Type
	Options     operators.WriteOptions // with the compression settled
	PartitionBy []operators.Field
	// Clear says that all of the table's rows go, whatever the mode. The commit then has no base.
	Clear bool
	State []operators.StateChange
}

// Commit is a set of files to add to a table and to remove from it, which readers see all at once or not at all. A
// partition is given by its values of [Change.PartitionBy]. Add, AddBeside, Remove and Clear may be called
// concurrently. They fail with [place.ErrConflict] if they would undo a commit that the job's snapshots lack.
type Commit interface {
	// Base returns the table that the commit changes, or nil if it has no files. With sample, the snapshot has only
	// enough of the newest files to tell the table's columns.
	Base(ctx context.Context, options operators.ReadOptions, sample bool) (*Snapshot, error)
	// Add starts a file in a partition. The caller writes and prepares it, and the commit ends it.
	Add(ctx context.Context, partition []operators.Value, fields []operators.Field) (RowWriter, error)
	// AddBeside is Add for the partition of a file of the base.
	AddBeside(ctx context.Context, file File, fields []operators.Field) (RowWriter, error)
	// Remove takes a file of the base out of the table.
	Remove(ctx context.Context, file File) error
	// Clear takes all of a partition's earlier files out of the table.
	Clear(ctx context.Context, partition []operators.Value) error
	// Commit and Abort are as in platforms.Pending.
	Commit(ctx context.Context) error
	Abort(ctx context.Context) error
}

// RowWriter takes the rows that a commit adds to one partition. It is for one goroutine.
type RowWriter interface {
	Write(ctx context.Context, batch *vector.Batch) error
	// Prepare ends the rows. A second call does nothing.
	Prepare(ctx context.Context) error
	// Stop ends any goroutines, if Prepare has not. The commit can then only be aborted.
	Stop()
}
