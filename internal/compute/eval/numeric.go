package eval

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/internal/compute/precise"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// A NUMERIC is held as its text. A kernel reads it as a [scalar.Number], which takes no memory up to 38 digits.
// numeric_forms.go spares most intermediate results that text.

// numberAt returns value i of a vector of integers, DECIMALs or NUMERICs.
func numberAt(v *vector.Vector, i int) scalar.Number {
	if v.Type.Kind == operators.KindNumeric {
		return scalar.ReadNumber(v.Text(i))
	}
	return scalar.NumberOf(v.Decimal(i), int(v.Type.Scale))
}

func (r row) number(position int) scalar.Number { return numberAt(r.at(position)) }

// appendNumbers appends all the values of such a vector.
func appendNumbers(dst []scalar.Number, v *vector.Vector) []scalar.Number {
	for i := range v.Len {
		dst = append(dst, numberAt(v, i))
	}
	return dst
}

// givesNumber lifts a function whose result is a NUMERIC.
func givesNumber(fn func(row) (scalar.Number, error)) kernel {
	return writes(func(dst []byte, r row) ([]byte, error) {
		result, err := fn(r)
		if err != nil {
			return nil, err
		}
		result, err = result.Checked()
		return writerOfNumerics(r.frame.out.Type)(result, dst), err
	})
}

// ofTwoNumbers lifts an operator of NUMERICs. The kernel keeps state, so it must be planned.
func ofTwoNumbers(fn func(a, b scalar.Number) (scalar.Number, error)) kernel {
	var left, right []scalar.Number
	byRow := givesNumber(func(r row) (scalar.Number, error) {
		return fn(left[r.index&maskOf(len(left))], right[r.index&maskOf(len(right))])
	})
	return func(f *frame) error {
		left, right = appendNumbers(left[:0], f.args[0]), appendNumbers(right[:0], f.args[1])
		return byRow(f)
	}
}

// divideNumbers is the kernel of a division that gives a NUMERIC. It has a loop of its own for the usual operands,
// which are decimals of 64 bits.
func divideNumbers(call *operators.Call) kernel {
	careful, write := ofTwoNumbers(scalar.Number.Div), writerOfNumerics(call.Result)
	aScale, bScale := int(call.Args[0].Type().Scale), int(call.Args[1].Type().Scale)
	return func(f *frame) error {
		if f.args[0].Layout != vector.Ints || f.args[1].Layout != vector.Ints {
			return careful(f)
		}
		a, b := argument[int64](f, 0), argument[int64](f, 1)
		aMask, bMask, data := maskOf(len(a)), maskOf(len(b)), f.out.Data
		ends := resize(&f.out.Offsets, f.out.Len+1)[1:]
		f.out.Offsets[0] = 0
		for i := range ends {
			quotient, ok := scalar.DivideNarrow(a[i&aMask], aScale, b[i&bMask], bScale)
			if !ok && !f.out.IsNull(i) {
				f.out.Offsets = f.out.Offsets[:1]
				return careful(f)
			}
			data = write(quotient, data)
			ends[i] = int32(len(data))
		}
		f.out.Data = data
		return f.scope.add(int64(len(data)))
	}
}

func infallible(fn func(a, b scalar.Number) scalar.Number) func(a, b scalar.Number) (scalar.Number, error) {
	return func(a, b scalar.Number) (scalar.Number, error) { return fn(a, b), nil }
}

// byFirstKind chooses a function's kernel by whether its first argument is a NUMERIC.
func byFirstKind(other, ofNumerics kernel) kernel {
	return planned(func(call *operators.Call) kernel {
		if call.Args[0].Type().Kind == operators.KindNumeric {
			return ofNumerics
		}
		return other
	})
}

func compareNumerics(accept outcomes) test {
	return func(args []*vector.Vector, rows, out []int32) ([]int32, error) {
		a, b, accept := args[0], args[1], accept
		if b.Layout == vector.Ints {
			a, b, accept = b, a, accept.mirrored()
		}
		if a.Layout == vector.Ints && a.Len > 1 {
			return compareDecimalsWith(accept, a, b, rows, out), nil
		}
		aMask, bMask, n := maskOf(a.Len), maskOf(b.Len), 0
		y := numberAt(b, 0)
		for _, row := range rows {
			if bMask != 0 {
				y = numberAt(b, int(row))
			}
			out[n] = row
			n += accept.has(numberAt(a, int(row)&aMask).Cmp(y))
		}
		return out[:n], nil
	}
}

