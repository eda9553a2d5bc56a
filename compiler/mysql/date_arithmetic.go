package mysql

import (
	"strings"

	"github.com/wayang/wayang/compiler/mysql/internal/kernel"
	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
)

func dateArithmeticRules() map[string]body {
	return map[string]body{
		"date_add(any, any, text)":                addInterval(1),
		"date_sub(any, any, text)":                addInterval(-1),
		"addtime(any, any)":                       addTime(1),
		"subtime(any, any)":                       addTime(-1),
		"timestamp(datetime, any)":                addTime(1),
		"datediff(date, date)":                    defined("$1 - $2"),
		"timediff(any, any)":                      subtractTimes,
		"timestampdiff(text, datetime, datetime)": countUnits,
		"frame interval(any, text)": func(b *builder, args []value) value {
			return b.interval(args[0], args[1]).value
		},
	}
}

// interval is an amount of some unit. Its places are those of its seconds.
type interval struct {
	value
	hasClock, hasMonths bool
}

func (b *builder) interval(amount, unitName value) interval {
	unit, _ := constantAs[string](b, unitName)
	length, isSimple := kernel.UnitLength(unit)
	one := plain(&operators.Literal{Of: operators.Interval, Value: length})
	var span value
	places := 0
	switch {
	case unit == "second" && amount.class() != integerClass:
		amount, places = b.secondsOf(amount)
		span = b.sql("INTERVAL '1 microsecond' * trunc($1 * 1000000)::bigint", amount)
	case isSimple:
		span = b.sql("$1 * $2", one, b.integer(amount))
	case kernel.FieldsOfUnit(unit) != nil:
		span = b.kernel("text as interval", b.text(amount), unitName)
	default:
		span = b.errorf("%q is not a unit of time", unit)
	}
	if strings.HasSuffix(unit, "microsecond") {
		places = mostFraction
	}
	hasMonths := length.Months != 0 || unit == "year_month"
	return interval{b.folded(span).showing(places), !hasMonths && length.Days == 0, hasMonths}
}

// addInterval keeps a date a date if the unit allows, and text text.
func addInterval(sign int) body {
	return func(b *builder, args []value) value {
		v, by := args[0], b.interval(args[1], args[2])
		if sign < 0 {
			by.Expr = b.folded(b.call(operators.Negate, by.value)).Expr
		}
		switch class := v.class(); {
		case class == dateClass && !by.hasClock:
			return b.withinYears(b.sql("($1 + $2)::date", v, by.value), by.value)
		case class.hasDate():
			return b.withinYears(b.sql("$1 + $2", b.datetime(v), by.value), by.value).showing(max(v.places, by.places))
		case class == timeClass && by.hasClock:
			micros := b.sql("$1 + $2", b.micros(b.time(v)), b.micros(by.value))
			valid := b.sql("CASE WHEN abs($1) <= 3020399000000 THEN $1 END", micros)
			return b.kernel("micros as time", valid).showing(max(v.places, by.places))
		case class == timeClass:
			return b.unsupported("adding days or months to a TIME")
		default:
			text, _ := b.datetimeText(v)
			hasClock := b.number(plain(operators.Bool(by.hasClock)))
			sum := b.kernel("date_add of text", text, by.value, hasClock, textValue(b.zone()))
			sum.spellsTime = true
			return sum
		}
	}
}

// withinYears makes NULL of a date or datetime that an interval has moved outside the years 1 to 9999.
func (b *builder) withinYears(moved, by value) value {
	bound := func(day int64) value {
		if moved.class() == datetimeClass {
			day *= scalar.MicrosPerDay
		}
		return plain(&operators.Literal{Of: moved.Type(), Value: day})
	}
	// LEAST and GREATEST turn NULL into the bound too, and need the value only once.
	span, isKnown := constantAs[operators.Span](b, by)
	if !isKnown || span.Months > 0 || span.Days > 0 || span.Micros > 0 {
		moved = b.sql("nullif(least($1, $2), $2)", moved, bound(kernel.LastDay+1))
	}
	if !isKnown || span.Months < 0 || span.Days < 0 || span.Micros < 0 {
		moved = b.sql("nullif(greatest($1, $2), $2)", moved, bound(kernel.FirstDay-1))
	}
	return b.folded(moved)
}

func addTime(sign int) body {
	return func(b *builder, args []value) value {
		v, class := args[0], args[0].class()
		if !class.isTemporal() {
			return b.kernel("addtime of text", b.text(v), b.text(args[1]), intValue(sign))
		}
		by := b.time(args[1])
		places := max(v.places, by.places)
		if args[1].class() != timeClass { // a datetime is no amount of time, so it gives NULL
			by = b.kernel("timediff of text", b.text(args[1]), textValue("0"))
		}
		by = b.folded(b.sql("$1 * $2", by, intValue(sign)))
		if class == timeClass {
			return b.kernel("micros as time", b.micros(b.sql("$1 + $2", b.time(v), by))).showing(places)
		}
		return b.withinYears(b.sql("$1 + $2", b.datetime(v), by), by).showing(places)
	}
}

// subtractTimes gives NULL unless both values have a date, or neither has.
func subtractTimes(b *builder, args []value) value {
	places := max(b.time(args[0]).places, b.time(args[1]).places)
	if args[0].class().hasDate() && args[0].class() == args[1].class() {
		difference := b.sql("$1 - $2", b.datetime(args[0]), b.datetime(args[1]))
		return b.kernel("micros as time", b.micros(difference)).showing(places)
	}
	if hasClass(args, dateClass) {
		return b.unsupported("TIMEDIFF of a DATE and another type")
	}
	return b.kernel("timediff of text", each(args, b.text)...).showing(places)
}

// countUnits counts the whole units from one datetime to another.
func countUnits(b *builder, args []value) value {
	unit, _ := constantAs[string](b, args[0])
	length, isSimple := kernel.UnitLength(unit)
	switch {
	case !isSimple:
		return b.errorf("%q is not a unit of time", unit)
	case length.Months != 0:
		return b.sql("$1 / $2", b.kernel("months between", args[1], args[2]), intValue(int64(length.Months)))
	default:
		micros := b.micros(b.sql("$2 - $1", args[1], args[2]))
		return b.sql("$1 / $2", micros, intValue(length.Micros+int64(length.Days)*scalar.MicrosPerDay))
	}
}
