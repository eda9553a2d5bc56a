package sql

import (
	"slices"

	"github.com/wayang/wayang/operators"
)

// Within returns the rows with leave to estimate their aggregates.
func (r Relation) Within(bound operators.ErrorBound) Relation {
	node := operators.NewApproximate(r.Node, columnsOf(r.Fields), bound)
	fields := slices.Clone(r.Fields)
	for i, column := range node.Columns() {
		fields[i].Column = column
	}
	return Relation{node, fields}
}

// marginCall binds margin(x). It insists on an aggregate, since a column's margin would be that of an exact value, 0,
// even if an earlier step had estimated it.
func (s *scope) marginCall(c *call) operators.Expr {
	if len(c.args) != 1 {
		return s.errorf(c.at, "%s takes one aggregate, as in margin(sum(amount))", c.written)
	}
	arg := s.expr(c.args[0])
	if s.err != nil {
		return null()
	}
	read := operators.ColumnsOf(arg)
	isRead := func(a aggregate) bool { return read.Has(a.Column) }
	if s.block == nil || !slices.ContainsFunc(s.block.aggregates, isRead) {
		return s.errorf(c.args[0].Start(), "%s needs an aggregate, as in margin(sum(amount))", c.written)
	}
	return s.apply(c.at, operators.Margin, arg)
}
