package decorrelate

import (
	"slices"

	op "github.com/wayang/wayang/operators"
)

// open returns a subquery's flat plan and its value, which is TRUE for EXISTS.
func (h *host) open(s *op.Subquery, guard op.Expr) (op.Node, op.Expr) {
	if s.Value == nil {
		return withoutDetail(h.node(s.Plan)), op.Bool(true)
	}
	value := h.simplify(s.Value)
	if s.Kind == op.AnySubquery {
		value = h.ownOperands(value, h.analysis.Columns(s.Plan), usage{guard: guard})
	}
	inner := h.newHost(h.node(s.Plan), h.notes)
	value = inner.value(value)
	return inner.rows, value
}

// ownOperands evaluates the subqueries and volatile calls on the host's side of an ANY's test, once for each row.
func (h *host) ownOperands(e op.Expr, inner op.ColumnMask, u usage) op.Expr {
	switch {
	case !op.HasSubquery(e) && !op.Volatile(e):
		return e
	case !h.analysis.ReadBy(e).Intersects(inner):
		return h.steady(h.expr(e, u), u)
	}
	operands := slices.Clone(e.Operands())
	for i, operand := range operands {
		operands[i] = h.ownOperands(operand, inner, u)
	}
	return e.WithOperands(operands)
}

// withoutDetail strips the nodes that have no bearing on whether there is a row.
func withoutDetail(plan op.Node) op.Node {
	switch n := plan.(type) {
	case *op.Sort:
		return withoutDetail(n.Input)
	case *op.Project:
		if input := withoutDetail(n.Input); input != n.Input {
			return &op.Project{Meta: n.Meta, Input: input}
		}
	case *op.Limit:
		if n.Offset == 0 && n.Count != 0 {
			return withoutDetail(n.Input)
		}
	}
	return plan
}

func (h *host) subquery(s *op.Subquery, u usage) op.Expr {
	plan, value := h.open(s, u.guard)
	if s.Kind == op.ScalarSubquery {
		return h.scalar(plan, value, u.guard)
	}
	found := h.exists(op.MarkJoin, plan, value, u.guard)
	if u.nullIsFalse {
		return found
	}
	unknown := h.unknown(plan, value, u)
	if unknown == nil {
		return found
	}
	whens := []op.When{{Condition: found, Then: op.Bool(true)}, {Condition: unknown, Then: op.NullOf(op.Boolean)}}
	return &op.Case{Whens: whens, Else: op.Bool(false)}
}

// exists asks whether a row of the plan meets the condition. For a mark join it returns the answer. For a semi or
// anti join it returns what the rows must still be tested for.
func (h *host) exists(kind op.JoinKind, plan op.Node, condition, guard op.Expr) op.Expr {
	if top, core := h.peel(plan, true); isTotal(core) && h.correlated(core) {
		bound, present := top.over(h.total(core.(*op.Aggregate), guard))
		found := coalesce(choose(present, op.Substitute(condition, bound), op.Bool(false)), op.Bool(false))
		if kind == op.AntiJoin {
			return not(found)
		}
		return found
	}
	top, core := h.peel(plan, false)
	// Peeling uncovers columns whose ids the host's rows may have too.
	plan = op.Renumber(core, core.Columns())
	bound, _ := top.over(bind(core.Columns(), plan.Columns()))
	condition = op.Substitute(condition, bound)
	if guard != nil && op.MayFail(condition) {
		plan, condition = where(plan, h.notes, condition), op.Bool(true)
	}
	plan, ties := h.detach(plan, guard)
	on := append(slices.Clip(ties), condition)
	if kind != op.MarkJoin {
		h.attach(kind, plan, on, op.Column{})
		return op.Bool(true)
	}
	mark := op.NewColumn("found", op.Boolean)
	h.attach(kind, plan, on, mark)
	return mark.Ref()
}

