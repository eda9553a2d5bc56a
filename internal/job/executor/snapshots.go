package executor

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/wayang/wayang/internal/base/guard"
	"github.com/wayang/wayang/optimizer"
	"github.com/wayang/wayang/platforms"
)

// Snapshots holds a job's snapshot of each [platforms.Snapshotter] that it uses, through all of its executions. The
// zero value holds none.
type Snapshots struct {
	mu   sync.Mutex
	held map[string]platforms.Snapshot // by the platform's name
}

func (s *Snapshots) of(platform string) platforms.Snapshot {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.held[platform]
}

// missing returns the stages of a plan that need a snapshot which is not held, by their platform's name.
func (s *Snapshots) missing(plan *optimizer.Plan) map[string][]*optimizer.Stage {
	stagesOn := map[string][]*optimizer.Stage{}
	for _, stage := range plan.Stages {
		if _, ok := stage.Platform.(platforms.Snapshotter); !ok {
			continue
		}
		if name := stage.Platform.Profile().Name; s.of(name) == nil {
			stagesOn[name] = append(stagesOn[name], stage)
		}
	}
	return stagesOn
}

// outOfOrder returns a platform whose snapshot a later plan needs, and could wait for only at the risk of a deadlock,
// because the job holds one whose name sorts after it. Otherwise it returns "".
func (s *Snapshots) outOfOrder(plan *optimizer.Plan) string {
	missing := slices.Sorted(maps.Keys(s.missing(plan)))
	s.mu.Lock()
	defer s.mu.Unlock()
	for held := range s.held {
		if len(missing) > 0 && missing[0] < held {
			return missing[0]
		}
	}
	return ""
}

// take takes the snapshots that a plan needs, in the order of the platforms' names. If one fails, it takes none.
func (s *Snapshots) take(ctx context.Context, plan *optimizer.Plan, room room) (err error) {
	taken := map[string]platforms.Snapshot{}
	defer func() {
		if err != nil {
			closeAll(ctx, taken)
		}
	}()
	defer guard.Recover(&err)
	missing := s.missing(plan)
	for _, name := range slices.Sorted(maps.Keys(missing)) {
		job := platforms.Job{Memory: room.memory, SpillDir: room.spillDir}
		for _, stage := range missing[name] {
			job.Stages = append(job.Stages, &stage.Stage)
		}
		snapshot, err := missing[name][0].Platform.(platforms.Snapshotter).Snapshot(ctx, job)
		if err != nil {
			return &unavailableError{name, err}
		}
		taken[name] = snapshot
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.Copy(taken, s.held)
	s.held = taken
	return nil
}

// closeUnused closes the snapshots that only checkpoints have read, given the job's last plan.
func (s *Snapshots) closeUnused(ctx context.Context, plan *optimizer.Plan) {
	s.mu.Lock()
	unused := maps.Clone(s.held)
	for _, stage := range plan.Stages {
		delete(unused, stage.Platform.Profile().Name)
	}
	for name := range unused {
		delete(s.held, name)
	}
	s.mu.Unlock()
	closeAll(ctx, unused)
}

// Yield tells the snapshots that an attempt has ended. No session may be open on one.
func (s *Snapshots) Yield(ctx context.Context) {
	s.mu.Lock()
	held := maps.Clone(s.held)
	s.mu.Unlock()
	for _, snapshot := range held {
		yielder, ok := snapshot.(platforms.Yielder)
		if !ok {
			continue
		}
		_ = cleanUp(ctx, func(ctx context.Context) error { // after a panic, Close still follows
			yielder.Yield(ctx)
			return nil
		})
	}
}

// Close closes every snapshot that is held. No session may be open on one.
func (s *Snapshots) Close(ctx context.Context) {
	s.mu.Lock()
	held := s.held
	s.held = nil
	s.mu.Unlock()
	closeAll(ctx, held)
}

func closeAll(ctx context.Context, snapshots map[string]platforms.Snapshot) {
	var err error
	for _, name := range slices.Sorted(maps.Keys(snapshots)) {
		err = errors.Join(err, cleanUp(ctx, snapshots[name].Close))
	}
	if err != nil {
		platforms.Warn(ctx, "cleaning up after the job: "+err.Error())
	}
}
