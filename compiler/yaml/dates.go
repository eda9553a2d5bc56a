package yaml

import (
	"strconv"
	"strings"
	"time"

	"github.com/wayang/wayang/operators"
)

var relativeTime = pattern(`^(now|today|yesterday|tomorrow)(?: *([-+]) *(\d{1,5}) *(minute|hour|day|week)s?)?$`)

// resolveTime writes a value such as "yesterday" or "today - 7 days" in ISO 8601, if the type is a date or a timestamp.
// It returns any other text as it is. Days are those of UTC, as in SQL.
func resolveTime(t operators.Type, written string, now time.Time) string {
	const day = 24 * time.Hour
	match := relativeTime().FindStringSubmatch(strings.ToLower(written))
	if match == nil || !t.IsInstant() {
		return written
	}
	start, sign, digits, unit := match[1], match[2], match[3], match[4]
	now = now.UTC()
	today := now.Truncate(day)
	at := map[string]time.Time{"now": now, "today": today, "yesterday": today.Add(-day), "tomorrow": today.Add(day)}[start]
	count, _ := strconv.Atoi(sign + digits) // 0 if there is none
	switch unit {
	case "minute":
		at = at.Add(time.Duration(count) * time.Minute)
	case "hour":
		at = at.Add(time.Duration(count) * time.Hour)
	case "day":
		at = at.AddDate(0, 0, count)
	case "week":
		at = at.AddDate(0, 0, 7*count)
	}
	if t.Kind == operators.KindDate {
		return at.Format(time.DateOnly)
	}
	return at.Format(time.DateTime)
}