// compareDecimalsWith compares decimals of 64 bits with NUMERICs. The digits of a NUMERIC up to the decimals' scale
// decide, unless they are the decimal's own.
func compareDecimalsWith(accept outcomes, decimals, numerics *vector.Vector, rows, out []int32) []int32 {
	mask, scale, n := maskOf(numerics.Len), int(decimals.Type.Scale), 0
	for _, row := range rows {
		leading, ok := truncatedDigits(numerics.Text(int(row)&mask), scale)
		order := bit(decimals.Ints[row] > leading) - bit(decimals.Ints[row] < leading)
		if !ok || order == 0 {
			order = numberAt(decimals, int(row)).Cmp(numberAt(numerics, int(row)&mask))
		}
		out[n] = row
		n += accept.has(order)
	}
	return out[:n]
}

// truncatedDigits returns the digits of a number's text up to a scale, if it has that many places and 64 bits do.
func truncatedDigits(text string, scale int) (digits int64, ok bool) {
	const wordDigits = 18
	magnitude, negative := strings.CutPrefix(text, "-")
	at := 0
	for ; at < len(magnitude) && magnitude[at]-'0' <= 9; at++ {
		digits = digits*10 + int64(magnitude[at]-'0')
	}
	if at == 0 || at+scale > wordDigits || scale > 0 && at+scale >= len(magnitude) {
		return 0, false
	}
	for i := range scale {
		digits = digits*10 + int64(magnitude[at+1+i]-'0')
	}
	if negative {
		return -digits, true
	}
	return digits, true
}

func castToNumeric(from operators.Type) kernel {
	if from.Kind == operators.KindNumeric { // to packedNumeric, which may be text too
		return unchanged
	}
	if !from.IsFloat() {
		return writes(textWriter(from))
	}
	return givesNumber(func(r row) (scalar.Number, error) {
		return scalar.NumberOfFloat(r.float(0), keptDigits(from)), nil
	})
}

func castNumeric(to operators.Type) kernel {
	switch to.Kind {
	case operators.KindReal:
		return castFromText(to)
	case operators.KindDouble:
		return nary(func(r row) (float64, error) { return doubleOf(r.number(0)) })
	}
	round := numberRounder(to)
	return nary(func(r row) (scalar.Int128, error) { return round(r.number(0)) })
}

// numberRounder rounds a NUMERIC to the digits of an integer or DECIMAL type.
func numberRounder(to operators.Type) func(scalar.Number) (scalar.Int128, error) {
	within, errRange := boundsOf(to), outOfRange(to)
	return func(x scalar.Number) (scalar.Int128, error) {
		if !x.IsFinite() {
			return scalar.Int128{}, scalar.ErrOutOfRange.Errorf("%s cannot hold %s", to, x)
		}
		digits, ok := x.Round(int(to.Scale), scalar.HalfAway).Digits()
		if !ok || !within.has(digits) {
			return scalar.Int128{}, errRange
		}
		return digits, nil
	}
}

func exactlyAs(call *operators.Call) kernel {
	round := numberRounder(call.Result)
	return nary(func(r row) (scalar.Int128, error) {
		x := r.number(0)
		digits, err := round(x)
		if err != nil || scalar.NumberOf(digits, int(call.Result.Scale)).Cmp(x) != 0 {
			return scalar.Int128{}, &InexactError{strings.Clone(r.text(1)), strings.Clone(r.text(0)), call.Result}
		}
		return digits, nil
	})
}

// doubleOf returns the float nearest to x, or an error if x is out of range.
func doubleOf(x scalar.Number) (float64, error) {
	digits, ok := x.Digits()
	if ok && x.Scale() <= operators.MaxPrecision {
		return digits.Float(x.Scale()), nil
	}
	return scalar.ParseFloat(x.String(), 64)
}

// nearestFloat returns the float nearest to x, which is zero or an infinity for a number out of range.
func nearestFloat(x scalar.Number) float64 {
	digits, ok := x.Digits()
	if ok && x.Scale() <= operators.MaxPrecision {
		return digits.Float(x.Scale())
	}
	nearest, _ := strconv.ParseFloat(x.String(), 64)
	return nearest
}

