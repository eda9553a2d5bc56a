package reduce

import (
	"math"
	"slices"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

func outOfRange(call *Call) error {
	return scalar.ErrOutOfRange.Errorf("overflow: %s is out of range for %s", call.Func, call.Result)
}

type counts struct{ slots[int64] }

func (c *counts) add(groups []int32, _ []*vector.Vector) error {
	states := c.states
	if len(states) == 1 {
		states[0] += int64(len(groups))
		return nil
	}
	for _, g := range groups {
		states[g]++
	}
	return nil
}

func (c *counts) merge(groups []int32, other kernel, from []int32) error {
	source := other.(*counts).states
	for i, g := range groups {
		c.states[g] += source[from[i]]
	}
	return nil
}

func (c *counts) result(_ *Call, dst *vector.Vector, groups []int32) error {
	for _, g := range groups {
		dst.Ints = append(dst.Ints, c.states[g])
	}
	dst.Advance(len(groups))
	return nil
}

func newSums(t operators.Type) kernel {
	switch {
	case t.IsFloat():
		return &floatSums{}
	case t.Kind == operators.KindNumeric:
		return &numberSums{}
	case t.Kind == operators.KindInterval:
		return &spanSums{}
	default:
		return &exactSums{scale: int(t.Scale)}
	}
}

// exactSums adds integers and decimals. No partial sum overflows, so the order of the rows cannot decide an error.
type exactSums struct {
	slots[exactSum]
	// highs has, once a value has needed 128 bits, the sum of the upper halves of such values.
	highs slots[scalar.Int128]
	scale int
}

type exactSum struct {
	total scalar.Int128
	count int64
}

func (s *exactSums) resize(groups int) {
	if s.slots.resize(groups); s.highs.states != nil {
		s.highs.resize(groups)
	}
}

func (s *exactSums) size() int64 { return s.slots.size() + s.highs.size() }

func (s *exactSums) add(groups []int32, args []*vector.Vector) error {
	states := s.states
	if args[0].Layout == vector.Wides {
		s.highs.resize(len(states))
		for i, value := range args[0].Wides[:len(groups)] {
			state, high := &states[groups[i]], &s.highs.states[groups[i]]
			state.total, *high = state.total.Add(scalar.Int128{Lo: value.Lo}), high.Add(scalar.Widen(value.Hi))
			state.count++
		}
		return nil
	}
	values := args[0].Ints[:len(groups)]
	if len(states) == 1 {
		total := states[0].total
		for _, value := range values {
			total = total.Add(scalar.Widen(value))
		}
		states[0] = exactSum{total, states[0].count + int64(len(values))}
		return nil
	}
	if len(states) <= fewSums && len(groups) >= 8*len(states) && s.addSmall(groups, values) {
		return nil
	}
	for i, g := range groups {
		state := &states[g]
		state.total = state.total.Add(scalar.Widen(values[i]))
		state.count++
	}
	return nil
}

const fewSums = 128

// addSmall takes a batch for few groups with one addition for each row, unless its values are too large for that. A
// word has a group's sum over its count. Each group has two in turn, so that an addition need not wait for the last.
func (s *exactSums) addSmall(groups []int32, values []int64) bool {
	const countBits, valueBits = 12, 39
	if len(groups) > vector.BatchRows {
		return false
	}
	var words [2 * fewSums]int64
	var excess int64
	for i, g := range groups {
		words[uint8(2*int(g)+i&1)] += values[i]<<countBits + 1
		excess |= values[i] + 1<<valueBits
	}
	if excess>>(valueBits+1) != 0 {
		return false
	}
	for g := range s.states {
		state, word := &s.states[g], words[2*g]+words[2*g+1]
		state.total = state.total.Add(scalar.Widen(word >> countBits))
		state.count += word & (1<<countBits - 1)
	}
	return true
}

func (s *exactSums) merge(groups []int32, other kernel, from []int32) error {
	source := other.(*exactSums)
	for i, g := range groups {
		state, more := &s.states[g], source.states[from[i]]
		state.total, state.count = state.total.Add(more.total), state.count+more.count
	}
	if source.highs.states != nil {
		s.highs.resize(len(s.states))
		for i, g := range groups {
			s.highs.states[g] = s.highs.states[g].Add(source.highs.states[from[i]])
		}
	}
	return nil
}

// total returns the low 128 bits of a group's sum, and whether they are all of it.
func (s *exactSums) total(g int32) (total scalar.Int128, fits bool) {
	total = s.states[g].total
	if s.highs.states == nil {
		return total, true
	}
	total.Hi, fits = s.highs.states[g].Add(scalar.Widen(total.Hi)).Narrow()
	return total, fits
}

// number returns a group's sum, however large it is.
func (s *exactSums) number(g int32) scalar.Number {
	total, fits := s.total(g)
	if fits {
		return scalar.NumberOf(total, s.scale)
	}
	upper := scalar.NumberOf(s.highs.states[g], s.scale).Mul(scalar.NumberOf(scalar.Int128{Hi: 1}, 0))
	return upper.Add(scalar.NumberOf(s.states[g].total, s.scale))
}

func (*exactSums) resultSize(int32) int64 { return smallNumberBytes }

// appendNarrow appends the sums of the first groups, as far as they are integers of 64 bits, and returns the others.
func (s *exactSums) appendNarrow(dst *vector.Vector, groups []int32) []int32 {
	ints := slices.Grow(dst.Ints, len(groups))
	for _, g := range groups {
		narrow, isNarrow := s.states[g].total.Narrow()
		if !isNarrow || s.states[g].count == 0 {
			break
		}
		ints = append(ints, narrow)
	}
	done := len(ints) - len(dst.Ints)
	dst.Ints = ints
	dst.Advance(done)
	return groups[done:]
}

func (s *exactSums) result(call *Call, dst *vector.Vector, groups []int32) error {
	if call.Func == operators.Sum && dst.Layout == vector.Ints && s.highs.states == nil {
		groups = s.appendNarrow(dst, groups)
	}
	for _, g := range groups {
		total, fits := s.total(g)
		narrow, isNarrow := total.Narrow()
		switch {
		case s.states[g].count == 0:
			dst.AppendNull()
		case call.Func == operators.Avg:
			appendNumber(dst, mean(s.number(g), s.states[g].count))
		case call.Result.Kind == operators.KindNumeric:
			appendNumber(dst, s.number(g))
		case fits && isNarrow && dst.Layout == vector.Ints:
			dst.AppendInt(narrow)
		case fits && call.Result.Kind == operators.KindDecimal && total.Fits(operators.MaxPrecision):
			dst.AppendDecimal(total)
		default:
			return outOfRange(call)
		}
	}
	return nil
}

type floatSums struct{ slots[floatSum] }

type floatSum struct {
	total float64
	count int64
	// poison is NaN once a value was not finite, and zero before: it tells an infinite input from an overflow.
	poison float64
}

func (s *floatSums) add(groups []int32, args []*vector.Vector) error {
	states, values := s.states, args[0].Floats[:len(groups)]
	for i, g := range groups {
		state := &states[g]
		state.total += values[i]
		state.poison += values[i] * 0
		state.count++
	}
	return nil
}

func (s *floatSums) merge(groups []int32, other kernel, from []int32) error {
	source := other.(*floatSums).states
	for i, g := range groups {
		a, b := s.states[g], source[from[i]]
		s.states[g] = floatSum{a.total + b.total, a.count + b.count, a.poison + b.poison}
	}
	return nil
}

func (s *floatSums) result(call *Call, dst *vector.Vector, groups []int32) error {
	for _, g := range groups {
		switch state := s.states[g]; {
		case state.count == 0:
			dst.AppendNull()
		case state.poison == 0 && !finite(state.total):
			return outOfRange(call)
		case call.Func == operators.Avg:
			dst.AppendFloat(state.total / float64(state.count))
		default:
			dst.AppendFloat(state.total)
		}
	}
	return nil
}

func finite(f float64) bool { return math.Abs(f) <= math.MaxFloat64 }

type spanSums struct{ slots[spanSum] }

type spanSum struct {
	months, days, count int64
	micros              scalar.Int128
}

func (s *spanSum) absorb(more spanSum) {
	*s = spanSum{s.months + more.months, s.days + more.days, s.count + more.count, s.micros.Add(more.micros)}
}

func (s *spanSums) add(groups []int32, args []*vector.Vector) error {
	for i, g := range groups {
		value := args[0].Spans[i]
		s.states[g].absorb(spanSum{int64(value.Months), int64(value.Days), 1, scalar.Widen(value.Micros)})
	}
	return nil
}

func (s *spanSums) merge(groups []int32, other kernel, from []int32) error {
	for i, g := range groups {
		s.states[g].absorb(other.(*spanSums).states[from[i]])
	}
	return nil
}

func (s *spanSums) result(call *Call, dst *vector.Vector, groups []int32) error {
	for _, g := range groups {
		state := s.states[g]
		micros, fits := state.micros.Narrow()
		total := operators.Span{Months: int32(state.months), Days: int32(state.days), Micros: micros}
		switch {
		case state.count == 0:
			dst.AppendNull()
		case !fits || int64(total.Months) != state.months || int64(total.Days) != state.days:
			return outOfRange(call)
		case call.Func == operators.Sum:
			dst.AppendSpan(total)
		default:
			mean, err := total.Div(float64(state.count))
			if err != nil {
				return err
			}
			dst.AppendSpan(mean)
		}
	}
	return nil
}
