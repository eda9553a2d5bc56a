package eval

import (
	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
)

var (
	errBinOfMonths = scalar.ErrInvalidArgument.Errorf("date_bin takes no months or years; time_bucket does")
	errMixedBucket = scalar.ErrInvalidArgument.Errorf("a bucket of months cannot also have days or time")
	errBucketWidth = scalar.ErrTimeOutOfRange.Errorf("the width of a bucket must be greater than zero, and in range")
	errFarApart    = scalar.ErrTimeOutOfRange.Errorf("the timestamps are too far apart")

	errInfiniteOrigin = scalar.ErrTimeOutOfRange.Errorf("the origin of buckets cannot be infinite")
)

func dateBin(r row) (int64, error) {
	width, timestamp, origin := r.interval(0), r.int(1), r.int(2)
	switch {
	case scalar.IsInfiniteTimestamp(timestamp):
		return timestamp, nil
	case scalar.IsInfiniteTimestamp(origin):
		return 0, errInfiniteOrigin
	case width.Months != 0:
		return 0, errBinOfMonths
	default:
		return binStart(width, timestamp, origin)
	}
}

// microsBetween returns to-from.
func microsBetween(from, to int64) (int64, error) {
	if to-from < 0 != (to < from) {
		return 0, errFarApart
	}
	return to - from, nil
}

// binStart returns the last time, up to the given one, that lies a whole number of widths from the origin.
func binStart(width scalar.Interval, timestamp, origin int64) (int64, error) {
	length, fits := width.Length().Narrow()
	if !fits || length <= 0 {
		return 0, errBucketWidth
	}
	distance, err := microsBetween(origin, timestamp)
	if err != nil {
		return 0, err
	}
	_, excess := scalar.FloorDiv(distance, length)
	return scalar.Timestamp(dayOf(timestamp), clockOf(timestamp)-excess)
}

// monthNumber counts months from the start of the year 0.
func monthNumber(day int64) int64 {
	year, month, _ := scalar.CivilFromDays(day)
	return int64(year*12 + month - 1)
}

// bucketStart is binStart that also takes months. Those buckets start with a month, whatever the origin's day.
func bucketStart(width scalar.Interval, timestamp, origin int64) (int64, error) {
	switch {
	case width.Months == 0:
		return binStart(width, timestamp, origin)
	case width.Days != 0 || width.Micros != 0:
		return 0, errMixedBucket
	case width.Months < 0:
		return 0, errBucketWidth
	}
	first := monthNumber(dayOf(origin))
	start := first + floorTo(monthNumber(dayOf(timestamp))-first, int64(width.Months))
	year, month := scalar.FloorDiv(start, 12)
	return scalar.Timestamp(scalar.DaysFromCivil(int(year), int(month)+1, 1), 0)
}

// firstMondayOf2000 is the origin of buckets that are given none.
const firstMondayOf2000 = 10_959 * scalar.MicrosPerDay

func timeBucket(call *operators.Call) kernel {
	ofDates, scale := call.Result.Kind == operators.KindDate, int64(1)
	if ofDates {
		scale = scalar.MicrosPerDay
	}
	hasOffset := len(call.Args) == 3 && call.Args[2].Type().Kind == operators.KindInterval
	hasOrigin := len(call.Args) == 3 && !hasOffset
	return nary(func(r row) (start int64, err error) {
		width, timestamp := r.interval(0), r.int(1)*scale
		switch {
		case call.Result.IsInfinite(r.int(1)):
			return r.int(1), nil
		case hasOrigin && call.Result.IsInfinite(r.int(2)):
			return 0, errInfiniteOrigin
		case hasOffset:
			start, err = shiftedBucketStart(width, timestamp, r.interval(2), ofDates)
		case hasOrigin:
			start, err = bucketStart(width, timestamp, r.int(2)*scale)
		default:
			start, err = bucketStart(width, timestamp, firstMondayOf2000)
		}
		if ofDates {
			start = dayOf(start)
		}
		return start, err
	})
}

func shiftedBucketStart(width scalar.Interval, timestamp int64, offset scalar.Interval, ofDates bool) (int64, error) {
	shifted, err := scalar.SubtractInterval(timestamp, offset)
	if err != nil {
		return 0, err
	}
	start, err := bucketStart(width, shifted, firstMondayOf2000)
	if err != nil {
		return 0, err
	}
	if ofDates && width.Months != 0 { // DuckDB moves such a bucket by whole days
		offset.Micros -= offset.Micros % scalar.MicrosPerDay
	}
	return scalar.AddInterval(start, offset)
}

var monthsPerUnit = map[string]int64{
	"month": 1, "quarter": 3, "year": 12, "decade": 120, "century": 1200, "millennium": 12000,
}

// unitCounter returns what counts the starts of a unit between two times. As in DuckDB, weeks are whole weeks between
// the dates, and a century starts with a year such as 2000.
func unitCounter(name string) (func(from, to int64) (int64, error), error) {
	unit := scalar.TimeUnit(name)
	length, months := unitLengths[unit], monthsPerUnit[unit]
	switch {
	case unit == "microsecond":
		return microsBetween, nil
	case unit == "week":
		return func(from, to int64) (int64, error) { return (dayOf(to) - dayOf(from)) / 7, nil }, nil
	case length > 0:
		return func(from, to int64) (int64, error) {
			first, _ := scalar.FloorDiv(from, length)
			last, _ := scalar.FloorDiv(to, length)
			return last - first, nil
		}, nil
	case months >= 12:
		years := months / 12
		return func(from, to int64) (int64, error) {
			return yearOf(dayOf(to))/years - yearOf(dayOf(from))/years, nil
		}, nil
	case months > 0:
		return func(from, to int64) (int64, error) {
			return monthNumber(dayOf(to))/months - monthNumber(dayOf(from))/months, nil
		}, nil
	default:
		return nil, scalar.ErrInvalidArgument.Errorf("date_diff has no unit %s", scalar.Quote(name))
	}
}

func dateDiff(call *operators.Call) kernel {
	unit, _ := literalOf[string](call.Args[0])
	if count, err := unitCounter(unit); err == nil {
		return failingAtInfinity(errNull, byUnit(call, func(string, operators.Kind) kernel { return binary(count) }))
	}
	counter := remembered(unitCounter)
	return failingAtInfinity(errNull, nary(func(r row) (int64, error) {
		count, err := counter(r.text(0))
		if err != nil {
			return 0, err
		}
		return count(r.int(1), r.int(2))
	}))
}
