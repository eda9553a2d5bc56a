package pgcatalog

import (
	"slices"

	"github.com/samber/lo"

	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// valuesOf returns at least the values, apart from NULL, that e has in the rows of a node that meet the conditions.
func (n *narrower) valuesOf(
	e operators.Expr, node operators.Node, conditions []operators.Expr,
) ([]operators.Value, bool) {
	if args, ok := operators.AsCall(e, operators.OnlyRow); ok {
		e = args[0]
	}
	columns := operators.ColumnsOf(e).Sorted()
	if len(columns) > 1 || operators.Volatile(e) || e.Type().IsNested() {
		return nil, false
	}
	if len(columns) == 0 {
		value, err := eval.SmallConstant(e)
		return []operators.Value{value}, err == nil
	}
	values, known := n.valuesIn(columns[0], node, conditions)
	if _, isColumn := e.(*operators.Ref); isColumn || !known {
		return values, known
	}
	return applied(e, columns[0], append(values, nil))
}

// applied computes an expression for each of some values of its one column.
func applied(e operators.Expr, column operators.Column, values []operators.Value) ([]operators.Value, bool) {
	projection, err := eval.NewProjection([]operators.Column{column}, []operators.Expr{e})
	if err != nil {
		return nil, false
	}
	var results []operators.Value
	for chunk := range slices.Chunk(values, vector.BatchRows) {
		batch := vector.NewBatch([]operators.Column{column})
		for _, value := range chunk {
			batch.AppendRow([]operators.Value{value})
		}
		computed, err := projection.Eval(batch, nil)
		if err != nil {
			return nil, false
		}
		for i := range chunk {
			results = append(results, computed[0].Value(i))
		}
	}
	return results, true
}

// valuesIn is [narrower.valuesOf] for a column.
func (n *narrower) valuesIn(
	column operators.Column, node operators.Node, conditions []operators.Expr,
) ([]operators.Value, bool) {
	n.steps--
	if n.steps < 0 || column.Type.IsNested() {
		return nil, false
	}
	switch node := node.(type) {
	case *operators.Scan:
		return n.scanned(column, node, conditions)
	case *operators.Values:
		at := operators.IndexOf(node.Cols, column.ID)
		return lo.Map(node.Rows, func(r []operators.Value, _ int) operators.Value { return r[at] }), true
	case *operators.Project:
		item, _ := lo.Find(node.Items, func(item operators.Item) bool { return item.Column.ID == column.ID })
		return n.valuesOf(item.Expr, node.Input, n.passDown(node, node.Input, conditions))
	case *operators.Union:
		return n.united(column, node)
	case *operators.Aggregate:
		for _, call := range node.Calls {
			if call.Column.ID == column.ID && slices.Contains(choosingAggregates, call.Func) {
				return n.valuesOf(call.Args[0], node.Input, nil)
			}
		}
	case *operators.Filter, *operators.Join, *operators.Sort, *operators.Limit, *operators.Window, *operators.Unnest:
	default:
		return nil, false
	}
	for _, input := range node.Inputs() {
		if n.analysis.Columns(input).Has(column) {
			return n.valuesIn(column, input, n.passDown(node, input, conditions))
		}
	}
	return nil, false
}

func (n *narrower) united(column operators.Column, union *operators.Union) (all []operators.Value, known bool) {
	at := operators.IndexOf(union.Cols, column.ID)
	for _, branch := range union.Branches {
		values, known := n.valuesIn(branch.Cols[at], branch.Node, nil)
		if !known {
			return nil, false
		}
		all = append(all, values...)
	}
	return all, true
}

// choosingAggregates give one of their argument's values.
var choosingAggregates = []operators.Func{operators.AnyValue, operators.Min, operators.Max}

func (n *narrower) scanned(
	column operators.Column, scan *operators.Scan, conditions []operators.Expr,
) ([]operators.Value, bool) {
	s := sourceOf(scan)
	if s == nil || min(s.content.grain(), perRelation) >= n.target {
		return nil, false
	}
	if operators.IndexOf(s.outlinedColumns(scan), column.ID) < 0 {
		return nil, false
	}
	position := scan.Fields[operators.IndexOf(scan.Cols, column.ID)]
	outlines, err := s.outlines(n.ctx, []filter{s.filterOf(scan, conditions)})
	values := lo.Map(outlines, func(o outline, _ int) operators.Value { return o.value(scan.Table.Fields[position]) })
	return lo.Uniq(values), err == nil
}
