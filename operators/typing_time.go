package operators

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/internal/base/suggest"
)

var (
	clockUnits    = []string{"microsecond", "millisecond", "second", "minute", "hour"}
	spanUnits     = []string{"day", "month", "quarter", "year", "decade", "century", "millennium"}
	calendarUnits = []string{"week", "dow", "isodow", "doy", "isoyear"}
	zoneUnits     = []string{"timezone", "timezone_hour", "timezone_minute"}
)

// extracts gives a decimal, as PostgreSQL does, so that dividing the result never truncates.
func extracts(args []Expr) ([]Expr, Type, error) {
	if len(args) != 2 {
		return nil, Null, errNoOverload
	}
	if args[1].Type().Kind == KindNull {
		args = []Expr{args[0], NullOf(Timestamp)}
	}
	units := []string{"epoch"}
	if hasNanos(args[1]) {
		return extractsFromNanos(args)
	}
	switch args[1].Type().Kind {
	case KindDate:
		units = slices.Concat(units, spanUnits, calendarUnits, []string{"julian"})
	case KindTimestampTZ:
		units = slices.Concat(units, clockUnits, spanUnits, calendarUnits, zoneUnits)
	case KindTimestamp:
		units = slices.Concat(units, clockUnits, spanUnits, calendarUnits)
	case KindTime:
		units = slices.Concat(units, clockUnits)
	case KindInterval:
		units = slices.Concat(units, clockUnits, spanUnits)
	default:
		return nil, Null, errNoOverload
	}
	unit, err := timeUnit(args[0], args[1].Type(), units)
	result := Decimal(18, 0)
	switch unit.Value {
	case "epoch":
		result = Decimal(24, 6)
	case "second":
		result = Decimal(8, 6)
	case "millisecond":
		result = Decimal(8, 3)
	}
	return []Expr{unit, args[1]}, result, err
}

// nanoFields has the types of the fields that show a timestamp's nanoseconds.
var nanoFields = map[string]Type{
	"epoch": Decimal(27, 9), "second": Decimal(11, 9), "millisecond": Decimal(11, 6), "microsecond": Decimal(11, 3),
	"nanosecond": Decimal(11, 0),
}

func extractsFromNanos(args []Expr) ([]Expr, Type, error) {
	unit, err := timeUnit(args[0], args[1].Type(), slices.Sorted(maps.Keys(nanoFields)))
	if err != nil {
		return extracts([]Expr{args[0], InMicros(args[1])})
	}
	return []Expr{unit, args[1]}, nanoFields[unit.Value.(string)], nil
}

// growingUnits are the fields that are infinite for an infinite date or timestamp. Its other fields are NULL.
var growingUnits = []string{"epoch", "julian", "year", "isoyear", "decade", "century", "millennium"}

// ExtractsGrowingField reports whether e takes from a date or a timestamp a field that grows without end, such as the
// year. That fails for an infinite value, since the result is a DECIMAL.
func ExtractsGrowingField(e Expr) bool {
	args, ok := AsCall(e, Extract)
	if !ok {
		return false
	}
	unit, _ := literalText(args[0])
	return args[1].Type().IsTime() && slices.Contains(growingUnits, unit)
}

// inOrder is [signature] for two arguments.
func inOrder(result, first, second Type) typing { return signature(result, first, second) }

// movesNanos takes a timestamp in nanoseconds and an interval, in the orders that form allows.
func movesNanos(form func(result, first, second Type) typing) typing {
	return func(args []Expr) ([]Expr, Type, error) {
		at := slices.IndexFunc(args, hasNanos)
		if at < 0 {
			return nil, Null, errNoOverload
		}
		t := args[at].Type()
		return form(t, t, Interval)(args)
	}
}

// TruncatedUnits returns the units that date_trunc takes for a type.
func TruncatedUnits(t Type) []string {
	if t.Kind == KindInterval {
		return slices.Concat(clockUnits, spanUnits)
	}
	return slices.Concat(clockUnits, spanUnits, []string{"week"})
}

// timeAsInterval converts a TIME, for the functions that PostgreSQL has only for intervals.
func timeAsInterval(args []Expr, position int) []Expr {
	if position < len(args) && args[position].Type().Kind == KindTime {
		args = slices.Clone(args)
		args[position] = &Cast{Arg: args[position], To: Interval}
	}
	return args
}

func formatsTime(args []Expr) ([]Expr, Type, error) {
	forms := oneOf(signature(Text, Timestamp, Text), signature(Text, TimestampTZ, Text), signature(Text, Interval, Text))
	return forms(timeAsInterval(args, 0))
}

// truncatesTime takes a unit, a time and perhaps a zone. As in PostgreSQL, a date is an instant, and so is any time
// with a zone.
func truncatesTime(args []Expr) ([]Expr, Type, error) {
	args = timeAsInterval(args, 1)
	form := signature(TimestampTZ, Text, TimestampTZ)
	switch {
	case len(args) == 3:
		form = signature(TimestampTZ, Text, TimestampTZ, Text)
	case len(args) == 2 && args[1].Type().Kind == KindTimestamp:
		form = signature(Timestamp, Text, Timestamp)
	case hasKind(args, KindInterval):
		form = signature(Interval, Text, Interval)
	}
	typed, result, err := form(args)
	if err != nil {
		return nil, Null, err
	}
	if _, isConstant := literalText(typed[0]); isConstant {
		typed[0], err = timeUnit(typed[0], result, TruncatedUnits(result))
	}
	return typed, result, err
}

// changesZone takes a TIMESTAMP as a local time. As in PostgreSQL, anything else is an instant, even a date.
func changesZone(args []Expr) ([]Expr, Type, error) {
	zone := Text
	if len(args) == 2 && args[0].Type().Kind == KindInterval {
		zone = Interval
	}
	if len(args) != 2 {
		return nil, Null, errNoOverload
	}
	switch args[1].Type().Kind {
	case KindTimestamp:
		return signature(TimestampTZ, zone, Timestamp)(args)
	case KindNanoTimestamp:
		return signature(NanoTimestampTZ, zone, NanoTimestamp)(args)
	case KindNanoTimestampTZ:
		return signature(NanoTimestamp, zone, NanoTimestampTZ)(args)
	default:
		return signature(Timestamp, zone, TimestampTZ)(args)
	}
}

func timeUnit(e Expr, of Type, units []string) (*Literal, error) {
	unit := NullOf(Text)
	literal, ok := e.(*Literal)
	if !ok || literal.Of.Kind != KindText || literal.Value == nil {
		return unit, fmt.Errorf("the unit must be constant text, such as '%s'", units[1])
	}
	name, _ := literal.Value.(string)
	singular := scalar.TimeUnit(name)
	if !slices.Contains(units, singular) {
		singular = strings.TrimSuffix(singular, "s")
	}
	if !slices.Contains(units, singular) {
		return unit, fmt.Errorf("%s has no unit %q%s", of, name, suggest.Hint(name, units))
	}
	unit.Value = singular
	return unit, nil
}
