package flow

import (
	"slices"

	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/operators"
)

// Among says that a row is of no use unless a column has one of some values, none of which is NULL.
func (s *Scan) Among(column int, values []operators.Value) {
	t := s.columns[column].Type
	values = slices.Clone(values)
	slices.SortFunc(values, func(a, b operators.Value) int { return eval.Compare(t, a, b) })
	bound := s.bound(column, values[0], values[len(values)-1])
	if bound.Min != nil && bound.Max != nil { // then the column's type holds them all
		bound.Values = values
	}
	s.request.Bounds = append(s.request.Bounds, bound)
}
