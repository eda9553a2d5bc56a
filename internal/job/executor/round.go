package executor

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/wayang/wayang/internal/base/guard"
	"github.com/wayang/wayang/optimizer"
	"github.com/wayang/wayang/platforms"
)

// round is stages that run together: a checkpoint's, or all that are left of a job.
type round struct {
	stages []*stage
	sequel platforms.Sequel
	room
}

func newRound(stages []*optimizer.Stage, room room) *round {
	r := &round{room: room}
	of := map[*optimizer.Stage]*stage{}
	for _, planned := range stages {
		s := &stage{Stage: planned, name: planned.Platform.Profile().Name, out: newExchange(r.memory, r.disk)}
		for _, source := range planned.Sources {
			s.sources, s.in = append(s.sources, of[source]), append(s.in, of[source].out.newQueue())
		}
		of[planned], r.stages = s, append(r.stages, s)
	}
	return r
}

// run runs the stages, and commits their sinks.
func (r *round) run(ctx context.Context) (err error) {
	sessions, err := r.begin(ctx)
	defer func() {
		for _, session := range sessions {
			if closeErr := cleanUp(ctx, session.Close); closeErr != nil && err == nil {
				platforms.Warn(ctx, "cleaning up after the job: "+closeErr.Error())
			}
		}
	}()
	if err != nil {
		return err
	}
	limitBacklogs(r.stages)
	offerTakes(r.stages)
	err = r.runStages(ctx)
	var writes []write
	for _, s := range r.stages {
		writes = append(writes, s.writes...)
	}
	if r.commits != nil {
		writes = forTrial(writes, r.commits)
	}
	return r.log.settle(ctx, writes, err)
}

// unavailableError says that a platform refused a round, of which nothing has run.
type unavailableError struct {
	platform string
	error
}

func (e *unavailableError) Unwrap() error { return e.error }

// begin opens a session on each platform. Every job does so in the order of their names, so no two jobs can each
// hold what the other waits for.
func (r *round) begin(ctx context.Context) (sessions []platforms.Session, err error) {
	defer guard.Recover(&err)
	stagesOn := map[string][]*stage{}
	for _, s := range r.stages {
		stagesOn[s.name] = append(stagesOn[s.name], s)
	}
	for _, name := range slices.Sorted(maps.Keys(stagesOn)) {
		stages, job := stagesOn[name], platforms.Job{Memory: r.memory, SpillDir: r.spillDir}
		for _, s := range stages {
			job.Stages = append(job.Stages, &s.Stage.Stage)
		}
		begin := stages[0].Platform.Begin
		if snapshot := r.snapshots.of(name); snapshot != nil {
			begin, job.Sequel = snapshot.Begin, r.sequel
		}
		session, err := begin(ctx, job)
		if err != nil {
			return sessions, &unavailableError{name, err}
		}
		sessions = append(sessions, session)
		var turns chan struct{}
		if most := session.Concurrency(); most < len(stages) {
			turns = make(chan struct{}, max(most, 1))
		}
		for _, s := range stages {
			s.session, s.turns = session, turns
		}
	}
	return sessions, nil
}

// runStages returns the first failure, which cancels the other stages.
func (r *round) runStages(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	failed := &failures{stages: r.stages, stopAll: cancel, stop: map[*stage]context.CancelCauseFunc{}}
	contexts := map[*stage]context.Context{}
	for _, s := range r.stages {
		contexts[s], failed.stop[s] = context.WithCancelCause(ctx)
	}
	run := func(s *stage) {
		err := guard.ErrExited
		defer func() {
			if err != nil {
				failed.add(s, err)
			}
		}()
		err = s.run(contexts[s])
	}
	var others sync.WaitGroup
	for i, s := range r.stages {
		if i == len(r.stages)-1 {
			run(s)
		} else {
			others.Go(func() { run(s) })
		}
	}
	others.Wait()
	return cmp.Or(failed.first, context.Cause(ctx))
}
