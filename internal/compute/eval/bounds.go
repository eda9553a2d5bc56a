package eval

import (
	"math"
	"slices"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/internal/base/simd"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// bounds is the integers or decimal digits from low to high, both included.
type bounds struct{ low, high scalar.Int128 }

var unbounded = bounds{scalar.Int128{Hi: math.MinInt64}, scalar.Int128{Hi: math.MaxInt64}}

func exactly(value int64) bounds { return bounds{scalar.Widen(value), scalar.Widen(value)} }

func (b bounds) intersect(other bounds) bounds {
	if other.low.Cmp(b.low) > 0 {
		b.low = other.low
	}
	if other.high.Cmp(b.high) < 0 {
		b.high = other.high
	}
	return b
}

func (b bounds) has(x scalar.Int128) bool { return x.Cmp(b.low) >= 0 && x.Cmp(b.high) <= 0 }

// narrow returns the part of b that 64 bits hold, as its first value and the distance to its last.
func (b bounds) narrow() (first int64, width uint64, isEmpty bool) {
	b = b.intersect(bounds{scalar.Widen(math.MinInt64), scalar.Widen(math.MaxInt64)})
	return int64(b.low.Lo), b.high.Lo - b.low.Lo, b.low.Cmp(b.high) > 0
}

// test passes the rows whose first argument lies within b.
func (b bounds) test() test {
	first, width, isEmpty := b.narrow()
	return func(args []*vector.Vector, rows, out []int32) ([]int32, error) {
		v, n := args[0], 0
		switch {
		case v.Len == 1:
			n = copy(out, rows[:len(rows)*bit(b.has(v.Decimal(0)))])
		case v.Layout == vector.Wides:
			for _, row := range rows {
				out[n] = row
				n += bit(b.has(v.Wides[row]))
			}
		case !isEmpty:
			n = selectWithin(v.Ints[:v.Len], first, width, rows, out)
		}
		return out[:n], nil
	}
}

// selectWithin checks both ends in one comparison: below first, the difference wraps around to a large number.
func selectWithin(values []int64, first int64, width uint64, rows, out []int32) (n int) {
	if len(rows) == len(values) {
		return simd.SelectWithin(values, first, width, out)
	}
	for _, row := range rows {
		out[n] = row
		n += bit(uint64(values[row]-first) <= width)
	}
	return n
}

// A columnRange is what comparisons with literals ask of one operand.
type columnRange struct {
	bounds
	column operators.Expr
	at     int // the operand's position in its comparison
}

func rangeOf(e operators.Expr) (columnRange, bool) {
	call, ok := e.(*operators.Call)
	if !ok || accepted[call.Func] == 0 || call.Func == operators.NotEqual {
		return columnRange{}, false
	}
	accept, at := accepted[call.Func], 0
	if isLiteral(call.Args[0]) {
		accept, at = accept.mirrored(), 1
	}
	limit, ok := digitsOf(call.Args[1-at])
	r, strictness := columnRange{unbounded, call.Args[at], at}, scalar.Widen(int64(bit(accept&equal == 0)))
	if accept&less == 0 {
		r.low = limit.Add(strictness)
	}
	if accept&greater == 0 {
		r.high = limit.Sub(strictness)
	}
	return r, ok
}

func digitsOf(e operators.Expr) (scalar.Int128, bool) {
	if whole, ok := literalOf[int64](e); ok {
		return scalar.Widen(whole), true
	}
	return literalOf[scalar.Int128](e)
}

// splitRanges takes from the terms of an AND those that bound a column, as one range for each column. They cannot
// fail and cost least, so they may go first.
func splitRanges(terms []operators.Expr) (ranges []columnRange, rest []operators.Expr) {
	for _, term := range terms {
		r, ok := rangeOf(term)
		if !ok || isComputed(r.column) {
			rest = append(rest, term)
			continue
		}
		at := slices.IndexFunc(ranges, func(other columnRange) bool { return operators.Same(other.column, r.column) })
		if at < 0 {
			ranges = append(ranges, r)
		} else {
			ranges[at].bounds = ranges[at].intersect(r.bounds)
		}
	}
	return ranges, rest
}
