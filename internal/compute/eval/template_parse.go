package eval

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
)

type timePart uint8

const (
	noPart timePart = iota // the field can only be written
	yearPart
	eraPart
	monthPart
	dayPart
	dayOfYearPart
	weekdayPart
	hourPart
	hour12Part
	halfPart
	minutePart
	secondPart
	fractionPart
	zoneHourPart
	zoneMinutePart
	// Only to_date and to_timestamp read the rest.
	secondsOfDayPart
	centuryPart
	julianPart
	quarterPart
	exactPart // FX
	groupedYearPart
	romanMonthPart
	weekPart
	weekOfMonthPart
	weekdayNumberPart
	isoYearPart
	isoWeekPart
	isoWeekdayPart
	isoDayPart
	timeParts
)

// home returns the part that holds the value of another spelling.
func (part timePart) home() timePart {
	switch part {
	case hour12Part:
		return hourPart
	case groupedYearPart, isoYearPart:
		return yearPart
	case romanMonthPart:
		return monthPart
	default:
		return part
	}
}

func (part timePart) isISO() bool { return part >= isoYearPart }

func (part timePart) isGregorian() bool {
	return part == yearPart || part >= monthPart && part <= dayOfYearPart || part >= groupedYearPart && !part.isISO()
}

// A timeParser reads text by a template as loosely as PostgreSQL does: any separator matches any other or none,
// spaces around fields are skipped, and either the text or the template may end first.
type timeParser struct {
	text, rest     string
	skipped        int // spaces that the template has not asked for
	parts          [timeParts]int64
	halfDays       bool // the hour is on a 12-hour clock
	zoneSign       int64
	hasOffset      bool
	secondDigits   int64 // to which a field such as FF3 rounds, if above zero
	exact          bool  // after FX, no space is skipped, and each character of the template takes one of the text
	shortYear      bool  // the year's field has at most two digits
	iso, gregorian bool  // the calendars whose fields were read
}

func parseTime(call *operators.Call) kernel { return parseTimeIn(call, scalar.Zone{}) }

// parseTimeIn takes a time for one in a zone, unless the text has an offset.
func parseTimeIn(call *operators.Call, zone scalar.Zone) kernel {
	compile := remembered(func(format string) (template, error) {
		items, err := compileTemplate(format)
		for _, item := range items {
			if item.timeField != nil && item.part == noPart {
				return nil, scalar.ErrInvalidArgument.Errorf("%s does not support the format %s", call.Func, item.text)
			}
		}
		return items, err
	})
	return binary(func(text, format string) (int64, error) {
		items, err := compile(format)
		p := timeParser{text: text, rest: text, zoneSign: 1}
		if err = cmp.Or(err, p.read(items)); err != nil {
			return 0, err
		}
		day, err := p.day()
		if err != nil {
			return 0, err
		}
		clock, err := p.clock()
		if err != nil || call.Result.Kind == operators.KindDate {
			return day, err
		}
		timestamp, err := scalar.Timestamp(day, clock)
		if err == nil && !p.hasOffset {
			timestamp, err = zone.Instant(timestamp)
		}
		if err != nil || p.secondDigits == 0 {
			return timestamp, err
		}
		return scalar.RoundTimestamp(timestamp, p.secondDigits)
	})
}

func (p *timeParser) skipSpaces() {
	rest := strings.TrimLeft(p.rest, " \t\n\v\f\r")
	p.rest, p.skipped = rest, p.skipped+len(p.rest)-len(rest)
}

func isDigit(c byte) bool { return c-'0' <= 9 }

func isSeparator(c byte) bool { return c < 0x7f && !isDigit(c) && c|0x20-'a' > 'z'-'a' }

func (p *timeParser) read(items template) error {
	for i := 0; i < len(items) && p.rest != ""; i++ {
		item := &items[i]
		startsExact := item.timeField != nil && item.part == exactPart
		p.exact = p.exact || startsExact
		if !p.exact && (i == 0 || item.timeField != nil) {
			p.skipSpaces()
		}
		switch {
		case startsExact:
		case item.timeField != nil:
			if err := p.field(item, items[i+1:]); err != nil {
				return err
			}
			p.rest, p.skipped = p.rest[len(prefix(p.rest, int64(len(item.ordinal)))):], 0
			if !p.exact {
				p.skipSpaces()
			}
		case p.exact:
			p.rest = p.rest[len(prefix(p.rest, 1)):]
		case !item.quoted && isSeparator(item.text[0]):
			taken := bit(p.rest != "" && isSeparator(p.rest[0]))
			p.rest, p.skipped = p.rest[taken:], p.skipped+taken-1
		case p.skipped > 0:
			p.skipped--
		default:
			p.rest = p.rest[len(prefix(p.rest, 1)):]
		}
	}
	return nil
}

