package iceberg

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"

	"github.com/google/uuid"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
)

const int128Bytes = 16

func isUUID(t operators.Type) bool { return t.Subtype == operators.SubtypeUUID }

func is32Bits(t operators.Type) bool {
	return t.Kind == operators.KindInteger || t.Kind == operators.KindDate || t.Kind == operators.KindReal
}

// encodeValue returns a value that is not NULL in the binary form of bounds.
func encodeValue(t operators.Type, value operators.Value) []byte {
	switch value := value.(type) {
	case bool:
		if value {
			return []byte{1}
		}
		return []byte{0}
	case int64:
		if is32Bits(t) {
			return binary.LittleEndian.AppendUint32(nil, uint32(value))
		}
		return binary.LittleEndian.AppendUint64(nil, uint64(value))
	case float64:
		if is32Bits(t) {
			return binary.LittleEndian.AppendUint32(nil, math.Float32bits(float32(value)))
		}
		return binary.LittleEndian.AppendUint64(nil, math.Float64bits(value))
	case operators.Int128:
		return shortestDigits(value)
	case string:
		if isUUID(t) {
			id, _ := uuid.Parse(value) // a value of this type is well formed
			return id[:]
		}
		return []byte(value)
	default:
		return nil
	}
}

// shortestDigits returns a decimal's digits in big-endian two's complement, in as few bytes as hold them.
func shortestDigits(digits operators.Int128) []byte {
	data := binary.BigEndian.AppendUint64(make([]byte, 0, int128Bytes), uint64(digits.Hi))
	data = binary.BigEndian.AppendUint64(data, digits.Lo)
	for len(data) > 1 && data[0] == signOf(data[1]) {
		data = data[1:]
	}
	return data
}

// signOf returns the byte that extends a number whose first byte is given.
func signOf(first byte) byte { return byte(int8(first) >> 7) }

// extendSign returns a big-endian number in more bytes.
func extendSign(data []byte, size int) []byte {
	return append(bytes.Repeat([]byte{signOf(data[0])}, size-len(data)), data...)
}

// decodeValue reads the binary form of a value, which was written for type t or for one that was promoted to it.
// It returns nil if the bytes are no such value.
func decodeValue(t operators.Type, data string) operators.Value {
	switch t.Kind {
	case operators.KindBoolean:
		if len(data) == 1 {
			return data[0] != 0
		}
	case operators.KindDecimal:
		if len(data) >= 1 && len(data) <= int128Bytes {
			wide := extendSign([]byte(data), int128Bytes)
			return operators.Int128{Hi: int64(binary.BigEndian.Uint64(wide)), Lo: binary.BigEndian.Uint64(wide[8:])}
		}
	case operators.KindText, operators.KindBytes:
		if !isUUID(t) {
			return data
		}
		id, err := uuid.FromBytes([]byte(data))
		if err == nil {
			return id.String()
		}
	default:
		return decodeNumber(t, []byte(data))
	}
	return nil
}

func decodeNumber(t operators.Type, data []byte) operators.Value {
	switch {
	case len(data) == 4 && t.IsFloat():
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(data)))
	case len(data) == 8 && t.IsFloat():
		return math.Float64frombits(binary.LittleEndian.Uint64(data))
	case len(data) == 4:
		return promoteInt(t, int32(binary.LittleEndian.Uint32(data)))
	case len(data) == 8 && isCounted(t):
		return int64(binary.LittleEndian.Uint64(data))
	default:
		return nil
	}
}

// isCounted reports whether a type's values are held as an int64.
func isCounted(t operators.Type) bool {
	return t.IsInteger() || t.IsTime() || t.Kind == operators.KindTime
}

// promoteInt returns an int or a date as a value of the type that it has been promoted to, or nil if it is none.
func promoteInt(t operators.Type, n int32) operators.Value {
	switch {
	case t.IsInteger() || t.Kind == operators.KindDate:
		return int64(n)
	case t.IsTimestamp():
		midnight, fits := scalar.Mul64(int64(n), unitsPerDay(t)).Narrow()
		if fits {
			return midnight
		}
	}
	return nil
}

