package scalar

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // zones work on a machine that has no zone files
)

// Zone is a time zone, or an abbreviation of one. The zero value is UTC.
type Zone struct {
	location *time.Location // nil for a fixed offset
	offset   int64
	// period, if set, is the name of the location's periods that count. At other times, the offset is that of the
	// last such period, or else of the first.
	period string
}

// FixedZone returns the zone that is so many microseconds ahead of UTC.
func FixedZone(offset int64) Zone { return Zone{offset: offset} }

// abbreviations holds a way to load each one. As in PostgreSQL, they come before zones of the same name: CET has no
// summer time.
var abbreviations = sync.OnceValue(func() map[string]func() (Zone, bool) {
	all := map[string]func() (Zone, bool){}
	for minutes, names := range fixedAbbreviations {
		for name := range strings.FieldsSeq(names) {
			all[name] = func() (Zone, bool) { return FixedZone(int64(minutes) * MicrosPerMinute), true }
		}
	}
	for location, names := range movingAbbreviations {
		for name := range strings.FieldsSeq(names) {
			all[name] = func() (Zone, bool) {
				zone, ok := loadLocation(location)
				if name == "MSK" { // the only one that the zone database still uses, beside MSD for the summer
					zone.period = name
				}
				return zone, ok
			}
		}
	}
	return all
})

// posixZone matches an offset with the POSIX sign, as in PostgreSQL: UTC+3 is behind UTC.
var posixZone = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[A-Z]*([+-]?)(\d\d?)(?::([0-5]\d))?$`)
})

// loadedZones spares each row a search of the zone files, also for a name that is unknown.
var loadedZones struct {
	sync.RWMutex
	byName map[string]*Zone
}

// LoadZone returns the zone with an IANA name, an abbreviation or a POSIX offset.
func LoadZone(name string) (Zone, error) {
	const mostZones, longestName = 2048, 255
	loadedZones.RLock()
	zone, known := loadedZones.byName[name]
	loadedZones.RUnlock()
	if !known && len(name) <= longestName {
		name = strings.Clone(name)
		if found, ok := findZone(name); ok {
			zone = &found
		}
		loadedZones.Lock()
		if len(loadedZones.byName)%mostZones == 0 {
			loadedZones.byName = map[string]*Zone{}
		}
		loadedZones.byName[name] = zone
		loadedZones.Unlock()
	}
	if zone == nil {
		return Zone{}, ErrInvalidArgument.Errorf("time zone %s not recognized", Quote(name))
	}
	return *zone, nil
}

func findZone(name string) (Zone, bool) {
	upper := strings.ToUpper(name)
	if load := abbreviations()[upper]; load != nil {
		return load()
	}
	if parts := posixZone().FindStringSubmatch(upper); parts != nil {
		hours, _ := strconv.Atoi(parts[1] + parts[2])
		minutes, _ := strconv.Atoi(parts[1] + "0" + parts[3])
		return FixedZone(-int64(hours*60+minutes) * MicrosPerMinute), true
	}
	// Go takes some names for the zone of the machine, which would make the answer depend on where it runs.
	if upper == "" || upper == "LOCAL" || upper == "LOCALTIME" {
		return Zone{}, false
	}
	area, place, _ := strings.Cut(upper, "/")
	for _, spelling := range []string{
		name, capitalized(upper), upper, area + "/" + capitalized(place), capitalized(area) + "/" + place,
	} {
		if zone, ok := loadLocation(spelling); ok {
			return zone, true
		}
	}
	return Zone{}, false
}

func loadLocation(name string) (Zone, bool) {
	location, err := time.LoadLocation(name)
	return Zone{location: location}, err == nil
}

// capitalized lowers each letter that follows another.
func capitalized(upper string) string {
	name := []byte(upper)
	for i := 1; i < len(name); i++ {
		if isLetter(name[i-1]) && isLetter(name[i]) {
			name[i] |= 'a' - 'A'
		}
	}
	return string(name)
}

// Clocks returns the zone that an abbreviation belongs to, with its summer time.
func (z Zone) Clocks() Zone { return Zone{location: z.location, offset: z.offset} }

// OffsetAt returns the microseconds that the zone is ahead of UTC at an instant.
func (z Zone) OffsetAt(instant int64) int64 {
	if z.location == nil {
		return z.offset
	}
	at := time.UnixMicro(instant).In(z.location)
	if z.period != "" {
		at = nearestPeriod(at, z.period)
	}
	_, seconds := at.Zone()
	return int64(seconds) * MicrosPerSecond
}

// nearestPeriod returns a time in the last period of that name to start by the given time, or else in the first.
func nearestPeriod(from time.Time, period string) time.Time {
	for at := from; ; {
		if name, _ := at.Zone(); name == period {
			return at
		}
		start, _ := at.ZoneBounds()
		if start.IsZero() {
			break
		}
		at = start.Add(-time.Second)
	}
	for at := from; ; {
		name, _ := at.Zone()
		_, end := at.ZoneBounds()
		if name == period || end.IsZero() {
			return at
		}
		at = end
	}
}

// OffsetOfLocal is the offset after a nearby change of the clocks, if that fits the local time. So a time that
// happened twice is the later one, and a time that was skipped keeps the earlier offset.
func (z Zone) OffsetOfLocal(local int64) int64 {
	if z.location == nil {
		return z.offset
	}
	clocks := z.Clocks()
	offset := clocks.OffsetAt(local + MicrosPerDay)
	if clocks.OffsetAt(local-offset) != offset {
		offset = clocks.OffsetAt(local - MicrosPerDay)
	}
	if z.period != "" {
		return z.OffsetAt(local - offset)
	}
	return offset
}

// Instant returns the instant at which the zone's clocks show a local time.
func (z Zone) Instant(local int64) (int64, error) {
	if IsInfiniteTimestamp(local) {
		return local, nil
	}
	day, clock := FloorDiv(local, MicrosPerDay)
	return Timestamp(day, clock-z.OffsetOfLocal(local))
}

// Local returns what the zone's clocks show at an instant.
func (z Zone) Local(instant int64) (int64, error) {
	if IsInfiniteTimestamp(instant) {
		return instant, nil
	}
	day, clock := FloorDiv(instant, MicrosPerDay)
	return Timestamp(day, clock+z.OffsetAt(instant))
}

// ParseOffset reads an offset with the sign of ISO 8601, such as +2, -0530 or +05:30:10.
func ParseOffset(text string) (zone Zone, ok bool) {
	negative, unsigned := cutSign(text)
	s := timeScanner{rest: unsigned, failed: unsigned == text}
	hourDigits := 2
	if len(unsigned) == len("530") && allDigits(unsigned) {
		hourDigits = 1
	}
	offset := int64(s.number(1, hourDigits, 0, 15)) * MicrosPerHour
	if s.take(":") {
		offset += int64(s.number(1, 2, 0, 59)) * MicrosPerMinute
		if s.take(":") {
			offset += int64(s.number(1, 2, 0, 59)) * MicrosPerSecond
		}
	} else if s.rest != "" {
		offset += int64(s.number(2, 2, 0, 59)) * MicrosPerMinute
	}
	if negative {
		offset = -offset
	}
	return FixedZone(offset), !s.failed && s.rest == ""
}
