package scalar

import (
	"math/big"
	"math/bits"
)

// Rounding says which way a number goes when it loses digits.
type Rounding uint8

// The roundings.
const (
	HalfAway Rounding = iota // to the nearest; a half goes away from zero
	TowardZero
	Upward
	Downward
)

// goesAway reports whether a quotient of the given sign moves away from zero. Its remainder is not zero, and
// pastHalf says that it is at least half of the divisor.
func (r Rounding) goesAway(sign int, pastHalf bool) bool {
	return r == HalfAway && pastHalf || r == Upward && sign > 0 || r == Downward && sign < 0
}

// Divide returns the rounded quotient of two integers. The divisor is above zero.
func (r Rounding) Divide(dividend, divisor int64) int64 {
	quotient, rest := dividend/divisor, dividend%divisor
	sign := rest>>63 | 1
	if rest != 0 && r.goesAway(int(sign), rest*sign >= divisor-rest*sign) {
		return quotient + sign
	}
	return quotient
}

// Add returns x+y, with the larger of their scales.
func (x Number) Add(y Number) Number {
	if x.scale == y.scale && x.class|y.class == finite && x.large == nil && y.large == nil {
		sum, overflow := x.small.AddChecked(y.small)
		if !overflow {
			return NumberOf(sum, x.Scale())
		}
	}
	switch {
	case x.IsNaN() || y.IsNaN():
		return nan
	case !x.IsFinite() || !y.IsFinite():
		return infinity(max(min(int(x.class+y.class), 1), -1))
	}
	scale := max(x.Scale(), y.Scale())
	a, aFits := x.smallAt(scale)
	b, bFits := y.smallAt(scale)
	sum, overflow := a.AddChecked(b)
	if aFits && bFits && !overflow {
		return NumberOf(sum, scale)
	}
	total := x.BigAt(scale)
	return NumberOfBig(total.Add(total, y.BigAt(scale)), scale)
}

// Sub returns x-y, with the larger of their scales.
func (x Number) Sub(y Number) Number { return x.Add(y.Neg()) }

// Mul returns x*y, with the sum of their scales up to [MaxScale].
func (x Number) Mul(y Number) Number {
	if !x.IsFinite() || !y.IsFinite() {
		return infinity(x.Sign() * y.Sign())
	}
	scale := x.Scale() + y.Scale()
	small, overflow := x.small.Mul(y.small)
	product := NumberOf(small, scale)
	if overflow || x.large != nil || y.large != nil {
		large := x.BigAt(x.Scale())
		product = NumberOfBig(large.Mul(large, y.BigAt(y.Scale())), scale)
	}
	if scale > MaxScale {
		return product.Round(MaxScale, HalfAway)
	}
	return product
}

// Div returns x/y with the digits that PostgreSQL gives it.
func (x Number) Div(y Number) (Number, error) {
	a, aIsNarrow := x.narrow()
	b, bIsNarrow := y.narrow()
	if aIsNarrow && bIsNarrow {
		quotient, ok := DivideNarrow(a, x.Scale(), b, y.Scale())
		if ok {
			return quotient, nil
		}
	}
	return x.divide(y, quotientScale(x.leadingGroup(), y.leadingGroup(), max(x.Scale(), y.Scale())), HalfAway)
}

// narrow returns x times 10^scale, if x is finite and that fits in 64 bits.
func (x Number) narrow() (int64, bool) {
	digits, fits := x.small.Narrow()
	return digits, fits && x.large == nil && x.IsFinite()
}

// DivideNarrow is [Number.Div] for the digits and scales of two numbers. It gives up if the divisor is zero, or if the
// work may need over 38 digits.
func DivideNarrow(a int64, aScale int, b int64, bScale int) (_ Number, ok bool) {
	const bitsOf38Digits = 126
	dividend, divisor := uint64(max(a, -a)), uint64(max(b, -b))
	scale := quotientScale(leadingGroupOf(dividend, aScale), leadingGroupOf(divisor, bScale), max(aScale, bScale))
	shift := scale + bScale - aScale
	if b == 0 || shift < 0 || shift > maxDecimalDigits || Pow10(shift).bitLength()+bits.Len64(dividend) > bitsOf38Digits {
		return Number{}, false
	}
	// Adding half of the divisor first rounds a half away from zero.
	digits, _ := Pow10(shift).timesWord(dividend).Add(Int128{Lo: divisor / 2}).divideUnsigned(Int128{Lo: divisor})
	return Number{small: digits.negatedIf(a^b < 0), scale: int32(scale)}, true
}

// Quo returns x/y without its fraction.
func (x Number) Quo(y Number) (Number, error) { return x.divide(y, 0, TowardZero) }

// Rem returns the remainder of [Number.Quo], which has the sign of x.
func (x Number) Rem(y Number) (Number, error) {
	whole, err := x.Quo(y)
	switch {
	case err != nil, !whole.IsFinite():
		return nan, err
	case !y.IsFinite():
		return x, nil
	default:
		return x.Sub(whole.Mul(y)), nil
	}
}

func (x Number) divide(y Number, scale int, rounding Rounding) (Number, error) {
	switch {
	case x.IsNaN() || y.IsNaN() || !x.IsFinite() && !y.IsFinite():
		return nan, nil
	case y.Sign() == 0:
		return nan, ErrDivisionByZero
	case !x.IsFinite():
		return infinity(x.Sign() * y.Sign()), nil
	case !y.IsFinite():
		return Number{}, nil
	default:
		return quotient(x, y, scale, rounding), nil
	}
}

