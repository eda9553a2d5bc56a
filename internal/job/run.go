package job

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/wayang/wayang/internal/base/memo"
	"github.com/wayang/wayang/internal/base/withhold"
	"github.com/wayang/wayang/internal/job/executor"
	"github.com/wayang/wayang/internal/storage/files"
	"github.com/wayang/wayang/platforms"
)

// run holds what outlives an attempt: all that must be the same from a job's start to its end.
type run struct {
	ctx context.Context
	env *Environment
	call
	counted bool // an attempt has counted the rows of some dataset
	files   *files.System
	printed []*heldText
	opened  map[string]platforms.Platform // those that a pipeline names
	widened widenings
	misfits misfits
	// infiniteTimes says that an attempt failed for an infinity that a DECIMAL could not hold.
	infiniteTimes bool
	absent        absences
	snapshots     executor.Snapshots
	corrected     []string    // the errors with which catalogs have corrected their guesses
	sealed        atomic.Bool // see sealed.go
}

func (e *Environment) newRun(ctx context.Context) *run {
	r := &run{
		env: e, call: call{now: time.Now()},
		files:  &files.System{Memory: e.Memory, SpillDir: e.SpillDir, Lakes: e.Lakes},
		opened: map[string]platforms.Platform{}, widened: widenings{}, misfits: misfits{},
	}
	for scheme, open := range e.Stores {
		r.files.AddStore(scheme, open)
	}
	if e.Kept != nil {
		ctx = memo.With(ctx, e.Kept)
	}
	warn, report := e.Warn, e.Report
	if e.grants != nil {
		ctx = withhold.To(ctx, e.Withheld)
		warn, report = r.unlessSealed(warn), r.unlessSealed(report)
	}
	if warn != nil {
		ctx = platforms.WithWarnings(ctx, oncePerMessage(warn))
	}
	if report != nil {
		ctx = platforms.WithReports(ctx, report)
	}
	r.ctx = ctx
	return r
}

// mend learns from a failed attempt, and reports whether another could do better.
func (r *run) mend(err error) bool {
	if errors.Is(err, platforms.ErrWrongGuess) && !slices.Contains(r.corrected, err.Error()) {
		r.corrected = append(r.corrected, err.Error())
		return true
	}
	return errors.Is(err, errCompileAgain) || r.files.Restart(err) || r.widened.learn(err) || r.misfits.learn(err) ||
		r.stopCounting(err) || r.meetsInfinity(err)
}

// meetsInfinity reports whether an attempt is the first to fail at what may be the year of an infinite date. Engines
// pass on only a condition and a message, so the message has to tell.
func (r *run) meetsInfinity(err error) bool {
	if r.infiniteTimes || !errors.Is(err, platforms.ErrOutOfRange) || !strings.Contains(err.Error(), "infinite") {
		return false
	}
	r.infiniteTimes = true
	return true
}

// close releases what the job opened for itself. The job's outcome is settled by then, so a failure is a warning.
func (r *run) close() {
	r.snapshots.Close(r.ctx)
	var err error
	for _, text := range r.printed {
		err = errors.Join(err, text.close())
	}
	for _, platform := range r.opened {
		err = errors.Join(err, platform.Close())
	}
	r.warnOfClosing(errors.Join(err, r.files.Close()))
}

func (r *run) warnOfClosing(err error) {
	if err != nil {
		platforms.Warn(r.ctx, "closing the job's connections: "+err.Error())
	}
}

// oncePerMessage returns a report that ignores repeats, which planning a job again or reading a file twice gives.
func oncePerMessage(report func(string)) func(string) {
	var reported sync.Map
	return func(message string) {
		_, repeated := reported.LoadOrStore(message, true)
		if !repeated {
			report(message)
		}
	}
}
