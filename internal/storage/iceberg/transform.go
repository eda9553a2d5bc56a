package iceberg

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/twmb/murmur3"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/internal/storage/lake"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// parseTransform returns the transform with a name such as bucket[16], and the type of its values. It returns nil if
// there is no such transform for the source type.
func parseTransform(name string, source operators.Type) (lake.Transform, operators.Type) {
	name, argument, _ := strings.Cut(strings.ToLower(name), "[")
	size, err := strconv.ParseInt(strings.TrimSuffix(argument, "]"), 10, 32)
	hasSize := err == nil && size > 0
	isString := source.Kind == operators.KindText || source.Kind == operators.KindBytes
	switch {
	case name == "void":
		return void{}, source
	case source.Kind >= operators.KindList:
		return nil, source
	case name == "identity":
		return lake.Identity, source
	case name == "bucket" && hasSize && (isCounted(source) || source.IsFixedPoint() || isString):
		return bucket(size), operators.Integer
	case name == "truncate" && hasSize && (source.IsFixedPoint() || isString && !isUUID(source)):
		return truncate(size), source
	case name == "day" && source.IsTime():
		return period(name), operators.Date
	case (name == "year" || name == "month") && source.IsTime():
		return period(name), operators.Integer
	case name == "hour" && source.IsTimestamp():
		return period(name), operators.Integer
	default:
		return nil, source
	}
}

// eachValue appends NULL to dst for each NULL of src, and lets apply append the other values.
func eachValue(dst, src *vector.Vector, apply func(row int) error) error {
	for row := range src.Len {
		if src.IsNull(row) {
			dst.AppendNull()
			continue
		}
		err := apply(row)
		if err != nil {
			return err
		}
	}
	return nil
}

func errNoPartition(src *vector.Vector, row int) error {
	return scalar.ErrOutOfRange.Errorf("%s is too far out for the table's partitioning",
		operators.FormatValue(src.Type, src.Value(row)))
}

// void gives NULL for every value. It also stands in for a transform that is not known, as it prunes nothing.
type void struct{}

func (void) String() string { return "void" }

func (void) KeepsOrder() bool { return false }

func (void) Apply(dst, src *vector.Vector) error {
	for range src.Len {
		dst.AppendNull()
	}
	return nil
}

// bucket spreads values over so many partitions, by their hashes.
type bucket int64

func (b bucket) String() string { return fmt.Sprintf("bucket[%d]", int64(b)) }

func (bucket) KeepsOrder() bool { return false }

func (b bucket) Apply(dst, src *vector.Vector) error {
	counted := isCounted(src.Type)
	isEncoded := src.Type.Kind == operators.KindDecimal || isUUID(src.Type)
	var data []byte
	return eachValue(dst, src, func(row int) error {
		switch {
		case src.Type.HasNanos(): // hashed as it would be without them
			micros, _ := scalar.SplitNanos(src.Ints[row])
			data = binary.LittleEndian.AppendUint64(data[:0], uint64(micros))
		case counted:
			data = binary.LittleEndian.AppendUint64(data[:0], uint64(src.Ints[row]))
		case isEncoded:
			data = encodeValue(src.Type, src.Value(row))
		default:
			data = src.Bytes(row)
		}
		dst.AppendInt(int64(murmur3.Sum32(data)&math.MaxInt32) % int64(b))
		return nil
	})
}

// truncate rounds numbers down to a multiple of its width, and cuts text and bytes to that length.
type truncate int64

func (t truncate) String() string { return fmt.Sprintf("truncate[%d]", int64(t)) }

func (truncate) KeepsOrder() bool { return true }

func (t truncate) Apply(dst, src *vector.Vector) error {
	width := int64(t)
	return eachValue(dst, src, func(row int) error {
		switch src.Type.Kind {
		case operators.KindText, operators.KindBytes:
			dst.AppendText(prefixOf(src.Type, src.Text(row), int(width)))
		case operators.KindDecimal:
			digits := src.Decimal(row)
			_, remainder := digits.QuoRem(scalar.Widen(width))
			if remainder.Sign() < 0 {
				remainder = remainder.Add(scalar.Widen(width))
			}
			dst.AppendDecimal(digits.Sub(remainder))
		default:
			_, remainder := scalar.FloorDiv(src.Ints[row], width)
			rounded := src.Ints[row] - remainder
			if rounded > src.Ints[row] || is32Bits(src.Type) && rounded < math.MinInt32 {
				return errNoPartition(src, row)
			}
			dst.AppendInt(rounded)
		}
		return nil
	})
}

// prefixOf returns the first n characters of a text, or the first n of some bytes.
func prefixOf(t operators.Type, value string, n int) string {
	if t.Kind == operators.KindBytes || len(value) <= n {
		return value[:min(n, len(value))]
	}
	for at := range value {
		if n == 0 {
			return value[:at]
		}
		n--
	}
	return value
}

// period counts the years, months, days or hours since the start of 1970.
type period string

func (period) KeepsOrder() bool { return true }

func (p period) Apply(dst, src *vector.Vector) error {
	const epochYear, monthsPerYear, hoursPerDay = 1970, 12, 24
	unit := unitsPerDay(src.Type)
	if p == "hour" {
		unit /= hoursPerDay
	}
	byCalendar := p == "year" || p == "month"
	return eachValue(dst, src, func(row int) error {
		count, _ := scalar.FloorDiv(src.Ints[row], unit)
		if count != int64(int32(count)) {
			return errNoPartition(src, row)
		}
		if byCalendar {
			year, month, _ := scalar.CivilFromDays(count)
			count = int64(year - epochYear)
			if p == "month" {
				count = count*monthsPerYear + int64(month-1)
			}
		}
		dst.AppendInt(count)
		return nil
	})
}

// describeTransform spells a transform of a column as partition_by does.
func describeTransform(name, column string) string {
	name, argument, hasArgument := strings.Cut(strings.TrimSuffix(name, "]"), "[")
	switch {
	case name == "identity":
		return column
	case hasArgument:
		return fmt.Sprintf("%s(%s, %s)", name, argument, column)
	default:
		return fmt.Sprintf("%s(%s)", name, column)
	}
}
