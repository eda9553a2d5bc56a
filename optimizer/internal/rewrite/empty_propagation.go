package rewrite

import (
	"slices"

	op "github.com/wayang/wayang/operators"
)

// propagateEmpty replaces whatever can be seen to have no rows with empty Values, so that its tables are not read. It
// drops the joins and unions that are left with nothing to combine.
//
//	Join left                   Project [k, w = NULL]
//	  Scan a              →       Scan a
//	  Filter false
//	    Scan b
func propagateEmpty(p *part) op.Node {
	return p.bottomUp(p.root, func(n op.Node) op.Node {
		if yieldsNothing(n) {
			return &op.Values{Cols: n.Columns()}
		}
		switch n := n.(type) {
		case *op.Join:
			return withoutEmptySide(n)
		case *op.Union:
			return withoutEmptyBranches(n)
		default:
			return n
		}
	})
}

func isEmpty(n op.Node) bool {
	values, ok := n.(*op.Values)
	return ok && len(values.Rows) == 0
}

// isUnit reports whether n is the one row of no columns that a query without FROM reads.
func isUnit(n op.Node) bool {
	values, ok := n.(*op.Values)
	return ok && len(values.Rows) == 1 && len(values.Cols) == 0
}

func neverTrue(e op.Expr) bool {
	literal, ok := e.(*op.Literal)
	return ok && literal.Value != true
}

func yieldsNothing(n op.Node) bool {
	switch n := n.(type) {
	case *op.Scan:
		return scanned(n) != nil && isEmpty(scanned(n).root)
	case *op.Filter:
		return isEmpty(n.Input) || slices.ContainsFunc(op.Conjuncts(n.Predicate), neverTrue)
	case *op.Limit:
		return isEmpty(n.Input) || n.Count == 0
	case *op.Aggregate:
		return isEmpty(n.Input) && len(n.Keys) > 0
	case *op.GroupingSets:
		return isEmpty(n.Input) && !slices.ContainsFunc(n.Sets, func(set []int) bool { return len(set) == 0 })
	case *op.Project, *op.Sort, *op.Window, *op.Unnest, *op.Sample, *op.Barrier:
		return isEmpty(n.Inputs()[0])
	case *op.Union:
		return !slices.ContainsFunc(n.Branches, func(b op.Projection) bool { return !isEmpty(b.Node) })
	case *op.Join:
		if n.Kind == op.FullJoin {
			return isEmpty(n.Left) && isEmpty(n.Right)
		}
		return isEmpty(n.Left) || isEmpty(n.Right) && (n.Kind == op.InnerJoin || n.Kind == op.SemiJoin)
	default:
		return false
	}
}

func withoutEmptySide(n *op.Join) op.Node {
	switch crossed := n.Kind == op.InnerJoin && op.IsTrue(n.On); {
	case crossed && isUnit(n.Left):
		return inherit(n.Right, n.Meta)
	case crossed && isUnit(n.Right), n.Kind == op.AntiJoin && isEmpty(n.Right):
		return inherit(n.Left, n.Meta)
	case n.Kind == op.MarkJoin && isEmpty(n.Right):
		return withConstant(n.Left, n.Mark, false)
	case isEmpty(n.Right):
		return padded(n.Left, n.Right.Columns(), n.Meta)
	case isEmpty(n.Left):
		return padded(n.Right, n.Left.Columns(), n.Meta)
	default:
		return n
	}
}

func withConstant(n op.Node, c op.Column, value bool) op.Node {
	return op.Extend(n, op.Item{Column: c, Expr: op.Bool(value)})
}

func padded(n op.Node, columns []op.Column, notes op.Meta) op.Node {
	project := op.Extend(n)
	for _, c := range columns {
		project.Items = append(project.Items, op.Item{Column: c, Expr: op.NullOf(c.Type)})
	}
	project.Meta = notes
	return project
}

func withoutEmptyBranches(n *op.Union) op.Node {
	branches := keep(n.Branches, func(b op.Projection) bool { return !isEmpty(b.Node) })
	if len(branches) > 1 {
		return &op.Union{Meta: n.Meta, Cols: n.Cols, Branches: branches}
	}
	project := &op.Project{Meta: n.Meta, Input: branches[0].Node}
	for i, c := range n.Cols {
		project.Items = append(project.Items, op.Item{Column: c, Expr: branches[0].Cols[i].Ref()})
	}
	return project
}
