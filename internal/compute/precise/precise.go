// Package precise is double-double arithmetic: floats with about 32 significant digits. Functions use it for their
// intermediate values, so that the one rounding that shows is that of the result.
package precise

import (
	"math"

	"github.com/wayang/wayang/internal/base/scalar"
)

// Float is the sum of a float and a correction too small for it to hold. High is the float nearest to the value.
type Float struct{ High, Low float64 }

// Of returns x as a Float.
func Of(x float64) Float { return Float{High: x} }

// OfInteger returns x as a Float. It is exact up to 106 bits.
func OfInteger(x scalar.Int128) Float {
	const exactBits, lowBits = 53, 1<<32 - 1
	narrow, fits := x.Narrow()
	if fits && narrow > -1<<exactBits && narrow < 1<<exactBits {
		return Of(float64(narrow))
	}
	upper := Sum(float64(x.Hi&^lowBits)*0x1p64, float64(x.Hi&lowBits)*0x1p64)
	return upper.Plus(Of(float64(x.Lo &^ lowBits))).Plus(Of(float64(x.Lo & lowBits)))
}

// Sum returns a + b exactly.
func Sum(a, b float64) Float {
	sum := a + b
	fromB := sum - a
	return Float{sum, (a - (sum - fromB)) + (b - fromB)}
}

// Plus returns x + y.
func (x Float) Plus(y Float) Float {
	sum := Sum(x.High, y.High)
	return Sum(sum.High, sum.Low+x.Low+y.Low)
}

// Accumulate adds y to x, but leaves the correction to grow, so that a long sum waits for one addition at each step.
// The sum must be [Float.Settled] before any other use, and after a few thousand steps at most.
func (x *Float) Accumulate(y Float) {
	sum := Sum(x.High, y.High)
	x.High, x.Low = sum.High, x.Low+(sum.Low+y.Low)
}

// AccumulateProduct is [Float.Accumulate] for a × b.
func (x *Float) AccumulateProduct(a, b Float) {
	product := float64(a.High * b.High) // as in Times
	x.Accumulate(Float{product, math.FMA(a.High, b.High, -product) + a.High*b.Low + a.Low*b.High})
}

// Settled returns an accumulated sum as a proper Float. If a step has overflowed, that is not finite.
func (x Float) Settled() Float { return Sum(x.High, x.Low) }

// Minus returns x - y.
func (x Float) Minus(y Float) Float { return x.Plus(Float{-y.High, -y.Low}) }

// Times returns x × y.
func (x Float) Times(y Float) Float {
	product := float64(x.High * y.High) // the conversion keeps the compiler from fusing it with a later sum
	if math.IsInf(product, 0) {
		return Of(product)
	}
	return Sum(product, math.FMA(x.High, y.High, -product)+x.High*y.Low+x.Low*y.High)
}

// Over returns x / y.
func (x Float) Over(y Float) Float {
	quotient := x.High / y.High
	if math.IsInf(quotient, 0) {
		return Of(quotient)
	}
	remainder := math.FMA(-quotient, y.High, x.High) + x.Low - quotient*y.Low
	return Sum(quotient, remainder/y.High)
}

// Sqrt returns the square root of x.
func (x Float) Sqrt() Float {
	root := math.Sqrt(x.High)
	if root == 0 {
		return Float{}
	}
	remainder := math.FMA(-root, root, x.High) + x.Low
	return Sum(root, remainder/(2*root))
}
