package keys

import (
	"math"
	"math/bits"

	"github.com/wayang/wayang/internal/base/simd"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

// A range of integers is dense if a bit for each takes no more than this, for each row and in any case.
const (
	denseBitsPerRow = 256
	denseBits       = 1 << 19
)

// Filter is the set of a column's integers. It is exact if they are dense: a bit for each in their range.
// Otherwise it is a Bloom filter, and may pass others too.
type Filter struct {
	Min, Max int64 // Min is the greater if the set is empty
	exact    bool
	bits     []uint64 // nil for a [Range]
	shift    uint
}

// Filterable reports whether a [Filter] can hold values of type t.
func Filterable(t operators.Type) bool {
	return t.IsInteger() || t.IsTime() || t.Kind == operators.KindTime
}

// Column passes each vector of a column to visit. It may be called again.
type Column func(visit func(*vector.Vector)) error

// Extent returns the least and the greatest of a column's values, and its length. Without values, low is above high.
func Extent(column Column) (low, high int64, rows int, err error) {
	low, high = math.MaxInt64, math.MinInt64
	err = column(func(v *vector.Vector) {
		least, greatest, nulls := low, high, v.MayHaveNulls()
		for i, value := range v.Ints[:v.Len] {
			if !nulls || v.Valid.Has(i) {
				least, greatest = min(least, value), max(greatest, value)
			}
		}
		low, high, rows = least, greatest, rows+v.Len
	})
	return low, high, rows, err
}

// Range returns the set of all the integers from low to high.
func Range(low, high int64) *Filter { return &Filter{Min: low, Max: high} }

// NewFilter returns the set of the values in a column, in about mostBytes at most.
func NewFilter(column Column, mostBytes int64, account *store.Account) (*Filter, error) {
	low, high, rows, err := Extent(column)
	if err != nil {
		return nil, err
	}
	f, span := &Filter{Min: low, Max: high}, uint64(high-low)
	f.exact = low <= high && span < denseBits+denseBitsPerRow*uint64(rows) && span/8 <= uint64(mostBytes)
	words := int(span/64) + 1
	if !f.exact {
		power := bits.Len(uint(min(int64(rows/4), mostBytes/16) + 8))
		words, f.shift = 1<<power, uint(64-power)
	}
	if err := account.Add(8 * int64(words)); err != nil {
		return nil, err
	}
	f.bits = make([]uint64, words)
	return f, column(f.add)
}

// Ends returns the least and the greatest value, or nil for an end that excludes nothing.
func (f *Filter) Ends() (low, high operators.Value) {
	if f.Min > math.MinInt64 {
		low = f.Min
	}
	if f.Max < math.MaxInt64 {
		high = f.Max
	}
	return low, high
}

func (f *Filter) add(v *vector.Vector) {
	words, low, shift, exact, nulls := f.bits, f.Min, f.shift&63, f.exact, v.MayHaveNulls()
	for i, value := range v.Ints {
		switch {
		case nulls && !v.Valid.Has(i):
		case exact:
			at := uint64(value - low)
			words[at/64] |= 1 << (at % 64)
		default:
			h := mix(0, uint64(value))
			words[h>>shift] |= bloomBits(h)
		}
	}
}

func bloomBits(h uint64) uint64 { return 1<<(h&63) | 1<<(h>>6&63) | 1<<(h>>12&63) }

// Select returns those of the rows whose value may be in the set. It writes them to out, which may be rows itself.
func (f *Filter) Select(v *vector.Vector, rows, out []int32) []int32 {
	out = store.Sized(out, len(rows))
	values, words, n := v.Ints, f.bits, 0
	if words == nil {
		low, high := f.Min, f.Max
		for _, row := range rows {
			out[n] = row
			if uint64(values[row]-low) <= uint64(high-low) {
				n++
			}
		}
		return out[:n]
	}
	if f.exact && len(rows) == v.Len {
		return out[:simd.SelectMembers(values[:v.Len], f.Min, words, out)]
	}
	if f.exact {
		low := f.Min
		for _, row := range rows {
			out[n] = row
			n += simd.Member(values[row], low, words)
		}
		return out[:n]
	}
	shift := f.shift & 63
	for _, row := range rows {
		h := mix(0, uint64(values[row]))
		out[n] = row
		if wanted := bloomBits(h); words[h>>shift]&wanted == wanted {
			n++
		}
	}
	return out[:n]
}
