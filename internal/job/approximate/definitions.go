package approximate

import (
	"slices"

	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/operators"
)

// definitions holds the expression of each column that a projection computes, in terms of the columns below them all.
type definitions map[operators.ColumnID]operators.Expr

func (d definitions) add(project *operators.Project) error {
	const mostParts = 2000 // columns that each read the last one twice would otherwise grow without end
	for _, item := range project.Items {
		if item.Passes() {
			continue
		}
		d[item.Column.ID] = d.expand(item.Expr)
		if operators.Larger(d[item.Column.ID], mostParts) {
			return refusal("an expression is too large to be analyzed")
		}
	}
	return nil
}

// expand returns e over the columns below the projections, with its constants computed. Its subqueries are unchanged.
func (d definitions) expand(e operators.Expr) operators.Expr {
	return operators.Rewrite(operators.Substitute(e, d), fold)
}

func fold(e operators.Expr) operators.Expr {
	varies := func(operand operators.Expr) bool {
		_, isLiteral := operand.(*operators.Literal)
		return !isLiteral
	}
	call, isCall := e.(*operators.Call)
	if len(e.Operands()) == 0 || slices.ContainsFunc(e.Operands(), varies) || isCall && call.Go != nil {
		return e
	}
	value, err := eval.SmallConstant(e)
	if err != nil {
		return e // it may never be evaluated
	}
	return &operators.Literal{Of: e.Type(), Value: value}
}

// appendNew appends e to a list that does not have it, and returns its position.
func appendNew(list *[]operators.Expr, e operators.Expr) int {
	at := slices.IndexFunc(*list, func(other operators.Expr) bool { return operators.Same(e, other) })
	if at >= 0 {
		return at
	}
	*list = append(*list, e)
	return len(*list) - 1
}
