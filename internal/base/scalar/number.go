package scalar

import (
	"cmp"
	"math/big"
)

// The most digits of a [Number] before and after its point, as in PostgreSQL.
const (
	MaxWholeDigits = 131072
	MaxScale       = 16383
)

// ErrNumberOverflow is the error for a [Number] with too many digits.
var ErrNumberOverflow = ErrOutOfRange.Errorf("value overflows NUMERIC")

// Number is a value of NUMERIC: an exact number with a scale of its own, NaN or an infinity. Up to 38 digits it needs
// no memory, and its arithmetic uses 128 bits. The zero value is 0.
type Number struct {
	small Int128   // the number times 10^scale, unless large is set
	large *big.Int // the same, if it has over 38 digits; it never changes
	scale int32
	class numberClass
}

// numberClass sorts as the values do.
type numberClass int8

const (
	negativeInfinity numberClass = iota - 1
	finite
	positiveInfinity
	notANumber
)

var nan = Number{class: notANumber}

// infinity returns the infinity of a sign, or NaN for 0.
func infinity(sign int) Number {
	if sign == 0 {
		return nan
	}
	return Number{class: numberClass(sign)}
}

// NumberOf returns digits divided by 10^scale. The scale is not negative.
func NumberOf(digits Int128, scale int) Number {
	if !digits.Fits(maxDecimalDigits) {
		return Number{large: digits.big(), scale: int32(scale)}
	}
	return Number{small: digits, scale: int32(scale)}
}

// WholeNumber returns n as a Number.
func WholeNumber(n int64) Number { return Number{small: Widen(n)} }

// NumberOfBig is [NumberOf] for any number of digits. It keeps its argument.
func NumberOfBig(digits *big.Int, scale int) Number {
	if digits.BitLen() > 127 {
		return Number{large: digits, scale: int32(scale)}
	}
	var bytes [16]byte
	var magnitude Int128
	for _, b := range digits.FillBytes(bytes[:]) {
		magnitude = Int128{Hi: magnitude.Hi<<8 | int64(magnitude.Lo>>56), Lo: magnitude.Lo<<8 | uint64(b)}
	}
	return NumberOf(magnitude.negatedIf(digits.Sign() < 0), scale)
}

func (x Int128) big() *big.Int {
	n := big.NewInt(x.Hi)
	n.Lsh(n, 64)
	return n.Add(n, new(big.Int).SetUint64(x.Lo))
}

func bigPow10(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }

// IsFinite reports whether x is neither NaN nor an infinity.
func (x Number) IsFinite() bool { return x.class == finite }

// IsNaN reports whether x is NaN.
func (x Number) IsNaN() bool { return x.class == notANumber }

// Scale returns the number of digits after the point.
func (x Number) Scale() int { return int(x.scale) }

// Digits returns x times 10^scale, if x is finite and that has at most 38 digits.
func (x Number) Digits() (digits Int128, ok bool) { return x.small, x.large == nil && x.IsFinite() }

// Size returns the bytes that x points to.
func (x Number) Size() int {
	if x.large == nil {
		return 0
	}
	return x.large.BitLen() / 8
}

// Sign returns -1, 0 or 1. That of NaN is 0.
func (x Number) Sign() int {
	switch {
	case x.IsNaN():
		return 0
	case !x.IsFinite():
		return int(x.class)
	case x.large != nil:
		return x.large.Sign()
	default:
		return x.small.Sign()
	}
}

// smallAt returns x times 10^scale, if that has at most 38 digits. The scale is at least x's own.
func (x Number) smallAt(scale int) (Int128, bool) {
	if scale == x.Scale() {
		return x.small, x.large == nil
	}
	const wordDigits = 18
	narrow, isNarrow := x.small.Narrow()
	if isNarrow && scale-x.Scale() <= wordDigits {
		return Mul64(narrow, int64(Pow10(scale-x.Scale()).Lo)), x.large == nil
	}
	digits, overflow := x.small.Rescale(x.Scale(), scale)
	return digits, x.large == nil && !overflow && digits.Fits(maxDecimalDigits)
}

// BigAt returns a finite x times 10^scale, as a new integer. The scale is at least x's own.
func (x Number) BigAt(scale int) *big.Int {
	digits := x.large
	if digits == nil {
		digits = x.small.big()
	}
	factor := bigPow10(scale - x.Scale())
	return factor.Mul(factor, digits)
}

// Cmp returns -1, 0 or 1 as x is less than, equal to or greater than y. NaN is the greatest value.
func (x Number) Cmp(y Number) int {
	if !x.IsFinite() || !y.IsFinite() {
		return cmp.Compare(x.class, y.class)
	}
	scale := max(x.Scale(), y.Scale())
	a, aFits := x.smallAt(scale)
	b, bFits := y.smallAt(scale)
	if aFits && bFits {
		return a.Cmp(b)
	}
	return x.BigAt(scale).Cmp(y.BigAt(scale))
}

// Neg returns -x.
func (x Number) Neg() Number {
	switch {
	case !x.IsFinite():
		return infinity(-x.Sign())
	case x.large != nil:
		return Number{large: new(big.Int).Neg(x.large), scale: x.scale}
	default:
		return Number{small: x.small.Neg(), scale: x.scale}
	}
}

// Abs returns the magnitude of x.
func (x Number) Abs() Number {
	if x.Sign() < 0 {
		return x.Neg()
	}
	return x
}

// Checked returns x, or an error if it has more digits than NUMERIC holds. Arithmetic does not check its results, so
// that a sum may pass the limit on its way.
func (x Number) Checked() (Number, error) {
	const fewestBitsPerDigit = 3
	if x.large == nil || x.large.BitLen() < fewestBitsPerDigit*MaxWholeDigits {
		return x, nil
	}
	if x.large.CmpAbs(bigPow10(MaxWholeDigits+x.Scale())) >= 0 {
		return Number{}, ErrNumberOverflow
	}
	return x, nil
}
