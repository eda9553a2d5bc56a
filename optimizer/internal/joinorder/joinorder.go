// Package joinorder rebuilds each tree of inner, semi and anti joins in its cheapest order. The search knows where
// each input sits, so tables of one platform meet before their rows move.
//
//	Join(Join(db.orders, go.lineitem), db.customer)   →   Join(go.lineitem, Join(db.orders, db.customer))
//
// Up to 10 inputs are ordered by dynamic programming over all bushy trees, and up to 32 greedily (search.go). A larger
// tree is ordered in blocks of 32 (blocks.go).
package joinorder

import (
	"cmp"
	"context"
	"slices"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/optimizer/internal/cost"
	"github.com/wayang/wayang/optimizer/internal/dag"
	"github.com/wayang/wayang/optimizer/internal/estimate"
	"github.com/wayang/wayang/optimizer/internal/interrupt"
)

// Orderer orders joins.
type Orderer struct {
	Estimator *estimate.Estimator
	Sites     []*cost.Site // the first runs whatever belongs to no other
	Channels  *cost.Channels
	Forced    *cost.Site // where every join will run, if that is settled
}

// Apply returns the graph with its joins ordered, inside loops too.
func (o *Orderer) Apply(ctx context.Context, roots []operators.Node) []operators.Node {
	w := &walk{
		Orderer: o, ctx: ctx, analysis: o.Estimator.Analysis, whole: dag.New(o.Estimator.Analysis, roots),
		done: map[operators.Node]operators.Node{}, homes: map[operators.Node]*cost.Site{},
	}
	return w.all(roots)
}

type walk struct {
	*Orderer
	ctx      context.Context
	analysis *operators.Analysis
	whole    *dag.Graph
	done     map[operators.Node]operators.Node
	homes    map[operators.Node]*cost.Site
}

func (w *walk) all(nodes []operators.Node) []operators.Node {
	ordered := make([]operators.Node, len(nodes))
	for i, n := range nodes {
		ordered[i] = w.one(n)
	}
	return ordered
}

func (w *walk) one(n operators.Node) operators.Node {
	if w.done[n] == nil {
		w.done[n] = w.reorder(n)
		interrupt.Check(w.ctx)
	}
	return w.done[n]
}

func (w *walk) reorder(n operators.Node) operators.Node {
	if join, ok := n.(*operators.Join); ok && movable(join) {
		t := &tree{walk: w}
		t.collect(join)
		if t.separable() {
			return operators.WithNotes(t.order(w.whole.Needed(join)), join.Meta)
		}
	}
	if filter, ok := n.(*operators.Filter); ok {
		if ordered := w.reorderUnder(filter); ordered != nil {
			return ordered
		}
	}
	rebuilt := operators.WithInputs(n, w.all(n.Inputs())...)
	if loop, ok := rebuilt.(*operators.Loop); ok {
		w.Estimator.Of(loop)
		return loop.WithBody(w.Apply(w.ctx, loop.Body()))
	}
	return rebuilt
}

// reorderUnder takes a filter into the tree below it, if an index could serve one of its terms there. It returns nil
// otherwise. The filter stayed above because it may fail, so its terms go to the last join, after that join's own.
//
//	Filter a.ts < b.ts + 5 (Join(Join(a, b), c))   →   Join on a.ts < b.ts + 5 (Join(a, c), b)
func (w *walk) reorderUnder(filter *operators.Filter) operators.Node {
	join, ok := filter.Input.(*operators.Join)
	if !ok || !movable(join) || w.whole.Shared(join) || !plain(filter) || operators.Volatile(filter.Predicate) {
		return nil
	}
	t := &tree{walk: w}
	t.collect(join)
	// An equality would become a key, which is computed for every row of its side. It stays, with the terms after it.
	terms := operators.Conjuncts(filter.Predicate)
	var staying []operators.Expr
	if first := slices.IndexFunc(terms, isEquality); first >= 0 {
		terms, staying = terms[:first], terms[first:]
	}
	if len(t.inputs) > blockSize || !t.separable() || !t.canIndex(terms) {
		return nil
	}
	for _, e := range terms {
		t.terms = append(t.terms, term{e, span{0, len(t.inputs)}})
	}
	ordered := operators.WithNotes(t.order(w.whole.Needed(join)), filter.Meta)
	return operators.WithNotes(operators.Where(ordered, staying...), filter.Meta)
}

func isEquality(e operators.Expr) bool {
	call, ok := e.(*operators.Call)
	return ok && (call.Func == operators.Equal || call.Func == operators.NotDistinct)
}

// movable reports whether a join may trade places with others. A join that the user has said something about stays.
func movable(n *operators.Join) bool {
	filters := n.Kind == operators.SemiJoin || n.Kind == operators.AntiJoin
	return (n.Kind == operators.InnerJoin || filters) && plain(n) && !operators.Volatile(n.On)
}

func plain(n operators.Node) bool { return n.Notes() == operators.Meta{Place: n.Notes().Place} }

// home returns the site that holds all of the tables under a node, or else the first.
func (w *walk) home(n operators.Node) *cost.Site { return cmp.Or(w.holder(n), w.Sites[0]) }

// holder is home, but nil if there is no table under the node.
func (w *walk) holder(n operators.Node) *cost.Site {
	holder, known := w.homes[n]
	if known {
		return holder
	}
	if scan, ok := n.(*operators.Scan); ok {
		at := slices.IndexFunc(w.Sites, func(site *cost.Site) bool { return site.Name == scan.Table.Platform })
		holder = w.Sites[max(at, 0)]
	}
	for _, input := range n.Inputs() {
		below := w.holder(input)
		if holder != nil && below != nil && below != holder {
			below = w.Sites[0]
		}
		holder = cmp.Or(below, holder)
	}
	w.homes[n] = holder
	return holder
}
