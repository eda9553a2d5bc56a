package job

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/wayang/wayang/internal/job/report"
	"github.com/wayang/wayang/internal/storage/disk"
)

// Backfill runs a job for each of a range of days. The root package documents it.
type Backfill struct {
	From, To time.Time
	Record   string
	Restart  bool
}

// Run runs the job of each day that the record lacks, in order, until one fails.
func (b Backfill) Run(ctx context.Context, jobOf func(day time.Time) *Job) (*report.Report, error) {
	r := report.New()
	err := b.run(ctx, r, jobOf)
	r.Seconds = time.Since(r.Started).Seconds()
	if err != nil && r.Error == nil {
		report.Fail(ctx, r, err, false)
	}
	return r, err
}

func (b Backfill) run(ctx context.Context, r *report.Report, jobOf func(time.Time) *Job) error {
	days, err := b.days()
	if err != nil {
		return err
	}
	record, err := openRecord(b.Record)
	if err != nil {
		return fmt.Errorf("the backfill's record %s: %w", b.Record, err)
	}
	defer record.lock.Unlock()
	for _, day := range days {
		name, status := day.Format(time.DateOnly), "pending"
		if b.Restart {
			delete(record.Days, name)
		}
		if record.Days[name] == dayDone {
			status = "skipped"
		}
		r.Days = append(r.Days, report.Day{Day: name, Status: status})
	}
	if err := record.save(ctx); err != nil {
		return err
	}
	for i, day := range days {
		entry := &r.Days[i]
		if entry.Status == "skipped" {
			continue
		}
		err := record.runDay(ctx, entry, jobOf(day))
		if entry.Report != nil {
			r.Status, r.Error, r.Retries = entry.Status, entry.Report.Error, r.Retries+entry.Report.Retries
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (b Backfill) days() ([]time.Time, error) {
	const most = 10_000
	dateOf := func(t time.Time) time.Time { return time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC) }
	from, to := dateOf(b.From), dateOf(b.To)
	switch {
	case b.Record == "":
		return nil, errors.New("a backfill needs the path of its record")
	case to.Before(from):
		return nil, fmt.Errorf("the backfill ends on %s, before it starts", to.Format(time.DateOnly))
	case !to.Before(from.AddDate(0, 0, most)):
		return nil, fmt.Errorf("the backfill has more than the limit of %d days", most)
	}
	var days []time.Time
	for day := from; !day.After(to); day = day.AddDate(0, 0, 1) {
		days = append(days, day)
	}
	return days, nil
}

// What a record says of a day.
const (
	dayDone       = "done"
	dayCommitting = "committing" // a job that appends had begun its commits, and was not seen to finish them
)

const recordVersion = 1

// backfillRecord is the file that lets a backfill resume.
type backfillRecord struct {
	Version int               `json:"version"`
	Days    map[string]string `json:"days"`

	path string
	lock *disk.Lock
}

// openRecord locks a record and reads it. One that does not exist has no days.
func openRecord(path string) (*backfillRecord, error) {
	lock, err := disk.TryLock(path + ".lock")
	if err != nil {
		return nil, err
	}
	record := &backfillRecord{path: path, lock: lock}
	if err := record.read(); err != nil {
		lock.Unlock()
		return nil, err
	}
	return record, nil
}

func (b *backfillRecord) read() error {
	content, err := os.ReadFile(b.path)
	if errors.Is(err, fs.ErrNotExist) {
		b.Version, b.Days = recordVersion, map[string]string{}
		return nil
	}
	if err != nil {
		return err
	}
	err = json.Unmarshal(content, b)
	switch {
	case b.Version > recordVersion:
		return fmt.Errorf("it has version %d, and this release reads only version %d", b.Version, recordVersion)
	case err != nil:
		return err
	case b.Version != recordVersion || b.Days == nil:
		return errors.New("the file is not such a record")
	default:
		return nil
	}
}

func (b *backfillRecord) save(ctx context.Context) error {
	if err := SaveJSON(ctx, b.path, b); err != nil {
		return fmt.Errorf("the backfill's record %w", err)
	}
	return nil
}

// runDay runs a day's job, and records how it ended.
func (b *backfillRecord) runDay(ctx context.Context, entry *report.Day, job *Job) error {
	day := entry.Day
	if b.Days[day] == dayCommitting {
		return fmt.Errorf("an earlier run stopped while it was committing %s, and running that day again could add its "+
			"rows twice; look at the outputs, and then either restart that day alone or set it to %q in %s",
			day, dayDone, b.path)
	}
	ran, err := job.reporting(ctx, call{beforeCommit: func(p *planned) error {
		if p.repeatable() {
			return nil
		}
		b.Days[day] = dayCommitting
		return b.save(ctx)
	}})
	entry.Status, entry.Report = ran.Status, ran
	switch {
	case err == nil:
		b.Days[day] = dayDone
		if job.env.Report != nil {
			job.env.Report(fmt.Sprintf("%s done in %s", day, time.Since(ran.Started).Round(time.Millisecond)))
		}
		return b.save(ctx)
	case !report.Wrote(ran):
		delete(b.Days, day)
	}
	stopped := fmt.Errorf("the backfill stopped at %s, and resumes there when it is run again", day)
	return errors.Join(err, stopped, b.save(ctx))
}

// SaveJSON replaces a local file in one step, even after ctx has ended.
func SaveJSON(ctx context.Context, path string, value any) error {
	ctx = context.WithoutCancel(ctx)
	file, err := disk.Store{}.Create(ctx, path)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	encoder := json.NewEncoder(file)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	err = encoder.Encode(value)
	if err == nil {
		err = file.Prepare(ctx)
	}
	if err == nil {
		err = file.Commit(ctx)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, errors.Join(err, file.Abort(ctx)))
	}
	return nil
}
