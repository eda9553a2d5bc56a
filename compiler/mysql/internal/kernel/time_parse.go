package kernel

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
)

// fields are the parts of a date and time.
type fields struct{ year, month, day, hour, minute, second, micros int64 }

func fieldsOf(micros int64) fields {
	date, clock := scalar.FloorDiv(micros, day)
	f := clockFields(clock)
	year, month, dayOfMonth := scalar.CivilFromDays(date)
	f.year, f.month, f.day = int64(year), int64(month), int64(dayOfMonth)
	return f
}

func clockFields(micros int64) fields {
	return fields{hour: micros / hour, minute: micros / minute % 60, second: micros / second % 60, micros: micros % second}
}

func (f fields) clock() int64 { return f.hour*hour + f.minute*minute + f.second*second + f.micros }

func (f fields) date() int64 { return scalar.DaysFromCivil(int(f.year), int(f.month), int(f.day)) }

func (f fields) hasValidClock() bool { return f.hour < 24 && f.minute < 60 && f.second < 60 }

// datetime refuses a date that has a zero in it, as MySQL does by default.
func (f fields) datetime() (micros int64, ok bool) {
	isDate := f.year >= 1 && f.year <= 9999 && f.month >= 1 && f.month <= 12 &&
		f.day >= 1 && f.day <= int64(scalar.DaysInMonth(int(f.year), int(f.month)))
	if !isDate || !f.hasValidClock() {
		return 0, false
	}
	micros = f.date()*day + f.clock()
	return micros, inRange(micros)
}

// fullYear reads a year of two digits.
func fullYear(year int64) int64 {
	if year < 70 {
		return year + 2000
	}
	return year + 1900
}

// Parsed is a datetime or a time that was read from text.
type Parsed struct {
	Micros   int64
	Fraction int  // the digits after the seconds' point, up to six
	HasClock bool // the text is not just a date
	HasRest  bool // something follows that MySQL ignores
}

// ParseDatetime reads text as MySQL does: numbers with any punctuation between them, or a run of digits. A time that
// has an offset is converted to the zone.
func ParseDatetime(text, zoneName string) (Parsed, bool) {
	const dateParts, clockParts = 3, 3
	r := reader(strings.Trim(text, spaces))
	parts, ok := r.datetimeParts()
	if !ok || len(parts) < dateParts {
		return Parsed{}, false
	}
	t, fraction := Parsed{HasClock: len(parts) > dateParts}, ""
	if len(parts) == dateParts+clockParts && r.accept(".") {
		fraction = r.takeAll(isDigit)
	}
	parts = append(parts, "", "", "")
	f := fields{
		number(parts[0]), number(parts[1]), number(parts[2]), number(parts[3]), number(parts[4]), number(parts[5]),
		fractionMicros(fraction),
	}
	if len(parts[0]) == 2 {
		f.year = fullYear(f.year)
	}
	t.Micros, ok = f.datetime()
	t.Fraction, t.HasRest = min(len(fraction), 6), r != ""
	if parts[5] == "" || r.peek(0) != '+' && r.peek(0) != '-' {
		return t, ok
	}
	offset, isOffset := parseOffset(string(r))
	zone, _ := zoneNamed(zoneName) // the session has checked it
	t.Micros += zone.OffsetAt(t.Micros-offset) - offset
	t.HasRest = false
	return t, ok && isOffset && len(r) == len("+00:00")
}

// datetimeParts reads the digits of up to six fields, from the year to the second.
func (r *reader) datetimeParts() (parts []string, ok bool) {
	const dayPart, lastPart = 2, 5
	width, laterWidth := len(*r), len(*r)
	rest := *r
	run := rest.takeAll(func(c byte) bool { return isDigit(c) || c == 'T' })
	if rest == "" || rest.peek(0) == '.' {
		width, laterWidth = 2, 2
		if len(run) == 4 || len(run) == 8 || len(run) >= 14 {
			width = 4
		}
	}
	for i := 0; isDigit(r.peek(0)); i++ {
		parts, width = append(parts, r.take(width, isDigit)), laterWidth
		if i == lastPart {
			break
		}
		if i == dayPart && r.accept("T") {
			continue
		}
		separator := r.takeAll(func(c byte) bool { return isPunctuation(c) || isSpace(c) })
		if i != dayPart && strings.ContainsAny(separator, spaces) {
			return nil, false
		}
	}
	return parts, true
}

// parseFullDatetime reads text that cannot be meant as a time alone.
func parseFullDatetime(text string) (Parsed, bool) {
	const shortest = len("YYMMDDhhmmss")
	text = strings.TrimLeft(text, spaces)
	whole, _, _ := strings.Cut(text, ".")
	if len(text) < shortest || !strings.ContainsAny(text, spaces+"T") && strings.Trim(whole, "0123456789") != "" {
		return Parsed{}, false
	}
	return ParseDatetime(text, "")
}

