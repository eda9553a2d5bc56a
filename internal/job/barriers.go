package job

import (
	"slices"

	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/operators"
)

// placeBarriers moves each barrier to where it is needed, and drops those that are not.
func placeBarriers(roots []operators.Node) []operators.Node {
	roots = replaceBarriers(roots, func(_, barrier *operators.Barrier) operators.Node { return belowProjections(barrier) })
	exposed := exposedNodes(roots)
	return replaceBarriers(roots, func(original, barrier *operators.Barrier) operators.Node {
		if exposed[original] {
			return barrier
		}
		return barrier.Input
	})
}

// replaceBarriers rebuilds a graph, with its subqueries and loops. It gives change each barrier as it was, and over its
// changed input.
func replaceBarriers(
	roots []operators.Node, change func(original, rebuilt *operators.Barrier) operators.Node,
) []operators.Node {
	changed := map[operators.Node]operators.Node{}
	lookUp := func(n operators.Node) operators.Node { return changed[n] }
	for _, n := range operators.Walk(operators.Children, roots...) {
		changed[n] = operators.MapChildren(n, lookUp)
		if barrier, ok := n.(*operators.Barrier); ok {
			changed[n] = change(barrier, changed[n].(*operators.Barrier))
		}
	}
	rebuilt := make([]operators.Node, len(roots))
	for i, root := range roots {
		rebuilt[i] = changed[root]
	}
	return rebuilt
}

// belowProjections keeps a view's own select list above its barrier. Otherwise a harmless test of a column would pass
// the barrier, and then turn into the expression behind that column, which may fail.
func belowProjections(barrier *operators.Barrier) operators.Node {
	project, ok := barrier.Input.(*operators.Project)
	if !ok || hasSubquery(project) {
		return barrier
	}
	lower := &operators.Barrier{Meta: barrier.Meta, Input: project.Input, View: barrier.View}
	return operators.WithInputs(project, belowProjections(lower))
}

func hasSubquery(n operators.Node) bool { return len(operators.Children(n)) > len(n.Inputs()) }

// exposedNodes returns the nodes into which a planner might move an expression that can fail. Planners move only the
// conditions of filters and joins, with the expressions behind the columns that those read.
func exposedNodes(roots []operators.Node) map[operators.Node]bool {
	tested, exposed := map[operators.Node]bool{}, map[operators.Node]bool{}
	for _, n := range slices.Backward(operators.Walk(operators.Children, roots...)) {
		tests := tested[n] || !onlyComputes(n)
		exposes := exposed[n] || tests && operators.BehaviorOf(operators.MapEvaluated(n, folded)).MayFail
		for _, child := range operators.Children(n) {
			tested[child], exposed[child] = tested[child] || tests, exposed[child] || exposes
		}
	}
	return exposed
}

// folded computes the constant parts of an expression, such as current_date - 7. One that has a value cannot fail.
func folded(e operators.Expr) operators.Expr {
	isVariable := func(operand operators.Expr) bool {
		_, isLiteral := operand.(*operators.Literal)
		return !isLiteral
	}
	return operators.Rewrite(e, func(e operators.Expr) operators.Expr {
		call, isCall := e.(*operators.Call)
		_, isCast := e.(*operators.Cast)
		isBuiltIn := isCast || isCall && call.Go == nil
		if !isBuiltIn || slices.ContainsFunc(e.Operands(), isVariable) || operators.Volatile(e) {
			return e
		}
		value, err := eval.SmallConstant(e)
		if err != nil {
			return e
		}
		return &operators.Literal{Of: e.Type(), Value: value}
	})
}

func onlyComputes(n operators.Node) bool {
	switch n.(type) {
	case *operators.Output, *operators.Project, *operators.Aggregate, *operators.Sort, *operators.Limit:
		return !hasSubquery(n)
	default:
		return false
	}
}
