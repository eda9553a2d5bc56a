package wayang

import (
	"context"

	"github.com/wayang/wayang/internal/job"
	"github.com/wayang/wayang/operators"
)

// Job is one or more sinks and all that they read. Its files and tables change only after every stage has
// succeeded, each in one atomic step.
type Job struct{ job *job.Job }

func (c *Context) newJob(build func(*job.Compilation) ([]operators.Node, error)) *Job {
	if c == nil {
		return nil
	}
	return &Job{c.env.NewJob(build)}
}

// writing returns j as a job that may have targets.
func (j *Job) writing(targets ...string) *Job {
	if j == nil {
		return nil
	}
	return &Job{j.job.Writing(targets...)}
}

func (j *Job) inner() *job.Job {
	if j == nil {
		return nil
	}
	return j.job
}

// Together returns one job for all of the sinks, in which their common work is done once. It runs with the options
// of the first.
func Together(jobs ...*Job) *Job {
	parts := make([]*job.Job, len(jobs))
	for i, j := range jobs {
		parts[i] = j.inner()
	}
	return &Job{job.Together(parts)}
}

// Run runs the job. Cancelling ctx stops it, on the engines too.
func (j *Job) Run(ctx context.Context) error { return j.inner().Run(ctx) }

// Explain returns the job's plan, without running it.
func (j *Job) Explain(ctx context.Context) (*Plan, error) {
	plan, err := j.inner().Explain(ctx)
	return (*Plan)(plan), err
}

// RunWithPlan is [Job.Run] that also returns the job's plan, with what each stage did.
func (j *Job) RunWithPlan(ctx context.Context) (*Plan, error) {
	plan, err := j.inner().RunWithPlan(ctx)
	return (*Plan)(plan), err
}

// Analyze is [Job.RunWithPlan] as a trial, which commits nothing: files, tables, topics, queues and caches stay as
// they were, and a sink given to [Table.To] is aborted in the end. Rows still reach the program, as through
// [Dataset.ForEach], [Dataset.ToSlice] and [Table.ToWriter].
func (j *Job) Analyze(ctx context.Context) (*Plan, error) {
	plan, err := j.inner().Analyze(ctx)
	return (*Plan)(plan), err
}
