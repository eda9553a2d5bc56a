package eval

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/internal/compute/precise"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// A NUMERIC is held as its text. A kernel reads it as a [scalar.Number], which takes no memory up to 38 digits.

// numberAt returns value i of a vector of integers, DECIMALs or NUMERICs.
func numberAt(v *vector.Vector, i int) scalar.Number {
	if v.Type.Kind == operators.KindNumeric {
		return scalar.ReadNumber(v.Text(i))
	}
	return scalar.NumberOf(v.Decimal(i), int(v.Type.Scale))
}

func (r row) number(position int) scalar.Number { return numberAt(r.at(position)) }

// A numberReader reads a NUMERIC once for a run of rows that have the same one, as a constant does.
type numberReader struct {
	text   []byte
	number scalar.Number
}

func (n *numberReader) at(v *vector.Vector, i int) scalar.Number {
	if v.Type.Kind != operators.KindNumeric {
		return numberAt(v, i)
	}
	if v.Text(i) != string(n.text) {
		n.text, n.number = append(n.text[:0], v.Bytes(i)...), numberAt(v, i)
	}
	return n.number
}

// withoutNumericCasts hands integers and DECIMALs straight to arithmetic and comparisons of NUMERICs, which read them
// faster than their text.
func withoutNumericCasts(e operators.Expr) operators.Expr {
	call, ok := e.(*operators.Call)
	if !ok {
		return e
	}
	compares := accepted[call.Func] != 0
	computes := slices.Contains([]operators.Func{
		operators.Add, operators.Subtract, operators.Multiply, operators.Divide, operators.Modulo,
	}, call.Func)
	if !compares && !computes {
		return e
	}
	for i, arg := range call.Args {
		cast, ok := arg.(*operators.Cast)
		if !ok || cast.To.Kind != operators.KindNumeric || !cast.Arg.Type().IsFixedPoint() {
			continue
		}
		args := slices.Clone(e.Operands())
		args[i] = cast.Arg
		e = e.WithOperands(args)
		if compares {
			break // a comparison knows its kind by the NUMERIC that is left
		}
	}
	return e
}

// givesNumber lifts a function whose result is a NUMERIC.
func givesNumber(fn func(row) (scalar.Number, error)) kernel {
	return writes(func(dst []byte, r row) ([]byte, error) {
		result, err := fn(r)
		if err != nil {
			return nil, err
		}
		result, err = result.Checked()
		return result.Append(dst), err
	})
}

// ofTwoNumbers lifts an operator of NUMERICs. The kernel keeps state, so it must be planned.
func ofTwoNumbers(fn func(a, b scalar.Number) (scalar.Number, error)) kernel {
	var left, right numberReader
	return givesNumber(func(r row) (scalar.Number, error) { return fn(left.at(r.at(0)), right.at(r.at(1))) })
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
	var left, right numberReader
	return func(args []*vector.Vector, rows, out []int32) ([]int32, error) {
		a, b := args[0], args[1]
		aMask, bMask, n := maskOf(a.Len), maskOf(b.Len), 0
		for _, row := range rows {
			out[n] = row
			n += accept.has(left.at(a, int(row)&aMask).Cmp(right.at(b, int(row)&bMask)))
		}
		return out[:n], nil
	}
}

func castToNumeric(from operators.Type) kernel {
	if !from.IsFloat() {
		return writes(textWriter(from))
	}
	return givesNumber(func(r row) (scalar.Number, error) {
		return scalar.NumberOfFloat(r.float(0), keptDigits(from)), nil
	})
}

func castNumeric(to operators.Type) kernel {
	if to.IsFloat() {
		return castFromText(to)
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
