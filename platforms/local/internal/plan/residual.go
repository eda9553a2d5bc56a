package plan

import (
	"github.com/wayang/wayang/internal/compute/joincond"
	"github.com/wayang/wayang/internal/compute/pieces"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// hoister moves the parts of a join's condition that read only one side to that side, where they are computed once for
// each row and not for each pair.
type hoister struct {
	sides  joincond.Sides
	inputs map[joincond.Side]*joinInput
}

// hoisted returns the terms without such parts. It leaves alone a term that an index serves.
func hoisted(terms []operators.Expr, left, right *joinInput) []operators.Expr {
	const mostParts = 200
	h := hoister{
		sides:  joincond.Between(operators.MaskOf(left.columns...), operators.MaskOf(right.columns...)),
		inputs: map[joincond.Side]*joinInput{joincond.Left: left, joincond.Right: right},
	}
	changed := make([]operators.Expr, len(terms))
	for i, term := range terms {
		changed[i] = term
		if !operators.Larger(term, mostParts) && !h.sides.Indexable(term) {
			changed[i] = h.hoist(term)
		}
	}
	return changed
}

// hoist leaves a part that may fail where it is guarded, and one that gives text where it need not be held.
func (h hoister) hoist(e operators.Expr) operators.Expr {
	if len(e.Operands()) == 0 {
		return e
	}
	input := h.inputs[h.sides(e)]
	if input != nil && !operators.MayFail(e) && !operators.Volatile(e) && !pieces.Varies(vector.LayoutOf(e.Type())) {
		item := operators.NewItem("operand", e)
		input.operands = append(input.operands, item)
		return item.Column.Ref()
	}
	var operands []operators.Expr
	for _, operand := range e.Operands() {
		operands = append(operands, h.hoist(operand))
	}
	return e.WithOperands(operands)
}
