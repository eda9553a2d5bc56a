package eval

import (
	"math"
	"strconv"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// A rounding drops a number's last digits.
type rounding struct {
	ofNumber scalar.Rounding
	ofFloat  func(float64) float64
	// away reports whether to step away from zero, given what was dropped and the size of a step.
	away func(dropped, unit scalar.Int128) bool
}

var (
	upward     = rounding{scalar.Upward, math.Ceil, func(dropped, _ scalar.Int128) bool { return dropped.Sign() > 0 }}
	downward   = rounding{scalar.Downward, math.Floor, func(dropped, _ scalar.Int128) bool { return dropped.Sign() < 0 }}
	towardZero = rounding{scalar.TowardZero, math.Trunc, func(_, _ scalar.Int128) bool { return false }}
	toNearest  = rounding{scalar.HalfAway, math.RoundToEven, func(dropped, unit scalar.Int128) bool {
		return dropped.Abs().Cmp(unit.Sub(dropped.Abs())) >= 0
	}}
)

// drop removes n digits from x, where n is positive.
func (r rounding) drop(x scalar.Int128, n int) scalar.Int128 {
	if n > operators.MaxPrecision {
		return scalar.Int128{}
	}
	kept, dropped := x.QuoRem(scalar.Pow10(n))
	if r.away(dropped, scalar.Pow10(n)) {
		return kept.Add(scalar.Widen(int64(x.Sign())))
	}
	return kept
}

func (r rounding) plan(call *operators.Call) kernel {
	from, places := call.Args[0].Type(), int64(0)
	switch {
	case from.Kind == operators.KindNumeric:
		return givesNumber(r.number)
	case from.IsFloat() && len(call.Args) == 1:
		return total(r.ofFloat)
	case from.IsFloat():
		return binary(r.floatToPlaces)
	case len(call.Args) == 2:
		places, _ = literalOf[int64](call.Args[1])
	}
	rescale := rescaler(call.Result)
	careful := unary(func(x scalar.Int128) (scalar.Int128, error) {
		if excess := int(from.Scale) - int(places); excess > 0 {
			return rescale(r.drop(x, excess), int(places))
		}
		return rescale(x, int(from.Scale))
	})
	if int64(call.Result.Scale) != places {
		return careful
	}
	return r.narrowly(from, call.Result, careful)
}

// narrowly rounds to a type with a smaller scale in 64 bits, and leaves any other vector to a careful kernel.
func (r rounding) narrowly(from, to operators.Type, careful kernel) kernel {
	const mostDigits, largest = 18, 1 << 62
	dropped := int(from.Scale) - int(to.Scale)
	if dropped <= 0 || dropped > mostDigits {
		return careful
	}
	unit := scalar.Pow10(dropped).Lo
	var bias [2]uint64 // to add to a positive and to a negative number's magnitude, before that is rounded down
	switch r.ofNumber {
	case scalar.HalfAway:
		bias = [2]uint64{unit / 2, unit / 2}
	case scalar.Upward:
		bias[0] = unit - 1
	case scalar.Downward:
		bias[1] = unit - 1
	}
	first, width, _ := boundsOf(to).narrow()
	return func(f *frame) error {
		if f.args[0].Layout != vector.Ints {
			return careful(f)
		}
		out := results[int64](f)
		for i, x := range argument[int64](f, 0) {
			sign := x >> 63
			magnitude := uint64(x ^ sign - sign)
			out[i] = int64((magnitude+bias[sign&1])/unit) ^ sign - sign
			if magnitude > largest || uint64(out[i]-first) > width {
				return careful(f)
			}
		}
		return nil
	}
}

func (r rounding) number(args row) (scalar.Number, error) {
	var places int64
	if args.count() > 1 {
		places = min(max(args.int(1), math.MinInt32), math.MaxInt32)
	}
	return args.number(0).Round(int(places), r.ofNumber), nil
}

// floatToPlaces rounds the shortest decimal form of x, which is the number that the user sees.
func (r rounding) floatToPlaces(x float64, places int64) (float64, error) {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return x, nil
	}
	if rounded, sure := r.clearlyToPlaces(x, places); sure {
		return rounded, nil
	}
	const mostPlaces = 400 // past those of any float
	places = min(max(places, -mostPlaces), mostPlaces)
	digits, scale := scalar.DecimalOf(x, -1)
	if scale <= int(places) {
		return x, nil
	}
	kept := r.drop(scalar.Widen(digits), scale-int(places))
	if places >= 0 && places <= operators.MaxPrecision {
		return kept.Float(int(places)), nil
	}
	return scalar.ParseFloat(strconv.FormatInt(int64(kept.Lo), 10)+"e"+strconv.FormatInt(-places, 10), 64)
}

// clearlyToPlaces rounds in floats, unless x is so near the edge of a step that their errors could change the result.
func (r rounding) clearlyToPlaces(x float64, places int64) (rounded float64, sure bool) {
	const exactPowers, largest, margin = 22, 1 << 38, 1e-3
	if places < 0 || places > exactPowers {
		return 0, false
	}
	unit := math.Pow10(int(places))
	scaled := x * unit
	kept := r.ofFloat(scaled - margin)
	if math.Abs(scaled) > largest || kept != r.ofFloat(scaled+margin) || x == 0 {
		return 0, false
	}
	return float64(int64(kept)) / unit, true
}

func sign(call *operators.Call) kernel {
	if call.Result.Kind == operators.KindNumeric {
		return givesNumber(numberSign)
	}
	if call.Result.IsFloat() {
		return total(func(x float64) float64 { return float64(bit(x > 0) - bit(x < 0)) })
	}
	return total(func(x scalar.Int128) int64 { return int64(x.Sign()) })
}
