package group

import (
	"github.com/wayang/wayang/platforms/local/internal/flow"
	"github.com/wayang/wayang/platforms/local/internal/keys"
	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

const (
	// cachedGroups is about the most groups that a worker holds and still stays in the processor's cache.
	cachedGroups = 1<<15 - vector.BatchRows
	// A worker's groups take at most mostBytes. Those of all workers take at most one part in budgetShare of the budget.
	leastBytes, mostBytes = 256 << 10, 64 << 20
	budgetShare           = 8
	gridShare             = 8 // of a worker's bytes
	// blindFlushes is how often a worker flushes rows that it has not tried to group, before it tries again.
	blindFlushes = 8
)

// grouper pre-aggregates one worker's rows, and flushes its groups to the shared partitions when they outgrow the
// cache. What a flush shows decides how it goes on:
//
//   - If most groups were there already, and all would fit in its share of memory, it keeps them from then on.
//   - If nearly every row was a group, it stops looking for keys: each row becomes a group, until the flush.
//   - Otherwise the keys are clustered or skewed, and the small table pays.
type grouper struct {
	*pass
	local     *partial
	grid      *keys.Grid
	mostBytes int64
	rows      int // since the last flush
	keeps     bool
	blind     int // how many more flushes it goes without looking for keys

	flusher flusher
	scratch keys.Scratch
	picked  *vector.Batch // keys on their way in
	groups  []int32
}

func (p *pass) newGrouper() (g *grouper, err error) {
	g = &grouper{pass: p, picked: store.NewBatch(p.types[:p.keys])}
	g.mostBytes = min(max(p.env.Memory.Limit()/budgetShare/int64(p.env.Workers), leastBytes), mostBytes)
	g.grid = keys.NewGrid(p.ctx, p.key(), g.mostBytes/gridShare, p.env.Account(holder))
	g.local, err = p.newPartial(p.ctx)
	if err != nil || p.inherit == nil {
		return g, err
	}
	return g, p.inherit(&g.flusher.merger, g.local)
}

func (g *grouper) release() {
	g.grid.Release()
	g.local.release()
}

func (g *grouper) add(b *vector.Batch) error {
	if g.keys == 0 {
		g.groups = store.Extended(g.groups, b.Len)
		return g.local.states.Add(g.groups[:b.Len], b)
	}
	numbering, err := g.number(b)
	if err != nil {
		return err
	}
	groups, err := g.insert(b, numbering)
	if err == nil {
		err = g.local.states.Resize(g.local.len())
	}
	if err == nil {
		err = g.local.states.Add(groups, b)
	}
	g.rows += b.Len
	if err != nil || !g.isFull(numbering) {
		return err
	}
	return g.flushLocal()
}

// number tries the grid, unless the order of the rows matters: a key's rows could alternate between its group in the
// grid and its group in the table.
func (g *grouper) number(b *vector.Batch) (keys.Numbering, error) {
	if g.ordered {
		return keys.Numbering{}, nil
	}
	return g.grid.Number(b.Columns[:g.keys], b.Len, g.local.len())
}

// insert returns the group of each row, adding those that are new.
func (g *grouper) insert(b *vector.Batch, numbering keys.Numbering) (groups []int32, err error) {
	table := g.local.table
	switch {
	case numbering.IDs != nil && len(numbering.Fresh) == 0:
		return numbering.IDs, nil
	case numbering.IDs != nil:
		err = store.TakeBatch(g.picked, b, numbering.Fresh)
		if err != nil {
			return nil, err
		}
		return numbering.IDs, table.Append(&g.scratch, g.picked.Columns, g.picked.Len)
	case g.blind > 0:
		g.groups = store.Span(g.groups, table.Len(), table.Len()+b.Len)
		return g.groups, table.Append(&g.scratch, b.Columns[:g.keys], b.Len)
	default:
		groups, _, err = table.Insert(&g.scratch, b.Columns[:g.keys], b.Len)
		return groups, err
	}
}

func (g *grouper) isFull(latest keys.Numbering) bool {
	gridPays := latest.IDs != nil && !latest.Restarted && !g.lists
	return g.local.bytes() > g.mostBytes && g.local.len() > 1 || g.local.len() >= cachedGroups && !g.keeps && !gridPays
}

func (g *grouper) flushLocal() error {
	groups, bytes := g.local.len(), g.local.bytes()
	seen, err := g.flush(&g.flusher, g.local, false)
	if err != nil {
		return err
	}
	allFit := int64(seen.groups*flow.Fanout)*(bytes/int64(groups)) < g.mostBytes
	g.keeps = allFit && !seen.isMostlyNew() && !g.lists
	switch {
	case g.keeps:
		g.blind = 0
	case g.blind > 0:
		g.blind--
	case g.rows < groups+groups/4:
		g.blind = blindFlushes
	}
	g.rows = 0
	g.grid.Forget()
	if groups > 2*cachedGroups || bytes > g.mostBytes { // its table is too large to start small with
		g.local.release()
		fresh, err := g.newPartial(g.ctx)
		if err == nil {
			g.local = fresh
		}
		return err
	}
	return g.local.reset()
}
