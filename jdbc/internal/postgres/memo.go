package postgres

import (
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// memoized returns a writer that copies the bytes of values that it has written lately, if the type is one whose values
// are slow to write and often repeat. The writer is not safe for concurrent use.
func memoized(t operators.Type, write writer) writer {
	const (
		entries     = 4096 // enough for the days of ten years
		shortResult = 1024 // values, which do not repay a table
	)
	if t.Kind != operators.KindDate && t.Kind != operators.KindDecimal {
		return write
	}
	type entry struct {
		value  int64
		length uint8 // zero if the entry is empty
		bytes  [23]byte
	}
	var table *[entries]entry
	written := 0
	return func(dst []byte, v *vector.Vector, i int) ([]byte, error) {
		if table == nil || v.Layout != vector.Ints {
			written++
			if written == shortResult {
				table = new([entries]entry)
			}
			return write(dst, v, i)
		}
		value, start := v.Ints[i], len(dst)
		e := &table[value&(entries-1)]
		if e.value == value && e.length > 0 {
			return append(dst, e.bytes[:]...)[:start+int(e.length)], nil // a copy of a fixed size needs no call
		}
		dst, err := write(dst, v, i)
		if err == nil && len(dst)-start <= len(e.bytes) {
			e.value, e.length = value, uint8(copy(e.bytes[:], dst[start:]))
		}
		return dst, err
	}
}
