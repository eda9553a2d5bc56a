package parquet

import (
	"errors"
	"slices"

	"github.com/parquet-go/parquet-go/format"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// sparkCalendar says which values Spark wrote in its legacy calendar, which is Julian before 15 October 1582. Spark 2
// always does so, and later versions in their rebase mode LEGACY. Such a value is rebased: it keeps its year, month
// and day.
type sparkCalendar struct {
	legacy, legacyInt96 bool
	utc                 bool // whether the writer's time zone is known to be UTC
}

const (
	firstGregorianDay = -141_427
	// Before 1900, the two calendars also differ in the offsets of time zones.
	firstAgreedInstant = -25_567 * scalar.MicrosPerDay
)

var errLegacyTimestamp = errors.New("it holds a timestamp before 1900 in Spark's legacy calendar, whose value depends " +
	"on the writer's time zone rules; write the file again with Spark's rebase modes set to CORRECTED")

func readSparkCalendar(values map[string]string) sparkCalendar {
	version, bySpark := values["org.apache.spark.version"]
	if !bySpark {
		return sparkCalendar{}
	}
	_, marked := values["org.apache.spark.legacyDateTime"]
	_, markedInt96 := values["org.apache.spark.legacyINT96"]
	zone := values["org.apache.spark.timeZone"]
	return sparkCalendar{
		legacy:      marked || version < "3.0.0", // as text, which is how Spark compares them
		legacyInt96: markedInt96 || version < "3.1.0",
		utc:         slices.Contains([]string{"UTC", "Etc/UTC", "GMT", "Etc/GMT", "Z", "+00:00"}, zone),
	}
}

// apply makes a leaf rebase its values, if they need it. Spark rebases no timestamp that lacks a time zone.
func (c sparkCalendar) apply(n *node) {
	var rebase func(values []int64) error
	switch {
	case c.legacy && n.typ.Kind == operators.KindDate:
		rebase = rebaseDates
	case c.legacy && n.typ.Kind == operators.KindTimestampTZ, c.legacyInt96 && n.leaf.physical == format.Int96:
		rebase = c.rebaseInstants
	default:
		return
	}
	decode := n.leaf.decode
	n.leaf.portable, n.leaf.rebased = false, true
	n.leaf.decode = func(v *vector.Vector, src []byte, count int) ([]byte, error) {
		rest, err := decode(v, src, count)
		if err != nil {
			return nil, err
		}
		values := v.Ints[v.Len-count:]
		if !v.Type.HasNanos() {
			return rest, rebase(values)
		}
		if count > 0 && slices.Min(values) < firstAgreedInstant*scalar.NanosPerMicro {
			return nil, errLegacyTimestamp
		}
		return rest, nil
	}
}

func rebaseDates(days []int64) error {
	for i, day := range days {
		days[i] = rebaseDay(day)
	}
	return nil
}

func (c sparkCalendar) rebaseInstants(instants []int64) error {
	for i, instant := range instants {
		if instant >= firstAgreedInstant {
			continue
		}
		if !c.utc {
			return errLegacyTimestamp
		}
		day, _ := scalar.FloorDiv(instant, scalar.MicrosPerDay)
		instants[i] += (rebaseDay(day) - day) * scalar.MicrosPerDay
	}
	return nil
}

// rebaseDay returns the Gregorian day that has the name which a day has in the legacy calendar. A leap day that only
// the Julian calendar has becomes 1 March, as it does in Spark.
func rebaseDay(day int64) int64 {
	if day >= firstGregorianDay {
		return day
	}
	// Years that start on 1 March end with their leap day, so four of them always have the same pattern.
	const (
		julianYearZero = -719_470 // its 1 March
		fourYears      = 4*365 + 1
	)
	cycles, rest := scalar.FloorDiv(day-julianYearZero, fourYears)
	years := min(rest/365, 3)
	return scalar.DaysFromCivil(int(4*cycles+years), 3, 1) + rest - 365*years
}
