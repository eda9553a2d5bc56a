package scalar

import (
	"math"
	"math/bits"
	"strconv"
	"unsafe"
)

var powersOfTen = func() (powers [39]Int128) {
	powers[0] = Widen(1)
	for n := 1; n < len(powers); n++ {
		powers[n], _ = powers[n-1].Mul(Widen(10))
	}
	return powers
}()

// Pow10 returns 10 to the power n, for n from 0 to 38.
func Pow10(n int) Int128 { return powersOfTen[n] }

// Fits reports whether x has at most precision digits.
func (x Int128) Fits(precision int) bool { return x.Abs().below(powersOfTen[precision]) }

// Rescale returns the decimal x with another scale, rounded half away from zero, and whether that overflowed. The
// scales may be negative.
func (x Int128) Rescale(from, to int) (rescaled Int128, overflow bool) {
	switch {
	case to-from >= len(powersOfTen):
		return x, x != Int128{}
	case to >= from:
		return x.Mul(Pow10(to - from))
	case from-to >= len(powersOfTen):
		return Int128{}, false
	}
	unit := Pow10(from - to)
	quotient, remainder := x.QuoRem(unit)
	if remainder = remainder.Abs(); !remainder.below(unit.Sub(remainder)) {
		quotient = quotient.Add(Widen(int64(x.Sign())))
	}
	return quotient, false
}

// Float returns the float nearest to the decimal x of the given scale.
func (x Int128) Float(scale int) float64 {
	const exactPowers, mostFives = 19, 27
	magnitude := x.Abs()
	switch {
	case magnitude.Hi == 0 && magnitude.Lo < 1<<53 && scale <= exactPowers: // exact operands, so it rounds once
		return float64(int64(x.Lo)) / float64(Pow10(scale).Lo)
	case scale > mostFives || magnitude.Hi < 0:
		return x.parsedFloat(scale, 64)
	}
	// A power of ten is a power of five, which fits in a word, times a power of two, which only changes the exponent.
	ten := Pow10(scale)
	divisor := ten.Lo>>scale | uint64(ten.Hi)<<(64-scale)
	up, down := 127-magnitude.bitLength(), bits.LeadingZeros64(divisor)
	dividend := magnitude.shiftedLeft(up)
	quotient, remainder := bits.Div64(uint64(dividend.Hi), dividend.Lo, divisor<<down)
	if remainder != 0 {
		quotient |= 1 // keeps a quotient just past a tie from rounding as the tie
	}
	return math.Copysign(math.Ldexp(float64(quotient), down-up-scale), float64(x.Hi))
}

// Real returns the 32-bit float nearest to the decimal x of the given scale.
func (x Int128) Real(scale int) float64 {
	if magnitude := x.Abs(); magnitude.Hi == 0 && magnitude.Lo < 1<<24 && scale <= 10 {
		return float64(float32(int64(x.Lo)) / float32(Pow10(scale).Lo))
	}
	return x.parsedFloat(scale, 32)
}

func (x Int128) parsedFloat(scale, bitSize int) float64 {
	text := []byte("000000000000000000000000000000000000000e-00")
	high, low := x.Abs().divideUnsigned(Pow10(19))
	for end, part := range [...]uint64{high.Lo, low.Lo} {
		for at := 19 + 19*end; part > 0; at, part = at-1, part/10 {
			text[at] += byte(part % 10)
		}
	}
	text[41] += byte(scale / 10)
	text[42] += byte(scale % 10)
	value, _ := strconv.ParseFloat(unsafe.String(&text[0], len(text)), bitSize) // well formed and in range
	return math.Copysign(value, float64(x.Hi))
}

// DecimalOf returns the finite f, taken to the given number of significant digits (-1 for the fewest that identify
// it; at most 17), as digits times 10 to the power -scale.
func DecimalOf(f float64, significant int) (digits int64, scale int) {
	var buffer [32]byte
	text := strconv.AppendFloat(buffer[:0], math.Abs(f), 'e', max(significant-1, -1), 64)
	at := 0
	for scale = -1; text[at] != 'e'; at++ {
		if text[at] != '.' {
			digits = digits*10 + int64(text[at]-'0')
			scale++
		}
	}
	exponent, _ := strconv.Atoi(string(text[at+1:]))
	if f < 0 {
		digits = -digits
	}
	return digits, scale - exponent
}
