package eval

import (
	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
)

// clockFields reads microseconds. Seconds and milliseconds differ from microseconds only in their decimal scale.
var clockFields = map[string]func(micros int64) int64{
	"microsecond": microsOfMinute, "millisecond": microsOfMinute, "second": microsOfMinute,
	"minute": func(micros int64) int64 { return micros / scalar.MicrosPerMinute % 60 },
	"hour":   func(micros int64) int64 { return micros / scalar.MicrosPerHour },
}

func microsOfMinute(micros int64) int64 { return micros % scalar.MicrosPerMinute }

var dateFields = map[string]func(day int64) int64{
	"day":        dayOfMonth,
	"month":      monthOf,
	"quarter":    func(day int64) int64 { return (monthOf(day) + 2) / 3 },
	"year":       func(day int64) int64 { return skippingZero(yearOf(day)) },
	"decade":     func(day int64) int64 { return floorTo(yearOf(day), 10) / 10 },
	"century":    func(day int64) int64 { return skippingZero(floorTo(yearOf(day)+99, 100) / 100) },
	"millennium": func(day int64) int64 { return skippingZero(floorTo(yearOf(day)+999, 1000) / 1000) },
	"doy":        dayOfYear,
	"dow":        func(day int64) int64 { return isoWeekday(day) % 7 },
	"isodow":     isoWeekday,
	"week":       isoWeek,
	"julian":     func(day int64) int64 { return day - scalar.FirstDay },
	"timezone":   zero, "timezone_hour": zero, "timezone_minute": zero, // every instant is shown in UTC
	"isoyear": func(day int64) int64 { return skippingZero(yearOf(thursdayOf(day))) },
}

var intervalFields = map[string]func(x scalar.Interval) int64{
	"day":        func(x scalar.Interval) int64 { return int64(x.Days) },
	"month":      func(x scalar.Interval) int64 { return int64(x.Months % 12) },
	"quarter":    func(x scalar.Interval) int64 { return int64(x.Months%12/3 + 1) },
	"year":       func(x scalar.Interval) int64 { return int64(x.Months / 12) },
	"decade":     func(x scalar.Interval) int64 { return int64(x.Months / 120) },
	"century":    func(x scalar.Interval) int64 { return int64(x.Months / 1200) },
	"millennium": func(x scalar.Interval) int64 { return int64(x.Months / 12000) },
}

// yearOf counts 1 BC as the year 0.
func yearOf(day int64) int64 {
	year, _, _ := scalar.CivilFromDays(day)
	return int64(year)
}

func monthOf(day int64) int64 {
	_, month, _ := scalar.CivilFromDays(day)
	return int64(month)
}

func dayOfMonth(day int64) int64 {
	_, _, ofMonth := scalar.CivilFromDays(day)
	return int64(ofMonth)
}

func newYear(year int64) int64  { return scalar.DaysFromCivil(int(year), 1, 1) }
func dayOfYear(day int64) int64 { return day - newYear(yearOf(day)) + 1 }

// skippingZero numbers years and centuries as historians do, with -1 just before 1.
func skippingZero(n int64) int64 { return n - int64(bit(n <= 0)) }

func floorTo(n, unit int64) int64 {
	_, excess := scalar.FloorDiv(n, unit)
	return n - excess
}

// isoWeekday is 1 for Monday. Day 0 was a Thursday.
func isoWeekday(day int64) int64 { return day + 3 - floorTo(day+3, 7) + 1 }

// An ISO week belongs to the year of its Thursday.
func thursdayOf(day int64) int64 { return floorTo(day+3, 7) }
func isoWeek(day int64) int64    { return (dayOfYear(thursdayOf(day)) + 6) / 7 }

// byUnit plans a function whose first argument names a unit. The kernel sees only the others.
func byUnit(call *operators.Call, plan func(unit string, of operators.Kind) kernel) kernel {
	unit, _ := literalOf[string](call.Args[0])
	inner := plan(unit, call.Args[1].Type().Kind)
	return func(f *frame) error {
		f.args = f.args[1:]
		return inner(f)
	}
}

func extract(call *operators.Call) kernel {
	atInfinity := errNull
	if operators.ExtractsGrowingField(call) {
		unit, _ := literalOf[string](call.Args[0])
		atInfinity = scalar.ErrOutOfRange.Errorf(
			"the %s of an infinite date or timestamp is not a %s; date_part gives Infinity", unit, call.Result)
	}
	return failingAtInfinity(atInfinity, byUnit(call, extractFinite))
}

func extractFinite(unit string, of operators.Kind) kernel {
	ofClock, ofDate := clockFields[unit], dateFields[unit]
	switch {
	case unit == "epoch":
		return extractEpoch(of)
	case of == operators.KindNanoTimestamp, of == operators.KindNanoTimestampTZ:
		return total(nanosOfMinute)
	case of == operators.KindDate:
		return total(ofDate)
	case of == operators.KindTime:
		return total(ofClock)
	case of == operators.KindInterval && ofClock != nil:
		return total(func(x scalar.Interval) int64 { return ofClock(x.Micros) })
	case of == operators.KindInterval:
		return total(intervalFields[unit])
	case ofClock != nil:
		return total(func(timestamp int64) int64 { return ofClock(clockOf(timestamp)) })
	default:
		return total(func(timestamp int64) int64 { return ofDate(dayOf(timestamp)) })
	}
}

func extractEpoch(of operators.Kind) kernel {
	switch of {
	case operators.KindDate:
		return total(func(day int64) scalar.Int128 { return scalar.Mul64(day, scalar.MicrosPerDay) })
	case operators.KindInterval:
		const beyondTwelveMonths = (365.25 - 360) * scalar.MicrosPerDay
		return total(func(x scalar.Interval) scalar.Int128 {
			return x.Length().Add(scalar.Mul64(int64(x.Months/12), beyondTwelveMonths))
		})
	default:
		return unchanged
	}
}
