package optimizer

import (
	"slices"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/optimizer/internal/cost"
	"github.com/wayang/wayang/optimizer/internal/enumerate"
)

// piecesOf returns the operators of a composite's expansion. The last is its root.
func (p *planner) piecesOf(n operators.Composite) []operators.Node {
	if p.pieces[n] == nil {
		p.pieces[n] = cost.Pieces(n)
		p.work += len(p.pieces[n])
	}
	return p.pieces[n]
}

// expands reports whether a platform that accepts n does so only as its expansion.
func (p *planner) expands(platform int, n operators.Node) bool {
	_, composite := n.(operators.Composite)
	return composite && p.verdict(platform, n) != nil
}

// costOn returns the cost of a node on a platform that accepts it.
func (p *planner) costOn(platform int, n operators.Node) float64 {
	if p.expands(platform, n) {
		return p.sites[platform].Nodes(p.piecesOf(n.(operators.Composite)))
	}
	return p.sites[platform].Node(n) + p.riskOfHint(platform, n)
}

// expand replaces each composite operator that its platform has no form for with its expansion, on that platform. An
// expansion may share rows between its pieces, so the moves are chosen again.
func (p *planner) expand(pl *placement) (*placement, error) {
	expands := func(n operators.Node) bool { return p.expands(pl.platformOf(n), n) }
	if !slices.ContainsFunc(pl.Nodes, expands) {
		return pl, nil
	}
	return p.place(operators.Transform(pl.Roots, func(original, rebuilt operators.Node) operators.Node {
		if isOutput(original) {
			return rebuilt
		}
		// Each node is copied, so that it can be tied to the platform that was chosen for it.
		platform, pieces := pl.platformOf(original), []operators.Node{operators.WithNotes(rebuilt, rebuilt.Notes())}
		if expands(original) {
			pieces = cost.Pieces(rebuilt.(operators.Composite))
		}
		root := pieces[len(pieces)-1]
		p.equate(root, original)
		for _, piece := range pieces {
			p.inflated[piece] = []enumerate.Alternative{{Platform: platform, Cost: p.sites[platform].Node(piece)}}
		}
		return root
	}))
}
