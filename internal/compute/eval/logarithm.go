package eval

import (
	"math"
	"sync"

	"github.com/wayang/wayang/internal/compute/precise"
)

// The standard library's Log10, Exp and Pow can be off in the last digits, so that floor(log10(1000)) is 2.
// PostgreSQL's are almost always the float nearest to the true result. These are too, as they carry extra digits.

// The first part of ln 2 is so short that its multiples are exact.
const (
	ln2High = 0x1.62e42feep-1
	ln2Low  = math.Ln2 - ln2High
)

var log10E = precise.Float{High: math.Log10E, Low: math.Log10E - 0x1.bcb7b1526e50ep-2}

func quotient(a, b float64) precise.Float { return precise.Of(a).Over(precise.Of(b)) }

const tableSteps = 128

// logEntry is a float near the inverse of a number, and the logarithm of that float's own inverse.
type logEntry struct {
	inverse float64
	log     precise.Float
}

// logTable has each i/tableSteps from 1/2 to 3/2. The logarithm of x is 2(z + z³/3 + …) with z = (x-1)/(x+1).
var logTable = sync.OnceValue(func() *[tableSteps * 3 / 2]logEntry {
	var table [tableSteps * 3 / 2]logEntry
	for i := tableSteps / 2; i < len(table); i++ {
		entry := &table[i]
		entry.inverse = tableSteps / float64(i)
		z := precise.Sum(1, -entry.inverse).Over(precise.Sum(1, entry.inverse))
		for n, term := 1.0, z; n < 64; n, term = n+2, term.Times(z).Times(z) {
			entry.log = entry.log.Plus(term.Times(quotient(2, n)))
		}
	}
	return &table
})

// preciseLog splits a positive, finite x into a power of two, an entry of the table and 1+r for a small r.
func preciseLog(x float64) precise.Float {
	fraction, twos := math.Frexp(x)
	small := bit(fraction < math.Sqrt2/2)
	fraction, twos = fraction*float64(1+small), twos-small
	entry := &logTable()[int(fraction*tableSteps+0.5)]
	product := float64(fraction * entry.inverse) // each such conversion keeps the compiler from fusing operations
	r, rest := product-1, math.FMA(fraction, entry.inverse, -product)
	square := float64(r * r)
	tail := (1./3 - r/4) + square*((1./5-r*(1./6))+square*((1./7-r/8)+square*(1./9-r*(1./10))))

	first := precise.Sum(float64(twos)*ln2High, entry.log.High)
	second := precise.Sum(first.High, r)
	third := precise.Sum(second.High, -square/2)
	low := square*r*tail + rest*(1-r+square) - math.FMA(r, r, -square)/2 + float64(twos)*ln2Low + entry.log.Low
	return precise.Sum(third.High, first.Low+second.Low+third.Low+low)
}

// expTable has 2 to the power of each i/tableSteps below 1.
var expTable = sync.OnceValue(func() *[tableSteps]precise.Float {
	root := precise.Of(2)
	for steps := 1; steps < tableSteps; steps *= 2 {
		root = root.Sqrt()
	}
	table := [tableSteps]precise.Float{precise.Of(1)}
	for i := 1; i < len(table); i++ {
		table[i] = table[i-1].Times(root)
	}
	return &table
})

// preciseExp splits the result into a power of two, an entry of the table and the exponential of a small r.
func preciseExp(x precise.Float) float64 {
	const beyondFloats = 750
	if !(math.Abs(x.High) < beyondFloats) {
		return math.Exp(x.High)
	}
	steps := math.RoundToEven(x.High * (tableSteps / math.Ln2))
	r := precise.Sum(x.High-steps*(ln2High/tableSteps), x.Low-steps*(ln2Low/tableSteps))
	square := r.High * r.High
	tail := square * ((1./2 + r.High*(1./6)) + square*((1./24+r.High*(1./120))+square*(1./720)))

	entry := expTable()[int(steps)&(tableSteps-1)]
	product := float64(entry.High * r.High)
	sum := precise.Sum(entry.High, product)
	low := math.FMA(entry.High, r.High, -product) + entry.Low*(1+r.High) + entry.High*(r.Low+tail)
	twos := (int(steps) &^ (tableSteps - 1)) / tableSteps
	return math.Ldexp(sum.High+(sum.Low+low), twos)
}