// quotient divides finite numbers, of which y is not zero.
func quotient(x, y Number, scale int, rounding Rounding) Number {
	// As integers at scales that differ by the quotient's, the two have the quotient's digits as their ratio.
	yScale := max(y.Scale(), x.Scale()-scale)
	sign := x.Sign() * y.Sign()
	a, aFits := x.smallAt(yScale + scale)
	b, bFits := y.smallAt(yScale)
	if aFits && bFits {
		b = b.Abs()
		digits, rest := a.Abs().divideUnsigned(b)
		if rest != (Int128{}) && rounding.goesAway(sign, !rest.below(b.Sub(rest))) {
			digits = digits.Add(Widen(1))
		}
		return NumberOf(digits.negatedIf(sign < 0), scale)
	}
	digits, divisor := x.BigAt(yScale+scale), y.BigAt(yScale)
	_, rest := digits.QuoRem(digits, divisor, new(big.Int))
	twiceRest := rest.Lsh(rest, 1)
	if twiceRest.Sign() != 0 && rounding.goesAway(sign, twiceRest.CmpAbs(divisor) >= 0) {
		digits.Add(digits, big.NewInt(int64(sign)))
	}
	return NumberOfBig(digits, scale)
}

// groupDigits is how many decimal digits PostgreSQL keeps together. The scale of a quotient depends on those groups.
const groupDigits = 4

// digitGroup is the first digit of a number in base 10,000, and the power of that base which it counts.
type digitGroup struct {
	value  uint64
	weight int
}

// quotientScale gives a quotient at least 16 significant digits, and at least so many places.
func quotientScale(dividend, divisor digitGroup, fewest int) int {
	const significant, most = 16, 1000
	weight := dividend.weight - divisor.weight
	if dividend.value <= divisor.value {
		weight--
	}
	return min(max(significant-groupDigits*weight, fewest), most)
}

// groupPlace returns the weight of the first group of a number with so many digits, and how many digits follow it.
func groupPlace(length, scale int) (weight, after int) {
	weight = (length - scale - 1) >> 2 // rounds down, unlike a division by groupDigits
	return weight, scale + groupDigits*weight
}

func leadingGroupOf(magnitude uint64, scale int) digitGroup {
	if magnitude == 0 {
		return digitGroup{}
	}
	weight, after := groupPlace(Int128{Lo: magnitude}.decimalLength(), scale)
	if after <= 0 {
		return digitGroup{magnitude * Pow10(-after).Lo, weight}
	}
	return digitGroup{magnitude / Pow10(after).Lo, weight}
}

func (x Number) leadingGroup() digitGroup {
	magnitude := x.small.Abs()
	if x.large == nil && magnitude.Hi == 0 { // as it is for NaN and the infinities
		return leadingGroupOf(magnitude.Lo, x.Scale())
	}
	weight, after := groupPlace(x.length(), x.Scale())
	if x.large != nil {
		digits := new(big.Int).Abs(x.large)
		return digitGroup{digits.Quo(digits, bigPow10(after)).Uint64(), weight}
	}
	leading, _ := magnitude.divideUnsigned(Pow10(after))
	return digitGroup{leading.Lo, weight}
}

// length returns how many digits a finite x has, from the first that is not zero.
func (x Number) length() int {
	if x.large != nil {
		return len(new(big.Int).Abs(x.large).String())
	}
	return x.small.Abs().decimalLength()
}

// decimalLength returns how many digits x has, which is not negative.
func (x Int128) decimalLength() int {
	length := x.bitLength() * 1233 >> 12 // times log10(2), which gives the length or one less
	if !x.below(Pow10(length)) {
		length++
	}
	return length
}

// Round returns x with so many digits after the point. With fewer than none, it ends in that many zeros.
func (x Number) Round(places int, rounding Rounding) Number {
	if !x.IsFinite() {
		return x
	}
	places = min(max(places, -MaxWholeDigits-1), MaxScale)
	if places >= 0 {
		return quotient(x, WholeNumber(1), places, rounding)
	}
	unit := PowerOfTen(-places)
	return quotient(x, unit, 0, rounding).Mul(unit)
}

// PowerOfTen returns 10 to the power n.
func PowerOfTen(n int) Number {
	switch {
	case n < 0:
		return NumberOf(Widen(1), -n)
	case n < maxDecimalDigits:
		return NumberOf(Pow10(n), 0)
	default:
		return NumberOfBig(bigPow10(n), 0)
	}
}

// Exponent returns the power of ten of the first digit of a finite x that is not zero, or 0 if there is none.
func (x Number) Exponent() int {
	if x.Sign() == 0 {
		return 0
	}
	return x.length() - x.Scale() - 1
}

// GCD returns the greatest number of which both x and y are whole multiples, with the larger of their scales.
func (x Number) GCD(y Number) Number {
	if !x.IsFinite() || !y.IsFinite() {
		return nan
	}
	scale := max(x.Scale(), y.Scale())
	return NumberOfBig(new(big.Int).GCD(nil, nil, x.BigAt(scale), y.BigAt(scale)), scale)
}

// LCM returns the least number that is a whole multiple of both x and y, with the larger of their scales.
func (x Number) LCM(y Number) Number {
	divisor := x.GCD(y)
	if divisor.Sign() == 0 {
		return divisor
	}
	return quotient(x, divisor, 0, TowardZero).Mul(y).Abs().Round(divisor.Scale(), HalfAway)
}
