package scalar

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

// unitNames holds the first name of each unit under all of its names, and intervalUnits its length.
var unitNames, intervalUnits = func() (map[string]string, map[string]Interval) {
	firstNames, lengths := map[string]string{}, map[string]Interval{}
	for spellings, length := range map[string]Interval{
		"microsecond microseconds usecond useconds usec usecs us": {Micros: 1},
		"millisecond milliseconds msecond mseconds msec msecs ms": {Micros: 1000},
		"second seconds sec secs s":                               {Micros: MicrosPerSecond},
		"minute minutes min mins m":                               {Micros: MicrosPerMinute},
		"hour hours hr hrs h":                                     {Micros: MicrosPerHour},
		"day days d":                                              {Days: 1},
		"week weeks w":                                            {Days: 7},
		"month months mon mons":                                   {Months: 1},
		"quarter quarters qtr":                                    {Months: 3},
		"year years yr yrs y":                                     {Months: 12},
		"decade decades dec decs":                                 {Months: 120},
		"century centuries cent c":                                {Months: 1200},
		"millennium millennia millenniums mil mils":               {Months: 12000},
	} {
		names := strings.Fields(spellings)
		for _, name := range names {
			firstNames[name], lengths[name] = names[0], length
		}
	}
	return firstNames, lengths
}()

// TimeUnit returns the full name of a unit of time, in lower case and singular. It only lowers any other name.
func TimeUnit(name string) string {
	lower := strings.ToLower(name)
	return cmp.Or(unitNames[lower], lower)
}

// intervalSum adds up an interval's parts without overflow.
type intervalSum struct {
	months, days, micros big.Int
	units                []Interval // each may be given once
	fields               IntervalFields
	hasClock             bool
}

func addProduct(sum *big.Int, a, b int64) {
	sum.Add(sum, new(big.Int).Mul(big.NewInt(a), big.NewInt(b)))
}

// add adds a quantity of a unit that has not been given before.
func (s *intervalSum) add(quantity string, unit Interval) bool {
	negative, unsigned := cutSign(quantity)
	wholeText, fractionText, _ := strings.Cut(unsigned, ".")
	whole, err := strconv.ParseInt(quantity[:len(quantity)-len(unsigned)]+"0"+wholeText, 10, 64)
	if err != nil || !allDigits(wholeText+fractionText) || slices.Contains(s.units, unit) {
		return false
	}
	s.units = append(s.units, unit)
	fraction, _ := strconv.ParseFloat("0."+fractionText, 64)
	if negative {
		fraction = -fraction
	}
	s.addUnits(whole, fraction, unit)
	return true
}

// addUnits adds a number of units. As in PostgreSQL, a fraction of a year rounds to months, and other fractions spill
// into days and then time.
func (s *intervalSum) addUnits(whole int64, fraction float64, unit Interval) {
	addProduct(&s.months, whole, int64(unit.Months))
	addProduct(&s.days, whole, int64(unit.Days))
	addProduct(&s.micros, whole, unit.Micros)
	if unit.Months >= 12 {
		addProduct(&s.months, int64(math.RoundToEven(fraction*float64(unit.Months))), 1)
		return
	}
	days, partOfDay := math.Modf(fraction * float64(unit.Months*30+unit.Days))
	addProduct(&s.days, int64(days), 1)
	if s.hasClock { // PostgreSQL reads from the right, and a clock replaces the time that has spilled until then
		partOfDay = 0
	}
	micros, partOfMicro := math.Modf(partOfDay*MicrosPerDay + fraction*float64(unit.Micros))
	addProduct(&s.micros, int64(micros+math.RoundToEven(partOfMicro)), 1)
}

func (s *intervalSum) addClock(word string) bool {
	negative, unsigned := cutSign(word)
	if s.fields == (IntervalFields{"minute", "second"}) && strings.Count(unsigned, ":") == 1 {
		unsigned = "0:" + unsigned
	}
	if s.fields.Last != "" { // a bare number after the clock would repeat one of its fields
		s.units = append(s.units, intervalUnits["hour"], intervalUnits["minute"], intervalUnits["second"])
	}
	s.hasClock = true
	scanner := timeScanner{rest: unsigned}
	micros := scanner.clock(10, math.MaxInt)
	if micros < 0 { // it overflowed
		return false
	}
	if negative {
		micros = -micros
	}
	addProduct(&s.micros, micros, 1)
	return !scanner.failed && scanner.rest == ""
}

