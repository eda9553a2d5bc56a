package operators

import "slices"

// WithInputs returns n reading other inputs: n itself if they are the same.
func WithInputs(n Node, inputs ...Node) Node {
	if slices.Equal(n.Inputs(), inputs) {
		return n
	}
	return n.rebuild(inputs, n.Notes())
}

// WithNotes returns a copy of n with other notes.
func WithNotes(n Node, notes Meta) Node { return n.rebuild(n.Inputs(), notes) }

// Walk returns each node that can be reached from the roots, once, and after those that next gives for it. It calls
// next once for each node, before it follows any of the nodes that next returns.
func Walk(next func(Node) []Node, roots ...Node) []Node {
	var order []Node
	seen := map[Node]bool{}
	var visit func(Node)
	visit = func(n Node) {
		if seen[n] {
			return
		}
		seen[n] = true
		for _, child := range next(n) {
			visit(child)
		}
		order = append(order, n)
	}
	for _, root := range roots {
		visit(root)
	}
	return order
}

// PostOrder returns each node that the roots read, once, inputs before their consumers. It enters neither loop
// bodies nor subqueries; a [Walk] of [Children] does.
func PostOrder(roots ...Node) []Node { return Walk(Node.Inputs, roots...) }

// Children returns n's inputs, and then the roots of its loop body or the plans of its subqueries.
func Children(n Node) []Node {
	children := n.Inputs()
	if loop, ok := n.(*Loop); ok {
		return append(children, loop.Body()...)
	}
	var collect func(Expr) bool
	collect = func(e Expr) bool {
		subquery, ok := e.(*Subquery)
		if !ok {
			return false
		}
		children = append(children, subquery.Plan)
		return subquery.Value != nil && Contains(subquery.Value, collect)
	}
	for _, e := range Evaluated(n) {
		Contains(e, collect)
	}
	return children
}

// MapChildren returns n with each of its [Children] replaced by what change gives for it.
func MapChildren(n Node, change func(Node) Node) Node {
	changeAll := func(nodes []Node) []Node {
		changed := make([]Node, len(nodes))
		for i, child := range nodes {
			changed[i] = change(child)
		}
		return changed
	}
	n = WithInputs(n, changeAll(n.Inputs())...)
	n = MapExpressions(n, func(e Expr) Expr { return mapSubqueries(e, change) })
	if loop, ok := n.(*Loop); ok {
		return loop.WithBody(changeAll(loop.Body()))
	}
	return n
}

func mapSubqueries(e Expr, change func(Node) Node) Expr {
	return Rewrite(e, func(e Expr) Expr {
		subquery, ok := e.(*Subquery)
		if !ok {
			return e
		}
		changed := *subquery
		changed.Plan = change(subquery.Plan)
		if changed.Value != nil {
			changed.Value = mapSubqueries(subquery.Value, change)
		}
		return &changed
	})
}

// Consumers returns the readers of each node under the roots. One that reads a node twice is listed twice.
func Consumers(roots ...Node) map[Node][]Node {
	nodes := PostOrder(roots...)
	consumers := make(map[Node][]Node, len(nodes))
	for _, n := range nodes {
		for _, input := range n.Inputs() {
			consumers[input] = append(consumers[input], n)
		}
	}
	return consumers
}

// Transform rebuilds a graph from the leaves up, keeping shared nodes shared. It gives change each original node,
// and that node over its changed inputs.
func Transform(roots []Node, change func(original, rebuilt Node) Node) []Node {
	nodes := PostOrder(roots...)
	changed := make(map[Node]Node, len(nodes))
	lookUp := func(nodes []Node) []Node {
		found := make([]Node, len(nodes))
		for i, n := range nodes {
			found[i] = changed[n]
		}
		return found
	}
	for _, n := range nodes {
		changed[n] = change(n, WithInputs(n, lookUp(n.Inputs())...))
	}
	return lookUp(roots)
}

// Expressions returns the expressions that n evaluates.
func Expressions(n Node) []Expr { return n.expressions() }

