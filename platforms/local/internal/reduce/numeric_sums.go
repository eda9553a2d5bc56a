package reduce

import (
	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// smallNumberBytes bounds the text of a sum or an average of numbers that have up to 38 digits.
const smallNumberBytes = 96

// numberSums adds NUMERICs.
type numberSums struct {
	slots[numberSum]
	bytes int64 // that the totals point to
}

type numberSum struct {
	total scalar.Number
	count int64
}

func (s *numberSums) resize(groups int) {
	s.slots.resize(groups)
	if groups == 0 {
		s.bytes = 0
	}
}

func (s *numberSums) size() int64 { return s.slots.size() + s.bytes }

func (s *numberSums) resultSize(g int32) int64 {
	const digitsPerByte = 3
	total := s.states[g].total
	return int64(smallNumberBytes + total.Scale() + digitsPerByte*total.Size())
}

func (s *numberSums) absorb(g int32, more numberSum) {
	state := &s.states[g]
	total := state.total.Add(more.total)
	s.bytes += int64(total.Size() - state.total.Size())
	*state = numberSum{total, state.count + more.count}
}

func (s *numberSums) add(groups []int32, args []*vector.Vector) error {
	for i, g := range groups {
		s.absorb(g, numberSum{scalar.ReadNumber(args[0].Text(i)), 1})
	}
	return nil
}

func (s *numberSums) merge(groups []int32, other kernel, from []int32) error {
	source := other.(*numberSums)
	for i, g := range groups {
		s.absorb(g, source.states[from[i]])
	}
	return nil
}

func (s *numberSums) result(call *Call, dst *vector.Vector, groups []int32) error {
	for _, g := range groups {
		state := s.states[g]
		total, err := state.total.Checked()
		switch {
		case err != nil:
			return outOfRange(call)
		case state.count == 0:
			dst.AppendNull()
		case call.Func == operators.Avg:
			appendNumber(dst, mean(total, state.count))
		default:
			appendNumber(dst, total)
		}
	}
	return nil
}

// mean takes a count above zero, so its division cannot fail.
func mean(total scalar.Number, count int64) scalar.Number {
	quotient, _ := total.Div(scalar.WholeNumber(count))
	return quotient
}

func appendNumber(dst *vector.Vector, x scalar.Number) {
	dst.Data = x.Append(dst.Data)
	dst.EndValue()
}
