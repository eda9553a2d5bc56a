package govalue

import (
	"fmt"
	"math"
	"reflect"
	"strings"
	"time"
	"unicode/utf8"
	"unsafe"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// defaultScale is that of the column of a [operators.Numeric] whose tag gives none.
const defaultScale = 9

// writes returns the writer that hands a V to put, which reports whether it fits.
func writes[V any](t operators.Type, put func(v *vector.Vector, value V) (fits bool)) (writer, operators.Type) {
	return func(v *vector.Vector, src unsafe.Pointer) error {
		if !put(v, *(*V)(src)) {
			return fmt.Errorf("%v does not fit a column of type %s", *(*V)(src), t)
		}
		return nil
	}, t
}

// always adapts an append that cannot fail.
func always[V any](put func(*vector.Vector, V)) func(*vector.Vector, V) bool {
	return func(v *vector.Vector, value V) bool {
		put(v, value)
		return true
	}
}

// scalarWriter returns nil if no column holds a t.
func scalarWriter(t reflect.Type, wanted operators.Type) (writer, operators.Type) {
	switch kind := t.Kind(); {
	case t == timeType:
		return timeWriter(wanted)
	case t == durationType:
		return durationWriter(wanted)
	case t == spanType:
		return writes(operators.Interval, always((*vector.Vector).AppendSpan))
	case t == decimalType:
		return decimalWriter(wanted)
	case kind == reflect.Bool:
		return writes(operators.Boolean, always(func(v *vector.Vector, value bool) { v.AppendValue(value) }))
	case kind == reflect.String && wanted.Kind != operators.KindBytes:
		return writeText, operators.Text
	case kind == reflect.String, isBytes(t): // a slice starts as a string does
		return writeBytes, operators.Bytes
	case kind == reflect.Float32:
		return writes(operators.Real, always(func(v *vector.Vector, value float32) { v.AppendFloat(float64(value)) }))
	case kind == reflect.Float64:
		return writes(operators.Double, always((*vector.Vector).AppendFloat))
	case integerWriters[kind] != nil:
		return integerWriters[kind](wanted)
	default:
		return nil, wanted
	}
}

func writeBytes(v *vector.Vector, src unsafe.Pointer) error {
	if len(*(*string)(src)) > math.MaxInt32-len(v.Data) {
		return errTooLong
	}
	v.AppendText(*(*string)(src))
	return nil
}

func writeText(v *vector.Vector, src unsafe.Pointer) error {
	if err := checkText(*(*string)(src)); err != nil {
		return err
	}
	return writeBytes(v, src)
}

func checkText(text string) error {
	if !utf8.ValidString(text) || strings.IndexByte(text, 0) >= 0 {
		return fmt.Errorf("text must be UTF-8 without NUL, unlike %s", scalar.Quote(text))
	}
	return nil
}

var integerWriters = [reflect.UnsafePointer + 1]func(operators.Type) (writer, operators.Type){
	reflect.Int: integerWriter[int], reflect.Int8: integerWriter[int8], reflect.Int16: integerWriter[int16],
	reflect.Int32: integerWriter[int32], reflect.Int64: integerWriter[int64],
	reflect.Uint: integerWriter[uint], reflect.Uint8: integerWriter[uint8], reflect.Uint16: integerWriter[uint16],
	reflect.Uint32: integerWriter[uint32], reflect.Uint64: integerWriter[uint64],
}

func integerWriter[V integer](wanted operators.Type) (writer, operators.Type) {
	if wanted.Kind == operators.KindDecimal || wanted.Kind == operators.KindNumeric {
		return writes(wanted, func(v *vector.Vector, value V) bool {
			digits := scalar.Int128{Lo: uint64(value)}
			if value < 0 {
				digits.Hi = -1
			}
			return appendDecimal(v, operators.NewNumeric(digits, 0))
		})
	}
	if !wanted.IsInteger() {
		switch any(V(0)).(type) {
		case int8, uint8, int16:
			wanted = operators.SmallInt
		case uint16, int32:
			wanted = operators.Integer
		default:
			wanted = operators.BigInt
		}
	}
	spare := map[operators.Kind]uint{operators.KindSmallInt: 48, operators.KindInteger: 32}[wanted.Kind] // high bits
	return writes(wanted, func(v *vector.Vector, value V) bool {
		n := int64(value)
		v.AppendInt(n)
		return n<<spare>>spare == n && (n < 0) == (value < 0)
	})
}

func decimalWriter(wanted operators.Type) (writer, operators.Type) {
	if wanted.Kind != operators.KindDecimal && wanted.Kind != operators.KindNumeric {
		wanted = operators.Decimal(operators.MaxPrecision, defaultScale)
	}
	return writes(wanted, appendDecimal)
}

// appendDecimal reports whether the vector's type keeps every digit.
func appendDecimal(v *vector.Vector, value operators.Numeric) bool {
	if v.Type.Kind == operators.KindNumeric {
		v.AppendText(value.String())
		return true
	}
	exact, scale, ok := value.Digits()
	from, to := int(scale), int(v.Type.Scale)
	digits, overflow := exact.Rescale(from, to)
	if overflow || !ok {
		return false
	}
	v.AppendDecimal(digits)
	back, _ := digits.Rescale(to, from)
	return back == exact && digits.Fits(int(v.Type.Precision))
}

func timeWriter(wanted operators.Type) (writer, operators.Type) {
	if !wanted.IsTime() {
		wanted = operators.TimestampTZ
	}
	return writes(wanted, func(v *vector.Vector, moment time.Time) bool {
		value, fits := valueOfTime(wanted, moment)
		v.AppendInt(value)
		return fits
	})
}

func durationWriter(wanted operators.Type) (writer, operators.Type) {
	if wanted.Kind == operators.KindTime {
		return writes(wanted, func(v *vector.Vector, value time.Duration) bool {
			v.AppendInt(value.Microseconds())
			return value >= 0 && value <= secondsPerDay*time.Second
		})
	}
	return writes(operators.Interval, always(func(v *vector.Vector, value time.Duration) {
		v.AppendSpan(operators.Span{Micros: value.Microseconds()})
	}))
}
