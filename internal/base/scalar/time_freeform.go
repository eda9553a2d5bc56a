package scalar

import (
	"strconv"
	"strings"
)

// The Cast functions read what PostgreSQL does under DateStyle ISO, MDY. They are for SQL, where that order of month
// and day is the rule. Text from a file or a database has no such rule, and goes to the Parse functions.

// CastDate is [ParseDate] that also reads forms such as Jan 5 2026 and 1/5/2026.
func CastDate(text string) (int64, error) {
	if day, _, _, ok := scanInstant(text); ok {
		return day, nil
	}
	if sign := ParseInfinity(text); sign != 0 {
		return sign * InfiniteDate, nil
	}
	var r timeReader
	if !r.read(text) || r.date < FirstDay || r.date > LastDay {
		return 0, r.failure(text, "a date such as 2026-01-31")
	}
	return r.date, nil
}

// CastTimestamp is [ParseTimestamp] that also reads the dates of [CastDate], and names of zones.
func CastTimestamp(text string, zoned bool) (int64, error) { return Zone{}.CastTimestamp(text, zoned) }

// CastTimestamp takes a text that names no zone for a time in z, if zoned is set.
func (z Zone) CastTimestamp(text string, zoned bool) (int64, error) {
	day, clock, offset, ok := scanInstant(text)
	if !ok {
		if sign := ParseInfinity(text); sign != 0 {
			return sign * InfiniteTimestamp, nil
		}
		var r timeReader
		if !r.read(text) {
			return 0, r.failure(text, "a timestamp such as 2026-01-31 13:45:00")
		}
		day, clock, offset = r.date, r.clock, noOffset
		if r.seen&(zonePart|epochPart) != 0 {
			z = r.zone
		}
	}
	switch {
	case !zoned:
		offset = 0
	case offset == noOffset:
		offset = z.OffsetOfLocal(min(day, LastDay)*MicrosPerDay + clock)
	}
	return Timestamp(day, clock-offset)
}

// CastTime is [ParseTime] that also reads 134500, and ignores a date before the time and a zone after it.
func CastTime(text string) (int64, error) {
	s := timeScanner{rest: trimSpace(text)}
	if clock := s.timeOfDay(); !s.failed && s.rest == "" {
		return clock, nil
	}
	r := timeReader{clockOnly: true}
	if !r.read(text) {
		return 0, r.failure(text, "a time such as 13:45:00")
	}
	return r.clock, nil
}

// A timeReader gives each token a meaning by its shape and by the parts that came before it.
type timeReader struct {
	clockOnly bool
	seen      timeParts
	label     timeParts // what the next number is

	year, month, day, dayOfYear int
	shortYear, namedMonth       bool
	isJulian                    bool
	afternoon, beforeChrist     bool
	zoneErr                     error

	date, clock int64
	zone        Zone
}

func (r *timeReader) failure(text, wanted string) error {
	if r.zoneErr != nil {
		return r.zoneErr
	}
	return ErrInvalidTime.Errorf("%s is not %s", Quote(text), wanted)
}

func (r *timeReader) read(text string) bool {
	var buffer [26]timeToken
	tokens, ok := appendTimeTokens(buffer[:0], text)
	if !ok {
		return false
	}
	hasDate := !r.clockOnly || len(tokens) > 1 && tokens[0].kind == compoundToken && tokens[1].kind == clockToken
	if !hasDate {
		r.seen, r.year, r.month, r.day = dateParts|weekdayPart|epochPart, 2000, 1, 1
	}
	for _, token := range tokens {
		if !r.readToken(token) {
			return false
		}
	}
	if r.clockOnly {
		needsDate := r.zone.location != nil
		return r.has(clockParts) && (hasDate || !needsDate) && r.finishClock() && r.finishDate()
	}
	if r.has(epochPart) {
		ok = r.finishClock() && (r.seen&dateParts == 0 || r.finishDate())
		r.date, r.clock, r.zone = 0, 0, Zone{}
		return ok
	}
	return r.finishClock() && r.finishDate()
}

func (r *timeReader) has(parts timeParts) bool { return r.seen&parts == parts }

// claim notes that some parts are given, and reports whether that is the first time.
func (r *timeReader) claim(parts timeParts) bool {
	isNew := r.seen&parts == 0
	r.seen |= parts
	return isNew
}

