package eval

import (
	"slices"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// choosing lifts a function that picks one of its arguments by position, or NULL by -1.
func choosing(choose func(row) int) kernel {
	return planned(func(call *operators.Call) kernel { return chooser(call, choose) })
}

func chooser(call *operators.Call, choose func(row) int) kernel {
	pool, starts := vector.New(call.Result), make([]int, len(call.Args))
	var order []int32
	return func(f *frame) error {
		pool.Reset()
		pool.AppendNull()
		for position, arg := range f.args {
			starts[position] = pool.Len
			if err := f.scope.appendAll(pool, arg); err != nil {
				return err
			}
		}
		for i := range resize(&order, f.out.Len) {
			order[i] = 0
			if position := choose(row{f, i}); position >= 0 {
				order[i] = int32(starts[position] + i&maskOf(f.args[position].Len))
			}
		}
		return f.scope.copyRows(f.out, pool, order)
	}
}

func nullIf(r row) int { return -bit(compareArguments(r, 0, 1) == 0) }

// extreme picks the greatest argument for a direction of 1, and the least for -1. It skips NULLs.
func extreme(direction int) func(row) int {
	return func(r row) (best int) {
		for i := 1; i < r.count(); i++ {
			if !r.isNull(i) && (r.isNull(best) || compareArguments(r, i, best) == direction) {
				best = i
			}
		}
		return best
	}
}

// extremeOf is the kernel of [extreme], with a quicker way for numbers without NULLs.
func extremeOf(direction int) kernel {
	return planned(func(call *operators.Call) kernel {
		general := chooser(call, extreme(direction))
		return func(f *frame) error {
			layout := f.args[0].Layout
			isOdd := func(v *vector.Vector) bool { return v.Layout != layout || v.MayHaveNulls() }
			switch {
			case slices.ContainsFunc(f.args, isOdd) || !areNumbers(f.args):
				return general(f)
			case layout == vector.Ints:
				fillExtremes(results[int64](f), f.args, func(v *vector.Vector) []int64 { return v.Ints }, direction)
			default:
				fillExtremes(results[float64](f), f.args, func(v *vector.Vector) []float64 { return v.Floats }, direction)
			}
			return nil
		}
	})
}

func fillExtremes[T int64 | float64](out []T, args []*vector.Vector, of func(*vector.Vector) []T, direction int) {
	for position, arg := range args {
		values, mask := of(arg), maskOf(arg.Len)
		for i, best := range out {
			choices := [2]T{best, values[i&mask]}
			out[i] = choices[bit(position == 0)|bit(compareNumbers(choices[1], best) == direction)]
		}
	}
}

func onlyRow(f *frame) error {
	counts := f.args[1]
	for i, count := range counts.Ints[:counts.Len] {
		if count > 1 && !counts.IsNull(i) {
			return scalar.ErrSeveralRows
		}
	}
	return unchanged(f)
}
