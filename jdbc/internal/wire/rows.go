package wire

import (
	"fmt"
	"math"
	"strings"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/internal/storage/formats/cell"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// NoRows is the rows of a reply that a binary page follows.
func NoRows(dst []byte) ([]byte, error) { return append(dst, "[]"...), nil }

// JSONRows returns a page's rows as the base protocol has them.
func JSONRows(fields []operators.Field, page *vector.Batch) Rows {
	return func(dst []byte) ([]byte, error) {
		columns, writers := make([]*vector.Vector, len(fields)), make([]cell.Writer, len(fields))
		for j, v := range page.Columns {
			if err := checkFinite(fields[j].Name, v); err != nil {
				return nil, err
			}
			columns[j] = flattened(v)
			writers[j] = jsonWriter(columns[j].Type)
		}
		dst = append(dst, '[')
		for i := range page.Len {
			if i > 0 {
				dst = append(dst, ',')
			}
			separator := byte('[')
			for j, v := range columns {
				if dst = append(dst, separator); v.IsNull(i) {
					dst = append(dst, "null"...)
				} else {
					dst = writers[j](dst, v, i)
				}
				separator = ','
			}
			dst = append(dst, ']')
		}
		return append(dst, ']'), nil
	}
}

func checkFinite(name string, v *vector.Vector) error {
	refuse := func(value string) error {
		return scalar.ErrOutOfRange.Errorf("column %q holds %s, which this driver cannot receive; cast it to TEXT",
			name, value)
	}
	for i := 0; v.Type.Kind == operators.KindNumeric && i < v.Len; i++ {
		if !v.IsNull(i) && !scalar.ReadNumber(v.Text(i)).IsFinite() {
			return refuse(v.Text(i))
		}
	}
	for i, value := range v.Floats {
		if (math.IsNaN(value) || math.IsInf(value, 0)) && !v.IsNull(i) {
			return refuse(string(scalar.AppendFloat(nil, value, 64)))
		}
	}
	return nil
}

// flattened returns intervals and nested values as text, and any others as they are.
func flattened(v *vector.Vector) *vector.Vector {
	if v.Type.Kind != operators.KindInterval && !v.Type.IsNested() {
		return v
	}
	text, write := vector.New(operators.Text), cell.TextWriter(v.Type)
	for i := range v.Len {
		if v.IsNull(i) {
			text.AppendNull()
			continue
		}
		text.Data = write(text.Data, v, i)
		text.EndValue()
	}
	return text
}

func jsonWriter(t operators.Type) cell.Writer {
	var write cell.Writer
	switch t.Kind {
	case operators.KindDecimal, operators.KindNumeric: // as a number, 20.00 would reach Java as 2E+1
		write = cell.TextWriter(t)
	case operators.KindDate:
		write = func(dst []byte, v *vector.Vector, i int) []byte { return appendISODate(dst, v.Ints[i]) }
	case operators.KindTime:
		write = appendISOTime
	case operators.KindTimestamp, operators.KindTimestampTZ, operators.KindNanoTimestamp, operators.KindNanoTimestampTZ:
		write = func(dst []byte, v *vector.Vector, i int) []byte {
			if dst = appendISOTimestamp(dst, t, v.Ints[i]); t.HasZone() {
				dst = append(dst, 'Z')
			}
			return dst
		}
	case operators.KindText: // a JSON value too is a VARCHAR to the client
		return cell.JSONWriter(operators.Text)
	default:
		return cell.JSONWriter(t)
	}
	return func(dst []byte, v *vector.Vector, i int) []byte { return append(write(append(dst, '"'), v, i), '"') }
}

// The last and the first day of java.time stand for infinity and -infinity, as they do in PostgreSQL's driver.
const (
	lastISODate  = "+999999999-12-31"
	firstISODate = "-999999999-01-01"
)

// FromISO returns infinity or -infinity for the dates and timestamps that stand for them, and any other text as it is.
func FromISO(text string) string {
	switch {
	case strings.HasPrefix(text, lastISODate):
		return "infinity"
	case strings.HasPrefix(text, firstISODate):
		return "-infinity"
	default:
		return text
	}
}

func appendISOTimestamp(dst []byte, t operators.Type, timestamp int64) []byte {
	switch {
	case t.IsInfinite(timestamp) && timestamp > 0:
		return append(dst, lastISODate+"T23:59:59.999999999"...)
	case t.IsInfinite(timestamp):
		return append(dst, firstISODate+"T00:00:00"...)
	case t.HasNanos():
		start := len(dst)
		dst = scalar.AppendNanos(dst, timestamp, false)
		dst[start+len("2026-01-31")] = 'T'
		return dst
	default:
		days, micros := scalar.FloorDiv(timestamp, scalar.MicrosPerDay)
		return scalar.AppendTime(append(appendISODate(dst, days), 'T'), micros)
	}
}

// appendISODate writes a date as java.time reads it: 1 BC is the year 0, and a year of five digits has a sign.
func appendISODate(dst []byte, days int64) []byte {
	switch year, month, day := scalar.CivilFromDays(days); {
	case days >= scalar.InfiniteDate:
		return append(dst, lastISODate...)
	case days <= -scalar.InfiniteDate:
		return append(dst, firstISODate...)
	case year == 0:
		return fmt.Appendf(dst, "0000-%02d-%02d", month, day)
	case year < 0 || year > 9999:
		return fmt.Appendf(dst, "%+05d-%02d-%02d", year, month, day)
	default:
		return scalar.AppendDate(dst, days)
	}
}

// appendISOTime writes a time as java.time reads it. That has no 24:00:00, so the day's last nanosecond stands for
// it. No other time is written so, since times have microseconds.
func appendISOTime(dst []byte, v *vector.Vector, i int) []byte {
	if v.Ints[i] == scalar.MicrosPerDay {
		return append(dst, "23:59:59.999999999"...)
	}
	return scalar.AppendTime(dst, v.Ints[i])
}
