package plan

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/local/internal/flow"
	"github.com/wayang/wayang/platforms/local/internal/group"
	"github.com/wayang/wayang/platforms/local/internal/reduce"
	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

// fewSets is the most grouping sets that each get hash tables of their own.
const fewSets = 16

// groupingSets reads its input once, and keeps none of its rows.
func (c *compiler) groupingSets(n *operators.GroupingSets) (stream, error) {
	if len(n.Sets) == 1 {
		return c.replacement(n, n.Expand(), n.Input)
	}
	first, ok := n.RollUp()
	holdsRows := func(call operators.AggregateCall) bool { return call.Distinct || reduce.Lists(call.Func) }
	if !ok && len(n.Sets) <= fewSets && !slices.ContainsFunc(n.Calls, holdsRows) {
		return c.sideBySide(n)
	}
	if !ok {
		return c.replicated(n)
	}
	levels, err := rollUp(n, first)
	if err != nil {
		return stream{}, flow.At(n.Place, err)
	}
	return c.replacement(n, levels, n.Input)
}

// replacement compiles a graph in place of n and of the nodes between n and one below it. The graph gives n's columns,
// and reads that node once unless the caller has counted more readers.
func (c *compiler) replacement(n, root, below operators.Node) (stream, error) {
	own := func(piece operators.Node) []operators.Node {
		return slices.DeleteFunc(piece.Inputs(), func(input operators.Node) bool { return input == below })
	}
	c.read(root, c.needed[n])
	for _, piece := range slices.Backward(operators.Walk(own, root)) {
		if c.loop != nil {
			c.loop.varies[piece] = c.loop.varies[n]
		}
		uses := c.uses(piece)
		for _, input := range own(piece) {
			c.read(input, uses)
		}
	}
	return c.compile(root)
}

// rollUp aggregates the input by the finest set, and each other set from the groups of the coarsest set that has all
// of its keys.
//
//	input → by (year, month, day) → by (year, month) → by (year) → by ()
func rollUp(n *operators.GroupingSets, first operators.Partial) (operators.Node, error) {
	type level struct {
		keys    operators.ColumnMask
		groups  operators.Node
		partial operators.Partial
	}
	keys := make([][]operators.Column, len(n.Sets))
	finestFirst := make([]int, len(n.Sets))
	for i, set := range n.Sets {
		keys[i], finestFirst[i] = n.KeysOf(set), i
	}
	slices.SortStableFunc(finestFirst, func(a, b int) int { return len(keys[b]) - len(keys[a]) })

	union := &operators.Union{Cols: n.Columns(), Branches: make([]operators.Projection, len(n.Sets))}
	var levels []level
	for _, i := range finestFirst {
		next := level{operators.MaskOf(keys[i]...), n.Input, first}
		for _, finer := range slices.Backward(levels) {
			if !next.keys.SubsetOf(finer.keys) {
				continue
			}
			merged, err := finer.partial.Merged()
			if err != nil {
				return nil, err
			}
			next.groups, next.partial = finer.groups, merged
			break
		}
		groups := &operators.Aggregate{Meta: n.Helping(), Input: next.groups, Keys: keys[i], Calls: next.partial.Calls}
		next.groups = groups.OrOneRow()
		results, err := next.partial.Results()
		if err != nil {
			return nil, err
		}
		levels, union.Branches[i] = append(levels, next), n.Branch(n.Sets[i], next.groups, results)
	}
	return union, nil
}

// sideBySide gives each batch to an aggregate for each set.
func (c *compiler) sideBySide(n *operators.GroupingSets) (stream, error) {
	input, err := c.compile(n.Input)
	if err != nil {
		return stream{}, err
	}
	p, keys := prepare(nil), make([]operators.Column, len(n.Keys))
	for i, key := range n.Keys { // under other ids, so that a call that reads a key gets a column of its own
		keys[i], p.columns, p.exprs = key.In, append(p.columns, key.Out), append(p.exprs, key.In.Ref())
	}
	calls := make([]reduce.Call, len(n.Calls))
	for i, call := range n.Calls {
		calls[i], err = p.addAggregateCall(call)
		if err != nil {
			return stream{}, flow.At(n.Place, err)
		}
	}
	sets := make([][]int, len(n.Sets))
	for i, set := range n.Sets {
		for _, key := range n.KeysOf(set) {
			sets[i] = append(sets[i], operators.IndexOf(keys, key.ID))
		}
	}
	types := store.Types(p.columns)
	rows := flow.Dense(c.env, flow.Project(c.env, input.flow, input.columns, p.exprs, n.Place), types)
	union := &operators.Union{Cols: n.Columns()}
	for i, groups := range group.Sets(c.env, rows, types, sets, calls) {
		placeholder := &operators.Placeholder{Cols: n.KeysOf(n.Sets[i])}
		results := make([]operators.Expr, len(n.Calls))
		for j, call := range n.Calls {
			placeholder.Cols, results[j] = append(placeholder.Cols, call.Column), call.Column.Ref()
		}
		c.bound[placeholder] = groups
		union.Branches = append(union.Branches, n.Branch(n.Sets[i], placeholder, results))
	}
	return c.replacement(n, union, n.Input)
}

