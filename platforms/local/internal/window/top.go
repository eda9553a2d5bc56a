package window

import (
	"context"
	"math"
	"slices"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/local/internal/flow"
	"github.com/wayang/wayang/platforms/local/internal/keys"
	"github.com/wayang/wayang/platforms/local/internal/order"
	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

// Top says that a row is of no use if a ranking function gives it more than Last. It is only for a window whose calls
// all [Ranks], since those look at no later row.
type Top struct {
	Func operators.Func
	Last int64 // zero if all rows are wanted
}

// Ranks reports whether f numbers a partition's rows from its start.
func Ranks(f operators.Func) bool {
	return f == operators.RowNumber || f == "rank" || f == "dense_rank"
}

// leading drops the rows that are not at the top of their partition.
func (n *Window) leading(sorted order.Sorted) order.Sorted {
	if n.Top.Last == 0 {
		return sorted
	}
	partitionKeys, allKeys := len(n.Partition), len(n.Partition)+len(n.Order)
	numbersRows, isDense := n.Top.Func == operators.RowNumber, n.Top.Func == "dense_rank"
	var rank, number int64
	kept := 0
	for i, tied := range sorted.Ties {
		number++
		switch {
		case i == 0 || int(tied) < partitionKeys:
			rank, number = 1, 1
		case int(tied) == allKeys && !numbersRows:
		case isDense:
			rank++
		default:
			rank = number
		}
		if rank <= n.Top.Last {
			sorted.Rows[kept], sorted.Ties[kept] = sorted.Rows[i], tied
			kept++
		}
	}
	return order.Sorted{Rows: sorted.Rows[:kept], Ties: sorted.Ties[:kept]}
}

const (
	mostPrefixes = 1 << 16 // that one worker keeps
	// A sifter stops if it drops under half of so many rows.
	trialRows = 1 << 16
)

// Sifted returns an input without many of the rows that cannot reach the top.
func (n *Window) Sifted(input flow.Flow) flow.Flow {
	if n.Top.Last == 0 || n.Top.Last > vector.BatchRows || len(n.Order) == 0 {
		return input
	}
	return func(ctx context.Context, push flow.Push) error {
		sifters := flow.NewLocal(n.Env, func() (*sifter, error) { return n.newSifter(ctx), nil })
		defer func() {
			for _, s := range sifters.Made() {
				s.stop()
			}
		}()
		return input(ctx, func(w *flow.Worker, b *vector.Batch, rows []int32) error {
			s, _ := sifters.Get(w)
			if s.stopped {
				return push(w, b, rows)
			}
			rows, err := s.sift(b, store.Selected(b, rows))
			if err != nil {
				return err
			}
			return push.Some(w, b, rows)
		})
	}
}

// sifter keeps, for each partition, the least prefixes of the order's first key that one worker has seen. A row whose
// prefix is above them all has enough rows before it.
type sifter struct {
	*Window
	partitions *keys.Table // nil if there is one
	least      []uint64    // Top.Last for each partition, ascending
	stopped    bool
	seen, kept int

	scratch   keys.Scratch
	key       []*vector.Vector
	prefixes  []uint64
	ids, rows []int32
}

func (n *Window) newSifter(ctx context.Context) *sifter {
	s := &sifter{Window: n, key: make([]*vector.Vector, len(n.Partition))}
	var types []operators.Type
	for _, key := range n.Partition {
		types = append(types, n.Types[key.Column])
	}
	if len(types) > 0 {
		s.partitions = keys.NewTable(ctx, keys.Grouping(types), n.Env.Account(holder))
	}
	return s
}

func (s *sifter) stop() {
	if s.partitions != nil {
		s.partitions.Release()
	}
	*s = sifter{stopped: true}
}

func (s *sifter) sift(b *vector.Batch, rows []int32) ([]int32, error) {
	ids, partitions, err := s.partitionsOf(b)
	if err != nil {
		return nil, err
	}
	const mostBytes = 4 << 20
	each := int(s.Top.Last)
	if partitions*each > mostPrefixes || partitions > 1 && s.partitions.Bytes() > mostBytes {
		s.stop()
		return rows, nil
	}
	for len(s.least) < partitions*each {
		s.least = append(s.least, math.MaxUint64)
	}
	s.prefixes = store.Sized(s.prefixes, b.Len)
	s.Order[0].Prefixes(s.prefixes, b.Columns[s.Order[0].Column])
	candidates := s.rows[:0]
	for _, row := range rows {
		least := s.least[int(ids[row])*each:][:each]
		if s.prefixes[row] <= least[each-1] {
			candidates = append(candidates, row)
			s.insert(least, s.prefixes[row])
		}
	}
	s.rows = candidates
	candidates = slices.DeleteFunc(candidates, func(row int32) bool { // later rows of the batch have beaten some
		return s.prefixes[row] > s.least[int(ids[row]+1)*each-1]
	})
	s.judge(len(rows), len(candidates))
	return candidates, nil
}

func (s *sifter) partitionsOf(b *vector.Batch) (ids []int32, count int, err error) {
	if s.partitions == nil {
		s.ids = store.Extended(s.ids, b.Len)
		return s.ids, 1, nil
	}
	for i, key := range s.Partition {
		s.key[i] = b.Columns[key.Column]
	}
	ids, _, err = s.partitions.Insert(&s.scratch, s.key, b.Len)
	return ids, s.partitions.Len(), err
}

// insert adds a prefix to a partition's least, which loses its greatest.
func (s *sifter) insert(least []uint64, prefix uint64) {
	at, found := slices.BinarySearch(least, prefix)
	if !found || s.Top.Func != "dense_rank" {
		copy(least[at+1:], least[at:])
		least[at] = prefix
	}
}

// judge stops a sifter that costs more than it saves.
func (s *sifter) judge(seen, kept int) {
	s.seen, s.kept = s.seen+seen, s.kept+kept
	switch {
	case s.seen < trialRows+4*len(s.least):
	case s.kept > s.seen/2:
		s.stop()
	default:
		s.seen, s.kept = 0, 0
	}
}
