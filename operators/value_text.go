package operators

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/wayang/wayang/internal/base/scalar"
)

// castText is [ParseValue] with every form of a date or time that SQL has. A time that names no zone is in the given one.
func castText(t Type, text string, zone scalar.Zone) (Value, error) {
	switch t.Kind {
	case KindDate:
		return scalar.CastDate(text)
	case KindTime:
		return scalar.CastTime(text)
	case KindTimestamp, KindTimestampTZ:
		return zone.CastTimestamp(text, t.HasZone())
	case KindNanoTimestamp, KindNanoTimestampTZ:
		return scalar.ReadNanos(zone.CastTimestamp, text, t.HasZone())
	default:
		return ParseValue(t, text)
	}
}

// ParseValue reads text as a value of type t, as a cast from TEXT does. Dates and times must have the order of
// ISO 8601, so that 01/02/03 is an error.
func ParseValue(t Type, text string) (Value, error) {
	switch t.Kind {
	case KindText:
		return parseText(t, text)
	case KindBoolean:
		return scalar.ParseBool(text)
	case KindSmallInt, KindInteger, KindBigInt:
		return scalar.ParseInt(text, bitSize(t))
	case KindDecimal:
		return scalar.ParseDecimal(text, int(t.Precision), int(t.Scale))
	case KindNumeric:
		number, err := scalar.ParseNumber(text)
		return number.String(), err
	case KindReal, KindDouble:
		return scalar.ParseFloat(text, bitSize(t))
	case KindBytes:
		return scalar.ParseBytes(text)
	case KindDate:
		return scalar.ParseDate(text)
	case KindTime:
		return scalar.ParseTime(text)
	case KindTimestamp, KindTimestampTZ:
		return scalar.ParseTimestamp(text, t.Kind == KindTimestampTZ)
	case KindNanoTimestamp, KindNanoTimestampTZ:
		return scalar.ReadNanos(scalar.ParseTimestamp, text, t.HasZone())
	case KindInterval:
		return scalar.ParseInterval(text)
	default:
		return nil, fmt.Errorf("text cannot be read as %s", t)
	}
}

func bitSize(t Type) int {
	switch t.Kind {
	case KindSmallInt:
		return 16
	case KindInteger, KindReal:
		return 32
	default:
		return 64
	}
}

// FormatValue writes a value as PostgreSQL prints it. NULL is written as NULL.
func FormatValue(t Type, value Value) string {
	switch value := value.(type) {
	case bool:
		return strconv.FormatBool(value)
	case int64:
		return string(appendInt(t, value))
	case Int128:
		return string(scalar.AppendDecimal(nil, value, int(t.Scale)))
	case float64:
		return string(scalar.AppendFloat(nil, value, bitSize(t)))
	case Span:
		return string(scalar.AppendInterval(nil, value))
	case string:
		if t.Kind == KindBytes {
			return string(scalar.AppendBytes(nil, []byte(value)))
		}
		return value
	case []Value:
		return formatNested(t, value)
	default:
		return "NULL"
	}
}

func appendInt(t Type, value int64) []byte {
	switch t.Kind {
	case KindDate:
		return scalar.AppendDate(nil, value)
	case KindTime:
		return scalar.AppendTime(nil, value)
	case KindTimestamp, KindTimestampTZ:
		return scalar.AppendTimestamp(nil, value, t.Kind == KindTimestampTZ)
	case KindNanoTimestamp, KindNanoTimestampTZ:
		return scalar.AppendNanos(nil, value, t.HasZone())
	default:
		return strconv.AppendInt(nil, value, 10)
	}
}

// formatNested writes a list as PostgreSQL writes an array, and a struct as it writes a record.
func formatNested(t Type, parts []Value) string {
	texts := make([]string, len(parts))
	for i, part := range parts {
		if t.Kind != KindStruct {
			texts[i] = formatPart(t.Element(), part, "{}", `\"`)
		} else if part != nil {
			texts[i] = formatPart(t.Members()[i].Type, part, "()", `""`)
		}
	}
	if t.Kind == KindStruct {
		return "(" + strings.Join(texts, ",") + ")"
	}
	return "{" + strings.Join(texts, ",") + "}"
}

func formatPart(t Type, part Value, brackets, escapedQuote string) string {
	text, inList := FormatValue(t, part), brackets == "{}"
	switch {
	case part == nil, inList && t.Kind == KindList:
		return text
	case t.Kind == KindBoolean:
		return text[:1]
	case text == "", inList && strings.EqualFold(text, "null"), strings.ContainsAny(text, brackets+",\"\\ \t\n\r\v\f"):
		return `"` + strings.NewReplacer(`\`, `\\`, `"`, escapedQuote).Replace(text) + `"`
	default:
		return text
	}
}
