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
func (x Number) Div(y Number) (Number, error) { return x.divide(y, quotientScale(x, y), HalfAway) }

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

// quotientScale gives a quotient at least 16 significant digits, and no fewer places than either operand has.
func quotientScale(x, y Number) int {
	const significant, most = 16, 1000
	xWeight, xGroup := x.leadingGroup()
	yWeight, yGroup := y.leadingGroup()
	weight := xWeight - yWeight
	if xGroup <= yGroup {
		weight--
	}
	return min(max(significant-groupDigits*weight, x.Scale(), y.Scale()), most)
}

// leadingGroup returns the first digit of x in base 10,000, and the power of that base which it counts.
func (x Number) leadingGroup() (weight int, group uint64) {
	if x.Sign() == 0 || !x.IsFinite() {
		return 0, 0
	}
	weight = (x.length() - x.Scale() - 1) >> 2 // rounds down, unlike a division by groupDigits
	after := x.Scale() + groupDigits*weight    // the digits that follow the group
	magnitude := x.small.Abs()
	switch {
	case x.large != nil:
		digits := new(big.Int).Abs(x.large)
		return weight, digits.Quo(digits, bigPow10(after)).Uint64()
	case after <= 0:
		return weight, magnitude.Lo * Pow10(-after).Lo
	case magnitude.Hi == 0:
		return weight, magnitude.Lo / Pow10(after).Lo
	default:
		leading, _ := magnitude.divideUnsigned(Pow10(after))
		return weight, leading.Lo
	}
}

// length returns how many digits a finite x has, from the first that is not zero.
func (x Number) length() int {
	if x.large != nil {
		return len(new(big.Int).Abs(x.large).String())
	}
	magnitude := x.small.Abs()
	bitLength := bits.Len64(magnitude.Lo)
	if magnitude.Hi != 0 {
		bitLength = 64 + bits.Len64(uint64(magnitude.Hi))
	}
	length := bitLength * 1233 >> 12 // times log10(2), which gives the length or one less
	if !magnitude.below(Pow10(length)) {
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
