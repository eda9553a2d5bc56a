package sql

import (
	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
)

// timeShorthands returns the definitions of the rarer functions of dates and times.
func timeShorthands() map[string]string {
	return map[string]string{
		"make_timestamptz(_, _, _, _, _, _)": "make_timestamp($1, $2, $3, $4, $5, $6)::timestamptz",

		"date_add(_, _)":    "$1 + $2",
		"datediff(_, _, _)": "date_diff($1, $2, $3)",
		"epoch(_)":          "date_part('epoch', $1)",
		"epoch_us(_)":       "(floor(extract(epoch FROM $1) * 1000000))::bigint",
		"epoch_ns(_)":       "(extract(epoch FROM $1) * 1000000000)::bigint",
		"dayname(_)":        "to_char($1, 'FMDay')",
		"monthname(_)":      "to_char($1, 'FMMonth')",
	}
}

// timeCast binds a cast to a date, a time, a timestamp or an interval, with the type's fields and precision.
func (s *scope) timeCast(e *syntax.Expr, value operators.Expr) operators.Expr {
	to, at, try := e.Type, min(e.At, e.Args[0].At), e.Kind == syntax.TryCast
	if e.Args[0].Kind == syntax.String && to.Fields.Last != "" {
		value = s.intervalInFields(at, e.Args[0].Text, to.Fields, try)
	}
	value = s.convert(at, value, to.Type, try)
	if unit := to.Fields.Last; unit != "" && unit != "second" {
		value = s.truncatedInterval(at, value, unit)
	}
	if to.Rounds {
		value = s.roundedSeconds(at, value, int64(to.SecondDigits))
	}
	return value
}

func (s *scope) intervalInFields(at int, written string, fields scalar.IntervalFields, try bool) operators.Expr {
	span, err := fields.Parse(written)
	if err == nil {
		return &operators.Literal{Of: operators.Interval, Value: span}
	}
	if !try {
		s.check(at, err)
	}
	return operators.NullOf(operators.Interval)
}

// constantInterval finds a literal, which must stay one: the offset of a frame cannot be a call.
func constantInterval(e operators.Expr) (span scalar.Interval, ok bool) {
	if literal, isLiteral := e.(*operators.Literal); isLiteral {
		span, ok = literal.Value.(scalar.Interval)
	}
	return span, ok
}

func (s *scope) truncatedInterval(at int, value operators.Expr, unit string) operators.Expr {
	if span, ok := constantInterval(value); ok {
		return &operators.Literal{Of: operators.Interval, Value: span.Truncate(unit)}
	}
	return s.apply(at, "date_trunc", text(unit), value)
}

func (s *scope) roundedSeconds(at int, value operators.Expr, digits int64) operators.Expr {
	if span, ok := constantInterval(value); ok {
		rounded, err := span.Round(digits)
		s.check(at, err)
		return &operators.Literal{Of: operators.Interval, Value: rounded}
	}
	return s.apply(at, operators.RoundSeconds, value, operators.Int(digits))
}

// localTime returns what the clocks of the time zone show at an instant.
func (s *scope) localTime(at int, instant int64) int64 {
	if s.TimeZone == "" {
		return instant
	}
	zone, err := scalar.LoadZone(s.TimeZone)
	s.check(at, err)
	return instant + zone.OffsetAt(instant)
}

// extracted gives a field such as the year as a NUMERIC where it may be infinite, and otherwise as the faster DECIMAL.
func (s *scope) extracted(at int, e operators.Expr) operators.Expr {
	if !operators.ExtractsGrowingField(e) {
		return e
	}
	moment := e.Operands()[1]
	mayBeInfinite := s.InfiniteTimes
	if constant, ok := moment.(*operators.Literal); ok {
		value, _ := constant.Value.(int64)
		mayBeInfinite = constant.Of.IsInfinite(value)
	}
	if !mayBeInfinite {
		return e
	}
	return s.withInfinities(at, e, operators.AnyDecimal)
}

// withInfinities converts the result of extract to a type that has infinities, as the year of an infinite date is.
func (s *scope) withInfinities(at int, extracted operators.Expr, to operators.Type) operators.Expr {
	finite := s.convert(at, extracted, to, false)
	if !operators.ExtractsGrowingField(extracted) {
		return finite
	}
	moment := extracted.Operands()[1]
	epoch := &operators.Literal{Of: moment.Type(), Value: int64(0)}
	constant := func(text string) operators.Expr {
		value, err := operators.ParseValue(to, text)
		s.check(at, err)
		return &operators.Literal{Of: to, Value: value}
	}
	return &operators.Case{
		Whens: []operators.When{
			{Condition: s.apply(at, "isfinite", moment), Then: finite},
			{Condition: operators.Predicate(operators.Greater, moment, epoch), Then: constant("Infinity")},
			{Condition: operators.Predicate(operators.Less, moment, epoch), Then: constant("-Infinity")},
		},
		Else: operators.NullOf(to),
	}
}
