package reduce

import (
	"math"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/internal/compute/precise"
	"github.com/wayang/wayang/platforms/local/internal/store"
)

// Variances and covariances use the shifted-data algorithm in double-double arithmetic. A group measures its values
// from an origin, which is the first of them, so large values that are close together keep their digits. For ordinary
// integers and decimals every sum is exact, and the result is the nearest float whatever the order of the rows.

// moments is the sums of one variable's distances from an origin, and of their squares.
type moments struct{ sum, squares precise.Float }

// add leaves the sums to be settled.
func (m *moments) add(distance precise.Float) {
	m.sum.Accumulate(distance)
	m.squares.AccumulateProduct(distance, distance)
}

func (m *moments) settle() { m.sum, m.squares = m.sum.Settled(), m.squares.Settled() }

// touched returns the groups to settle after a batch: its own, or all if those are fewer.
func touched(groups []int32, all int) []int32 {
	if all < len(groups) {
		return store.All(all)
	}
	return groups
}

// absorb adds the moments of n more values, whose origin lies at the given distance from that of m.
func (m *moments) absorb(more moments, n float64, shift precise.Float) {
	sum := more.shiftedSum(n, shift)
	m.sum = m.sum.Plus(sum)
	m.squares = m.squares.Plus(more.squares).Plus(shift.Times(sum.Plus(more.sum)))
}

// shiftedSum returns the sum for n values if each distance is longer by shift.
func (m *moments) shiftedSum(n float64, shift precise.Float) precise.Float {
	return m.sum.Plus(shift.Times(precise.Of(n)))
}

// centeredSquares returns the sum of the squared distances of n values from their mean.
func (m *moments) centeredSquares(n float64) precise.Float {
	squares := centered(m.squares, m.sum, m.sum, n)
	if squares.High < 0 { // squares have underflowed
		return precise.Float{}
	}
	return squares
}

// centered returns products - x×y/n. It divides last, so that exact sums cancel exactly, and scales by a power of two,
// so that no step overflows unless the sums do.
func centered(products, x, y precise.Float, n float64) precise.Float {
	fraction, _ := math.Frexp(n)
	scaled := products.Times(precise.Of(fraction))
	correction := x.Times(precise.Of(fraction / n)).Times(y)
	return scaled.Minus(correction).Over(precise.Of(fraction))
}

func floatDistance(value, origin float64) precise.Float { return precise.Sum(value, -origin) }

func exactDistance(value, origin scalar.Int128) precise.Float {
	distance, overflow := value.AddChecked(origin.Neg())
	if overflow {
		return precise.OfInteger(value).Minus(precise.OfInteger(origin))
	}
	return precise.OfInteger(distance)
}
