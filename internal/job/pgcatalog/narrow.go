package pgcatalog

import (
	"context"
	"slices"

	"github.com/samber/lo"

	"github.com/wayang/wayang/operators"
)

// This file finds which rows of a system table a plan can keep. It is semi-join reduction, carried out on outlines:
//
//	Join attrelid = oid
//	  Scan pg_attribute                 attrelid IN (the OID of orders), so only orders is opened
//	  Filter relname LIKE 'orders'
//	    Scan pg_class
//
// A condition on a node's rows says that a row for which it is not true can be left out without changing the result.
// Conditions pass down from each node to its inputs. A join adds, for one side's key, the values that the other side's
// can have. Those come only from tables that cost less than the one being scanned.

// Narrow tells the system tables in a graph about that graph, as it was written and as it is planned. Each shows
// conditions that the other hides: only the plan has joins for subqueries, but those may read a table a second time
// without its filter. A later plan for the same graph needs no second call.
func Narrow(written, planned []operators.Node) {
	for _, n := range operators.Walk(operators.Children, planned...) {
		if s := sourceOf(n); s != nil {
			s.written, s.planned = written, planned
		}
	}
}

// sourceOf returns the system table that a node scans, or nil.
func sourceOf(n operators.Node) *source {
	scan, ok := n.(*operators.Scan)
	if !ok {
		return nil
	}
	s, _ := scan.Table.Handle.(*source)
	return s
}

// filters returns a filter for each way in which a graph reads s. Values pass across a join only if the graph is
// planned, since until then one side may read the other's columns.
func (s *source) filters(ctx context.Context, roots []operators.Node, planned bool) []filter {
	const mostSteps = 2000
	n := &narrower{
		ctx: ctx, target: s.content.grain(), roots: roots, consumers: map[operators.Node][]operators.Node{},
		limiting: operators.ColumnSet{}, steps: mostSteps,
	}
	nodes := operators.Walk(operators.Children, roots...)
	for _, node := range nodes {
		for _, child := range operators.Children(node) {
			n.consumers[child] = append(n.consumers[child], node)
		}
		if planned {
			n.noteLimiting(node)
		}
	}
	var filters []filter
	for _, node := range nodes {
		if sourceOf(node) != s {
			continue
		}
		for _, conditions := range n.conditionsOn(node) {
			filters = append(filters, s.filterOf(node.(*operators.Scan), conditions))
		}
	}
	if len(filters) == 0 {
		return []filter{{}}
	}
	return filters
}

// narrower is the state of [source.filters].
type narrower struct {
	ctx       context.Context
	target    grain
	roots     []operators.Node
	consumers map[operators.Node][]operators.Node
	limiting  operators.ColumnSet // those on which a condition may spare a listing or the opening of a table
	analysis  operators.Analysis
	steps     int // that are left; the paths through a plan can be very many
}

// noteLimiting is called for each node after its inputs.
func (n *narrower) noteLimiting(node operators.Node) {
	if s := sourceOf(node); s != nil && s.content.grain() != constant {
		n.limiting.Add(s.outlinedColumns(node.(*operators.Scan))...)
	}
	if project, ok := node.(*operators.Project); ok {
		for _, item := range project.Items {
			if operators.ColumnsOf(item.Expr).Intersects(n.limiting) {
				n.limiting.Add(item.Column)
			}
		}
	}
}

// conditionsOn returns the conditions on a node's rows along each path to a root.
func (n *narrower) conditionsOn(node operators.Node) [][]operators.Expr {
	n.steps--
	if n.steps < 0 || slices.Contains(n.roots, node) {
		return [][]operators.Expr{nil}
	}
	var paths [][]operators.Expr
	for _, consumer := range n.consumers[node] {
		for _, conditions := range n.conditionsOn(consumer) {
			paths = append(paths, n.passDown(consumer, node, conditions))
		}
	}
	return paths
}

// passDown returns the conditions on one of a node's inputs, given those on the node.
func (n *narrower) passDown(node, input operators.Node, conditions []operators.Expr) []operators.Expr {
	if !slices.Contains(node.Inputs(), input) { // but a subquery, or the body of a loop
		return nil
	}
	switch node := node.(type) {
	case *operators.Sort, *operators.Unnest:
	case *operators.Filter:
		conditions = slices.Concat(operators.Conjuncts(node.Predicate), conditions)
	case *operators.Project:
		conditions = beforeProjection(node, conditions)
	case *operators.Aggregate:
		conditions = readingOnly(conditions, operators.SetOf(node.Keys...).Mask())
	case *operators.Window:
		conditions = readingOnly(conditions, operators.SetOf(node.Partition...).Mask())
	case *operators.Join:
		conditions = n.passIntoJoin(node, input, conditions)
	default:
		return nil
	}
	return readingOnly(conditions, n.analysis.Columns(input))
}