// scalar returns the value for the plan's only row.
func (h *host) scalar(plan op.Node, value, guard op.Expr) op.Expr {
	null := op.NullOf(value.Type())
	if top, core := h.peel(plan, true); isTotal(core) {
		bound, present := top.over(h.total(core.(*op.Aggregate), guard))
		return choose(present, op.Substitute(value, bound), null)
	}
	top, core := h.peel(plan, false)
	if hasOneRow(core) && !h.correlated(core) && !h.needsDomain(core, guard) {
		bound, _ := top.over(h.attach(op.InnerJoin, core, nil, op.Column{}))
		return op.Substitute(value, bound)
	}
	row, count := h.someRow(core, guard)
	bound, _ := top.over(row)
	value = op.Substitute(value, bound)
	if !slices.ContainsFunc(core.Columns(), func(c op.Column) bool { return op.Same(row[c.ID], value) }) {
		value = choose(op.Predicate(op.Greater, count, op.Int(0)), value, null)
	}
	if h.analysis.Unique(core, nil) {
		return value
	}
	return &op.Call{Func: op.OnlyRow, Args: []op.Expr{value, count}, Result: value.Type()}
}

// someRow joins on a row of the plan, or NULLs, and returns it with the number of rows that there were.
func (h *host) someRow(plan op.Node, guard op.Expr) (bindings, op.Expr) {
	if h.analysis.Unique(plan, nil) {
		count := op.NewItem("count", op.Int(1))
		detached, ties := h.detach(plan, guard)
		bound := h.attach(op.LeftJoin, extend(detached, h.notes, count), ties, op.Column{})
		return bound, bound[count.Column.ID]
	}
	summary := &op.Aggregate{Meta: h.notes, Input: plan}
	for _, c := range plan.Columns() {
		call := op.AggregateCall{Column: op.NewColumn(c.Name, c.Type), Func: op.AnyValue, Args: []op.Expr{c.Ref()}}
		summary.Calls = append(summary.Calls, call)
	}
	count := op.CountRows()
	summary.Calls = append(summary.Calls, count)
	totals, row := h.total(summary, guard), bindings{}
	for i, c := range plan.Columns() {
		row[c.ID] = totals[summary.Calls[i].Column.ID]
	}
	return row, totals[count.Column.ID]
}

// total joins on the one row of an aggregate without keys. If correlated, it is grouped by what ties it to the
// host's rows; a row that finds no group gets the aggregates of nothing.
func (h *host) total(n *op.Aggregate, guard op.Expr) bindings {
	if !h.correlated(n) && !h.needsDomain(n, guard) {
		return h.attach(op.InnerJoin, n, nil, op.Column{})
	}
	grouped, ties := h.group(n, guard)
	bound := h.attach(op.LeftJoin, grouped, ties, op.Column{})
	for _, call := range n.Calls {
		bound[call.Column.ID] = orNothing(call, bound[call.Column.ID])
	}
	return bound
}

func (h *host) group(n *op.Aggregate, guard op.Expr) (op.Node, []op.Expr) {
	if !h.needsDomain(n, guard) {
		if p := h.newPuller(n).aggregate(n); p != nil {
			return p.node, p.ties
		}
	}
	d := h.newDomain(n, guard)
	grouped := d.group(n)
	return grouped.node, d.match(d.outer, grouped.keys)
}

// orNothing returns an aggregate's value, given what an outer join found for it.
func orNothing(call op.AggregateCall, found op.Expr) op.Expr {
	if call.Func == op.Count {
		return coalesce(found, op.Int(0))
	}
	return found
}

func isTotal(n op.Node) bool {
	aggregate, ok := n.(*op.Aggregate)
	return ok && len(aggregate.Keys) == 0
}

func hasOneRow(n op.Node) bool {
	switch n := n.(type) {
	case *op.Values:
		return len(n.Rows) == 1
	case *op.Project, *op.Sort:
		return hasOneRow(n.Inputs()[0])
	default:
		return isTotal(n)
	}
}
