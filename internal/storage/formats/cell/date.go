package cell

import (
	"strconv"
	"strings"
	"time"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/operators"
)

// The orders of a date's parts, as positions in a set of readings.
const (
	dayFirst = iota
	monthFirst
	yearFirst
	orderCount

	anyOrder readings = 1<<orderCount - 1
)

// instant is a date or a timestamp as written.
type instant struct {
	kind   operators.Kind
	orders readings          // those in which it is a date
	days   [orderCount]int64 // in each of them
	micros int64             // from that midnight in UTC
	nanos  int64             // after those

	dotted    bool // as in 03.04.2026, where custom puts the day first
	shortYear bool
}

func (t *instant) setDay(days int64) { t.orders, t.days = anyOrder, [...]int64{days, days, days} }

// day returns the date in the given orders, and whether they agree on it.
func (t *instant) day(orders readings) (days int64, agreed bool) {
	found := false
	for order, candidate := range t.days {
		if (orders & t.orders).has(order) {
			if found && candidate != days {
				return days, false
			}
			days, found = candidate, true
		}
	}
	return days, true
}

const longestInstant = 64

func (s *Style) readInstant(text string) (t instant, ok bool) {
	if len(text) < len("1/1/26") || len(text) > longestInstant {
		return t, false
	}
	if t.readFormat(s.timestampFormat, text) {
		return t, true
	}
	text, beforeChrist := strings.CutSuffix(text, " BC")
	date, clock := splitInstant(text)
	switch {
	case t.readFormat(s.dateFormat, date):
	case beforeChrist || isISO(date):
		if days, plain := plainDate([]byte(date)); plain && !beforeChrist {
			t.setDay(days)
			break
		}
		if beforeChrist {
			date += " BC"
		}
		days, err := scalar.ParseDate(date)
		if err != nil {
			return t, false
		}
		t.setDay(days)
	case s.onlyISO || !t.readDate(date) || s.dateFormat != nil && t.orders != anyOrder:
		return t, false
	}
	t.kind = operators.KindDate
	if clock == "" {
		return t, true
	}
	if len(clock) >= len("1:00:00.1234567") {
		clock, t.nanos = scalar.CutNanos(clock)
	}
	t.micros, t.kind, ok = readClock(clock)
	return t, ok
}

// inNanos returns the timestamp on a given day in nanoseconds.
func (t *instant) inNanos(days int64) (int64, error) {
	return scalar.JoinNanos(days*scalar.MicrosPerDay+t.micros, t.nanos)
}

// inMicros returns the timestamp on a given day, rounded as PostgreSQL does: a half goes to the even microsecond.
func (t *instant) inMicros(days int64) int64 {
	const half = scalar.NanosPerMicro / 2
	micros := days*scalar.MicrosPerDay + t.micros
	if t.nanos > half || t.nanos == half && micros%2 != 0 {
		return micros + 1
	}
	return micros
}

func isISO(date string) bool {
	year, rest := leadingDigits(date)
	return len(year) >= 4 && len(rest) == len("-01-31") && rest[0] == '-' && isDigit(rest[1])
}

func splitInstant(text string) (date, clock string) {
	if colon := strings.IndexByte(text, ':'); colon >= 0 {
		if gap := strings.LastIndexAny(text[:colon], " T"); gap >= 0 {
			return strings.TrimRight(text[:gap], ", "), text[gap+1:]
		}
	}
	return text, ""
}

// readClock reads a time of day with an optional AM or PM and zone, and returns the kind of timestamp that has it.
func readClock(text string) (micros int64, kind operators.Kind, ok bool) {
	clock := text[:len(text)-len(strings.TrimLeft(text, "0123456789:.,"))]
	rest := strings.TrimSpace(text[len(clock):])
	micros, err := scalar.ParseTime(strings.Replace(clock, ",", ".", 1))
	if _, minutes, _ := strings.Cut(clock, ":"); err != nil || len(minutes) < 2 || !isDigit(minutes[1]) {
		return 0, 0, false
	}
	const halfDay = 12 * scalar.MicrosPerHour
	if len(rest) >= 2 && (strings.EqualFold(rest[:2], "am") || strings.EqualFold(rest[:2], "pm")) {
		if micros >= halfDay+scalar.MicrosPerHour {
			return 0, 0, false
		}
		micros %= halfDay
		if rest[0]|' ' == 'p' {
			micros += halfDay
		}
		rest = strings.TrimSpace(rest[2:])
	}
	switch rest {
	case "":
		return micros, operators.KindTimestamp, true
	case "Z":
		return micros, operators.KindTimestampTZ, true
	default:
		midnight, err := scalar.ParseTimestamp("1970-01-01 00:00:00 "+rest, true)
		return midnight + micros, operators.KindTimestampTZ, err == nil
	}
}

