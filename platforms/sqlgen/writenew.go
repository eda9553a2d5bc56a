package sqlgen

import (
	"context"
	"slices"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

// filler is a [Creator] or a [Definer].
type filler interface {
	Fill(ctx context.Context, table string, columns []operators.Column, rows platforms.Reader) error
}

// fillNewTable loads the rows of a job's only write straight into its target, if that is missing, so that they are
// stored once and not twice. Nobody sees the table before the commit. Otherwise it returns nil, having read no row.
func (s *session) fillNewTable(
	ctx context.Context, l *link, stage *platforms.Stage, inputs []platforms.Reader, emit platforms.Emit,
) (platforms.Pending, error) {
	write, isWrite := stage.Root.(*operators.Write)
	filler, canFill := l.Conn.(filler)
	hasLinkToItself := s.stages == 1 || s.concurrency > 1
	if !isWrite || !canFill || !hasLinkToItself || l.reading || s.transaction.expected > 1 {
		return nil, nil
	}
	input, arrives := write.Input.(*operators.Placeholder)
	if !arrives || write.Target.DeleteMarker != "" {
		return nil, nil
	}
	isOpaque := func(t operators.Type) bool { return t.Subtype == operators.SubtypeOpaque }
	if slices.ContainsFunc(write.Cols, func(c operators.Column) bool { return c.Type.Contains(isOpaque) }) {
		return nil, nil // only a statement reads such a value from its text
	}
	pending := &pendingWrite{session: s, target: write.Target, columns: write.Cols}
	table, err := pending.createNow(ctx)
	if err == nil && table != nil {
		rows := &writtenRows{rows: inputs[0], count: emit}
		for _, column := range write.Cols {
			rows.positions = append(rows.positions, operators.IndexOf(input.Cols, column.ID))
		}
		err = filler.Fill(ctx, s.generator.nameOf(table), write.Cols, rows)
	}
	if err == nil && table != nil {
		err = pending.addDeferredKey(ctx, table)
	}
	if err == nil && table != nil {
		err = pending.changeState(ctx, table, true)
	}
	switch {
	case err != nil && ctx.Err() == nil:
		return nil, writeError(write.Target, err)
	case err != nil || table == nil:
		return nil, err
	}
	s.transaction.prepared = true
	return pending, nil
}

// createNow starts the transaction and makes the target, unless it exists or another job is making it.
func (p *pendingWrite) createNow(ctx context.Context) (*operators.Table, error) {
	t := &p.transaction
	existing, err := t.link.Target(ctx, p.target)
	if existing != nil || err != nil {
		return nil, err
	}
	creator, isCreator := t.link.Conn.(Creator)
	if !isCreator {
		return p.defineNow(ctx)
	}
	p.keyIsDeferred = p.target.Mode == operators.Upsert
	t.open = true
	if err := t.writer().BeginWrites(ctx, []*operators.Target{p.target}); err != nil {
		return nil, err
	}
	claimed, err := creator.ClaimName(ctx, p.target, false)
	if err != nil {
		return nil, err
	}
	existing, err = t.link.Target(ctx, p.target) // another job may have made it meanwhile
	if err != nil {
		return nil, err
	}
	if !claimed || existing != nil {
		t.rollBack(ctx)
		return nil, nil
	}
	return p.create(ctx)
}

// defineNow is createNow for a [Definer], which cannot add a key afterward.
func (p *pendingWrite) defineNow(ctx context.Context) (*operators.Table, error) {
	if p.target.Mode == operators.Upsert {
		return nil, nil
	}
	t, targets := &p.transaction, []*operators.Target{p.target}
	definer := t.link.Conn.(Definer)
	t.claimed = true
	if err := definer.Claim(ctx, targets); err != nil {
		return nil, err
	}
	existing, err := t.link.Target(ctx, p.target) // another job may have made it meanwhile
	if existing != nil || err != nil {
		t.rollBack(ctx)
		return nil, err
	}
	if err := p.define(ctx, definer); err != nil {
		return nil, err
	}
	t.open = true
	return p.hidden, t.writer().BeginWrites(ctx, targets)
}

// writtenRows gives the columns that a write stores, and reports how many rows pass.
type writtenRows struct {
	rows      platforms.Reader
	positions []int
	count     platforms.Emit
}

func (r *writtenRows) Next(ctx context.Context) (*vector.Batch, error) {
	batch, err := r.rows.Next(ctx)
	if err != nil {
		return nil, err
	}
	written := &vector.Batch{Len: batch.Len}
	for _, position := range r.positions {
		written.Columns = append(written.Columns, batch.Columns[position])
	}
	return written, r.count(&vector.Batch{Len: batch.Len})
}
