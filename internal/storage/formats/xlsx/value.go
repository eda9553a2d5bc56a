package xlsx

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/xuri/nfp"

	"github.com/wayang/wayang/internal/base/scalar"
)

// kind is what a cell holds.
type kind uint8

const (
	empty kind = iota
	text
	number
	boolean
	date
	timestamp
	clock
	duration
	failure // an error value such as #DIV/0!, or a formula that was never calculated
)

// value is a cell's value, spelled as SQL spells it.
type value struct {
	kind kind
	text string
}

func (v value) filled() bool { return strings.TrimSpace(v.text) != "" }

// kindOfBuiltIn returns what a number stands for in a format that ECMA-376 gives only a number, in 18.8.30.
func kindOfBuiltIn(id int) kind {
	switch {
	case id == 22:
		return timestamp
	case id == 46:
		return duration
	case id >= 18 && id <= 21, id == 32, id == 33, id == 45, id == 47:
		return clock
	case id >= 14 && id <= 17, id >= 27 && id <= 36, id >= 50 && id <= 58, id >= 71 && id <= 81:
		return date
	default:
		return number
	}
}

// kindOfFormat returns what a number stands for in a format such as "d mmm yyyy".
func kindOfFormat(code string) kind {
	parser := nfp.NumberFormatParser()
	sections := parser.Parse(code)
	if len(sections) == 0 {
		return number
	}
	letters := ""
	for _, token := range sections[0].Items {
		switch token.TType {
		case nfp.TokenTypeElapsedDateTimes:
			return duration
		case nfp.TokenTypeDateTimes:
			letters += strings.ToLower(token.TValue)
		}
	}
	hasDay, hasClock := strings.ContainsAny(letters, "dy"), strings.ContainsAny(letters, "hs")
	switch {
	case hasDay && hasClock:
		return timestamp
	case hasClock:
		return clock
	case hasDay, strings.Contains(letters, "m"):
		return date
	default:
		return number
	}
}

// A workbook counts days from one of two epochs. The usual one has a day 60, 29 February 1900, that never was.
const (
	epoch1900    = -25569 // in days since 1970, for the days after that one
	epoch1904    = -24107
	missingDay   = 60
	lastDay      = 2958465 // 9999-12-31
	millisPerDay = scalar.MicrosPerDay / 1000
)

// numberAs returns a stored number as what its format says it is. No format hides a part of it: a date that has a time
// of day is a timestamp.
func numberAs(format kind, stored string, from1904 bool) (value, error) {
	n, err := strconv.ParseFloat(stored, 64)
	if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
		return value{}, fmt.Errorf("%s is stored as a number, but is none", scalar.Quote(stored))
	}
	if format == number || math.Abs(n) >= lastDay+1 {
		// Excel spells the float nearest to 1.1 as 1.1000000000000001. Other programs may store more than a float holds.
		if !strings.ContainsAny(stored, "eE") && stored != strconv.FormatFloat(n, 'g', 17, 64) {
			return value{number, stored}, nil
		}
		return value{number, strconv.FormatFloat(n, 'f', -1, 64)}, nil
	}
	// A float has no room for finer times than the milliseconds that Excel shows.
	micros := int64(math.Round(n*millisPerDay)) * 1000
	withinDay := micros >= 0 && micros < scalar.MicrosPerDay
	switch {
	case format == clock && withinDay:
		return value{clock, string(scalar.AppendTime(nil, micros))}, nil
	case format == duration, format == clock && n < 365: // a larger one is a moment whose date is hidden
		return value{duration, spellDuration(micros)}, nil
	case from1904:
		micros += epoch1904 * scalar.MicrosPerDay
	case math.Floor(n) == missingDay:
		return value{failure, "the date 29 February 1900, which never was"}, nil
	case n >= 1 && n < missingDay:
		micros += (epoch1900 + 1) * scalar.MicrosPerDay
	default:
		micros += epoch1900 * scalar.MicrosPerDay
	}
	if format == date && micros%scalar.MicrosPerDay == 0 {
		return value{date, string(scalar.AppendDate(nil, micros/scalar.MicrosPerDay))}, nil
	}
	return value{timestamp, string(scalar.AppendTimestamp(nil, micros, false))}, nil
}

func spellDuration(micros int64) string {
	sign := ""
	if micros < 0 {
		sign, micros = "-", -micros
	}
	hour := time.Hour.Microseconds()
	withinHour := scalar.AppendTime(nil, micros%hour)
	return fmt.Sprintf("%s%02d%s", sign, micros/hour, withinHour[len("00"):])
}

// isoValue returns a cell of the type that strict workbooks have for dates and times.
func isoValue(format kind, stored string) value {
	day, timeOfDay, _ := strings.Cut(strings.TrimSuffix(stored, "Z"), "T")
	switch {
	case day == "" || format == clock && timeOfDay != "":
		return value{clock, timeOfDay}
	case strings.Contains(day, ":"):
		return value{clock, day}
	case timeOfDay == "" || format == date && strings.Trim(timeOfDay, "0:.") == "":
		return value{date, day}
	default:
		return value{timestamp, day + " " + timeOfDay}
	}
}

var (
	escapes  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(_x[0-9A-Fa-f]{4}_)+`) })
	toEscape = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`_x[0-9A-Fa-f]{4}|[\x00-\x08\x0B\x0C\x0E-\x1F\x{FFFE}\x{FFFF}]`)
	})
)

// escape is the inverse of [unescape].
func escape(text string) string {
	if !strings.Contains(text, "_x") && !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r >= 0xFFFE }) {
		return text
	}
	return toEscape().ReplaceAllStringFunc(text, func(match string) string {
		first, size := utf8.DecodeRuneInString(match)
		return fmt.Sprintf("_x%04X_%s", first, match[size:])
	})
}

// unescape reads the spelling _x000D_, which a workbook has for the characters that XML lacks.
func unescape(stored string) string {
	if !strings.Contains(stored, "_x") {
		return stored
	}
	return escapes().ReplaceAllStringFunc(stored, func(run string) string {
		var units []uint16
		for ; run != ""; run = run[len("_x0000_"):] {
			unit, _ := strconv.ParseUint(run[2:6], 16, 16) // the pattern has checked it
			units = append(units, uint16(unit))
		}
		return string(utf16.Decode(units))
	})
}
