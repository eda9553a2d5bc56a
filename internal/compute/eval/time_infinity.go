package eval

import (
	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

var errInfiniteOperand = scalar.ErrTimeOutOfRange.Errorf("cannot subtract infinite dates or timestamps")

// mayHoldInfinity reports whether any slot of a vector is an infinite date or timestamp, even that of a NULL.
func mayHoldInfinity(v *vector.Vector) bool {
	if !v.Type.IsTime() {
		return false
	}
	infinity := int64(scalar.InfiniteTimestamp)
	if v.Type.Kind == operators.KindDate {
		infinity = scalar.InfiniteDate
	}
	for _, value := range v.Ints[:v.Len] {
		if value >= infinity || value <= -infinity {
			return true
		}
	}
	return false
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
	return func(f *frame) error {
		mayBeInfinite, truths := mayHoldInfinity(f.args[0]), results[int64](f)
		for i := range truths {
			truths[i] = int64(bit(!mayBeInfinite || !t.IsInfinite(f.args[0].Ints[i])))
		}
		return nil
	}
}
