package decorrelate

import (
	"errors"
	"fmt"
	"slices"

	op "github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/optimizer/internal/interrupt"
)

// domain is the distinct outer values for which a plan is wanted.
type domain struct {
	*host
	plan    op.Node
	values  op.Node
	outer   []op.Column // the columns of values, and of the host's rows
	notNull op.ColumnMask
	guarded bool // whatever may fail must see only the rows that some value asks for
	needs   map[op.Node]bool
	done    map[op.Node]spread
}

// spread is a plan's rows for every value of a domain. Keys say which value a row belongs to.
type spread struct {
	node op.Node
	keys []op.Column
}

// needsDomain reports whether computing the plan regardless of the host's rows would show: by an error that a guard
// prevents, or by a volatile value that should differ from row to row.
func (h *host) needsDomain(plan op.Node, guard op.Expr) bool {
	return guard != nil && h.analysis.Of(plan).MayFail || h.variesByRow(plan)
}

func (h *host) variesByRow(plan op.Node) bool {
	if !h.correlated(plan) || h.analysis.Of(plan).Repeatable {
		return false
	}
	return slices.ContainsFunc(op.PostOrder(plan), func(n op.Node) bool {
		return slices.ContainsFunc(op.Expressions(n), op.Volatile) && h.correlated(n)
	})
}

func (h *host) newDomain(plan op.Node, guard op.Expr) *domain {
	if !h.needsDomain(plan, guard) {
		guard = nil
	}
	return h.domainOver(plan, guard)
}

// domainOver returns the plan's domain among the rows that pass the guard, which may be nil.
func (h *host) domainOver(plan op.Node, guard op.Expr) *domain {
	d := &domain{host: h, plan: plan, outer: h.outerColumns(plan).Sorted(), guarded: guard != nil}
	d.needs, d.done = map[op.Node]bool{}, map[op.Node]spread{}
	if h.variesByRow(plan) {
		number := rowNumber()
		h.rows = &op.Window{Meta: h.notes, Input: h.rows, Calls: []op.WindowCall{number}}
		d.outer = append(d.outer, number.Column)
	}
	wanted := h.rowsWith(d.outer)
	if d.guarded {
		passes := h.compute("wanted", coalesce(guard, op.Bool(false)))
		wanted, d.outer = where(h.rows, h.notes, passes.Ref()), append(d.outer, passes)
	}
	d.values, d.notNull = &op.Aggregate{Meta: h.notes, Input: wanted, Keys: d.outer}, h.analysis.NotNull(h.rows)
	return d
}

// match returns the terms that pair rows of the same outer values.
func (d *domain) match(left, right []op.Column) []op.Expr {
	terms := make([]op.Expr, len(left))
	for i, c := range d.outer {
		equal := op.NotDistinct
		if d.notNull.Has(c) {
			equal = op.Equal
		}
		terms[i] = op.Predicate(equal, left[i].Ref(), right[i].Ref())
	}
	return terms
}

func (d *domain) copyOfValues() spread {
	values := op.Renumber(d.values, d.outer)
	return spread{values, values.Columns()}
}

// dependent reports whether the domain has to be joined in below n.
func (d *domain) dependent(n op.Node) bool {
	if _, isView := n.(*op.Barrier); isView {
		return false
	}
	needs, known := d.needs[n]
	if !known {
		free := d.analysis.OuterColumns(n)
		needs = slices.ContainsFunc(d.outer, free.Has) || d.guarded && d.analysis.Of(n).MayFail ||
			slices.ContainsFunc(n.Inputs(), d.dependent)
		d.needs[n] = needs
	}
	return needs
}

func (d *domain) spread(n op.Node) spread {
	interrupt.Check(d.ctx)
	if _, ok := d.done[n]; !ok {
		d.done[n] = d.spreadThrough(n)
	}
	return d.done[n]
}

func (d *domain) crossed(n op.Node) spread {
	values := d.copyOfValues()
	return spread{&op.Join{Meta: d.notes, Left: n, Right: values.node, On: op.Bool(true)}, values.keys}
}

func (d *domain) spreadThrough(n op.Node) spread {
	if !d.dependent(n) {
		return d.crossed(n)
	}
	switch n := n.(type) {
	case *op.Filter, *op.Unnest:
		return d.over(n)
	case *op.Sort:
		return d.spread(n.Input)
	case *op.Project:
		s := d.over(n)
		project := *s.node.(*op.Project)
		project.Items = slices.Concat(project.Items, op.PassThrough(s.keys))
		return spread{&project, s.keys}
	case *op.Window:
		s := d.over(n)
		window := *s.node.(*op.Window)
		window.Partition = slices.Concat(s.keys, n.Partition)
		return spread{&window, s.keys}
	case *op.Limit:
		sorted, order := exposeOrder(n.Input)
		input := d.spread(sorted)
		return spread{limitEach(n, input.node, input.keys, order), input.keys}
	case *op.Aggregate:
		return d.aggregate(n)
	case *op.Join:
		return d.join(n)
	case *op.Union:
		return d.union(n)
	case op.Composite:
		return d.spread(n.Expand())
	case *op.Loop:
		if n.Kind != op.Iterate && n.While == nil && len(n.Invariants) == 0 {
			return d.recursion(n)
		}
	}
	if slices.ContainsFunc(d.outer, d.analysis.OuterColumns(n).Has) {
		d.err = errors.Join(d.err, refusal(n))
	}
	return d.crossed(n)
}

