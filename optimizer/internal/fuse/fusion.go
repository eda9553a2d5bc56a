package fuse

import (
	"maps"
	"slices"

	op "github.com/wayang/wayang/operators"
)

// fusion is one node that stands for several, its members.
type fusion struct {
	node    op.Node
	members []member
}

type member struct {
	columns map[op.ColumnID]op.Expr // the fused node's column for each of the member's
	tests   []op.Expr               // which of the fused node's rows are the member's
}

func newFusion(node op.Node, members int) *fusion {
	whole := &fusion{node, make([]member, members)}
	for i := range whole.members {
		whole.members[i].columns = map[op.ColumnID]op.Expr{}
	}
	return whole
}

// exact reports whether each member has all the rows.
func (whole *fusion) exact() bool {
	return !slices.ContainsFunc(whole.members, func(m member) bool { return len(m.tests) > 0 })
}

// restore returns a member of an exact fusion, with its own columns.
func (whole *fusion) restore(i int, columns []op.Column) op.Node {
	project := &op.Project{Input: whole.node}
	for _, c := range columns {
		project.Items = append(project.Items, op.Item{Column: c, Expr: whole.members[i].columns[c.ID]})
	}
	return project
}

func (m member) expr(e op.Expr) op.Expr { return op.Substitute(e, m.columns) }

func (m member) column(c op.Column) op.Column { return m.expr(c.Ref()).(*op.Ref).Column }

// fuse fuses the inputs in one place of each member. It reports false if they differ too much.
func (f *fuser) fuse(nodes []op.Node) (*fusion, bool) {
	if !slices.ContainsFunc(nodes, func(n op.Node) bool { return n != nodes[0] }) {
		return renamed(nodes[0], len(nodes)), true
	}
	if slices.ContainsFunc(nodes, f.graph.Shared) {
		return nil, false
	}
	return f.fuseOperators(nodes)
}

// renamed gives a shared node new columns, as every node of a fusion has.
func renamed(n op.Node, members int) *fusion {
	project := op.Renumber(n, n.Columns())
	whole := newFusion(project, members)
	for _, m := range whole.members {
		for i, c := range n.Columns() {
			m.columns[c.ID] = project.Items[i].Column.Ref()
		}
	}
	return whole
}

func (f *fuser) fuseOperators(nodes []op.Node) (*fusion, bool) {
	f.visited = append(f.visited, nodes...)
	special := func(n op.Node) bool {
		return n.Notes() != op.Meta{Place: n.Notes().Place} || slices.ContainsFunc(op.Evaluated(n), op.Volatile)
	}
	if len(f.visited) > mostNodes*len(nodes) || slices.ContainsFunc(nodes, special) {
		return nil, false
	}
	switch nodes[0].(type) {
	case *op.Scan:
		return alike(nodes, f.scans)
	case *op.Filter:
		return alike(nodes, f.filters)
	case *op.Project:
		return alike(nodes, f.projects)
	case *op.Join:
		return alike(nodes, f.joins)
	case *op.Aggregate:
		return alike(nodes, f.aggregates)
	default:
		return nil, false
	}
}

// alike calls fuse if all the nodes are of its kind.
func alike[N op.Node](nodes []op.Node, fuse func([]N) (*fusion, bool)) (*fusion, bool) {
	typed := make([]N, len(nodes))
	for i, n := range nodes {
		same, ok := n.(N)
		if !ok {
			return nil, false
		}
		typed[i] = same
	}
	return fuse(typed)
}

func inputsOf[N op.Node](nodes []N, input int) []op.Node {
	inputs := make([]op.Node, len(nodes))
	for i, n := range nodes {
		inputs[i] = n.Inputs()[input]
	}
	return inputs
}

func has(exprs []op.Expr, e op.Expr) bool {
	return slices.ContainsFunc(exprs, func(other op.Expr) bool { return op.Same(other, e) })
}

func (f *fuser) scans(scans []*op.Scan) (*fusion, bool) {
	scan := &op.Scan{Meta: scans[0].Meta, Table: scans[0].Table}
	whole, columns := newFusion(scan, len(scans)), map[int]op.Column{}
	for i, n := range scans {
		if n.Table != scan.Table || n.Table.Platform != f.platform || n.Table.ReadsOnce() {
			return nil, false
		}
		for at, field := range n.Fields {
			c := n.Cols[at]
			if _, read := columns[field]; !read {
				columns[field] = op.NewColumn(c.Name, c.Type)
				scan.Fields, scan.Cols = append(scan.Fields, field), append(scan.Cols, columns[field])
			}
			whole.members[i].columns[c.ID] = columns[field].Ref()
		}
	}
	return whole, true
}

