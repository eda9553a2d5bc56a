package rewrite

import (
	"slices"

	op "github.com/wayang/wayang/operators"
)

// pruneColumns stops reading and computing the columns that nothing needs, and drops the nodes that are left with
// nothing to do. Those include a left join that adds no needed column, if it repeats no row or if nothing above it
// counts repeats (join elimination).
//
//	Project [v]                            Scan a [v]
//	  Join left on a.k = b.k         →
//	    Scan a [k, v]
//	    Aggregate [sum(w)] by [b.k]
func pruneColumns(p *part) op.Node {
	return pruner{forest: p.forest}.prune(p.root, op.MaskOf(p.neededColumns()...))
}

// narrowInputs is pruneColumns, and also projects away the columns that were needed only further down, so that no
// join, sort or move between platforms carries them.
func narrowInputs(p *part) op.Node {
	return pruner{forest: p.forest, narrow: true}.prune(p.root, op.MaskOf(p.neededColumns()...))
}

type pruner struct {
	*forest
	narrow bool
	asSet  bool // whether the consumers give the same result however often a row is repeated
}

// prune takes those of n's columns that something above it reads.
func (p pruner) prune(n op.Node, needed op.ColumnMask) op.Node {
	n = withOnly(n, needed)
	if p.idle(n, needed) {
		return inherit(p.prune(n.Inputs()[0], needed), n.Notes())
	}
	needed = needed.Union(p.analysis.Reads(n))
	return p.mapInputs(n, func(input op.Node) op.Node {
		wanted := needed.Intersection(p.analysis.Columns(input))
		below := p
		below.asSet = takesAsSet(n, input, p.asSet)
		pruned := below.prune(input, wanted)
		if !p.narrow || !carriesColumns(n) || !p.worthNarrowing(pruned, wanted) {
			return pruned
		}
		return narrowed(pruned, wanted.Among(pruned.Columns()))
	})
}

// takesAsSet reports whether repeats among the rows of one of n's inputs make no difference, given that of n's own.
func takesAsSet(n, input op.Node, asSet bool) bool {
	if slices.ContainsFunc(op.Evaluated(n), op.Volatile) {
		return false
	}
	switch n := n.(type) {
	case *op.Aggregate:
		countsRepeats := func(call op.AggregateCall) bool {
			return !call.Distinct && call.Func != op.Min && call.Func != op.Max
		}
		return !slices.ContainsFunc(n.Calls, countsRepeats)
	case *op.Join:
		onlyTests := n.Kind == op.SemiJoin || n.Kind == op.AntiJoin || n.Kind == op.MarkJoin
		return asSet || onlyTests && input == n.Right
	case *op.Filter, *op.Project, *op.Union:
		return asSet
	default:
		return false
	}
}

// worthNarrowing lets the unwanted columns of a wide node pile up to an eighth. The projections along a chain of n
// joins then list a number of columns that grows with n, not with its square.
func (p pruner) worthNarrowing(n op.Node, wanted op.ColumnMask) bool {
	width := p.analysis.Columns(n).Len()
	unwanted := width - wanted.Len()
	return unwanted > 0 && (width <= wide || 8*unwanted >= width)
}

func carriesColumns(n op.Node) bool {
	switch n := n.(type) {
	case *op.Join, *op.AsOfJoin, *op.Sort, *op.Window, *op.Unnest, *op.Union, *op.GroupingSets:
		return true
	case *op.Sample:
		return n.Count != op.NoLimit
	default:
		return false
	}
}

// pick returns the items that stand in the same places as the needed columns.
func pick[T any](items []T, columns []op.Column, needed op.ColumnMask) []T {
	var picked []T
	for i, c := range columns {
		if needed.Has(c) {
			picked = append(picked, items[i])
		}
	}
	return picked
}

// withOnly returns n making no new columns but the needed ones.
func withOnly(n op.Node, needed op.ColumnMask) op.Node {
	switch n := n.(type) {
	case *op.Scan:
		if !slices.ContainsFunc(n.Cols, func(c op.Column) bool { return !needed.Has(c) }) {
			return n
		}
		fields := pick(n.Fields, n.Cols, needed)
		return &op.Scan{Meta: n.Meta, Table: n.Table, Fields: fields, Cols: keep(n.Cols, needed.Has)}
	case *op.Values:
		values := &op.Values{Meta: n.Meta, Cols: keep(n.Cols, needed.Has)}
		if len(values.Cols) == len(n.Cols) {
			return n
		}
		for _, row := range n.Rows {
			values.Rows = append(values.Rows, pick(row, n.Cols, needed))
		}
		return values
	case *op.Project:
		unneeded := func(item op.Item) bool { return !needed.Has(item.Column) }
		if !slices.ContainsFunc(n.Items, unneeded) {
			return n
		}
		items := keep(n.Items, func(item op.Item) bool { return !unneeded(item) })
		return &op.Project{Meta: n.Meta, Input: n.Input, Items: items}
	case *op.Aggregate:
		calls := keep(n.Calls, func(call op.AggregateCall) bool { return needed.Has(call.Column) })
		return (&op.Aggregate{Meta: n.Meta, Input: n.Input, Keys: n.Keys, Calls: calls}).OrOneRow()
	case *op.GroupingSets:
		sets := *n
		sets.Calls = keep(n.Calls, func(call op.AggregateCall) bool { return needed.Has(call.Column) })
		sets.Groupings = keep(n.Groupings, func(g op.Grouping) bool { return needed.Has(g.Column) })
		return &sets
	case *op.Window:
		calls := keep(n.Calls, func(call op.WindowCall) bool { return needed.Has(call.Column) })
		return &op.Window{Meta: n.Meta, Input: n.Input, Partition: n.Partition, Order: n.Order, Calls: calls}
	case *op.Union:
		union := &op.Union{Meta: n.Meta, Cols: keep(n.Cols, needed.Has)}
		for _, branch := range n.Branches {
			branch.Cols = pick(branch.Cols, n.Cols, needed)
			union.Branches = append(union.Branches, branch)
		}
		return union
	default:
		return n
	}
}

// idle reports whether n's first input has the same rows, and all the needed columns.
func (p pruner) idle(n op.Node, needed op.ColumnMask) bool {
	switch n := n.(type) {
	case *op.Project:
		return allPass(n.Items) && !movesRows(n.Meta, n.Input)
	case *op.Window:
		return len(n.Calls) == 0
	case *op.Join:
		if n.Kind == op.LeftJoin {
			return !needed.Intersects(p.analysis.Columns(n.Right)) && (p.asSet || p.analysis.MatchesOnce(n))
		}
		return n.Kind == op.MarkJoin && !needed.Has(n.Mark)
	default:
		return false
	}
}
