package executor

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/wayang/wayang/internal/base/guard"
	"github.com/wayang/wayang/internal/storage/files"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/optimizer"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

// stage is a planned stage, wired to its neighbours.
type stage struct {
	*optimizer.Stage
	name    string // of the platform
	session platforms.Session
	turns   chan struct{} // not nil if the session cannot run all of its stages at once
	sources []*stage
	in      []*queue
	out     *exchange
	spool   platforms.Emit  // takes the rows, if the stage is a checkpoint's
	take    *platforms.Take // not nil if its consumer can fetch the rows itself
	writes  []write

	rows, bytes    atomic.Int64
	waited         atomic.Int64 // nanoseconds
	complete       atomic.Bool
	started, ended atomic.Pointer[time.Time]
}

func (s *stage) progress() Progress {
	progress := Progress{Stage: s.Stage, Rows: s.rows.Load(), Bytes: s.bytes.Load()}
	progress.Waited, progress.Complete = time.Duration(s.waited.Load()), s.complete.Load()
	if ended := s.ended.Load(); ended != nil {
		progress.Elapsed, progress.Done = ended.Sub(*s.started.Load()), true
	} else if started := s.started.Load(); started != nil {
		progress.Elapsed = time.Since(*started)
	}
	return progress
}

// errUnwanted stops a stage whose consumers have all the rows that they need.
var errUnwanted = errors.New("no more rows are wanted")

func (s *stage) run(ctx context.Context) (err error) {
	defer guard.Recover(&err)
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if len(s.Outputs) == 0 {
		s.out.whenUnwanted(func() { stop(errUnwanted) })
	}
	if err := s.compute(ctx); err != nil && !errors.Is(context.Cause(ctx), errUnwanted) {
		return err
	}
	// After a failure the queues stay open until the job is cancelled, so no consumer takes it for the end.
	s.out.end()
	for _, input := range s.in {
		input.close()
	}
	return nil
}

func (s *stage) compute(ctx context.Context) error {
	if s.turns != nil {
		if err := s.takeTurn(ctx); err != nil {
			return err
		}
		defer func() { <-s.turns }()
	}
	s.started.Store(new(time.Now()))
	defer func() { s.ended.Store(new(time.Now())) }()

	emit, err := s.openOutputs(ctx)
	if err != nil {
		return err
	}
	readers := make([]platforms.Reader, len(s.in))
	for i, input := range s.in {
		readers[i] = input
	}
	pending, err := s.session.Run(s.withTake(ctx), &s.Stage.Stage, readers, emit)
	err = s.verifyFiles(ctx, err)
	s.complete.Store(err == nil && ctx.Err() == nil)
	if root, ok := s.Root.(*operators.Write); ok && pending != nil {
		s.writes = append(s.writes, write{
			Pending: pending, target: root.Target.String(), inDatabase: root.Target.Platform != platforms.Go,
			last: root.Target.CommitsLast,
		})
	}
	return err
}

// verifyFiles checks that another engine, which reads files by their paths, got the job's version of them. It returns
// the stage's own failure unless a changed file explains that.
func (s *stage) verifyFiles(ctx context.Context, failure error) error {
	if s.name == platforms.Go {
		return failure
	}
	for _, node := range operators.PostOrder(s.Root) {
		if scan, ok := node.(*operators.Scan); ok {
			failure = files.VerifyPortable(ctx, scan.Table, failure)
		}
	}
	return failure
}

// takeTurn waits until the stage can run to its end without waiting for another.
func (s *stage) takeTurn(ctx context.Context) error {
	for _, source := range s.sources {
		if err := source.out.awaitEnd(ctx); err != nil {
			return err
		}
	}
	select {
	case s.turns <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// openOutputs opens the stage's sinks, and returns the function that hands a batch to them and to other stages.
func (s *stage) openOutputs(ctx context.Context) (platforms.Emit, error) {
	var outputs []platforms.Emit
	if s.spool != nil {
		outputs = append(outputs, s.spool)
	}
	for _, output := range s.Outputs {
		sink, ok := output.Handle.(platforms.Sink)
		if !ok {
			return nil, fmt.Errorf("an output has a %T in place of a sink", output.Handle)
		}
		writer, err := sink.Open(ctx, operators.FieldsOf(output.Cols))
		if err != nil {
			return nil, err
		}
		s.writes = append(s.writes, write{Pending: writer, sink: sink})
		view := selection(s.Root.Columns(), output.Cols)
		outputs = append(outputs, func(batch *vector.Batch) error { return writer.Write(ctx, view(batch)) })
	}
	return func(batch *vector.Batch) error {
		if batch.Len == 0 {
			return nil
		}
		s.rows.Add(int64(batch.Len))
		defer func(start time.Time) { s.waited.Add(int64(time.Since(start))) }(time.Now())
		for _, output := range outputs {
			if err := output(batch); err != nil {
				return err
			}
		}
		bytes, err := s.out.send(ctx, batch)
		s.bytes.Add(bytes)
		return err
	}, nil
}

// selection returns a function that shows the wanted columns of a batch, without a copy.
func selection(columns, wanted []operators.Column) func(*vector.Batch) *vector.Batch {
	positionOf := make(map[operators.ColumnID]int, len(columns))
	for i, c := range columns {
		positionOf[c.ID] = i
	}
	positions := make([]int, len(wanted))
	for i, c := range wanted {
		positions[i] = positionOf[c.ID]
	}
	view := &vector.Batch{Columns: make([]*vector.Vector, len(wanted))}
	return func(batch *vector.Batch) *vector.Batch {
		view.Len = batch.Len
		for i, position := range positions {
			view.Columns[i] = batch.Columns[position]
		}
		return view
	}
}
