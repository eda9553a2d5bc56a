package eval

import (
	"slices"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

var errInfiniteOperand = scalar.ErrTimeOutOfRange.Errorf("cannot subtract infinite dates or timestamps")

// mayHoldInfinity reports whether any slot of a vector is an infinite date or timestamp, even that of a NULL.
func mayHoldInfinity(v *vector.Vector) bool {
	switch {
	case v.Type.Kind == operators.KindDate:
		return slices.ContainsFunc(v.Ints[:v.Len], scalar.IsInfiniteDate)
	case v.Type.IsTimestamp():
		return slices.ContainsFunc(v.Ints[:v.Len], scalar.IsInfiniteTimestamp)
	default:
		return false
	}
}

// failingAtInfinity fails each row that has an infinite argument, and gives the other rows to a kernel. With errNull,
// such a row is NULL.
func failingAtInfinity(failure error, finite kernel) kernel {
	return func(f *frame) error {
		for _, arg := range f.args {
			if !mayHoldInfinity(arg) {
				continue
			}
			for i := range f.out.Len {
				if !f.out.IsNull(i) && arg.Type.IsInfinite(arg.Ints[i&maskOf(arg.Len)]) && f.fail(i, failure) != nil {
					return failure
				}
			}
		}
		return finite(f)
	}
}

func isFiniteTime(call *operators.Call) kernel {
	t := call.Args[0].Type()
	if !t.IsTime() {
		return nary(func(row) (bool, error) { return true, nil })
	}
	return total(func(value int64) int64 { return int64(bit(!t.IsInfinite(value))) })
}
