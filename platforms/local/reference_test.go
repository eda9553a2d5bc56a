package local_test

import (
	"slices"

	"github.com/wayang/wayang/internal/compute/eval"
	op "github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// evaluator returns a function that computes e for one row.
func evaluator(columns []op.Column, e op.Expr) func(row) op.Value {
	switch e := e.(type) {
	case *op.Ref:
		at := op.IndexOf(columns, e.Column.ID)
		return func(r row) op.Value { return r[at] }
	case *op.Literal:
		return func(row) op.Value { return e.Value }
	}
	read := op.ColumnsOf(e).Sorted()
	p, b := must(eval.NewProjection(read, []op.Expr{e})), vector.NewBatch(read)
	return func(r row) op.Value {
		b.Reset()
		b.AppendRow(picked(columns, r, read))
		return must(p.Eval(b, nil))[0].Value(0)
	}
}

func picked(columns []op.Column, r row, wanted []op.Column) row {
	out := make(row, len(wanted))
	for i, c := range wanted {
		out[i] = r[op.IndexOf(columns, c.ID)]
	}
	return out
}

func ascending(columns []op.Column) []op.SortKey {
	keys := make([]op.SortKey, len(columns))
	for i, c := range columns {
		keys[i].Column = c
	}
	return keys
}

func comparer(columns []op.Column, keys []op.SortKey) func(a, b row) int {
	return func(a, b row) int {
		for _, key := range keys {
			at := op.IndexOf(columns, key.Column.ID)
			c := eval.Compare(key.Column.Type, a[at], b[at])
			if null := a[at] == nil || b[at] == nil; null && key.NullsFirst || !null && key.Descending {
				c = -c
			}
			if c != 0 {
				return c
			}
		}
		return 0
	}
}

func sorted(rows []row, compare func(a, b row) int) []row {
	return slices.SortedStableFunc(slices.Values(rows), compare)
}

// grouped returns the sets of rows that compare equal, in order.
func grouped(rows []row, compare func(a, b row) int) (groups [][]row) {
	for _, r := range sorted(rows, compare) {
		if last := len(groups) - 1; last >= 0 && compare(groups[last][0], r) == 0 {
			groups[last] = append(groups[last], r)
		} else {
			groups = append(groups, []row{r})
		}
	}
	return groups
}

// reference runs a graph a row at a time. It holds the rows of placeholders.
type reference map[op.Node][]row

func (ref reference) projection(p op.Projection) (out []row) {
	columns := p.Node.Columns()
	for _, r := range ref.rows(p.Node) {
		out = append(out, picked(columns, r, p.Cols))
	}
	return out
}

func (ref reference) rows(n op.Node) (out []row) {
	switch n := n.(type) {
	case *op.Scan:
		return sourceOf(n).rows
	case *op.Values:
		return n.Rows
	case *op.Filter:
		passes := evaluator(n.Columns(), n.Predicate)
		return slices.DeleteFunc(slices.Clone(ref.rows(n.Input)), func(r row) bool { return passes(r) != true })
	case *op.Project:
		return ref.project(n)
	case *op.Sort:
		return sorted(ref.rows(n.Input), comparer(n.Columns(), n.Keys))
	case *op.Limit:
		out = ref.rows(n.Input)
		if out = out[min(len(out), int(n.Offset)):]; n.Count != op.NoLimit {
			out = out[:min(len(out), int(n.Count))]
		}
	case *op.Union:
		for _, branch := range n.Branches {
			out = append(out, ref.projection(branch)...)
		}
	case *op.Unnest:
		return ref.unnest(n)
	case *op.Join:
		return ref.join(n)
	case *op.AsOfJoin:
		return ref.asOfJoin(n)
	case *op.Aggregate:
		return ref.aggregate(n)
	case *op.Window:
		return ref.window(n)
	case *op.Loop:
		return ref.loop(n)
	default:
		return ref[n]
	}
	return out
}

func (ref reference) project(n *op.Project) []row {
	input := ref.rows(n.Input)
	out := make([]row, len(input))
	for _, item := range n.Items {
		value := evaluator(n.Input.Columns(), item.Expr)
		for i, r := range input {
			out[i] = append(out[i], value(r))
		}
	}
	return out
}

func (ref reference) unnest(n *op.Unnest) (out []row) {
	list := evaluator(n.Input.Columns(), n.List)
	for _, r := range ref.rows(n.Input) {
		elements, _ := list(r).(row)
		for i, element := range elements {
			out = append(out, slices.Concat(r, row{element, int64(i + 1)}))
		}
		if len(elements) == 0 && n.Outer {
			out = append(out, slices.Concat(r, row{nil, nil}))
		}
	}
	return out
}

func (ref reference) join(n *op.Join) (out []row) {
	on := evaluator(slices.Concat(n.Left.Columns(), n.Right.Columns()), n.On)
	right := ref.rows(n.Right)
	found := make([]bool, len(right))
	var both row
	for _, l := range ref.rows(n.Left) {
		matched := false
		for i, r := range right {
			if both = append(append(both[:0], l...), r...); on(both) != true {
				continue
			}
			if matched, found[i] = true, true; n.Kind <= op.FullJoin {
				out = append(out, slices.Clone(both))
			}
		}
		switch {
		case n.Kind == op.MarkJoin:
			out = append(out, slices.Concat(l, row{matched}))
		case n.Kind == op.SemiJoin && matched, n.Kind == op.AntiJoin && !matched:
			out = append(out, l)
		case !matched && (n.Kind == op.LeftJoin || n.Kind == op.FullJoin):
			out = append(out, slices.Concat(l, make(row, len(n.Right.Columns()))))
		}
	}
	for i, r := range right {
		if n.Kind == op.FullJoin && !found[i] {
			out = append(out, slices.Concat(make(row, len(n.Left.Columns())), r))
		}
	}
	return out
}

// asOfJoin takes a left side whose first column tells its rows apart.
func (ref reference) asOfJoin(n *op.AsOfJoin) (out []row) {
	columns := n.Columns()
	looksBack := n.Time.Func == op.Greater || n.Time.Func == op.GreaterOrEqual
	nearestFirst := comparer(columns, []op.SortKey{{Column: n.Time.Right, Descending: looksBack}})
	for _, candidates := range grouped(ref.join(n.Candidates()), comparer(columns, ascending(columns[:1]))) {
		out = append(out, slices.MinFunc(candidates, nearestFirst))
	}
	return out
}

func (ref reference) loop(n *op.Loop) (out []row) {
	for _, invariant := range n.Invariants {
		ref[invariant.Inside] = ref.projection(op.Projection{Node: invariant.Node, Cols: invariant.Inside.Cols})
	}
	compare := comparer(n.Cols, ascending(n.Cols))
	for round, next := 0, n.Initial; ; round, next = round+1, n.Step {
		var state []row
		for _, r := range ref.projection(next) {
			if n.Kind != op.RecurseDistinct ||
				!slices.ContainsFunc(out, func(old row) bool { return compare(old, r) == 0 }) {
				state, out = append(state, r), append(out, r)
			}
		}
		if ref[n.State] = state; n.Kind == op.Iterate {
			out = slices.Clip(state)
		}
		if round == n.Rounds || n.Kind != op.Iterate && len(state) == 0 ||
			n.While != nil && len(ref.rows(n.While)) == 0 {
			return out
		}
	}
}
