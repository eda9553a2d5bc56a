package rewrite

import (
	"slices"

	op "github.com/wayang/wayang/operators"
)

// mostBounds is how many bounds are kept for a node. One that has them all is given no more, which ends the sharing
// along a chain of joins whose keys are all equal.
const mostBounds = 24

// inferBounds applies what is known about a join's key on one side to the other (transitive predicates).
//
//	Join on a.k = b.k              Join on a.k = b.k
//	  Filter a.k < 5        →        Filter a.k < 5
//	  Scan b                         Filter b.k < 5 (Scan b)
//
// It filters only a side whose unmatched rows are not kept. A bound is a comparison of a column with literals.
func (p *pusher) inferBounds(n *op.Join) op.Node {
	own := keep(op.Conjuncts(n.On), isBound)
	if n.Kind == op.FullJoin || len(own)+len(p.bounds[n.Left])+len(p.bounds[n.Right]) == 0 {
		return n
	}
	keys, _ := p.analysis.JoinKeys(n)
	var left, right []*term
	for _, key := range keys {
		right = append(right, p.missing(n.Right, slices.Concat(own, p.bounds[n.Left]), key.Left, key.Right)...)
		if n.Kind == op.InnerJoin || n.Kind == op.SemiJoin {
			left = append(left, p.missing(n.Left, p.bounds[n.Right], key.Right, key.Left)...)
		}
	}
	return op.WithInputs(n, p.push(n.Left, left), p.push(n.Right, right))
}

// missing restates the bounds on one column for another, and returns those that n is not known to meet.
func (p *pusher) missing(n op.Node, bounds []op.Expr, from, to op.Expr) []*term {
	if _, ok := to.(*op.Ref); !ok || len(p.bounds[n]) == mostBounds {
		return nil
	}
	var terms []*term
	for _, bound := range bounds {
		args := bound.Operands()
		if !op.Same(args[0], from) {
			continue
		}
		restated := bound.WithOperands(append([]op.Expr{to}, args[1:]...))
		if !has(p.bounds[n], restated) {
			terms = append(terms, p.newTerms(restated, op.Meta{})...)
		}
	}
	return terms
}

// isBound reports whether e confines a column by literals.
func isBound(e op.Expr) bool {
	call, ok := e.(*op.Call)
	if !ok || call.Func != op.In && mirrored[call.Func] == "" || call.Func == op.NotEqual {
		return false
	}
	_, ok = call.Args[0].(*op.Ref)
	return ok && allLiterals(call.Args[1:])
}

func boundsAmong(terms []*term) []op.Expr {
	var bounds []op.Expr
	for _, t := range terms {
		if t.bound && len(bounds) < mostBounds {
			bounds = append(bounds, t.expr)
		}
	}
	return bounds
}

func withBounds(bounds, more []op.Expr) []op.Expr {
	if len(bounds) == 0 {
		return slices.Clip(more)
	}
	for _, e := range more {
		if len(bounds) < mostBounds && !slices.Contains(bounds, e) {
			bounds = append(bounds, e)
		}
	}
	return bounds
}

// record notes the bounds of a node that push has made: the known ones, and those that it gets from its inputs.
func (p *pusher) record(n op.Node, known []op.Expr) {
	bounds := withBounds(known, p.bounds[n])
	for _, input := range boundedInputs(n) {
		bounds = withBounds(bounds, p.bounds[input])
	}
	p.bounds[n] = bounds
}

// boundedInputs returns the inputs whose bounds hold for n's rows too, looking through the filters just put on top.
func boundedInputs(n op.Node) []op.Node {
	switch n := n.(type) {
	case *op.Filter, *op.Sample:
		input := n.Inputs()[0]
		return append(boundedInputs(input), input)
	case *op.Project, *op.Aggregate, *op.Window, *op.Sort, *op.Limit, *op.Unnest, *op.Barrier:
		return n.Inputs()
	case *op.Join:
		switch n.Kind {
		case op.InnerJoin:
			return n.Inputs()
		case op.FullJoin:
			return nil
		default:
			return []op.Node{n.Left}
		}
	default:
		return nil
	}
}
