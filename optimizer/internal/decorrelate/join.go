package decorrelate

import (
	"slices"

	op "github.com/wayang/wayang/operators"
)

// join flattens a join that may be lateral, and may have subqueries in its condition.
func (f *flattener) join(n *op.Join) op.Node {
	if !op.HasSubquery(n.On) {
		return f.lateral(n)
	}
	join, notes := *n, n.Helping()
	if n.Kind == op.InnerJoin {
		terms := op.Conjuncts(n.On)
		first := slices.IndexFunc(terms, op.HasSubquery)
		join.On, join.Meta = op.AllOf(terms[:first]...), notes
		return f.flatten(&op.Filter{Meta: n.Meta, Input: f.lateral(&join), Predicate: op.AllOf(terms[first:]...)})
	}
	f.answerOnOneSide(&join)
	switch {
	case !op.HasSubquery(join.On):
	case n.Kind == op.FullJoin:
		return f.fullJoin(n)
	default:
		// Which right rows match is then a lateral question.
		join.Right, join.On = f.flatten(where(join.Right, notes, join.On)), op.Bool(true)
	}
	return only(n.Columns(), f.lateral(&join), notes)
}

// answerOnOneSide flattens each term of the condition that reads only one input, on that input.
func (f *flattener) answerOnOneSide(n *op.Join) {
	left, right := f.newHost(n.Left, n.Meta), f.newHost(n.Right, n.Meta)
	terms := op.Conjuncts(n.On)
	for i, term := range terms {
		reads := f.analysis.ReadBy(term)
		switch {
		case !reads.Intersects(f.analysis.Columns(n.Left)):
			terms[i] = right.expr(term, usage{nullIsFalse: true})
		case !reads.Intersects(f.analysis.Columns(n.Right)):
			terms[i] = left.expr(term, usage{nullIsFalse: true})
		}
	}
	n.Left, n.Right, n.On = left.rows, right.rows, op.AllOf(terms...)
}

// fullJoin flattens a full join as a left join and the right rows that have no match.
func (f *flattener) fullJoin(n *op.Join) op.Node {
	notes := n.Helping()
	matched := f.join(&op.Join{Meta: notes, Kind: op.LeftJoin, Left: n.Left, Right: n.Right, On: n.On})
	unmatched := f.join(&op.Join{Meta: notes, Kind: op.AntiJoin, Left: n.Right, Right: n.Left, On: n.On})
	padded := &op.Project{Meta: notes, Input: unmatched}
	for _, c := range n.Left.Columns() {
		padded.Items = append(padded.Items, op.NewItem(c.Name, op.NullOf(c.Type)))
	}
	padded.Items = append(padded.Items, op.PassThrough(n.Right.Columns())...)
	union := &op.Union{Meta: n.Meta, Cols: renumbered(n.Columns())}
	union.Branches = []op.Projection{{Node: matched, Cols: n.Columns()}, {Node: padded, Cols: padded.Columns()}}
	return restore(n.Columns(), union, bind(n.Columns(), union.Cols), notes)
}

// restore gives columns back their own ids.
func restore(columns []op.Column, n op.Node, bound bindings, notes op.Meta) op.Node {
	items := op.PassThrough(columns)
	for i := range items {
		items[i].Expr = op.Substitute(items[i].Expr, bound)
	}
	return &op.Project{Meta: notes, Input: n, Items: items}
}

func (f *flattener) lateral(n *op.Join) op.Node {
	h := f.newHost(n.Left, n.Meta)
	if !h.correlated(n.Right) {
		return n
	}
	if n.Kind == op.InnerJoin || n.Kind == op.LeftJoin && op.IsTrue(n.On) && hasOneRow(n.Right) {
		bound := h.pair(n.Right)
		return restore(n.Columns(), where(h.rows, h.notes, op.Substitute(n.On, bound)), bound, n.Meta)
	}
	join := *n
	right, ties := h.detach(n.Right, nil)
	join.Left, join.Right, join.On = h.rows, right, op.AllOf(append(slices.Clip(ties), n.On)...)
	return only(n.Columns(), &join, h.notes)
}

// pair pairs each of the host's rows with its rows of the plan. What the plan does row by row, it can as well do to
// the pairs.
func (h *host) pair(plan op.Node) bindings {
	if h.correlated(plan) {
		switch n := plan.(type) {
		case *op.Filter:
			bound := h.pair(n.Input)
			h.rows = where(h.rows, n.Meta, op.Substitute(n.Predicate, bound))
			return bound
		case *op.Project:
			bound, items := h.pair(n.Input), make([]op.Item, len(n.Items))
			computed := renumbered(n.Columns())
			for i, item := range n.Items {
				items[i] = op.Item{Column: computed[i], Expr: op.Substitute(item.Expr, bound)}
			}
			h.rows = extend(h.rows, n.Meta, items...)
			return bind(n.Columns(), computed)
		case *op.Unnest:
			bound, unnest := h.pair(n.Input), *n
			added := renumbered([]op.Column{n.Element, n.Position})
			unnest.Input, unnest.List = h.rows, op.Substitute(n.List, bound)
			unnest.Element, unnest.Position = added[0], added[1]
			h.rows, bound[n.Element.ID], bound[n.Position.ID] = &unnest, added[0].Ref(), added[1].Ref()
			return bound
		case *op.Aggregate:
			if isTotal(n) {
				return h.total(n, nil)
			}
		}
	}
	detached, ties := h.detach(plan, nil)
	return h.attach(op.InnerJoin, detached, ties, op.Column{})
}

// IsCrossJoinKey reports whether a term is an equality that will be the key of the cross join n, or of one inside it,
// as in FROM a, b WHERE a.k + 1 = b.k. Such a term goes to its join even if it may fail: the other terms of a WHERE are
// in no order that could guard it, and the alternative is to form every pair.
func IsCrossJoinKey(analysis *op.Analysis, n op.Node, term op.Expr) bool {
	if _, ok := op.AsCall(term, op.Equal); !ok {
		return false
	}
	reads := analysis.ReadBy(term)
	for {
		join, ok := n.(*op.Join)
		switch {
		case !ok || join.Kind != op.InnerJoin || !op.IsTrue(join.On):
			return false
		case reads.SubsetOf(analysis.Columns(join.Left)):
			n = join.Left
		case reads.SubsetOf(analysis.Columns(join.Right)):
			n = join.Right
		default:
			keys, _ := analysis.JoinKeys(&op.Join{Left: join.Left, Right: join.Right, On: term})
			return len(keys) > 0
		}
	}
}