func readTime(text string) (micros int64, ok bool) {
	if len(text) < len("1:00") || !isDigit(text[0]) || text[1] != ':' && text[2] != ':' {
		return 0, false
	}
	micros, kind, ok := readClock(text)
	return micros, ok && kind == operators.KindTimestamp
}

// readDate reads three parts, of which one may name the month.
func (t *instant) readDate(text string) bool {
	var parts, gaps [3]string
	for i := range parts {
		end := strings.IndexAny(text, "/-., ")
		if end < 0 {
			end = len(text)
		}
		rest := strings.TrimLeft(text[end:], "/-., ")
		parts[i], gaps[i], text = text[:end], text[end:len(text)-len(rest)], rest
	}
	if gaps[2] != "" || parts[2] == "" {
		return false
	}
	a, b, c := parts[0], parts[1], parts[2]
	switch gap := gaps[0]; {
	case monthNamed(a) > 0:
		return t.tryAll(c, monthNamed(a), b)
	case monthNamed(b) > 0 && len(a) == 4:
		return t.tryAll(a, monthNamed(b), c)
	case monthNamed(b) > 0:
		return t.tryAll(c, monthNamed(b), a)
	case gap != gaps[1] || gap != "/" && gap != "-" && gap != ".":
		return false
	case len(a) == 4:
		return (gap != "." || len(b)+len(c) == 4) && t.tryAll(a, smallNumber(b), c)
	case len(c) == 2 && gap != "/" && len(a)+len(b) < 4: // more likely a version or a score
		return false
	}
	t.dotted = gaps[0] == "."
	t.try(dayFirst, c, smallNumber(b), a)
	t.try(monthFirst, c, smallNumber(a), b)
	if gaps[0] == "-" {
		t.try(yearFirst, a, smallNumber(b), c)
	}
	return t.orders != 0
}

func (t *instant) tryAll(year string, month int, day string) bool {
	t.try(dayFirst, year, month, day)
	if t.orders == 0 {
		return false
	}
	t.setDay(t.days[dayFirst])
	return true
}

func (t *instant) try(order int, yearText string, month int, dayText string) {
	digits, rest := leadingDigits(yearText)
	if rest != "" || len(digits) != 2 && len(digits) != 4 {
		return
	}
	year, _ := strconv.Atoi(digits)
	if len(digits) == 2 {
		const firstYear = 1969 // as in POSIX
		year = firstYear + (year+100-firstYear%100)%100
	}
	day := smallNumber(dayText)
	if year > 0 && month >= 1 && month <= 12 && day >= 1 && day <= scalar.DaysInMonth(year, month) {
		t.orders, t.shortYear = t.orders|1<<order, len(digits) == 2
		t.days[order] = scalar.DaysFromCivil(year, month, day)
	}
}

// smallNumber reads one or two digits, and is zero for anything else.
func smallNumber(text string) int {
	if digits, rest := leadingDigits(text); rest != "" || digits == "" || len(digits) > 2 {
		return 0
	}
	n, _ := strconv.Atoi(text)
	return n
}

func monthNamed(word string) int {
	for month := time.January; month <= time.December && len(word) >= 3 && !isDigit(word[0]); month++ {
		if name := month.String(); len(word) <= len(name) && strings.EqualFold(word, name[:len(word)]) {
			return int(month)
		}
	}
	return 0
}

// readFormat reads text in the format that an option gives. No text matches a nil format.
func (t *instant) readFormat(format *eval.TimeFormat, text string) bool {
	if format == nil {
		return false
	}
	days, micros, ok := format.Parse(text)
	if !ok {
		return false
	}
	t.setDay(days)
	t.kind, t.micros = operators.KindTimestamp, micros
	if format.HasZone() {
		t.kind = operators.KindTimestampTZ
	}
	return true
}
