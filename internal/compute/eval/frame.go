package eval

import (
	"errors"
	"slices"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// A kernel computes a function for a frame's rows.
type kernel func(f *frame) error

// A frame is one use of a kernel: its arguments, its result and its reusable memory.
type frame struct {
	scope   *scope
	call    *operators.Call // nil for a cast
	kernel  kernel
	lenient bool // a NULL argument does not make the result NULL
	try     bool // a failure makes the result NULL

	args []*vector.Vector
	// The kernel finds out with its length and its NULLs set, and fills its layout's slices.
	out *vector.Vector

	owned *vector.Vector
	view  vector.Vector
	// Values in forms that no vector holds: those of the first two arguments, and of the result.
	spare [3]spare
}

type spare struct {
	texts []string
	wides []scalar.Int128
	bools []bool
}

func newFrame(s *scope, result operators.Type) *frame {
	return &frame{scope: s, owned: vector.New(result)}
}

func (f *frame) apply(args []*vector.Vector, n int) (*vector.Vector, error) {
	f.owned.Reset()
	f.args, f.out = args, f.owned
	f.out.Len = n
	for _, arg := range args {
		switch {
		case f.lenient || !arg.MayHaveNulls():
		case arg.Len > 1:
			intersectValid(f.out, arg)
		case arg.IsNull(0):
			return f.out, alwaysNull(f)
		}
	}
	err := f.kernel(f)
	return f.out, err
}

func intersectValid(dst, src *vector.Vector) {
	dst.Valid = dst.Valid.Cover(dst.Len)
	for i := range dst.Valid {
		dst.Valid[i] &= src.Valid[i]
	}
}

// errNull is what a function returns to give NULL.
var errNull = errors.New("no value")

// fail returns the error that row i's failure causes: none, if its result is NULL instead.
func (f *frame) fail(i int, err error) error {
	if f.try || errors.Is(err, errNull) {
		f.out.SetNull(i)
		return nil
	}
	return err
}

// planned chooses a kernel from the call's types and literals, once. That kernel may keep state.
func planned(plan func(call *operators.Call) kernel) kernel {
	return func(f *frame) error {
		f.kernel = plan(f.call)
		return f.kernel(f)
	}
}

func alwaysNull(f *frame) error {
	f.out.Reset()
	f.out.AppendNull()
	return nil
}

// unchanged gives the first argument, under the result's type, without a copy.
func unchanged(f *frame) error {
	f.view = *f.args[0]
	f.view.Type, f.out = f.owned.Type, &f.view
	return nil
}

// element is a Go type in which kernels see values. A string shares its vector's memory.
type element interface {
	int64 | float64 | scalar.Interval | scalar.Int128 | string | bool
}

// argument returns the values of the first or second argument.
func argument[T element](f *frame, position int) (values []T) {
	v, spare := f.args[position], &f.spare[position]
	switch values := any(&values).(type) {
	case *[]int64:
		*values = v.Ints[:v.Len]
	case *[]float64:
		*values = v.Floats[:v.Len]
	case *[]scalar.Interval:
		*values = v.Spans[:v.Len]
	case *[]scalar.Int128:
		*values = resize(&spare.wides, v.Len)
		for i := range spare.wides {
			spare.wides[i] = v.Decimal(i)
		}
	case *[]string:
		*values = resize(&spare.texts, v.Len)
		for i := range spare.texts {
			spare.texts[i] = v.Text(i)
		}
	case *[]bool:
		*values = resize(&spare.bools, v.Len)
		for i := range spare.bools {
			spare.bools[i] = v.Ints[i] != 0
		}
	}
	return values
}

// results returns a slot for each row's result. Once they are filled, [store] makes them the frame's.
func results[T element](f *frame) (slots []T) {
	out, spare := f.out, &f.spare[2]
	switch slots := any(&slots).(type) {
	case *[]int64:
		*slots = resize(&out.Ints, out.Len)
	case *[]float64:
		*slots = resize(&out.Floats, out.Len)
	case *[]scalar.Interval:
		*slots = resize(&out.Spans, out.Len)
	case *[]scalar.Int128:
		*slots = resize(&out.Wides, out.Len)
	case *[]string:
		*slots = resize(&spare.texts, out.Len)
	case *[]bool:
		*slots = resize(&spare.bools, out.Len)
	}
	if out.MayHaveNulls() {
		clear(slots)
	}
	return slots
}

func store[T element](f *frame, slots []T) error {
	out := f.out
	switch slots := any(&slots).(type) {
	case *[]scalar.Int128:
		narrowIfAllFit(out)
	case *[]string:
		var size int64
		for _, text := range *slots {
			size += int64(len(text))
		}
		err := f.scope.add(size)
		if err != nil {
			return err
		}
		data, ends := slices.Grow(out.Data, int(size)), resize(&out.Offsets, len(*slots)+1)[1:]
		for i, text := range *slots {
			data = append(data, text...)
			ends[i] = int32(len(data))
		}
		out.Data, out.Offsets[0] = data, 0
	case *[]bool:
		ints := resize(&out.Ints, out.Len)
		for i, truth := range *slots {
			ints[i] = int64(bit(truth))
		}
	}
	return nil
}

func narrowIfAllFit(v *vector.Vector) {
	ints := resize(&v.Ints, v.Len)
	for i, wide := range v.Wides {
		var fits bool
		if ints[i], fits = wide.Narrow(); !fits {
			v.Layout, v.Ints = vector.Wides, v.Ints[:0]
			return
		}
	}
}
