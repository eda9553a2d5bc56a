package eval

import (
	"fmt"

	"github.com/wayang/wayang/internal/base/guard"
	"github.com/wayang/wayang/internal/compute/pieces"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// GoKernel is the Handle of an [operators.GoFunction]. Given the types of a call's arguments, it returns a [GoCall]
// for one goroutine.
type GoKernel func(args []operators.Type) (GoCall, error)

// PureKernel is the Handle of a Go function whose result depends only on its arguments, and is NULL if one of them is.
// Like a built-in function, it is computed once for each of a column's few values.
type PureKernel GoKernel

// GoCall appends to out a function's result for one row of its arguments.
type GoCall func(out *vector.Vector, args []*vector.Vector, row int) error

// goFrame is one use of a Go function.
type goFrame struct {
	*scope
	name           string
	call           GoCall
	unfit          error            // why the function cannot take the arguments' types
	args, expanded []*vector.Vector // a constant argument is expanded to a value for each row
	zeros          []int32
	out            *vector.Vector
}

func goApplication(s *scope, call *operators.Call) application {
	f := &goFrame{scope: s, name: call.Go.Name, args: make([]*vector.Vector, len(call.Args)), out: vector.New(call.Result)}
	types := make([]operators.Type, len(call.Args))
	for i, arg := range call.Args {
		types[i] = arg.Type()
		f.expanded = append(f.expanded, vector.New(arg.Type()))
	}
	if pure, ok := call.Go.Handle.(PureKernel); ok {
		f.call, f.unfit = pure(types)
		return perDistinctValue(s, call, f.apply)
	}
	f.call, f.unfit = call.Go.Handle.(GoKernel)(types)
	return f.apply
}

func (f *goFrame) apply(args []*vector.Vector, n int) (*vector.Vector, error) {
	err := f.compute(args, n)
	if err != nil {
		return nil, fmt.Errorf("function %s: %w", f.name, err)
	}
	return f.out, nil
}

func (f *goFrame) compute(args []*vector.Vector, n int) (err error) {
	defer guard.Recover(&err)
	if f.unfit != nil {
		return f.unfit
	}
	for i, arg := range args {
		f.args[i] = arg
		if arg.Len == n {
			continue
		}
		f.args[i] = f.expanded[i]
		err = f.copyRows(f.expanded[i], arg, resize(&f.zeros, n))
		if err != nil {
			return err
		}
	}
	f.out.Reset()
	for row := range n {
		err = f.appendResult(row)
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *goFrame) appendResult(row int) error {
	err := f.ctx.Err()
	if err != nil {
		return err
	}
	err = f.call(f.out, f.args, row)
	if err != nil || !pieces.Varies(f.out.Layout) {
		return err
	}
	return f.add(f.out.RangeSize(row, row+1))
}
