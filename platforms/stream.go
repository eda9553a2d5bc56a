package platforms

import (
	"context"
	"errors"
	"io"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// Reader is a stage's input. It is not safe for concurrent use.
type Reader interface {
	// Next returns the next batch, or io.EOF after the last. The caller may keep the batch but not change it.
	Next(ctx context.Context) (*vector.Batch, error)
}

// Emit takes a stage's next batch, and blocks while the consumer is behind. It is never called concurrently, and
// the caller may reuse the batch once it returns.
type Emit func(batch *vector.Batch) error

// Drain passes each of a reader's batches to use, up to the end or the first error.
func Drain(ctx context.Context, rows Reader, use Emit) error {
	for {
		batch, err := rows.Next(ctx)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = use(batch)
		}
		if err != nil {
			return err
		}
	}
}

// Source is rows that the go platform scans in parallel: files, a topic, a Go slice. It is the Handle of an
// [operators.Table] on that platform.
type Source interface {
	// Statistics estimates the source's contents, cheaply.
	Statistics(ctx context.Context) (*Statistics, error)
	// Scan starts a pass over the rows. Several may be under way at once.
	Scan(ctx context.Context, request ScanRequest) (Scanner, error)
}

// ScanRequest says what a scan needs.
type ScanRequest struct {
	Fields []int // positions in the table's fields, in the order wanted; with none, batches only have a length
	// Bounds hold for every row that the scan's consumer keeps. A source may use them to skip rows, or ignore them.
	Bounds []Bound
	// Top, if set, says that the consumer keeps only the first few rows of an order. A source may ignore it.
	Top *Top
	// Members has, by field, the parts that the consumer reads of a nested value. A source may give NULL for others.
	// If it names no part of a value that is not nested, the consumer only asks whether that is NULL.
	Members map[int]Members

	// These two are only for a [Fetcher].
	WithIDs bool    // the batches end with one more column, of BIGINTs: the id of each row
	IDs     []int64 // if not nil, only these rows are read; they ascend
}

// Fetcher is a [Source] that may be able to read rows by their ids, which ascend in the source's order. A top-n then
// sorts only its keys, and fetches the other columns of the few rows that it keeps.
type Fetcher interface {
	CanFetch() bool
}

// Members names some members of a nested type, as [operators.Type.Members] does: a list's one member is its element.
// Each maps to those of its own that are meant, or to nil for all of it.
type Members map[string]Members

// Top is the first key of the order whose first few rows a scan's consumer keeps. A source that uses it may hand out
// its morsels in any order, best first.
type Top struct {
	Field                  int
	Descending, NullsFirst bool
	// Cutoff returns a value of the field that is not NULL, or nil while there is none. The consumer drops the rows
	// that come after it, and those equal to it if Strict is set. It only ever moves forward, and may be called
	// concurrently.
	Cutoff func() operators.Value
	Strict bool
}

// Bound says that a field is not NULL and lies in a closed range. A nil end is unlimited. The ends are values of
// the field's own type, and compare as SQL does: NaN is the largest float.
type Bound struct {
	Field    int
	Min, Max operators.Value
	Values   []operators.Value // if not nil, the field has one of these, which ascend from Min to Max
}

// Scanner is one pass over a [Source], which it divides into morsels: a row group, a slice of a file.
type Scanner interface {
	// NewWorker returns a reader for one goroutine. It may be called concurrently.
	NewWorker() MorselReader
	// Close ends the pass, after every worker has stopped.
	Close() error
}

// MorselReader is one worker's share of a scan. It takes the next free morsel whenever it has finished one.
type MorselReader interface {
	// Next returns the worker's next batch and the number of its morsel, or io.EOF. Morsels are numbered in the
	// source's order, perhaps with gaps, and are taken in that order unless the scan has a [Top]. The batch is valid
	// until the next call, and must not be changed.
	Next(ctx context.Context) (batch *vector.Batch, morsel int, err error)
}

// LazyReader is a [MorselReader] that can put off decoding a column until it is known which rows are wanted.
type LazyReader interface {
	MorselReader
	// NextLazy is Next, except that any column of the batch may be nil.
	NextLazy(ctx context.Context) (batch *vector.Batch, morsel int, err error)
	// Load returns a column that is nil in the latest batch, at most once. The vector has the batch's length. Only its
	// given rows, which ascend, need hold their values; the others hold anything that is safe to read.
	Load(column int, rows []int32) (*vector.Vector, error)
}

// RangeReader is a [MorselReader] that may know what the values of a morsel lie between.
type RangeReader interface {
	// Range returns two values between which all of a column's values lie in the morsel of the latest batch. Both are
	// nil if that is not known, or if any value may be NULL.
	Range(column int) (least, greatest operators.Value)
}

// Summarizer is a [Source] that knows some aggregates of its fields without reading their rows.
type Summarizer interface {
	// Summarize returns what is known exactly about a field.
	Summarize(field int) Summary
}

// Summary is exact facts about the values of a field that are not NULL. What is not known is nil.
type Summary struct {
	Rows     *int64 // of the source, with the NULLs
	Count    *int64
	Min, Max operators.Value
}

// Sink receives rows in this process: a file, a topic, the caller. It is the Handle of an [operators.Output], or
// of an [operators.Target] on the go platform.
type Sink interface {
	// Open starts a write of rows with the given fields.
	Open(ctx context.Context, fields []operators.Field) (Writer, error)
}

// Writer is an open [Sink]. Whoever opened it ends it with Commit or Abort.
type Writer interface {
	// Write takes the next batch, as [Emit] does.
	Write(ctx context.Context, batch *vector.Batch) error
	Pending
}

// SinkFunc is a [Sink] that passes on each batch at once, and so has nothing to commit. A nil one drops them.
type SinkFunc func(batch *vector.Batch) error

// Open implements [Sink].
func (f SinkFunc) Open(context.Context, []operators.Field) (Writer, error) { return funcWriter(f), nil }

type funcWriter SinkFunc

func (f funcWriter) Write(_ context.Context, batch *vector.Batch) error {
	if f == nil {
		return nil
	}
	return f(batch)
}

func (funcWriter) Prepare(context.Context) error { return nil }
func (funcWriter) Commit(context.Context) error  { return nil }
func (funcWriter) Abort(context.Context) error   { return nil }
