package eval

import (
	"math"
	"math/big"
	"math/bits"
	"sort"
	"strings"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

var mathKernels = map[operators.Func]kernel{
	"div":        givesNumber(func(r row) (scalar.Number, error) { return r.number(0).Quo(r.number(1)) }),
	"gcd":        byFirstKind(binary(greatestDivisor), givesNumber(numberGCD)),
	"lcm":        byFirstKind(binary(leastMultiple), givesNumber(numberLCM)),
	"factorial":  givesNumber(factorial),
	"scale":      unary(scaleOf),
	"min_scale":  unary(func(text string) (int64, error) { return scaleOf(scalar.TrimScale(text)) }),
	"trim_scale": total(scalar.TrimScale),

	"sinh": total(hyperbolicSine), "cosh": total(hyperbolicCosine), "tanh": total(math.Tanh),
	"asinh": total(math.Asinh), "acosh": unary(areaCosine), "atanh": upTo(1, math.Atanh),
	"sind": upTo(math.MaxFloat64, sineOfDegrees), "cosd": upTo(math.MaxFloat64, cosineOfDegrees),
	"tand": upTo(math.MaxFloat64, tangentOfDegrees), "cotd": upTo(math.MaxFloat64, cotangentOfDegrees),
	"asind": upTo(1, arcSineInDegrees), "acosd": upTo(1, arcCosineInDegrees),
	"atand": total(arcTangentInDegrees), "atan2d": binary(arcTangent2InDegrees),

	"#":  binary(func(a, b int64) (int64, error) { return a ^ b, nil }),
	"<<": shifting(func(x, count int64) int64 { return x << count }),
	">>": shifting(func(x, count int64) int64 { return x >> count }),

	operators.FormatNumber: planned(formatNumber),
	"to_number":            planned(parseNumber),
	operators.FitNumeric:   givesNumber(fitNumeric),
	operators.Exactly:      planned(exactlyAs),
	operators.Misfit:       binary(misfit),
}

func misfit(value, column string) (bool, error) {
	return false, scalar.ErrOutOfRange.Errorf("%s cannot hold %s unchanged; cast or round the value first",
		column, scalar.Quote(value))
}

func numberGCD(r row) (scalar.Number, error) { return r.number(0).GCD(r.number(1)), nil }
func numberLCM(r row) (scalar.Number, error) { return r.number(0).LCM(r.number(1)), nil }

func magnitudeOf(x int64) uint64 { return scalar.Widen(x).Abs().Lo }

// commonDivisor is the binary algorithm, which needs no division.
func commonDivisor(a, b uint64) uint64 {
	if a == 0 || b == 0 {
		return a | b
	}
	twos := bits.TrailingZeros64(a | b)
	a >>= bits.TrailingZeros64(a)
	for b != 0 {
		b >>= bits.TrailingZeros64(b)
		a, b = min(a, b), max(a, b)-min(a, b)
	}
	return a << twos
}

func greatestDivisor(a, b int64) (int64, error) {
	divisor := commonDivisor(magnitudeOf(a), magnitudeOf(b))
	if divisor > math.MaxInt64 {
		return 0, outOfRange(operators.BigInt)
	}
	return int64(divisor), nil
}

func leastMultiple(a, b int64) (int64, error) {
	if a == 0 || b == 0 {
		return 0, nil
	}
	x, y := magnitudeOf(a), magnitudeOf(b)
	high, multiple := bits.Mul64(x/commonDivisor(x, y), y)
	if high != 0 || multiple > math.MaxInt64 {
		return 0, outOfRange(operators.BigInt)
	}
	return int64(multiple), nil
}

func factorial(r row) (scalar.Number, error) {
	const largest = 32177 // whose factorial a NUMERIC holds
	switch n := r.int(0); {
	case n < 0:
		return scalar.Number{}, scalar.ErrOutOfRange.Errorf("factorial of a negative number is undefined")
	case n > largest:
		return scalar.Number{}, scalar.ErrNumberOverflow
	default:
		return scalar.NumberOfBig(new(big.Int).MulRange(1, n), 0), nil
	}
}

func scaleOf(text string) (int64, error) {
	if text == "NaN" || strings.HasSuffix(text, "Infinity") {
		return 0, errNull
	}
	_, fraction, _ := strings.Cut(text, ".")
	return int64(len(fraction)), nil
}

func numberSign(r row) (scalar.Number, error) {
	x := r.number(0)
	if x.IsNaN() {
		return x, nil
	}
	return scalar.WholeNumber(int64(x.Sign())), nil
}

// shifting shifts as PostgreSQL does on the usual processors: a SMALLINT in 32 bits, and by the count's low bits.
func shifting(shift func(x, count int64) int64) kernel {
	return planned(func(call *operators.Call) kernel {
		width := bitSize(call.Result)
		counts, spare := int64(max(width, 32)-1), 64-width
		return binary(func(x, count int64) (int64, error) { return shift(x, count&counts) << spare >> spare, nil })
	})
}

func buckets(call *operators.Call) kernel {
	switch {
	case len(call.Args) == 2:
		return nary(bucketAmong)
	case call.Args[0].Type().IsFloat():
		return nary(widthBucket)
	default:
		return nary(exactBucket)
	}
}

func checkBuckets(count int64, finite, boundsEqual bool) error {
	switch {
	case count <= 0:
		return scalar.ErrInvalidArgument.Errorf("count must be greater than zero")
	case count > math.MaxInt32:
		return outOfRange(operators.Integer)
	case !finite:
		return scalar.ErrInvalidArgument.Errorf("the operand cannot be NaN, and the bounds must be finite")
	case boundsEqual:
		return scalar.ErrInvalidArgument.Errorf("lower bound cannot equal upper bound")
	default:
		return nil
	}
}

// bucketAfter returns the bucket of the values that are past so many.
func bucketAfter(count int64) (int64, error) {
	if count == math.MaxInt32 {
		return 0, outOfRange(operators.Integer)
	}
	return count + 1, nil
}

func exactBucket(r row) (int64, error) {
	x, from, to, count := r.number(0), r.number(1), r.number(2), r.int(3)
	direction := to.Cmp(from)
	err := checkBuckets(count, !x.IsNaN() && from.IsFinite() && to.IsFinite(), direction == 0)
	switch {
	case err != nil:
		return 0, err
	case x.Cmp(from) == -direction:
		return 0, nil
	case x.Cmp(to) != -direction:
		return bucketAfter(count)
	}
	// As in PostgreSQL 15, the quotient is rounded to its usual digits before its fraction is dropped.
	position, _ := x.Sub(from).Mul(scalar.WholeNumber(count)).Div(to.Sub(from))
	passed, _ := position.Round(0, scalar.TowardZero).Digits()
	return bucketAfter(int64(passed.Lo))
}

// bucketAmong counts the bounds of a sorted list that the value has reached.
func bucketAmong(r row) (int64, error) {
	bounds, from, to := r.list(1)
	for i := from; i < to && bounds.MayHaveNulls(); i++ {
		if bounds.IsNull(i) {
			return 0, scalar.ErrInvalidArgument.Errorf("the thresholds must not contain NULLs")
		}
	}
	v, at := r.at(0)
	return int64(sort.Search(to-from, func(i int) bool { return CompareAt(v, at, bounds, from+i) < 0 })), nil
}

func numberSeries(out *vector.Vector, r row) error {
	elements, value, last, step := out.Children[0], r.number(0), r.number(1), r.number(2)
	switch {
	case !value.IsFinite() || !last.IsFinite() || !step.IsFinite():
		return scalar.ErrInvalidArgument.Errorf("the start, the stop and the step of a series must be finite")
	case step.Sign() == 0:
		return errZeroStep
	}
	steps, _ := last.Sub(value).Quo(step)
	if steps.Cmp(scalar.WholeNumber(maxSeries)) >= 0 {
		return errSeriesTooLong
	}
	for ; value.Cmp(last) != step.Sign(); value = value.Add(step) {
		elements.Data = value.Append(elements.Data)
		elements.EndValue()
		err := r.roomFor(0)
		if err != nil {
			return err
		}
		if len(elements.Data) > maxTextBytes {
			return errSeriesTooLong
		}
	}
	out.EndValue()
	return nil
}
