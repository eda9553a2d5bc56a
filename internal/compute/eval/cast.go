package eval

import (
	"math"
	"strconv"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// cast returns the kernel for a cast that [operators.NewCast] allows.
func cast(from, to operators.Type) kernel {
	switch {
	case from.Kind == operators.KindNull:
		return alwaysNull
	case from.Equal(to), operators.Relabels(from, to):
		return unchanged
	case jsonCast(from, to) != nil:
		return jsonCast(from, to)
	case to.IsPlainText():
		return writes(textWriter(from))
	case to.Kind == operators.KindText:
		return castToSubtype(from, to)
	case from.Kind == operators.KindText:
		return castFromText(to)
	case to.Kind == operators.KindList:
		return castList(from, to)
	case to.Kind == operators.KindBoolean:
		return total(func(x int64) bool { return x != 0 })
	case from.Kind == operators.KindBoolean:
		return unchanged
	case to.Kind == operators.KindNumeric:
		return castToNumeric(from)
	case from.Kind == operators.KindNumeric:
		return castNumeric(to)
	case from.IsFloat():
		return castFloat(from, to)
	case to.IsFloat():
		return castToFloat(int(from.Scale), to)
	case to.IsNumeric():
		return castExact(from, to)
	case from.HasNanos(), to.HasNanos():
		return castNanos(from, to)
	default:
		return castTime(from, to)
	}
}

// textWriter writes the first argument in its text form.
func textWriter(t operators.Type) func(dst []byte, r row) ([]byte, error) {
	return func(dst []byte, r row) ([]byte, error) {
		switch v, i := r.at(0); t.Kind {
		case operators.KindText:
			return append(dst, t.AsText(v.Text(i))...), nil
		case operators.KindNumeric:
			return append(dst, v.Bytes(i)...), nil
		case operators.KindBoolean:
			return strconv.AppendBool(dst, v.Ints[i] != 0), nil
		case operators.KindSmallInt, operators.KindInteger, operators.KindBigInt:
			return strconv.AppendInt(dst, v.Ints[i], 10), nil
		case operators.KindDecimal:
			return scalar.AppendDecimal(dst, v.Decimal(i), int(t.Scale)), nil
		case operators.KindReal, operators.KindDouble:
			return scalar.AppendFloat(dst, v.Floats[i], bitSize(t)), nil
		case operators.KindDate:
			return scalar.AppendDate(dst, v.Ints[i]), nil
		case operators.KindTimestamp, operators.KindTimestampTZ:
			return scalar.AppendTimestamp(dst, v.Ints[i], t.Kind == operators.KindTimestampTZ), nil
		default:
			return append(dst, operators.FormatValue(t, v.Value(i))...), nil
		}
	}
}

// castToSubtype reads a value's text as a subtype of text.
func castToSubtype(from, to operators.Type) kernel {
	write := textWriter(from)
	var text []byte
	return writes(func(dst []byte, r row) (_ []byte, err error) {
		text, err = write(text[:0], r)
		if err != nil {
			return nil, err
		}
		value, err := operators.ParseValue(to, string(text))
		if err != nil {
			return nil, err
		}
		return append(dst, value.(string)...), nil
	})
}

func castFromText(to operators.Type) kernel {
	switch to.Kind {
	case operators.KindBoolean:
		return unary(scalar.ParseBool)
	case operators.KindSmallInt, operators.KindInteger, operators.KindBigInt:
		return unary(func(text string) (int64, error) { return scalar.ParseInt(text, bitSize(to)) })
	case operators.KindDecimal:
		return unary(func(text string) (scalar.Int128, error) {
			return scalar.ParseDecimal(text, int(to.Precision), int(to.Scale))
		})
	case operators.KindNumeric:
		return givesNumber(func(r row) (scalar.Number, error) { return scalar.ParseNumber(r.text(0)) })
	case operators.KindReal, operators.KindDouble:
		return unary(func(text string) (float64, error) { return scalar.ParseFloat(text, bitSize(to)) })
	case operators.KindDate:
		return unary(scalar.CastDate)
	case operators.KindTime:
		return unary(scalar.CastTime)
	case operators.KindTimestamp, operators.KindTimestampTZ:
		zoned := to.Kind == operators.KindTimestampTZ
		return unary(func(text string) (int64, error) { return scalar.CastTimestamp(text, zoned) })
	case operators.KindNanoTimestamp, operators.KindNanoTimestampTZ:
		return unary(func(text string) (int64, error) { return scalar.ReadNanos(scalar.CastTimestamp, text, to.HasZone()) })
	case operators.KindInterval:
		return unary(scalar.ParseInterval)
	case operators.KindBytes:
		return unary(scalar.ParseBytes)
	default:
		return alwaysNull // the only value of the type NULL
	}
}

// rescaler rounds decimal digits of any scale to an integer or decimal type.
func rescaler(to operators.Type) func(digits scalar.Int128, scale int) (scalar.Int128, error) {
	within, errRange := boundsOf(to), outOfRange(to)
	return func(digits scalar.Int128, scale int) (scalar.Int128, error) {
		rescaled, overflow := digits.Rescale(scale, int(to.Scale))
		if overflow || !within.has(rescaled) {
			return scalar.Int128{}, errRange
		}
		return rescaled, nil
	}
}

// castExact converts between integers and decimals.
func castExact(from, to operators.Type) kernel {
	widens, added := operators.Widens(from, to), int(to.Scale)-int(from.Scale)
	if widens && added == 0 {
		return unchanged
	}
	rescale := rescaler(to)
	careful := unary(func(x scalar.Int128) (scalar.Int128, error) { return rescale(x, int(from.Scale)) })
	if added < 0 || added > 18 {
		return toNearest.narrowly(from, to, careful)
	}
	factor := []int64{int64(scalar.Pow10(added).Lo)}
	first, width, _ := boundsOf(to).narrow()
	return func(f *frame) error {
		out := results[int64](f)
		if f.args[0].Layout != vector.Ints || !multiplyNarrow(out, argument[int64](f, 0), factor) {
			return careful(f)
		}
		for i := 0; !widens && i < len(out); i++ {
			if uint64(out[i]-first) > width {
				return careful(f)
			}
		}
		return nil
	}
}

func castToFloat(scale int, to operators.Type) kernel {
	if to.Kind == operators.KindReal {
		return total(func(x scalar.Int128) float64 { return x.Real(scale) })
	}
	careful := total(func(x scalar.Int128) float64 { return x.Float(scale) })
	const exactPowers, exactDigits = 22, 1 << 53
	if scale > exactPowers {
		return careful
	}
	unit := math.Pow10(scale)
	return func(f *frame) error {
		if f.args[0].Layout != vector.Ints {
			return careful(f)
		}
		out, magnitudes := results[float64](f), int64(0)
		for i, x := range argument[int64](f, 0) {
			out[i] = float64(x) / unit
			magnitudes |= x ^ x>>63
		}
		if magnitudes >= exactDigits && scale > 0 {
			return careful(f)
		}
		return nil
	}
}

func castFloat(from, to operators.Type) kernel {
	switch {
	case to.Kind == operators.KindDouble:
		return unchanged
	case to.Kind == operators.KindReal:
		return unary(func(x float64) (float64, error) {
			narrow := float64(float32(x))
			return narrow, multiplication.checkFloat(narrow, x, 1)
		})
	case to.IsInteger():
		limit, errRange := math.Ldexp(1, bitSize(to)-1), outOfRange(to)
		return unary(func(x float64) (int64, error) {
			if x = math.RoundToEven(x); x >= -limit && x < limit {
				return int64(x), nil
			}
			return 0, errRange
		})
	}
	significant, rescale := keptDigits(from), rescaler(to)
	return unary(func(x float64) (scalar.Int128, error) {
		if math.IsNaN(x) || math.IsInf(x, 0) {
			return scalar.Int128{}, scalar.ErrOutOfRange.Errorf("%s cannot hold %s", to, scalar.AppendFloat(nil, x, 64))
		}
		digits, scale := scalar.DecimalOf(x, significant)
		return rescale(scalar.Widen(digits), scale)
	})
}

// keptDigits returns the digits that every float of a type keeps. As in PostgreSQL, a cast to a decimal takes no more.
func keptDigits(float operators.Type) int {
	if float.Kind == operators.KindReal {
		return 6
	}
	return 15
}

func castTime(from, to operators.Type) kernel {
	switch {
	case from.Kind == operators.KindDate:
		return unary(func(day int64) (int64, error) { return scalar.DateAt(day, 0) })
	case from.Kind == operators.KindTime:
		return total(func(micros int64) scalar.Interval { return scalar.Interval{Micros: micros} })
	case from.Kind == operators.KindInterval:
		return total(func(x scalar.Interval) int64 { return clockOf(x.Micros) })
	case to.Kind == operators.KindDate:
		return total(scalar.DateOf)
	case to.Kind == operators.KindTime:
		return failingAtInfinity(errNull, total(clockOf))
	default:
		return unchanged
	}
}

// castList casts the elements of the lists that are not NULL. Under TRY_CAST, one bad element makes its list NULL.
func castList(from, to operators.Type) kernel {
	elements, inner := vector.New(from.Element()), newFrame(nil, to.Element())
	inner.kernel = cast(from.Element(), to.Element())
	args := []*vector.Vector{elements}
	return func(f *frame) error {
		lists, out := f.args[0], f.out
		elements.Reset()
		for i := range lists.Len {
			if !lists.IsNull(i) {
				appendRange(elements, lists.Children[0], int(lists.Offsets[i]), int(lists.Offsets[i+1]))
			}
			out.Offsets = append(out.Offsets, int32(elements.Len))
		}
		if elements.Len == 0 {
			return nil
		}
		inner.scope, inner.try = f.scope, f.try
		converted, err := inner.apply(args, elements.Len)
		if err != nil {
			return err
		}
		for list, i := 0, 0; i < elements.Len; i++ {
			for int(out.Offsets[list+1]) <= i {
				list++
			}
			at := i & maskOf(converted.Len)
			if appendRange(out.Children[0], converted, at, at+1); converted.IsNull(at) && !elements.IsNull(i) {
				out.SetNull(list)
			}
		}
		return nil
	}
}
