package parquet

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"math"
	"slices"
	"unsafe"

	"github.com/parquet-go/bitpack/unsafecast"

	"github.com/wayang/wayang/internal/base/simd"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// plainDecoder appends n values in the PLAIN encoding to v, and returns the bytes after them.
type plainDecoder func(v *vector.Vector, src []byte, n int) (rest []byte, err error)

const (
	lengthBytes   = 4 // before a byte array, and before the levels of a page
	intervalBytes = 12
	decimalBytes  = 16
)

var (
	errShortPage     = corrupt("a page has fewer values than it declares")
	errTooLarge      = errors.New("a batch of rows holds more than 2 GiB of text")
	errTimeRange     = errors.New("a timestamp is out of range")
	errDecimalDigits = corrupt("a decimal has more digits than its type")
)

// extend returns s with n more elements, and those elements.
func extend[T any](s []T, n int) (all, added []T) {
	all = slices.Grow(s, n)[:len(s)+n]
	return all, all[len(s):]
}

// view returns the first n values of src without a copy. Parquet's byte order is that of the processor.
func view[T any](src []byte, n int) (values []T, rest []byte, err error) {
	var zero T
	size := n * int(unsafe.Sizeof(zero))
	if size > len(src) {
		return nil, nil, errShortPage
	}
	return unsafecast.Slice[T](src[:size:size]), src[size:], nil
}

func appendConverted[To, From int32 | uint32 | int64 | float32 | float64](dst []To, src []From) []To {
	dst, out := extend(dst, len(src))
	out = out[:len(src)]
	for i, value := range src {
		out[i] = To(value)
	}
	return dst
}

func decodeInts[T int32 | uint32](v *vector.Vector, src []byte, n int) ([]byte, error) {
	values, rest, err := view[T](src, n)
	if signed, ok := any(values).([]int32); ok {
		var added []int64
		v.Ints, added = extend(v.Ints, len(signed))
		simd.Widen(added, signed)
	} else {
		v.Ints = appendConverted(v.Ints, values)
	}
	v.Advance(len(values))
	return rest, err
}

func decodeInt64s(v *vector.Vector, src []byte, n int) ([]byte, error) {
	values, rest, err := view[int64](src, n)
	v.Ints = append(v.Ints, values...)
	v.Advance(len(values))
	return rest, err
}

func decodeFloats[T float32 | float64](v *vector.Vector, src []byte, n int) ([]byte, error) {
	values, rest, err := view[T](src, n)
	v.Floats = appendConverted(v.Floats, values)
	v.Advance(len(values))
	return rest, err
}

// cutLengthPrefixed splits src after the bytes that its first four count.
func cutLengthPrefixed(src []byte) (value, rest []byte, ok bool) {
	if len(src) < lengthBytes {
		return nil, nil, false
	}
	end := lengthBytes + uint64(binary.LittleEndian.Uint32(src))
	if end > uint64(len(src)) {
		return nil, nil, false
	}
	return src[lengthBytes:end], src[end:], true
}

// countByteArrays returns how many whole values with lengths start src, up to the given number, and where they end.
func countByteArrays(src []byte, most int) (count, end int) {
	for ; count < most && end+lengthBytes <= len(src); count++ {
		size := binary.LittleEndian.Uint32(src[end : end+lengthBytes])
		if uint(size) > uint(len(src)-end-lengthBytes) {
			break
		}
		end += lengthBytes + int(size)
	}
	return count, end
}

func decodeByteArrays(v *vector.Vector, src []byte, n int) ([]byte, error) {
	// A short value is moved as a whole block, which is several times cheaper than a call to copy it exactly.
	type block [64]byte
	if n > len(src)/lengthBytes {
		return nil, errShortPage
	}
	offsets, ends := extend(v.Offsets, n)
	data, at := v.Data, 0
	for i := range ends {
		if at+lengthBytes > len(src) {
			return nil, errShortPage
		}
		size := int(binary.LittleEndian.Uint32(src[at:]))
		at += lengthBytes
		switch start := len(data); {
		case uint(size) <= uint(len(block{})) && len(src)-at >= len(block{}) && cap(data)-start >= len(block{}):
			moved := *(*block)(src[at:])
			*(*block)(data[start:cap(data)]) = moved
			data = data[:start+size]
		case uint(size) <= uint(len(src)-at):
			data = append(data, src[at:at+size]...)
		default:
			return nil, errShortPage
		}
		at += size
		ends[i] = int32(len(data))
	}
	v.Data, v.Offsets = data, offsets
	v.Advance(n)
	return src[at:], nil
}

