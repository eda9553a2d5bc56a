package lake

import (
	"context"
	"fmt"
	"slices"

	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/internal/storage/table"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// Sink is a table to write. It implements [platforms.Sink].
type Sink struct {
	Session *Session
	Table   Table
	// Destination has the options and the resources of the write. With the mode Create, the table must not exist.
	table.Destination
}

// Snapshot returns the version of the table that the job sees, or nil if there is no table.
func (s *Sink) Snapshot(ctx context.Context) (*Snapshot, error) {
	return orNone(s.Session.see(s.Table).current(ctx))
}

func (s *Sink) operation() Operation {
	switch mode := s.Options.Mode; {
	case s.Clear:
		return Overwrite
	case mode == operators.Append:
		return Append
	case mode == operators.Upsert:
		return Upsert
	case mode == operators.Replace && len(s.Options.PartitionBy) > 0:
		return OverwritePartitions
	default:
		return Overwrite
	}
}

// begin starts a write of rows with the given fields, whose files the caller makes. It touches no file.
func (s *Sink) begin(ctx context.Context, fields []operators.Field, trial bool) (*Transaction, error) {
	base, err := s.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	if base != nil && s.Options.Mode == operators.Create {
		return nil, fmt.Errorf("the table %s already exists; choose the mode append, upsert or replace", s.Table.Name())
	}
	for _, name := range s.Options.Key { // in a new column, every old row would have NULL
		if base != nil && !s.Clear && formats.FieldNamed(formats.FieldsOf(base.Fields), name) < 0 {
			return nil, fmt.Errorf("%s: key names %q, which is not a column of the table", s.Table.Name(), name)
		}
	}
	t := &Transaction{
		table: s.Session.see(s.Table).Table, operation: s.operation(), base: base, resources: s.Destination,
		partitionBy: s.Options.PartitionBy, state: s.State, trial: trial,
		given: slices.DeleteFunc(slices.Clone(fields), s.isMarker),
	}
	return t, t.begin(ctx)
}

func (s *Sink) isMarker(field operators.Field) bool {
	return s.DeleteMarker != "" && field.Name == s.DeleteMarker
}

// Open implements [platforms.Sink].
func (s *Sink) Open(ctx context.Context, fields []operators.Field) (platforms.Writer, error) {
	t, err := s.begin(ctx, fields, false)
	if err != nil {
		return nil, err
	}
	rows, err := t.newRowWriter(ctx, s.Destination, fields)
	if err != nil {
		return nil, err
	}
	return sinkWriter{rows}, nil
}

// sinkWriter commits a transaction once its rows are written.
type sinkWriter struct{ *rowWriter }

func (w sinkWriter) Prepare(ctx context.Context) error {
	if err := w.files.Prepare(ctx); err != nil {
		return err
	}
	return w.tx.Prepare(ctx)
}

func (w sinkWriter) Commit(ctx context.Context) error {
	if err := w.Prepare(ctx); err != nil {
		return err
	}
	return w.tx.Commit(ctx)
}

func (w sinkWriter) Abort(ctx context.Context) error {
	if err := w.files.Abort(ctx); err != nil {
		return err
	}
	return w.tx.Abort(ctx)
}
