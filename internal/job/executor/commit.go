package executor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/wayang/wayang/internal/base/guard"
	"github.com/wayang/wayang/platforms"
)

// cleanUpTime bounds each step that undoes a job's work, since those run even after the job is cancelled.
const cleanUpTime = 30 * time.Second

// write is a sink's rows, staged.
type write struct {
	platforms.Pending
	target     string         // empty for rows that went to the caller
	sink       platforms.Sink // for rows that went to the caller
	inDatabase bool
	last       bool // its commit must follow those of the others
}

// settle commits every write if nothing has failed, and otherwise aborts those that it can.
func settle(ctx context.Context, writes []write, failure error) error {
	// Preparing takes locks, so every job does it in the same order.
	sorted := slices.Clone(writes)
	slices.SortStableFunc(sorted, func(a, b write) int { return cmp.Compare(a.target, b.target) })
	for i := 0; i < len(sorted) && failure == nil; i++ {
		failure = guard.Func(func() error { return sorted[i].Prepare(ctx) })()
	}
	if failure == nil {
		failure = context.Cause(ctx)
	}
	// A database may still refuse its commit, for a lock or a constraint, so it goes before the files.
	tables, others := lo.FilterReject(writes, func(w write, _ int) bool { return w.inDatabase })
	last, first := lo.FilterReject(append(tables, others...), func(w write, _ int) bool { return w.last })
	writes = append(first, last...)
	if failure == nil {
		writes, failure = commit(ctx, writes)
	}
	for _, w := range writes {
		err := cleanUp(ctx, w.Abort)
		if err != nil && !errors.Is(failure, err) {
			platforms.Warn(ctx, "undoing a write: "+err.Error())
		}
	}
	return failure
}

// commit commits the writes in order until one fails, and returns those that are not committed.
func commit(ctx context.Context, writes []write) ([]write, error) {
	// Once the first commit is under way, a cancellation would only leave the job half done.
	ctx = context.WithoutCancel(ctx)
	var committed []string
	for i, w := range writes {
		err := guard.Func(func() error { return w.Commit(ctx) })()
		if err != nil && len(committed) > 0 {
			err = fmt.Errorf("%w (already committed: %q)", err, committed)
		}
		if err != nil {
			return writes[i:], err
		}
		if w.target != "" {
			committed = append(committed, w.target)
		}
	}
	return nil, nil
}

// forTrial returns the writes as a trial settles them.
func forTrial(writes []write, commits func(platforms.Sink) bool) []write {
	tried := make([]write, len(writes))
	for i, w := range writes {
		switch {
		case w.sink == nil:
			// A database prepares by changing the table in a transaction, which takes locks, fires triggers and
			// advances sequences.
			tried[i].Pending = undone{Pending: w.Pending}
		case commits(w.sink):
			tried[i] = w
		default:
			tried[i].Pending = undone{Pending: w.Pending, prepares: true}
		}
	}
	return tried
}

// undone is a write that is aborted in place of its commit.
type undone struct {
	platforms.Pending
	prepares bool
}

func (u undone) Prepare(ctx context.Context) error {
	if !u.prepares {
		return nil
	}
	return u.Pending.Prepare(ctx)
}

func (u undone) Commit(ctx context.Context) error { return cleanUp(ctx, u.Abort) }

func cleanUp(ctx context.Context, undo func(context.Context) error) (err error) {
	defer guard.Recover(&err)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanUpTime)
	defer cancel()
	return undo(ctx)
}
