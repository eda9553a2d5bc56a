package approximate

import (
	"slices"

	"github.com/wayang/wayang/operators"
)

// query is the last aggregate of a graph, and what is done with its rows. Its expressions read the aggregate's columns.
type query struct {
	aggregate *operators.Aggregate
	calls     []operators.AggregateCall // those that are used
	estimated operators.ColumnSet       // their columns
	steps     []step
	items     []operators.Item // the result
	margins   []operators.Expr // the arguments of margin()

	bounded []operators.Expr // what must be within the bound in each row of the result
	// intervals is how many intervals must hold in each group.
	intervals int
}

// A step drops or orders groups. It is a condition, or else an order and perhaps a limit.
type step struct {
	condition operators.Expr
	order     []sortKey
	limit     *operators.Limit
}

type sortKey struct {
	operators.SortKey
	expr operators.Expr
}

func newQuery(root operators.Node) (*query, error) {
	var above []operators.Node
	n := root
	for isRowStep(n) {
		above = append(above, n)
		n = n.Inputs()[0]
	}
	aggregate, ok := n.(*operators.Aggregate)
	if !ok || len(aggregate.Calls) == 0 {
		return nil, refuseEnding(n)
	}
	q, defined := &query{aggregate: aggregate}, definitions{}
	for _, n := range slices.Backward(above) {
		if err := q.addStep(n, defined); err != nil {
			return nil, err
		}
	}
	for _, column := range root.Columns() {
		q.items = append(q.items, operators.Item{Column: column, Expr: defined.expand(column.Ref())})
	}
	return q, q.analyze()
}

func isRowStep(n operators.Node) bool {
	switch n.(type) {
	case *operators.Project, *operators.Filter, *operators.Sort, *operators.Limit:
		return true
	default:
		return false
	}
}

func refuseEnding(n operators.Node) error {
	switch n.(type) {
	case *operators.Aggregate:
		return refusal("the rows of DISTINCT cannot be estimated")
	case *operators.GroupingSets:
		return refusal("grouping sets cannot be estimated")
	case *operators.Window:
		return refusal("window functions cannot be estimated")
	default:
		return refusal("the query does not end in an aggregate")
	}
}

func (q *query) addStep(n operators.Node, defined definitions) error {
	switch n := n.(type) {
	case *operators.Project:
		return defined.add(n)
	case *operators.Filter:
		q.steps = append(q.steps, step{condition: defined.expand(n.Predicate)})
	case *operators.Sort:
		order := make([]sortKey, len(n.Keys))
		for i, key := range n.Keys {
			order[i] = sortKey{key, defined.expand(key.Column.Ref())}
		}
		q.steps = append(q.steps, step{order: order})
	case *operators.Limit:
		q.steps = append(q.steps, step{order: q.order(), limit: n})
	}
	return nil
}

// order returns the order that the steps leave the groups in.
func (q *query) order() []sortKey {
	for _, step := range slices.Backward(q.steps) {
		if step.order != nil {
			return step.order
		}
	}
	return nil
}

func (q *query) expressions() (exprs []operators.Expr) {
	for _, item := range q.items {
		exprs = append(exprs, item.Expr)
	}
	for _, step := range q.steps {
		if step.condition != nil {
			exprs = append(exprs, step.condition)
		}
		for _, key := range step.order {
			exprs = append(exprs, key.expr)
		}
	}
	return exprs
}

// analyze finds what the query needs to know of each group, and refuses what cannot be known.
func (q *query) analyze() error {
	exprs := q.expressions()
	if slices.ContainsFunc(exprs, operators.HasSubquery) || slices.ContainsFunc(exprs, operators.Volatile) {
		return refusal("a subquery or a random value after the aggregate cannot be estimated")
	}
	used := operators.ColumnsOf(exprs...)
	q.estimated = operators.ColumnSet{}
	for _, call := range q.aggregate.Calls {
		if !used.Has(call.Column) {
			continue
		}
		if err := checkFunction(call); err != nil {
			return err
		}
		q.calls = append(q.calls, call)
		q.estimated.Add(call.Column)
	}
	if len(q.calls) == 0 {
		return refusal("the query uses no aggregate")
	}
	var intervals []operators.Expr
	for _, e := range exprs {
		if err := q.findIntervals(e, &intervals); err != nil {
			return err
		}
	}
	q.intervals = len(intervals)
	for _, item := range q.items {
		q.bound(item.Expr)
	}
	for _, key := range q.order() {
		q.bound(key.expr)
	}
	for _, e := range q.margins {
		q.bound(e)
	}
	return nil
}

func (q *query) bound(e operators.Expr) {
	if q.varies(e) {
		appendNew(&q.bounded, e)
	}
}

// readsEstimate reports whether e reads an aggregate, if only for its margin.
func (q *query) readsEstimate(e operators.Expr) bool {
	return operators.Contains(e, func(e operators.Expr) bool {
		ref, ok := e.(*operators.Ref)
		return ok && q.estimated.Has(ref.Column)
	})
}

// varies reports whether e has an error. A margin has none.
func (q *query) varies(e operators.Expr) bool {
	if ref, ok := e.(*operators.Ref); ok {
		return q.estimated.Has(ref.Column)
	}
	return !isCallOf(e, operators.Margin) && slices.ContainsFunc(e.Operands(), q.varies)
}

// findIntervals lists the largest parts of e that have a form, since those are the ones whose margins are relied on.
func (q *query) findIntervals(e operators.Expr, found *[]operators.Expr) error {
	args, isMargin := operators.AsCall(e, operators.Margin)
	switch {
	case !q.readsEstimate(e):
		return nil
	case isMargin:
		appendNew(&q.margins, args[0])
	case q.isLinear(e):
		appendNew(found, withoutCasts(e))
		return nil
	case q.varies(e) && !canEvaluate(e):
		return refusal("only arithmetic, rounding and comparisons can be applied to an estimate")
	}
	for _, operand := range e.Operands() {
		if err := q.findIntervals(operand, found); err != nil {
			return err
		}
	}
	return nil
}

// isLinear reports whether e is computed from aggregates by steps that keep their forms.
func (q *query) isLinear(e operators.Expr) bool {
	if _, isRef := e.(*operators.Ref); isRef || !q.readsEstimate(e) {
		return true
	}
	if !canEvaluate(e) || dropsDigits(e) {
		return false
	}
	_, isCast := e.(*operators.Cast)
	arithmetic := []operators.Func{operators.Add, operators.Subtract, operators.Multiply, operators.Divide, operators.Negate}
	isArithmetic := slices.ContainsFunc(arithmetic, func(f operators.Func) bool { return isCallOf(e, f) })
	isCurved := func(operand operators.Expr) bool { return !q.isLinear(operand) }
	return (isCast || isArithmetic) && !slices.ContainsFunc(e.Operands(), isCurved)
}

func withoutCasts(e operators.Expr) operators.Expr {
	for {
		cast, ok := e.(*operators.Cast)
		if !ok {
			return e
		}
		e = cast.Arg
	}
}
