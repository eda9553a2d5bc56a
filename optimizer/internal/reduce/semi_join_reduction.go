package reduce

import (
	"slices"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/optimizer/internal/estimate"
)

// mostKept is the largest share of rows that a test may keep and still be worth proposing.
const mostKept = 0.5

// reduceBySemiJoin proposes to test one input of a join against the other's keys, or their range, early: on the
// platform that its rows would have to leave, or before they are aggregated.
//
//	Join on a.k = b.k            Join on a.k = b.k
//	  Scan a                       Scan a
//	  Aggregate by [b.k]     →     Aggregate by [b.k]
//	    Scan b                       Join semi on b.k = a.k (Scan b, Scan a)
//
// It is safe because the rows that it drops could only have become rows that the join drops. The keys come from a node
// that both joins share, so it is computed once, and need not be repeatable.
func (g Graph) reduceBySemiJoin(join *operators.Join) []operators.Node {
	if join.Kind == operators.FullJoin {
		return nil
	}
	var proposals []operators.Node
	keepsUnmatched := join.Kind != operators.InnerJoin && join.Kind != operators.SemiJoin
	for _, key := range g.keys(join) {
		left, leftIsColumn := key.Left.(*operators.Ref)
		right, rightIsColumn := key.Right.(*operators.Ref)
		if !leftIsColumn || !rightIsColumn {
			continue
		}
		sides := [2]located{{join.Left, left.Column}, {join.Right, right.Column}}
		for i, side := range sides {
			if i == 0 && keepsUnmatched {
				continue
			}
			for _, reduced := range g.reduced(join, side, g.keySource(sides[1-i]), key.NullsMatch) {
				proposals = append(proposals, withInput(join, i, reduced))
			}
		}
	}
	return proposals
}

// located is a column at a node that produces it.
type located struct {
	node   operators.Node
	column operators.Column
}

func (g Graph) describe(at located) estimate.Column {
	described, _ := g.Estimator.Of(at.node).Column(at.column.ID)
	return described
}

// below returns the input from which a node passes on a column unchanged, and the column there.
func (g Graph) below(at located) (input int, from located, ok bool) {
	column := at.column
	switch n := at.node.(type) {
	case *operators.Project:
		i := slices.IndexFunc(n.Items, func(item operators.Item) bool { return item.Column.ID == column.ID })
		ref, ok := n.Items[i].Expr.(*operators.Ref)
		if !ok {
			return 0, located{}, false
		}
		column = ref.Column
	case *operators.Join:
		if n.Kind == operators.InnerJoin && g.columns(n.Right).Has(column) {
			input = 1
		} else if n.Kind == operators.FullJoin {
			return 0, located{}, false
		}
	case *operators.Window:
		if operators.IndexOf(n.Partition, column.ID) < 0 {
			return 0, located{}, false
		}
	case *operators.Sample:
		if n.Count != operators.NoLimit {
			return 0, located{}, false
		}
	case *operators.Filter, *operators.Aggregate, *operators.Barrier:
	default:
		return 0, located{}, false
	}
	from = located{at.node.Inputs()[input], column}
	return input, from, g.columns(from.node).Has(column)
}

// keySource returns the smallest node under a join's input that has all of its keys and hardly any more.
func (g Graph) keySource(top located) located {
	const slack = 1.5
	best, most := top, slack*g.describe(top).Distinct
	var seen []located
	var visit func(located)
	visit = func(at located) {
		if len(seen) == deepest || slices.Contains(seen, at) || g.describe(at).Distinct > most {
			return
		}
		seen = append(seen, at)
		if g.Estimator.Rows(at.node) < g.Estimator.Rows(best.node) {
			best = at
		}
		if _, from, ok := g.below(at); ok {
			visit(from)
		}
		join, ok := at.node.(*operators.Join)
		if ok && (join.Kind == operators.InnerJoin || join.Kind == operators.SemiJoin) {
			for _, key := range g.keys(join) {
				if ref, ok := key.Right.(*operators.Ref); ok && operators.Same(key.Left, at.column.Ref()) {
					visit(located{join.Right, ref.Column})
				} else if ref, ok := key.Left.(*operators.Ref); ok && operators.Same(key.Right, at.column.Ref()) {
					visit(located{join.Left, ref.Column})
				}
			}
		}
	}
	visit(top)
	return best
}

// reduced returns a join's input with each promising test, as far down as it can go.
func (g Graph) reduced(join *operators.Join, top, source located, nullsMatch bool) []operators.Node {
	type step struct {
		node  operators.Node
		input int
	}
	var path []step
	target, depth, spares := top, 0, g.Platform(top.node) != g.Platform(join)
	for at := top; g.private(at.node) && len(path) < deepest; {
		input, from, ok := g.below(at)
		if !ok {
			break
		}
		path = append(path, step{at.node, input})
		_, isJoin := at.node.(*operators.Join)
		_, isAggregate := at.node.(*operators.Aggregate)
		_, isWindow := at.node.(*operators.Window)
		moves := g.Platform(from.node) != g.Platform(at.node)
		if isJoin || isAggregate || isWindow || moves {
			target, depth, spares = from, len(path), spares || isAggregate || isWindow || moves
		}
		at = from
	}
	var tests []operators.Node
	if spares && g.keptByKeys(target, source) <= mostKept {
		tests = append(tests, g.keyTest(target, source, nullsMatch))
	}
	kept := g.describe(target).ShareInRangeOf(target.column.Type, g.describe(source))
	if spares && !nullsMatch && kept <= mostKept {
		if test, ok := rangeTest(target, source); ok {
			g.Estimator.Keep(test, kept)
			tests = append(tests, test)
		}
	}
	for i := range tests {
		for _, step := range slices.Backward(path[:depth]) {
			tests[i] = withInput(step.node, step.input, tests[i])
		}
	}
	return tests
}

// keptByKeys returns the share of the target's rows that have one of the source's keys.
func (g Graph) keptByKeys(target, source located) float64 {
	keys := g.describe(source)
	return keys.Distinct / estimate.SharedDomain(keys, g.describe(target))
}

func (g Graph) keyTest(target, source located, nullsMatch bool) operators.Node {
	var sent operators.Node = operators.Renumber(source.node, []operators.Column{source.column})
	key := sent.Columns()[0]
	if g.describe(source).Distinct < mostKept*g.Estimator.Rows(source.node) {
		sent = operators.Distinct(sent, sent.Columns())
	}
	equal := operators.Equal
	if nullsMatch {
		equal = operators.NotDistinct
	}
	on := operators.Predicate(equal, target.column.Ref(), key.Ref())
	return &operators.Join{Kind: operators.SemiJoin, Left: target.node, Right: sent, On: on}
}

// rangeTest keeps the target's rows that lie from the least of the source's keys to the greatest.
func rangeTest(target, source located) (operators.Node, bool) {
	least, leastErr := operators.NewAggregateCall(operators.Min, source.column.Ref())
	greatest, greatestErr := operators.NewAggregateCall(operators.Max, source.column.Ref())
	if leastErr != nil || greatestErr != nil {
		return nil, false
	}
	bounds := &operators.Aggregate{Input: source.node, Calls: []operators.AggregateCall{least, greatest}}
	return &operators.Join{Kind: operators.SemiJoin, Left: target.node, Right: bounds, On: operators.AllOf(
		operators.Predicate(operators.GreaterOrEqual, target.column.Ref(), least.Column.Ref()),
		operators.Predicate(operators.LessOrEqual, target.column.Ref(), greatest.Column.Ref()),
	)}, true
}
