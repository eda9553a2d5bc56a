package scalar

import (
	"bytes"
	"math"
	"strconv"
	"strings"
)

// timeScanner reads the parts of an ISO 8601 date or time. After a failure it reads nothing more.
type timeScanner struct {
	rest   string
	failed bool
}

func (s *timeScanner) take(prefix string) bool {
	rest, ok := strings.CutPrefix(s.rest, prefix)
	s.rest = rest
	return ok
}

// takeWord is take in any letter case, with the spaces after it.
func (s *timeScanner) takeWord(word string) bool {
	if len(s.rest) < len(word) || !strings.EqualFold(s.rest[:len(word)], word) {
		return false
	}
	s.rest = trimSpace(s.rest[len(word):])
	return true
}

func (s *timeScanner) expect(prefix string) { s.failed = s.failed || !s.take(prefix) }

func (s *timeScanner) digits(most int) string {
	n := 0
	for n < len(s.rest) && n < most && s.rest[n]-'0' <= 9 {
		n++
	}
	digits := s.rest[:n]
	s.rest = s.rest[n:]
	return digits
}

func (s *timeScanner) number(fewestDigits, mostDigits, lowest, highest int) int {
	digits := s.digits(mostDigits)
	value := 0
	for i := range len(digits) { // strconv would allocate an error when there are none
		value = value*10 + int(digits[i]-'0')
	}
	if s.failed = s.failed || len(digits) < fewestDigits || value < lowest || value > highest; s.failed {
		return lowest
	}
	return value
}

// date reads 2026-01-31, 2026/01/31 or 20260131.
func (s *timeScanner) date(beforeChrist bool) int64 {
	separator, yearDigits, otherDigits := "-", 6, 1
	switch ahead := *s; {
	case len(ahead.digits(9)) == len("20260131"):
		separator, yearDigits, otherDigits = "", 4, 2
	case ahead.take("/"):
		separator = "/"
	}
	year := s.number(4, yearDigits, 1, math.MaxInt32)
	if beforeChrist {
		year = 1 - year
	}
	s.expect(separator)
	month := s.number(otherDigits, 2, 1, 12)
	s.expect(separator)
	day := DaysFromCivil(year, month, s.number(otherDigits, 2, 1, DaysInMonth(year, month)))
	s.failed = s.failed || day < FirstDay || day > LastDay
	return day
}

// clock reads hours, minutes and optional seconds; or minutes and seconds with a fraction.
func (s *timeScanner) clock(hourDigits, lastHour int) int64 {
	first := int64(s.number(1, hourDigits, 0, lastHour))
	s.expect(":")
	seconds := first*60 + int64(s.number(1, 2, 0, 59))
	if s.take(":") {
		seconds = seconds*60 + int64(s.number(1, 2, 0, 60))
	} else if !strings.HasPrefix(s.rest, ".") {
		seconds *= 60
	}
	s.failed = s.failed || seconds > math.MaxInt64/MicrosPerSecond
	if s.take(".") {
		return seconds*MicrosPerSecond + s.fraction()
	}
	return seconds * MicrosPerSecond
}

// fraction reads the digits after a point as microseconds.
func (s *timeScanner) fraction() int64 {
	digits := s.digits(math.MaxInt)
	if len(digits) > 6 {
		fraction, _ := strconv.ParseFloat("0."+digits, 64)
		return int64(math.RoundToEven(fraction * MicrosPerSecond))
	}
	var micros int64
	for i := range 6 {
		if micros *= 10; i < len(digits) {
			micros += int64(digits[i] - '0')
		}
	}
	return micros
}

func (s *timeScanner) timeOfDay() int64 {
	const halfDay = MicrosPerDay / 2
	micros := s.clock(2, 24)
	s.rest = trimSpace(s.rest)
	if afternoon := s.takeWord("pm"); afternoon || s.takeWord("am") {
		s.failed = s.failed || micros >= halfDay+MicrosPerHour
		if micros %= halfDay; afternoon {
			micros += halfDay
		}
	}
	s.failed = s.failed || micros > MicrosPerDay
	return micros
}

// offset reads an optional zone, and returns how far it is ahead of UTC.
func (s *timeScanner) offset() int64 {
	if s.rest == "" {
		return noOffset
	}
	if s.takeWord("Z") || s.takeWord("UTC") || s.takeWord("GMT") {
		return 0
	}
	sign := int64(-1)
	if !s.take("-") {
		s.expect("+")
		sign = 1
	}
	micros := int64(s.number(1, 2, 0, 15)) * MicrosPerHour
	for _, unit := range [...]int64{MicrosPerMinute, MicrosPerSecond} {
		if s.take(":") || s.rest != "" {
			micros += int64(s.number(2, 2, 0, 59)) * unit
		}
	}
	return sign * micros
}

