package store

import (
	"errors"
	"math"
	"slices"

	"github.com/wayang/wayang/internal/compute/pieces"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// ErrTooLong is the error for values that one vector cannot hold.
var ErrTooLong = errors.New("a value is too long: it would take 2 GiB or more")

var identity = Span(nil, 0, 4*vector.BatchRows)

// All returns the rows from 0 up to n. The caller must not change them.
func All(n int) []int32 {
	if n <= len(identity) {
		return identity[:n:n]
	}
	return Span(nil, 0, n)
}

// Selected spells out a selection of a batch's rows, in which nil stands for all.
func Selected(b *vector.Batch, rows []int32) []int32 {
	if rows == nil {
		return All(b.Len)
	}
	return rows
}

// Count returns the number of rows in a selection.
func Count(b *vector.Batch, rows []int32) int {
	if rows == nil {
		return b.Len
	}
	return len(rows)
}

// Span returns s holding the rows from up to to.
func Span(s []int32, from, to int) []int32 {
	s = Sized(s, to-from)
	for i := range s {
		s[i] = int32(from + i)
	}
	return s
}

// Sized returns s with length n and any contents.
func Sized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// Extended returns s with zeros added up to length n. It doubles, where append would copy a long slice many times.
func Extended[T any](s []T, n int) []T {
	if n > cap(s) {
		return append(make([]T, 0, max(n, 2*cap(s))), s...)[:n]
	}
	if n > len(s) {
		clear(s[len(s):n])
		return s[:n]
	}
	return s
}

// Types returns the types of the columns.
func Types(columns []operators.Column) []operators.Type {
	types := make([]operators.Type, len(columns))
	for i, c := range columns {
		types[i] = c.Type
	}
	return types
}

// NewBatch returns an empty batch with a vector of each type.
func NewBatch(types []operators.Type) *vector.Batch {
	b := &vector.Batch{Columns: make([]*vector.Vector, len(types))}
	for i, t := range types {
		b.Columns[i] = vector.New(t)
	}
	return b
}

// NewBatchLike returns an empty batch with the types of another.
func NewBatchLike(model *vector.Batch) *vector.Batch {
	b := &vector.Batch{Columns: make([]*vector.Vector, len(model.Columns))}
	for i, v := range model.Columns {
		b.Columns[i] = vector.New(v.Type)
	}
	return b
}

// Take replaces the values of dst with the given ones of src. Dictionary codes stay codes.
func Take(dst, src *vector.Vector, rows []int32) error {
	dst.Reset()
	if src.Layout != vector.Dictionary {
		return Append(dst, src, rows)
	}
	dst.Layout, dst.Dict, dst.Len = vector.Dictionary, src.Dict, len(rows)
	dst.Codes = Sized(dst.Codes, len(rows))
	for i, row := range rows {
		dst.Codes[i] = src.Codes[row]
	}
	dst.CopyNulls(0, src, rows)
	return nil
}

// TakeBatch is [Take] for each column.
func TakeBatch(dst, src *vector.Batch, rows []int32) error {
	dst.Len = len(rows)
	for i, v := range dst.Columns {
		if err := Take(v, src.Columns[i], rows); err != nil {
			return err
		}
	}
	return nil
}

// Append is [vector.Vector.AppendRows], except that it refuses to overfill dst.
func Append(dst, src *vector.Vector, rows []int32) error {
	switch dst.Layout {
	case vector.Strings:
		size := int(pieces.Size(src, rows)) - 4*len(rows) // without the offsets
		if len(dst.Data)+size > math.MaxInt32 {
			return ErrTooLong
		}
		dst.Data, dst.Offsets = slices.Grow(dst.Data, size), slices.Grow(dst.Offsets, len(rows))
	case vector.Lists, vector.Structs:
		if dst.RangeSize(0, dst.Len)+pieces.Size(src, rows) <= math.MaxInt32 {
			break
		}
		for i := range rows {
			if dst.AppendRows(src, rows[i:i+1]); Overfull(dst) {
				return ErrTooLong
			}
		}
		return nil
	}
	dst.AppendRows(src, rows)
	return nil
}

// Overfull reports whether v has outgrown its offsets.
func Overfull(v *vector.Vector) bool {
	return len(v.Data) > math.MaxInt32 || v.Len > math.MaxInt32 || slices.ContainsFunc(v.Children, Overfull)
}

// Fit returns how many of the given rows of some columns make one batch. The rows may repeat.
func Fit(columns []*vector.Vector, rows []int32) int {
	return pieces.Fit(len(rows), func(n int) int64 {
		var size int64
		for _, v := range columns {
			size += pieces.Size(v, rows[:n])
		}
		return size
	})
}
