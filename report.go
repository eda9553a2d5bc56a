package wayang

import (
	"context"
	"time"

	"github.com/wayang/wayang/internal/job"
	"github.com/wayang/wayang/internal/job/report"
)

// Report says what a run did: its Status, its Error, and its Datasets, Checks, Outputs and Warnings. Its JSON form is
// what wayang run --report writes.
type Report = report.Report

// The parts of a [Report].
type (
	// Failure is the Kind of a run's error, whether it is Retryable, and its Message.
	Failure = report.Failure
	// DatasetReport is the Name, Rows and Seconds of one of a pipeline's datasets.
	DatasetReport = report.Dataset
	// CheckReport is one Rule, its Status, and the number of Rows that break it.
	CheckReport = report.Check
	// OutputReport is a Target, whether its Status is committed, its Rows, and the sources of its Columns.
	OutputReport = report.Output
	// DayReport is one Day of a backfill, its Status, and its own Report if it ran.
	DayReport = report.Day
)

// RunWithReport is [Job.Run] that also says what the job did. It returns a report with an error too.
func (j *Job) RunWithReport(ctx context.Context) (*Report, error) {
	return j.inner().RunWithReport(ctx)
}

// Backfill is a range of days, for each of which a job is to run once.
type Backfill struct {
	From, To time.Time // the first and the last day; the time of day does not count
	Record   string    // the path of a local file that remembers which days are done
	Restart  bool      // runs the days even if the record has them
}

// Run runs the job of each day that is not done yet, in order, and stops at the first that fails. So calling it again
// resumes. It gives jobOf each day's midnight in UTC, and returns a report with an error too.
func (b Backfill) Run(ctx context.Context, jobOf func(day time.Time) *Job) (*Report, error) {
	return job.Backfill(b).Run(ctx, func(day time.Time) *job.Job { return jobOf(day).inner() })
}
