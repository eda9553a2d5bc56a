package group

import (
	"context"

	"github.com/wayang/wayang/platforms/local/internal/flow"
)

// An aggregate that runs short of memory keeps the groups that it has, and sends all further rows to partitions on
// disk. Each partition is then an aggregate of its own, which starts from its share of those groups. So no state is
// ever written, and a group sees its rows in their order. A function that needs all of a group's rows spills those of
// large groups by itself.

// overflows reports whether the rows that follow should go to disk. It leaves room for the tables to double.
func (g *grouper) overflows() (bool, error) {
	if !g.env.Crowded(g.env.Memory.Used() / 2) {
		return false, nil
	}
	if g.local.len() <= 1 && !g.shared.flushed.Load() { // its states are small, or spill by themselves
		return false, nil
	}
	if g.env.Depth < flow.MaxDepth {
		return true, nil
	}
	return false, g.env.Insist(holder, 0)
}

// pushSpilled aggregates each partition's spilled rows, starting from its groups in memory.
func (p *pass) pushSpilled(push flow.Push) error {
	rest := p.rest()
	defer rest.Release()
	err := rest.Finish()
	if err != nil {
		return err
	}
	return p.env.EachPartition(p.ctx, push, func(env flow.Env, part int) flow.Flow {
		return func(ctx context.Context, push flow.Push) error {
			rows := rest.Parts[part]
			if p.shared.isEmpty(part) && rows.Rows == 0 {
				return nil
			}
			inner := p.within(env).newPass(ctx)
			inner.inherit = func(m *merger, into *partial) error { return p.bequeath(ctx, m, into, part) }
			return inner.run(env.Replay(rows), push)
		}
	})
}

// bequeath copies a partition's groups to the pass that goes on with it, which must be charged for them to know when
// it is short of memory.
func (p *pass) bequeath(ctx context.Context, m *merger, into *partial, part int) error {
	if kept := p.shared.parts[part].partial; kept != nil {
		defer kept.release()
		err := m.mergeAll(ctx, into, kept)
		if err != nil {
			return err
		}
	}
	return p.shared.mergeChunks(ctx, m, into, part)
}