// ParseTime reads [-][D ]H:M[:S][.F], or the digits HHMMSS from the right, or the time of a datetime.
func ParseTime(text string) (Parsed, bool) {
	if t, ok := parseFullDatetime(text); ok {
		_, t.Micros = scalar.FloorDiv(t.Micros, day)
		return t, true
	}
	r := reader(strings.Trim(text, spaces))
	isNegative := r.accept("-")
	f, ok := r.clockFields()
	fraction := ""
	if r.accept(".") {
		fraction = r.takeAll(isDigit)
	}
	f.micros = fractionMicros(fraction)
	t := Parsed{Micros: f.clock(), Fraction: min(len(fraction), 6), HasClock: true, HasRest: r != ""}
	if isNegative {
		t.Micros = -t.Micros
	}
	return t, (ok || fraction != "") && f.minute < 60 && f.second < 60
}

func (r *reader) clockFields() (f fields, ok bool) {
	const tooManyHours, largest = 1000, 1<<32 - 1
	digits := r.takeAll(isDigit)
	first := number(digits)
	atField := func() bool { return r.peek(0) == ':' && isDigit(r.peek(1)) }
	switch hasSpace := r.takeAll(isSpace) != ""; {
	case hasSpace && len(*r) > 1 && isDigit(r.peek(0)):
		f.hour = 24*min(first, tooManyHours) + number(r.takeAll(isDigit))
	case atField():
		f.hour = first
	default:
		f = fields{hour: min(first/10000, tooManyHours), minute: first / 100 % 100, second: first % 100}
		return f, digits != "" && first <= largest
	}
	for _, field := range []*int64{&f.minute, &f.second} {
		if atField() && r.accept(":") {
			*field = number(r.takeAll(isDigit))
		}
	}
	f.hour = min(f.hour, tooManyHours)
	return f, first <= largest
}

// datetimeDigits pads the digits of a number to the nearest form of a date or datetime: 10203 is 2001-02-03.
func datetimeDigits(digits string) operators.Value {
	whole, fraction, hasFraction := strings.Cut(digits, ".")
	for _, width := range []int{len("YYMMDD"), len("YYYYMMDD"), len("YYMMDDhhmmss"), len("YYYYMMDDhhmmss")} {
		if len(whole) > width || strings.HasPrefix(whole, "-") {
			continue
		}
		padded := fmt.Sprintf("%0*s", width, whole)
		if hasFraction && width > len("YYYYMMDD") {
			padded += "." + fraction
		}
		return padded
	}
	return nil
}

// intervalFields are the units that a compound unit spans, as DAY_SECOND does.
var intervalFields = []string{"year", "month", "day", "hour", "minute", "second", "microsecond"}

// FieldsOfUnit returns the simple units in a compound one, or nil if the unit is not one of those.
func FieldsOfUnit(unit string) []string {
	firstName, lastName, _ := strings.Cut(unit, "_")
	first, last := slices.Index(intervalFields, firstName), slices.Index(intervalFields, lastName)
	if first < 0 || last <= first || (firstName == "year") != (lastName == "month") || firstName == "month" {
		return nil
	}
	return intervalFields[first : last+1]
}

// UnitLength returns one of a simple unit.
func UnitLength(unit string) (length operators.Span, ok bool) {
	length, ok = unitLengths[unit]
	return length, ok
}

var unitLengths = map[string]operators.Span{
	"year": {Months: 12}, "quarter": {Months: 3}, "month": {Months: 1}, "week": {Days: 7}, "day": {Days: 1},
	"hour": {Micros: hour}, "minute": {Micros: minute}, "second": {Micros: second}, "microsecond": {Micros: 1},
}

// parseInterval reads the numbers of a compound unit. If some are missing, those are the first ones.
func parseInterval(text, unit string) (total operators.Span, ok bool) {
	const largest = 1e8 // beyond it, no sum with a date is in range
	units := FieldsOfUnit(unit)
	numbers := strings.FieldsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
	if len(numbers) > len(units) {
		return total, false
	}
	units = units[len(units)-len(numbers):]
	sign := int64(1)
	if strings.HasPrefix(strings.TrimLeft(text, spaces), "-") {
		sign = -1
	}
	for i, digits := range numbers {
		if units[i] == "microsecond" {
			digits += "000000"[min(len(digits), 6):]
		}
		n, length := sign*number(digits), unitLengths[units[i]]
		if sign*n > largest {
			return total, false
		}
		total.Months += int32(n) * length.Months
		total.Days += int32(n) * length.Days
		total.Micros += n * length.Micros
	}
	return total, true
}
