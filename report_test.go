package wayang_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

// hangingUp is a topic whose connection is lost in each commit.
type hangingUp struct{ *queue }

func (h hangingUp) Target(url string, options operators.WriteOptions) (*operators.Target, error) {
	target, err := h.queue.Target(url, options)
	target.Handle = h
	return target, err
}

func (h hangingUp) Open(context.Context, []operators.Field) (platforms.Writer, error) { return h, nil }

func (hangingUp) Commit(context.Context) error { return platforms.Transient(errors.New("hung up")) }

func TestACommitInDoubtIsNeverRepeated(t *testing.T) {
	connect := func() platforms.Connector { return hangingUp{new(queue)} }
	wc, dir := shop(t, nil, wayang.WithConnector(connect, "queue"), wayang.WithRetries(3))
	rows, day := wc.Table("customers"), time.Date(2026, 3, 1, 23, 0, 0, 0, time.UTC)
	job := wayang.Together(rows.ToFile(filepath.Join(dir, "a.csv")), rows.Limit(1).ToFile("queue://out"))
	backfill := wayang.Backfill{From: day, To: day, Record: filepath.Join(dir, "days.json")}

	r, err := backfill.Run(t.Context(), func(time.Time) *wayang.Job { return job })
	outputs := r.Days[0].Report.Outputs
	if err == nil || r.Retries != 0 || r.Error.Retryable || outputs[0].Status != "committed" || outputs[1].Status != "unknown" {
		t.Errorf("got %v, and %+v", r.Error, outputs)
	}
	_, err = backfill.Run(t.Context(), func(time.Time) *wayang.Job { return job })
	if err == nil || !strings.Contains(err.Error(), "while it was committing 2026-03-01") {
		t.Errorf("the backfill resumed with %v", err)
	}
}

func TestAJobThatHasDeliveredRowsIsNotRetried(t *testing.T) {
	wc, _ := shop(t, nil, wayang.WithRetries(3))
	sink := platforms.SinkFunc(func(*vector.Batch) error { return platforms.Transient(errors.New("hung up")) })
	r, err := wc.Table("customers").To(sink).RunWithReport(t.Context())
	if !errors.Is(err, platforms.ErrTransient) || r.Retries != 0 {
		t.Errorf("got %v after %d retries", err, r.Retries)
	}
}

func TestReportOfACancelledJob(t *testing.T) {
	wc, dir := shop(t, nil)
	ctx, cancel := context.WithCancel(t.Context())
	endless := wayang.FromSeq(wc, func(yield func(int) bool) {
		for cancel(); yield(1); {
			continue
		}
	})
	out := filepath.Join(dir, "out.csv")
	r, err := endless.Table().AssertMinRows(1).ToFile(out).RunWithReport(ctx)
	_, statErr := os.Stat(out)
	if err == nil || statErr == nil || r.Error.Kind != "cancelled" || r.Checks[0].Status != "unfinished" {
		t.Errorf("got %v, and %+v", err, r)
	}
	r, err = (*wayang.Job)(nil).RunWithReport(ctx)
	if err == nil || r.Status != "failed" {
		t.Errorf("without a job: got %v, and %+v", err, r)
	}
}

func TestOnlyKeepsNewRowsForEveryOutput(t *testing.T) {
	wc, _, dir := withQueue(t)
	file := filepath.Join(dir, "job.yaml")
	must(t, os.WriteFile(file, []byte(`version: 1
datasets:
  events: [read: "queue://in"]
  lake: [from: events, write: {path: lake, format: csv, mode: append}]
  mart: [from: events, write: {path: mart, format: csv, mode: append}]
  other: [sql: SELECT 1 AS n, write: other.csv]
`), 0o600))
	err := wc.Pipeline(file, wayang.PipelineOptions{Only: []string{"lake"}}).Run(t.Context())
	if err == nil || !strings.Contains(err.Error(), "run the dataset mart too") {
		t.Errorf("got %v", err)
	}
	must(t, wc.Pipeline(file, wayang.PipelineOptions{Only: []string{"lake", "mart"}}).Run(t.Context()))
}
