package sql

import (
	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/operators"
)

var mathShorthands = map[string]string{
	"|/(_)":  "sqrt($1)",
	"||/(_)": "cbrt($1)",
	"@(_)":   "abs($1)",
	"~(_)":   "$1 # -1",
}

// places returns the number of digits for round or trunc, as a literal if it is constant. A DECIMAL that is rounded
// to a known number of digits stays a DECIMAL.
func (s *scope) places(at int, count operators.Expr) operators.Expr {
	count = s.coerce(at, count, operators.BigInt, "the number of digits")
	if s.inference.occursIn(count) {
		return sampleOf(operators.BigInt)
	}
	constant, ok := fold(count)
	if !ok {
		return count
	}
	return constant
}

// fitted binds a cast to a NUMERIC(p, s) of more digits than a DECIMAL has.
func (s *scope) fitted(cast *syntax.Expr, value operators.Expr) operators.Expr {
	if cast.Kind == syntax.TryCast {
		return s.unsupported(cast.At, "TRY_CAST to a NUMERIC of over 38 digits")
	}
	number := s.convert(cast.At, value, operators.AnyDecimal, false)
	digits, places := operators.Int(int64(cast.Type.Digits)), operators.Int(int64(cast.Type.Places))
	return s.apply(cast.At, operators.FitNumeric, number, digits, places)
}
