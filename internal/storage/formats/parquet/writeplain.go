package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/parquet-go/bitpack/unsafecast"
	"github.com/parquet-go/parquet-go/format"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// maxRangeBytes is the longest text that a footer gives as a chunk's least or greatest.
const maxRangeBytes = 1024

var errWriteNotUTF8 = errors.New("its text is not UTF-8; cast it to BYTES")

// appendPlain appends some values of v, none of them NULL, in the PLAIN encoding.
func appendPlain(dst []byte, physical format.Type, v *vector.Vector, s span) ([]byte, error) {
	switch {
	case physical == format.Boolean:
		return appendBits(dst, v.Ints[s.from:s.to]), nil
	case physical == format.Int64 && v.Layout == vector.Ints:
		return append(dst, unsafecast.Slice[byte](v.Ints[s.from:s.to])...), nil
	case physical == format.Double:
		return append(dst, unsafecast.Slice[byte](v.Floats[s.from:s.to])...), nil
	case physical == format.Float:
		for _, value := range v.Floats[s.from:s.to] {
			dst = binary.LittleEndian.AppendUint32(dst, math.Float32bits(float32(value)))
		}
	case physical == format.ByteArray:
		for i := s.from; i < s.to; i++ {
			dst = appendLengthPrefixed(dst, v.Bytes(i))
		}
	case v.Layout == vector.Strings: // of one width
		return append(dst, v.Data[v.Offsets[s.from]:v.Offsets[s.to]]...), nil
	case v.Layout == vector.Spans:
		return appendIntervals(dst, v.Spans[s.from:s.to])
	default:
		return appendDigits(dst, physical, v, s)
	}
	return dst, nil
}

func appendBits(dst []byte, values []int64) []byte {
	dst, bits := extend(dst, (len(values)+7)/8)
	clear(bits)
	for i, value := range values {
		bits[i>>3] |= byte(value) << (i & 7)
	}
	return dst
}

// appendDigits appends integers whose width differs between the vector and the file.
func appendDigits(dst []byte, physical format.Type, v *vector.Vector, s span) ([]byte, error) {
	for i := s.from; i < s.to; i++ {
		digits := v.Decimal(i)
		switch narrow, fits := digits.Narrow(); {
		case physical == format.FixedLenByteArray:
			dst = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(dst, uint64(digits.Hi)), digits.Lo)
		case fits && physical == format.Int64:
			dst = binary.LittleEndian.AppendUint64(dst, uint64(narrow))
		case fits && narrow == int64(int32(narrow)):
			dst = binary.LittleEndian.AppendUint32(dst, uint32(narrow))
		default:
			return dst, fmt.Errorf("%s is out of range for %s", operators.FormatValue(v.Type, v.Value(i)), v.Type)
		}
	}
	return dst, nil
}

func appendIntervals(dst []byte, values []operators.Span) ([]byte, error) {
	for _, value := range values {
		millis := value.Micros / 1000
		if value.Months < 0 || value.Days < 0 || value.Micros != int64(uint32(millis))*1000 {
			return dst, fmt.Errorf("the interval %s does not fit Parquet's, which has no negative parts, and up to "+
				"1193 hours in whole milliseconds; cast it to TEXT", operators.FormatValue(operators.Interval, value))
		}
		for _, part := range [...]uint32{uint32(value.Months), uint32(value.Days), uint32(millis)} {
			dst = binary.LittleEndian.AppendUint32(dst, part)
		}
	}
	return dst, nil
}

// setRange gives a chunk's statistics the least and the greatest of v, which has no NULLs.
func setRange(stats *format.Statistics, physical format.Type, v *vector.Vector) error {
	ends := vector.New(v.Type)
	if v.Len == 0 || !appendEnds(ends, v) {
		return nil
	}
	for i, stored := range [...]*[]byte{&stats.MinValue, &stats.MaxValue} {
		plain, err := appendPlain(nil, physical, ends, span{i, i + 1})
		if err != nil {
			return err
		}
		*stored = plain
		if physical == format.ByteArray {
			*stored = plain[lengthBytes:]
		}
	}
	return nil
}

// appendEnds appends the least and the greatest of v to ends, and reports whether a footer should have them.
func appendEnds(ends, v *vector.Vector) bool {
	switch v.Layout {
	case vector.Ints:
		ends.AppendInt(slices.Min(v.Ints))
		ends.AppendInt(slices.Max(v.Ints))
	case vector.Wides:
		ends.AppendDecimal(slices.MinFunc(v.Wides, operators.Int128.Cmp))
		ends.AppendDecimal(slices.MaxFunc(v.Wides, operators.Int128.Cmp))
	case vector.Floats:
		least, greatest := slices.Min(v.Floats), slices.Max(v.Floats)
		if least == 0 { // the format asks for a range that covers both zeros
			least = math.Copysign(0, -1)
		}
		if greatest == 0 {
			greatest = 0
		}
		ends.AppendFloat(least)
		ends.AppendFloat(greatest)
		return !math.IsNaN(least) // readers disagree on whether a range speaks for NaN
	case vector.Strings:
		least, greatest := v.Bytes(0), v.Bytes(0)
		for i := range v.Len {
			if text := v.Bytes(i); bytes.Compare(text, least) < 0 {
				least = text
			} else if bytes.Compare(text, greatest) > 0 {
				greatest = text
			}
		}
		ends.AppendBytes(least)
		ends.AppendBytes(greatest)
		return max(len(least), len(greatest)) <= maxRangeBytes
	default:
		return false
	}
	return true
}
