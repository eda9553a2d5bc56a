package rewrite

import (
	"maps"

	op "github.com/wayang/wayang/operators"
)

// copier makes the tree of one part. A column keeps its id unless the tree has that id already, and a column that
// only renumbers another is replaced by it.
type copier struct {
	*forest
	taken map[op.ColumnID]bool
}

// renaming says what stands in a copy for the columns of the original node. It omits those that stand for themselves.
type renaming map[op.ColumnID]op.Column

func (r renaming) set(original, renamed op.Column) {
	if original != renamed {
		r[original.ID] = renamed
	}
}

func (r renaming) column(c op.Column) op.Column {
	if renamed, ok := r[c.ID]; ok {
		return renamed
	}
	return c
}

func (r renaming) columns(columns []op.Column) []op.Column {
	renamed := make([]op.Column, len(columns))
	for i, c := range columns {
		renamed[i] = r.column(c)
	}
	return renamed
}

func (r renaming) order(keys []op.SortKey) []op.SortKey {
	var renamed []op.SortKey
	seen := map[op.ColumnID]bool{}
	for _, key := range keys {
		key.Column = r.column(key.Column)
		if !seen[key.Column.ID] {
			renamed, seen[key.Column.ID] = append(renamed, key), true
		}
	}
	return renamed
}

func (r renaming) expr(e op.Expr) op.Expr {
	if e == nil || len(r) == 0 {
		return e
	}
	return op.Rewrite(e, func(e op.Expr) op.Expr {
		if ref, ok := e.(*op.Ref); ok && r.column(ref.Column) != ref.Column {
			return r.column(ref.Column).Ref()
		}
		return e
	})
}

func (r renaming) exprs(exprs []op.Expr) []op.Expr {
	renamed := make([]op.Expr, len(exprs))
	for i, e := range exprs {
		renamed[i] = r.expr(e)
	}
	return renamed
}

func (c *copier) claim(column op.Column) op.Column {
	if c.taken[column.ID] {
		return op.NewColumn(column.Name, column.Type)
	}
	c.taken[column.ID] = true
	return column
}

// define claims a computed column, and records it in r.
func (c *copier) define(r renaming, column op.Column) op.Column {
	named := column
	named.Name = c.nameOf(column)
	claimed := c.claim(named)
	r.set(column, claimed)
	return claimed
}

func (c *copier) claimAll(original, columns []op.Column) ([]op.Column, renaming) {
	claimed, r := make([]op.Column, len(columns)), renaming{}
	for i, column := range columns {
		claimed[i] = c.claim(column)
		r.set(original[i], claimed[i])
	}
	return claimed, r
}

// input returns the copy of a node, or a scan of it if it is a part of its own.
func (c *copier) input(n op.Node) (op.Node, renaming) {
	n = c.resolve(n)
	if relational(n) && !c.shared(n) {
		copied, r := c.copy(n)
		c.check()
		return copied, r
	}
	p := c.part(n)
	columns, r := c.claimAll(p.original, p.columns)
	fields := make([]int, len(columns))
	for i := range fields {
		fields[i] = i
	}
	return &op.Scan{Table: p.table, Fields: fields, Cols: columns}, r
}

func (c *copier) copy(n op.Node) (op.Node, renaming) {
	switch n := n.(type) {
	case *op.Scan:
		columns, r := c.claimAll(n.Cols, n.Cols)
		return &op.Scan{Meta: n.Meta, Table: n.Table, Fields: n.Fields, Cols: columns}, r
	case *op.Values:
		values, r := &op.Values{Meta: n.Meta, Rows: n.Rows}, renaming{}
		for _, column := range n.Cols {
			values.Cols = append(values.Cols, c.define(r, column))
		}
		return values, r
	case *op.Join:
		return c.join(n)
	case *op.AsOfJoin:
		return c.asOfJoin(n)
	case *op.Union:
		return c.union(n)
	}
	input, r := c.input(n.Inputs()[0])
	switch n := n.(type) {
	case *op.Project:
		return c.project(n, input, r)
	case *op.Aggregate:
		return c.aggregate(n, input, r)
	case *op.GroupingSets:
		return c.groupingSets(n, input, r)
	case *op.Sample:
		sample := *n
		sample.Input, sample.By = input, r.columns(n.By)
		return &sample, r
	case *op.Window:
		return c.window(n, input, r), r
	case *op.Sort:
		return &op.Sort{Meta: n.Meta, Input: input, Keys: r.order(n.Keys)}, r
	case *op.Unnest:
		return &op.Unnest{
			Meta: n.Meta, Input: input, List: r.expr(n.List), Outer: n.Outer,
			Element: c.define(r, n.Element), Position: c.define(r, n.Position),
		}, r
	case *op.Filter, *op.Limit, *op.Barrier:
		return op.MapExpressions(op.WithInputs(n, input), r.expr), r
	default:
		panic("the rewriter cannot copy " + op.Describe(n))
	}
}

