package keys

import (
	"math/bits"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

// composite makes one integer of a key of several, given the range of each. A table holds such a key in its slot, so a
// search takes one cache miss and not two.
type composite []*Filter

var oneInteger = []Key{{Type: operators.BigInt, Strict: true}}

// newComposite returns nil unless the columns' ranges fit in a positive integer together.
func newComposite(ranges []*Filter) composite {
	width := 0
	for _, f := range ranges {
		if f == nil || f.Min > f.Max {
			return nil
		}
		width += bits.Len64(uint64(f.Max - f.Min))
	}
	if len(ranges) < 2 || width > 63 {
		return nil
	}
	return ranges
}

// combine returns the key that a table sees. It is -1 in the rows that lie outside a range.
func (c composite) combine(s *Scratch, columns []*vector.Vector, n int) []*vector.Vector {
	if c == nil {
		return columns
	}
	if s.combined == nil {
		s.combined = []*vector.Vector{vector.New(operators.BigInt)}
	}
	words, shift := store.Sized(s.combined[0].Ints, n), 0
	clear(words)
	for column, f := range c {
		low, span := f.Min, uint64(f.Max-f.Min)
		for i, value := range columns[column].Ints[:n] {
			offset := uint64(value - low)
			_, outside := bits.Sub64(span, offset, 0)
			words[i] |= int64(offset<<(shift&63) | -outside)
		}
		shift += bits.Len64(span)
	}
	s.combined[0].Ints, s.combined[0].Len = words, n
	return s.combined
}