func (p *timeParser) field(item *templateItem, following template) error {
	p.hasOffset = p.hasOffset || item.part == zoneHourPart || item.part == zoneMinutePart
	if item.part == zoneHourPart {
		p.readZoneSign()
	}
	var value int64
	var ok bool
	switch {
	case item.part == groupedYearPart:
		value, ok = p.groupedYear()
	case item.isNumber():
		value, ok = p.number(item, following)
	default:
		value, ok = p.name(item)
	}
	part := item.part.home()
	p.halfDays = p.halfDays || item.part == hour12Part || part == halfPart
	p.iso, p.gregorian = p.iso || item.part.isISO(), p.gregorian || item.part.isGregorian()
	if part == isoWeekdayPart && (value == 0 || value > 7) {
		value = 7 // as in PostgreSQL
	}
	if part == yearPart {
		p.shortYear = item.width == 1 || item.width == 2
	}
	switch {
	case p.iso && p.gregorian:
		return scalar.ErrInvalidTime.Errorf("a format cannot mix fields of ISO weeks, such as IYYY, with months or YYYY")
	case !ok:
		return scalar.ErrInvalidTime.Errorf("%s has an invalid value for %s", scalar.Quote(p.text), item.text)
	case part == quarterPart: // which PostgreSQL ignores
	case p.parts[part] != 0 && p.parts[part] != value:
		return scalar.ErrInvalidTime.Errorf("%s has conflicting values for %s", scalar.Quote(p.text), item.text)
	}
	p.parts[part] = value
	return nil
}

func (f *timeField) isNumber() bool {
	return f.names == nil || f.part == zoneHourPart || f.part == zoneMinutePart
}

// readZoneSign also finds a minus sign that was taken for a separator.
func (p *timeParser) readZoneSign() {
	if strings.HasPrefix(p.rest, "-") || strings.HasPrefix(p.rest, "+") {
		p.zoneSign, p.rest = int64(1-2*bit(p.rest[0] == '-')), p.rest[1:]
	} else if p.skipped > 0 && p.text[len(p.text)-len(p.rest)-1] == '-' {
		p.zoneSign = -1
	}
}

// name reads the longest name that fits. Months and days count from 1.
func (p *timeParser) name(item *templateItem) (value int64, ok bool) {
	length := 0
	for i, name := range item.names {
		if len(name) > length && len(p.rest) >= len(name) && strings.EqualFold(p.rest[:len(name)], name) {
			value, length = int64(i+bit(len(item.names) > 2)), len(name)
		}
	}
	p.rest = p.rest[length:]
	return value, length > 0
}

// groupedYear reads a year such as 2,026.
func (p *timeParser) groupedYear() (int64, bool) {
	thousands, leading := p.digits(3)
	rest, hasComma := strings.CutPrefix(p.rest, ",")
	p.rest = rest
	years, trailing := p.digits(3)
	return thousands*1000 + years, leading > 0 && hasComma && trailing > 0
}

// number reads all the digits that there are, or exactly the field's width if more digits are to follow.
func (p *timeParser) number(item *templateItem, following template) (int64, bool) {
	width, start := item.width, len(p.rest)
	if item.part == secondsOfDayPart {
		width = len(item.text)
	} else if item.part == fractionPart && item.text[0]|0x20 == 'f' {
		width, p.secondDigits = 6, int64(item.width)
	}
	if p.exact {
		p.rest = strings.TrimLeft(p.rest, " ")
	}
	spaces := start - len(p.rest)
	n := bit(strings.HasPrefix(p.rest, "-") || strings.HasPrefix(p.rest, "+"))
	for n < len(p.rest) && isDigit(p.rest[n]) {
		n++
	}
	if !item.compact && item.ordinal == "" && len(following) > 0 && following[0].startsWithDigit() {
		if n < width {
			return 0, false
		}
		n = width
	}
	value, err := strconv.ParseInt(p.rest[:n], 10, 32)
	p.rest = p.rest[n:]
	n += spaces // which PostgreSQL counts as digits
	switch {
	case item.part == fractionPart && n > width:
		return 0, false
	case item.part == fractionPart:
		value *= int64(math.Pow10(6 - n))
	case item.part.home() == yearPart && width < 4 && n < 4:
		value = nearestTo2020(value)
	}
	return value, err == nil
}

func (item *templateItem) startsWithDigit() bool {
	if item.timeField == nil {
		return isDigit(item.text[0])
	}
	return item.isNumber() && item.part != zoneHourPart
}

func nearestTo2020(lastDigits int64) int64 {
	switch {
	case lastDigits >= 70 && lastDigits < 100:
		return 1900 + lastDigits
	case lastDigits >= 520:
		return 1000 + lastDigits
	default:
		return 2000 + lastDigits
	}
}
