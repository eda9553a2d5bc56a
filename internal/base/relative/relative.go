// Package relative reads times that are written in relation to the present, such as "yesterday".
package relative

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

var form = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(now|today|yesterday|tomorrow)(?: *([-+]) *(\d{1,5}) *(minute|hour|day|week)s?)?$`)
})

// Time returns the time that text such as "yesterday" or "today - 7 days" stands for, and whether it is such text.
// Days are those of UTC, as in SQL.
func Time(text string, now time.Time) (time.Time, bool) {
	const day = 24 * time.Hour
	match := form().FindStringSubmatch(strings.ToLower(text))
	if match == nil {
		return time.Time{}, false
	}
	start, sign, digits, unit := match[1], match[2], match[3], match[4]
	now = now.UTC()
	today := now.Truncate(day)
	at := map[string]time.Time{"now": now, "today": today, "yesterday": today.Add(-day), "tomorrow": today.Add(day)}[start]
	count, _ := strconv.Atoi(sign + digits) // 0 if there is none
	switch unit {
	case "minute":
		return at.Add(time.Duration(count) * time.Minute), true
	case "hour":
		return at.Add(time.Duration(count) * time.Hour), true
	case "week":
		return at.AddDate(0, 0, 7*count), true
	default:
		return at.AddDate(0, 0, count), true
	}
}