// noOffset is the offset of a text that names no zone.
const noOffset = math.MinInt64

func scanInstant(text string) (days, micros, offset int64, ok bool) {
	s := timeScanner{rest: trimSpace(text)}
	offset = noOffset
	era := max(len(s.rest)-len(" BC"), 0)
	beforeChrist := strings.EqualFold(s.rest[era:], " BC")
	if beforeChrist {
		s.rest = s.rest[:era]
	}
	days = s.date(beforeChrist)
	if s.takeWord(" ") || s.takeWord("T") {
		micros = s.timeOfDay()
		offset = s.offset()
	}
	return days, micros, offset, !s.failed && s.rest == ""
}

// ParseDate reads an ISO date as days since 1970. As in PostgreSQL, a time after it is ignored.
func ParseDate(text string) (int64, error) {
	days, _, _, ok := scanInstant(text)
	if ok {
		return days, nil
	}
	if sign := ParseInfinity(text); sign != 0 {
		return sign * InfiniteDate, nil
	}
	return 0, ErrInvalidTime.Errorf("%s is not a date such as 2026-01-31", Quote(text))
}

// ParseTimestamp reads an ISO timestamp as microseconds since 1970. As in PostgreSQL, an offset from UTC is applied
// if zoned is set, and otherwise ignored.
func ParseTimestamp(text string, zoned bool) (int64, error) {
	days, micros, offset, ok := scanInstant(text)
	if !ok {
		if sign := ParseInfinity(text); sign != 0 {
			return sign * InfiniteTimestamp, nil
		}
		return 0, ErrInvalidTime.Errorf("%s is not a timestamp such as 2026-01-31 13:45:00", Quote(text))
	}
	if zoned && offset != noOffset {
		micros -= offset
	}
	return Timestamp(days, micros)
}

// ParseTime reads a time of day as microseconds since midnight.
func ParseTime(text string) (int64, error) {
	s := timeScanner{rest: trimSpace(text)}
	micros := s.timeOfDay()
	if s.failed || s.rest != "" {
		return 0, ErrInvalidTime.Errorf("%s is not a time such as 13:45:00", Quote(text))
	}
	return micros, nil
}

// AppendDate writes a date as 2026-01-31.
func AppendDate(dst []byte, days int64) []byte {
	if IsInfiniteDate(days) {
		return appendInfinity(dst, days)
	}
	return appendEra(appendDay(dst, days), days)
}

// AppendTimestamp writes a timestamp as 2026-01-31 13:45:00.5, followed by +00 if zoned is set.
func AppendTimestamp(dst []byte, micros int64, zoned bool) []byte {
	if IsInfiniteTimestamp(micros) {
		return appendInfinity(dst, micros)
	}
	days, micros := FloorDiv(micros, MicrosPerDay)
	dst = AppendTime(append(appendDay(dst, days), ' '), micros)
	if zoned {
		dst = append(dst, "+00"...)
	}
	return appendEra(dst, days)
}

// AppendTime writes a time of day as 13:45:00.5.
func AppendTime(dst []byte, micros int64) []byte { return appendClock(dst, uint64(micros)) }

func appendClock(dst []byte, micros uint64) []byte {
	dst = append(appendZeroPadded(dst, micros/MicrosPerHour, 2), ':')
	dst = append(appendTwoDigits(dst, int(micros/MicrosPerMinute%60)), ':')
	dst = appendTwoDigits(dst, int(micros/MicrosPerSecond%60))
	if fraction := micros % MicrosPerSecond; fraction != 0 {
		dst = bytes.TrimRight(appendZeroPadded(append(dst, '.'), fraction, 6), "0")
	}
	return dst
}

func appendDay(dst []byte, days int64) []byte {
	year, month, day := CivilFromDays(days)
	if year < 1 {
		year = 1 - year
	}
	dst = append(appendZeroPadded(dst, uint64(year), 4), '-')
	return appendTwoDigits(append(appendTwoDigits(dst, month), '-'), day)
}

func appendEra(dst []byte, days int64) []byte {
	const firstDayOfYearOne = -719162
	if days < firstDayOfYearOne {
		return append(dst, " BC"...)
	}
	return dst
}

func appendTwoDigits(dst []byte, value int) []byte {
	return append(dst, byte('0'+value/10), byte('0'+value%10))
}
