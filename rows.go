package wayang

import (
	"context"
	"iter"

	"github.com/wayang/wayang/internal/compute/govalue"
	"github.com/wayang/wayang/internal/job"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

// Field is a column's name and type.
type Field = operators.Field

// Decimal is an exact number of up to 38 digits, with the methods String and Float64.
type Decimal = operators.Numeric

// ParseDecimal reads a number such as -12.50, keeping its scale.
func ParseDecimal(text string) (Decimal, error) { return operators.ParseNumeric(text) }

// Interval is a length of time in months, days and microseconds.
type Interval = operators.Span

// Row is the values of one row.
//
//	NULL                          nil
//	BOOLEAN                       bool
//	SMALLINT, INTEGER, BIGINT     int64
//	DECIMAL                       Decimal
//	REAL, DOUBLE                  float64
//	TEXT                          string
//	BYTES                         []byte
//	DATE, TIMESTAMP, TIMESTAMPTZ  time.Time, in UTC
//	TIME                          time.Duration since midnight
//	INTERVAL                      Interval
//	list                          []any
//	struct                        map[string]any
//	map                           []any, of structs with the members key and value
type Row = []any

func rowOf(batch *vector.Batch, i int) Row {
	row := make(Row, len(batch.Columns))
	for j, v := range batch.Columns {
		row[j] = govalue.ToGo(v.Type, v.Value(i))
	}
	return row
}

// Fields returns the table's columns, without computing its rows.
func (t *Table) Fields(ctx context.Context) ([]Field, error) {
	if t == nil || t.context == nil {
		return nil, job.ErrNoContext
	}
	c := t.context.env.Inspect(ctx)
	defer c.Close()
	return c.Fields(t.recipe)
}

// Result is all of a table's rows.
type Result struct {
	Fields []Field
	Rows   []Row
}

func (r *Result) add(batch *vector.Batch) {
	for i := range batch.Len {
		r.Rows = append(r.Rows, rowOf(batch, i))
	}
}

// Collect computes the table and returns its rows.
func (t *Table) Collect(ctx context.Context) (*Result, error) {
	var result *Result
	err := t.To(job.Gatherer(func(fields []Field) job.Gathering {
		all := &Result{Fields: fields}
		return job.Gathering{
			Add: func(batch *vector.Batch) error {
				all.add(batch)
				return nil
			},
			OnCommit: func() { result = all },
		}
	})).Run(ctx)
	return result, err
}

// Rows computes the table while the caller ranges over its rows. A failure comes last, with a nil row. Leaving the
// loop early cancels the job and waits for it to end.
func (t *Table) Rows(ctx context.Context) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		for batch, err := range t.Batches(ctx) {
			if err != nil {
				yield(nil, err)
				return
			}
			for i := range batch.Len {
				if !yield(rowOf(batch, i), nil) {
					return
				}
			}
		}
	}
}

// Batches is [Table.Rows] for columnar batches. Each is valid until the next, and must not be changed.
func (t *Table) Batches(ctx context.Context) iter.Seq2[*vector.Batch, error] {
	return job.Stream(ctx, func(sink platforms.Sink) *job.Job { return t.To(sink).inner() })
}
