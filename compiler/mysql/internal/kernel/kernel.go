// Package kernel computes what MySQL's SQL needs and no operator of the graph gives: its lenient conversions of text,
// its date formats and week modes, its JSON and its regular expressions. A call of a kernel is a call of a Go function,
// so it runs on the go platform. The lowering therefore uses one only where it has no operator to use.
//
// Here a TIME of MySQL's, which may be negative or longer than a day, is an INTERVAL of microseconds alone.
package kernel

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// kernel is a function of one row. A nil result is NULL.
type kernel struct {
	result  operators.Type
	compute func(r row) (operators.Value, error)
	lenient bool // it also sees the rows that have a NULL argument
}

// total makes a kernel of a function that cannot fail.
func total(result operators.Type, compute func(r row) operators.Value) kernel {
	return kernel{result: result, compute: func(r row) (operators.Value, error) { return compute(r), nil }}
}

func failing(result operators.Type, compute func(r row) (operators.Value, error)) kernel {
	return kernel{result: result, compute: compute}
}

func lenient(k kernel) kernel {
	k.lenient = true
	return k
}

var functions = sync.OnceValue(func() map[string]*operators.GoFunction {
	all := lo.Assign(numberKernels(), textKernels(), regexpKernels(), timeKernels(), jsonKernels())
	return lo.MapValues(all, func(k kernel, name string) *operators.GoFunction {
		function := &operators.GoFunction{Name: name, Result: k.result, Handle: eval.PureKernel(k.start)}
		if k.lenient {
			function.Handle = eval.GoKernel(k.start)
		}
		return function
	})
})

// Call returns a call of the named kernel. The arguments must have the types that it reads.
func Call(name string, args ...operators.Expr) (operators.Expr, error) {
	function := functions()[name]
	if function == nil {
		return nil, fmt.Errorf("there is no kernel %q", name)
	}
	f := operators.Func("go.mysql." + name) // as for any Go function, no dialect has a spelling for it
	return &operators.Call{Func: f, Args: args, Result: function.Result, Go: function}, nil
}

func (k kernel) start([]operators.Type) (eval.GoCall, error) {
	memo := new(memo)
	return func(out *vector.Vector, args []*vector.Vector, i int) error {
		if !k.lenient && slices.ContainsFunc(args, func(v *vector.Vector) bool { return v.IsNull(i) }) {
			out.AppendNull()
			return nil
		}
		if slices.ContainsFunc(args, func(v *vector.Vector) bool { return isOutsideYears(v, i) }) {
			return scalar.ErrTimeOutOfRange.Errorf("MySQL has only the years 1 to 9999")
		}
		result, err := k.compute(row{args, i, memo})
		if err == nil {
			out.AppendValue(result)
		}
		return err
	}, nil
}

// isOutsideYears reports whether a value is a date or a timestamp, such as infinity, that MySQL lacks.
func isOutsideYears(v *vector.Vector, i int) bool {
	switch v.Type.Kind {
	case operators.KindDate:
		return v.Ints[i] < FirstDay || v.Ints[i] > LastDay
	case operators.KindTimestamp:
		return !inRange(v.Ints[i])
	default:
		return false
	}
}

// row is the arguments of one call.
type row struct {
	args  []*vector.Vector
	index int
	memo  *memo
}

func (r row) count() int           { return len(r.args) }
func (r row) isNull(i int) bool    { return r.args[i].IsNull(r.index) }
func (r row) int(i int) int64      { return r.args[i].Ints[r.index] }
func (r row) float(i int) float64  { return r.args[i].Floats[r.index] }
func (r row) text(i int) string    { return r.args[i].Text(r.index) }
func (r row) duration(i int) int64 { return r.args[i].Spans[r.index].Micros }

// intOr returns an optional argument.
func (r row) intOr(i int, absent int64) int64 {
	if i >= r.count() {
		return absent
	}
	return r.int(i)
}

func (r row) textOr(i int, absent string) string {
	if i >= r.count() {
		return absent
	}
	return r.text(i)
}

// memo holds what was compiled for the latest row, since a pattern or a path is mostly the same for all.
type memo struct {
	text     string
	compiled any
}

func remembered[T any](m *memo, text string, compile func(string) (T, error)) (T, error) {
	if compiled, ok := m.compiled.(T); ok && m.text == text {
		return compiled, nil
	}
	text = strings.Clone(text) // a row's text lasts only as long as its batch
	compiled, err := compile(text)
	if err == nil {
		m.text, m.compiled = text, compiled
	}
	return compiled, err
}

// maxText is the size of the largest text that a kernel builds.
const maxText = 64 << 20

var errTooLong = scalar.ErrTooLarge.Errorf("the result is longer than 64 MiB")

// orNull returns the value, or NULL if it is not valid.
func orNull[T any](value T, isValid bool) operators.Value {
	if !isValid {
		return nil
	}
	return value
}
