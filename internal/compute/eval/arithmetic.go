package eval

import (
	"math"
	"math/bits"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

var (
	errOverflow  = scalar.ErrOutOfRange.Errorf("value out of range: overflow")
	errUnderflow = scalar.ErrOutOfRange.Errorf("value out of range: underflow")
)

func outOfRange(t operators.Type) error { return scalar.ErrOutOfRange.Errorf("%s out of range", t) }

// An operator is one of + - * / %, for each kind of number and for dates and times.
type operator struct {
	// narrow computes 64-bit integers or decimal digits, unless it reports that some row may need more care.
	narrow  func(out, a, b []int64) (ok bool)
	wide    func(a, b scalar.Int128) (scalar.Int128, error)
	numbers func(a, b scalar.Number) (scalar.Number, error)
	floats  func(out, a, b []float64)
	// checkFloat looks into a result that is zero or not finite.
	checkFloat func(result, a, b float64) error
	times      map[[2]operators.Kind]kernel
}

func (o operator) plan(call *operators.Call) kernel {
	left, right := call.Args[0].Type(), call.Args[1].Type()
	switch {
	case call.Result.Kind == operators.KindNumeric && call.Func == operators.Divide:
		return divideNumbers(call)
	case call.Result.Kind == operators.KindNumeric:
		return ofTwoNumbers(o.numbers)
	case !left.IsNumeric():
		return o.times[[2]operators.Kind{timeKind(left), timeKind(right)}]
	case left.IsFloat():
		return o.overFloats
	}
	within, errRange := boundsOf(call.Result), outOfRange(call.Result)
	careful := binary(func(a, b scalar.Int128) (scalar.Int128, error) {
		result, err := o.wide(a, b)
		if err == nil && !within.has(result) {
			err = errRange
		}
		return result, err
	})
	return func(f *frame) error {
		if f.args[0].Layout == vector.Ints && f.args[1].Layout == vector.Ints &&
			o.narrow(results[int64](f), argument[int64](f, 0), argument[int64](f, 1)) {
			return nil
		}
		return careful(f)
	}
}

// boundsOf returns the values of an integer type, or the digits of a decimal type.
func boundsOf(t operators.Type) bounds {
	if t.Kind == operators.KindDecimal {
		largest := scalar.Pow10(int(t.Precision)).Sub(scalar.Widen(1))
		return bounds{largest.Neg(), largest}
	}
	largest := int64(math.MaxInt64) >> (64 - bitSize(t))
	return bounds{scalar.Widen(^largest), scalar.Widen(largest)}
}

func bitSize(t operators.Type) int {
	switch t.Kind {
	case operators.KindSmallInt:
		return 16
	case operators.KindInteger, operators.KindReal:
		return 32
	default:
		return 64
	}
}

func (o operator) overFloats(f *frame) error {
	a, b, out := argument[float64](f, 0), argument[float64](f, 1), results[float64](f)
	o.floats(out, a, b)
	if f.out.Type.Kind == operators.KindReal {
		for i, result := range out {
			out[i] = float64(float32(result))
		}
	}
	for i, result := range out {
		// Shifting the sign out and taking one away leaves zero, infinity and NaN above every other float.
		if math.Float64bits(result)<<1-1 >= 0x7ff<<53-1 && !f.out.IsNull(i) {
			if err := o.checkFloat(result, a[i&maskOf(len(a))], b[i&maskOf(len(b))]); err != nil {
				return err
			}
		}
	}
	return nil
}

var addition = operator{
	numbers: infallible(scalar.Number.Add),
	narrow: func(out, a, b []int64) bool {
		if len(a) < len(b) {
			a, b = b, a
		}
		var signs int64
		out = out[:len(a)]
		if y := b[0]; len(b) == 1 {
			for i, x := range a {
				out[i] = x + y
				signs |= (x ^ (x + y)) & (y ^ (x + y))
			}
			return signs >= 0
		}
		b = b[:len(a)]
		for i, x := range a {
			y := b[i]
			out[i] = x + y
			signs |= (x ^ (x + y)) & (y ^ (x + y))
		}
		return signs >= 0
	},
	wide: func(a, b scalar.Int128) (scalar.Int128, error) { return a.Add(b), nil },
	floats: func(out, a, b []float64) {
		aMask, bMask := maskOf(len(a)), maskOf(len(b))
		for i := range out {
			out[i] = a[i&aMask] + b[i&bMask]
		}
	},
	checkFloat: checkOverflow,
	times:      timeSums,
}

var subtraction = operator{
	numbers: infallible(scalar.Number.Sub),
	narrow: func(out, a, b []int64) bool {
		var signs int64
		if x := a[0]; len(a) == 1 {
			out = out[:len(b)]
			for i, y := range b {
				out[i] = x - y
				signs |= (x ^ y) & (x ^ (x - y))
			}
			return signs >= 0
		}
		out, mask := out[:len(a)], maskOf(len(b))
		for i, x := range a {
			y := b[i&mask]
			out[i] = x - y
			signs |= (x ^ y) & (x ^ (x - y))
		}
		return signs >= 0
	},
	wide: func(a, b scalar.Int128) (scalar.Int128, error) { return a.Sub(b), nil },
	floats: func(out, a, b []float64) {
		aMask, bMask := maskOf(len(a)), maskOf(len(b))
		for i := range out {
			out[i] = a[i&aMask] - b[i&bMask]
		}
	},
	checkFloat: checkOverflow,
	times:      timeDifferences,
}

var multiplication = operator{
	numbers: infallible(scalar.Number.Mul),
	narrow:  multiplyNarrow,
	wide: func(a, b scalar.Int128) (scalar.Int128, error) {
		if product, overflow := a.Mul(b); !overflow {
			return product, nil
		}
		return unbounded.high, nil // which no type holds
	},
	floats: func(out, a, b []float64) {
		aMask, bMask := maskOf(len(a)), maskOf(len(b))
		for i := range out {
			out[i] = a[i&aMask] * b[i&bMask]
		}
	},
	checkFloat: func(result, a, b float64) error {
		if result == 0 && a != 0 && b != 0 {
			return errUnderflow
		}
		return checkOverflow(result, a, b)
	},
	times: map[[2]operators.Kind]kernel{{operators.KindInterval, operators.KindDouble}: binary(scalar.Interval.Mul)},
}

// multiplyNarrow knows that no product overflowed if the longest factors have under 63 bits between them.
func multiplyNarrow(out, a, b []int64) bool {
	if len(a) < len(b) {
		a, b = b, a
	}
	aBits, bBits := int64(0), b[0]^b[0]>>63
	out = out[:len(a)]
	if y := b[0]; len(b) == 1 {
		for i, x := range a {
			out[i] = x * y
			aBits |= x ^ x>>63
		}
	} else {
		b = b[:len(a)]
		for i, x := range a {
			y := b[i]
			out[i] = x * y
			aBits, bBits = aBits|(x^x>>63), bBits|(y^y>>63)
		}
	}
	return bits.Len64(uint64(aBits))+bits.Len64(uint64(bBits)) < 63
}

var division = operator{
	narrow: func(out, a, b []int64) bool {
		aMask, bMask := maskOf(len(a)), maskOf(len(b))
		for i := range out {
			x, y := a[i&aMask], b[i&bMask]
			if y == 0 || x == math.MinInt64 {
				return false
			}
			out[i] = x / y
		}
		return true
	},
	wide: func(a, b scalar.Int128) (scalar.Int128, error) {
		quotient, _, err := divideWide(a, b)
		return quotient, err
	},
	floats: func(out, a, b []float64) {
		aMask, bMask := maskOf(len(a)), maskOf(len(b))
		for i := range out {
			out[i] = a[i&aMask] / b[i&bMask]
		}
	},
	checkFloat: func(result, a, b float64) error {
		switch {
		case b == 0 && !math.IsNaN(a):
			return scalar.ErrDivisionByZero
		case result == 0 && a != 0 && !math.IsInf(b, 0):
			return errUnderflow
		default:
			return checkOverflow(result, a, b)
		}
	},
	times: map[[2]operators.Kind]kernel{{operators.KindInterval, operators.KindDouble}: binary(scalar.Interval.Div)},
}

var modulo = operator{
	numbers: scalar.Number.Rem,
	narrow: func(out, a, b []int64) bool {
		aMask, bMask := maskOf(len(a)), maskOf(len(b))
		for i := range out {
			y := b[i&bMask]
			if y == 0 {
				return false
			}
			out[i] = a[i&aMask] % y
		}
		return true
	},
	wide: func(a, b scalar.Int128) (scalar.Int128, error) {
		_, remainder, err := divideWide(a, b)
		return remainder, err
	},
}

func divideWide(a, b scalar.Int128) (quotient, remainder scalar.Int128, err error) {
	if b.Sign() == 0 {
		return quotient, remainder, scalar.ErrDivisionByZero
	}
	quotient, remainder = a.QuoRem(b)
	return quotient, remainder, nil
}

func checkOverflow(result, a, b float64) error {
	if math.IsInf(result, 0) && !math.IsInf(a, 0) && !math.IsInf(b, 0) {
		return errOverflow
	}
	return nil
}

// signed plans negation or the absolute value, which keep their argument's kind of number.
func signed(
	ofExact func(scalar.Int128) scalar.Int128, ofNumber func(scalar.Number) scalar.Number, ofFloat func(float64) float64,
) kernel {
	return planned(func(call *operators.Call) kernel {
		switch t := call.Result; {
		case t.IsFloat():
			return total(ofFloat)
		case t.Kind == operators.KindNumeric:
			return givesNumber(func(r row) (scalar.Number, error) { return ofNumber(r.number(0)), nil })
		case t.Kind == operators.KindInterval:
			return unary(scalar.Interval.Neg)
		case t.Kind == operators.KindDecimal:
			return total(ofExact)
		}
		return unary(func(x int64) (int64, error) {
			if x == math.MinInt64 {
				return 0, outOfRange(operators.BigInt)
			}
			return int64(ofExact(scalar.Widen(x)).Lo), nil
		})
	})
}
