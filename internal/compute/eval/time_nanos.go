package eval

import (
	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
)

func microsOf(timestamp int64) int64 {
	micros, _ := scalar.SplitNanos(timestamp)
	return micros
}

// castNanos converts between a timestamp in nanoseconds and another date or time. Nanoseconds are cut, not rounded,
// so that no value moves to the next day.
func castNanos(from, to operators.Type) kernel {
	switch {
	case from.HasNanos() && to.HasNanos():
		return unchanged
	case to.Kind == operators.KindDate:
		return total(func(timestamp int64) int64 { return scalar.DateOf(microsOf(timestamp)) })
	case to.Kind == operators.KindTime:
		return failingAtInfinity(errNull, total(func(timestamp int64) int64 { return clockOf(microsOf(timestamp)) }))
	case from.HasNanos():
		return total(microsOf)
	case from.Kind == operators.KindDate:
		return unary(func(date int64) (int64, error) {
			midnight, err := scalar.DateAt(date, 0)
			if err != nil {
				return 0, err
			}
			return scalar.JoinNanos(midnight, 0)
		})
	default:
		return unary(func(micros int64) (int64, error) { return scalar.JoinNanos(micros, 0) })
	}
}

// keepingNanos makes a function that moves a timestamp work on one in nanoseconds.
func keepingNanos[T any](move func(int64, T) (int64, error)) func(int64, T) (int64, error) {
	return func(timestamp int64, by T) (int64, error) {
		micros, nanos := scalar.SplitNanos(timestamp)
		micros, err := move(micros, by)
		if err != nil {
			return 0, err
		}
		return scalar.JoinNanos(micros, nanos)
	}
}

func nearestNanos(micros int64) int64 {
	nearest, _ := scalar.JoinNanos(micros, 0)
	return nearest
}

func exactMicros(timestamp int64, column string) (int64, error) {
	micros, nanos := scalar.SplitNanos(timestamp)
	if nanos != 0 {
		return 0, scalar.ErrTimeOutOfRange.Errorf(
			"column %q holds %s, whose nanoseconds the target cannot store; cast it to TIMESTAMP to drop them, or to TEXT",
			column, scalar.AppendNanos(nil, timestamp, false))
	}
	return micros, nil
}

func nanosOfMinute(timestamp int64) int64 {
	_, nanos := scalar.FloorDiv(timestamp, scalar.MicrosPerMinute*scalar.NanosPerMicro)
	return nanos
}
