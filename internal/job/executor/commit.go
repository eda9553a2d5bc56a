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

// Commits says which targets an execution has committed. It may be read once the execution has ended.
type Commits struct {
	// Before, if it is not nil, is called when every write is prepared and no target is committed yet.
	Before func() error

	Done   []string
	Failed string // the target whose commit failed with Err
	Err    error
}

// settle commits every write if nothing has failed, and otherwise aborts those that it can.
func (c *Commits) settle(ctx context.Context, writes []write, failure error) error {
	// Preparing takes locks, so every job does it in the same order.
	sorted := slices.Clone(writes)
	slices.SortStableFunc(sorted, func(a, b write) int { return cmp.Compare(a.target, b.target) })
	for i := 0; i < len(sorted) && failure == nil; i++ {
		failure = guard.Func(func() error { return sorted[i].Prepare(ctx) })()
	}
	if failure == nil {
		failure = context.Cause(ctx)
	}
	if failure == nil && c.Before != nil && slices.ContainsFunc(writes, func(w write) bool { return w.target != "" }) {
		failure = c.Before()
	}
	// A database may still refuse its commit, for a lock or a constraint, so it goes before the files.
	tables, others := lo.FilterReject(writes, func(w write, _ int) bool { return w.inDatabase })
	last, first := lo.FilterReject(append(tables, others...), func(w write, _ int) bool { return w.last })
	writes = append(first, last...)
	if failure == nil {
		writes, failure = c.commit(ctx, writes)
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
func (c *Commits) commit(ctx context.Context, writes []write) ([]write, error) {
	// Once the first commit is under way, a cancellation would only leave the job half done.
	ctx = context.WithoutCancel(ctx)
	for i, w := range writes {
		err := guard.Func(func() error { return w.Commit(ctx) })()
		if err != nil && len(c.Done) > 0 {
			err = fmt.Errorf("%w (already committed: %q)", err, c.Done)
		}
		if err != nil {
			c.Failed, c.Err = w.target, err
			return writes[i:], err
		}
		if w.target != "" {
			c.Done = append(c.Done, w.target)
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
