package pgvalue

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// PostgreSQL counts from 2000-01-01.
const (
	epochDays   = 10957
	epochMicros = epochDays * scalar.MicrosPerDay
)

const nullLength = math.MaxUint32

// ArrayHeaderBytes is the length of what [AppendArrayHeader] writes.
const ArrayHeaderBytes = 20

var network = binary.BigEndian

// AppendField writes value i after its length, as a row or an array holds it.
func AppendField(dst []byte, v *vector.Vector, i int) ([]byte, error) {
	dst = network.AppendUint32(dst, nullLength)
	if v.IsNull(i) || v.Type.Kind == operators.KindNull {
		return dst, nil
	}
	start := len(dst)
	dst, err := AppendValue(dst, v, i)
	network.PutUint32(dst[start-4:], uint32(len(dst)-start))
	return dst, err
}

// AppendFields is [AppendField] for the values from from up to to.
func AppendFields(dst []byte, v *vector.Vector, from, to int) (_ []byte, err error) {
	for i := from; i < to && err == nil; i++ {
		dst, err = AppendField(dst, v, i)
	}
	return dst, err
}

// AppendValue writes the binary form of value i, which is not NULL.
func AppendValue(dst []byte, v *vector.Vector, i int) ([]byte, error) {
	switch v.Type.Kind {
	case operators.KindBoolean:
		return append(dst, byte(v.Ints[i])), nil
	case operators.KindSmallInt:
		return network.AppendUint16(dst, uint16(v.Ints[i])), nil
	case operators.KindInteger:
		return network.AppendUint32(dst, uint32(v.Ints[i])), nil
	case operators.KindBigInt, operators.KindTime:
		return network.AppendUint64(dst, uint64(v.Ints[i])), nil
	case operators.KindDecimal:
		return appendNumeric(dst, v.Decimal(i), int(v.Type.Scale)), nil
	case operators.KindNumeric:
		return appendAnyNumeric(dst, v.Text(i)), nil
	case operators.KindReal:
		return network.AppendUint32(dst, math.Float32bits(float32(v.Floats[i]))), nil
	case operators.KindDouble:
		return network.AppendUint64(dst, math.Float64bits(v.Floats[i])), nil
	case operators.KindText:
		return appendText(dst, v.Type, v.Bytes(i))
	case operators.KindBytes:
		return append(dst, v.Bytes(i)...), nil
	case operators.KindDate:
		if scalar.IsInfiniteDate(v.Ints[i]) { // the server's -infinity is one less than ours
			return network.AppendUint32(dst, uint32(math.MaxInt32^v.Ints[i]>>63)), nil
		}
		if days := v.Ints[i] - epochDays; days > math.MinInt32 && days < math.MaxInt32 {
			return network.AppendUint32(dst, uint32(days)), nil
		}
	case operators.KindTimestamp, operators.KindTimestampTZ:
		if v.Ints[i] > math.MinInt64+epochMicros || scalar.IsInfiniteTimestamp(v.Ints[i]) {
			return AppendTimestamp(dst, v.Ints[i]), nil
		}
	case operators.KindInterval:
		span := v.Spans[i]
		dst = network.AppendUint32(network.AppendUint64(dst, uint64(span.Micros)), uint32(span.Days))
		return network.AppendUint32(dst, uint32(span.Months)), nil
	case operators.KindList:
		from, to := int(v.Offsets[i]), int(v.Offsets[i+1])
		return AppendFields(AppendArrayHeader(dst, v.Type.Element(), to-from), v.Children[0], from, to)
	}
	return dst, fmt.Errorf("PostgreSQL cannot hold this %s", v.Type)
}

// AppendTimestamp writes a timestamp that is infinite or within PostgreSQL's range.
func AppendTimestamp(dst []byte, micros int64) []byte {
	if scalar.IsInfiniteTimestamp(micros) {
		return network.AppendUint64(dst, uint64(math.MaxInt64^micros>>63))
	}
	return network.AppendUint64(dst, uint64(micros-epochMicros))
}

// AppendArrayHeader writes what comes before the elements of an array of one dimension.
func AppendArrayHeader(dst []byte, element operators.Type, length int) []byte {
	const dimensions, flags, lowerBound = 1, 0, 1
	for _, word := range [...]uint32{dimensions, flags, OID(element), uint32(length), lowerBound} {
		dst = network.AppendUint32(dst, word)
	}
	return dst
}
