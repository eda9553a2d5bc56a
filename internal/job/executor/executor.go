// Package executor runs a plan: first any checkpoints, each of which may change the plan; then all of its stages at
// once, with rows streaming between them; and last the commit of every sink.
package executor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/wayang/wayang/internal/base/guard"
	"github.com/wayang/wayang/internal/compute/spill"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/optimizer"
	"github.com/wayang/wayang/platforms"
)

// Execution is one run of a plan.
type Execution struct {
	room
	mayRestart bool           // after a failure, the job may run another plan on the same snapshots
	paused     sync.WaitGroup // the stages of checkpoints, some of which outlast their round

	mu     sync.Mutex
	plan   *optimizer.Plan
	spools []*spool // one for each checkpoint
	last   *round   // nil until the checkpoints are over
}

// room is where a job holds rows, and what becomes of them.
type room struct {
	memory    *platforms.Budget
	spillDir  string
	disk      *spill.Disk
	snapshots *Snapshots
	// commits says which sinks a trial commits. It is nil in a real run, which commits them all.
	commits func(platforms.Sink) bool
	log     *Commits
}

// New prepares to run a plan whose rows in this process draw on the given budget, and past it go to spillDir.
func New(plan *optimizer.Plan, memory *platforms.Budget, spillDir string) *Execution {
	room := room{memory: memory.Share(), spillDir: spillDir, disk: spill.NewDisk(spillDir), snapshots: new(Snapshots)}
	room.log = new(Commits)
	return &Execution{plan: plan, room: room}
}

// Share has the execution read through a job's snapshots. It closes them when it ends, unless it fails and mayRestart
// is set. The caller then closes them, or shares them with the job's next execution.
func (e *Execution) Share(snapshots *Snapshots, mayRestart bool) {
	e.snapshots, e.mayRestart = snapshots, mayRestart
}

// Log has the execution note its commits.
func (e *Execution) Log(commits *Commits) { e.log = commits }

// HeldBytes returns how much of a budget the rows of one checkpoint may take.
func HeldBytes(memory *platforms.Budget) int64 {
	const most, share = 32 << 20, 32
	return min(most, memory.Limit()/share)
}

// Run runs the job, once. Unless the error names sinks that were committed, a failure leaves every sink as it was.
func (e *Execution) Run(ctx context.Context) (err error) {
	defer func(ctx context.Context) {
		if err == nil || !e.mayRestart {
			e.snapshots.Close(ctx)
		}
	}(ctx)
	defer e.memory.ReleaseAll()
	defer e.disk.Close()
	defer e.paused.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	for plan := e.Plan(); ; {
		next, err := e.step(ctx, plan)
		if down, ok := errors.AsType[*unavailableError](err); ok && ctx.Err() == nil {
			next, err = e.planAround(ctx, plan, down)
		}
		if next == nil || err != nil {
			return err
		}
		plan = next
		e.update(func() { e.plan = plan })
	}
}

// Try is Run for a trial, which changes no target: it stages every write, and aborts it unprepared. It prepares the
// sinks of the outputs, so an assertion can still fail, but commits only those for which commits is true.
func (e *Execution) Try(ctx context.Context, commits func(platforms.Sink) bool) error {
	e.commits = commits
	return e.Run(ctx)
}

func (e *Execution) update(change func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	change()
}

// step runs a checkpoint and returns the next plan, or runs the whole plan and returns nil.
func (e *Execution) step(ctx context.Context, plan *optimizer.Plan) (*optimizer.Plan, error) {
	if platform := e.snapshots.outOfOrder(plan); platform != "" {
		// The first plan did without the platform, so it holds none of the job's tables.
		if next, err := plan.Without(ctx, platform); err == nil {
			return next, nil
		}
	}
	if err := e.snapshots.take(ctx, plan, e.room); err != nil {
		return nil, err
	}
	checkpoint, err := plan.Checkpoint(ctx, HeldBytes(e.memory))
	if err != nil {
		return nil, err
	}
	if checkpoint != nil {
		return e.measure(ctx, checkpoint)
	}
	last := newRound(plan.Stages, e.room)
	if e.mayRestart {
		last.sequel = platforms.MayRestart
	} else {
		e.snapshots.closeUnused(ctx, plan)
	}
	e.update(func() { e.last = last })
	return nil, last.run(ctx)
}

func (e *Execution) planAround(ctx context.Context, plan *optimizer.Plan, down *unavailableError) (*optimizer.Plan, error) {
	next, err := plan.Without(ctx, down.platform)
	if err != nil {
		return nil, down.error
	}
	platforms.Warn(ctx, fmt.Sprintf("platform %s is down, so the job runs without it: %v", down.platform, down.error))
	e.update(func() { e.last = nil })
	return next, nil
}

func (e *Execution) measure(ctx context.Context, checkpoint *optimizer.Checkpoint) (*optimizer.Plan, error) {
	s := newSpool(checkpoint, fmt.Sprintf("the rows of stage %d", len(e.spools)+1), e.room)
	s.round.sequel = platforms.Continues
	e.update(func() { e.spools = append(e.spools, s) })
	e.paused.Go(func() { s.end(guard.Func(func() error { return s.run(ctx) })()) })
	table, seen, err := s.await()
	if err != nil {
		e.update(func() { e.spools = slices.Delete(e.spools, len(e.spools)-1, len(e.spools)) })
		return nil, err
	}
	return checkpoint.Resume(ctx, table, seen)
}

// Plan returns the latest plan for what is left after the checkpoints so far.
func (e *Execution) Plan() (plan *optimizer.Plan) {
	e.update(func() { plan = e.plan })
	return plan
}

// Progress is what a stage has done so far.
type Progress struct {
	Stage       *optimizer.Stage
	Rows, Bytes int64 // that left the stage; for a write, the rows written
	Elapsed     time.Duration
	Waited      time.Duration // the part of Elapsed that went on handing rows over
	Done        bool
	Complete    bool             // done, and not because it failed or its consumers had enough
	Table       *operators.Table // for the stage of a checkpoint, how later stages read its rows
}

// Progress reports on each stage that has run or is running, after those that it reads. It may be called at any time.
func (e *Execution) Progress() (all []Progress) {
	e.update(func() {
		for _, s := range e.spools {
			all = append(all, s.progress())
		}
		if e.last != nil {
			for _, s := range e.last.stages {
				all = append(all, s.progress())
			}
		}
	})
	return all
}