// filters keeps the rows that any member keeps. The terms that not all members have become their tests.
func (f *fuser) filters(filters []*op.Filter) (*fusion, bool) {
	whole, ok := f.fuse(inputsOf(filters, 0))
	if !ok {
		return nil, false
	}
	terms := make([][]op.Expr, len(filters))
	for i, n := range filters {
		terms[i] = op.Conjuncts(whole.members[i].expr(n.Predicate))
		if len(terms[i]) > mostNodes {
			return nil, false
		}
	}
	same := !slices.ContainsFunc(terms, func(own []op.Expr) bool { return !slices.EqualFunc(own, terms[0], op.Same) })
	if (!same || !whole.exact()) && slices.ContainsFunc(slices.Concat(terms...), op.MayFail) {
		return nil, false
	}
	common := slices.DeleteFunc(slices.Clone(terms[0]), func(term op.Expr) bool {
		return slices.ContainsFunc(terms, func(own []op.Expr) bool { return !has(own, term) })
	})
	if !same {
		choices := make([]op.Expr, len(filters))
		for i, own := range terms {
			choices[i] = op.AllOf(slices.DeleteFunc(own, func(term op.Expr) bool { return has(common, term) })...)
			whole.members[i].tests = append(whole.members[i].tests, choices[i])
		}
		if !f.worthOnePass(whole.node, choices) {
			return nil, false
		}
		common = append(common, anyOf(choices))
	}
	whole.node = &op.Filter{Meta: filters[0].Meta, Input: whole.node, Predicate: op.AllOf(common...)}
	return whole, true
}

func anyOf(choices []op.Expr) op.Expr {
	var distinct []op.Expr
	for _, choice := range choices {
		if !has(distinct, choice) {
			distinct = append(distinct, choice)
		}
	}
	if len(distinct) == 1 {
		return distinct[0]
	}
	return op.Predicate(op.Or, distinct...)
}

// worthOnePass reports whether different filters had better read their input together. They must read the same columns.
// On a large input, none may look as if a scan could skip most of a file for it: by a narrow range, or by any range of
// time. Testing each row twice over must also spare several passes.
func (f *fuser) worthOnePass(input op.Node, predicates []op.Expr) bool {
	const fewRows, narrow, fewestPasses = 100_000, 1.0 / 32, 3
	rows, columns := f.estimator.Of(input), op.ColumnsOf(predicates...).Sorted()
	if slices.ContainsFunc(predicates, func(e op.Expr) bool { return len(op.ColumnsOf(e)) < len(columns) }) {
		return false
	}
	if rows.Rows.Mid <= fewRows {
		return true
	}
	skips := func(predicate op.Expr) bool {
		bounds := slices.DeleteFunc(op.Conjuncts(predicate), func(term op.Expr) bool {
			_, isChoice := op.AsCall(term, op.Or)
			return isChoice
		})
		return rows.Selectivity(bounds...).Mid < narrow
	}
	readsTime := slices.ContainsFunc(columns, func(c op.Column) bool { return c.Type.IsTime() })
	return (f.grouping || len(predicates) >= fewestPasses) && !readsTime && !slices.ContainsFunc(predicates, skips)
}

func (f *fuser) projects(projects []*op.Project) (*fusion, bool) {
	input, ok := f.fuse(inputsOf(projects, 0))
	if !ok {
		return nil, false
	}
	// The input's columns are all new, so passing them on hides nothing, and keeps what the tests read.
	project := op.Extend(input.node)
	project.Meta = projects[0].Meta
	whole, passed := newFusion(project, len(projects)), len(project.Items)
	for i, n := range projects {
		m := input.members[i]
		whole.members[i].tests = m.tests
		for _, item := range n.Items {
			e := m.expr(item.Expr)
			if _, isColumn := e.(*op.Ref); isColumn {
				whole.members[i].columns[item.Column.ID] = e
				continue
			}
			computed := project.Items[passed:]
			at := slices.IndexFunc(computed, func(other op.Item) bool { return op.Same(other.Expr, e) })
			if len(computed) > mostNodes || op.MayFail(e) && (!input.exact() || at < 0 && i > 0) {
				return nil, false
			}
			if at < 0 {
				at, project.Items = len(computed), append(project.Items, op.NewItem(item.Column.Name, e))
			}
			whole.members[i].columns[item.Column.ID] = project.Items[passed+at].Column.Ref()
		}
	}
	return whole, true
}

