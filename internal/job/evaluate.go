package job

import (
	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/operators"
)

// Evaluate computes rows that are one row of constant expressions, without a plan or a job. It reports false for any
// other rows, and for a value that fails or is costly: a job then computes it, or says what is wrong.
func (c *Compilation) Evaluate(rows sql.Relation) (fields []operators.Field, row []operators.Value, ok bool) {
	roots, err := c.inTimeZone([]operators.Node{OutputOf(rows, nil)})
	if err != nil {
		return nil, nil, false
	}
	output := roots[0].(*operators.Output)
	values := map[operators.ColumnID]operators.Expr{}
	if !evaluateRow(output.Input, values) {
		return nil, nil, false
	}
	for _, column := range output.Cols {
		row = append(row, values[column.ID].(*operators.Literal).Value)
	}
	return operators.FieldsOf(rows.Columns()), row, true
}

// evaluateRow adds a literal for each column of a node, if the node is projections of one row of values.
func evaluateRow(n operators.Node, values map[operators.ColumnID]operators.Expr) bool {
	switch n := n.(type) {
	case *operators.Values:
		return len(n.Rows) == 1 && len(n.Cols) == 0
	case *operators.Project:
		if !evaluateRow(n.Input, values) {
			return false
		}
		for _, item := range n.Items {
			if operators.Volatile(item.Expr) {
				return false
			}
			value, err := eval.SmallConstant(operators.Substitute(item.Expr, values))
			if err != nil {
				return false
			}
			values[item.Column.ID] = &operators.Literal{Of: item.Column.Type, Value: value}
		}
		return true
	default:
		return false
	}
}
