package decorrelate

import (
	"slices"

	op "github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/optimizer/internal/interrupt"
)

// host is the rows for which subqueries are evaluated. Each subquery joins its answer on to them.
type host struct {
	*flattener
	rows  op.Node
	notes op.Meta
	// The rows were base before some answers were joined on, and are still the same rows as long as they are answered.
	base, answered op.Node
}

func (f *flattener) newHost(rows op.Node, notes op.Meta) *host {
	return &host{flattener: f, rows: rows, notes: notes.Helping()}
}

// usage is where an expression stands.
type usage struct {
	guard       op.Expr // if not nil, the expression is evaluated only for the rows where this is true
	nullIsFalse bool
}

func (u usage) when(condition op.Expr) usage {
	if u.guard == nil {
		return usage{guard: condition}
	}
	return usage{guard: choose(u.guard, condition, op.Bool(false))}
}

// filter keeps the rows that pass. Plain terms go first, so that subqueries have fewer rows to answer for.
func (h *host) filter(predicate op.Expr) {
	var first, later []op.Expr
	for _, term := range op.Conjuncts(predicate) {
		if op.HasSubquery(term) || len(later) > 0 && op.MayFail(term) && !IsCrossJoinKey(&h.analysis, h.rows, term) {
			later = append(later, term)
		} else {
			first = append(first, term)
		}
	}
	h.rows = where(h.rows, h.notes, first...)
	for _, term := range later {
		rest := h.test(term, false)
		h.rows = where(h.rows, h.notes, rest)
	}
}

// test applies a term as a semi or anti join if it can, and returns what is left to test.
func (h *host) test(term op.Expr, negated bool) op.Expr {
	if args, ok := op.AsCall(term, op.Not); ok {
		return h.test(args[0], !negated)
	}
	subquery, ok := term.(*op.Subquery)
	if !ok || subquery.Kind == op.ScalarSubquery {
		if negated {
			term = not(term)
		}
		return h.expr(term, usage{nullIsFalse: true})
	}
	plan, condition := h.open(subquery, nil)
	if !negated {
		return h.exists(op.SemiJoin, plan, condition, nil)
	}
	rest := h.exists(op.AntiJoin, plan, condition, nil)
	h.rows = where(h.rows, h.notes, rest)
	if unknown := h.unknown(plan, condition, usage{}); unknown != nil {
		return not(unknown)
	}
	return op.Bool(true)
}

// calls flattens the expressions of an aggregate, a window or an unnest. A call's filter guards its arguments.
func (h *host) calls(n op.Node) op.Node {
	call := func(args []op.Expr, filter op.Expr) ([]op.Expr, op.Expr) {
		if filter != nil {
			filter = h.condition(filter, usage{})
		}
		return h.exprs(args, usage{guard: filter}), filter
	}
	switch n := n.(type) {
	case *op.Aggregate:
		flat := *n
		flat.Calls = slices.Clone(n.Calls)
		for i, c := range n.Calls {
			flat.Calls[i].Args, flat.Calls[i].Filter = call(c.Args, c.Filter)
		}
		return &flat
	case *op.Window:
		flat := *n
		flat.Calls = slices.Clone(n.Calls)
		for i, c := range n.Calls {
			flat.Calls[i].Args, flat.Calls[i].Filter = call(c.Args, c.Filter)
		}
		return &flat
	default:
		return op.MapExpressions(n, h.value)
	}
}

func (h *host) value(e op.Expr) op.Expr { return h.expr(e, usage{}) }

func (h *host) exprs(exprs []op.Expr, u usage) []op.Expr {
	flat := make([]op.Expr, len(exprs))
	for i, e := range exprs {
		flat[i] = h.expr(e, u)
	}
	return flat
}

// expr returns e with its subqueries replaced by columns that it joins on to the rows.
func (h *host) expr(e op.Expr, u usage) op.Expr {
	if !op.HasSubquery(e) {
		return e
	}
	switch e := e.(type) {
	case *op.Subquery:
		return h.subquery(e, u)
	case *op.Case:
		return h.branches(e, u)
	case *op.Call:
		switch e.Func {
		case op.And, op.Or:
			return e.WithOperands(h.exprs(e.Args, u))
		case op.Coalesce:
			return h.alternatives(e, u)
		}
	}
	return e.WithOperands(h.exprs(e.Operands(), usage{guard: u.guard}))
}