func (c *copier) project(n *op.Project, input op.Node, from renaming) (op.Node, renaming) {
	r := renaming{}
	var computed []op.Item
	for _, item := range n.Items {
		if ref, ok := item.Expr.(*op.Ref); ok {
			r.set(item.Column, from.column(ref.Column))
		} else {
			computed = append(computed, op.Item{Column: c.define(r, item.Column), Expr: from.expr(item.Expr)})
		}
	}
	if len(computed) == 0 && !movesRows(n.Meta, input) {
		return inherit(input, n.Meta), r
	}
	// A column that stands for others is passed on once, where it first comes.
	passed := make(map[op.ColumnID]bool, len(r))
	for _, renamed := range r {
		passed[renamed.ID] = false
	}
	items := make([]op.Item, 0, len(n.Items))
	for _, item := range n.Items {
		column := r.column(item.Column)
		again, standsForOthers := passed[column.ID]
		if computes(item) || again {
			continue
		}
		if standsForOthers {
			passed[column.ID] = true
		}
		items = append(items, passing(item, column))
	}
	return &op.Project{Meta: n.Meta, Input: input, Items: append(items, computed...)}, r
}

// passing returns the item that passes a column on: the given one, if it does.
func passing(item op.Item, c op.Column) op.Item {
	if ref, ok := item.Expr.(*op.Ref); ok && item.Column == c && ref.Column == c {
		return item
	}
	return op.Item{Column: c, Expr: c.Ref()}
}

// movesRows reports whether a node with nothing to do must stay, because its pin takes the rows to a platform.
func movesRows(notes op.Meta, input op.Node) bool {
	return notes.Pin != "" && notes.Pin != input.Notes().Pin
}

func (c *copier) join(n *op.Join) (op.Node, renaming) {
	left, r := c.input(n.Left)
	right, ofRight := c.input(n.Right)
	join := &op.Join{Meta: n.Meta, Kind: n.Kind, Left: left, Right: right}
	if n.Kind.Pairs() {
		r = r.joined(ofRight)
		join.On = r.expr(n.On)
		return join, r
	}
	ofCondition := renaming{}
	eachColumn(n.On, func(column op.Column) {
		ofCondition.set(column, r.column(column))
		ofCondition.set(column, ofRight.column(column))
	})
	join.On = ofCondition.expr(n.On)
	if n.Kind == op.MarkJoin {
		join.Mark = c.define(r, n.Mark)
	}
	return join, r
}

func (c *copier) asOfJoin(n *op.AsOfJoin) (op.Node, renaming) {
	left, ofLeft := c.input(n.Left)
	right, ofRight := c.input(n.Right)
	renamed := func(compared op.ColumnComparison) op.ColumnComparison {
		compared.Left, compared.Right = ofLeft.column(compared.Left), ofRight.column(compared.Right)
		return compared
	}
	join := &op.AsOfJoin{Meta: n.Meta, Left: left, Right: right, Time: renamed(n.Time), Outer: n.Outer}
	for _, key := range n.Keys {
		join.Keys = append(join.Keys, renamed(key))
	}
	return join, ofLeft.joined(ofRight)
}

// joined adds the smaller of two renamings to the larger, and returns that.
func (r renaming) joined(other renaming) renaming {
	if len(r) < len(other) {
		r, other = other, r
	}
	maps.Copy(r, other)
	return r
}

func (c *copier) union(n *op.Union) (op.Node, renaming) {
	union, r := &op.Union{Meta: n.Meta}, renaming{}
	for _, branch := range n.Branches {
		input, from := c.input(branch.Node)
		union.Branches = append(union.Branches, op.Projection{Node: input, Cols: from.columns(branch.Cols)})
	}
	for _, column := range n.Cols {
		union.Cols = append(union.Cols, c.define(r, column))
	}
	return union, r
}

func (c *copier) aggregate(n *op.Aggregate, input op.Node, from renaming) (op.Node, renaming) {
	r := renaming{}
	for _, key := range n.Keys {
		r.set(key, from.column(key))
	}
	keys := distinct(from.columns(n.Keys))
	return &op.Aggregate{Meta: n.Meta, Input: input, Keys: keys, Calls: c.calls(n.Calls, from, r)}, r
}

func (c *copier) groupingSets(n *op.GroupingSets, input op.Node, from renaming) (op.Node, renaming) {
	sets, r := &op.GroupingSets{Meta: n.Meta, Input: input, Sets: n.Sets}, renaming{}
	for _, key := range n.Keys {
		sets.Keys = append(sets.Keys, op.GroupingKey{In: from.column(key.In), Out: c.define(r, key.Out)})
	}
	sets.Calls = c.calls(n.Calls, from, r)
	for _, g := range n.Groupings {
		sets.Groupings = append(sets.Groupings, op.Grouping{Column: c.define(r, g.Column), Keys: g.Keys})
	}
	return sets, r
}

func (c *copier) calls(calls []op.AggregateCall, from, r renaming) []op.AggregateCall {
	copied := make([]op.AggregateCall, len(calls))
	for i, call := range calls {
		call.Args, call.Filter, call.Order = from.exprs(call.Args), from.expr(call.Filter), from.order(call.Order)
		call.Column = c.define(r, call.Column)
		copied[i] = call
	}
	return copied
}

func (c *copier) window(n *op.Window, input op.Node, r renaming) op.Node {
	window := &op.Window{Meta: n.Meta, Input: input}
	window.Partition, window.Order = distinct(r.columns(n.Partition)), r.order(n.Order)
	for _, call := range n.Calls {
		call.Args, call.Filter, call.Column = r.exprs(call.Args), r.expr(call.Filter), c.define(r, call.Column)
		window.Calls = append(window.Calls, call)
	}
	return window
}
