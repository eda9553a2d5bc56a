package kernel

import (
	"strconv"
	"strings"
	"time"

	"github.com/wayang/wayang/operators"
)

// The specifiers of a format, such as the Y of %Y, that need a date, and those that need a time of day.
const (
	DateSpecifiers  = "abcDdejMmUuVvWwXxYy"
	ClockSpecifiers = "fHhIiklprSsT"
)

var compoundSpecifiers = map[byte]string{'r': "%h:%i:%s %p", 'T': "%H:%i:%s"}

// weekModes has the mode of each specifier of a week, and of a week's year.
var weekModes = map[byte]int64{'U': 0, 'u': 1, 'V': 2, 'X': 2, 'v': 3, 'x': 3}

func appendPadded(dst []byte, n int64, width int) []byte {
	for bound := int64(10); width > 1; width, bound = width-1, bound*10 {
		if n < bound {
			dst = append(dst, '0')
		}
	}
	return strconv.AppendInt(dst, n, 10)
}

func formatDatetime(r row) operators.Value {
	micros := r.int(0)
	if r.args[0].Type.Kind == operators.KindDate {
		micros *= day
	}
	return orNull(string(fieldsOf(micros).appendFormatted(nil, r.text(1))), r.text(1) != "")
}

func formatTime(r row) operators.Value {
	const needsDate = "abDjMUuVvWwXx" // the others give zeros
	var sign []byte
	micros := r.duration(0)
	if micros < 0 {
		sign, micros = []byte("-"), -micros
	}
	if r.text(1) == "" || HasSpecifier(r.text(1), needsDate) {
		return nil
	}
	return string(clockFields(micros).appendFormatted(sign, r.text(1)))
}

// HasSpecifier reports whether a format has one of the given specifiers.
func HasSpecifier(format, specifiers string) bool {
	for i := 0; i+1 < len(format); i++ {
		if format[i] != '%' {
			continue
		}
		i++
		if strings.IndexByte(specifiers, format[i]) >= 0 {
			return true
		}
	}
	return false
}

func (f fields) appendFormatted(dst []byte, format string) []byte {
	for i := 0; i < len(format); i++ {
		if format[i] != '%' || i+1 == len(format) {
			dst = append(dst, format[i])
			continue
		}
		i++
		dst = f.appendField(dst, format[i])
	}
	return dst
}

func (f fields) appendField(dst []byte, specifier byte) []byte {
	if n, width := f.numberFor(specifier); width > 0 {
		return appendPadded(dst, n, width)
	}
	switch specifier {
	case 'M':
		return append(dst, time.Month(f.month).String()...)
	case 'b':
		return append(dst, time.Month(f.month).String()[:3]...)
	case 'W':
		return append(dst, time.Weekday(weekday(f.date())).String()...)
	case 'a':
		return append(dst, time.Weekday(weekday(f.date())).String()[:3]...)
	case 'D':
		return append(appendPadded(dst, f.day, 1), ordinalSuffix(f.day)...)
	case 'p':
		return append(dst, "AP"[f.hour%24/12], 'M')
	case 'r', 'T':
		return f.appendFormatted(dst, compoundSpecifiers[specifier])
	default:
		return append(dst, specifier)
	}
}

// numberFor returns a specifier's number and its least width, which is zero if the specifier is not of a number.
func (f fields) numberFor(specifier byte) (n int64, width int) {
	switch specifier {
	case 'Y':
		return f.year, 4
	case 'y':
		return f.year % 100, 2
	case 'm':
		return f.month, 2
	case 'c':
		return f.month, 1
	case 'd':
		return f.day, 2
	case 'e':
		return f.day, 1
	case 'j':
		return f.date() - newYear(f.year) + 1, 3
	case 'w':
		return weekday(f.date()), 1
	case 'U', 'u', 'V', 'v':
		_, week := weekOf(f.date(), weekModes[specifier])
		return week, 2
	case 'X', 'x':
		year, _ := weekOf(f.date(), weekModes[specifier])
		return year, 4
	case 'H':
		return f.hour, 2
	case 'k':
		return f.hour, 1
	case 'h', 'I':
		return (f.hour+11)%12 + 1, 2
	case 'l':
		return (f.hour+11)%12 + 1, 1
	case 'i':
		return f.minute, 2
	case 'S', 's':
		return f.second, 2
	case 'f':
		return f.micros, 6
	default:
		return 0, 0
	}
}

func ordinalSuffix(n int64) string {
	if n%10 > 3 || n/10 == 1 {
		return "th"
	}
	return [...]string{"th", "st", "nd", "rd"}[n%10]
}

// formatReader reads text by a format, as STR_TO_DATE does. It stops without a fault where the text ends.
type formatReader struct {
	reader
	fields
	isWrong bool

	hasTwelveHours, isAfternoon bool
	dayOfYear                   int64
	week, weekYear, weekday     int64 // the weekday counts from 1 for Sunday
	weekSpecifier, yearOfWeek   byte  // the specifiers of those, or zero
}

