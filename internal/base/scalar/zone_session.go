package scalar

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// summerZones are the zones whose own names are abbreviations too.
var summerZones = map[string]string{
	"CET": "Europe/Brussels", "MET": "Europe/Brussels", "EET": "Europe/Athens", "WET": "Europe/Lisbon",
}

// SessionZone reads the value of SET TIME ZONE, and returns the name under which [LoadZone] finds that zone. A number
// is the hours ahead of UTC. The name is empty for UTC itself.
func SessionZone(setting string) (string, error) {
	const mostHours = 99
	name := setting
	hours, err := strconv.ParseFloat(setting, 64)
	if err == nil && math.Abs(hours) <= mostHours {
		minutes, posixSign := int(math.Round(math.Abs(hours)*60)), '-'
		if hours < 0 {
			posixSign = '+'
		}
		name = fmt.Sprintf("%c%02d:%02d", posixSign, minutes/60, minutes%60)
	}
	if canonical, ok := summerZones[strings.ToUpper(setting)]; ok {
		name = canonical
	}
	zone, err := LoadZone(name)
	if err != nil || zone == (Zone{}) || zone.location != nil && zone.location.String() == "Etc/UTC" {
		return "", err
	}
	return name, nil
}

// AddInterval moves an instant by months and days on the zone's clocks, and then by elapsed time.
func (z Zone) AddInterval(instant int64, by Interval) (int64, error) {
	for _, step := range [...]Interval{{Months: by.Months}, {Days: by.Days}} {
		if step == (Interval{}) {
			continue
		}
		local, err := z.Local(instant)
		if err != nil {
			return 0, err
		}
		local, err = AddInterval(local, step)
		if err != nil {
			return 0, err
		}
		instant, err = z.Instant(local)
		if err != nil {
			return 0, err
		}
	}
	return AddInterval(instant, Interval{Micros: by.Micros})
}

// AbbreviationAt returns what the zone is called at an instant, such as CEST, or else its offset.
func (z Zone) AbbreviationAt(instant int64) string {
	if z.location == nil {
		return string(AppendOffset(nil, z.offset, false))
	}
	name, _ := time.UnixMicro(instant).In(z.location).Zone()
	return name
}

// AppendOffset writes an offset as +02, +05:30 or +00:09:21. With withMinutes, it writes them even if they are zero.
func AppendOffset(dst []byte, offset int64, withMinutes bool) []byte {
	sign, seconds := byte('+'), int(offset/MicrosPerSecond)
	if seconds < 0 {
		sign, seconds = '-', -seconds
	}
	dst = appendTwoDigits(append(dst, sign), seconds/3600)
	if withMinutes || seconds%3600 != 0 {
		dst = appendTwoDigits(append(dst, ':'), seconds/60%60)
	}
	if seconds%60 != 0 {
		dst = appendTwoDigits(append(dst, ':'), seconds%60)
	}
	return dst
}

// AppendInstant writes an instant, and the nanoseconds after it, by the zone's clocks: as 2026-01-31 13:45:00+01, or
// if iso is set as 2026-01-31T13:45:00+01:00.
func (z Zone) AppendInstant(dst []byte, instant, nanos int64, iso bool) []byte {
	if IsInfiniteTimestamp(instant) {
		return appendInfinity(dst, instant)
	}
	offset := z.OffsetAt(instant)
	day, clock := FloorDiv(instant+offset, MicrosPerDay)
	separator := byte(' ')
	if iso {
		separator = 'T'
	}
	dst = appendClockNanos(append(appendDay(dst, day), separator), clock, nanos)
	return appendEra(AppendOffset(dst, offset, iso), day)
}

var daysAhead = map[string]int64{"yesterday": -1, "today": 0, "tomorrow": 1}

// ResolveDay writes out the words now, today, tomorrow and yesterday, as the zone's clocks have them at an instant. It
// returns any other text as it is.
func (z Zone) ResolveDay(text string, now int64) string {
	word := strings.ToLower(trimSpace(text))
	if word == "now" {
		return string(z.AppendInstant(nil, now, 0, false))
	}
	ahead, isDay := daysAhead[word]
	if !isDay {
		return text
	}
	return string(AppendTimestamp(nil, (DateOf(now+z.OffsetAt(now))+ahead)*MicrosPerDay, false))
}
