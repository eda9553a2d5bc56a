package eval

import (
	"slices"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
)

var unitLengths = map[string]int64{
	"microsecond": 1, "millisecond": 1000, "second": scalar.MicrosPerSecond, "minute": scalar.MicrosPerMinute,
	"hour": scalar.MicrosPerHour, "day": scalar.MicrosPerDay,
}

var unitStarts = map[string]func(day int64) int64{
	"week":  func(day int64) int64 { return thursdayOf(day) - 3 },
	"month": func(day int64) int64 { return day - dayOfMonth(day) + 1 },
	"quarter": func(day int64) int64 {
		year, month, _ := scalar.CivilFromDays(day)
		return scalar.DaysFromCivil(year, month-(month-1)%3, 1)
	},
	"year":       func(day int64) int64 { return newYear(yearOf(day)) },
	"decade":     func(day int64) int64 { return newYear(floorTo(yearOf(day), 10)) },
	"century":    func(day int64) int64 { return newYear(floorTo(yearOf(day)-1, 100) + 1) },
	"millennium": func(day int64) int64 { return newYear(floorTo(yearOf(day)-1, 1000) + 1) },
}

// A truncation is a unit of date_trunc. It has a length, or else a way to find its first day.
type truncation struct {
	unit   string
	length int64
	start  func(day int64) int64
}

func truncateTime(call *operators.Call) kernel {
	find := remembered(func(name string) (truncation, error) {
		unit := scalar.TimeUnit(name)
		if !slices.Contains(operators.TruncatedUnits(call.Result), unit) {
			return truncation{}, scalar.ErrInvalidArgument.Errorf("%s has no unit %s", call.Result, scalar.Quote(name))
		}
		return truncation{unit, unitLengths[unit], unitStarts[unit]}, nil
	})
	if len(call.Args) == 3 {
		return truncateInZone(find)
	}
	if call.Result.Kind == operators.KindInterval {
		return binary(func(name string, x scalar.Interval) (scalar.Interval, error) {
			to, err := find(name)
			return x.Truncate(to.unit), err
		})
	}
	name, _ := literalOf[string](call.Args[0])
	if to, err := find(name); err == nil {
		return byUnit(call, to.plan)
	}
	return binary(func(name string, timestamp int64) (int64, error) {
		to, err := find(name)
		if err != nil {
			return 0, err
		}
		return to.inZone(scalar.Zone{}, timestamp)
	})
}

func (t truncation) plan(string, operators.Kind) kernel {
	start, length := t.start, t.length
	if start != nil {
		return unary(func(timestamp int64) (int64, error) {
			if scalar.IsInfiniteTimestamp(timestamp) {
				return timestamp, nil
			}
			return scalar.Timestamp(start(dayOf(timestamp)), 0)
		})
	}
	return total(func(timestamp int64) int64 {
		if scalar.IsInfiniteTimestamp(timestamp) {
			return timestamp
		}
		return floorTo(timestamp, length)
	})
}

func truncateInZone(find func(string) (truncation, error)) kernel {
	load := remembered(scalar.LoadZone)
	return nary(func(r row) (int64, error) {
		to, err := find(r.text(0))
		if err != nil {
			return 0, err
		}
		zone, err := load(r.text(2))
		if err != nil && !scalar.IsInfiniteTimestamp(r.int(1)) {
			return 0, err
		}
		return to.inZone(zone, r.int(1))
	})
}

// inZone truncates an instant by the clocks of a zone. As in PostgreSQL, a unit shorter than a day keeps the
// instant's own offset, so the first of two repeated hours stays the first. Midnight gets the offset that it had.
func (t truncation) inZone(zone scalar.Zone, instant int64) (int64, error) {
	if scalar.IsInfiniteTimestamp(instant) {
		return instant, nil
	}
	zone = zone.Clocks()
	offset := zone.OffsetAt(instant)
	local := instant + offset
	day := dayOf(local)
	if t.start != nil {
		day = t.start(day)
	} else if t.length < scalar.MicrosPerDay {
		return scalar.Timestamp(day, floorTo(clockOf(local), t.length)-offset)
	}
	return scalar.Timestamp(day, -zone.OffsetOfLocal(day*scalar.MicrosPerDay))
}
