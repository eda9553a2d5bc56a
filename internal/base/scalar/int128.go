package scalar

import (
	"cmp"
	"math/bits"
)

// Int128 is a signed 128-bit integer in two's complement, laid out as Arrow's decimal128.
type Int128 struct {
	Lo uint64
	Hi int64
}

// Widen returns v as an Int128.
func Widen(v int64) Int128 { return Int128{Lo: uint64(v), Hi: v >> 63} }

// Narrow returns x as an int64, and whether it fits.
func (x Int128) Narrow() (int64, bool) { return int64(x.Lo), x.Hi == int64(x.Lo)>>63 }

// Add returns x+y, wrapping around. The sum of two 38-digit values that has wrapped fails [Int128.Fits]; a longer
// chain of additions needs [Int128.AddChecked].
func (x Int128) Add(y Int128) Int128 {
	lo, carry := bits.Add64(x.Lo, y.Lo, 0)
	return Int128{Lo: lo, Hi: x.Hi + y.Hi + int64(carry)}
}

// AddChecked returns x+y, and whether that overflowed 128 bits.
func (x Int128) AddChecked(y Int128) (sum Int128, overflow bool) {
	sum = x.Add(y)
	return sum, (x.Hi^sum.Hi)&(y.Hi^sum.Hi) < 0
}

// Sub returns x-y, wrapping around as [Int128.Add] does.
func (x Int128) Sub(y Int128) Int128 {
	lo, borrow := bits.Sub64(x.Lo, y.Lo, 0)
	return Int128{Lo: lo, Hi: x.Hi - y.Hi - int64(borrow)}
}

// Neg returns -x.
func (x Int128) Neg() Int128 { return Int128{}.Sub(x) }

// Abs returns the magnitude of x.
func (x Int128) Abs() Int128 { return x.negatedIf(x.Hi < 0) }

func (x Int128) negatedIf(negative bool) Int128 {
	if negative {
		return x.Neg()
	}
	return x
}

// Cmp returns -1, 0 or 1 as x is less than, equal to or greater than y.
func (x Int128) Cmp(y Int128) int {
	if x.Hi != y.Hi {
		return cmp.Compare(x.Hi, y.Hi)
	}
	return cmp.Compare(x.Lo, y.Lo)
}

// Sign returns -1, 0 or 1.
func (x Int128) Sign() int { return x.Cmp(Int128{}) }

// below compares x and y as unsigned numbers.
func (x Int128) below(y Int128) bool {
	return uint64(x.Hi) < uint64(y.Hi) || x.Hi == y.Hi && x.Lo < y.Lo
}

// bitLength returns how many bits x has, as an unsigned number.
func (x Int128) bitLength() int {
	if x.Hi != 0 {
		return 64 + bits.Len64(uint64(x.Hi))
	}
	return bits.Len64(x.Lo)
}

func (x Int128) shiftedLeft(n int) Int128 {
	if n >= 64 {
		return Int128{Hi: int64(x.Lo << (n - 64))}
	}
	return Int128{Lo: x.Lo << n, Hi: x.Hi<<n | int64(x.Lo>>(64-n))}
}

// timesWord returns x*y for an x that is not negative, wrapping around.
func (x Int128) timesWord(y uint64) Int128 {
	hi, lo := bits.Mul64(x.Lo, y)
	return Int128{Lo: lo, Hi: int64(hi + uint64(x.Hi)*y)}
}

// Mul64 returns the exact product of a and b.
func Mul64(a, b int64) Int128 {
	hi, lo := bits.Mul64(uint64(a), uint64(b))
	return Int128{Lo: lo, Hi: int64(hi) - (a>>63)&b - (b>>63)&a}
}

// Mul returns x*y, and whether its magnitude overflowed 127 bits.
func (x Int128) Mul(y Int128) (product Int128, overflow bool) {
	a, b := x.Abs(), y.Abs()
	if b.Hi != 0 {
		a, b = b, a
	}
	hi, lo := bits.Mul64(a.Lo, b.Lo)
	lost, cross := bits.Mul64(uint64(a.Hi), b.Lo)
	hi, carry := bits.Add64(hi, cross, 0)
	product = Int128{Lo: lo, Hi: int64(hi)}
	return product.negatedIf(x.Hi^y.Hi < 0), b.Hi != 0 || lost|carry != 0 || product.Hi < 0
}

// QuoRem returns x/y truncated toward zero, and the remainder, which has the sign of x. y must not be zero.
func (x Int128) QuoRem(y Int128) (quotient, remainder Int128) {
	quotient, remainder = x.Abs().divideUnsigned(y.Abs())
	return quotient.negatedIf(x.Hi^y.Hi < 0), remainder.negatedIf(x.Hi < 0)
}

func (x Int128) divideUnsigned(y Int128) (quotient, remainder Int128) {
	if y.Hi == 0 {
		hi, rest := uint64(0), uint64(x.Hi)
		if rest >= y.Lo {
			hi, rest = rest/y.Lo, rest%y.Lo
		}
		lo, rest := bits.Div64(rest, x.Lo, y.Lo)
		return Int128{Lo: lo, Hi: int64(hi)}, Int128{Lo: rest}
	}
	// Dividing by y's leading 64 bits gives the quotient or one more, so one less is short by at most one.
	shift := bits.LeadingZeros64(uint64(y.Hi))
	leading := uint64(y.Hi)<<shift | y.Lo>>(64-shift)
	estimate, _ := bits.Div64(uint64(x.Hi)>>1, uint64(x.Hi)<<63|x.Lo>>1, leading)
	estimate = max(estimate>>(63-shift), 1) - 1
	remainder = x.Sub(y.timesWord(estimate))
	if remainder.below(y) {
		return Int128{Lo: estimate}, remainder
	}
	return Int128{Lo: estimate + 1}, remainder.Sub(y)
}