func readFormatted(r row) (fields, bool) {
	p := &formatReader{reader: reader(r.text(0))}
	p.read(r.text(1))
	if p.hasTwelveHours {
		p.isWrong = p.isWrong || p.hour < 1 || p.hour > 12
		p.hour %= 12
	}
	if p.isAfternoon {
		p.hour += 12
	}
	if p.dayOfYear > 0 {
		p.setDate(newYear(p.year) + p.dayOfYear - 1)
	}
	if p.weekSpecifier != 0 && p.weekday > 0 {
		p.setWeekDate()
	}
	return p.fields, !p.isWrong
}

func readFormattedDatetime(r row) operators.Value {
	f, ok := readFormatted(r)
	micros, isValid := f.datetime()
	return orNull(micros, ok && isValid)
}

func readFormattedTime(r row) operators.Value {
	f, ok := readFormatted(r)
	return orNull(operators.Span{Micros: f.clock()}, ok && f.hasValidClock())
}

func (p *formatReader) setDate(date int64) {
	f := fieldsOf(date * day)
	p.year, p.month, p.day = f.year, f.month, f.day
}

// setWeekDate needs %V with %X, %v with %x, and the other weeks with the calendar's year.
func (p *formatReader) setWeekDate() {
	mode, year := weekModes[p.weekSpecifier], p.year
	if mode&neverWeekZero != 0 {
		year = p.weekYear
	}
	p.isWrong = p.isWrong || weekModes[p.yearOfWeek] != mode && (p.yearOfWeek != 0 || mode&neverWeekZero != 0)
	p.setDate(firstWeek(year, mode) + 7*(p.week-1) + (p.weekday+6-mode&mondayFirst)%7)
}

func (p *formatReader) read(format string) {
	for i := 0; i < len(format) && !p.isWrong; i++ {
		p.takeAll(isSpace)
		switch {
		case p.reader == "":
			return
		case format[i] == '%' && i+1 < len(format):
			i++
			p.readField(format[i])
		case !isSpace(format[i]):
			p.isWrong = !p.accept(format[i : i+1])
		}
	}
}

func (p *formatReader) digits(most int) string {
	digits := p.take(most, isDigit)
	p.isWrong = p.isWrong || digits == ""
	return digits
}

func (p *formatReader) number(most int) int64 { return number(p.digits(most)) }

// name reads a word, and returns the number from 1 of the only name that starts with it.
func (p *formatReader) name(count int, nameOf func(i int) string, isShort bool) (found int64) {
	word, matches := strings.ToLower(p.takeAll(isLetter)), 0
	for i := range count {
		name := strings.ToLower(nameOf(i))
		if isShort {
			name = name[:3]
		}
		if strings.HasPrefix(name, word) {
			found, matches = int64(i+1), matches+1
		}
	}
	p.isWrong = p.isWrong || matches != 1
	return found
}

func (p *formatReader) readField(specifier byte) {
	switch specifier {
	case 'Y':
		digits := p.digits(4)
		p.year = number(digits)
		if len(digits) <= 2 {
			p.year = fullYear(p.year)
		}
	case 'y':
		p.year = fullYear(p.number(2))
	case 'm', 'c':
		p.month = p.number(2)
	case 'M', 'b':
		p.month = p.name(12, func(i int) string { return time.Month(i + 1).String() }, specifier == 'b')
	case 'd', 'e':
		p.day = p.number(2)
	case 'D':
		p.day = p.number(2)
		p.take(len("th"), func(byte) bool { return true })
	case 'j':
		p.dayOfYear = p.number(3)
	case 'W', 'a':
		p.weekday = p.name(7, func(i int) string { return time.Weekday(i).String() }, specifier == 'a')
	case 'w':
		p.weekday = p.number(1) + 1
		p.isWrong = p.isWrong || p.weekday > 7
	case 'U', 'u', 'V', 'v':
		p.week, p.weekSpecifier = p.number(2), specifier
		p.isWrong = p.isWrong || p.week > 53 || p.week == 0 && weekModes[specifier]&neverWeekZero != 0
	case 'X', 'x':
		p.weekYear, p.yearOfWeek = p.number(4), specifier
	default:
		p.readClockField(specifier)
	}
}

func (p *formatReader) readClockField(specifier byte) {
	switch specifier {
	case 'H', 'k':
		p.hour = p.number(2)
	case 'h', 'I', 'l':
		p.hour, p.hasTwelveHours = p.number(2), true
	case 'i':
		p.minute = p.number(2)
	case 'S', 's':
		p.second = p.number(2)
	case 'f':
		p.micros = fractionMicros(p.digits(6))
	case 'p':
		half := strings.ToUpper(p.take(2, isLetter))
		p.isAfternoon, p.isWrong = half == "PM", half != "AM" && half != "PM" || !p.hasTwelveHours
	case 'r', 'T':
		p.read(compoundSpecifiers[specifier])
	case '.':
		p.takeAll(isPunctuation)
	case '@':
		p.takeAll(isLetter)
	case '#':
		p.takeAll(isDigit)
	default:
		p.isWrong = true
	}
}
