package eval

import (
	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
)

func atTimeZone(call *operators.Call) kernel {
	convert := func(local int64, zone scalar.Zone) (int64, error) { return zone.Instant(local) }
	if !call.Result.HasZone() {
		convert = func(instant int64, zone scalar.Zone) (int64, error) { return zone.Local(instant) }
	}
	if call.Result.HasNanos() {
		convert = keepingNanos(convert)
	}
	if call.Args[0].Type().Kind == operators.KindInterval {
		return binary(func(ahead scalar.Interval, timestamp int64) (int64, error) {
			zone, err := zoneAhead(ahead)
			if err != nil && !scalar.IsInfiniteTimestamp(timestamp) { // which is the same in any zone
				return 0, err
			}
			return convert(timestamp, zone)
		})
	}
	load := remembered(scalar.LoadZone)
	return binary(func(name string, timestamp int64) (int64, error) {
		zone, err := load(name)
		if err != nil && !scalar.IsInfiniteTimestamp(timestamp) {
			return 0, err
		}
		return convert(timestamp, zone)
	})
}

// zoneAhead returns the zone that is ahead of UTC by the whole seconds of an interval.
func zoneAhead(by scalar.Interval) (scalar.Zone, error) {
	seconds := by.Micros / scalar.MicrosPerSecond
	if by.Months != 0 || by.Days != 0 || seconds != int64(int32(seconds)) {
		return scalar.Zone{}, scalar.ErrInvalidArgument.Errorf(
			"the interval of a time zone must be some hours, without months or days: %s", scalar.AppendInterval(nil, by))
	}
	return scalar.FixedZone(seconds * scalar.MicrosPerSecond), nil
}

// loadZoneOrOffset reads a bare offset with the sign of ISO 8601, which a zone's name does not have.
func loadZoneOrOffset(name string) (scalar.Zone, error) {
	if name == "" || !isDigit(name[0]) && name[0] != '+' && name[0] != '-' {
		return scalar.LoadZone(name)
	}
	zone, ok := scalar.ParseOffset(name)
	if !ok {
		return zone, scalar.ErrInvalidArgument.Errorf("%s is not an offset such as +05:30", scalar.Quote(name))
	}
	return zone, nil
}

func makeTimestampInZone(*operators.Call) kernel {
	load := remembered(loadZoneOrOffset)
	return nary(func(r row) (int64, error) {
		local, err := makeTimestamp(r)
		if err != nil {
			return 0, err
		}
		zone, err := load(r.text(6))
		if err != nil {
			return 0, err
		}
		return zone.Instant(local)
	})
}
