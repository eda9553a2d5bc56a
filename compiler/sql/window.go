package sql

import (
	"slices"

	"github.com/samber/lo"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/internal/base/suggest"
	"github.com/wayang/wayang/operators"
)

// windowSpec is what OVER says.
type windowSpec struct {
	partition []operators.Expr
	order     []sortKey
	frame     *operators.Frame // nil for the default
}

func (w windowSpec) sameRows(other windowSpec) bool {
	return slices.EqualFunc(w.partition, other.partition, operators.Same) && sameOrder(w.order, other.order)
}

type namedWindow struct {
	name string
	windowSpec
}

// window is the calls that share a partitioning and an order.
type window struct {
	windowSpec
	calls []operators.WindowCall
	index exprIndex
}

func (w *window) change(change func(operators.Expr) operators.Expr) {
	each := func(e operators.Expr, _ int) operators.Expr { return change(e) }
	w.partition, w.order = lo.Map(w.partition, each), slices.Clone(w.order)
	for i := range w.order {
		w.order[i].expr = change(w.order[i].expr)
	}
	for i, call := range w.calls {
		w.calls[i].Args = lo.Map(call.Args, each)
		if call.Filter != nil {
			w.calls[i].Filter = change(call.Filter)
		}
	}
}

func (s *scope) defineWindow(definition syntax.NamedWindow) {
	b, key := s.block, compiler.Fold(definition.Name.Name)
	if slices.ContainsFunc(b.namedWindows[key], func(w namedWindow) bool { return definition.Name.Matches(w.name) }) {
		s.errorf(definition.Definition.At, "window %q is defined twice", definition.Name.Name)
	}
	defined := namedWindow{definition.Name.Name, s.windowSpec(definition.Definition)}
	if b.namedWindows == nil {
		b.namedWindows = map[string][]namedWindow{}
	}
	b.namedWindows[key] = append(b.namedWindows[key], defined)
}

// pickingFunctions give the value of another row, and so can take IGNORE NULLS.
var pickingFunctions = []string{"first_value", "last_value", "nth_value", "lag", "lead"}

// windowCall sets a call aside in its block, and returns its column.
func (s *scope) windowCall(c *call) operators.Expr {
	switch {
	case s.allows&windows == 0:
		return s.errorf(c.at, "the window function %s is not allowed in %s", c.written, s.clause)
	case c.Distinct, len(c.Order) > 0, c.Within != nil:
		return s.unsupported(c.at, "DISTINCT, ORDER BY or WITHIN GROUP in a call with OVER")
	case c.Filter != nil && !operators.Func(c.name).IsAggregate():
		return s.errorf(c.at, "%s is not an aggregate function, so it takes no FILTER", c.written)
	}
	in := s.in("the arguments of a window function", aggregates)
	args := in.aggregateArgs(c)
	if (c.name == "lag" || c.name == "lead") && len(args) == 3 {
		args[2] = in.expr(c.args[2]) // quoted text takes the value's type
	}
	call, err := operators.NewWindowCall(operators.Func(c.name), args...)
	call.Filter = in.aggregateFilter(c)
	spec := s.windowSpec(c.Over)
	if !s.check(c.at, err) || !s.spend(c.at, len(spec.partition)+len(spec.order)) {
		return null()
	}
	call.Frame = lo.FromPtrOr(spec.frame, call.Frame)
	call.Frame.IgnoreNulls = c.IgnoreNulls
	s.inference.observe(call.Args...)
	s.block.called |= windows
	return s.notedAsFirst(s.block.windowFor(spec).add(call).Ref(), args)
}

// windowFor returns the block's window that has the partitioning and order of spec, which it adds if need be.
func (b *block) windowFor(spec windowSpec) *window {
	hash := mix(hashOf(spec.partition...), hashOf(sortExprs(spec.order)...))
	i := b.windowIndex.find(hash, func(i int) bool { return b.windows[i].sameRows(spec) })
	if i < 0 {
		i = len(b.windows)
		b.windowIndex.add(hash, i)
		b.windows = append(b.windows, window{windowSpec: spec})
	}
	return &b.windows[i]
}

// add returns the column of a call, which it shares with an earlier call that is the same.
func (w *window) add(call operators.WindowCall) operators.Column {
	hash := mix(hashOf(call.Args...), hashOf(call.Filter))
	for _, bound := range []operators.FrameBound{call.Frame.Start, call.Frame.End} {
		if bound.Offset != nil {
			hash = mix(hash, hashOf(bound.Offset))
		}
	}
	if i := w.index.find(hash, func(i int) bool { return sameCall(w.calls[i], call) }); i >= 0 {
		return w.calls[i].Column
	}
	w.index.add(hash, len(w.calls))
	w.calls = append(w.calls, call)
	return call.Column
}

func sameCall(a, b operators.WindowCall) bool {
	sameBound := func(a, b operators.FrameBound) bool {
		return a.Kind == b.Kind && (a.Offset == nil || operators.Same(a.Offset, b.Offset))
	}
	return a.Func == b.Func && slices.EqualFunc(a.Args, b.Args, operators.Same) && operators.Same(a.Filter, b.Filter) &&
		a.Frame.Exclude == b.Frame.Exclude && a.Frame.IgnoreNulls == b.Frame.IgnoreNulls &&
		a.Frame.Unit == b.Frame.Unit && sameBound(a.Frame.Start, b.Frame.Start) && sameBound(a.Frame.End, b.Frame.End)
}

func (s *scope) namedWindow(e *syntax.Expr) windowSpec {
	name, nameOf := e.Name[0], func(w namedWindow) string { return w.name }
	if found := compiler.Find(name, s.block.namedWindows[compiler.Fold(name.Name)], nameOf); len(found) > 0 {
		return found[0].windowSpec
	}
	var names []string
	for _, defined := range s.block.namedWindows {
		names = append(names, defined[0].name)
	}
	slices.Sort(names)
	s.errorf(e.At, "unknown window %q%s", name.Name, suggest.Hint(name.Name, names))
	return windowSpec{}
}

// windowSpec binds a window's name, or its definition, which may start with the name of one to build on.
func (s *scope) windowSpec(w *syntax.Window) windowSpec {
	var spec windowSpec
	if w.Base != nil && s.err == nil {
		spec = s.namedWindow(w.Base)
	}
	switch {
	case w.Bare:
		return spec
	case spec.frame != nil:
		s.errorf(w.Base.At, "a window can build only on one that has no frame")
	case w.Base != nil && w.Partition != nil:
		s.errorf(w.Partition[0].Start(), "a window that builds on another cannot have its own PARTITION BY")
	case spec.order != nil && w.Order != nil:
		s.errorf(w.Order[0].Expr.Start(), "a window cannot override the ORDER BY of the one that it builds on")
	}
	in := s.in("a window's definition", aggregates)
	if w.Partition != nil {
		spec.partition = in.exprs(w.Partition)
	}
	if w.Order != nil {
		spec.order = in.sortKeys(w.Order)
	}
	if w.Frame != nil {
		s.frame(&spec, w.Frame)
	}
	return spec
}

// applyWindows stacks up a node for each window, over one projection that computes all of their keys.
func (b *block) applyWindows(input operators.Node) operators.Node {
	x := extend(input)
	nodes := make([]*operators.Window, len(b.windows))
	for i, w := range b.windows {
		partition, order := x.keyColumns(w.partition), x.sortColumns(w.order)
		nodes[i] = &operators.Window{Meta: b.place, Partition: partition, Order: order, Calls: w.calls}
	}
	top := x.done()
	for _, node := range nodes {
		node.Input, top = top, node
	}
	return top
}
