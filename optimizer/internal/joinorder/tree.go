package joinorder

import (
	"slices"

	"github.com/wayang/wayang/internal/compute/joincond"
	"github.com/wayang/wayang/operators"
)

// tree is a tree of joins taken apart: its inputs, and the terms of its inner joins.
type tree struct {
	*walk
	inputs []input
	terms  []term
}

type input struct {
	node operators.Node
	// An input with a test is the right side of that semi or anti join.
	test   *operators.Join
	guards span
}

type term struct {
	expr   operators.Expr
	guards span
}

// span is the inputs from first to before end. A term that can fail waits for every input that it was written above,
// since those may be what guards it.
type span struct{ first, end int }

func (t *tree) collect(join *operators.Join) {
	first := len(t.inputs)
	guards := func(e operators.Expr) span {
		if operators.MayFail(e) {
			return span{first, len(t.inputs)}
		}
		return span{}
	}
	t.collectInput(join.Left)
	if join.Kind != operators.InnerJoin {
		t.inputs = append(t.inputs, input{t.one(join.Right), join, guards(join.On)})
		return
	}
	t.collectInput(join.Right)
	for _, e := range operators.Conjuncts(join.On) {
		t.terms = append(t.terms, term{e, guards(e)})
	}
}

func (t *tree) collectInput(n operators.Node) {
	inner := n
	if project, ok := n.(*operators.Project); ok && onlyDrops(project) && !t.whole.Shared(n) {
		inner = project.Input
	}
	if join, ok := inner.(*operators.Join); ok && movable(join) && !t.whole.Shared(join) {
		t.collect(join)
		return
	}
	t.inputs = append(t.inputs, input{node: t.one(n)})
}

func onlyDrops(project *operators.Project) bool {
	return plain(project) && !slices.ContainsFunc(project.Items, func(item operators.Item) bool { return !item.Passes() })
}

// separable reports whether the inputs can be told apart by their columns. Two that pass on the same shared node
// cannot: only the tree's shape keeps them from meeting.
func (t *tree) separable() bool {
	var all operators.ColumnMask
	for _, in := range t.inputs {
		columns := t.analysis.Columns(in.node)
		if all.Intersects(columns) {
			return false
		}
		all = all.Union(columns)
	}
	return true
}

// canIndex reports whether an index could serve one of the terms, between some input and the others.
func (t *tree) canIndex(terms []operators.Expr) bool {
	read := t.analysis.ReadBy(terms...)
	return slices.ContainsFunc(t.inputs, func(in input) bool {
		own := t.analysis.Columns(in.node)
		return joincond.Between(own, read.Without(own)).Indexable(terms...)
	})
}

// order returns the cheapest tree that it finds. The needed columns are those that the nodes above it read.
func (t *tree) order(needed operators.ColumnMask) operators.Node {
	if len(t.inputs) > blockSize {
		return t.orderInBlocks(needed)
	}
	g := t.analyze(needed)
	return g.build(g.search())
}
