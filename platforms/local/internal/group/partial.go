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
	from    *partial
	hashes  []uint64 // of its groups
	own     []int32
}

func (m *merger) start(from *partial) {
	m.from = from
	if from.table != nil {
		m.hashes = from.table.AppendHashes(&m.scratch, slices.Grow(m.hashes[:0], from.len()))
	}
}

// mergeAll makes a partial absorb another.
func (m *merger) mergeAll(ctx context.Context, into, from *partial) error {
	m.start(from)
	return m.merge(ctx, into, store.All(from.len()))
}

// merge makes a partial absorb some groups.
func (m *merger) merge(ctx context.Context, into *partial, groups []int32) error {
	if into.table == nil {
		return into.states.Merge(groups, m.from.states, groups)
	}
	m.own = m.own[:0]
	for some := range slices.Chunk(groups, vector.BatchRows) {
		own, err := into.table.InsertFrom(&m.scratch, m.from.table, some, m.hashes)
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
	return into.states.Merge(m.own, m.from.states, groups)
}