func refusal(n op.Node) error {
	err := fmt.Errorf("a correlated subquery cannot contain %s", op.Describe(n))
	if place := n.Notes().Place; place != "" {
		return fmt.Errorf("%s: %w", place, err)
	}
	return err
}

// over returns a node of one input over that input's spread, reading the keys in place of the outer columns.
func (d *domain) over(n op.Node) spread {
	input := d.spread(n.Inputs()[0])
	bound := bind(d.outer, input.keys)
	n = op.MapExpressions(n, func(e op.Expr) op.Expr { return op.Substitute(e, bound) })
	return spread{op.WithInputs(n, input.node), input.keys}
}

// group spreads an aggregate, but gives no row for a value whose input is empty.
func (d *domain) group(n *op.Aggregate) spread {
	s := d.over(n)
	grouped := *s.node.(*op.Aggregate)
	grouped.Keys, grouped.Calls = slices.Concat(s.keys, n.Keys), regrouped(grouped.Calls)
	return spread{&grouped, s.keys}
}

func (d *domain) aggregate(n *op.Aggregate) spread {
	if len(n.Keys) > 0 {
		return d.group(n)
	}
	inner := *n
	inner.Calls = slices.Clone(n.Calls)
	values := d.copyOfValues()
	items := op.PassThrough(values.keys)
	for i, call := range n.Calls {
		inner.Calls[i].Column = op.NewColumn(call.Column.Name, call.Column.Type)
		items = append(items, op.Item{Column: call.Column, Expr: orNothing(call, inner.Calls[i].Column.Ref())})
	}
	grouped, notes := d.group(&inner), n.Helping()
	on := op.AllOf(d.match(values.keys, grouped.keys)...)
	join := &op.Join{Meta: notes, Kind: op.LeftJoin, Left: values.node, Right: grouped.node, On: on}
	return spread{&op.Project{Meta: notes, Input: join, Items: items}, values.keys}
}

func (d *domain) join(n *op.Join) spread {
	join := *n
	finish := func(keys []op.Column, terms ...op.Expr) spread {
		join.On = op.AllOf(append(terms, op.Substitute(n.On, bind(d.outer, keys)))...)
		return spread{&join, keys}
	}
	both := n.Kind == op.FullJoin || d.guarded && op.MayFail(n.On)
	if !both && n.Kind == op.InnerJoin && !d.dependent(n.Left) && d.dependent(n.Right) {
		right := d.spread(n.Right)
		join.Right = right.node
		return finish(right.keys)
	}
	left := d.spread(n.Left)
	join.Left = left.node
	if !both && !d.dependent(n.Right) {
		return finish(left.keys)
	}
	// The sides may have their keys from one shared node.
	right, notes := d.spread(n.Right), n.Helping()
	keys := op.Renumber(right.node, right.keys)
	items := slices.Concat(op.PassThrough(n.Right.Columns()), keys.Items)
	join.Right = &op.Project{Meta: notes, Input: right.node, Items: items}
	joined := finish(left.keys, d.match(left.keys, keys.Columns())...)
	if n.Kind != op.FullJoin {
		return joined
	}
	either := renumbered(left.keys)
	items = op.PassThrough(n.Columns())
	for i, c := range either {
		items = append(items, op.Item{Column: c, Expr: coalesce(left.keys[i].Ref(), keys.Items[i].Column.Ref())})
	}
	return spread{&op.Project{Meta: notes, Input: joined.node, Items: items}, either}
}

func (d *domain) projection(p op.Projection) op.Projection {
	s := d.spread(p.Node)
	return op.Projection{Node: s.node, Cols: slices.Concat(p.Cols, s.keys)}
}

func (d *domain) union(n *op.Union) spread {
	keys := renumbered(d.outer)
	union := &op.Union{Meta: n.Meta, Cols: slices.Concat(n.Cols, keys)}
	for _, branch := range n.Branches {
		union.Branches = append(union.Branches, d.projection(branch))
	}
	return spread{union, keys}
}

// recursion runs the recursions of all values side by side, with the keys as part of the state.
func (d *domain) recursion(n *op.Loop) spread {
	loop, keys, stateKeys := *n, renumbered(d.outer), renumbered(d.outer)
	loop.Cols = slices.Concat(n.Cols, keys)
	loop.State = &op.Placeholder{Meta: n.State.Meta, Cols: slices.Concat(n.State.Cols, stateKeys)}
	d.needs[n.State], d.done[n.State] = true, spread{loop.State, stateKeys}
	loop.Initial, loop.Step = d.projection(n.Initial), d.projection(n.Step)
	return spread{&loop, keys}
}
