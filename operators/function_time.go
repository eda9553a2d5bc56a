package operators

import (
	"errors"
	"strings"
)

const (
	// RoundSeconds rounds a time, a timestamp or an interval to a number of digits, as a cast to TIMESTAMP(0) does.
	RoundSeconds Func = "round seconds"
	// ReadISO is a cast from text to a date, a time or a timestamp that takes only the forms of [ParseValue]. A write
	// converts text by it, since nothing says there whether 01/02/03 is in January.
	ReadISO Func = "read ISO text"
	// NearestNanos converts a timestamp to nanoseconds, or to the nearest finite value if it is out of their range.
	NearestNanos Func = "nearest nanoseconds"
	// ExactMicros converts a timestamp to microseconds, or fails if that drops a digit. Its second argument names the
	// column.
	ExactMicros Func = "exact microseconds"
)

// These functions stand in for others when the time zone is not UTC. Each takes that zone's name as its last argument.
const (
	AddInZone      Func = "+ in zone"
	SeriesInZone   Func = "generate_series in zone"
	ToCharInZone   Func = "to_char in zone"
	StrftimeInZone Func = "strftime in zone"
	ParseInZone    Func = "to_timestamp in zone"
	// OffsetInZone gives the seconds that the zone is ahead of UTC at an instant.
	OffsetInZone Func = "offset in zone"
	// ReadInZone and TryReadInZone are the casts from text.
	ReadInZone    Func = "read in zone"
	TryReadInZone Func = "try to read in zone"
	// ShowInZone and ShowISOInZone replace each instant in a value, however it is nested, with its text: as a cast
	// writes it, and as JSON has it.
	ShowInZone    Func = "show in zone"
	ShowISOInZone Func = "show as ISO in zone"
)

// timeFunctions returns the rarer functions of dates and times.
func timeFunctions() map[Func]function {
	justifies := function{typing: signature(Interval, Interval)}
	hidden, hiddenTotal := function{hidden: true}, function{hidden: true, total: true}
	return map[Func]function{
		RoundSeconds: {typing: keepsTime},
		ReadISO:      hidden,
		NearestNanos: hiddenTotal,
		ExactMicros:  hidden,

		AddInZone: hidden, SeriesInZone: hidden, ToCharInZone: hidden, StrftimeInZone: hidden, ParseInZone: hidden,
		OffsetInZone: hiddenTotal, ReadInZone: hidden, TryReadInZone: hiddenTotal,
		ShowInZone: hiddenTotal, ShowISOInZone: hiddenTotal,

		"date_bin":     {typing: binsTime},
		"justify_days": justifies, "justify_hours": justifies, "justify_interval": justifies,
		"make_time":        {typing: signature(Time, BigInt, BigInt, Double)},
		"make_timestamptz": {typing: signature(TimestampTZ, BigInt, BigInt, BigInt, BigInt, BigInt, Double, Text)},
		"isfinite": {total: true, typing: oneOf(signature(Boolean, Date), signature(Boolean, Timestamp),
			signature(Boolean, TimestampTZ), signature(Boolean, Interval))},

		// These mean what DuckDB's do.
		"time_bucket": {typing: oneOf(bucketsTime(Date), bucketsTime(Timestamp), bucketsTime(TimestampTZ))},
		"date_diff":   {typing: countsUnits},
		"epoch_ms": {typing: oneOf(signature(Timestamp, BigInt), signature(BigInt, Timestamp),
			signature(BigInt, TimestampTZ))},
		"strftime": {typing: oneOf(commutes(Text, Timestamp, Text), commutes(Text, TimestampTZ, Text))},
		"strptime": {typing: readsTime}, "try_strptime": {typing: readsTime},
	}
}

func keepsTime(args []Expr) ([]Expr, Type, error) {
	if len(args) == 0 || args[0].Type().Kind < KindTimestamp || args[0].Type().Kind > KindInterval {
		return nil, Null, errNoOverload
	}
	return keepsFirst(BigInt)(args)
}

// binsTime takes two dates as timestamps with zone, as PostgreSQL does.
func binsTime(args []Expr) ([]Expr, Type, error) {
	t := TimestampTZ
	if hasKind(args, KindTimestamp) && !hasKind(args, KindTimestampTZ) {
		t = Timestamp
	}
	return signature(t, Interval, t, t)(args)
}

// bucketsTime takes a width, a time, and perhaps an origin or an offset.
func bucketsTime(t Type) typing {
	forms := oneOf(signature(t, Interval, t), signature(t, Interval, t, t), signature(t, Interval, t, Interval))
	return func(args []Expr) ([]Expr, Type, error) {
		if t.Kind == KindDate && (len(args) < 2 || args[1].Type().Kind != KindDate) {
			return nil, Null, errNoOverload // quoted text must keep its time of day
		}
		return forms(args)
	}
}

func countsUnits(args []Expr) ([]Expr, Type, error) {
	t, units := Timestamp, TruncatedUnits(Timestamp)
	if hasKind(args, KindTimestampTZ) {
		t = TimestampTZ
	} else if hasKind(args, KindTime) {
		t, units = Time, clockUnits
	}
	typed, result, err := signature(BigInt, Text, t, t)(args)
	if err != nil {
		return nil, Null, err
	}
	if _, isConstant := literalText(typed[0]); isConstant || t.Kind == KindTime {
		typed[0], err = timeUnit(typed[0], t, units)
	}
	return typed, result, err
}

// readsTime gives an instant if the format has an offset.
func readsTime(args []Expr) ([]Expr, Type, error) {
	typed, result, err := signature(Timestamp, Text, Text)(args)
	if err != nil {
		return nil, Null, err
	}
	if _, isConstant := typed[1].(*Literal); !isConstant {
		return nil, Null, errors.New("the format must be constant text, such as '%d/%m/%Y'")
	}
	format, _ := literalText(typed[1])
	if strings.Contains(strings.ReplaceAll(format, "%%", ""), "%z") {
		result = TimestampTZ
	}
	return typed, result, nil
}
