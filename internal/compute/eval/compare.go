package eval

import (
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// outcomes is the set of orders that a comparison accepts.
type outcomes uint8

const (
	less outcomes = 1 << iota
	equal
	greater
)

var accepted = map[operators.Func]outcomes{
	operators.Less: less, operators.LessOrEqual: less | equal, operators.Equal: equal,
	operators.Greater: greater, operators.GreaterOrEqual: greater | equal, operators.NotEqual: less | greater,
}

// has returns 1 if the order, from -1 to 1, is in the set, and otherwise 0.
func (o outcomes) has(order int) int { return int(o) >> ((order + 1) & 3) & 1 }

func (o outcomes) mirrored() outcomes { return o&equal | o&less<<2 | o&greater>>2 }

func comparison(_ *scope, call *operators.Call) test {
	if r, ok := rangeOf(call); ok {
		t := r.test()
		return func(args []*vector.Vector, rows, out []int32) ([]int32, error) { return t(args[r.at:], rows, out) }
	}
	accept := accepted[call.Func]
	if call.Args[0].Type().Kind == operators.KindNumeric || call.Args[1].Type().Kind == operators.KindNumeric {
		return compareNumerics(accept)
	}
	return func(args []*vector.Vector, rows, out []int32) ([]int32, error) {
		a, b := args[0], args[1]
		switch layout := max(a.Layout, b.Layout); {
		case layout == vector.Ints:
			return selectNumbers(accept, a.Ints[:a.Len], b.Ints[:b.Len], rows, out), nil
		case layout == vector.Floats:
			return selectNumbers(accept, a.Floats[:a.Len], b.Floats[:b.Len], rows, out), nil
		case vector.LayoutOf(a.Type) == vector.Strings && accept == accept.mirrored() && !a.Type.EqualsByKey():
			return selectEqualTexts(accept == equal, a, b, rows, out), nil
		}
		aMask, bMask, n := maskOf(a.Len), maskOf(b.Len), 0
		for _, row := range rows {
			out[n] = row
			n += accept.has(CompareAt(a, int(row)&aMask, b, int(row)&bMask))
		}
		return out[:n], nil
	}
}

func selectNumbers[T int64 | float64](accept outcomes, a, b []T, rows, out []int32) []int32 {
	switch accept {
	case less, greater | equal:
		return selectLess(a, b, bit(accept != less), rows, out)
	case greater, less | equal:
		return selectLess(b, a, bit(accept != greater), rows, out)
	}
	aMask, bMask, n := maskOf(len(a)), maskOf(len(b)), 0
	for _, row := range rows {
		out[n] = row
		n += accept.has(compareNumbers(a[int(row)&aMask], b[int(row)&bMask]))
	}
	return out[:n]
}

// selectLess selects the rows in which a is less than b or, if inverted is 1, the others.
func selectLess[T int64 | float64](a, b []T, inverted int, rows, out []int32) []int32 {
	aMask, bMask, n := maskOf(len(a)), maskOf(len(b)), 0
	switch x, y := a[0], b[0]; {
	case len(b) == 1 && len(a) > 1 && !isNaN(y):
		for _, row := range rows {
			out[n] = row
			n += bit(a[row] < y) ^ inverted
		}
	case len(a) == 1 && len(b) > 1 && !isNaN(x):
		for _, row := range rows {
			out[n] = row
			n += bit(x >= b[row]) ^ 1 ^ inverted
		}
	default:
		for _, row := range rows {
			x, y := a[int(row)&aMask], b[int(row)&bMask]
			out[n] = row
			n += (bit(x >= y) | bit(isNaN(x))) ^ 1 ^ inverted
		}
	}
	return out[:n]
}

func selectEqualTexts(want bool, a, b *vector.Vector, rows, out []int32) []int32 {
	if want && isSearchable(a) && b.Len == 1 {
		rows = mayStartWith(a, b.Text(0), rows, out)
	}
	aMask, bMask, n := maskOf(a.Len), maskOf(b.Len), 0
	for _, row := range rows {
		out[n] = row
		n += bit((a.Text(int(row)&aMask) == b.Text(int(row)&bMask)) == want)
	}
	return out[:n]
}

func compareArguments(r row, first, second int) int {
	a, i := r.at(first)
	b, j := r.at(second)
	return CompareAt(a, i, b, j)
}

func notDistinct(r row) (bool, error) { return compareArguments(r, 0, 1) == 0, nil }

func isNull(f *frame) error {
	v, truths := f.args[0], results[int64](f)
	for i := range truths {
		truths[i] = int64(bit(v.IsNull(i)))
	}
	return nil
}

func not(f *frame) error {
	truths := results[int64](f)
	for i, truth := range argument[int64](f, 0) {
		truths[i] = truth ^ 1
	}
	return nil
}
