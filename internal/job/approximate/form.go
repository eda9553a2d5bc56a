package approximate

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// A form is the error of an estimate, to first order: a sum with one term for each unit of the sample. Forms combine
// as their estimates do, so the errors of a quotient's two sides cancel as far as they really do. Nil is no error.
type form struct {
	// deviations has an entry for each replicate. Their squares add up to an estimate of the sum, over all of the
	// table's units, of each unit's term squared.
	deviations []float64
	reach      float64 // the largest that one unit's term can be
	slack      float64 // the largest that the error beyond first order can be
}

// formOf returns the form of a total, from its sums by replicate in a sample that had some share of the units.
func formOf(sums []float64, share float64) *form {
	count := float64(len(sums))
	mean := sumOf(sums) / count
	scale := math.Sqrt(count / (count - 1) / share)
	f := &form{deviations: make([]float64, len(sums))}
	for i, sum := range sums {
		f.deviations[i] = (sum - mean) * scale
	}
	return f
}

func sumOf(values []float64) (sum float64) {
	for _, value := range values {
		sum += value
	}
	return sum
}

// combine returns the form of a·f + b·g.
func combine(a float64, f *form, b float64, g *form) *form {
	combined := new(form)
	combined.add(a, f)
	combined.add(b, g)
	return combined
}

func (f *form) add(weight float64, g *form) {
	if g == nil {
		return
	}
	if f.deviations == nil && g.deviations != nil {
		f.deviations = make([]float64, len(g.deviations))
	}
	for i, deviation := range g.deviations {
		f.deviations[i] += weight * deviation
	}
	f.reach += math.Abs(weight) * g.reach
	f.slack += math.Abs(weight) * g.slack
}

// precision turns forms into margins.
type precision struct {
	share    float64 // of the units that are read, or that would be
	critical float64 // how many standard errors a margin spans
}

// criticalValue returns the quantile of Student's t that is passed, on one side or the other, with some chance.
func criticalValue(chance float64, replicates int) float64 {
	freedom := float64(replicates - 1)
	return math.Sqrt(freedom * (1/mathext.InvRegIncBeta(freedom/2, 0.5, chance) - 1))
}

func (p precision) marginOf(f *form) float64 {
	if f == nil {
		return 0
	}
	var squares float64
	for _, deviation := range f.deviations {
		squares += deviation * deviation
	}
	return p.margin(squares, f.reach) + f.slack
}

// margin returns the half-width h of a score interval, like Wilson's for a proportion. Were an estimate off by h, the
// table would hold that much in units which the sample does not show, and so would have more variance than the sample
// suggests: at worst reach·h more squares, if those units are as large as can be. So h solves
//
//	h² = critical² · ((1 − share)·squares + reach·h) / share
//
// When many units are read this is the usual normal interval. When none is, it still covers as many of the largest
// units as a sample could well miss.
func (p precision) margin(squares, reach float64) float64 {
	factor := p.critical * p.critical / p.share
	half := factor * reach / 2
	return half + math.Sqrt(half*half+factor*(1-p.share)*squares)
}