func (f *fuser) joins(joins []*op.Join) (*fusion, bool) {
	kind := joins[0].Kind
	if kind == op.MarkJoin || slices.ContainsFunc(joins, func(n *op.Join) bool { return n.Kind != kind }) {
		return nil, false
	}
	left, ok := f.fuse(inputsOf(joins, 0))
	if !ok || kind == op.FullJoin && !left.exact() {
		return nil, false
	}
	right, ok := f.fuse(inputsOf(joins, 1))
	if !ok || kind != op.InnerJoin && !right.exact() {
		return nil, false
	}
	join := &op.Join{Meta: joins[0].Meta, Kind: kind, Left: left.node, Right: right.node}
	whole := &fusion{join, left.members}
	for i, n := range joins {
		m := &whole.members[i]
		maps.Copy(m.columns, right.members[i].columns)
		m.tests = append(m.tests, right.members[i].tests...)
		on := m.expr(n.On)
		if i > 0 && !op.Same(on, join.On) {
			return nil, false
		}
		join.On = on
	}
	return whole, whole.exact() || !op.MayFail(join.On)
}

// aggregates gives each call its member's tests as a filter. Only a total can do so: groups would be left empty.
func (f *fuser) aggregates(aggregates []*op.Aggregate) (*fusion, bool) {
	input, ok := f.fuse(inputsOf(aggregates, 0))
	if !ok || len(aggregates[0].Keys) > 0 && !input.exact() {
		return nil, false
	}
	fused := &op.Aggregate{Meta: aggregates[0].Meta, Input: input.node}
	whole := newFusion(fused, len(aggregates))
	for i, n := range aggregates {
		m, keys := input.members[i], op.ColumnSet{}
		for _, key := range n.Keys {
			keys.Add(m.column(key))
			whole.members[i].columns[key.ID] = m.column(key).Ref()
		}
		if i == 0 {
			fused.Keys = keys.Sorted()
		}
		if !slices.Equal(fused.Keys, keys.Sorted()) || len(n.Calls) > mostNodes {
			return nil, false
		}
		for _, written := range n.Calls {
			call := m.call(written)
			at := slices.IndexFunc(fused.Calls, func(other op.AggregateCall) bool { return sameCall(other, call) })
			if mayFail(call) && (!input.exact() || at < 0 && i > 0) {
				return nil, false // its error could come from the rows of one member, and name the place of another
			}
			if at < 0 {
				at, fused.Calls = len(fused.Calls), append(fused.Calls, call)
			}
			whole.members[i].columns[written.Column.ID] = fused.Calls[at].Column.Ref()
		}
	}
	return whole, true
}

// call returns one of the member's calls, over the fused rows.
func (m member) call(written op.AggregateCall) op.AggregateCall {
	call, filters := written, slices.Clone(m.tests)
	call.Column, call.Args, call.Order = op.NewColumn(written.Column.Name, written.Column.Type), nil, nil
	for _, arg := range written.Args {
		call.Args = append(call.Args, m.expr(arg))
	}
	for _, key := range written.Order {
		key.Column = m.column(key.Column)
		call.Order = append(call.Order, key)
	}
	if written.Filter != nil {
		filters = append(filters, m.expr(written.Filter))
	}
	if len(filters) > 0 {
		call.Filter = op.AllOf(filters...)
	}
	return call
}

func sameCall(a, b op.AggregateCall) bool {
	return a.Func == b.Func && a.Distinct == b.Distinct && a.Asked == b.Asked && op.Same(a.Filter, b.Filter) &&
		slices.EqualFunc(a.Args, b.Args, op.Same) && slices.Equal(a.Order, b.Order)
}

func mayFail(call op.AggregateCall) bool {
	return slices.ContainsFunc(call.Args, op.MayFail) || call.Filter != nil && op.MayFail(call.Filter)
}
