// Package decorrelate turns subqueries and lateral joins into plain joins.
//
// It works from the innermost subquery out. The node that holds a subquery is its host; the columns that the
// subquery takes from the host's rows are its outer columns. A plan is freed of them in one of two ways:
//
//   - Pulling (pull.go) lifts the predicates that read outer columns out of the plan, to be the join's condition.
//     This gives the semi joins, anti joins and joined-back groupings that one would write by hand.
//   - A domain (domain.go), the distinct outer values, is joined in at the bottom of the plan, which then computes
//     its answer for all of them at once. This always works, but reads the host's rows twice.
//
// For example:
//
//	Filter EXISTS(…)                   Join semi on a.k = b.k
//	  Scan a                     →       Scan a
//	  Filter b.k = a.k (Scan b)          Scan b
//
// The result is full of projections that only renumber, which package rewrite removes.
package decorrelate

import (
	"context"
	"slices"

	op "github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/optimizer/internal/interrupt"
)

// Apply returns graphs that give the same rows and have no subquery and no lateral join. It puts each expression
// through simplify first, since a predicate is easier to move once its constants are known not to fail.
func Apply(ctx context.Context, roots []op.Node, simplify func(op.Expr) op.Expr) ([]op.Node, error) {
	f := &flattener{ctx: ctx, simplify: simplify, flat: map[op.Node]op.Node{}}
	flat := f.nodes(roots)
	return flat, f.err
}

type flattener struct {
	ctx      context.Context
	analysis op.Analysis
	simplify func(op.Expr) op.Expr
	flat     map[op.Node]op.Node
	err      error
}

func (f *flattener) nodes(nodes []op.Node) []op.Node {
	flat := make([]op.Node, len(nodes))
	for i, n := range nodes {
		flat[i] = f.node(n)
	}
	return flat
}

func (f *flattener) node(n op.Node) op.Node {
	if f.flat[n] == nil {
		inputs := f.nodes(n.Inputs())
		interrupt.Check(f.ctx)
		f.flat[n] = f.flatten(op.MapEvaluated(op.WithInputs(n, inputs...), f.simplify))
	}
	return f.flat[n]
}

// flatten takes a node whose inputs are flat already.
func (f *flattener) flatten(n op.Node) op.Node {
	switch n := n.(type) {
	case *op.Loop:
		return n.WithBody(f.nodes(n.Body()))
	case *op.Join:
		return f.join(n)
	}
	if !slices.ContainsFunc(op.Evaluated(n), op.HasSubquery) {
		return n
	}
	h := f.newHost(n.Inputs()[0], n.Notes())
	switch n := n.(type) {
	case *op.Filter:
		h.keepingOrder(func() { h.filter(n.Predicate) })
		return only(n.Columns(), h.rows, n.Meta)
	case *op.Project:
		var project op.Node
		h.keepingOrder(func() { project = op.MapExpressions(n, h.value) })
		return op.WithInputs(project, h.rows)
	default:
		computed := h.calls(n)
		return only(n.Columns(), op.WithInputs(computed, h.rows), h.notes)
	}
}

func only(columns []op.Column, n op.Node, notes op.Meta) op.Node {
	return &op.Project{Meta: notes, Input: n, Items: op.PassThrough(columns)}
}

func extend(n op.Node, notes op.Meta, items ...op.Item) op.Node {
	project := op.Extend(n, items...)
	project.Meta = notes
	return project
}

func where(n op.Node, notes op.Meta, terms ...op.Expr) op.Node {
	if predicate := op.AllOf(terms...); !op.IsTrue(predicate) {
		return &op.Filter{Meta: notes, Input: n, Predicate: predicate}
	}
	return n
}

// bindings say what stands for each of some columns.
type bindings = map[op.ColumnID]op.Expr

func bind(columns, to []op.Column) bindings {
	bound := make(bindings, len(columns))
	for i, c := range columns {
		bound[c.ID] = to[i].Ref()
	}
	return bound
}

func substituteAll(exprs []op.Expr, bound bindings) []op.Expr {
	substituted := make([]op.Expr, len(exprs))
	for i, e := range exprs {
		substituted[i] = op.Substitute(e, bound)
	}
	return substituted
}

func renumbered(columns []op.Column) []op.Column {
	fresh := make([]op.Column, len(columns))
	for i, c := range columns {
		fresh[i] = op.NewColumn(c.Name, c.Type)
	}
	return fresh
}

func not(e op.Expr) op.Expr    { return op.Predicate(op.Not, e) }
func isNull(e op.Expr) op.Expr { return op.Predicate(op.IsNull, e) }

func choose(condition, then, otherwise op.Expr) op.Expr {
	if op.IsTrue(condition) {
		return then
	}
	return &op.Case{Whens: []op.When{{Condition: condition, Then: then}}, Else: otherwise}
}

func coalesce(a, b op.Expr) op.Expr {
	return &op.Call{Func: op.Coalesce, Args: []op.Expr{a, b}, Result: a.Type()}
}
