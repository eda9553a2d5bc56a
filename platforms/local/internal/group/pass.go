package group

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/samber/lo"

	"github.com/wayang/wayang/platforms/local/internal/flow"
	"github.com/wayang/wayang/platforms/vector"
)

// fewGroups is the most groups that one worker merges alone.
const fewGroups = 1 << 14

// pass is one run of an aggregate.
type pass struct {
	*aggregate
	ctx      context.Context
	groupers *flow.Local[grouper]
	shared   shared
	spilling atomic.Bool
	rest     func() *flow.Partitions // the spilled rows; made when first wanted

	// inherit is for a spilled partition, which has one worker. It gives a partial the groups that had stayed in memory.
	inherit func(m *merger, into *partial) error
}

func (a *aggregate) newPass(ctx context.Context) *pass {
	p := &pass{aggregate: a, ctx: ctx}
	p.groupers = flow.NewLocal(a.env, p.newGrouper)
	p.rest = sync.OnceValue(func() *flow.Partitions { return a.env.NewPartitions(a.types, lo.Range(a.keys), a.key()) })
	return p
}

// run groups an input, and pushes the groups.
func (p *pass) run(input flow.Flow, push flow.Push) error {
	err := input(p.ctx, p.add)
	if err != nil {
		return err
	}
	return p.finish(push)
}

// add takes a batch without a selection.
func (p *pass) add(w *flow.Worker, b *vector.Batch, _ []int32) error {
	if p.spilling.Load() {
		return p.rest().Add(w, b, nil)
	}
	g, err := p.groupers.Get(w)
	if err == nil {
		err = g.add(b)
	}
	if err != nil {
		return err
	}
	overflows, err := g.overflows()
	if overflows {
		p.spilling.Store(true)
	}
	return err
}

// finish pushes the groups.
func (p *pass) finish(push flow.Push) error {
	groupers := p.groupers.Made()
	if len(groupers) == 0 {
		empty, err := p.newGrouper()
		if err != nil {
			return err
		}
		groupers = append(groupers, empty)
	}
	p.groupers = nil
	defer p.shared.release()
	defer func() {
		for _, g := range groupers {
			g.release()
		}
	}()
	if p.staysWhole(groupers) {
		return p.pushMerged(groupers, push)
	}
	err := p.env.Each(p.ctx, len(groupers), func(_ *flow.Worker, i int) error {
		defer groupers[i].release()
		_, err := p.flush(&groupers[i].flusher, groupers[i].local, true)
		return err
	})
	if err != nil {
		return err
	}
	if p.spilling.Load() {
		return p.pushSpilled(push)
	}
	return p.pushPartitions(push)
}

// finisher is one worker's memory for completing partitions.
type finisher struct {
	merger
	spare *partial // for a partition whose groups were all set aside
}

func (p *pass) pushPartitions(push flow.Push) error {
	finishers := flow.NewLocal(p.env, func() (*finisher, error) {
		spare, err := p.newPartial(p.ctx)
		if err != nil {
			return nil, err
		}
		return &finisher{spare: spare}, nil
	})
	defer func() {
		for _, f := range finishers.Made() {
			f.spare.release()
		}
	}()
	return p.env.Each(p.ctx, flow.Fanout, func(w *flow.Worker, part int) error {
		f, err := finishers.Get(w)
		if err != nil {
			return err
		}
		groups := p.shared.parts[part].partial
		if groups == nil {
			groups, err = f.spare, f.spare.reset()
		} else {
			defer groups.release()
		}
		if err == nil {
			err = p.shared.mergeChunks(w.Context(), &f.merger, groups, part)
		}
		if err != nil {
			return err
		}
		return p.pushPartition(w, groups, push)
	})
}

// staysWhole reports whether the workers' groups need no partitions.
func (p *pass) staysWhole(groupers []*grouper) bool {
	if p.spilling.Load() || p.shared.flushed.Load() {
		return false
	}
	groups := lo.SumBy(groupers, func(g *grouper) int { return g.local.len() })
	return groups <= fewGroups || len(groupers) == 1 && !groupers[0].local.table.MayRepeat()
}

// pushMerged merges the workers' groups into one partial, and pushes that.
func (p *pass) pushMerged(groupers []*grouper, push flow.Push) (err error) {
	merged, others := groupers[0].local, groupers[1:]
	if p.keys > 0 && merged.table.MayRepeat() {
		merged, err = p.newPartial(p.ctx)
		if err != nil {
			return err
		}
		defer merged.release()
		others = groupers
	}
	for _, g := range others {
		err = g.flusher.mergeAll(p.ctx, merged, g.local)
		if err != nil {
			return err
		}
		g.release()
	}
	return p.pushWhole(p.ctx, merged, push)
}