// unitsPerDay returns what a day adds to a date or a timestamp.
func unitsPerDay(t operators.Type) int64 {
	switch {
	case t.Kind == operators.KindDate:
		return 1
	case t.HasNanos():
		return scalar.MicrosPerDay * scalar.NanosPerMicro
	default:
		return scalar.MicrosPerDay
	}
}

// decodeBound is [decodeValue] for a bound. It gives nil for those that some writers get wrong: a NaN, and a UUID,
// which Java orders as two signed numbers.
func decodeBound(t operators.Type, data string) operators.Value {
	value := decodeValue(t, data)
	if isNaN(value) || isUUID(t) {
		return nil
	}
	return value
}

func isNaN(value operators.Value) bool {
	number, isFloat := value.(float64)
	return isFloat && math.IsNaN(number)
}

// encodeBound is [encodeValue] for a bound. Iceberg puts -0 before 0, so a zero gets the sign that encloses both.
func encodeBound(t operators.Type, value operators.Value, sign float64) string {
	if value == 0.0 {
		value = math.Copysign(0, sign)
	}
	return string(encodeValue(t, value))
}

// The signs for [encodeBound].
const (
	lower = -1
	upper = 1
)

// fromAvro converts a partition value of a manifest.
func fromAvro(t operators.Type, stored any) (operators.Value, error) {
	var value operators.Value
	switch stored := stored.(type) {
	case nil:
		return nil, nil
	case int32:
		value = promoteInt(t, stored)
	case []byte:
		value = decodeValue(t, string(stored))
	case float32:
		return fromAvro(t, float64(stored))
	case bool, int64, float64, string:
		if holds(t, stored) {
			value = stored
		}
	}
	if value == nil {
		return nil, fmt.Errorf("the partition value %v is not a %s", stored, t)
	}
	return value, nil
}

// holds reports whether a value has the Go type of the values of t.
func holds(t operators.Type, value any) bool {
	switch value.(type) {
	case bool:
		return t.Kind == operators.KindBoolean
	case int64:
		return isCounted(t)
	case float64:
		return t.IsFloat()
	default:
		return t.Kind == operators.KindText
	}
}

// toAvro is the inverse of [fromAvro].
func toAvro(t operators.Type, value operators.Value) any {
	switch {
	case value == nil:
		return nil
	case t.Kind == operators.KindDecimal:
		digits := encodeValue(t, value)
		return extendSign(digits, max(len(digits), decimalBytes(t)))
	case t.Kind == operators.KindBytes || isUUID(t):
		return encodeValue(t, value)
	default:
		return value
	}
}

// decimalBytes returns how many bytes hold every value of a decimal type, with its sign.
func decimalBytes(t operators.Type) int {
	return int(math.Ceil((float64(t.Precision)*math.Log2(10) + 1) / 8))
}

// avroTypeOf returns the Avro type of a partition field's values. A fixed type gets the given name.
func avroTypeOf(t operators.Type, length int, name string) any {
	switch {
	case t.Kind == operators.KindDecimal:
		return object{
			"type": "fixed", "name": name, "size": decimalBytes(t),
			"logicalType": "decimal", "precision": t.Precision, "scale": t.Scale,
		}
	case isUUID(t):
		return object{"type": "fixed", "name": name, "size": len(uuid.UUID{}), "logicalType": "uuid"}
	case length > 0:
		return object{"type": "fixed", "name": name, "size": length}
	case t.Kind == operators.KindBytes:
		return "bytes"
	case t.Kind == operators.KindDate:
		return object{"type": "int", "logicalType": "date"}
	case t.Kind == operators.KindTime:
		return object{"type": "long", "logicalType": "time-micros"}
	case t.HasNanos():
		return object{"type": "long", "logicalType": "timestamp-nanos", "adjust-to-utc": t.HasZone()}
	case t.IsTimestamp():
		return object{"type": "long", "logicalType": "timestamp-micros", "adjust-to-utc": t.HasZone()}
	}
	primitive, err := primitiveName(t) // Avro has the same names for the rest
	if err != nil || t.Kind == operators.KindNull {
		return "int" // the values are all NULL
	}
	return primitive
}
