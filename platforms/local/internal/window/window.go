// Package window computes window functions. It sorts its input by partition and order, and cuts it into morsels for
// the workers: of whole partitions, unless those are too long to share the work evenly.
package window

import (
	"context"
	"slices"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/local/internal/flow"
	"github.com/wayang/wayang/platforms/local/internal/order"
	"github.com/wayang/wayang/platforms/local/internal/reduce"
	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

const (
	holder     = "a window"
	morselRows = 4 * vector.BatchRows
)

// Constant stands for the column of an argument that is the same in all rows: [Call.Number], or a default of NULL.
const Constant = -1

// Call is a window function or an aggregate, over columns of a prepared input.
type Call struct {
	reduce.Call
	Frame  operators.Frame
	Number int64 // of tiles or rows, if that is [Constant]
}

// Window describes calls that share a partitioning and an order.
type Window struct {
	Env              flow.Env
	Input            flow.Flow
	Types            []operators.Type
	Kept             int // how many of the input's first columns are output, before the calls
	Partition, Order []order.Key
	Calls            []Call
	Top              Top
}

// Run is the window's [flow.Flow].
func (n *Window) Run(ctx context.Context, push flow.Push) error {
	table, runs, err := order.Hold(ctx, n.Env, n.Input, n.Types, n.keys(), order.RowBytes)
	if err != nil {
		return err
	}
	if runs != nil {
		defer runs.Release()
		return n.runSpilled(ctx, runs.Merge, push)
	}
	defer table.Release()
	return n.compute(ctx, table, push)
}

func (n *Window) keys() []order.Key { return slices.Concat(n.Partition, n.Order) }

// compute pushes the results for a table of whole partitions.
func (n *Window) compute(ctx context.Context, table *store.Table, push flow.Push) error {
	account := n.Env.Account(holder)
	defer account.Release()
	sorted, err := order.SortWithTies(ctx, n.Env, table, n.keys(), &account)
	if err != nil {
		return err
	}
	sorted = n.leading(sorted)
	all, err := n.newStretch(ctx, &resident{table: table, rows: sorted.Rows}, len(sorted.Rows), &account)
	if err == nil {
		err = all.divideByTies(sorted.Ties)
	}
	if err == nil {
		err = all.findCandidates(&account)
	}
	if err != nil {
		return err
	}
	workers := flow.NewLocal(n.Env, func() (*worker, error) {
		own := *all
		own.source = &resident{table: table, rows: sorted.Rows}
		return own.newWorker()
	})
	defer func() {
		for _, w := range workers.Made() {
			w.release()
		}
	}()
	morsels := all.morsels()
	return n.Env.Each(ctx, len(morsels), func(w *flow.Worker, i int) error {
		own, err := workers.Get(w)
		if err != nil {
			return err
		}
		return own.push(w, morsels[i], push)
	})
}

// morsels cuts the positions where partitions end, and also within a partition that is a large part of all.
func (s *stretch) morsels() (morsels []span) {
	const morselsEach = 8
	long := s.len / (morselsEach * s.Env.Workers)
	for from := 0; from < s.len; {
		to := min(from+morselRows, s.len)
		start, end := s.partitions.around(to - 1)
		if end-start <= long {
			to = end
		}
		morsels, from = append(morsels, span{from, to}), to
	}
	return morsels
}