// addYearsAndMonths reads the SQL standard's 1-2.
func (s *intervalSum) addYearsAndMonths(word string) bool {
	_, unsigned := cutSign(word)
	sign := word[:len(word)-len(unsigned)]
	years, months, _ := strings.Cut(unsigned, "-")
	count, _ := strconv.Atoi(months)
	return allDigits(years) && allDigits(months) && count < 12 &&
		s.add(sign+years, intervalUnits["year"]) && s.add(sign+months, intervalUnits["month"])
}

// intervalWords splits text at spaces, commas and at signs, and between letters and anything else. A sign joins what follows.
func intervalWords(text string) (words []string) {
	for field := range strings.FieldsSeq(strings.ReplaceAll(strings.ReplaceAll(text, ",", " "), "@", " ")) {
		if last := len(words) - 1; last >= 0 && (words[last] == "-" || words[last] == "+") {
			field, words = words[last]+field, words[:last]
		}
		start := 0
		for i := range len(field) {
			if i+1 == len(field) || field[i] >= 'a' != (field[i+1] >= 'a') {
				words, start = append(words, field[start:i+1]), i+1
			}
		}
	}
	return words
}

// addWords reads quantities with units, such as "1 year 2mons 3 04:05".
func (s *intervalSum) addWords(text string) bool {
	words := intervalWords(text)
	ok := len(words) > 0
	for ok && len(words) > 0 {
		quantity := words[0]
		switch words = words[1:]; {
		case strings.Contains(quantity, ":"):
			ok = s.addClock(quantity)
		case strings.Contains(quantity[1:], "-"):
			ok = s.addYearsAndMonths(quantity)
		case len(words) == 0:
			ok = s.add(quantity, intervalUnits[cmp.Or(s.fields.Last, "second")])
		case s.startsWithHours(words):
			ok = s.add(quantity, intervalUnits["day"])
		default:
			unit, known := intervalUnits[words[0]]
			ok, words = known && s.add(quantity, unit), words[1:]
		}
	}
	return ok
}

// startsWithHours reports whether the words start with a clock or a number of hours. A number before them is days.
func (s *intervalSum) startsWithHours(words []string) bool {
	switch {
	case strings.Contains(words[0], ":"):
		return true
	case words[0][0] >= 'a' || strings.Contains(words[0][1:], "-"):
		return false
	case len(words) == 1:
		return s.fields.Last == "hour"
	default:
		return unitNames[words[1]] == "hour"
	}
}

// IntervalFields are the units after an interval's text, as in DAY TO MINUTE. A single unit is both of them.
type IntervalFields struct{ First, Last string }

// ParseInterval reads an interval as PostgreSQL writes it, or an ISO 8601 duration.
func ParseInterval(text string) (Interval, error) { return IntervalFields{}.Parse(text) }

// Parse is [ParseInterval] with the fields as the units of bare numbers. It keeps what is finer than the last field.
func (f IntervalFields) Parse(text string) (Interval, error) {
	lower, ago := strings.CutSuffix(strings.ToLower(trimSpace(text)), " ago")
	sum := intervalSum{fields: f}
	var ok bool
	if duration, iso := strings.CutPrefix(lower, "p"); iso {
		ok = sum.addISO(duration)
	} else {
		ok = sum.addWords(lower)
	}
	if !ok {
		return Interval{}, ErrInvalidTime.Errorf("%s is not an interval such as 1 year 2 days 03:00:00", Quote(text))
	}
	if !sum.months.IsInt64() || !sum.days.IsInt64() || !sum.micros.IsInt64() {
		return Interval{}, errIntervalRange
	}
	value, err := intervalOf(sum.months.Int64(), sum.days.Int64(), Widen(sum.micros.Int64()))
	if err == nil && ago {
		return value.Neg()
	}
	return value, err
}

// AppendInterval writes an interval as PostgreSQL does: 1 year 2 mons 3 days 04:05:06.
func AppendInterval(dst []byte, value Interval) []byte {
	start, afterNegative := len(dst), false
	begin := func(negative bool) {
		if len(dst) > start {
			dst = append(dst, ' ')
		}
		if afterNegative && !negative {
			dst = append(dst, '+')
		}
		afterNegative = negative
	}
	units := [...]string{" year", " mon", " day"}
	for i, count := range [...]int32{value.Months / 12, value.Months % 12, value.Days} {
		if count == 0 {
			continue
		}
		begin(count < 0)
		if dst = append(strconv.AppendInt(dst, int64(count), 10), units[i]...); count != 1 {
			dst = append(dst, 's')
		}
	}
	if value.Micros == 0 && len(dst) > start {
		return dst
	}
	if begin(value.Micros < 0); value.Micros < 0 {
		return appendClock(append(dst, '-'), -uint64(value.Micros))
	}
	return appendClock(dst, uint64(value.Micros))
}
