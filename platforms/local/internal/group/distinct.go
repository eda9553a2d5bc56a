package group

import (
	"context"
	"slices"

	"github.com/samber/lo"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/local/internal/flow"
	"github.com/wayang/wayang/platforms/local/internal/order"
	"github.com/wayang/wayang/platforms/local/internal/reduce"
	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

// distinctInput lets DISTINCT calls and mode be plain calls, so that they are as parallel and spill as well as any
// grouping. It groups the input by the keys and each set of arguments, and gives those groups after the input's own
// rows. After the keys, each branch has columns of its own, which are NULL in the rows of the others, so a call skips
// the rows that are not for it.
type distinctInput struct {
	env      flow.Env
	input    flow.Flow
	keys     int
	own      branch // for the other calls; it has no columns if there are none
	distinct []*branch
	types    []operators.Type
}

type branch struct {
	columns []int      // of the input, or always
	at      int        // where they start in the result
	counted bool       // whether the number of each group's rows follows them
	groups  *aggregate // by the keys and the columns
}

// always stands for a column that is true.
const always = -1

const mode operators.Func = "mode"

// withoutDistinct returns an input, its types and calls over it, among which only those that list are DISTINCT.
func withoutDistinct(env flow.Env, input flow.Flow, types []operators.Type, keys int, calls []reduce.Call) (
	flow.Flow, []operators.Type, []reduce.Call,
) {
	calls = slices.Clone(calls)
	for i, call := range calls {
		if call.Func == mode && call.Distinct { // all values tie
			calls[i].Func = operators.Min
		}
		calls[i].Distinct = call.Distinct && calls[i].Func != operators.Min && call.Func != operators.Max
	}
	if !slices.ContainsFunc(calls, groupsFirst) {
		return input, types, calls
	}
	d := &distinctInput{env: env, input: input, keys: keys, types: slices.Clone(types[:keys])}
	branches := lo.Map(calls, func(call reduce.Call, _ int) *branch { return d.branchFor(call) })
	for _, b := range append([]*branch{&d.own}, d.distinct...) {
		b.at = len(d.types)
		for _, column := range b.columns {
			if d.types = append(d.types, operators.Boolean); column != always {
				d.types[len(d.types)-1] = types[column]
			}
		}
		if b == &d.own {
			continue
		}
		grouped := slices.Concat(d.types[:keys], d.types[b.at:])
		var count []reduce.Call
		if b.counted {
			count = []reduce.Call{{Func: operators.Count, Filter: -1, Result: operators.BigInt}}
			d.types = append(d.types, operators.BigInt)
		}
		b.groups = newAggregate(env.Spilling(), grouped, len(grouped), count)
	}
	for i, b := range branches {
		calls[i] = b.redirect(calls[i])
	}
	return d.run, d.types, calls
}

func groupsFirst(call reduce.Call) bool {
	return call.Func == mode || call.Distinct && !reduce.Lists(call.Func)
}

func (d *distinctInput) branchFor(call reduce.Call) *branch {
	columns := slices.Clone(call.Args)
	if call.Filter >= 0 || !groupsFirst(call) {
		columns = append(columns, max(call.Filter, always))
	}
	if !groupsFirst(call) {
		ordering := lo.Map(call.Order, func(key order.Key, _ int) int { return key.Column })
		d.own.columns = lo.Union(d.own.columns, columns, ordering)
		return &d.own
	}
	b, found := lo.Find(d.distinct, func(b *branch) bool { return slices.Equal(b.columns, columns) })
	if !found {
		b = &branch{columns: columns}
		d.distinct = append(d.distinct, b)
	}
	b.counted = b.counted || call.Func == mode
	return b
}

// redirect returns a call that reads the branch's columns.
func (b *branch) redirect(call reduce.Call) reduce.Call {
	moved := func(column, _ int) int { return b.at + slices.Index(b.columns, column) }
	if call.Args = lo.Map(call.Args, moved); call.Filter >= 0 || b.groups == nil {
		call.Filter = moved(max(call.Filter, always), 0)
	}
	if b.groups != nil {
		call.Distinct, call.Order = false, nil
	}
	if call.Func == mode {
		call.Func, call.Args = reduce.MostFrequent, []int{b.at + len(b.columns), call.Args[0]}
	}
	call.Present, call.Order = lo.Map(call.Present, moved), slices.Clone(call.Order)
	for i, key := range call.Order {
		call.Order[i].Column = moved(key.Column, 0)
	}
	return call
}

func (d *distinctInput) run(ctx context.Context, push flow.Push) error {
	passes := lo.Map(d.distinct, func(b *branch, _ int) *pass { return b.groups.newPass(ctx) })
	views := flow.NewLocal(d.env, func() (*view, error) {
		return &view{distinctInput: d, nulls: store.NewBatch(d.types), truth: vector.New(operators.Boolean)}, nil
	})
	err := d.input(ctx, func(w *flow.Worker, b *vector.Batch, _ []int32) error {
		v, _ := views.Get(w)
		for i, pass := range passes {
			if err := pass.add(w, v.pick(b, d.distinct[i]), nil); err != nil {
				return err
			}
		}
		if len(d.own.columns) == 0 {
			return nil
		}
		return push(w, v.widen(v.pick(b, &d.own), &d.own), nil)
	})
	for i := 0; err == nil && i < len(passes); i++ {
		err = passes[i].finish(func(w *flow.Worker, b *vector.Batch, _ []int32) error {
			v, _ := views.Get(w)
			return push(w, v.widen(b, d.distinct[i]), nil)
		})
	}
	return err
}

// view shows one worker's batches with other columns, without a copy.
type view struct {
	*distinctInput
	picked, widened vector.Batch
	nulls           *vector.Batch
	truth           *vector.Vector
}

// pick returns the keys and a branch's columns.
func (v *view) pick(b *vector.Batch, of *branch) *vector.Batch {
	v.picked.Len, v.picked.Columns = b.Len, append(v.picked.Columns[:0], b.Columns[:v.keys]...)
	for _, column := range of.columns {
		if column != always {
			v.picked.Columns = append(v.picked.Columns, b.Columns[column])
			continue
		}
		for v.truth.Len < b.Len {
			v.truth.AppendInt(1)
		}
		v.picked.Columns = append(v.picked.Columns, v.truth)
	}
	return &v.picked
}

// widen adds the NULLs of the other branches, in vectors that may be longer than the batch.
func (v *view) widen(b *vector.Batch, of *branch) *vector.Batch {
	for _, nulls := range v.nulls.Columns[v.keys:] {
		for nulls.Len < b.Len {
			nulls.AppendNull()
		}
	}
	v.widened.Len, v.widened.Columns = b.Len, append(v.widened.Columns[:0], v.nulls.Columns...)
	copy(v.widened.Columns, b.Columns[:v.keys])
	copy(v.widened.Columns[of.at:], b.Columns[v.keys:])
	return &v.widened
}
