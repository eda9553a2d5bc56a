package group

import (
	"cmp"
	"context"
	"slices"

	"github.com/wayang/wayang/platforms/local/internal/keys"
	"github.com/wayang/wayang/platforms/local/internal/reduce"
	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

// partial is the groups of some of the rows: one worker's, or one partition's.
type partial struct {
	table  *keys.Table // nil without keys, when there is one group
	states *reduce.Set
}

func (a *aggregate) newPartial(ctx context.Context) (*partial, error) {
	states, err := reduce.NewSet(reduce.Env{Env: a.env, Context: ctx, Holder: holder, File: a.file}, a.calls, a.types)
	if err != nil {
		return nil, err
	}
	if a.keys == 0 {
		return &partial{states: states}, states.Resize(1)
	}
	return &partial{keys.NewTable(ctx, a.key(), a.env.Account(holder)), states}, nil
}

func (p *partial) len() int {
	if p.table == nil {
		return 1
	}
	return p.table.Len()
}

// bytes returns the memory of the keys and states, without the rows that calls list.
func (p *partial) bytes() int64 { return p.table.Bytes() + p.states.Bytes() }

// reset drops the groups, and keeps the memory.
func (p *partial) reset() error {
	p.table.Reset()
	return p.states.Resize(0)
}

// release gives the memory back. It may be called again.
func (p *partial) release() {
	if p.table != nil {
		p.table.Release()
	}
	if p.states != nil {
		p.states.Release()
	}
	*p = partial{}
}

// merger is one goroutine's working memory for merging the groups of a partial into others.
type merger struct {
	scratch keys.Scratch
	own     []int32
}

// mergeAll makes a partial absorb another.
func (m *merger) mergeAll(ctx context.Context, into, from *partial) error {
	return m.merge(ctx, into, from, store.All(from.len()))
}

// merge makes a partial absorb some groups of another.
func (m *merger) merge(ctx context.Context, into, from *partial, groups []int32) error {
	if len(groups) == 0 {
		return nil
	}
	if into.table == nil {
		return into.states.Merge(groups, from.states, groups)
	}
	m.own = m.own[:0]
	for some := range slices.Chunk(groups, vector.BatchRows) {
		own, err := into.table.InsertFrom(&m.scratch, from.table, some)
		err = cmp.Or(err, ctx.Err())
		if err != nil {
			return err
		}
		m.own = append(m.own, own...)
	}
	err := into.states.Resize(into.len())
	if err != nil {
		return err
	}
	return into.states.Merge(m.own, from.states, groups)
}
