package govalue

import (
	"fmt"
	"math"
	"reflect"
	"strconv"
	"time"
	"unsafe"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

type integer interface {
	int | int8 | int16 | int32 | int64 | uint | uint8 | uint16 | uint32 | uint64
}

// reads returns the reader that stores what get gives, if that fits.
func reads[V any](get func(v *vector.Vector, i int) (value V, fits bool)) reader {
	return func(v *vector.Vector, i int, dst unsafe.Pointer) error {
		value, fits := get(v, i)
		if !fits {
			literal := &operators.Literal{Of: v.Type, Value: v.Value(i)}
			return fmt.Errorf("%s does not fit a %T", operators.Format(literal), value)
		}
		*(*V)(dst) = value
		return nil
	}
}

// scalarReader returns nil if the types do not fit.
func scalarReader(t reflect.Type, from operators.Type) reader {
	isText, isExact := from.Kind == operators.KindText, from.IsInteger() || from.Kind == operators.KindDecimal
	switch kind := t.Kind(); {
	case t == timeType:
		return timeReader(from)
	case t == durationType:
		return durationReader(from)
	case t == spanType && from.Kind == operators.KindInterval:
		return reads(func(v *vector.Vector, i int) (operators.Span, bool) { return v.Spans[i], true })
	case t == decimalType && from.Kind == operators.KindNumeric:
		return reads(func(v *vector.Vector, i int) (operators.Numeric, bool) { return numericOf(v.Text(i)), true })
	case t == decimalType && isExact:
		return reads(func(v *vector.Vector, i int) (operators.Numeric, bool) {
			return operators.NewNumeric(v.Decimal(i), from.Scale), true
		})
	case kind == reflect.Bool && from.Kind == operators.KindBoolean:
		return reads(func(v *vector.Vector, i int) (bool, bool) { return v.Ints[i] != 0, true })
	case kind == reflect.String && isText:
		// Each string has memory of its own, so one that is kept, such as a key, does not keep its whole batch.
		return reads(func(v *vector.Vector, i int) (string, bool) { return string(v.Bytes(i)), true })
	case isBytes(t) && (isText || from.Kind == operators.KindBytes):
		return reads(func(v *vector.Vector, i int) ([]byte, bool) { return append([]byte(nil), v.Bytes(i)...), true })
	case kind == reflect.Float32 && from.IsNumeric():
		return floatReader[float32](from)
	case kind == reflect.Float64 && from.IsNumeric():
		return floatReader[float64](from)
	case integerReaders[kind] != nil && from.IsNumeric():
		return integerReaders[kind](from)
	default:
		return nil
	}
}

var integerReaders = [reflect.UnsafePointer + 1]func(operators.Type) reader{
	reflect.Int: integerReader[int], reflect.Int8: integerReader[int8], reflect.Int16: integerReader[int16],
	reflect.Int32: integerReader[int32], reflect.Int64: integerReader[int64],
	reflect.Uint: integerReader[uint], reflect.Uint8: integerReader[uint8], reflect.Uint16: integerReader[uint16],
	reflect.Uint32: integerReader[uint32], reflect.Uint64: integerReader[uint64],
}

func narrowed[V integer](n int64) (V, bool) { return V(n), int64(V(n)) == n && (V(n) < 0) == (n < 0) }

// integerReader takes a number of any type, if it is whole.
func integerReader[V integer](from operators.Type) reader {
	switch {
	case from.IsInteger():
		return reads(func(v *vector.Vector, i int) (V, bool) { return narrowed[V](v.Ints[i]) })
	case from.IsFloat():
		return reads(func(v *vector.Vector, i int) (V, bool) {
			f := v.Floats[i]
			value, fits := narrowed[V](int64(f))
			return value, fits && f >= -(1<<63) && f < 1<<63 && f == math.Trunc(f)
		})
	case from.Kind == operators.KindNumeric:
		return reads(func(v *vector.Vector, i int) (V, bool) {
			digits, scale, ok := numericOf(scalar.TrimScale(v.Text(i))).Digits()
			value, fits := wholeOf[V](digits, scale)
			return value, ok && fits
		})
	default:
		return reads(func(v *vector.Vector, i int) (V, bool) { return wholeOf[V](v.Decimal(i), from.Scale) })
	}
}

func wholeOf[V integer](digits scalar.Int128, scale uint8) (value V, fits bool) {
	whole, rest := digits.QuoRem(scalar.Pow10(int(scale)))
	value = V(whole.Lo)
	back := scalar.Int128{Lo: uint64(value)}
	if value < 0 {
		back.Hi = -1
	}
	return value, back == whole && rest.Sign() == 0
}

// numericOf takes a value of NUMERIC, which is always well formed.
func numericOf(value string) operators.Numeric {
	number, _ := operators.ParseNumeric(value)
	return number
}

// floatReader takes the nearest float to a fraction, but never changes an integer.
func floatReader[V float32 | float64](from operators.Type) reader {
	nearest := func(f float64) (V, bool) {
		return V(f), math.IsInf(float64(V(f)), 0) == math.IsInf(f, 0) && (V(f) == 0) == (f == 0)
	}
	switch {
	case from.IsInteger():
		return reads(func(v *vector.Vector, i int) (V, bool) {
			value := V(v.Ints[i])
			return value, value < 1<<63 && int64(value) == v.Ints[i]
		})
	case from.IsFloat():
		return reads(func(v *vector.Vector, i int) (V, bool) { return nearest(v.Floats[i]) })
	case from.Kind == operators.KindNumeric: // a quotient is taken for a fraction even where it is whole
		return reads(func(v *vector.Vector, i int) (V, bool) {
			f, err := scalar.ParseFloat(v.Text(i), 64)
			value, fits := nearest(f)
			return value, fits && err == nil
		})
	case from.Scale == 0:
		return reads(func(v *vector.Vector, i int) (V, bool) {
			value := V(v.Decimal(i).Float(0))
			if value > -1<<24 && value < 1<<24 { // every float holds these
				return value, true
			}
			return value, strconv.FormatFloat(float64(value), 'f', 0, 64) == operators.NewNumeric(v.Decimal(i), 0).String()
		})
	default:
		return reads(func(v *vector.Vector, i int) (V, bool) { return nearest(v.Decimal(i).Float(int(from.Scale))) })
	}
}

func timeReader(from operators.Type) reader {
	if !from.IsTime() {
		return nil
	}
	return reads(func(v *vector.Vector, i int) (time.Time, bool) { return timeOf(from, v.Ints[i]), true })
}

func durationReader(from operators.Type) reader {
	switch from.Kind {
	case operators.KindTime:
		return reads(func(v *vector.Vector, i int) (time.Duration, bool) {
			return time.Duration(v.Ints[i]) * time.Microsecond, true
		})
	case operators.KindInterval:
		return reads(func(v *vector.Vector, i int) (time.Duration, bool) {
			span := v.Spans[i]
			days := scalar.Mul64(int64(span.Days), int64(secondsPerDay*time.Second))
			nanos, fits := days.Add(scalar.Mul64(span.Micros, int64(time.Microsecond))).Narrow()
			return time.Duration(nanos), fits && span.Months == 0
		})
	default:
		return nil
	}
}
