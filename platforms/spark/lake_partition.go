package spark

import (
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"

	"github.com/wayang/wayang/internal/storage/lake"
	"github.com/wayang/wayang/operators"
)

// zeroSeed is the integer whose hash in Spark is zero. Spark's hash is Murmur3, with each argument's hash as the next
// one's seed. So after this argument, it hashes a BIGINT just as Iceberg does.
const zeroSeed = -1693959553

// partitionName returns the SQL for a row's partition value, as a text that any store and any locale keep as it is.
func partitionName(by lake.PartitionField, source string, from operators.Type) (string, error) {
	value := partitionValue(by.Transform, source, from)
	switch {
	case value == "" || by.Type.IsFloat():
		return "", fmt.Errorf("Spark does not compute the partition %q", by.Name)
	case by.Type.Kind == operators.KindText || by.Type.Kind == operators.KindBytes:
		return "concat('x', hex(" + castTo(value, by.Type) + "))", nil // with the x, an empty text is not NULL
	default:
		return castTo(asNumber(castTo(value, by.Type), by.Type), operators.Text), nil
	}
}

// parsePartitionName is the inverse of [partitionName].
func parsePartitionName(by lake.PartitionField, name string) (operators.Value, error) {
	return parsePartitionValue(by.Type, name)
}

func parsePartitionValue(t operators.Type, name string) (operators.Value, error) {
	switch {
	case name == "__HIVE_DEFAULT_PARTITION__":
		return nil, nil
	case t.Kind == operators.KindText || t.Kind == operators.KindBytes:
		value, err := hex.DecodeString(strings.TrimPrefix(name, "x"))
		return string(value), err
	case t.IsInstant():
		return strconv.ParseInt(name, 10, 64)
	default:
		return operators.ParseValue(t, name)
	}
}

// asNumber returns a date's days or a timestamp's microseconds since 1970, and any other value as it is.
func asNumber(sql string, t operators.Type) string {
	switch {
	case t.Kind == operators.KindDate:
		return "unix_date(" + sql + ")"
	case t.IsInstant():
		return "unix_micros(" + castTo(sql, operators.TimestampTZ) + ")"
	default:
		return sql
	}
}

// partitionValue returns the SQL for one of Iceberg's transforms, or "" if Spark has none that is exact.
func partitionValue(transform lake.Transform, source string, t operators.Type) string {
	const microsPerHour = 3_600_000_000
	if transform == lake.Identity {
		return source
	}
	name, size, _ := strings.Cut(strings.TrimSuffix(fmt.Sprint(transform), "]"), "[")
	number := castTo(asNumber(source, t), operators.BigInt)
	switch {
	case name == "void":
		return "NULL"
	case name == "year":
		return fmt.Sprintf("year(%s) - 1970", source)
	case name == "month":
		return fmt.Sprintf("(year(%s) - 1970) * 12 + month(%[1]s) - 1", source)
	case name == "day":
		return castTo(source, operators.Date)
	case name == "hour":
		return fmt.Sprintf("(%s - pmod(%[1]s, %dL)) div %[2]dL", number, microsPerHour)
	case name == "truncate" && t.IsInteger():
		return fmt.Sprintf("%s - pmod(%[1]s, %s)", source, size)
	case name == "truncate" && t.Kind == operators.KindText:
		return fmt.Sprintf("substring(%s, 1, %s)", source, size)
	case name == "bucket" && (t.IsInteger() || t.IsInstant()):
		return fmt.Sprintf("IF(%s IS NULL, NULL, (hash(%d, %[1]s) & 2147483647) %% %[3]s)", number, zeroSeed, size)
	default:
		return ""
	}
}
