package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/internal/base/redact"
	"github.com/wayang/wayang/internal/job"
	"github.com/wayang/wayang/internal/job/report"
)

// reported calls run, and writes its report to a path, if there is one. Run returns no report if it fails before it
// has a job.
func (a *app) reported(ctx context.Context, path, pipeline string, run func() (*wayang.Report, error)) error {
	if path == "" {
		_, err := run()
		return err
	}
	if err := startReport(ctx, path, pipeline); err != nil {
		return jobError{fmt.Errorf("cannot write the report: %w", err)}
	}
	r, err := run()
	if r == nil {
		r = report.New()
	}
	switch {
	case err == nil:
	case r.Error == nil:
		report.Fail(ctx, r, err, false)
	default:
		r.Error.Message = redact.Text(err.Error())
	}
	// A failure here must not make a scheduler repeat a job that has committed.
	if saveErr := saveReport(ctx, path, r); saveErr != nil {
		a.warn("cannot write the report: " + saveErr.Error())
	}
	return err
}

// startReport replaces the last run's report with one that stays true if this process is killed.
func startReport(ctx context.Context, path, pipeline string) error {
	old, err := os.Stat(path)
	if err == nil {
		source, _ := os.Stat(pipeline) // the run reports a pipeline that is missing
		if os.SameFile(old, source) {
			return errors.New("it would replace the pipeline")
		}
	}
	if isStream(path) {
		return nil
	}
	r := report.New()
	r.Status, r.Error = report.Failed, &report.Failure{Kind: "killed", Message: "the run was killed, or has not ended yet"}
	return saveReport(ctx, path, r)
}

// isStream reports whether a path is a pipe or a terminal, such as /dev/stdout, which cannot be replaced.
func isStream(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

func saveReport(ctx context.Context, path string, r *wayang.Report) error {
	if !isStream(path) {
		return job.SaveJSON(ctx, path, r)
	}
	content, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(content, '\n'), 0o600)
}
