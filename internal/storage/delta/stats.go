package delta

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/internal/storage/lake"
	"github.com/wayang/wayang/operators"
)

const microsPerMilli = 1000

// fileStats is the statistics of a file, in JSON. It implements [lake.Stats].
type fileStats struct {
	text    string
	inexact []string // the stored names of the columns whose bounds are not used
}

func (s fileStats) rows() int64 { return count(gjson.Get(s.text, "numRecords")) }

func count(number gjson.Result) int64 {
	if number.Type != gjson.Number || number.Int() < 0 {
		return lake.Unknown
	}
	return number.Int()
}

func (s fileStats) Column(field *lake.Field) lake.ColumnStats {
	stats, name := lake.NoStats, gjson.Escape(field.StoredName())
	gjson.Parse(s.text).ForEach(func(kind, columns gjson.Result) bool {
		switch kind.Str {
		case "nullCount":
			stats.Nulls = count(columns.Get(name))
		case "minValues":
			stats.Min = parseBound(field.Type, columns.Get(name))
		case "maxValues":
			stats.Max = parseBound(field.Type, columns.Get(name))
		}
		return true
	})
	if slices.Contains(s.inexact, field.StoredName()) {
		stats.Min, stats.Max = nil, nil
	}
	switch greatest := stats.Max.(type) {
	case string: // it may be a prefix, perhaps with one of the characters that Spark puts after one
		stats.Max = strings.TrimRight(greatest, "\x7f\uFFFD\U0010FFFF") + "\xff"
	case int64:
		if field.Type.IsInstant() && field.Type.Kind != operators.KindDate { // it was cut to milliseconds
			stats.Max = max(greatest, greatest+microsPerMilli-1)
		}
	}
	return stats
}

// parseBound returns nil for a bound that is absent, or cannot be trusted.
func parseBound(t operators.Type, bound gjson.Result) operators.Value {
	text := bound.Raw
	if bound.Type == gjson.String {
		text = bound.Str
	}
	isMistyped := t.Kind == operators.KindText && bound.Type != gjson.String
	if bound.Type == gjson.Null || t.Kind == operators.KindBytes || isMistyped {
		return nil
	}
	value, err := operators.ParseValue(t, text)
	if err != nil {
		return nil
	}
	const exactInFloat = 1e15 // delta-rs passes decimals through floats
	if digits, isDecimal := value.(operators.Int128); isDecimal && math.Abs(digits.Float(0)) >= exactInFloat {
		return nil
	}
	return value
}

// formatStats returns the statistics of a new file.
func formatStats(fields []lake.Field, file *lake.File) string {
	stats := struct {
		NumRecords int64                      `json:"numRecords"`
		MinValues  map[string]json.RawMessage `json:"minValues"`
		MaxValues  map[string]json.RawMessage `json:"maxValues"`
		NullCount  map[string]int64           `json:"nullCount"`
	}{file.Rows, map[string]json.RawMessage{}, map[string]json.RawMessage{}, map[string]int64{}}
	for i := range fields {
		field := &fields[i]
		column, name := file.Stats.Column(field), field.StoredName()
		if column.Nulls != lake.Unknown {
			stats.NullCount[name] = column.Nulls
		}
		least, greatest := formatBound(field.Type, column.Min, false), formatBound(field.Type, column.Max, true)
		if least != nil && greatest != nil && column.NaNs == 0 {
			stats.MinValues[name], stats.MaxValues[name] = least, greatest
		}
	}
	return string(toJSON(stats))
}

// formatBound returns nil for a bound that is not written. It rounds away from the values that the bound encloses.
func formatBound(t operators.Type, value operators.Value, upper bool) json.RawMessage {
	if value == nil || t.Kind == operators.KindBytes || !isSpelledPlainly(t, value) {
		return nil
	}
	switch t.Kind {
	case operators.KindText:
		return toJSON(shorten(value.(string), upper))
	case operators.KindDate:
		return toJSON(operators.FormatValue(t, value))
	case operators.KindTimestamp, operators.KindTimestampTZ:
		millis, rest := scalar.FloorDiv(value.(int64), microsPerMilli)
		if upper && rest > 0 && isSpelledPlainly(t, (millis+1)*microsPerMilli) {
			millis++
		}
		text := time.UnixMilli(millis).UTC().Format("2006-01-02T15:04:05.000")
		if t.Kind == operators.KindTimestampTZ {
			text += "Z"
		}
		return toJSON(text)
	case operators.KindBoolean:
		return json.RawMessage(strconv.FormatBool(value.(bool)))
	case operators.KindReal, operators.KindDouble:
		return toJSON(value) // which is nil for an infinity
	default:
		return json.RawMessage(operators.FormatValue(t, value))
	}
}

// isSpelledPlainly reports whether all programs agree on a value's text: it is UTF-8, or in the years 1 to 9999.
func isSpelledPlainly(t operators.Type, value operators.Value) bool {
	const firstDay, lastDay = -719_162, 2_932_896
	if text, isText := value.(string); isText {
		return utf8.ValidString(text)
	}
	if !t.IsInstant() {
		return true
	}
	days := value.(int64)
	if t.Kind != operators.KindDate {
		days, _ = scalar.FloorDiv(days, scalar.MicrosPerDay)
	}
	return firstDay <= days && days <= lastDay
}

// shorten returns a short text that is not greater than another, or with upper not less.
func shorten(text string, upper bool) string {
	const longest = 64
	for at, r := range text {
		switch {
		case at < longest:
		case !upper:
			return text[:at]
		case r < unicode.MaxRune:
			return text[:at] + string(unicode.MaxRune)
		}
	}
	return text
}
