package reduce

import (
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

// newExtremes returns a kernel that keeps each group's least value (sign -1), its greatest (1) or its first (0).
func newExtremes(t operators.Type, sign int) kernel {
	if !hasOrdinals(t) {
		return newPooledExtremes(t, sign)
	}
	e := &extremes{first: sign == 0}
	if sign > 0 {
		e.flip = -1
	}
	return e
}

// extremes is for values that have ordinals.
type extremes struct {
	slots[extreme]
	first  bool
	flip   int64 // all ones for the greatest, since the complement reverses the order of integers
	buffer []int64
}

type extreme struct {
	flipped int64
	seen    bool
}

// offer has no branch that depends on the values, so that cache misses overlap.
func (e *extreme) offer(flipped int64) {
	least := min(e.flipped, flipped)
	if !e.seen {
		least = flipped
	}
	*e = extreme{least, true}
}

func (e *extremes) add(groups []int32, args []*vector.Vector) error {
	e.buffer = store.Sized(e.buffer, len(groups))
	states, ordinals, flip := e.states, ordinalsOf(args[0], e.buffer), e.flip
	switch {
	case e.first:
		for i, g := range groups {
			if !states[g].seen {
				states[g] = extreme{ordinals[i], true}
			}
		}
	case len(states) == 1:
		least := ordinals[0] ^ flip
		for _, ordinal := range ordinals {
			least = min(least, ordinal^flip)
		}
		states[0].offer(least)
	default:
		for i, g := range groups {
			states[g].offer(ordinals[i] ^ flip)
		}
	}
	return nil
}

func (e *extremes) merge(groups []int32, other kernel, from []int32) error {
	states, source := e.states, other.(*extremes).states
	for i, g := range groups {
		more := source[from[i]]
		if more.seen && (!e.first || !states[g].seen) {
			states[g].offer(more.flipped)
		}
	}
	return nil
}

func (e *extremes) result(_ *Call, dst *vector.Vector, groups []int32) error {
	for _, g := range groups {
		if state := e.states[g]; state.seen {
			appendOrdinal(dst, state.flipped^e.flip)
		} else {
			dst.AppendNull()
		}
	}
	return nil
}
