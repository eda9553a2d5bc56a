package job

import (
	"context"
	"errors"

	"github.com/wayang/wayang/internal/job/incremental"
	"github.com/wayang/wayang/operators"
)

// errNothingToRun ends a job that [Job.overLoads] made, if it has no roots.
var errNothingToRun = errors.New("there is nothing to run")

// overLoads runs the job that has, in place of j's roots, those that use makes of its loads.
func (j *Job) overLoads(ctx context.Context, peek bool, use func(*Compilation) ([]operators.Node, error)) error {
	if j == nil {
		return ErrNoContext
	}
	env := *j.env
	env.Peek, env.FullRefresh = peek, false
	err := env.NewJob(func(c *Compilation) ([]operators.Node, error) {
		c.hasExplain = true // so that no queue records a start
		roots, err := j.roots(c)
		c.missed, c.standIns = nil, nil // which are settled
		if err == nil {
			err = c.findLoads(append(roots, c.extraRoots...))
		}
		if err != nil {
			return nil, err
		}
		defer c.loads.Close()
		c.extraRoots, c.finishers = nil, nil
		roots, err = use(c)
		if len(roots) == 0 && err == nil {
			err = errNothingToRun
		}
		return roots, err
	}).Run(ctx)
	if errors.Is(err, errNothingToRun) {
		return nil
	}
	return err
}

// State returns where each of the job's incremental loads stands. It runs nothing.
func (j *Job) State(ctx context.Context) (stands []incremental.Stand, err error) {
	err = j.overLoads(ctx, true, func(c *Compilation) (_ []operators.Node, err error) {
		stands, err = c.loads.Stands()
		return nil, err
	})
	return stands, err
}

// ResetState forgets the positions of the job's incremental loads, and changes no row.
func (j *Job) ResetState(ctx context.Context) error {
	return j.overLoads(ctx, false, func(c *Compilation) ([]operators.Node, error) { return c.loads.Forget(c.ctx) })
}
