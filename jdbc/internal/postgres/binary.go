package postgres

import (
	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/internal/compute/pgvalue"
	"github.com/wayang/wayang/internal/storage/formats/cell"
	"github.com/wayang/wayang/jdbc/internal/core"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// binaryWriter writes the very bytes that PostgreSQL sends. Its own input takes other spellings, but drivers need not.
func binaryWriter(t operators.Type) writer {
	switch {
	case isArray(t):
		return arrayBinaryWriter(t.Element())
	case t.IsNested():
		return infallible(cell.JSONWriter(t))
	case t.Kind == operators.KindDecimal, t.Kind == operators.KindNumeric:
		return appendNumeric
	case t.HasNanos():
		return appendNanos
	case t.IsOID():
		return appendOID
	case t.Alias() == operators.Letter.Alias():
		return appendLetter
	default:
		return pgvalue.AppendValue
	}
}

func appendOID(dst []byte, v *vector.Vector, i int) ([]byte, error) {
	return network.AppendUint32(dst, uint32(v.Ints[i])), nil
}

// appendLetter writes a "char", which is always one byte.
func appendLetter(dst []byte, v *vector.Vector, i int) ([]byte, error) {
	if letter := v.Bytes(i); len(letter) > 0 {
		return append(dst, letter[0]), nil
	}
	return append(dst, 0), nil
}

func appendNumeric(dst []byte, v *vector.Vector, i int) ([]byte, error) {
	start := len(dst)
	dst, err := pgvalue.AppendValue(dst, v, i)
	return dst[:start+len(pgvalue.TrimNumeric(dst[start:]))], err
}

// appendNanos refuses to drop digits.
func appendNanos(dst []byte, v *vector.Vector, i int) ([]byte, error) {
	micros, nanos := scalar.SplitNanos(v.Ints[i])
	if nanos != 0 {
		const message = "the binary form of a timestamp cannot hold the nanoseconds of %s; " +
			"cast the column to TIMESTAMP or TEXT, or have the driver ask for text"
		return dst, core.Errorf(scalar.ErrTimeOutOfRange.SQLState, message, operators.FormatValue(v.Type, v.Ints[i]))
	}
	return pgvalue.AppendTimestamp(dst, micros), nil
}

func arrayBinaryWriter(of operators.Type) writer {
	const lowerBound = 1
	element, oid := binaryWriter(of), pgvalue.TypeOf(of).OID
	return func(dst []byte, v *vector.Vector, i int) (_ []byte, err error) {
		first, end := int(v.Offsets[i]), int(v.Offsets[i+1])
		dimensions, hasNulls := uint32(min(end-first, 1)), uint32(0)
		for j := first; j < end; j++ {
			if isNull(v.Children[0], j) {
				hasNulls = 1
			}
		}
		header := []uint32{dimensions, hasNulls, oid, uint32(end - first), lowerBound}
		for _, word := range header[:3+2*dimensions] {
			dst = network.AppendUint32(dst, word)
		}
		for j := first; j < end && err == nil; j++ {
			dst, err = appendCounted(dst, element, v.Children[0], j)
		}
		return dst, err
	}
}
