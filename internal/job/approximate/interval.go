package approximate

import (
	"math"
	"strconv"

	"github.com/wayang/wayang/operators"
)

// An interval is what is known of a number: it is from low to high, or NULL. A truth value counts as 0 or 1. It serves
// both for the values that an expression can take in any row, and for an estimate with its margin.
type interval struct {
	low, high float64
	estimate  float64
	null      certainty
	// form, if not nil, is the error from which low and high were found. Sums, products and quotients keep it.
	form *form
}

// certainty says whether something is so.
type certainty uint8

const (
	no certainty = iota
	maybe
	yes
)

var (
	unbounded = interval{low: math.Inf(-1), high: math.Inf(1), null: maybe}
	null      = interval{null: yes}
)

func point(x float64) interval { return between(x, x, x) }

func between(low, estimate, high float64) interval {
	if math.IsNaN(low) || math.IsNaN(high) {
		return unbounded
	}
	return interval{low: low, high: high, estimate: estimate}
}

// isMeasurable reports whether the values of a type are numbers to an interval. A date is its number of days.
func isMeasurable(t operators.Type) bool {
	return t.IsNumeric() || t.Kind == operators.KindBoolean || t.Kind == operators.KindDate
}

// floatOf converts a value of a measurable type that is not NULL.
func floatOf(t operators.Type, value operators.Value) float64 {
	switch value := value.(type) {
	case float64:
		return value
	case int64:
		return float64(value)
	case operators.Int128:
		return value.Float(int(t.Scale))
	case string:
		number, _ := strconv.ParseFloat(value, 64) // what is too large becomes an infinity
		return number
	case bool:
		if value {
			return 1
		}
	}
	return 0
}

// constant returns the interval of a known value. That of a type which is not measurable only says that it is known.
func constant(t operators.Type, value operators.Value) interval {
	switch {
	case value == nil:
		return null
	case !isMeasurable(t):
		return point(0)
	default:
		return point(floatOf(t, value))
	}
}

func (x interval) isPoint() bool { return x.low == x.high }

func (x interval) isLinear() bool { return x.form != nil || x.isPoint() }

func (x interval) margin() float64 { return max(x.high-x.estimate, x.estimate-x.low) }

// magnitude returns the largest absolute value.
func (x interval) magnitude() float64 { return max(math.Abs(x.low), math.Abs(x.high)) }

func (x interval) hasZero() bool { return x.low <= 0 && x.high >= 0 }

// within reports whether the estimate is off by at most a fraction of the true value, wherever in the interval that is.
func (x interval) within(fraction float64) bool {
	if x.null != no {
		return x.null == yes
	}
	return x.margin() == 0 || !x.hasZero() && x.margin() <= fraction*min(math.Abs(x.low), math.Abs(x.high))
}

// either returns what is known of a value that is x or y.
func either(x, y interval) interval {
	hull := between(min(x.low, y.low), x.estimate, max(x.high, y.high))
	switch {
	case x.null == yes:
		hull = y
	case y.null == yes:
		hull = x
	}
	hull.null = x.null
	if x.null != y.null {
		hull.null = maybe
	}
	return hull
}

// through returns the image of x under a function that never falls.
func (x interval) through(f func(float64) float64) interval {
	return between(f(x.low), f(x.estimate), f(x.high))
}

func (p precision) around(estimate float64, f *form) interval {
	margin := p.marginOf(f)
	x := between(estimate-margin, estimate, estimate+margin)
	if !math.IsInf(x.high, 0) {
		x.form = f
	}
	return x
}

// areLinear reports whether arithmetic on two values can be done on their forms.
func areLinear(x, y interval) bool {
	return x.isLinear() && y.isLinear() && (x.form != nil || y.form != nil)
}

func (p precision) add(x, y interval) interval {
	if areLinear(x, y) {
		return p.around(x.estimate+y.estimate, combine(1, x.form, 1, y.form))
	}
	return between(x.low+y.low, x.estimate+y.estimate, x.high+y.high)
}

func (p precision) subtract(x, y interval) interval { return p.add(x, p.multiply(point(-1), y)) }

func (p precision) multiply(x, y interval) interval {
	product := x.estimate * y.estimate
	if areLinear(x, y) {
		f := combine(y.estimate, x.form, x.estimate, y.form)
		f.slack += x.margin() * y.margin()
		return p.around(product, f)
	}
	a, b, c, d := x.low*y.low, x.low*y.high, x.high*y.low, x.high*y.high
	return between(min(a, b, c, d), product, max(a, b, c, d))
}

func (p precision) divide(x, y interval) interval {
	if y.hasZero() {
		return unbounded
	}
	quotient := x.estimate / y.estimate
	if areLinear(x, y) {
		// The error is exactly that of x − quotient·y, over the true y. The slack allows for the least y in its place.
		f := combine(1/y.estimate, x.form, -quotient/y.estimate, y.form)
		f.slack += p.marginOf(f) * y.margin() / (math.Abs(y.estimate) - y.margin())
		return p.around(quotient, f)
	}
	a, b, c, d := x.low/y.low, x.low/y.high, x.high/y.low, x.high/y.high
	return between(min(a, b, c, d), quotient, max(a, b, c, d))
}
