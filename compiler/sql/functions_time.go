package sql

import (
	"math"
	"strings"

	"github.com/wayang/wayang/compiler/sql/internal/syntax"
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
		"dayname(_)":        "to_char($1, 'FMDay')",
		"monthname(_)":      "to_char($1, 'FMMonth')",
	}
}

// relativeTimes defines the words that a cast reads by the job's clock.
var relativeTimes = map[string]string{
	"now": "current_timestamp", "today": "current_date", "tomorrow": "current_date + 1", "yesterday": "current_date - 1",
}

// timeCast binds a cast to a date, a time, a timestamp or an interval, with the type's fields and precision.
func (s *scope) timeCast(e *syntax.Expr, value operators.Expr) operators.Expr {
	to, at, try := e.Type, min(e.At, e.Args[0].At), e.Kind == syntax.TryCast
	if e.Args[0].Kind == syntax.String {
		written := e.Args[0].Text
		definition := relativeTimes[strings.ToLower(strings.TrimSpace(written))]
		if to.Fields.Last != "" {
			value = s.intervalInFields(at, written, to.Fields, try)
		} else if definition != "" && to.Kind != operators.KindInterval {
			value = s.expr(s.expand(at, definition, nil))
		}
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

// datePart converts the result of extract to a DOUBLE, which unlike a DECIMAL holds the year of an infinite date.
func (s *scope) datePart(at int, extracted operators.Expr) operators.Expr {
	finite := s.convert(at, extracted, operators.Double, false)
	if !operators.ExtractsGrowingField(extracted) {
		return finite
	}
	moment := extracted.Operands()[1]
	epoch := &operators.Literal{Of: moment.Type(), Value: int64(0)}
	infinity := func(sign int) operators.Expr { return &operators.Literal{Of: operators.Double, Value: math.Inf(sign)} }
	return &operators.Case{
		Whens: []operators.When{
			{Condition: s.apply(at, "isfinite", moment), Then: finite},
			{Condition: operators.Predicate(operators.Greater, moment, epoch), Then: infinity(1)},
			{Condition: operators.Predicate(operators.Less, moment, epoch), Then: infinity(-1)},
		},
		Else: operators.NullOf(operators.Double),
	}
}

// withInfiniteConstants turns the year, or a like field, of an infinite constant into a NUMERIC infinity.
func withInfiniteConstants(e operators.Expr) operators.Expr {
	if !operators.ExtractsGrowingField(e) {
		return e
	}
	constant, ok := e.Operands()[1].(*operators.Literal)
	if !ok {
		return e
	}
	switch value, _ := constant.Value.(int64); {
	case !constant.Of.IsInfinite(value):
		return e
	case value > 0:
		return &operators.Literal{Of: operators.AnyDecimal, Value: "Infinity"}
	default:
		return &operators.Literal{Of: operators.AnyDecimal, Value: "-Infinity"}
	}
}
