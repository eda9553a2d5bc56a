package rewrite

import (
	"slices"

	op "github.com/wayang/wayang/operators"
)

// detectAntiJoin turns a left join into an anti join if a term keeps only its padded rows. It returns the new node and
// the other terms, or nil.
//
//	Filter b.k IS NULL                Project [a.k, b.k = NULL]
//	  Join left on a.k = b.k     →      Join anti on a.k = b.k
func (p *pusher) detectAntiJoin(n *op.Join, terms []*term) (op.Node, []*term) {
	if n.Kind != op.LeftJoin {
		return nil, nil
	}
	for i, t := range terms {
		args, ok := op.AsCall(t.expr, op.IsNull)
		if !ok || t.notes.Pin != n.Pin {
			continue
		}
		ref, ok := args[0].(*op.Ref)
		if !ok || !p.analysis.Columns(n.Right).Has(ref.Column) {
			continue
		}
		if op.RejectedNulls(n.On).Has(ref.Column) || p.analysis.NotNull(n.Right).Has(ref.Column) {
			anti := &op.Join{Meta: withoutRows(n.Meta), Kind: op.AntiJoin, Left: n.Left, Right: n.Right, On: n.On}
			return padded(anti, n.Right.Columns(), n.Helping()), slices.Delete(terms, i, i+1)
		}
	}
	return nil, nil
}
