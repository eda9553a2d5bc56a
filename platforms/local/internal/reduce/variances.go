package reduce

import (
	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/internal/compute/precise"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// variance describes a function of one variable's spread.
type variance struct {
	correction float64 // what is subtracted from the count: 1 for a sample, 0 for a population
	root       bool
}

var variances = map[operators.Func]*variance{
	"var_pop": {}, "var_samp": {correction: 1},
	"stddev_pop": {root: true}, "stddev_samp": {correction: 1, root: true},
}

// TakesExact reports whether f, which is typed over floats, also takes integers and decimals without rounding them.
func TakesExact(f operators.Func) bool { return variances[f] != nil }

// varianceStates is the kernel of variances over floats, or over the digits of exact numbers.
type varianceStates[T float64 | scalar.Int128] struct {
	slots[varianceState[T]]
	distance func(value, origin T) precise.Float
	unit     precise.Float // the distance from 0 to 1
}

type varianceState[T any] struct {
	moments
	origin T
	n      float64
	poison float64 // as in floatSum
}

func newVariances(t operators.Type) kernel {
	if t.IsFloat() {
		return &varianceStates[float64]{distance: floatDistance, unit: precise.Of(1)}
	}
	unit := precise.OfInteger(scalar.Pow10(int(t.Scale)))
	return &varianceStates[scalar.Int128]{distance: exactDistance, unit: unit}
}

func (s *varianceStates[T]) add(groups []int32, args []*vector.Vector) error {
	switch states := any(s.states).(type) {
	case []varianceState[float64]:
		addFloatDistances(states, groups, args[0].Floats)
	case []varianceState[scalar.Int128]:
		addExactDistances(states, groups, args[0])
	}
	for _, g := range touched(groups, len(s.states)) {
		s.states[g].settle()
	}
	return nil
}

func addFloatDistances(states []varianceState[float64], groups []int32, values []float64) {
	for i, g := range groups {
		state, value := &states[g], values[i]
		if state.n == 0 {
			state.origin = value
		}
		state.n++
		state.add(floatDistance(value, state.origin))
		state.poison += value * 0
	}
}

func addExactDistances(states []varianceState[scalar.Int128], groups []int32, v *vector.Vector) {
	const exactSquares = 1 << 26 // a float holds the square of a distance below this
	for i, g := range groups {
		state, value := &states[g], v.Decimal(i)
		if state.n == 0 {
			state.origin = value
		}
		state.n++
		distance := int64(value.Lo - state.origin.Lo)
		isNear := distance > -exactSquares && distance < exactSquares && state.origin.Add(scalar.Widen(distance)) == value
		if !isNear {
			state.add(exactDistance(value, state.origin))
			continue
		}
		state.sum.Accumulate(precise.Of(float64(distance)))
		state.squares.Accumulate(precise.Of(float64(distance * distance)))
	}
}

func (s *varianceStates[T]) merge(groups []int32, other kernel, from []int32) error {
	source := other.(*varianceStates[T]).states
	for i, g := range groups {
		state, more := &s.states[g], source[from[i]]
		switch {
		case more.n == 0:
		case state.n == 0:
			*state = more
		default:
			state.absorb(more.moments, more.n, s.distance(more.origin, state.origin))
			state.n += more.n
			state.poison += more.poison
		}
	}
	return nil
}

func (s *varianceStates[T]) result(call *Call, dst *vector.Vector, groups []int32) error {
	f := variances[call.Func]
	for _, g := range groups {
		state := &s.states[g]
		if state.n <= f.correction {
			dst.AppendNull()
			continue
		}
		value := state.centeredSquares(state.n).Over(precise.Of(state.n - f.correction))
		if state.poison == 0 && !finite(value.High) {
			return outOfRange(call)
		}
		value = value.Over(s.unit.Times(s.unit))
		if f.root {
			value = value.Sqrt()
		}
		dst.AppendFloat(value.High)
	}
	return nil
}