func (r *timeReader) readToken(token timeToken) bool {
	label := r.label
	r.label = 0
	switch token.kind {
	case numberToken:
		if label != 0 {
			return r.readLabeled(label, token.text)
		}
		return r.readNumber(token.text)
	case clockToken:
		s := timeScanner{rest: token.text}
		r.clock = s.clock(2, 24)
		return (label == 0 || label == clockParts) && !s.failed && s.rest == "" && r.claim(clockParts)
	case compoundToken:
		return r.readCompound(label, token.text)
	case offsetToken:
		return label == 0 && r.readOffset(token.text)
	default:
		return label == 0 && r.readWord(token.text)
	}
}

func (r *timeReader) readOffset(text string) (ok bool) {
	r.zone, ok = ParseOffset(text)
	return ok && r.claim(zonePart)
}

func (r *timeReader) readZone(name string) bool {
	zone, err := LoadZone(name)
	if err != nil && r.has(dateParts) && strings.Contains(name, "/") {
		r.zoneErr = err
	}
	r.zone = zone
	return err == nil && r.claim(zonePart)
}

func (r *timeReader) readWord(text string) bool {
	word, isKeyword := timeKeyword(text)
	if !isKeyword {
		return r.readZone(text)
	}
	switch word.part {
	case labelPart:
		r.label = timeParts(word.value)
		if r.label == clockParts {
			return r.has(dateParts)
		}
		return !r.clockOnly
	case monthPart:
		if r.seen&(monthPart|dayPart) == monthPart && !r.namedMonth { // the number before it was the day
			r.day, word.part = r.month, dayPart
		}
		r.month, r.namedMonth = word.value, true
	case halfPart:
		r.afternoon = word.value == 1
	case eraPart:
		r.beforeChrist = word.value == 1
	}
	return r.claim(word.part)
}

// readCompound reads a date; or after a date, a zone's name or a number with a negative offset.
func (r *timeReader) readCompound(label timeParts, text string) bool {
	if label == 0 && !r.has(monthPart|dayPart) {
		return r.readDate(text)
	}
	if label == 0 && isLetter(text[0]) {
		return r.readZone(text)
	}
	number, _, found := strings.Cut(text, "-")
	if !found || !r.readOffset(text[len(number):]) {
		return false
	}
	if label == julianPart {
		return r.readJulian(number) && r.claim(clockParts)
	}
	return (label == 0 || label == clockParts) && r.readPacked(number)
}

// readDate reads numbers and perhaps a month's name, with separators between them. They must complete the date.
func (r *timeReader) readDate(text string) bool {
	isSeparator := func(c rune) bool { return !isDigit(byte(c)) && !isLetter(byte(c)) }
	var numbers [3]string
	count, namedMonth := 0, false
	for field := range strings.FieldsFuncSeq(text, isSeparator) {
		word, _ := timeKeyword(field)
		switch {
		case allDigits(field) && count < len(numbers):
			numbers[count] = field
			count++
		case word.part == monthPart && r.claim(monthPart):
			r.month, namedMonth = word.value, true
		default:
			return false
		}
	}
	for _, number := range numbers[:count] {
		if !r.readDateField(number, namedMonth) {
			return false
		}
	}
	return r.seen&^zonePart == dateParts
}

func (r *timeReader) readNumber(text string) bool {
	hasPoint, dateIsEmpty := strings.Contains(text, "."), r.seen&dateParts == 0
	switch {
	case hasPoint && dateIsEmpty:
		return r.readDate(text)
	case hasPoint, r.has(dateParts), len(text) >= len("990108") && (dateIsEmpty || r.seen&clockParts == 0):
		return r.readPacked(text)
	default:
		return r.readDateField(text, r.namedMonth)
	}
}

// readDateField reads a year, a month, a day or a day of the year. A year comes first only with three digits or more.
func (r *timeReader) readDateField(digits string, namedMonth bool) bool {
	value, ok := smallNumber(digits)
	known, isLong := r.seen&dateParts, len(digits) > 2
	switch {
	case !ok:
		return false
	case known == yearPart && len(digits) == 3 && value >= 1 && value <= 366:
		r.dayOfYear, r.month, r.day = value, 1, 1
		return r.claim(monthPart | dayPart)
	case known == 0 && isLong, known == monthPart && namedMonth && isLong, known == monthPart|dayPart:
		r.year, r.shortYear = value, !isLong
		return r.claim(yearPart)
	case known == 0, known == yearPart, known == dayPart:
		r.month = value
		return r.claim(monthPart)
	default:
		r.day = value
		return r.claim(dayPart)
	}
}

