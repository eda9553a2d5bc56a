package eval

import (
	"slices"
	"strings"
	"sync"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
)

// percentFields holds DuckDB's format specifiers, by the letter after the percent sign.
var percentFields = sync.OnceValue(func() map[byte]*timeField {
	weekFrom := func(firstDay int64) func(int64) int64 {
		return ofDay(func(day int64) int64 { return (dayOfYear(day) + 6 - (isoWeekday(day)-firstDay+7)%7) / 7 })
	}
	fields := map[byte]*timeField{
		'Y': {ofDay(yearOf), 4, nil, yearPart},
		'y': {ofDay(func(day int64) int64 { return max(yearOf(day), -yearOf(day)) % 100 }), 2, nil, yearPart},
		'G': {of: ofDay(func(day int64) int64 { return yearOf(thursdayOf(day)) }), width: 4},
		'w': {of: ofDay(dateFields["dow"])},
		'U': {of: weekFrom(7), width: 2},
		'W': {of: weekFrom(1), width: 2},
		'z': {zero, 0, []string{"+00"}, zoneHourPart},
	}
	for letter, name := range map[byte]string{
		'a': "Dy", 'A': "Day", 'b': "Mon", 'h': "Mon", 'B': "Month", 'd': "DD", 'f': "US", 'g': "MS", 'H': "HH24",
		'I': "HH12", 'j': "DDD", 'm': "MM", 'M': "MI", 'p': "AM", 'S': "SS", 'u': "ID", 'V': "IW", 'Z': "TZ",
	} {
		fields[letter] = timeFields()[name]
	}
	return fields
})

var percentShorthands = strings.NewReplacer(
	"%%", "%%", "%c", "%Y-%m-%d %H:%M:%S", "%x", "%Y-%m-%d", "%X", "%H:%M:%S", "%T", "%H:%M:%S")

// compilePercents reads a format such as %d/%m/%Y. Each of its literals is one byte.
func compilePercents(format string) (template, error) {
	var items template
	for rest := percentShorthands.Replace(format); rest != ""; {
		item, size := templateItem{text: rest[:1]}, 1
		if strings.HasPrefix(rest, "%%") {
			size = 2
		} else if rest[0] == '%' {
			unpadded := strings.HasPrefix(rest, "%-")
			size = min(2+bit(unpadded), len(rest))
			letter := rest[size-1]
			item = templateItem{timeField: percentFields()[letter], text: rest[:size]}
			if item.timeField == nil || unpadded && !strings.ContainsRune("dHIjmMSy", rune(letter)) {
				return nil, scalar.ErrInvalidArgument.Errorf("the format %s is not supported", scalar.Quote(item.text))
			}
			item.compact = unpadded || item.names != nil
		}
		items, rest = append(items, item), rest[size:]
	}
	return items, nil
}

func strftime(call *operators.Call, view clockView) kernel {
	compile := remembered(func(format string) (template, error) {
		items, err := compilePercents(format)
		if call.Args[0].Type().Kind == operators.KindTimestamp {
			items = slices.DeleteFunc(items, func(item templateItem) bool { return item.text == "%Z" })
		}
		return items, err
	})
	return writes(func(dst []byte, r row) ([]byte, error) {
		items, err := compile(r.text(1))
		if scalar.IsInfiniteTimestamp(r.int(0)) {
			return scalar.AppendTimestamp(dst, r.int(0), false), err
		}
		timestamp, items := view.localized(r.int(0), items)
		for i := range items {
			item := &items[i]
			if timestamp < 0 && item.text == "%Y" && item.of(timestamp) < 0 { // such a year is not padded
				dst = item.appendValue(dst, item.of(timestamp), 0)
			} else {
				dst = item.append(dst, timestamp)
			}
		}
		return dst, err
	})
}

func strptime(call *operators.Call) kernel {
	compile := remembered(func(format string) (template, error) {
		items, err := compilePercents(format)
		for _, item := range items {
			if item.timeField != nil && (item.part == noPart || item.part > zoneMinutePart) {
				return nil, scalar.ErrInvalidArgument.Errorf("%s does not support the format %s", call.Func, item.text)
			}
		}
		return items, err
	})
	return binary(func(text, format string) (int64, error) {
		items, err := compile(format)
		if err != nil {
			return 0, err
		}
		timestamp, ok := readPercents(text, items)
		switch {
		case ok:
			return timestamp, nil
		case call.Func == "try_strptime":
			return 0, errNull
		default:
			return 0, scalar.ErrInvalidTime.Errorf("%s is not a time in the format %s", scalar.Quote(text),
				scalar.Quote(format))
		}
	})
}

// readPercents matches the whole text. What the format lacks is taken from the start of 1900.
func readPercents(text string, items template) (int64, bool) {
	p := timeParser{text: text, rest: text, zoneSign: 1}
	p.parts[yearPart] = 1900
	p.skipSpaces()
	for i := range items {
		item := &items[i]
		ok := true
		switch {
		case item.timeField != nil:
			ok = p.readPercentField(item)
		case !isBlank(item.text[0]):
			p.rest, ok = strings.CutPrefix(p.rest, item.text)
		case i == 0 || !isBlank(items[i-1].text[0]):
			ok = p.rest != "" && isBlank(p.rest[0])
			p.skipSpaces()
		}
		if !ok {
			return 0, false
		}
	}
	p.skipSpaces()
	if p.parts[yearPart] == 0 {
		p.parts[yearPart] = -1
	}
	if p.halfDays && p.parts[hourPart] == 0 {
		p.parts[hourPart] = 12
	}
	day, dayErr := p.day()
	clock, clockErr := p.clock()
	return day*scalar.MicrosPerDay + clock, p.rest == "" && dayErr == nil && clockErr == nil
}

func isBlank(c byte) bool { return c == ' ' || c-'\t' <= '\r'-'\t' }

func (p *timeParser) readPercentField(item *templateItem) (ok bool) {
	if item.part == zoneHourPart {
		return p.readPercentOffset()
	}
	if item.names != nil {
		p.halfDays = p.halfDays || item.part == halfPart
		p.parts[item.part], ok = p.name(item)
		return ok
	}
	value, digits := p.digits(item.width)
	part := item.part
	ok = digits > 0
	switch part {
	case fractionPart:
		value *= int64(scalar.Pow10(6 - digits).Lo)
	case yearPart:
		if item.width == 2 {
			value += 1900 + 100*int64(bit(value < 69))
		}
	case hour12Part:
		part, ok = hourPart, value >= 1 && value <= 12
	case monthPart, dayPart, dayOfYearPart:
		ok = value > 0
	}
	p.parts[part] = value
	return ok
}

// digits reads a number of at most so many digits.
func (p *timeParser) digits(most int) (value int64, count int) {
	for ; count < most && count < len(p.rest) && isDigit(p.rest[count]); count++ {
		value = value*10 + int64(p.rest[count]-'0')
	}
	p.rest = p.rest[count:]
	return value, count
}

// readPercentOffset reads +05, +0530 or +05:30.
func (p *timeParser) readPercentOffset() bool {
	if !strings.HasPrefix(p.rest, "+") && !strings.HasPrefix(p.rest, "-") {
		return false
	}
	p.readZoneSign()
	hours, hourDigits := p.digits(2)
	p.rest = strings.TrimPrefix(p.rest, ":")
	minutes, minuteDigits := p.digits(2)
	p.parts[zoneHourPart], p.parts[zoneMinutePart] = hours, minutes
	return hourDigits == 2 && minuteDigits != 1
}
