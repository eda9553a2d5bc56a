package kernel

import (
	"fmt"
	"strings"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
)

const (
	second = 1_000_000
	minute = 60 * second
	hour   = 60 * minute
	day    = 24 * hour

	longestTime = 839*hour - second
)

// The first and last dates that MySQL has: 0001-01-01 and 9999-12-31.
const (
	FirstDay = -719162
	LastDay  = 2932896
)

func timeKernels() map[string]kernel {
	return map[string]kernel{
		"text as datetime": total(operators.Timestamp, func(r row) operators.Value {
			t, ok := ParseDatetime(r.text(0), r.text(1))
			return orNull(t.Micros, ok)
		}),
		"number as datetime text": total(operators.Text, func(r row) operators.Value { return datetimeDigits(r.text(0)) }),
		"text as time": total(operators.Interval, func(r row) operators.Value {
			t, ok := ParseTime(r.text(0))
			return orNull(clampedTime(t.Micros), ok)
		}),
		"micros as time": total(operators.Interval, func(r row) operators.Value { return clampedTime(r.int(0)) }),
		"text as interval": total(operators.Interval, func(r row) operators.Value {
			return orNull(parseInterval(r.text(0), r.text(1)))
		}),
		"date_add of text": total(operators.Text, addToText),
		"addtime of text":  total(operators.Text, addTimeToText),
		"timediff of text": total(operators.Interval, subtractTexts),
		"months between": total(operators.BigInt, func(r row) operators.Value {
			return monthsBetween(r.int(0), r.int(1))
		}),
		"week": total(operators.BigInt, func(r row) operators.Value {
			_, week := weekOf(r.int(0), r.int(1))
			return week
		}),
		"yearweek": total(operators.BigInt, func(r row) operators.Value {
			year, week := weekOf(r.int(0), r.intOr(1, 0)|neverWeekZero)
			return year*100 + week
		}),
		"date_format":         total(operators.Text, formatDatetime),
		"time_format":         total(operators.Text, formatTime),
		"str_to_date":         total(operators.Timestamp, readFormattedDatetime),
		"str_to_date of time": total(operators.Interval, readFormattedTime),
		"convert_tz":          total(operators.Timestamp, convertZone),
		"as instant": total(operators.Timestamp, func(r row) operators.Value {
			zone, ok := zoneNamed(r.text(1))
			return orNull(instantOf(r.int(0), zone), ok)
		}),
		"period_add":  failing(operators.BigInt, addToPeriod),
		"period_diff": failing(operators.BigInt, subtractPeriods),
	}
}

func clampedTime(micros int64) operators.Span {
	return operators.Span{Micros: max(-longestTime, min(micros, longestTime))}
}

func inRange(micros int64) bool { return micros >= FirstDay*day && micros < (LastDay+1)*day }

// AppendTime writes a TIME with so many digits of its seconds' fraction.
func AppendTime(dst []byte, micros int64, fraction int) []byte {
	if micros < 0 {
		dst, micros = append(dst, '-'), -micros
	}
	dst = appendPadded(dst, micros/hour, 2)
	dst = appendPadded(append(dst, ':'), micros/minute%60, 2)
	dst = appendPadded(append(dst, ':'), micros/second%60, 2)
	if fraction == 0 {
		return dst
	}
	dst = appendPadded(append(dst, '.'), micros%second, 6)
	return dst[:len(dst)-6+fraction]
}

// NeededFraction returns the digits that MySQL shows of a time whose type does not say: none, or all six.
func NeededFraction(micros int64) int {
	if micros%second == 0 {
		return 0
	}
	return 6
}

func datetimeText(micros int64, fraction int) string {
	date, clock := scalar.FloorDiv(micros, day)
	return string(AppendTime(append(scalar.AppendDate(nil, date), ' '), clock, fraction))
}

// addToText takes text, an interval, whether its unit is of the clock, and a zone. A date stays a date if it can.
func addToText(r row) operators.Value {
	t, ok := ParseDatetime(r.text(0), r.text(3))
	if !ok {
		return nil
	}
	sum, err := scalar.AddInterval(t.Micros, r.args[1].Spans[r.index])
	if err != nil || !inRange(sum) {
		return nil
	}
	if !t.HasClock && r.int(2) == 0 {
		return string(scalar.AppendDate(nil, sum/day))
	}
	return datetimeText(sum, NeededFraction(sum))
}

// parseEither reads a date with a time, or else a time.
func parseEither(text string) (t Parsed, isDatetime, ok bool) {
	if t, ok = parseFullDatetime(text); ok {
		return t, true, true
	}
	t, ok = ParseTime(text)
	t.Micros = clampedTime(t.Micros).Micros
	return t, false, ok
}

// addTimeToText takes two texts, and the sign of the second.
func addTimeToText(r row) operators.Value {
	t, isDatetime, ok := parseEither(r.text(0))
	added, addsDatetime, isTime := parseEither(r.text(1))
	if !ok || !isTime || addsDatetime {
		return nil
	}
	sum := t.Micros + r.int(2)*added.Micros
	if isDatetime {
		return orNull(datetimeText(sum, NeededFraction(sum)), inRange(sum))
	}
	sum = clampedTime(sum).Micros
	return string(AppendTime(nil, sum, NeededFraction(sum)))
}

func subtractTexts(r row) operators.Value {
	a, isDatetime, ok := parseEither(r.text(0))
	b, isAlsoDatetime, isAlsoValid := parseEither(r.text(1))
	return orNull(clampedTime(a.Micros-b.Micros), ok && isAlsoValid && isDatetime == isAlsoDatetime)
}

