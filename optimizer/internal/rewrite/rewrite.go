// Package rewrite holds the rules that improve a graph without statistics.
//
//	decorrelate → cut into parts → rules, producers first → rules, consumers first → stitch
//
// The graph is cut at each shared node, and around each node that the rules do not know (forest.go). Each part is
// then a plain tree, in which every column has one id and one path, and no projection merely renumbers. Other parts
// appear in the tree as scans. So a rule is a function from a tree to a tree, and need not think about sharing.
//
// Each rule has a file of its own, and a file of the same name under testdata/plans with queries and their plans.
// Every rule keeps three promises:
//
//   - An expression that may fail, or is volatile, sees no row that it would not have seen. The one exception
//     is the key of a cross join; see [decorrelate.IsCrossJoinKey].
//   - Work keeps its notes, and so its pin.
//   - The rule takes time in proportion to the size of the tree. It asks the part's analysis about a node's columns
//     and keys, and does not list the columns of each node on its way.
package rewrite

import (
	"context"
	"slices"

	op "github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/optimizer/internal/decorrelate"
	"github.com/wayang/wayang/optimizer/internal/interrupt"
)

// A rule returns a better root for a part.
type rule func(*part) op.Node

// The rules of [Apply], in order. The upward rules run on producers before their consumers. The downward rules run
// the other way round, so only they know which of a part's columns are needed, and whether its order is.
var (
	upward = []rule{foldConstants, simplifyOuterJoins, pushPredicates, propagateEmpty}

	downward = []rule{
		pushIntoShared, eliminateSorts, eliminateDistincts, pruneColumns, propagateEmpty, pullUpProjections,
		pushSemiJoins, pushLimits, pruneColumns,
	}
)

// Lower does only what platforms need. It leaves no subquery, lateral reference or unused column, and hoists the
// invariants of loops.
func Lower(ctx context.Context, roots []op.Node) ([]op.Node, error) {
	flat, err := decorrelate.Apply(ctx, roots, func(e op.Expr) op.Expr { return e })
	if err != nil {
		return nil, err
	}
	return run(ctx, flat, nil, []rule{pruneColumns}), nil
}

// Apply is [Lower] and every rule. It leaves inner joins next to each other wherever it can, so columns may outlive
// their last use until [Tidy].
func Apply(ctx context.Context, roots []op.Node) ([]op.Node, error) {
	flat, err := decorrelate.Apply(ctx, roots, simplify)
	if err != nil {
		return nil, err
	}
	return run(ctx, flat, upward, downward), nil
}

// Tidy merges projections, and drops each column after its last use. Its graphs must have been lowered.
func Tidy(ctx context.Context, roots []op.Node) []op.Node {
	return run(ctx, roots, nil, []rule{pruneColumns, pullUpProjections, narrowInputs})
}

func run(ctx context.Context, roots []op.Node, upward, downward []rule) []op.Node {
	f := newForest(ctx, roots)
	for _, p := range f.parts {
		p.apply(upward)
	}
	for _, p := range slices.Backward(f.parts) {
		if p.used {
			p.apply(downward)
			p.demand()
		}
	}
	return f.stitch()
}

func (p *part) apply(rules []rule) {
	if p.opaque {
		return
	}
	for _, rule := range rules {
		p.root = rule(p)
	}
}

// mapInputs returns n over its changed inputs. Every rule goes through it or calls check, and so can be interrupted.
func (f *forest) mapInputs(n op.Node, change func(op.Node) op.Node) op.Node {
	f.check()
	inputs := n.Inputs()
	for i, input := range inputs {
		inputs[i] = change(input)
	}
	f.check()
	return op.WithInputs(n, inputs...)
}

func (f *forest) check() { interrupt.Check(f.ctx) }

// bottomUp applies change to each node of a tree, after its inputs.
func (f *forest) bottomUp(n op.Node, change func(op.Node) op.Node) op.Node {
	return change(f.mapInputs(n, func(input op.Node) op.Node { return f.bottomUp(input, change) }))
}

func computes(item op.Item) bool {
	_, isRef := item.Expr.(*op.Ref)
	return !isRef
}

// movable reports whether it makes no difference how many rows e is evaluated for.
func movable(e op.Expr) bool { return !op.MayFail(e) && !op.Volatile(e) }

const (
	// mostInlined bounds the size of an expression that is written in place of a column. Without it, a chain of
	// projections that each read a column twice would double the expression at each step.
	mostInlined = 200
	// wide is the number of columns past which a projection that lists them all is too dear to add at every node.
	wide = 64
	// deepest is how many joins a semi join or a limit is pushed through. Each push copies the path that it takes.
	deepest = 32
)

func keep[T any](items []T, wanted func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if wanted(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
