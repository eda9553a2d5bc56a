package rewrite

import (
	"slices"

	"github.com/wayang/wayang/internal/compute/eval"
	op "github.com/wayang/wayang/operators"
)

// unwrapCast moves a cast from the first operand of a comparison onto the literals that it is compared with, so that
// an index or a file's statistics can serve it.
//
//	day::TIMESTAMP < TIMESTAMP '2026-01-01 12:00'   →   day <= DATE '2026-01-01'
//
// The cast must keep values apart and in order. A literal that falls between two values of the narrower type is
// replaced by either neighbour, and the operator says on which side that lies.
func unwrapCast(e *op.Call) op.Expr {
	if ranges, ok := compareByYearRange(e); ok {
		return ranges
	}
	if ranges, ok := compareByPeriodRange(e); ok {
		return ranges
	}
	cast, ok := e.Args[0].(*op.Cast)
	if !ok || !lossless(cast.Arg.Type(), cast.To) || !allLiterals(e.Args[1:]) {
		return e
	}
	f, args := e.Func, slices.Clone(e.Args)
	args[0] = cast.Arg
	for i, arg := range e.Args[1:] {
		neighbour, side, ok := narrowLiteral(arg.(*op.Literal), cast.Arg.Type())
		if side != 0 {
			f = besideNeighbour(f, side)
		}
		if !ok || f == "" || side != 0 && cast.To.Kind == op.KindText { // a text that was cut is no neighbour
			return e
		}
		args[i+1] = neighbour
	}
	return unwrapCast(op.Predicate(f, args...))
}

// exactDigits is how many decimal digits a DOUBLE always keeps.
const exactDigits = 15

func lossless(from, to op.Type) bool {
	if to.Kind == op.KindDouble && (from.Kind == op.KindBigInt || from.Precision > exactDigits) {
		return false
	}
	if from.Length() > 0 && to.Equal(op.AnyChar) {
		return true
	}
	return from.Kind != op.KindNull && op.Widens(from, to)
}

// narrowLiteral returns a value of type t next to the literal, and how it compares with the literal.
func narrowLiteral(literal *op.Literal, t op.Type) (neighbour *op.Literal, side int, ok bool) {
	if literal.Value == nil {
		return op.NullOf(t), 0, true
	}
	neighbour, ok = fold(&op.Cast{Arg: literal, To: t}).(*op.Literal)
	if !ok {
		return nil, 0, false
	}
	back, ok := fold(&op.Cast{Arg: neighbour, To: literal.Of}).(*op.Literal)
	if !ok {
		return nil, 0, false
	}
	return neighbour, eval.Compare(literal.Of, back.Value, literal.Value), true
}

// besideNeighbour returns the comparison with a literal's lower or upper neighbour that means f, or "".
func besideNeighbour(f op.Func, side int) op.Func {
	below, above := f == op.Less || f == op.LessOrEqual, f == op.Greater || f == op.GreaterOrEqual
	switch {
	case below && side < 0:
		return op.LessOrEqual
	case below:
		return op.Less
	case above && side < 0:
		return op.Greater
	case above:
		return op.GreaterOrEqual
	default:
		return ""
	}
}
