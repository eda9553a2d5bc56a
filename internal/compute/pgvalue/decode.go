package pgvalue

import (
	"errors"
	"fmt"
	"math"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// Decoder appends a value that is in PostgreSQL's binary form.
type Decoder func(v *vector.Vector, data []byte) error

// DecoderFor returns the decoder of values of type t that the server sends as the given type. An expression's
// integers may come in any width.
func DecoderFor(t operators.Type, oid uint32) Decoder {
	switch {
	case t.IsInteger() && isInteger(oid):
		return decodeInteger
	case t.Kind == operators.KindList:
		return decodeArray
	case oid == OID(t), t.Kind == operators.KindText && OID(t) == OID(operators.Text) && oid == varcharOID:
		return decoders[t.Kind]
	default:
		return func(*vector.Vector, []byte) error {
			return fmt.Errorf("the server no longer gives %s; the table may have been altered", t)
		}
	}
}

func isInteger(oid uint32) bool {
	return oid == OID(operators.SmallInt) || oid == OID(operators.Integer) || oid == OID(operators.BigInt)
}

var decoders = [...]Decoder{
	operators.KindNull:        decodeBoolean,
	operators.KindBoolean:     decodeBoolean,
	operators.KindDecimal:     decodeNumeric,
	operators.KindNumeric:     decodeAnyNumeric,
	operators.KindReal:        decodeReal,
	operators.KindDouble:      decodeDouble,
	operators.KindText:        decodeText,
	operators.KindBytes:       decodeBytes,
	operators.KindDate:        decodeDate,
	operators.KindTimestamp:   decodeTimestamp,
	operators.KindTimestampTZ: decodeTimestamp,
	operators.KindTime:        decodeInteger,
	operators.KindInterval:    decodeInterval,
}

func decodeBoolean(v *vector.Vector, data []byte) error {
	v.AppendInt(int64(data[0]))
	return nil
}

func decodeInteger(v *vector.Vector, data []byte) error {
	switch len(data) {
	case 2:
		v.AppendInt(int64(int16(network.Uint16(data))))
	case 4:
		v.AppendInt(int64(int32(network.Uint32(data))))
	default:
		v.AppendInt(int64(network.Uint64(data)))
	}
	return nil
}

func decodeReal(v *vector.Vector, data []byte) error {
	v.AppendFloat(float64(math.Float32frombits(network.Uint32(data))))
	return nil
}

func decodeDouble(v *vector.Vector, data []byte) error {
	v.AppendFloat(math.Float64frombits(network.Uint64(data)))
	return nil
}

func decodeBytes(v *vector.Vector, data []byte) error {
	v.AppendBytes(data)
	return nil
}

func decodeDate(v *vector.Vector, data []byte) error {
	days := int32(network.Uint32(data))
	switch days {
	case math.MaxInt32:
		v.AppendInt(scalar.InfiniteDate)
	case math.MinInt32:
		v.AppendInt(-scalar.InfiniteDate)
	default:
		v.AppendInt(int64(days) + epochDays)
	}
	return nil
}

func decodeTimestamp(v *vector.Vector, data []byte) error {
	micros := int64(network.Uint64(data))
	switch {
	case micros == math.MaxInt64:
		v.AppendInt(scalar.InfiniteTimestamp)
	case micros == math.MinInt64:
		v.AppendInt(-scalar.InfiniteTimestamp)
	case micros >= math.MaxInt64-epochMicros:
		return errors.New("a timestamp past the year 294246 cannot be read")
	default:
		v.AppendInt(micros + epochMicros)
	}
	return nil
}

func decodeInterval(v *vector.Vector, data []byte) error {
	span := operators.Span{
		Micros: int64(network.Uint64(data)),
		Days:   int32(network.Uint32(data[8:])),
		Months: int32(network.Uint32(data[12:])),
	}
	if span.Micros == math.MaxInt64 || span.Micros == math.MinInt64 {
		return errors.New("an infinite interval cannot be read")
	}
	v.AppendSpan(span)
	return nil
}

func decodeArray(v *vector.Vector, data []byte) error {
	if network.Uint32(data) > 1 {
		return errors.New("an array of several dimensions cannot be read")
	}
	elements := v.Children[0]
	decode := DecoderFor(elements.Type, network.Uint32(data[8:]))
	for data = data[min(ArrayHeaderBytes, len(data)):]; len(data) > 0; {
		length := network.Uint32(data)
		if data = data[4:]; length == nullLength {
			elements.AppendNull()
			continue
		}
		if err := decode(elements, data[:length]); err != nil {
			return err
		}
		data = data[length:]
	}
	v.EndValue()
	return nil
}