func beforeProjection(project *operators.Project, conditions []operators.Expr) []operators.Expr {
	const mostInlined = 20
	definitions := map[operators.ColumnID]operators.Expr{}
	for _, item := range project.Items {
		if !operators.Larger(item.Expr, mostInlined) {
			definitions[item.Column.ID] = item.Expr
		}
	}
	return lo.Map(conditions, func(e operators.Expr, _ int) operators.Expr {
		return operators.Substitute(e, definitions)
	})
}

// readingOnly returns what some conditions imply about some columns alone.
func readingOnly(conditions []operators.Expr, columns operators.ColumnMask) []operators.Expr {
	var implied []operators.Expr
	for _, condition := range conditions {
		implied = append(implied, operators.Conjuncts(weakened(condition, columns))...)
	}
	return slices.DeleteFunc(implied, operators.IsTrue)
}

// weakened returns a condition that reads only some columns, and that is true whenever e is.
func weakened(e operators.Expr, columns operators.ColumnMask) operators.Expr {
	readsOnly := func(e operators.Expr) bool {
		read := new(operators.Analysis).ReadBy(e)
		return read.SubsetOf(columns) && !operators.Volatile(e) && !operators.HasSubquery(e)
	}
	weaken := func(e operators.Expr, _ int) operators.Expr { return weakened(e, columns) }
	switch e := e.(type) {
	case *operators.Call:
		if e.Func == operators.And || e.Func == operators.Or {
			return e.WithOperands(lo.Map(e.Args, weaken))
		}
	case *operators.Case:
		if lo.EveryBy(e.Whens, func(w operators.When) bool { return readsOnly(w.Condition) }) {
			return e.WithOperands(lo.Map(e.Operands(), weaken))
		}
	}
	if readsOnly(e) {
		return e
	}
	return operators.Bool(true)
}

// passIntoJoin returns the conditions on one side of a join, with the values that its keys can match.
func (n *narrower) passIntoJoin(join *operators.Join, side operators.Node, above []operators.Expr) []operators.Expr {
	conditions, needsMatch := n.conditionsOnSide(join, side, above)
	if !needsMatch {
		return conditions
	}
	keys, _ := n.analysis.JoinKeys(join)
	for _, key := range keys {
		own, other, otherSide := key.Left, key.Right, join.Right
		if side == join.Right {
			own, other, otherSide = key.Right, key.Left, join.Left
		}
		if !operators.ColumnsOf(own).Intersects(n.limiting) {
			continue
		}
		onOtherSide, _ := n.conditionsOnSide(join, otherSide, above)
		values, known := n.valuesOf(other, otherSide, onOtherSide)
		if !known {
			continue
		}
		condition := oneOf(own, other.Type(), values)
		if key.NullsMatch && !n.analysis.NeverNull(own, side) {
			condition = operators.Predicate(operators.Or, condition, operators.Predicate(operators.IsNull, own))
		}
		conditions = append(conditions, condition)
	}
	return conditions
}

// conditionsOnSide returns the written conditions on one side of a join, and whether its rows count only if they have
// a match. A condition above an outer join says nothing of the padded side: leaving a row out would make a padded one.
func (n *narrower) conditionsOnSide(
	join *operators.Join, side operators.Node, above []operators.Expr,
) (conditions []operators.Expr, needsMatch bool) {
	if join.Kind == operators.FullJoin || join.Left == join.Right {
		return nil, false
	}
	isLeft := side == join.Left
	if isLeft || join.Kind == operators.InnerJoin {
		conditions = above
	}
	needsMatch = !isLeft || join.Kind == operators.InnerJoin || join.Kind == operators.SemiJoin
	if needsMatch {
		conditions = slices.Concat(operators.Conjuncts(join.On), conditions)
	}
	return readingOnly(conditions, n.analysis.Columns(side)), needsMatch
}

func oneOf(e operators.Expr, t operators.Type, values []operators.Value) operators.Expr {
	args := []operators.Expr{e}
	for _, value := range values {
		if value != nil {
			args = append(args, &operators.Literal{Of: t, Value: value})
		}
	}
	if len(args) == 1 {
		return operators.Bool(false)
	}
	return operators.Predicate(operators.In, args...)
}
