package parquet

import (
	"github.com/wayang/wayang/internal/base/simd"
	"github.com/wayang/wayang/platforms/vector"
)

// A page holds only the values that are not NULL. They are decoded to the start of a vector, and then moved to their
// rows. That is done from the end, so that no value is overwritten before it has moved.

// spreadValues moves so many values to the positions that are not NULL.
func spreadValues(v *vector.Vector, present int) {
	switch v.Layout {
	case vector.Ints:
		v.Ints = spread(v.Ints, v.Valid, v.Len)
	case vector.Floats:
		v.Floats = spread(v.Floats, v.Valid, v.Len)
	case vector.Dictionary:
		v.Codes = spread(v.Codes, v.Valid, v.Len)
	case vector.Strings:
		v.Offsets, _ = extend(v.Offsets, v.Len-present)
		for i := v.Len - 1; i >= present; i-- {
			v.Offsets[i+1] = v.Offsets[present]
			present -= int(v.Valid[i>>6] >> (i & 63) & 1)
		}
	default:
		rows := make([]int32, 0, present)
		for i := range v.Len {
			if !v.IsNull(i) {
				rows = append(rows, int32(i))
			}
		}
		scatterValues(v, rows)
	}
}

func spread[T int32 | int64 | float64](values []T, valid vector.Bitmap, n int) []T {
	present := len(values)
	values, _ = extend(values, n-present)
	simd.Spread(values, valid, present)
	return values
}

// scatterValues moves one value to each of the rows, which ascend. The other rows get zero, or an empty text.
func scatterValues(v *vector.Vector, rows []int32) {
	switch v.Layout {
	case vector.Ints:
		v.Ints = scatter(v.Ints, rows, v.Len)
	case vector.Wides:
		v.Wides = scatter(v.Wides, rows, v.Len)
	case vector.Floats:
		v.Floats = scatter(v.Floats, rows, v.Len)
	case vector.Spans:
		v.Spans = scatter(v.Spans, rows, v.Len)
	case vector.Dictionary:
		v.Codes = scatter(v.Codes, rows, v.Len)
	default:
		v.Offsets, _ = extend(v.Offsets, v.Len-len(rows))
		ends := v.Offsets[1:]
		for i := len(rows) - 1; i >= 0; i-- {
			simd.Fill(ends[rows[i]:], ends[i])
			ends = ends[:rows[i]]
		}
		clear(ends)
	}
}

func scatter[T any](values []T, rows []int32, n int) []T {
	var zero T
	values, _ = extend(values, n-len(values))
	clear(values[len(rows):])
	for i := len(rows) - 1; i >= 0; i-- {
		value := values[i]
		values[i] = zero
		values[rows[i]] = value
	}
	return values
}