// Evaluated is [Expressions] without those that only pass a column through a projection.
func Evaluated(n Node) []Expr {
	project, ok := n.(*Project)
	if !ok {
		return n.expressions()
	}
	var exprs []Expr
	for _, item := range project.Items {
		if !item.Passes() {
			exprs = append(exprs, item.Expr)
		}
	}
	return exprs
}

// MapEvaluated is [MapExpressions] for only the expressions that [Evaluated] returns.
func MapEvaluated(n Node, change func(Expr) Expr) Node {
	project, ok := n.(*Project)
	if !ok {
		return MapExpressions(n, change)
	}
	var items []Item
	for i, item := range project.Items {
		if item.Passes() {
			continue
		}
		changed := change(item.Expr)
		if changed == item.Expr {
			continue
		}
		if items == nil {
			items = slices.Clone(project.Items)
		}
		items[i].Expr = changed
	}
	if items == nil {
		return n
	}
	return &Project{project.Meta, project.Input, items}
}

// MapExpressions returns n with change applied to each of its expressions: n itself if none changes.
func MapExpressions(n Node, change func(Expr) Expr) Node {
	exprs, changed := n.expressions(), false
	for i, e := range exprs {
		exprs[i] = change(e)
		changed = changed || exprs[i] != e
	}
	if !changed {
		return n
	}
	return n.withExpressions(exprs)
}

// NamedColumns returns the columns that n reads outside of any expression, such as a sort's keys. The caller must not
// change the slice.
func NamedColumns(n Node) []Column { return n.namedColumns() }

// Reads returns the columns that n itself looks at, as opposed to those that it only passes on.
func Reads(n Node) ColumnSet {
	reads := ColumnsOf(n.expressions()...)
	reads.Add(n.namedColumns()...)
	return reads
}

// Composition says how n's columns come about: they are all those of the passed inputs, and then n's own. It spares a
// walk the copying of columns from node to node. An operator that it does not know has only columns of its own.
func Composition(n Node) (passed []Node, own []Column) {
	switch n := n.(type) {
	case *Filter, *Sort, *Limit, *Sample, *Approximate, *Barrier:
		return n.Inputs(), nil
	case *Join:
		if n.Kind.Pairs() {
			return n.Inputs(), nil
		}
		if n.Kind == MarkJoin {
			own = []Column{n.Mark}
		}
		return n.Inputs()[:1], own
	case *AsOfJoin:
		return n.Inputs(), nil
	case *Window:
		for _, call := range n.Calls {
			own = append(own, call.Column)
		}
		return n.Inputs(), own
	case *Unnest:
		return n.Inputs(), []Column{n.Element, n.Position}
	default:
		return nil, n.Columns()
	}
}

// appendColumns copies each column of a tree of joins once, not once for each join above it.
func appendColumns(columns []Column, n Node) []Column {
	n = columnSource(n)
	if join, ok := n.(*Join); ok && join.Kind.Pairs() {
		return appendColumns(appendColumns(columns, join.Left), join.Right)
	}
	passed, own := Composition(n)
	for _, input := range passed {
		columns = appendColumns(columns, input)
	}
	return append(columns, own...)
}

// columnSource skips the nodes that only keep some of their input's rows, without allocating. They form long chains.
func columnSource(n Node) Node {
	for {
		switch node := n.(type) {
		case *Filter:
			n = node.Input
		case *Sort:
			n = node.Input
		case *Limit:
			n = node.Input
		case *Sample:
			n = node.Input
		case *Barrier:
			n = node.Input
		case *Join:
			if node.Kind != SemiJoin && node.Kind != AntiJoin {
				return n
			}
			n = node.Left
		default:
			return n
		}
	}
}

// produces reports whether c is among n's columns. Along a chain of joins it looks at the latest input first.
func produces(n Node, c Column) bool {
	switch n := columnSource(n).(type) {
	case *Join:
		isMark := n.Kind == MarkJoin && n.Mark.ID == c.ID
		return isMark || n.Kind.Pairs() && produces(n.Right, c) || produces(n.Left, c)
	case *Project:
		return slices.ContainsFunc(n.Items, func(item Item) bool { return item.Column.ID == c.ID })
	default:
		return IndexOf(n.Columns(), c.ID) >= 0
	}
}
