package sql

import (
	"slices"

	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/operators"
)

// The standard's definition of OVERLAPS, for periods from $1 to $2 and from $3 to $4 whose ends are in order.
const (
	periodsOverlap = "$1 > $3 AND NOT ($1 >= $4 AND $2 >= $4) OR $3 > $1 AND NOT ($3 >= $2 AND $4 >= $2) " +
		"OR $1 = $3 AND ($2 <> $4 OR $2 = $4)"
	periodStart = "least($1, $2)"
	periodEnd   = "CASE WHEN $1 IS NOT NULL AND $2 IS NOT NULL THEN greatest($1, $2) END"
)

// overlaps binds (start, end) OVERLAPS (start, end). An interval may stand for an end.
func (s *scope) overlaps(e *syntax.Expr) operators.Expr {
	var ends []*syntax.Expr
	for _, period := range e.Args {
		if period.Kind != syntax.Row || len(period.Args) != 2 {
			return s.errorf(period.Start(), "%w: each side of OVERLAPS is a start and an end in parentheses", ErrSyntax)
		}
		bounds := slices.Clone(period.Args)
		if s.steady(period, true)[1].Type().Kind == operators.KindInterval {
			bounds[1] = s.expand(e.At, "$1 + $2", bounds)
		}
		ends = append(ends, s.expand(e.At, periodStart, bounds), s.expand(e.At, periodEnd, bounds))
	}
	return s.expr(s.expand(e.At, periodsOverlap, ends))
}
