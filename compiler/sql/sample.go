package sql

import (
	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/operators"
)

// sampled applies TABLESAMPLE. Each row is kept or dropped on its own, whatever the method. With a seed, a hash of the
// row's values decides, which every platform computes alike.
func (s *scope) sampled(r Relation, sample *syntax.Sample) Relation {
	const whole = 100
	s = s.over(nil, "TABLESAMPLE")
	percent, ok := s.constant(sample.Percent, "a sample's percentage", operators.Double).Value.(float64)
	inRange := percent >= 0 && percent <= whole
	if !ok || !inRange {
		s.errorf(sample.Percent.Start(), "a sample's percentage must be from 0 to 100")
	}
	if sample.Seed == nil {
		chance := &operators.Literal{Of: operators.Double, Value: percent / whole}
		at := sample.Percent.At
		r.Node = operators.Where(r.Node, s.apply(at, operators.Less, s.apply(at, "random"), chance))
		return r
	}
	seed, ok := s.constant(sample.Seed, "a sample's seed", operators.BigInt).Value.(int64)
	if !ok {
		s.errorf(sample.Seed.Start(), "a sample's seed cannot be NULL")
	}
	node := &operators.Sample{Input: r.Node, Seed: seed, Count: operators.NoLimit, Fraction: percent / whole}
	for _, column := range r.Columns() {
		if column.Type.Kind != operators.KindUnsupported {
			node.By = append(node.By, column)
		}
	}
	return Relation{node, r.Fields}
}
