// Package pieces cuts an operator's work on many rows into pieces whose results are bounded in bytes, and between
// which it can be cancelled.
//
// An operator that can tell the size of its results beforehand asks [Fit]. One that finds out only while it computes
// them, such as an expression, runs under a [Cutter].
package pieces

import (
	"errors"

	"github.com/wayang/wayang/platforms/vector"
)

// MaxBytes is the most that a piece of several rows may take. It is a few times [vector.BatchBytes], so that a batch
// which its producer has bounded is seldom cut again.
const MaxBytes = 4 * vector.BatchBytes

// ErrTooLarge is how a computation tells its [Cutter] that a piece of several rows has passed [MaxBytes].
var ErrTooLarge = errors.New("a piece of a batch is too large")

// Cutter learns how many rows to compute at a time. The zero value starts with all of them.
type Cutter struct {
	rows int // 0 while every piece has been small
}

// Each calls compute for consecutive ranges that cover n rows, and use after each call that succeeds. Compute returns
// the bytes that it made. If it returns [ErrTooLarge], it is called again for fewer of the same rows.
func (c *Cutter) Each(n int, compute func(from, to int) (bytes int64, err error), use func() error) error {
	for from := 0; from < n; {
		count := n - from
		if c.rows > 0 {
			count = min(count, c.rows)
		}
		bytes, err := compute(from, from+count)
		if count > 1 && errors.Is(err, ErrTooLarge) {
			c.rows = max(count/4, 1)
			continue
		}
		if err != nil {
			return err
		}
		err = use()
		if err != nil {
			return err
		}
		c.learn(count, bytes)
		from += count
	}
	return nil
}

// learn aims the next piece at half the limit. Pieces grow by doubling, since one small row says little about the next.
func (c *Cutter) learn(count int, bytes int64) {
	const target = MaxBytes / 2
	switch {
	case bytes > target:
		c.rows = max(int(int64(count)*target/bytes), 1)
	case count == c.rows && bytes < target/2:
		c.rows *= 2
	}
}

// Fit returns how many of n rows to take for a batch: at least 1, unless n is 0. Size gives the bytes of the first
// rows, or an upper bound.
func Fit(n int, size func(rows int) int64) int {
	n = min(n, vector.BatchRows)
	for n > 1 {
		bytes := size(n)
		if bytes <= vector.BatchBytes {
			break
		}
		inProportion := int(int64(n) * vector.BatchBytes / bytes)
		n = max(min(inProportion, n*3/4), 1)
	}
	return n
}

// Size returns the bytes that a copy of the given values of v would take. They may repeat.
func Size(v *vector.Vector, rows []int32) int64 {
	const offsetSize = 4
	var size int64
	switch v.Layout {
	case vector.Strings:
		for _, row := range rows {
			size += offsetSize + int64(v.Offsets[row+1]-v.Offsets[row])
		}
	case vector.Dictionary:
		offsets := v.Dict.Offsets
		for _, row := range rows {
			code := v.Codes[row]
			size += offsetSize + int64(offsets[code+1]-offsets[code])
		}
	case vector.Structs:
		for _, member := range v.Children {
			size += Size(member, rows)
		}
	case vector.Lists:
		for _, row := range rows {
			size += v.RangeSize(int(row), int(row)+1)
		}
	case vector.Objects: // a copy shares what the values refer to
	default:
		size = v.RangeSize(0, len(rows))
	}
	return size
}

// Varies reports whether the values in a layout differ in size.
func Varies(layout vector.Layout) bool { return layout >= vector.Strings && layout <= vector.Structs }

// Widest returns the bytes of the largest of v's values from up to to.
func Widest(v *vector.Vector, from, to int) int64 {
	if v.Layout == vector.Strings {
		var longest int32
		for i := from; i < to; i++ {
			longest = max(longest, v.Offsets[i+1]-v.Offsets[i])
		}
		return int64(longest) + 4
	}
	if !Varies(v.Layout) {
		return Size(v, []int32{0})
	}
	var widest int64
	for i := from; i < to; i++ {
		widest = max(widest, v.RangeSize(i, i+1))
	}
	return widest
}
