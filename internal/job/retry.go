package job

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/wayang/wayang/internal/base/redact"
	"github.com/wayang/wayang/internal/job/report"
	"github.com/wayang/wayang/operators"
)

// outcome is how a call ended.
type outcome struct {
	last    *planned // nil if the last attempt failed before it had a plan
	retries int
}

// retrying runs the job, and after a transient fault runs it again from the start, with new snapshots and connections.
// Only the clock stays the same, so that yesterday is one day.
func (j *Job) retrying(ctx context.Context, call call) (outcome, error) {
	if j == nil {
		return outcome{}, ErrNoContext
	}
	call.now = time.Now()
	for retries := 0; ; retries++ {
		last, err := j.attempts(ctx, call)
		mayRetry := call.purpose != toPlan && retries < j.env.mostRetries() && ctx.Err() == nil
		if err == nil || !mayRetry || !report.Transient(err) || !last.leftNoTrace() || last.published() {
			return outcome{last, retries}, last.withBrokenRules(err)
		}
		pause := backOff(retries)
		if j.env.Warn != nil {
			cause, _, _ := strings.Cut(redact.Text(err.Error()), "\n")
			j.env.Warn(fmt.Sprintf("%s; starting again in %s (retry %d of %d)",
				cause, pause, retries+1, j.env.mostRetries()))
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return outcome{last, retries}, errors.Join(context.Cause(ctx), err)
		}
	}
}

func (s *Settings) mostRetries() int {
	if s.Retries == nil {
		return 0
	}
	return *s.Retries
}

// backOff returns the pause after so many retries. It is at least the second after which a pool tests its idle
// connections, and is a little uneven so that jobs which failed together do not return together.
func backOff(retries int) time.Duration {
	const mostDoublings, jitterShare = 5, 10
	pause := time.Second << min(retries, mostDoublings)
	return (pause + rand.N(pause/jitterShare)).Round(100 * time.Millisecond)
}

// leftNoTrace reports whether an attempt, which may be nil, has changed and used up nothing outside the job.
func (p *planned) leftNoTrace() bool {
	return !p.delivered() && !p.consumedInput() && (p == nil || len(p.commits.Done) == 0 && !p.inDoubt(p.commits.Failed))
}

// inDoubt reports whether the commit of a target failed in a way that leaves its outcome unknown.
func (p *planned) inDoubt(target string) bool {
	return target == p.commits.Failed && report.Transient(p.commits.Err)
}

// published reports whether an attempt, which may be nil, may have sent rows to a topic, whose consumers can see them
// although they were never committed.
func (p *planned) published() bool {
	return p != nil && p.execution != nil && len(p.topics) > 0
}

// repeatable reports whether running the job twice leaves its targets as running it once does.
func (p *planned) repeatable() bool {
	return len(p.topics) == 0 && !slices.ContainsFunc(p.roots, func(root operators.Node) bool {
		write, ok := root.(*operators.Write)
		return ok && write.Target.Mode == operators.Append
	})
}
