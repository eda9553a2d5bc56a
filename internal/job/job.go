package job

import (
	"context"
	"errors"
	"slices"

	"github.com/wayang/wayang/internal/base/guard"
	"github.com/wayang/wayang/internal/job/verbatim"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/optimizer/explain"
)

// Job is a recipe for the roots of a graph: its writes and outputs. The methods of a nil job return [ErrNoContext].
type Job struct {
	env      *Environment
	build    func(*Compilation) ([]operators.Node, error)
	mayWrite bool
	targets  []string // the paths and tables that it is known to write before it is compiled
}

// ErrNoContext is the error of a job that was made from a nil or zero table.
var ErrNoContext = errors.New("the job has no table: make one with a Context")

// NewJob returns the job whose roots build compiles.
func (e *Environment) NewJob(build func(*Compilation) ([]operators.Node, error)) *Job {
	return &Job{env: e, build: build}
}

// Writing returns the job, which may be nil, as one that may have targets. It can read those before they exist.
func (j *Job) Writing(targets ...string) *Job {
	if j == nil {
		return nil
	}
	return &Job{env: j.env, build: j.build, mayWrite: true, targets: targets}
}

// Together returns one job with the roots of all, in the environment of the first.
func Together(jobs []*Job) *Job {
	if len(jobs) == 0 || slices.Contains(jobs, nil) {
		return nil
	}
	together := jobs[0].env.NewJob(func(c *Compilation) ([]operators.Node, error) {
		var all []operators.Node
		for _, job := range jobs {
			roots, err := job.build(c)
			if err != nil {
				return nil, err
			}
			all = append(all, roots...)
		}
		return all, nil
	})
	for _, job := range jobs {
		together.mayWrite, together.targets = together.mayWrite || job.mayWrite, append(together.targets, job.targets...)
	}
	return together
}

// purpose is what a run is for.
type purpose uint8

const (
	toPlan   purpose = iota // nothing runs
	toTry                   // everything runs, and nothing outside the process changes
	toCommit                // everything runs, and the sinks are committed
)

// Run runs the job and commits its sinks.
func (j *Job) Run(ctx context.Context) error { return j.attempts(ctx, toCommit, (*planned).execute) }

// RunWithPlan is Run that also returns the plan, with what each stage did.
func (j *Job) RunWithPlan(ctx context.Context) (*explain.Plan, error) { return j.plan(ctx, toCommit) }

// Analyze is RunWithPlan that commits nothing.
func (j *Job) Analyze(ctx context.Context) (*explain.Plan, error) { return j.plan(ctx, toTry) }

// Explain returns the job's plan, without running it.
func (j *Job) Explain(ctx context.Context) (*explain.Plan, error) { return j.plan(ctx, toPlan) }

func (j *Job) plan(ctx context.Context, purpose purpose) (plan *explain.Plan, err error) {
	err = j.attempts(ctx, purpose, func(p *planned) (err error) {
		if purpose != toPlan {
			err = p.execute()
		}
		if err != nil {
			return err
		}
		plan, err = p.explain()
		return err
	})
	return plan, err
}

// attempts plans the job and uses the plan. It starts again for as long as the run can mend the failure and no row
// has reached the caller.
func (j *Job) attempts(ctx context.Context, purpose purpose, use func(*planned) error) (err error) {
	if j == nil {
		return ErrNoContext
	}
	defer guard.Recover(&err)
	r := j.env.newRun(ctx)
	defer r.close()
	r.purpose = purpose
	for {
		p, err := j.attempt(r, use)
		if err == nil || p.delivered() || p.consumedInput() || !r.mend(err) {
			return err
		}
	}
}

// attempt returns a nil plan if it fails before it has one.
func (j *Job) attempt(r *run, use func(*planned) error) (*planned, error) {
	c := r.newCompilation()
	defer c.endAttempt()
	p, err := j.prepare(c)
	if err != nil {
		c.markQueues()
		return nil, err
	}
	return p, use(p)
}

// prepare compiles and plans the job.
func (j *Job) prepare(c *Compilation) (*planned, error) {
	roots, err := j.roots(c)
	if err != nil {
		return nil, verbatimTables{c}.blameGuess(err)
	}
	roots, err = verbatim.Rewrite(append(roots, c.extraRoots...), verbatimTables{c})
	if err != nil {
		return nil, err
	}
	roots, err = c.withStorableTypes(roots)
	if err != nil {
		return nil, err
	}
	return c.planLoads(roots)
}