func (h *host) branches(e *op.Case, u usage) op.Expr {
	flat := &op.Case{}
	for _, w := range e.Whens {
		condition := h.condition(w.Condition, u)
		flat.Whens = append(flat.Whens, op.When{Condition: condition, Then: h.expr(w.Then, u.when(condition))})
		u = u.when(not(coalesce(condition, op.Bool(false))))
	}
	flat.Else = h.expr(e.Else, u)
	return flat
}

func (h *host) alternatives(e *op.Call, u usage) op.Expr {
	args := make([]op.Expr, len(e.Args))
	for i, arg := range e.Args {
		args[i] = h.steady(h.expr(arg, usage{guard: u.guard}), u)
		u = u.when(isNull(args[i]))
	}
	return e.WithOperands(args)
}

func (h *host) condition(e op.Expr, u usage) op.Expr {
	return h.steady(h.expr(e, usage{guard: u.guard, nullIsFalse: true}), u)
}

// steady returns an expression for e's value that may be evaluated more than once. A large one is computed into a
// column too, since nested subqueries would otherwise double it at each level.
func (h *host) steady(e op.Expr, u usage) op.Expr {
	const mostRepeated = 200
	if !op.Larger(e, mostRepeated) && !op.Volatile(e) {
		return e
	}
	if u.guard != nil {
		e = choose(u.guard, e, op.NullOf(e.Type()))
	}
	return h.compute("condition", e).Ref()
}

func (h *host) compute(name string, e op.Expr) op.Column {
	item := op.NewItem(name, e)
	h.rows = extend(h.rows, h.notes, item)
	return item.Column
}

// attach joins a plan on to the rows, under new ids because one plan may be attached twice.
func (h *host) attach(kind op.JoinKind, plan op.Node, on []op.Expr, mark op.Column) bindings {
	interrupt.Check(h.ctx)
	right := op.Renumber(plan, plan.Columns())
	bound := bind(plan.Columns(), right.Columns())
	if h.rows != h.answered {
		h.base = h.rows
	}
	condition := op.AllOf(substituteAll(on, bound)...)
	h.rows = &op.Join{Meta: h.notes, Kind: kind, Left: h.rows, Right: right, On: condition, Mark: mark}
	if kind == op.LeftJoin || kind == op.MarkJoin || kind == op.InnerJoin && len(on) == 0 && hasOneRow(plan) {
		h.answered = h.rows
	}
	return bound
}

// rowsWith returns the simplest node that has the same values of some columns as the rows. If the domain of each
// subquery read the answers of all those before it, n subqueries would hold n copies of ever wider rows.
func (h *host) rowsWith(columns []op.Column) op.Node {
	if h.rows == h.answered && op.MaskOf(columns...).SubsetOf(h.analysis.Columns(h.base)) {
		return h.base
	}
	return h.rows
}

// outerColumns returns the columns of the rows that a plan reads.
func (h *host) outerColumns(plan op.Node) op.ColumnSet {
	outer := op.ColumnSet{}
	for _, c := range h.analysis.OuterColumns(plan) {
		if h.analysis.Columns(h.rows).Has(c) {
			outer.Add(c)
		}
	}
	return outer
}

func (h *host) correlated(plan op.Node) bool { return len(h.outerColumns(plan)) > 0 }

// detach returns a plan that reads no outer column, and the terms that tie its rows to the host's. It has all of
// the given plan's columns.
func (h *host) detach(plan op.Node, guard op.Expr) (op.Node, []op.Expr) {
	if !h.needsDomain(plan, guard) {
		if p := h.newPuller(plan).pull(plan); p != nil {
			return p.node, p.ties
		}
	}
	d := h.newDomain(plan, guard)
	spread := d.spread(plan)
	return spread.node, d.match(d.outer, spread.keys)
}
