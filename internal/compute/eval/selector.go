package eval

import (
	"slices"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// A selector returns some of the rows, in memory of its own that is valid until the next call.
type selector func(batch *vector.Batch, rows []int32) ([]int32, error)

// A test is a predicate that is NULL exactly when an argument is. It gets rows without NULLs, and writes those that
// pass to out, which has room for all.
type test func(args []*vector.Vector, rows, out []int32) ([]int32, error)

// newSelector selects the rows for which e has the wanted value. Asking for false is how NOT keeps NULL apart.
func newSelector(input *scope, e operators.Expr, want bool) selector {
	e = withoutNullChoices(e)
	if call, ok := e.(*operators.Call); ok {
		switch call.Func {
		case operators.Not:
			return newSelector(input, call.Args[0], !want)
		case operators.And, operators.Or:
			return selectConnected(input, call, want)
		case operators.IsNull:
			return selectBy(input, call.Args, func(args []*vector.Vector, rows, out []int32) ([]int32, error) {
				return withNullness(args[0], want, rows, out), nil
			})
		}
		if test := newTest(input, call); test != nil {
			return selectBy(input, eagerOperands(call), skippingNulls(test, want))
		}
	}
	truth := int64(bit(want))
	return selectBy(input, []operators.Expr{e}, skippingNulls(exactly(truth).test(), true))
}

func newTest(s *scope, call *operators.Call) test {
	if tests[call.Func] == nil || call.Func == operators.In && !isSetLookup(call) {
		return nil
	}
	test := tests[call.Func](s, call)
	if at := onlyVariableText(call); at >= 0 {
		return testPerEntry(test, at)
	}
	return test
}

// skippingNulls lets a test take rows with NULLs, which never pass. If want is false, the rows that fail pass.
func skippingNulls(t test, want bool) test {
	var known, passed []int32
	var s sieve
	return func(args []*vector.Vector, rows, out []int32) ([]int32, error) {
		if want && len(rows) == args[0].Len && areNumbers(args) { // they are quickest tested whole, and cannot fail
			passed, err := t(args, rows, out)
			for _, v := range args {
				if v.MayHaveNulls() {
					passed = withNullness(v, false, passed, passed)
				}
			}
			return passed, err
		}
		switch rows = withoutNulls(args, rows, &known); {
		case len(rows) == 0:
			return out[:0], nil
		case want:
			return t(args, rows, out)
		}
		passed, err := t(args, rows, resize(&passed, len(rows)))
		return s.without(rows, passed, out), err
	}
}

func areNumbers(vectors []*vector.Vector) bool {
	return !slices.ContainsFunc(vectors, func(v *vector.Vector) bool {
		return v.Layout != vector.Ints && v.Layout != vector.Floats
	})
}

// asBooleans makes a kernel of a test.
func asBooleans(t test) kernel {
	t = skippingNulls(t, true)
	var buffer []int32
	return func(f *frame) error {
		truths := results[int64](f)
		clear(truths)
		passed, err := t(f.args, firstRows(len(truths)), resize(&buffer, len(truths)))
		for _, row := range passed {
			truths[row] = 1
		}
		return err
	}
}

// selectBy tests the operands. Columns and literals are tested where they lie; anything else is computed first.
func selectBy(input *scope, operands []operators.Expr, t test) selector {
	p := newProgram(input, operands...)
	inPlace := !slices.ContainsFunc(operands, isComputed)
	var buffer []int32
	return func(batch *vector.Batch, rows []int32) ([]int32, error) {
		computed, tested := rows, firstRows(len(rows))
		if inPlace {
			computed, tested = firstRows(batch.Len), rows
		}
		args, err := p.run(batch, computed)
		if err != nil {
			return nil, err
		}
		passed, err := t(args, tested, resize(&buffer, len(rows)))
		if len(computed) < batch.Len {
			pick(passed, computed, passed)
		}
		return passed, err
	}
}

func isComputed(e operators.Expr) bool {
	_, isColumn := e.(*operators.Ref)
	return !isColumn && !isLiteral(e)
}

func selectConnected(input *scope, call *operators.Call, want bool) selector {
	var selectors []selector
	terms := call.Args
	if call.Func == operators.And && want {
		var ranges []columnRange
		ranges, terms = splitRanges(operators.Conjuncts(call))
		for _, r := range ranges {
			selectors = append(selectors, selectBy(input, []operators.Expr{r.column}, skippingNulls(r.test(), true)))
		}
	}
	for _, term := range terms {
		selectors = append(selectors, newSelector(input, term, want))
	}
	if (call.Func == operators.And) == want {
		return selectAll(input, selectors)
	}
	return selectAny(selectors)
}

// selectAll shows each selector only the rows that all before it passed.
func selectAll(input *scope, selectors []selector) selector {
	if len(selectors) == 0 {
		return newSelector(input, operators.Bool(true), true)
	}
	return func(batch *vector.Batch, rows []int32) (_ []int32, err error) {
		for i := 0; i < len(selectors) && len(rows) > 0 && err == nil; i++ {
			rows, err = selectors[i](batch, rows)
		}
		return rows, err
	}
}

// selectAny shows each selector only the rows that none before it passed.
func selectAny(selectors []selector) selector {
	var rest, out []int32
	var passes []int32 // for each row of the batch, 1 or 0
	return func(batch *vector.Batch, rows []int32) ([]int32, error) {
		clear(resize(&passes, batch.Len))
		for i, open := 0, rows; i < len(selectors) && len(open) > 0; i++ {
			passed, err := selectors[i](batch, open)
			if err != nil {
				return nil, err
			}
			if len(passed) == len(rows) {
				return passed, nil
			}
			for _, row := range passed {
				passes[row] = 1
			}
			if len(passed) > 0 && i+1 < len(selectors) {
				open = selectEqual(passes, 0, open, resize(&rest, len(open)))
			}
		}
		return selectEqual(passes, 1, rows, resize(&out, len(rows))), nil
	}
}