// eachValue decodes values of the given width, or with lengths if that is zero, one by one.
func eachValue(width int, add func(v *vector.Vector, value []byte) error) plainDecoder {
	return func(v *vector.Vector, src []byte, n int) ([]byte, error) {
		for range n {
			var value []byte
			ok := width <= len(src)
			if width == 0 {
				value, src, ok = cutLengthPrefixed(src)
			} else if ok {
				value, src = src[:width], src[width:]
			}
			if !ok {
				return nil, errShortPage
			}
			if err := add(v, value); err != nil {
				return nil, err
			}
		}
		return src, nil
	}
}

func refuseValues(*vector.Vector, []byte, int) ([]byte, error) {
	return nil, corrupt("a column of NULLs holds a value")
}

func appendBytes(v *vector.Vector, value []byte) error {
	v.AppendBytes(value)
	return nil
}

func appendUint64(v *vector.Vector, value []byte) error {
	v.AppendDecimal(operators.Int128{Lo: binary.LittleEndian.Uint64(value)})
	return nil
}

// decodeDecimals reads big-endian decimals. Arrow stores even small ones so, which makes those worth a loop of
// their own.
func decodeDecimals(width int) plainDecoder {
	general := eachValue(width, appendDecimal)
	if width == 0 || width > 8 {
		return general
	}
	return func(v *vector.Vector, src []byte, n int) ([]byte, error) {
		if n*width > len(src) || n*width+8 > cap(src) {
			return general(v, src, n)
		}
		var out []int64
		v.Ints, out = extend(v.Ints, n)
		unused := uint(64-8*width) & 63
		for i := range out {
			out[i] = int64(binary.BigEndian.Uint64(src[i*width:i*width+8])) >> unused
		}
		v.Advance(n)
		return src[n*width:], nil
	}
}

func appendDecimal(v *vector.Vector, value []byte) error {
	var sign byte
	if len(value) > 0 {
		sign = byte(int8(value[0]) >> 7)
	}
	for ; len(value) > decimalBytes; value = value[1:] {
		if value[0] != sign || (value[1]^sign)&0x80 != 0 {
			return errDecimalDigits
		}
	}
	var full [decimalBytes]byte
	for i := range decimalBytes - len(value) {
		full[i] = sign
	}
	copy(full[decimalBytes-len(value):], value)
	high, low := binary.BigEndian.Uint64(full[:]), binary.BigEndian.Uint64(full[8:])
	v.AppendDecimal(operators.Int128{Hi: int64(high), Lo: low})
	return nil
}

func appendInterval(v *vector.Vector, value []byte) error {
	v.AppendSpan(operators.Span{
		Months: int32(binary.LittleEndian.Uint32(value)),
		Days:   int32(binary.LittleEndian.Uint32(value[4:])),
		Micros: int64(binary.LittleEndian.Uint32(value[8:])) * 1000,
	})
	return nil
}

func appendUUID(v *vector.Vector, value []byte) error {
	for _, size := range [...]int{4, 2, 2, 2} {
		v.Data, value = append(hex.AppendEncode(v.Data, value[:size]), '-'), value[size:]
	}
	v.Data = hex.AppendEncode(v.Data, value)
	v.EndValue()
	return nil
}

func appendFloat16(v *vector.Vector, value []byte) error {
	bits := binary.LittleEndian.Uint16(value)
	exponent, fraction := int(bits>>10&0x1f), float64(bits&0x3ff)
	var f float64
	switch {
	case exponent == 0:
		f = math.Ldexp(fraction, -24)
	case exponent < 0x1f:
		f = math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		f = math.Inf(1)
	default:
		f = math.NaN()
	}
	v.AppendFloat(math.Copysign(f, float64(int16(bits))))
	return nil
}
