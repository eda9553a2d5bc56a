package flink

import (
	"errors"
	"fmt"
	"slices"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/sqlgen"
)

var unitMicros = map[string]int64{
	"microsecond": 1, "millisecond": 1000, "second": scalar.MicrosPerSecond, "minute": scalar.MicrosPerMinute,
	"hour": scalar.MicrosPerHour, "day": scalar.MicrosPerDay,
}

func timeArithmetic(c sqlgen.Call) (string, error) {
	adds := c.Func == operators.Add
	if !adds && c.Func != operators.Subtract {
		return "", noFormFor(c.Args[0].Type)
	}
	switch a, b := c.Args[0].Type, c.Args[1].Type; {
	case a.Kind == operators.KindDate && b.IsInteger():
		if adds {
			return call("add_days", c.Bare()...), nil
		}
		return call("subtract_days", c.Bare()...), nil
	case a.Kind == operators.KindDate && b.Kind == operators.KindDate:
		return call("subtract_dates", c.Bare()...), nil
	case a.Kind == operators.KindDate && b.Kind == operators.KindTime:
		return call("timestamp", c.Bare()...), nil
	case isTimestamp(a) && b.Kind == operators.KindInterval:
		direction := -1
		if adds {
			direction = 1
		}
		return call("add_interval", append(c.Bare(), long(direction))...), nil
	default:
		return "", fmt.Errorf("it has no exact form for %s and %s", a.Kind, b.Kind)
	}
}

func isFinite(c sqlgen.Call) (string, error) {
	if !c.Args[0].Type.IsInstant() {
		return "", noFormFor(c.Args[0].Type)
	}
	return finiteTest(c.Args[0]), nil
}

func finiteTest(moment sqlgen.Term) string {
	if isTimestamp(moment.Type) {
		return call("is_finite_timestamp", moment.Bare())
	}
	return call("is_finite_date", moment.Bare())
}

// nullIfInfinite guards a part of a date or timestamp that an infinite one does not have.
func nullIfInfinite(moment sqlgen.Term, part string) string {
	if !moment.Type.IsInstant() {
		return part
	}
	return "CASE WHEN " + finiteTest(moment) + " THEN " + part + " END"
}

// extract gives a decimal's digits, which for the units up to a second are the same microseconds.
func extract(c sqlgen.Call) (string, error) {
	unit, _ := c.Text(0)
	moment := c.Args[1]
	of, date, time := moment.Type, moment.Bare(), moment.Bare()
	if isTimestamp(of) {
		date, time = call("date_of", date), call("time_of", time)
	}
	switch {
	case of.Kind == operators.KindInterval:
		return "", noFormFor(of)
	case unit == "year":
		return call(unit, date), nil
	case slices.Contains([]string{"quarter", "month", "week", "day", "doy", "dow", "isodow"}, unit):
		return nullIfInfinite(moment, call(unit, date)), nil
	case unit == "hour":
		return nullIfInfinite(moment, call("divide", time, long[int64](scalar.MicrosPerHour))), nil
	case unit == "minute":
		minutes := call("divide", time, long[int64](scalar.MicrosPerMinute))
		return nullIfInfinite(moment, call("modulo", minutes, long(60))), nil
	case unitMicros[unit] > 0:
		return nullIfInfinite(moment, call("modulo", time, long[int64](scalar.MicrosPerMinute))), nil
	case unit == "epoch" && of.Kind == operators.KindDate:
		return call("wide_multiply", call("if_finite", date, date), long[int64](scalar.MicrosPerDay)), nil
	case unit == "epoch" && isTimestamp(of):
		return asDigits(call("if_finite", date, moment.Bare()), c.Result), nil
	case unit == "epoch":
		return asDigits(moment.Bare(), c.Result), nil
	default:
		return "", fmt.Errorf("it has no exact form for the unit %s", unit)
	}
}

func truncateTime(c sqlgen.Call) (string, error) {
	unit, _ := c.Text(0)
	switch {
	case len(c.Args) > 2:
		return "", errors.New("it has no exact form in a time zone")
	case c.Result.Kind == operators.KindInterval:
		return "", noFormFor(c.Result)
	case unitMicros[unit] > 0:
		return call("floor_to", c.Args[1].Bare(), long(unitMicros[unit])), nil
	case slices.Contains([]string{"year", "quarter", "month", "week"}, unit):
		return call("timestamp", call("start_of_"+unit, call("date_of", c.Args[1].Bare())), long(0)), nil
	default:
		return "", fmt.Errorf("it has no exact form for the unit %s", unit)
	}
}
