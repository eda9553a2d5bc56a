package order

import (
	"encoding/binary"
	"math"

	"github.com/wayang/wayang/platforms/local/internal/keys"
	"github.com/wayang/wayang/platforms/vector"
)

// Prefixes fills dst with a word for each of v's first values. A value whose word is smaller comes earlier in the
// key's order. Equal words say nothing, and for some types all are equal.
func (k Key) Prefixes(dst []uint64, v *vector.Vector) {
	ascendingPrefixes(dst, v)
	if k.Descending {
		for i := range dst {
			dst[i] = ^dst[i]
		}
	}
	var null uint64
	if !k.NullsFirst {
		null = math.MaxUint64
	}
	for i := 0; v.MayHaveNulls() && i < len(dst); i++ {
		if !v.Valid.Has(i) {
			dst[i] = null
		}
	}
}

func ascendingPrefixes(dst []uint64, v *vector.Vector) {
	switch {
	case v.Layout == vector.Ints:
		for i, value := range v.Ints[:len(dst)] {
			dst[i] = uint64(value) ^ signBit
		}
	case v.Layout == vector.Floats:
		for i, value := range v.Floats[:len(dst)] {
			dst[i] = keys.FloatWord(value)
		}
	case v.Layout == vector.Wides:
		for i, value := range v.Wides[:len(dst)] {
			narrow, fits := value.Narrow()
			if !fits {
				narrow = math.MaxInt64 ^ value.Hi>>63
			}
			dst[i] = uint64(narrow) ^ signBit
		}
	case vector.LayoutOf(v.Type) == vector.Strings && !v.Type.SortsByKey():
		for i := range dst {
			dst[i] = firstBytes(v.Bytes(i))
		}
	default:
		clear(dst)
	}
}

// firstBytes returns the first eight bytes of a text, the first highest, with zeros for those that it lacks.
func firstBytes(text []byte) uint64 {
	if cap(text) >= 8 {
		return binary.BigEndian.Uint64(text[:8]) &^ (math.MaxUint64 >> (8 * min(uint(len(text)), 8)))
	}
	var word uint64
	for i, b := range text {
		word |= uint64(b) << (56 - 8*i)
	}
	return word
}
