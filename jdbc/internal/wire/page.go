package wire

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// The encodings of a page's columns, besides 1, 2, 4 and 8, which are integers of so many bytes.
const (
	wideEncoding  = 16
	floatEncoding = 32
	bytesEncoding = 33
	nanosEncoding = 34 // eight bytes of nanoseconds, where the other encodings of a timestamp hold microseconds
)

var little = binary.LittleEndian

// AppendPage adds the frame of a binary page. The batch has no dictionary.
func AppendPage(dst []byte, page *vector.Batch) ([]byte, error) {
	return appendFrame(dst, func(dst []byte) ([]byte, error) {
		dst = little.AppendUint32(little.AppendUint32(dst, uint32(page.Len)), uint32(len(page.Columns)))
		for _, v := range page.Columns {
			dst = appendColumn(dst, flattened(v))
		}
		return dst, nil
	})
}

// appendNanos sends timestamps in microseconds if that drops no digit, since some clients know no other unit.
func appendNanos(dst []byte, v *vector.Vector) []byte {
	micros := make([]int64, v.Len)
	for i := range micros {
		var nanos int64
		micros[i], nanos = scalar.SplitNanos(v.Ints[i])
		if nanos != 0 && !v.IsNull(i) {
			return appendInts(appendHead(dst, nanosEncoding, v), v.Ints, 8)
		}
	}
	return appendInts(appendHead(dst, 8, v), micros, 8)
}

func appendColumn(dst []byte, v *vector.Vector) []byte {
	if v.Type.HasNanos() {
		return appendNanos(dst, v)
	}
	switch v.Layout {
	case vector.Wides:
		dst = appendHead(dst, wideEncoding, v)
		for _, wide := range v.Wides {
			dst = little.AppendUint64(little.AppendUint64(dst, wide.Lo), uint64(wide.Hi))
		}
	case vector.Floats:
		dst = appendHead(dst, floatEncoding, v)
		for _, value := range v.Floats {
			dst = little.AppendUint64(dst, math.Float64bits(value))
		}
	case vector.Strings:
		dst = appendHead(dst, bytesEncoding, v)
		for _, offset := range v.Offsets {
			dst = little.AppendUint32(dst, uint32(offset-v.Offsets[0]))
		}
		dst = append(dst, v.Data[v.Offsets[0]:v.Offsets[v.Len]]...)
	default:
		width := widthOf(v.Ints)
		dst = appendInts(appendHead(dst, byte(width), v), v.Ints, width)
	}
	return dst
}

func appendHead(dst []byte, encoding byte, v *vector.Vector) []byte {
	if !v.MayHaveNulls() {
		return append(dst, encoding, 0)
	}
	dst = append(dst, encoding, 1)
	for i := range (v.Len + 7) / 8 {
		dst = append(dst, byte(v.Valid[i/8]>>(i%8*8)))
	}
	return dst
}

// widthOf returns the fewest bytes, of 1, 2, 4 and 8, that hold each value.
func widthOf(values []int64) int {
	var magnitudes int64
	for _, value := range values {
		magnitudes |= value ^ value>>63
	}
	width := 1
	for width < 8 && magnitudes>>(8*width-1) != 0 {
		width *= 2
	}
	return width
}

// appendInts writes all eight bytes of each value, and lets the next overwrite those that are not wanted.
func appendInts(dst []byte, values []int64, width int) []byte {
	start, size := len(dst), width*len(values)
	dst = slices.Grow(dst, size+8)
	out := dst[start : start+size+8]
	for i, value := range values {
		little.PutUint64(out[i*width:], uint64(value))
	}
	return dst[:start+size]
}

var errBadPage = errors.New("a page is malformed")

// ReadPage replaces a batch's rows with those of a binary page. Its vectors have the types of the result's columns.
func ReadPage(frame []byte, batch *vector.Batch) error {
	r := pageReader(frame)
	head, ok := r.take(8)
	if !ok || len(batch.Columns) == 0 || int(little.Uint32(head[4:])) != len(batch.Columns) ||
		little.Uint32(head) > MaxFrame {
		return errBadPage
	}
	batch.Reset()
	batch.Len = int(little.Uint32(head))
	for _, v := range batch.Columns {
		if !r.column(v, batch.Len) {
			return errBadPage
		}
	}
	if len(r) > 0 {
		return errBadPage
	}
	return nil
}

// pageReader is the rest of a page.
type pageReader []byte

func (r *pageReader) take(n int) (taken []byte, ok bool) {
	if n < 0 || n > len(*r) {
		return nil, false
	}
	taken, *r = (*r)[:n], (*r)[n:]
	return taken, true
}

func (r *pageReader) column(v *vector.Vector, rows int) bool {
	head, ok := r.take(2)
	if !ok || head[1] > 1 {
		return false
	}
	bitmap, ok := r.take(int(head[1]) * ((rows + 7) / 8))
	for word := range slices.Chunk(bitmap, 8) {
		var padded [8]byte
		copy(padded[:], word)
		v.Valid = append(v.Valid, little.Uint64(padded[:]))
	}
	v.Len = rows
	switch encoding := int(head[0]); {
	case !ok:
		return false
	case encoding == bytesEncoding && v.Layout == vector.Strings:
		return r.strings(v)
	case encoding == floatEncoding && v.Layout == vector.Floats:
		return r.each(rows, 8, func(value []byte) {
			v.Floats = append(v.Floats, math.Float64frombits(little.Uint64(value)))
		})
	case encoding == wideEncoding && v.Type.Kind == operators.KindDecimal:
		v.Layout = vector.Wides
		return r.each(rows, encoding, func(value []byte) {
			v.Wides = append(v.Wides, operators.Int128{Lo: little.Uint64(value), Hi: int64(little.Uint64(value[8:]))})
		})
	case encoding == nanosEncoding && v.Type.HasNanos():
		return r.each(rows, 8, func(value []byte) { v.Ints = append(v.Ints, signed(value)) })
	case encoding == 8 && v.Type.HasNanos():
		return r.each(rows, 8, func(value []byte) {
			nanos, _ := scalar.JoinNanos(signed(value), 0) // the server split it
			v.Ints = append(v.Ints, nanos)
		})
	case v.Type.HasNanos():
		return false
	case slices.Contains([]int{1, 2, 4, 8}, encoding) && v.Layout == vector.Ints:
		return r.each(rows, encoding, func(value []byte) { v.Ints = append(v.Ints, signed(value)) })
	default:
		return false
	}
}

func (r *pageReader) each(count, width int, read func(value []byte)) bool {
	values, ok := r.take(count * width)
	for ; len(values) > 0; values = values[width:] {
		read(values[:width])
	}
	return ok
}

func signed(value []byte) int64 {
	switch len(value) {
	case 1:
		return int64(int8(value[0]))
	case 2:
		return int64(int16(little.Uint16(value)))
	case 4:
		return int64(int32(little.Uint32(value)))
	default:
		return int64(little.Uint64(value))
	}
}

func (r *pageReader) strings(v *vector.Vector) bool {
	v.Offsets = v.Offsets[:0]
	if !r.each(v.Len+1, 4, func(value []byte) { v.Offsets = append(v.Offsets, int32(little.Uint32(value))) }) {
		return false
	}
	data, ok := r.take(int(v.Offsets[v.Len]))
	v.Data = append(v.Data, data...)
	return ok && v.Offsets[0] == 0 && slices.IsSorted(v.Offsets)
}
