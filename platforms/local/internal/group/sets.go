package group

import (
	"context"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/local/internal/flow"
	"github.com/wayang/wayang/platforms/local/internal/reduce"
	"github.com/wayang/wayang/platforms/vector"
)

// Sets is [Flow] for several sets of an input's first columns at once. The calls read none of those columns, and are
// neither DISTINCT nor [reduce.Lists]. The flows that it returns must run in turn: the first reads the input for all.
func Sets(env flow.Env, input flow.Flow, types []operators.Type, sets [][]int, calls []reduce.Call) []flow.Flow {
	aggregates, passes := make([]*aggregate, len(sets)), make([]*pass, len(sets))
	flows := make([]flow.Flow, len(sets))
	for i, set := range sets {
		aggregates[i] = newAggregate(env.Spilling(), withFirst(nil, types, set), len(set), calls)
		flows[i] = func(_ context.Context, push flow.Push) error { return passes[i].finish(push) }
	}
	views := flow.NewLocal(env, func() (*vector.Batch, error) { return &vector.Batch{}, nil })
	add := func(w *flow.Worker, b *vector.Batch, _ []int32) error {
		view, _ := views.Get(w)
		for i, set := range sets {
			view.Len, view.Columns = b.Len, withFirst(view.Columns, b.Columns, set)
			err := passes[i].add(w, view, nil)
			if err != nil {
				return err
			}
		}
		return nil
	}
	flows[0] = func(ctx context.Context, push flow.Push) error {
		for i, a := range aggregates {
			passes[i] = a.newPass(ctx)
		}
		err := input(ctx, add)
		if err != nil {
			return err
		}
		return passes[0].finish(push)
	}
	return flows
}

// withFirst makes dst a copy of all, except that it starts with the chosen elements.
func withFirst[T any](dst, all []T, chosen []int) []T {
	dst = append(dst[:0], all...)
	for i, at := range chosen {
		dst[i] = all[at]
	}
	return dst
}
