package pgvalue

import (
	"errors"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

var errMalformed = errors.New("the binary value is malformed")

// DecodeUntrusted appends a value that a client has sent, of a type that [Lookup] returns. It checks the value's form,
// as a [Decoder] does not, but not its range.
func DecodeUntrusted(v *vector.Vector, data []byte) error {
	t := v.Type
	size := int(TypeOf(t).Size)
	switch {
	case t.Kind == operators.KindList:
		return decodeUntrustedArray(v, data)
	case t.Kind == operators.KindNull,
		size > 0 && len(data) != size && t.Alias() != operators.Name.Alias(),
		t.Kind == operators.KindNumeric && !isNumeric(data),
		t.Subtype == operators.SubtypeJSONB && (len(data) == 0 || data[0] != jsonbVersion):
		return errMalformed
	case t.IsOID():
		v.AppendInt(int64(network.Uint32(data)))
		return nil
	default:
		return DecoderFor(t, OID(t))(v, data)
	}
}

func isNumeric(data []byte) bool {
	if len(data) < numericHeaderBytes || len(data) != numericHeaderBytes+2*int(network.Uint16(data)) {
		return false
	}
	for groups := data[numericHeaderBytes:]; len(groups) > 0; groups = groups[2:] {
		if network.Uint16(groups) >= groupBase {
			return false
		}
	}
	sign, scale := network.Uint16(data[4:]), network.Uint16(data[6:])
	return scale <= scalar.MaxScale && (sign == 0 || sign == numericNegative || specialSigns[specialWith(sign)] == sign)
}

func decodeUntrustedArray(v *vector.Vector, data []byte) error {
	const emptyHeaderBytes = 12
	count := uint32(0)
	switch {
	case len(data) == emptyHeaderBytes && network.Uint32(data) == 0:
		data = nil
	case len(data) >= ArrayHeaderBytes && network.Uint32(data) == 1:
		count, data = network.Uint32(data[emptyHeaderBytes:]), data[ArrayHeaderBytes:]
	default:
		return errMalformed
	}
	for ; count > 0 && len(data) >= 4; count-- {
		length := network.Uint32(data)
		data = data[4:]
		if length == nullLength {
			v.Children[0].AppendNull()
			continue
		}
		if int64(length) > int64(len(data)) {
			return errMalformed
		}
		if err := DecodeUntrusted(v.Children[0], data[:length]); err != nil {
			return err
		}
		data = data[length:]
	}
	if count > 0 || len(data) > 0 {
		return errMalformed
	}
	v.EndValue()
	return nil
}
