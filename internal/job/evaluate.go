package job

import (
	"context"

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
	e := evaluation{ctx: c.ctx, values: map[operators.ColumnID]operators.Expr{}}
	if !e.add(output.Input) {
		return nil, nil, false
	}
	for _, column := range output.Cols {
		row = append(row, e.values[column.ID].(*operators.Literal).Value)
	}
	return operators.FieldsOf(rows.Columns()), row, true
}

// mostEvaluatedBytes bounds the texts and lists of an evaluation, which no budget counts.
const mostEvaluatedBytes = 16 << 10

// evaluation holds a literal for each column that has been computed.
type evaluation struct {
	ctx    context.Context
	values map[operators.ColumnID]operators.Expr
	bytes  int
}

// add computes the columns of a node, if the node is projections of the one empty row.
func (e *evaluation) add(n operators.Node) bool {
	switch n := n.(type) {
	case *operators.Values:
		return len(n.Rows) == 1 && len(n.Cols) == 0
	case *operators.Project:
		ok := e.add(n.Input)
		for i := 0; i < len(n.Items) && ok; i++ {
			ok = e.addItem(n.Items[i])
		}
		return ok
	default:
		return false
	}
}

func (e *evaluation) addItem(item operators.Item) bool {
	if operators.Volatile(item.Expr) || e.ctx.Err() != nil {
		return false
	}
	value, err := eval.SmallConstant(operators.Substitute(item.Expr, e.values))
	if err != nil {
		return false
	}
	e.values[item.Column.ID] = &operators.Literal{Of: item.Column.Type, Value: value}
	e.bytes += len(operators.FormatValue(item.Column.Type, value))
	return e.bytes <= mostEvaluatedBytes
}
