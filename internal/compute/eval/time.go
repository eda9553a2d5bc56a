package eval

import (
	"math"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
)

func dayOf(timestamp int64) int64 {
	day, _ := scalar.FloorDiv(timestamp, scalar.MicrosPerDay)
	return day
}

func clockOf(timestamp int64) int64 {
	_, clock := scalar.FloorDiv(timestamp, scalar.MicrosPerDay)
	return clock
}

// timeKind tells the operands of date arithmetic apart. In UTC, the two kinds of timestamp behave alike.
func timeKind(t operators.Type) operators.Kind {
	switch {
	case t.IsInteger():
		return operators.KindBigInt
	case t.Kind == operators.KindTimestampTZ:
		return operators.KindTimestamp
	case t.HasNanos():
		return operators.KindNanoTimestamp
	default:
		return t.Kind
	}
}

var timeSums = map[[2]operators.Kind]kernel{
	{operators.KindDate, operators.KindBigInt}:        binary(scalar.AddDays),
	{operators.KindDate, operators.KindTime}:          binary(scalar.DateAt),
	{operators.KindTimestamp, operators.KindInterval}: binary(scalar.AddInterval),
	{operators.KindInterval, operators.KindInterval}:  binary(scalar.Interval.Add),
	{operators.KindTime, operators.KindInterval}: binary(func(clock int64, by scalar.Interval) (int64, error) {
		return clockOf(clock + clockOf(by.Micros)), nil
	}),
	{operators.KindNanoTimestamp, operators.KindInterval}: binary(keepingNanos(scalar.AddInterval)),
}

var timeDifferences = map[[2]operators.Kind]kernel{
	{operators.KindTimestamp, operators.KindInterval}:  binary(scalar.SubtractInterval),
	{operators.KindTimestamp, operators.KindTimestamp}: binary(subtractTimestamps),
	{operators.KindInterval, operators.KindInterval}:   binary(scalar.Interval.Sub),
	{operators.KindDate, operators.KindDate}:           binary(subtractDates),
	{operators.KindDate, operators.KindBigInt}: binary(func(date, days int64) (int64, error) {
		return scalar.AddDays(date, -max(days, -math.MaxInt64))
	}),
	{operators.KindTime, operators.KindTime}: binary(func(a, b int64) (scalar.Interval, error) {
		return scalar.Interval{Micros: a - b}, nil
	}),
	{operators.KindTime, operators.KindInterval}: binary(func(clock int64, by scalar.Interval) (int64, error) {
		return clockOf(clock - clockOf(by.Micros)), nil
	}),
	{operators.KindNanoTimestamp, operators.KindInterval}: binary(keepingNanos(scalar.SubtractInterval)),
}

func subtractDates(a, b int64) (int64, error) {
	if scalar.IsInfiniteDate(a) || scalar.IsInfiniteDate(b) {
		return 0, errInfiniteOperand
	}
	return a - b, nil
}

func subtractTimestamps(a, b int64) (scalar.Interval, error) {
	if scalar.IsInfiniteTimestamp(a) || scalar.IsInfiniteTimestamp(b) {
		return scalar.Interval{}, errInfiniteOperand
	}
	span, err := scalar.Interval{Micros: a}.Sub(scalar.Interval{Micros: b})
	span.Days, span.Micros = int32(span.Micros/scalar.MicrosPerDay), span.Micros%scalar.MicrosPerDay
	return span, err
}

// age subtracts field by field. A month that is borrowed has the length of the earlier timestamp's.
func age(later, earlier int64) (scalar.Interval, error) {
	if later < earlier {
		span, _ := age(earlier, later)
		return span.Neg()
	}
	year, month, day := scalar.CivilFromDays(dayOf(later))
	fromYear, fromMonth, fromDay := scalar.CivilFromDays(dayOf(earlier))
	months, days, micros := (year-fromYear)*12+month-fromMonth, day-fromDay, clockOf(later)-clockOf(earlier)
	if micros < 0 {
		days, micros = days-1, micros+scalar.MicrosPerDay
	}
	if days < 0 {
		months, days = months-1, days+scalar.DaysInMonth(fromYear, fromMonth)
	}
	return scalar.Interval{Months: int32(months), Days: int32(days), Micros: micros}, nil
}

func makeDate(r row) (int64, error) { return scalar.Date(r.int(0), r.int(1), r.int(2)) }

func makeTimestamp(r row) (int64, error) {
	day, err := makeDate(r)
	if err != nil {
		return 0, err
	}
	clock, err := makeClock(r, 3)
	if err != nil {
		return 0, err
	}
	return scalar.Timestamp(day, clock)
}

// makeClock reads the hour, the minute and the seconds from the arguments that start at a position.
func makeClock(r row, first int) (int64, error) {
	hour, minute, seconds := r.int(first), r.int(first+1), r.float(first+2)
	micros := math.RoundToEven(seconds * scalar.MicrosPerSecond)
	clock := hour*scalar.MicrosPerHour + minute*scalar.MicrosPerMinute + int64(micros)
	if uint64(hour) <= 24 && uint64(minute) < 60 && micros >= 0 && micros <= scalar.MicrosPerMinute &&
		clock <= scalar.MicrosPerDay {
		return clock, nil
	}
	return 0, scalar.ErrTimeOutOfRange.Errorf("time field value out of range: %d:%02d:%02g", hour, minute, seconds)
}

// fromEpochSeconds rounds as PostgreSQL does, after moving to its own epoch: the year 2000.
func fromEpochSeconds(seconds float64) (int64, error) {
	const epochDay = 10_957
	if math.IsInf(seconds, 0) {
		return int64(math.Copysign(1, seconds)) * scalar.InfiniteTimestamp, nil
	}
	micros := math.RoundToEven((seconds - epochDay*scalar.MicrosPerDay/scalar.MicrosPerSecond) * scalar.MicrosPerSecond)
	if math.Abs(micros) < 1<<63 {
		return scalar.Timestamp(epochDay, int64(micros))
	}
	return 0, scalar.ErrTimeOutOfRange.Errorf("timestamp out of range: %g", seconds)
}

func toTimestamp(call *operators.Call) kernel {
	if len(call.Args) == 1 {
		return unary(fromEpochSeconds)
	}
	return parseTime(call)
}