// monthsBetween counts the whole months from one datetime to another.
func monthsBetween(from, to int64) int64 {
	if to < from {
		return -monthsBetween(to, from)
	}
	a, b := fieldsOf(from), fieldsOf(to)
	months := 12*(b.year-a.year) + b.month - a.month
	if b.day*day+b.clock() < a.day*day+a.clock() {
		months--
	}
	return months
}

// The bits of a week's mode. Of the two others, 0 and 1 mean that the first week starts with a Sunday in the year, or
// has four days in it and starts on Monday.
const (
	mondayFirst    = 1
	neverWeekZero  = 2
	otherFirstWeek = 4
)

// weekday counts from 0 for Sunday.
func weekday(date int64) int64 {
	_, sinceSunday := scalar.FloorDiv(date+4, 7)
	return sinceSunday
}

func newYear(year int64) int64 { return scalar.DaysFromCivil(int(year), 1, 1) }

// firstWeek returns the date on which a year's week 1 starts.
func firstWeek(year, mode int64) int64 {
	date := newYear(year)
	passed := weekday(date - mode&mondayFirst)
	needsFourDays := (mode&mondayFirst != 0) != (mode&otherFirstWeek != 0)
	if passed == 0 || needsFourDays && passed < 4 {
		return date - passed
	}
	return date - passed + 7
}

func weekOf(date, mode int64) (year, week int64) {
	year = fieldsOf(date * day).year
	switch {
	case date < firstWeek(year, mode) && mode&neverWeekZero == 0:
		return year, 0
	case date < firstWeek(year, mode):
		year--
	case date >= firstWeek(year+1, mode) && mode&neverWeekZero != 0:
		year++
	}
	return year, (date-firstWeek(year, mode))/7 + 1
}

// ZoneName returns Wayang's name for a time zone of MySQL's, which is a name or an offset ahead of UTC.
func ZoneName(zone string) (name string, ok bool) {
	if offset, isOffset := parseOffset(zone); isOffset {
		sign := '-' // Wayang's offsets have the sign of POSIX
		if offset < 0 {
			sign, offset = '+', -offset
		}
		return fmt.Sprintf("%c%02d:%02d", sign, offset/hour, offset/minute%60), true
	}
	name, err := scalar.SessionZone(zone)
	isName := zone != "" && isLetter(zone[0]) && (strings.Contains(zone, "/") || !strings.ContainsAny(zone, "+-"))
	return name, isName && err == nil
}

func parseOffset(text string) (micros int64, ok bool) {
	r := reader(text)
	isNegative := r.sign()
	if len(r) == len(text) {
		return 0, false
	}
	hours, hasColon, minutes := r.take(2, isDigit), r.accept(":"), r.take(2, isDigit)
	micros = number(hours)*hour + number(minutes)*minute
	if isNegative {
		micros = -micros
	}
	isWellFormed := hours != "" && hasColon && minutes != "" && number(minutes) < 60 && r == ""
	return micros, isWellFormed && micros > -14*hour && micros <= 14*hour
}

// zoneNamed loads a zone by Wayang's name for it.
func zoneNamed(name string) (scalar.Zone, bool) {
	if name == "" {
		return scalar.Zone{}, true
	}
	zone, err := scalar.LoadZone(name)
	return zone, err == nil
}

// convertZone takes a datetime, two zones of MySQL's, and the one that SYSTEM stands for.
func convertZone(r row) operators.Value {
	const lastSecond = 32536771199 // of those that MySQL converts
	var zones [2]scalar.Zone
	for i := range zones {
		name, isKnown := ZoneName(r.text(i + 1))
		if strings.EqualFold(r.text(i+1), "system") {
			name, isKnown = r.text(3), true
		}
		zone, ok := zoneNamed(name)
		if !isKnown || !ok {
			return nil
		}
		zones[i] = zone
	}
	instant := instantOf(r.int(0), zones[0])
	if instant < second || instant/second > lastSecond {
		return r.int(0)
	}
	return instant + zones[1].OffsetAt(instant)
}

// instantOf returns the first instant at which a zone's clocks show a time. For a time that they skip, it returns the
// instant of the change.
func instantOf(local int64, zone scalar.Zone) int64 {
	before, after := zone.OffsetAt(local-day), zone.OffsetAt(local+day)
	for _, offset := range [...]int64{before, after} {
		if zone.OffsetAt(local-offset) == offset {
			return local - offset
		}
	}
	change := local - local%minute - after
	for change < local-before && zone.OffsetAt(change) == before {
		change += minute
	}
	return change + local%second
}

// monthsOfPeriod reads YYMM or YYYYMM.
func monthsOfPeriod(period int64) (int64, error) {
	year, month := period/100, period%100
	if period <= 0 || month < 1 || month > 12 {
		return 0, scalar.ErrInvalidArgument.Errorf("%d is not a year and a month", period)
	}
	if year < 100 {
		year = fullYear(year)
	}
	return 12*year + month - 1, nil
}

func addToPeriod(r row) (operators.Value, error) {
	months, err := monthsOfPeriod(r.int(0))
	months += r.int(1)
	return months/12*100 + months%12 + 1, err
}

func subtractPeriods(r row) (operators.Value, error) {
	a, err := monthsOfPeriod(r.int(0))
	if err != nil {
		return nil, err
	}
	b, err := monthsOfPeriod(r.int(1))
	return a - b, err
}