func smallNumber(digits string) (int, bool) {
	value, err := strconv.ParseInt(digits, 10, 32)
	return int(value), err == nil
}

// readPacked reads fields without separators: a date such as 19990108 if one is missing, or else a time.
func (r *timeReader) readPacked(text string) bool {
	if r.has(dateParts) || len(text) < len("990108") || !allDigits(text) {
		return r.readPackedClock(text)
	}
	value, err := strconv.ParseInt(text, 10, 44)
	r.year, r.month, r.day = int(value/10000), int(value/100%100), int(value%100)
	r.shortYear = len(text) == len("990108")
	return err == nil && r.claim(dateParts)
}

func (r *timeReader) readPackedClock(text string) bool {
	s := timeScanner{rest: text}
	r.clock = int64(s.number(2, 2, 0, 24))*MicrosPerHour + int64(s.number(2, 2, 0, 59))*MicrosPerMinute
	if isDigit(byteAt(s.rest, 0)) {
		r.clock += int64(s.number(2, 2, 0, 60)) * MicrosPerSecond
	}
	if s.take(".") {
		r.clock += s.fraction()
	}
	return !s.failed && s.rest == "" && r.claim(clockParts)
}

// readLabeled reads the number after a keyword, as in T0405, J2451187 and Y2001M12D27.
func (r *timeReader) readLabeled(label timeParts, text string) bool {
	if label == monthPart && r.has(monthPart|hourPart) {
		label = minutePart
	}
	s := timeScanner{rest: text}
	switch label {
	case clockParts:
		return r.readPackedClock(text)
	case julianPart:
		return r.readJulian(text)
	case yearPart:
		r.year = s.number(1, 6, 1, 999_999)
	case monthPart:
		r.month = s.number(1, 2, 1, 12)
	case dayPart:
		r.day = s.number(1, 2, 1, 31)
	case hourPart:
		r.clock += int64(s.number(1, 2, 0, 24)) * MicrosPerHour
	case minutePart:
		r.clock += int64(s.number(1, 2, 0, 59)) * MicrosPerMinute
	case secondPart:
		r.clock += int64(s.number(1, 2, 0, 60)) * MicrosPerSecond
		if s.take(".") {
			r.clock += s.fraction()
		}
	}
	return !s.failed && s.rest == "" && r.claim(label)
}

func (r *timeReader) readJulian(text string) bool {
	whole, _, hasFraction := strings.Cut(text, ".")
	days, ok := smallNumber(whole)
	r.date, r.isJulian = int64(days)+FirstDay, true
	if hasFraction {
		fraction, err := strconv.ParseFloat(text[len(whole):], 64)
		r.clock = int64(fraction * MicrosPerDay)
		ok = ok && err == nil && r.claim(clockParts)
	}
	return ok && r.claim(dateParts)
}

func (r *timeReader) finishClock() bool {
	const halfDay = MicrosPerDay / 2
	if r.has(halfPart) {
		if r.clock >= halfDay+MicrosPerHour {
			return false
		}
		r.clock %= halfDay
		if r.afternoon {
			r.clock += halfDay
		}
	}
	return r.label == 0 && r.clock <= MicrosPerDay
}

func (r *timeReader) finishDate() bool {
	if r.isJulian {
		return true
	}
	year := r.year
	switch {
	case r.shortYear && !r.beforeChrist && year < 70:
		year += 2000
	case r.shortYear && !r.beforeChrist:
		year += 1900
	case year < 1:
		return false
	case r.beforeChrist:
		year = 1 - year
	}
	if !r.has(dateParts) || r.month < 1 || r.month > 12 || r.day < 1 || r.day > DaysInMonth(year, r.month) {
		return false
	}
	r.date = DaysFromCivil(year, r.month, r.day) + int64(max(r.dayOfYear-1, 0))
	return true
}
