package spark

import (
	"context"
	"errors"

	"github.com/wayang/wayang/operators"
)

// step computes a node that is not SQL.
type step struct {
	describe string // for explain
	// inputs are the nodes that run gets as views. If nil they are the node's own; a step that does the work of a
	// chain of nodes names the chain's.
	inputs []operators.Node
	// run returns a view of all the node's columns, which is ordered if the node is.
	run func(ctx context.Context, s *session, inputs []view) (view, error)
	// stable says that the view gives the same rows whenever it is read, and cheaply enough to be read twice.
	stable bool
}

// stepFor returns the step for a node, nil if the node is SQL, or the reason why Spark cannot run it. It touches no
// engine. Readers has the consumers of each node of the stage, and is nil while planning.
func (p *platform) stepFor(node operators.Node, readers map[operators.Node][]operators.Node) (*step, error) {
	switch n := node.(type) {
	case *operators.Scan:
		return p.scanStep(n, readers[n])
	case *operators.Unnest:
		return p.unnestStep(n)
	case *operators.Loop:
		return p.loopStep(n)
	case *operators.Algorithm:
		return algorithmStep(n)
	case *operators.Apply:
		return pipeStep(n)
	default:
		return nil, nil
	}
}

func algorithmStep(n *operators.Algorithm) (*step, error) {
	switch method := n.Method.(type) {
	case operators.Train:
		return trainStep(n, method)
	case operators.Predict:
		return predictStep(n, method)
	case operators.PageRank:
		return pageRankStep(n, method), nil
	case operators.ConnectedComponents:
		return componentsStep(n), nil
	default:
		return nil, errors.New("it has no such method")
	}
}
