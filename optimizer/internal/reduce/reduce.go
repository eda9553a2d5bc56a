// Package reduce proposes rewrites that spend some work to shrink the rows that a later step handles or moves.
// Whether one pays depends on the placement, so the optimizer keeps only those that make the whole plan cheaper.
//
// Each rule has a file of its own, and is listed in [Graph.Proposals].
package reduce

import (
	"slices"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/optimizer/internal/estimate"
)

// Graph is a placed graph to propose rewrites for.
type Graph struct {
	Estimator *estimate.Estimator
	Shared    func(operators.Node) bool // whether a node has several consumers
	Platform  func(operators.Node) int
}

// deepest is how many nodes a rule looks through. Each proposal copies the path that it takes.
const deepest = 48

// Applies reports whether there may be proposals for n.
func Applies(n operators.Node) bool {
	switch n.(type) {
	case *operators.Join, *operators.Aggregate, *operators.GroupingSets:
		return true
	default:
		return false
	}
}

// Proposals returns nodes that give the same rows and columns as n.
func (g Graph) Proposals(n operators.Node) []operators.Node {
	switch n := n.(type) {
	case *operators.Join:
		return slices.Concat(g.reduceBySemiJoin(n), g.materializeLate(n), g.deduplicate(n))
	case *operators.Aggregate:
		return g.aggregateEagerly(n)
	case *operators.GroupingSets:
		return g.aggregateSetsEagerly(n)
	default:
		return nil
	}
}

// private reports whether a rewrite may change the rows of n: nothing else reads them, and the user has said
// nothing about them.
func (g Graph) private(n operators.Node) bool {
	return !g.Shared(n) && n.Notes().Pin == "" && n.Notes().Rows == 0
}

func withInput(n operators.Node, i int, input operators.Node) operators.Node {
	inputs := n.Inputs()
	inputs[i] = input
	return operators.WithInputs(n, inputs...)
}

func (g Graph) columns(n operators.Node) operators.ColumnMask { return g.Estimator.Analysis.Columns(n) }

func (g Graph) keys(join *operators.Join) []operators.JoinKey {
	keys, _ := g.Estimator.Analysis.JoinKeys(join)
	return keys
}
