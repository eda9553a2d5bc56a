package rewrite

import (
	"slices"

	"github.com/wayang/wayang/internal/base/scalar"
	op "github.com/wayang/wayang/operators"
)

// mostListedYears is the longest IN list that becomes ranges.
const mostListedYears = 8

const lastYear = 9998 // SQLite and MySQL have no later start of a year

// compareByYearRange turns a comparison of a year with literals into one of the date itself, so that an index or a
// file's statistics can serve it. The result also holds for an infinite date, whose year no DECIMAL can hold.
//
//	extract(year FROM day) = 2026   →   day >= DATE '2026-01-01' AND day < DATE '2027-01-01'
func compareByYearRange(e *op.Call) (op.Expr, bool) {
	moment, ok := yearOf(e.Args[0])
	if !ok || e.Func == op.NotDistinct || len(e.Args) > 1+mostListedYears {
		return nil, false
	}
	var terms []op.Expr
	for _, arg := range e.Args[1:] {
		start, next, ok := boundsOfYear(arg, moment.Type())
		if !ok {
			return nil, false
		}
		terms = append(terms, compareWithPeriod(e.Func, moment, start, next))
	}
	if len(terms) == 1 {
		return terms[0], true
	}
	return op.Predicate(op.Or, terms...), true
}

// yearOf returns the column whose year e is, perhaps as an integer.
func yearOf(e op.Expr) (op.Expr, bool) {
	if cast, ok := e.(*op.Cast); ok && slices.Contains([]op.Kind{op.KindInteger, op.KindBigInt}, cast.To.Kind) {
		e = cast.Arg
	}
	args, ok := op.AsCall(e, op.Extract)
	if !ok || !op.Same(args[0], &op.Literal{Of: op.Text, Value: "year"}) {
		return nil, false
	}
	_, isColumn := args[1].(*op.Ref)
	return args[1], isColumn && args[1].Type().IsInstant()
}

// boundsOfYear returns the starts of a literal year and of the next, as values of type t.
func boundsOfYear(year op.Expr, t op.Type) (start, next op.Expr, ok bool) {
	literal, ok := year.(*op.Literal)
	if !ok || literal.Value == nil || !literal.Of.IsFixedPoint() {
		return nil, nil, false
	}
	whole, side, ok := narrowLiteral(literal, op.Integer)
	if !ok || side != 0 {
		return nil, nil, false
	}
	number := int(whole.Value.(int64))
	if number < 1 || number > lastYear {
		return nil, nil, false
	}
	newYear := func(year int) op.Expr {
		value := scalar.DaysFromCivil(year, 1, 1)
		if t.IsTimestamp() {
			value *= scalar.MicrosPerDay
		}
		return &op.Literal{Of: t, Value: value}
	}
	return newYear(number), newYear(number + 1), true
}

func compareWithPeriod(f op.Func, moment, start, next op.Expr) op.Expr {
	before := func(bound op.Expr) op.Expr { return op.Predicate(op.Less, moment, bound) }
	from := func(bound op.Expr) op.Expr { return op.Predicate(op.GreaterOrEqual, moment, bound) }
	switch f {
	case op.Less:
		return before(start)
	case op.LessOrEqual:
		return before(next)
	case op.Greater:
		return from(next)
	case op.GreaterOrEqual:
		return from(start)
	case op.NotEqual:
		return op.Predicate(op.Or, before(start), from(next))
	default:
		return op.Predicate(op.And, from(start), before(next))
	}
}