// floatLike returns the sign of a finite x, and otherwise the float that x is.
func floatLike(x scalar.Number) float64 {
	if x.IsFinite() {
		return float64(x.Sign())
	}
	return nearestFloat(x)
}

// preciseOf returns a finite x to about 32 digits.
func preciseOf(x scalar.Number) precise.Float {
	const kept = 32
	exponent := x.Exponent()
	digits, _ := x.Mul(scalar.PowerOfTen(kept-exponent)).Round(0, scalar.HalfAway).Digits()
	result := precise.OfInteger(digits)
	for left := exponent - kept; left != 0 && result.High != 0 && isFinite(result.High); {
		step := min(max(left, -kept), kept)
		if step > 0 {
			result = result.Times(precise.OfInteger(scalar.Pow10(step)))
		} else {
			result = result.Over(precise.OfInteger(scalar.Pow10(-step)))
		}
		left -= step
	}
	return result
}

// numberLog returns the logarithm of a positive, finite x of any size. It loses no digits near 1.
func numberLog(x scalar.Number) precise.Float {
	const near, ordinary = -8, 200 // exponents
	excess, tens := x.Sub(scalar.WholeNumber(1)), x.Exponent()
	switch {
	case excess.Exponent() < near:
		r := preciseOf(excess)
		return r.Plus(r.Times(r).Times(precise.Sum(-0.5, r.High/3)))
	case tens < -ordinary || tens > ordinary:
		return numberLog(x.Mul(scalar.PowerOfTen(-tens))).Plus(precise.Of(float64(tens)).Over(log10E))
	default:
		value := preciseOf(x)
		return preciseLog(value.High).Plus(precise.Of(value.Low / value.High))
	}
}

// exactPower does not round its arguments first, which a large exponent would magnify.
func exactPower(r row) (float64, error) {
	base, exponent := r.number(0), r.number(1)
	odd, _ := exponent.Rem(scalar.WholeNumber(2))
	parity := odd.Abs().Cmp(scalar.WholeNumber(1))
	switch {
	case base.Sign() < 0 && odd.Sign() != 0 && parity != 0:
		return power(-1, 0.5) // the error for a complex result
	case base.Sign() == 0 || !base.IsFinite() || !exponent.IsFinite():
		result, err := power(nearestFloat(base), nearestFloat(exponent))
		return withoutNegativeZero(result), err // a NUMERIC has no negative zero
	case !isFinite(nearestFloat(exponent)):
		return 0, errOverflow
	}
	result, err := exponentialOf(numberLog(base.Abs()).Times(preciseOf(exponent)))
	if base.Sign() < 0 && parity == 0 {
		result = -result
	}
	return withoutNegativeZero(result), err
}

func exactExponential(r row) (float64, error) {
	x := r.number(0)
	if !x.IsFinite() {
		return exponential(floatLike(x))
	}
	return exponentialOf(preciseOf(x))
}

// exponentialOf gives 0 where PostgreSQL's NUMERIC does, which keeps 1,000 places of such a result.
func exponentialOf(x precise.Float) (float64, error) {
	const vanishing = -1001 * math.Ln10
	switch {
	case x.High < vanishing:
		return 0, nil
	case !isFinite(x.High):
		return 0, errOverflow
	default:
		return representable(preciseExp(x))
	}
}

func fitNumeric(r row) (scalar.Number, error) {
	precision, scale := int(r.int(1)), int(r.int(2))
	x := r.number(0).Round(scale, scalar.HalfAway)
	if x.Sign() != 0 && (!x.IsFinite() || x.Exponent() >= precision-scale) {
		return x, scalar.ErrOutOfRange.Errorf("NUMERIC(%d,%d) out of range", precision, scale)
	}
	return x, nil
}

// InexactError says that the DECIMAL in which a column of NUMERICs is stored would change one of its values.
type InexactError struct {
	Column, Value string
	Stored        operators.Type
}

func (e *InexactError) Error() string {
	return fmt.Sprintf("the column %q is stored as %s, which cannot hold %s; cast it to another DECIMAL, to DOUBLE or to TEXT",
		e.Column, e.Stored, scalar.Quote(e.Value))
}

func (*InexactError) Unwrap() error { return scalar.ErrOutOfRange }
