package store

import (
	"math"
	"slices"

	"github.com/wayang/wayang/internal/base/simd"
	"github.com/wayang/wayang/internal/compute/pieces"
	"github.com/wayang/wayang/platforms/vector"
)

// Fit returns how many of the given rows make one batch of the table's first columns.
func (t *Table) Fit(columns int, rows []int32) int {
	return pieces.Fit(len(rows), func(n int) int64 {
		var size int64
		for i := range columns {
			size += t.columns[i].Size(rows[:n])
		}
		return size
	})
}

// GatherEach fills dst with the given rows, a batch at a time, and calls use after each.
func (t *Table) GatherEach(dst *vector.Batch, rows []int32, use func() error) error {
	for len(rows) > 0 {
		n := t.Fit(len(dst.Columns), rows)
		err := t.GatherBatch(dst, rows[:n])
		if err != nil {
			return err
		}
		err = use()
		if err != nil {
			return err
		}
		rows = rows[n:]
	}
	return nil
}

// GatherBatch is [Table.Gather] for the table's first columns, as many as dst has.
func (t *Table) GatherBatch(dst *vector.Batch, rows []int32) error {
	dst.Len = len(rows)
	for i, v := range dst.Columns {
		if err := t.Gather(v, i, rows); err != nil {
			return err
		}
	}
	return nil
}

// Gather replaces the values of dst with those of a column in the given rows. A negative row gives NULL. The table
// must be complete.
func (t *Table) Gather(dst *vector.Vector, column int, rows []int32) error {
	dst.Reset()
	c := &t.columns[column]
	switch {
	case len(rows) == 0:
		return nil
	case t.rows == 0:
		return c.AppendTo(dst, rows)
	case c.Wide:
		dst.Layout, dst.Wides = vector.Wides, Sized(dst.Wides, len(rows))
		for i, row := range rows {
			v, at := c.At(max(row, 0))
			dst.Wides[i] = v.Decimal(at)
		}
	case dst.Layout == vector.Ints:
		dst.Ints = gather(dst.Ints, c.ints, c.placesOf(rows))
	case dst.Layout == vector.Floats:
		dst.Floats = gather(dst.Floats, c.floats, c.placesOf(rows))
	case dst.Layout != vector.Strings:
		return c.AppendTo(dst, rows)
	case len(c.segments) == 1 && !c.Nulls && len(rows) > t.rows: // a small table is its own dictionary
		dst.Layout, dst.Dict, dst.Codes = vector.Dictionary, c.segments[0], Sized(dst.Codes, len(rows))
		for i, row := range rows {
			dst.Codes[i] = max(row, 0)
		}
	default:
		if err := c.gatherText(dst, c.placesOf(rows)); err != nil {
			return err
		}
	}
	dst.Len = len(rows)
	if c.Nulls || simd.MaxUnsigned(rows) > math.MaxInt32 { // some row is negative
		dst.Valid = c.gatherValid(dst.Valid, c.placesOf(rows))
	}
	return nil
}

// gatherValid returns which of some places have a value, in the memory of an empty bitmap. It stays empty if all do.
func (c *Column) gatherValid(valid vector.Bitmap, places []int32) vector.Bitmap {
	var anyNull uint64
	for some := range slices.Chunk(places, 64) {
		var nulls uint64
		for bit, place := range some {
			null := uint64(1)
			if place >= 0 {
				null = 0
				if segment := c.valid[place>>segmentBits]; len(segment) > 0 {
					null = ^segment[place&segmentMask>>6] >> (place & 63) & 1
				}
			}
			nulls |= null << (bit & 63)
		}
		valid, anyNull = append(valid, ^nulls), anyNull|nulls
	}
	if anyNull == 0 {
		return valid[:0]
	}
	return valid
}

// placesOf leaves a negative row as it is.
func (c *Column) placesOf(rows []int32) []int32 {
	if c.places == nil {
		return rows
	}
	places := slices.Clone(rows)
	for i, row := range rows {
		if row >= 0 {
			places[i] = c.places[row]
		}
	}
	return places
}

func gather[T any](dst []T, segments [][]T, rows []int32) []T {
	dst = Sized(dst, len(rows))
	for i, row := range rows {
		row = max(row, 0)
		dst[i] = segments[row>>segmentBits][row&segmentMask]
	}
	return dst
}

// gatherText takes a few rows at a time through three short loops, so that their cache misses overlap and the pages
// that one loop has found are still at hand for the next.
func (c *Column) gatherText(dst *vector.Vector, rows []int32) error {
	var found [128][]byte
	dst.Offsets = Sized(dst.Offsets, len(rows)+1)
	dst.Offsets[0] = 0
	for first := 0; first < len(rows); first += len(found) {
		values := found[:min(len(found), len(rows)-first)]
		starts, size := dst.Offsets[first:], len(dst.Data)
		for i, row := range rows[first:][:len(values)] {
			if values[i] = nil; row >= 0 {
				t, at := &c.texts[row>>segmentBits], row&segmentMask
				values[i] = t.data[t.offsets[at]:t.offsets[at+1]]
			}
			size += len(values[i])
			starts[i+1] = int32(size)
		}
		if size > math.MaxInt32 {
			return ErrTooLong
		}
		data := slices.Grow(dst.Data, size-len(dst.Data))[:size]
		for i, value := range values {
			if last := len(value) - 1; last >= 0 {
				data[starts[i]], data[int(starts[i])+last] = value[0], value[last]
			}
		}
		for i, value := range values {
			copy(data[starts[i]:], value)
		}
		dst.Data = data
	}
	return nil
}

// AppendTo adds the values of the given rows to dst, one by one. A negative row gives NULL.
func (c *Column) AppendTo(dst *vector.Vector, rows []int32) error {
	for _, row := range rows {
		if row < 0 {
			dst.AppendNull()
			continue
		}
		v, at := c.At(row)
		if err := Append(dst, v, identity[at:at+1]); err != nil {
			return err
		}
	}
	return nil
}
