package store

import (
	"github.com/wayang/wayang/internal/compute/pieces"
	"github.com/wayang/wayang/platforms/vector"
)

// Column is one column of a [Table].
type Column struct {
	segments []*vector.Vector
	places   []int32 // as in the table
	widest   int64   // the bytes of the largest value
	Filled   int64   // the bytes of all the values
	Nulls    bool    // whether any value may be NULL
	Wide     bool    // whether any segment has the Wides layout

	// The segments' values again, close together, since in a large table each Vector would cost a cache miss too.
	ints   [][]int64
	floats [][]float64
	texts  []texts
	valid  []vector.Bitmap
}

type texts struct {
	offsets []int32
	data    []byte
}

func (c *Column) place(row int32) int32 {
	if c.places != nil {
		return c.places[row]
	}
	return row
}

// At returns the vector that holds a row's value, and the position there.
func (c *Column) At(row int32) (*vector.Vector, int) {
	row = c.place(row)
	return c.segments[row>>segmentBits], int(row & segmentMask)
}

// IsNull reports whether a row's value is NULL.
func (c *Column) IsNull(row int32) bool {
	if !c.Nulls {
		return false
	}
	v, at := c.At(row)
	return v.IsNull(at)
}

// Size returns at least the bytes that a copy of the given rows' values would take. A negative row is NULL.
func (c *Column) Size(rows []int32) int64 {
	const narrow = 128 // up to here the bound is close enough, and saves a cache miss for each row
	if c.widest <= narrow {
		return c.widest * int64(len(rows))
	}
	return c.ExactSize(rows)
}

// ExactSize is [Column.Size] without a margin.
func (c *Column) ExactSize(rows []int32) int64 {
	var size int64
	for _, row := range rows {
		if row >= 0 {
			v, at := c.At(row)
			size += v.RangeSize(at, at+1)
		}
	}
	return size
}

// Widest returns the bytes of the largest value.
func (c *Column) Widest() int64 { return c.widest }

// note comes after each change to the last segment, whose values are new from the given position on.
func (c *Column) note(from int) {
	last := len(c.segments) - 1
	v := c.segments[last]
	c.valid = append(c.valid[:last], v.Valid)
	switch v.Layout {
	case vector.Ints:
		c.ints = append(Extended(c.ints, last)[:last], v.Ints)
	case vector.Floats:
		c.floats = append(c.floats[:last], v.Floats)
	case vector.Strings:
		c.texts = append(c.texts[:last], texts{v.Offsets, v.Data})
	}
	if v.Len > from && v.Layout != vector.Objects {
		c.widest = max(c.widest, pieces.Widest(v, from, v.Len))
		c.Filled += v.RangeSize(from, v.Len)
	}
	c.Nulls = c.Nulls || v.MayHaveNulls()
	c.Wide = c.Wide || v.Layout == vector.Wides
}
