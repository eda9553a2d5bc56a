package order

import (
	"context"
	"sync/atomic"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/local/internal/flow"
	"github.com/wayang/wayang/platforms/local/internal/keys"
	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

const (
	leastRanked = 1 << 15 // rows
	// A worker gives up ranking when its rows have more distinct texts than one in repeatsEach, or more bytes of them.
	repeatsEach, mostRankedBytes = 16, 8 << 20
)

// ranker numbers the distinct texts of some segments.
type ranker struct {
	from, to int     // the segments
	firsts   []int32 // the first row that has each text
}

// ranksOf returns the rank of each row's text in a key's order, and the greatest, if the texts repeat a lot. Hashing
// then reads each row's text once and in order, where a radix sort would come back to it for every few bytes.
func ranksOf(ctx context.Context, env flow.Env, t *store.Table, key Key, account *store.Account) (
	ranks []int32, greatest int32, err error,
) {
	if t.Len() < leastRanked {
		return nil, 0, nil
	}
	ranks = make([]int32, t.Len())
	rankers := make([]ranker, min(env.Workers, t.Len()/leastRanked))
	var tooMany atomic.Bool
	err = env.Each(ctx, len(rankers), func(w *flow.Worker, i int) error {
		r := &rankers[i]
		r.from, r.to = len(t.Segments())*i/len(rankers), len(t.Segments())*(i+1)/len(rankers)
		return r.number(w, t, key.Column, ranks, &tooMany)
	})
	if err != nil || tooMany.Load() {
		return nil, 0, err
	}
	ofFirsts, greatest, err := rankFirsts(ctx, t, key, rankers)
	if err != nil {
		return nil, 0, err
	}
	err = env.Each(ctx, len(rankers), func(_ *flow.Worker, i int) error {
		r := &rankers[i]
		for segment := r.from; segment < r.to; segment++ {
			some := ranks[t.Start(segment):][:t.Segments()[segment].Len]
			for row, id := range some {
				some[row] = ofFirsts[i][id]
			}
		}
		return nil
	})
	if err != nil {
		return nil, 0, err
	}
	return ranks, greatest, account.Add(4 * int64(len(ranks)))
}

// number gives each row the id of its bytes.
func (r *ranker) number(w *flow.Worker, t *store.Table, column int, ids []int32, tooMany *atomic.Bool) error {
	var scratch keys.Scratch
	texts := keys.NewTable(w.Context(), []keys.Key{{Type: operators.Bytes}}, store.Account{})
	most := (r.to - r.from) * store.SegmentRows / repeatsEach
	for segment := r.from; segment < r.to && !tooMany.Load(); segment++ {
		b, first := t.Segments()[segment], t.Start(segment)
		found, fresh, err := texts.Insert(&scratch, b.Columns[column:], b.Len)
		if err != nil {
			return err
		}
		copy(ids[first:], found)
		for _, row := range fresh {
			r.firsts = append(r.firsts, int32(first)+row)
		}
		if texts.Len() > most || texts.Bytes() > mostRankedBytes {
			tooMany.Store(true)
		}
		err = w.Check()
		if err != nil {
			return err
		}
	}
	return nil
}

// rankFirsts sorts the distinct texts, and returns the rank of each ranker's ids.
func rankFirsts(ctx context.Context, t *store.Table, key Key, rankers []ranker) (
	ranks [][]int32, greatest int32, err error,
) {
	distinct := store.NewTable(t.Types[key.Column:key.Column+1], store.Account{})
	for _, r := range rankers {
		for _, row := range r.firsts {
			v, at := t.Column(key.Column).At(row)
			err = distinct.Append([]*vector.Vector{v}, store.All(at + 1)[at:])
			if err != nil {
				return nil, 0, err
			}
		}
	}
	key.Column = 0
	sorted, err := SortWithTies(ctx, flow.Env{}, distinct, []Key{key}, &store.Account{})
	if err != nil {
		return nil, 0, err
	}
	all := make([]int32, len(sorted.Rows))
	for i, row := range sorted.Rows {
		if i > 0 && sorted.Ties[i] == 0 {
			greatest++
		}
		all[row] = greatest
	}
	for _, r := range rankers {
		ranks, all = append(ranks, all[:len(r.firsts)]), all[len(r.firsts):]
	}
	return ranks, greatest, nil
}
