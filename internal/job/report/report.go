// Package report describes what one run of a job did, as plain data. Its JSON form is what wayang run --report writes,
// and the root package returns these types under its own names.
package report

import (
	"time"

	"github.com/wayang/wayang/optimizer/explain"
)

// Version is that of the JSON form. It changes when a field is removed or changes its meaning.
const Version = 1

// The values of [Report.Status].
const (
	Succeeded = "succeeded"
	Failed    = "failed"
)

// Report says what a run did. It holds no credentials.
type Report struct {
	Version int       `json:"version"`
	Status  string    `json:"status"`          // "succeeded" or "failed"
	Error   *Failure  `json:"error,omitempty"` // nil if the run succeeded
	Started time.Time `json:"started"`
	Seconds float64   `json:"seconds"`
	Retries int       `json:"retries"` // how often the job started again after a transient fault

	// These are empty if the job failed before it had a plan.
	Datasets []Dataset `json:"datasets"` // of a pipeline, each after those that it reads
	Checks   []Check   `json:"checks"`
	Outputs  []Output  `json:"outputs"`

	Warnings []string `json:"warnings"`
	Days     []Day    `json:"days,omitempty"` // of a backfill

	Plan *explain.Plan `json:"-"` // nil if the job failed before it had one
}

// New returns the report of a run that starts now, and has not failed yet.
func New() *Report {
	return &Report{
		Version: Version, Status: Succeeded, Started: time.Now(),
		Datasets: []Dataset{}, Checks: []Check{}, Outputs: []Output{}, Warnings: []string{},
	}
}

// Dataset is one of a pipeline's datasets.
type Dataset struct {
	Name string `json:"name"`
	// Rows and Seconds are nil if the dataset was not finished, or was computed only as a part of its readers.
	Rows    *int64   `json:"rows"`
	Seconds *float64 `json:"seconds"` // until its last row; datasets are computed at the same time
}

// Check is one rule of a check.
type Check struct {
	Dataset  string   `json:"dataset,omitempty"`
	Rule     string   `json:"rule"`
	Place    string   `json:"place"`
	Level    string   `json:"level"`  // "error", "warn" or "divert"
	Status   string   `json:"status"` // "passed", "failed" or, if the job stopped first, "unfinished"
	Rows     int64    `json:"rows"`   // that break the rule; for a unique key that is not diverted, the repeated keys
	Examples []string `json:"examples,omitempty"`
}

// The values of [Output.Status].
const (
	Committed = "committed"
	Unchanged = "unchanged"
	Unknown   = "unknown" // the connection was lost during the commit
)

// Output is a file, a table or a topic that the job writes.
type Output struct {
	Dataset string   `json:"dataset,omitempty"`
	Target  string   `json:"target"`
	Mode    string   `json:"mode"`
	Status  string   `json:"status"` // "committed", "unchanged" or "unknown"
	Rows    int64    `json:"rows"`   // that were staged
	Seconds float64  `json:"seconds"`
	Columns []Column `json:"columns"`
}

// Column is a column of an output, and what its values are computed from.
type Column struct {
	Name    string   `json:"name"`
	Type    string   `json:"type"`
	Sources []Source `json:"sources"`
}

// Source is a column of a table or a file.
type Source struct {
	Table  string `json:"table"`
	Column string `json:"column"`
}

// Day is one day of a backfill.
type Day struct {
	Day    string  `json:"day"`
	Status string  `json:"status"`           // "succeeded", "failed", "skipped" (an earlier run did it) or "pending"
	Report *Report `json:"report,omitempty"` // if the day ran
}
