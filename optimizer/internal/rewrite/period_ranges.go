package rewrite

import (
	"github.com/wayang/wayang/internal/base/scalar"
	op "github.com/wayang/wayang/operators"
)

// compareByPeriodRange is [compareByYearRange] for the day of a timestamp, and for a timestamp that is truncated.
//
//	at::DATE = DATE '2026-02-03'   →   at >= TIMESTAMP '2026-02-03' AND at < TIMESTAMP '2026-02-04'
func compareByPeriodRange(e *op.Call) (op.Expr, bool) {
	moment, length, ok := periodOf(e.Args[0])
	if !ok || e.Func == op.NotDistinct || len(e.Args) != 2 {
		return nil, false
	}
	literal, ok := e.Args[1].(*op.Literal)
	if !ok || literal.Value == nil {
		return nil, false
	}
	start, ok := fold(&op.Cast{Arg: literal, To: moment.Type()}).(*op.Literal)
	if !ok || !op.Same(fold(withMoment(e.Args[0], start)), literal) { // no period starts there
		return nil, false
	}
	first := start.Value.(int64)
	next, err := scalar.AddInterval(first, length)
	if err != nil || scalar.DateOf(first) < scalar.DaysFromCivil(1, 1, 1) ||
		scalar.DateOf(next) > scalar.DaysFromCivil(lastYear, 12, 31) {
		return nil, false
	}
	return compareWithPeriod(e.Func, moment, start, &op.Literal{Of: moment.Type(), Value: next}), true
}

var periodLengths = map[string]scalar.Interval{
	"hour": {Micros: scalar.MicrosPerHour}, "day": {Days: 1}, "week": {Days: 7},
	"month": {Months: 1}, "quarter": {Months: 3}, "year": {Months: 12},
}

// periodOf returns the timestamp column that e cuts to the start of a period, and that period's length.
func periodOf(e op.Expr) (moment op.Expr, length scalar.Interval, ok bool) {
	if cast, isCast := e.(*op.Cast); isCast && cast.To.Kind == op.KindDate {
		moment, length = cast.Arg, periodLengths["day"]
	}
	if args, truncates := op.AsCall(e, "date_trunc"); truncates && len(args) == 2 && allLiterals(args[:1]) {
		unit, _ := args[0].(*op.Literal).Value.(string)
		moment, length = args[1], periodLengths[scalar.TimeUnit(unit)]
	}
	_, isColumn := moment.(*op.Ref)
	if !isColumn || length == (scalar.Interval{}) {
		return nil, length, false
	}
	return moment, length, moment.Type().IsInstant() && moment.Type().IsTimestamp()
}

// withMoment returns what [periodOf] took apart, for another timestamp.
func withMoment(e, moment op.Expr) op.Expr {
	operands := e.Operands()
	return e.WithOperands(append(operands[:len(operands)-1:len(operands)-1], moment))
}
