package govalue

import (
	"time"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
)

// The times that stand for infinite dates and timestamps. They are later, and earlier, than every finite one.
var (
	Infinity         = time.UnixMicro(scalar.InfiniteTimestamp).UTC()
	NegativeInfinity = time.UnixMicro(-scalar.InfiniteTimestamp).UTC()
)

// timeOf returns a date or a timestamp as a time in UTC.
func timeOf(t operators.Type, value int64) time.Time {
	switch {
	case t.IsInfinite(value) && value > 0:
		return Infinity
	case t.IsInfinite(value):
		return NegativeInfinity
	case t.Kind == operators.KindDate:
		return time.Unix(value*secondsPerDay, 0).UTC()
	case t.HasNanos():
		return time.Unix(0, value).UTC()
	default:
		return time.UnixMicro(value).UTC()
	}
}

// valueOfTime returns an instant or, for a type without a zone, what the time's own clock and calendar show.
func valueOfTime(t operators.Type, moment time.Time) (value int64, fits bool) {
	const lastYear = 9999
	if moment.Equal(Infinity) || moment.Equal(NegativeInfinity) {
		if t.Kind == operators.KindDate {
			return scalar.DateOf(moment.UnixMicro()), true
		}
		return moment.UnixMicro(), true
	}
	if !t.HasZone() {
		_, offset := moment.Zone()
		moment = moment.Add(time.Duration(offset) * time.Second)
	}
	moment = moment.UTC()
	fits = moment.Year() >= 1 && moment.Year() <= lastYear
	switch {
	case t.Kind == operators.KindDate:
		return moment.Unix() / secondsPerDay, fits && moment.Unix()%secondsPerDay == 0 && moment.Nanosecond() == 0
	case t.HasNanos():
		nanos, err := scalar.JoinNanos(moment.UnixMicro(), nanosOf(moment))
		return nanos, fits && err == nil
	default:
		return moment.UnixMicro(), fits
	}
}

// nanosOf returns the nanoseconds after a time's last microsecond.
func nanosOf(moment time.Time) int64 { return int64(moment.Nanosecond() % scalar.NanosPerMicro) }
