package platforms

import (
	"context"
	"errors"
	"time"

	"github.com/wayang/wayang/operators"
)

// StateTable is where a [Merger] keeps the state of the tables in one schema. Its text columns are target, the name of
// a table, and name and state, the key and the value of an [operators.StateChange].
const StateTable = "_wayang_state"

// Merger is a platform whose writes honour every field of an [operators.Target]. One that embeds a generator of
// package sqlgen is a Merger.
type Merger interface {
	// Merges does nothing.
	Merges()
}

// ErrStateChanged is the error of a write whose [operators.StateChange] comes too late. It counts as [ErrFileChanged],
// so that the job starts again from the new state.
var ErrStateChanged error = stateChangedError{}

type stateChangedError struct{}

func (stateChangedError) Error() string {
	return "another run has loaded it since this one started; run the job again"
}

func (stateChangedError) Unwrap() error { return ErrFileChanged }

// Tracker is a platform that knows its transactions. An incremental load asks it, so as not to miss the rows of a
// transaction that commits late.
type Tracker interface {
	// OpenTransactions describes the transactions of others that may yet write rows.
	OpenTransactions(ctx context.Context) (Transactions, error)
	// Mark returns a text that stands for a set of transactions which have ended. The set grows from call to call. The
	// text is empty if the table does not record which transaction wrote a row.
	Mark(ctx context.Context, table *operators.Table) (string, error)
	// Since returns the table with one more BOOLEAN field, which says that the transaction that wrote the row is not
	// among those of a mark. The table may be one that Since returned. It fails with [ErrStaleMark] if it cannot tell.
	Since(ctx context.Context, table *operators.Table, mark string) (*operators.Table, error)
}

// ErrStaleMark is the error for a mark of a table that has been rebuilt since, as by a restore.
var ErrStaleMark = errors.New("the table has been rebuilt since the last run")

// Transactions describes the open transactions of a database.
type Transactions struct {
	IDs []string // each stays the same for as long as its transaction is open
	// Renamed says that some transaction may be open under another id than it had.
	Renamed bool
	// Oldest is when the first of them started. It is zero if that is not known.
	Oldest time.Time
}

// Log is a [Queue] whose rows have ascending offsets in numbered partitions. A job stores the offsets with the rows
// that it appends, so that it can drop the rows which the queue gives again after a crash.
type Log interface {
	Queue
	// Extent describes the rows that the job reads.
	Extent() LogExtent
}

// LogExtent is the part of a [Log] that a job reads.
type LogExtent struct {
	// Reader names the log and who reads it, in the same way for every job. It is empty if the log does not remember
	// how far it was read.
	Reader string
	// ID changes when the log is deleted and made again.
	ID string
	// From and To hold, for each partition, the first offset and the one after the last.
	From, To map[int32]int64
	// PartitionField and OffsetField are positions among the table's fields.
	PartitionField, OffsetField int
}
