package eval

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
)

// A template is a format of to_char, to_date and to_timestamp, such as YYYY-MM-DD.
type template []templateItem

// A templateItem is a field, or else one literal character.
type templateItem struct {
	*timeField
	text    string
	compact bool   // it has the prefix FM
	ordinal string // the suffix TH or th
	quoted  bool
}

// A timeField is a number of some width, or the name that the number picks.
type timeField struct {
	of    func(timestamp int64) int64
	width int
	names []string
	part  timePart // where parsing puts it
}

func ofDay(field func(day int64) int64) func(int64) int64 {
	return func(timestamp int64) int64 { return field(dayOf(timestamp)) }
}

// clockPart counts whole units since midnight, up to a cycle.
func clockPart(unit, cycle int64) func(int64) int64 {
	return func(timestamp int64) int64 { return clockOf(timestamp) / unit % cycle }
}

func zero(int64) int64 { return 0 }

var timeFields = sync.OnceValue(func() map[string]*timeField {
	fields := map[string]*timeField{}
	for name, field := range numberFields() {
		fields[name], fields[strings.ToLower(name)] = field, field
	}
	for name, field := range nameFields() {
		fields[name] = field
		for _, recase := range []func(string) string{strings.ToUpper, strings.ToLower} {
			recased := *field
			recased.names = strings.Split(recase(strings.Join(field.names, ",")), ",")
			fields[recase(name)] = &recased
		}
	}
	return fields
})

func numberFields() map[string]*timeField {
	hour12 := func(timestamp int64) int64 { return (clockOf(timestamp)/scalar.MicrosPerHour+11)%12 + 1 }
	fields := map[string]*timeField{
		"HH": {hour12, 2, nil, hour12Part}, "HH12": {hour12, 2, nil, hour12Part},
		"HH24": {clockPart(scalar.MicrosPerHour, 24), 2, nil, hourPart},
		"MI":   {clockPart(scalar.MicrosPerMinute, 60), 2, nil, minutePart},
		"SS":   {clockPart(scalar.MicrosPerSecond, 60), 2, nil, secondPart},
		"SSSS": {clockPart(scalar.MicrosPerSecond, 86400), 0, nil, secondsOfDayPart},
		"MM":   {ofDay(monthOf), 2, nil, monthPart},
		"DD":   {ofDay(dayOfMonth), 2, nil, dayPart},
		"DDD":  {ofDay(dayOfYear), 3, nil, dayOfYearPart},
		"D":    {ofDay(func(day int64) int64 { return isoWeekday(day)%7 + 1 }), 1, nil, weekdayNumberPart},
		"ID":   {ofDay(isoWeekday), 1, nil, isoWeekdayPart},
		"IDDD": {ofDay(func(day int64) int64 { return (isoWeek(day)-1)*7 + isoWeekday(day) }), 3, nil, isoDayPart},
		"W":    {ofDay(func(day int64) int64 { return (dayOfMonth(day) + 6) / 7 }), 1, nil, weekOfMonthPart},
		"WW":   {ofDay(func(day int64) int64 { return (dayOfYear(day) + 6) / 7 }), 2, nil, weekPart},
		"IW":   {ofDay(isoWeek), 2, nil, isoWeekPart},
		"Q":    {ofDay(dateFields["quarter"]), 1, nil, quarterPart},
		"CC":   {ofDay(dateFields["century"]), 2, nil, centuryPart},
		"J":    {ofDay(dateFields["julian"]), 1, nil, julianPart},
		"FX":   {zero, 0, []string{""}, exactPart},
		"TZH":  {zero, 2, []string{"+00"}, zoneHourPart},
		"TZM":  {zero, 2, []string{"00"}, zoneMinutePart},
	}
	for width, cycle := range map[int]int64{1: 10, 2: 100, 3: 1000, 4: 1 << 32} {
		lastDigits := func(year func(int64) int64) func(int64) int64 {
			return ofDay(func(day int64) int64 { return max(year(day), -year(day)) % cycle })
		}
		fields["YYYY"[:width]] = &timeField{lastDigits(dateFields["year"]), width, nil, yearPart}
		fields["IYYY"[:width]] = &timeField{lastDigits(dateFields["isoyear"]), width, nil, isoYearPart}
	}
	for width, unit := range []int64{100_000, 10_000, 1000, 100, 10, 1} {
		digits := clockPart(unit, scalar.MicrosPerSecond/unit)
		fields["FF"+strconv.Itoa(width+1)] = &timeField{digits, width + 1, nil, fractionPart}
	}
	fields["Y,YYY"] = &timeField{fields["YYYY"].of, 0, nil, groupedYearPart}
	fields["MS"], fields["US"], fields["SSSSS"] = fields["FF3"], fields["FF6"], fields["SSSS"]
	return fields
}

