package reduce

import (
	"math"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

// newExtremes returns a kernel that keeps each group's least value (sign -1), its greatest (1) or its first (0).
func newExtremes(t operators.Type, sign int) kernel {
	if !hasOrdinals(t) {
		return newPooledExtremes(t, sign)
	}
	e := &extremes{first: sign == 0, flip: math.MinInt64}
	if sign < 0 {
		e.flip = math.MaxInt64
	}
	return e
}

// extremes is for values that have ordinals. It flips their bits so that the best is the greatest unsigned integer.
type extremes struct {
	slots[extreme]
	first  bool
	flip   int64
	buffer []int64
}

type extreme struct {
	flipped uint64
	seen    bool
}

// offer has no branch, so that cache misses overlap.
func (e *extreme) offer(flipped uint64) { *e = extreme{max(e.flipped, flipped), true} }

func (e *extremes) add(groups []int32, args []*vector.Vector) error {
	e.buffer = store.Sized(e.buffer, len(groups))
	states, ordinals, flip := e.states, ordinalsOf(args[0], e.buffer), e.flip
	switch {
	case e.first:
		for i, g := range groups {
			if !states[g].seen {
				states[g] = extreme{uint64(ordinals[i] ^ flip), true}
			}
		}
	case len(states) == 1:
		var best uint64
		for _, ordinal := range ordinals {
			best = max(best, uint64(ordinal^flip))
		}
		states[0].offer(best)
	default:
		for i, g := range groups {
			states[g].offer(uint64(ordinals[i] ^ flip))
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
			appendOrdinal(dst, int64(state.flipped)^e.flip)
		} else {
			dst.AppendNull()
		}
	}
	return nil
}
