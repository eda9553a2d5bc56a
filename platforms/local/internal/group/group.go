// Package group is the hash aggregate. Each worker groups the rows that it sees in a small table of its own. If the
// groups stay few, those tables are merged at the end. Otherwise the workers flush them into shared partitions, which
// are completed and pushed on in parallel.
package group

import (
	"context"
	"slices"

	"github.com/wayang/wayang/internal/compute/spill"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/local/internal/flow"
	"github.com/wayang/wayang/platforms/local/internal/keys"
	"github.com/wayang/wayang/platforms/local/internal/reduce"
)

const holder = "an aggregate"

type aggregate struct {
	env   flow.Env
	types []operators.Type
	keys  int
	// calls starts with an any_value for each key that a table cannot restore.
	calls   []reduce.Call
	lists   bool // whether a call holds all of a group's rows
	ordered bool // whether a group must see its rows in order
	outputs *flow.Local[output]
	file    *spill.File // for the rows of large groups, during one run
}

// Flow groups an input that has no selections by its first columns. It gives those keys, and then the calls.
func Flow(env flow.Env, input flow.Flow, types []operators.Type, keys int, calls []reduce.Call) flow.Flow {
	input, types, calls = withoutDistinct(env, input, types, keys, calls)
	a := newAggregate(env.Spilling(), types, keys, calls)
	return func(ctx context.Context, push flow.Push) error {
		a.file = env.Disk.NewFile()
		defer a.file.Close()
		return a.newPass(ctx).run(input, push)
	}
}

func newAggregate(env flow.Env, types []operators.Type, keyCount int, calls []reduce.Call) *aggregate {
	a := &aggregate{env: env, types: types, keys: keyCount}
	for column, t := range types[:keyCount] {
		if !keys.Restores(t) {
			a.calls = append(a.calls, reduce.Call{Func: operators.AnyValue, Args: []int{column}, Filter: -1, Result: t})
		}
	}
	a.calls = append(a.calls, calls...)
	a.lists = slices.ContainsFunc(calls, func(call reduce.Call) bool { return reduce.Lists(call.Func) })
	a.ordered = slices.ContainsFunc(calls, reduce.Call.ShowsInputOrder)
	a.outputs = flow.NewLocal(env, a.newOutput)
	return a
}

// within returns the same aggregate in another environment.
func (a *aggregate) within(env flow.Env) *aggregate {
	inner := *a
	inner.env, inner.outputs = env, flow.NewLocal(env, a.newOutput)
	return &inner
}

func (a *aggregate) key() []keys.Key { return keys.Grouping(a.types[:a.keys]) }
