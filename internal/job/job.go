package job

import (
	"context"
	"errors"
	"slices"
	"time"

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

// call is what one call of a job's method asks for.
type call struct {
	purpose      purpose
	use          func(*planned) error // is given each attempt's plan
	beforeCommit func(*planned) error // may be nil
	counting     bool                 // whether the rows of every dataset are wanted
	now          time.Time
}

// Run runs the job and commits its sinks.
func (j *Job) Run(ctx context.Context) error {
	_, err := j.retrying(ctx, call{purpose: toCommit, use: (*planned).execute})
	return err
}

// RunWithPlan is Run that also returns the plan, with what each stage did.
func (j *Job) RunWithPlan(ctx context.Context) (*explain.Plan, error) { return j.plan(ctx, toCommit) }

// Analyze is RunWithPlan that commits nothing.
func (j *Job) Analyze(ctx context.Context) (*explain.Plan, error) { return j.plan(ctx, toTry) }

// Explain returns the job's plan, without running it.
func (j *Job) Explain(ctx context.Context) (*explain.Plan, error) { return j.plan(ctx, toPlan) }

func (j *Job) plan(ctx context.Context, purpose purpose) (plan *explain.Plan, err error) {
	use := func(p *planned) (err error) {
		if purpose != toPlan {
			err = p.execute()
		}
		if err != nil {
			return err
		}
		plan, err = p.explain()
		return err
	}
	_, err = j.retrying(ctx, call{purpose: purpose, use: use})
	return plan, err
}

// attempts plans the job and uses the plan. It starts again for as long as the run can mend the failure and nothing
// has left the job. It returns the last attempt's plan, if that had one.
func (j *Job) attempts(ctx context.Context, call call) (last *planned, err error) {
	defer guard.Recover(&err)
	r := j.env.newRun(ctx)
	defer r.close()
	r.call = call
	for {
		c := r.newCompilation()
		last, err = j.attempt(c)
		if err == nil || !last.leftNoTrace() || !r.mend(err) {
			return last, c.withheld(err)
		}
	}
}

// attempt returns a nil plan if it fails before it has one.
func (j *Job) attempt(c *Compilation) (*planned, error) {
	defer c.endAttempt()
	p, err := j.prepare(c)
	if err != nil {
		c.markQueues()
		return nil, err
	}
	return p, c.call.use(p)
}

// prepare compiles and plans the job.
func (j *Job) prepare(c *Compilation) (*planned, error) {
	roots, err := j.roots(c)
	if err != nil {
		return nil, verbatimTables{c}.blameGuess(err)
	}
	c.bound = true
	c.keepForReport(roots)
	roots = c.withErrorBound(roots)
	roots, err = verbatim.Rewrite(slices.Concat(roots, c.extraRoots, c.countRoots(roots)), verbatimTables{c})
	if err != nil {
		return nil, err
	}
	roots, err = c.withStorableTypes(roots)
	if err != nil {
		return nil, err
	}
	return c.planLoads(roots)
}