func nameFields() map[string]*timeField {
	var months, shortMonths, days, shortDays []string
	for month := time.January; month <= time.December; month++ {
		months, shortMonths = append(months, month.String()), append(shortMonths, month.String()[:3])
	}
	for day := time.Sunday; day <= time.Saturday; day++ {
		days, shortDays = append(days, day.String()), append(shortDays, day.String()[:3])
	}
	month, weekday := ofDay(func(day int64) int64 { return monthOf(day) - 1 }), ofDay(dateFields["dow"])
	fields := map[string]*timeField{
		"Month": {month, 9, months, monthPart}, "Mon": {month, 3, shortMonths, monthPart},
		"Day": {weekday, 9, days, weekdayPart}, "Dy": {weekday, 3, shortDays, weekdayPart},
		"RM": {month, 4, strings.Fields("I II III IV V VI VII VIII IX X XI XII"), romanMonthPart},
		"OF": {of: zero, names: []string{"+00"}},
		"TZ": {of: zero, names: []string{"UTC"}},
	}
	half := clockPart(12*scalar.MicrosPerHour, 2)
	era := ofDay(func(day int64) int64 { return int64(bit(yearOf(day) < 1)) })
	for _, field := range []*timeField{
		{half, 0, []string{"AM", "PM"}, halfPart}, {half, 0, []string{"A.M.", "P.M."}, halfPart},
		{era, 0, []string{"AD", "BC"}, eraPart}, {era, 0, []string{"A.D.", "B.C."}, eraPart},
	} {
		fields[field.names[0]], fields[field.names[1]] = field, field
	}
	return fields
}

func compileTemplate(format string) (template, error) {
	var items template
	for rest, quoted := format, false; rest != ""; {
		if !quoted {
			if refused := startingWith(rest, "TM"); refused != "" {
				return nil, scalar.ErrInvalidArgument.Errorf("the format %s is not supported", refused)
			}
			if item, after := cutField(rest); item.timeField != nil {
				items, rest = append(items, item), after
				continue
			}
			if modifier := startingWith(rest, "FM"); modifier != "" {
				rest = rest[len(modifier):]
				continue
			}
		}
		if rest[0] == '"' {
			rest, quoted = rest[1:], !quoted
			continue
		}
		if len(rest) > 1 && rest[0] == '\\' && (quoted || rest[1] == '"') {
			rest = rest[1:]
		}
		_, size := utf8.DecodeRuneInString(rest)
		items, rest = append(items, templateItem{text: rest[:size], quoted: quoted}), rest[size:]
	}
	return items, nil
}

// startingWith returns the one of the words that starts text, in capitals or in small letters.
func startingWith(text string, words ...string) string {
	for _, word := range words {
		if strings.HasPrefix(text, word) || strings.HasPrefix(text, strings.ToLower(word)) {
			return text[:len(word)]
		}
	}
	return ""
}

// cutField takes the longest field that starts text, with its prefix and suffix.
func cutField(text string) (item templateItem, rest string) {
	const longest = len("Month")
	modifier := startingWith(text, "FM")
	text = text[len(modifier):]
	for n := min(len(text), longest); n > 0; n-- {
		if field := timeFields()[text[:n]]; field != nil {
			item = templateItem{timeField: field, text: text[:n], compact: modifier != ""}
			item.ordinal = startingWith(text[n:], "TH")
			return item, text[n+len(item.ordinal):]
		}
	}
	return item, ""
}

func formatTime(call *operators.Call, view clockView) kernel {
	if call.Args[0].Type().Kind == operators.KindInterval {
		return formatInterval()
	}
	compile := remembered(func(format string) (template, error) {
		items, err := compileTemplate(format)
		if call.Args[0].Type().Kind == operators.KindTimestamp {
			items = slices.DeleteFunc(items, func(item templateItem) bool { return strings.EqualFold(item.text, "TZ") })
		}
		if format == "" {
			err = errNull
		}
		return items, err
	})
	return failingAtInfinity(errNull, writes(func(dst []byte, r row) ([]byte, error) {
		items, err := compile(r.text(1))
		timestamp, items := view.localized(r.int(0), items)
		for i := range items {
			dst = items[i].append(dst, timestamp)
		}
		return dst, err
	}))
}

func (item *templateItem) append(dst []byte, timestamp int64) []byte {
	if item.timeField == nil {
		return append(dst, item.text...)
	}
	return item.appendValue(dst, item.of(timestamp), item.paddedWidth())
}

func (item *templateItem) paddedWidth() int {
	if item.compact && item.part != fractionPart {
		return 0
	}
	return item.width
}

func (item *templateItem) appendValue(dst []byte, value int64, width int) []byte {
	if item.part == groupedYearPart {
		dst = append(strconv.AppendInt(dst, value/1000, 10), ',')
		value, width = value%1000, 3
	}
	if item.names != nil {
		name := item.names[value]
		return append(append(dst, name...), "         "[:max(width-len(name), 0)]...)
	}
	if value < 0 {
		dst, value = append(dst, '-'), -value
	}
	var buffer [20]byte
	digits := strconv.AppendInt(buffer[:0], value, 10)
	dst = append(append(dst, "000000"[:max(width-len(digits), 0)]...), digits...)
	if item.ordinal == "" {
		return dst
	}
	suffixes, last := "thstndrd", value%10
	if item.ordinal == "TH" {
		suffixes = "THSTNDRD"
	}
	if last > 3 || value/10%10 == 1 {
		last = 0
	}
	return append(dst, suffixes[2*last:2*last+2]...)
}
