package sqlgen

import (
	"context"

	"github.com/wayang/wayang/operators"
)

func (t *transaction) hasDefiner() bool {
	_, ok := t.link.Conn.(Definer)
	return ok
}

// define does, for a [Definer], all that cannot be part of the transaction of some writes.
func (t *transaction) define(ctx context.Context, writes []*pendingWrite) error {
	definer, ok := t.link.Conn.(Definer)
	if !ok {
		return nil
	}
	var targets []*operators.Target
	for _, write := range writes {
		targets = append(targets, write.target)
	}
	t.claimed = true
	if err := definer.Claim(ctx, targets); err != nil {
		return writeError(targets[0], err)
	}
	for _, write := range writes {
		if err := write.define(ctx, definer); err != nil {
			return writeError(write.target, err)
		}
	}
	return nil
}

// define gives the write a table that has its columns, and checks the table's state.
func (p *pendingWrite) define(ctx context.Context, definer Definer) error {
	table, err := p.transaction.link.Target(ctx, p.target)
	if table == nil && err == nil {
		table, err = p.createHidden(ctx, definer)
		p.hidden = table
	}
	if err != nil {
		return err
	}
	if err := p.checkState(ctx, definer, table); err != nil {
		return err
	}
	if p.target.Mode == operators.Create {
		return nil
	}
	_, err = p.addColumns(ctx, table)
	return err
}

func (p *pendingWrite) createHidden(ctx context.Context, definer Definer) (*operators.Table, error) {
	key, err := p.key()
	if err != nil {
		return nil, err
	}
	if err := definer.CreateHidden(ctx, p.target, p.columns, key); err != nil {
		return nil, err
	}
	return p.describeCreated(ctx)
}