// replicated gives each batch to one aggregate once for each set, under the set's number and with NULL for the keys
// that the set lacks. No column is copied.
func (c *compiler) replicated(n *operators.GroupingSets) (stream, error) {
	input, err := c.compile(n.Input)
	if err != nil {
		return stream{}, err
	}
	keys := []operators.Column{operators.NewColumn("set", operators.BigInt)}
	for _, g := range n.Groupings {
		keys = append(keys, g.Column)
	}
	var read []operators.Column
	for _, key := range n.Keys {
		keys, read = append(keys, key.Out), append(read, key.In)
	}
	operands := c.analysis.Reads(&operators.Aggregate{Calls: n.Calls}).Among(input.columns)
	read = append(read, operands...)
	copies := &operators.Placeholder{Cols: slices.Concat(keys, operands)}
	c.bound[copies] = replicate(c.env, n, flow.Dense(c.env, c.pick(input, read), store.Types(read)))
	groups, err := c.aggregate(&operators.Aggregate{Meta: n.Meta, Input: copies, Keys: keys, Calls: n.Calls})
	if err != nil {
		return stream{}, err
	}
	totals, err := c.totalsOfNothing(n)
	if err != nil {
		return stream{}, err
	}
	return stream{flow: orElse(c.pick(groups, n.Columns()), totals), columns: n.Columns()}, nil
}

// totalsOfNothing returns the rows that the sets without keys give for an empty input.
func (c *compiler) totalsOfNothing(n *operators.GroupingSets) (flow.Flow, error) {
	totals := *n
	totals.Input = &operators.Values{Cols: n.Input.Columns()}
	totals.Sets = slices.DeleteFunc(slices.Clone(n.Sets), func(set []int) bool { return len(set) > 0 })
	root := operators.Projection{Node: totals.Expand(), Cols: n.Columns()}
	return newCompiler(c.env, nil, root).projection(root)
}

// orElse returns the rows of first or, if it has none, those of second.
func orElse(first, second flow.Flow) flow.Flow {
	return func(ctx context.Context, push flow.Push) error {
		var pushed atomic.Bool
		err := first(ctx, func(w *flow.Worker, b *vector.Batch, rows []int32) error {
			pushed.Store(true)
			return push(w, b, rows)
		})
		if err != nil || pushed.Load() {
			return err
		}
		return second(ctx, push)
	}
}

// replica is a worker's batch for one set: the set's number, its groupings, the keys and then the operands.
type replica struct {
	batch    vector.Batch
	numbers  []*vector.Vector // the set's, and its groupings
	nulls    []*vector.Vector // for each key
	nullRows int
}

// replicate takes batches of the keys and then the operands, without selections.
func replicate(env flow.Env, n *operators.GroupingSets, input flow.Flow) flow.Flow {
	numbers := make([][]int64, len(n.Sets))
	for i, set := range n.Sets {
		numbers[i] = []int64{int64(i)}
		for _, g := range n.Groupings {
			numbers[i] = append(numbers[i], g.Value(set).Value.(int64))
		}
	}
	create := func() (*replica, error) {
		r := &replica{numbers: []*vector.Vector{vector.New(operators.BigInt)}}
		for _, g := range n.Groupings {
			r.numbers = append(r.numbers, vector.New(g.Column.Type))
		}
		for _, key := range n.Keys {
			r.nulls = append(r.nulls, vector.New(key.In.Type))
		}
		return r, nil
	}
	return flow.Step(env, input, create, func(r *replica, w *flow.Worker, b *vector.Batch, _ []int32, push flow.Push) error {
		for i, set := range n.Sets {
			if err := w.Context().Err(); err != nil {
				return err
			}
			r.fill(b, set, numbers[i])
			if err := push(w, &r.batch, nil); err != nil {
				return err
			}
		}
		return nil
	})
}

func (r *replica) fill(from *vector.Batch, set []int, numbers []int64) {
	for i, v := range r.numbers {
		v.Reset()
		for range from.Len {
			v.Ints = append(v.Ints, numbers[i])
		}
		v.Advance(from.Len)
	}
	if r.nullRows != from.Len {
		r.nullRows = from.Len
		for _, v := range r.nulls {
			v.Reset()
			for range from.Len {
				v.AppendNull()
			}
		}
	}
	columns := append(append(r.batch.Columns[:0], r.numbers...), r.nulls...)
	for _, key := range set {
		columns[len(r.numbers)+key] = from.Columns[key]
	}
	r.batch.Columns, r.batch.Len = append(columns, from.Columns[len(r.nulls):]...), from.Len
}
