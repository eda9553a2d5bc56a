package spark

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/wayang/wayang/internal/compute/worker"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// session runs one job's stages, all at once.
type session struct {
	*platform
	remote *remote
	memory *platforms.Budget
	stages int

	mu    sync.Mutex
	made  int              // how many views the job has had
	views map[string]*keep // those that it still has; nil for one that keeps no rows
	taken scope            // the inputs that the executors have fetched themselves
	// spoiled says that the remote session may run or hold something unknown, and must end with the job.
	spoiled bool
}

// Concurrency implements [platforms.Session].
func (s *session) Concurrency() int { return s.stages }

// Run implements [platforms.Session].
func (s *session) Run(
	ctx context.Context, stage *platforms.Stage, inputs []platforms.Reader, emit platforms.Emit,
) (platforms.Pending, error) {
	run := s.run
	if worker.Calls(stage) {
		run = s.runWithWorkers
	}
	pending, err := run(ctx, stage, inputs, emit)
	if err != nil && !isFaultOfRows(err) && !errors.As(err, new(worker.Error)) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.spoiled = true
	}
	return pending, err
}

func (s *session) run(
	ctx context.Context, stage *platforms.Stage, inputs []platforms.Reader, emit platforms.Emit,
) (platforms.Pending, error) {
	rows, views := rowsOf(stage), scope{}
	definitions, err := s.scriptFor(rows.Node)
	if err != nil {
		return nil, err
	}
	for i, input := range stage.Inputs {
		if views[input], err = s.receive(ctx, input, inputs[i]); err != nil {
			return nil, err
		}
	}
	if views, err = s.play(ctx, definitions, views); err != nil {
		return nil, err
	}
	if write, ok := stage.Root.(*operators.Write); ok {
		return s.write(ctx, write, views, emit)
	}
	return nil, s.fetch(ctx, rows, views, stage.Rows[rows.Node], emit)
}

// rowsOf returns what a stage emits or writes.
func rowsOf(stage *platforms.Stage) operators.Projection {
	if write, ok := stage.Root.(*operators.Write); ok {
		return operators.Projection{Node: write.Input, Cols: write.Cols}
	}
	return allOf(stage.Root)
}

// Close implements [platforms.Session]. It reports no error: a remote session that cannot be cleaned is ended, and
// its views go with it.
func (s *session) Close(ctx context.Context) error {
	if s.spoiled || s.drop(ctx, slices.Collect(maps.Keys(s.views))...) != nil {
		s.remote.Close(ctx)
	} else {
		s.pool.put(ctx, s.remote)
	}
	return nil
}
