package eval

import (
	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
)

// timeKernels returns the kernels of the rarer functions of dates and times.
func timeKernels() map[operators.Func]kernel {
	return map[operators.Func]kernel{
		operators.RoundSeconds: planned(roundSeconds),
		operators.ReadISO:      planned(readISO),
		operators.NearestNanos: total(nearestNanos),
		operators.ExactMicros:  binary(exactMicros),

		"date_bin":         nary(dateBin),
		"justify_days":     unary(scalar.Interval.JustifyDays),
		"justify_hours":    unary(scalar.Interval.JustifyHours),
		"justify_interval": unary(scalar.Interval.Justify),
		"make_time":        nary(func(r row) (int64, error) { return makeClock(r, 0) }),
		"make_timestamptz": planned(makeTimestampInZone),
		"isfinite":         planned(isFiniteTime),

		"time_bucket":  planned(timeBucket),
		"date_diff":    planned(dateDiff),
		"epoch_ms":     planned(epochMillis),
		"strftime":     formatInUTC(strftime),
		"strptime":     planned(strptime),
		"try_strptime": planned(strptime),
	}
}

func roundSeconds(call *operators.Call) kernel {
	switch call.Result.Kind {
	case operators.KindInterval:
		return binary(scalar.Interval.Round)
	case operators.KindTime:
		return binary(scalar.RoundTime)
	default:
		return binary(scalar.RoundTimestamp)
	}
}

func readISO(call *operators.Call) kernel {
	switch call.Result.Kind {
	case operators.KindDate:
		return unary(scalar.ParseDate)
	case operators.KindTime:
		return unary(scalar.ParseTime)
	case operators.KindNanoTimestamp, operators.KindNanoTimestampTZ:
		zoned := call.Result.HasZone()
		return unary(func(text string) (int64, error) { return scalar.ReadNanos(scalar.ParseTimestamp, text, zoned) })
	default:
		zoned := call.Result.Kind == operators.KindTimestampTZ
		return unary(func(text string) (int64, error) { return scalar.ParseTimestamp(text, zoned) })
	}
}

func epochMillis(call *operators.Call) kernel {
	const millisPerDay = scalar.MicrosPerDay / 1000
	if call.Result.IsInteger() {
		return failingAtInfinity(errNull, total(func(timestamp int64) int64 { return timestamp / 1000 }))
	}
	return unary(func(millis int64) (int64, error) {
		return scalar.Timestamp(millis/millisPerDay, millis%millisPerDay*1000)
	})
}
