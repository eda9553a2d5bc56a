package eval

import (
	"slices"
	"strings"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// makeList lays its arguments end to end, and then picks each row's elements from there.
func makeList(call *operators.Call) kernel {
	all := vector.New(call.Result.Element())
	var picks []int32
	return func(f *frame) error {
		const pickBytes = 4 + 8 // and its element, if that has a fixed width
		out, count := f.out, len(f.args)
		if err := f.scope.add(int64(out.Len * count * pickBytes)); err != nil {
			return err
		}
		all.Reset()
		resize(&picks, out.Len*count)
		for position, arg := range f.args {
			start, mask := all.Len, maskOf(arg.Len)
			for i := range out.Len {
				picks[i*count+position] = int32(start + i&mask)
			}
			err := f.scope.appendAll(all, arg)
			if err != nil {
				return err
			}
		}
		for i := range out.Len {
			out.Offsets = append(out.Offsets, int32((i+1)*count))
		}
		return f.scope.copyRows(out.Children[0], all, picks)
	}
}

func cardinality(r row) (int64, error) {
	_, from, to := r.list(0)
	return int64(to - from), nil
}

func subscript(call *operators.Call) kernel {
	switch t := call.Args[0].Type(); t.Kind {
	case operators.KindList:
		return appends(listElement)
	case operators.KindMap:
		return appends(mapValue)
	default:
		name, _ := literalOf[string](call.Args[1])
		return structMember(slices.IndexFunc(t.Members(), func(m operators.Field) bool { return m.Name == name }))
	}
}

func listElement(out *vector.Vector, r row) error {
	elements, from, to := r.list(0)
	if n := r.int(1); n >= 1 && n <= int64(to-from) {
		appendRange(out, elements, from+int(n)-1, from+int(n))
	} else {
		out.AppendNull()
	}
	return nil
}

func mapValue(out *vector.Vector, r row) error {
	entries, from, to := r.list(0)
	key, at := r.at(1)
	for i := from; i < to; i++ {
		if CompareAt(entries.Children[0], i, key, at) == 0 {
			appendRange(out, entries.Children[1], i, i+1)
			return nil
		}
	}
	out.AppendNull()
	return nil
}

// structMember gives the member's own vector, with NULL also where the struct is.
func structMember(index int) kernel {
	return func(f *frame) error {
		member := f.args[0].Children[index]
		if member.MayHaveNulls() {
			intersectValid(f.out, member)
		}
		f.view = *member
		f.view.Len, f.view.Valid, f.out = f.out.Len, f.out.Valid, &f.view
		return nil
	}
}

func listContains(r row) (bool, error) {
	if r.isNull(0) {
		return false, errNull
	}
	elements, from, to := r.list(0)
	wanted, at := r.at(1)
	var unknown error
	for i := from; i < to; i++ {
		if elements.IsNull(i) || wanted.IsNull(at) {
			unknown = errNull
		} else if CompareAt(elements, i, wanted, at) == 0 {
			return true, nil
		}
	}
	return false, unknown
}

func joinList(dst []byte, r row) ([]byte, error) {
	j := joiner{dst: dst, start: len(dst), separator: r.text(1)}
	for elements, i, to := r.list(0); i < to; i++ {
		j.add(elements, i)
	}
	return j.dst, nil
}

func splitText(out *vector.Vector, r row) error {
	if r.isNull(0) {
		out.AppendNull()
		return nil
	}
	text, separator := r.text(0), r.text(1)
	switch {
	case text == "":
	case r.isNull(1):
		for character := range strings.SplitSeq(text, "") {
			out.Children[0].AppendText(character)
		}
	case separator == "":
		out.Children[0].AppendText(text)
	default:
		const offsetSize = 4
		parts, cuts := out.Children[0], strings.Count(text, separator)
		size := len(text) - cuts*len(separator)
		err := r.roomFor(int64(size + offsetSize*cuts))
		if err != nil {
			return err
		}
		parts.Data, parts.Offsets = slices.Grow(parts.Data, size), slices.Grow(parts.Offsets, cuts+1)
		for part := range strings.SplitSeq(text, separator) {
			parts.AppendText(part)
		}
	}
	out.EndValue()
	return nil
}

var (
	errZeroStep      = scalar.ErrInvalidArgument.Errorf("step size cannot equal zero")
	errSeriesTooLong = scalar.ErrTooLarge.Errorf("generate_series is limited to %d values at a time", maxSeries)
)

func series(call *operators.Call) kernel {
	if call.Result.Element().IsInteger() {
		return appends(integerSeries)
	}
	if call.Result.Element().Kind == operators.KindNumeric {
		return appends(numberSeries)
	}
	return appends(timestampSeries(scalar.AddInterval))
}

// seriesLength returns the number of steps from first that do not pass last, if there is room for them.
func seriesLength(r row, first, last int64, step scalar.Int128) (int, error) {
	distance := scalar.Widen(last).Sub(scalar.Widen(first))
	switch {
	case step.Sign() == 0:
		return 0, errZeroStep
	case distance.Sign() == -step.Sign():
		return 0, nil
	}
	steps, _ := distance.QuoRem(step)
	if steps.Lo >= maxSeries {
		return 0, errSeriesTooLong
	}
	n := int(steps.Lo) + 1
	err := r.roomFor(8 * int64(n))
	if err != nil {
		return 0, err
	}
	return n, nil
}

func integerSeries(out *vector.Vector, r row) error {
	elements, value, step := out.Children[0], r.int(0), r.int(2)
	n, err := seriesLength(r, value, r.int(1), scalar.Widen(step))
	elements.Ints = slices.Grow(elements.Ints, n)
	for range n {
		elements.Ints, value = append(elements.Ints, value), value+step
	}
	elements.Advance(n)
	out.EndValue()
	return err
}

// timestampSeries adds the step to each value in turn, so a day that a short month cut stays cut.
func timestampSeries(add func(int64, scalar.Interval) (int64, error)) func(*vector.Vector, row) error {
	return func(out *vector.Vector, r row) error {
		elements, value, last, step := out.Children[0], r.int(0), r.int(1), r.interval(2)
		_, err := seriesLength(r, value, last, step.Length())
		for direction := step.Length().Sign(); err == nil && compareNumbers(value, last) != direction; {
			if elements.Len >= maxSeries {
				return errSeriesTooLong
			}
			elements.AppendInt(value)
			value, err = add(value, step)
		}
		out.EndValue()
		return err
	}
}
