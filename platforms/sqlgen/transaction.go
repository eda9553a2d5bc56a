package sqlgen

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/wayang/wayang/operators"
)

// transaction holds all of a job's writes to one platform. The first write to be prepared prepares them all, since
// foreign keys decide their order, and the first to be committed commits them all.
type transaction struct {
	link     *link
	expected int // how many writes the session has
	writes   []*pendingWrite

	open, prepared, committed bool
	claimed                   bool // a [Definer] holds the targets
}

// writer returns the engine's way to change tables.
func (t *transaction) writer() Writer {
	if writer, ok := t.link.Conn.(Writer); ok {
		return writer
	}
	return standardWriter{t.link}
}

func (t *transaction) prepare(ctx context.Context) error {
	if t.prepared {
		return nil
	}
	// Jobs that write the same tables lock them in the same order.
	slices.SortStableFunc(t.writes, func(a, b *pendingWrite) int {
		return cmp.Or(cmp.Compare(a.target.String(), b.target.String()), cmp.Compare(a.target.Turn, b.target.Turn))
	})
	var targets []*operators.Target
	for _, write := range t.writes {
		if err := write.checkOrDeferKey(ctx); err != nil {
			return writeError(write.target, err)
		}
		targets = append(targets, write.target)
	}
	if err := t.define(ctx, t.writes); err != nil {
		return err
	}
	t.open = true
	if err := t.writer().BeginWrites(ctx, targets); err != nil {
		return writeError(targets[0], err)
	}
	var changes []*Change
	for _, write := range t.writes {
		change, err := write.change(ctx, changes)
		if err != nil {
			return writeError(write.target, err)
		}
		changes = append(changes, change)
	}
	steps, err := planSteps(ctx, t.link, changes)
	if err != nil {
		return err
	}
	if err := t.writer().Apply(ctx, steps); err != nil {
		return err
	}
	for i, write := range t.writes {
		if err := write.addDeferredKey(ctx, changes[i].Table); err != nil {
			return writeError(write.target, err)
		}
	}
	t.prepared = true
	return nil
}

func (t *transaction) commit(ctx context.Context) error {
	if t.committed {
		return nil
	}
	if !t.prepared {
		return errors.New("the write was not prepared, or was aborted")
	}
	if err := t.link.exec(ctx, "COMMIT"); err != nil {
		return err
	}
	t.open, t.committed = false, true
	if !t.claimed {
		return nil
	}
	// The other writes have been committed, so it is too late to cancel these.
	err := t.link.Conn.(Definer).Publish(context.WithoutCancel(ctx))
	t.claimed = err != nil
	return err
}

// rollBack reports no error: a connection that cannot roll back is dropped, which has the same effect.
func (t *transaction) rollBack(ctx context.Context) {
	if t.open && t.link.exec(ctx, "ROLLBACK") != nil {
		t.link.dirty = true
	}
	if t.claimed && t.link.Conn.(Definer).Discard(ctx) != nil {
		t.link.dirty = true
	}
	t.open, t.prepared, t.claimed = false, false, false
}

// standardWriter is the [Writer] of an engine that has none of its own.
type standardWriter struct{ link *link }

func (w standardWriter) BeginWrites(ctx context.Context, _ []*operators.Target) error {
	return w.link.exec(ctx, "BEGIN")
}

func (standardWriter) Lock(context.Context, *operators.Table) error { return nil }

func (standardWriter) Inspect(context.Context, *Change) error { return nil }

func (w standardWriter) Apply(ctx context.Context, steps []Step) error {
	return RunSteps(ctx, w.link, steps)
}
