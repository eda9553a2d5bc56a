package pgvalue

import (
	"github.com/google/uuid"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// jsonbVersion is the byte before the text, in the binary form of a jsonb.
const jsonbVersion = 1

// appendText writes the binary form of a value of TEXT or one of its subtypes.
func appendText(dst []byte, t operators.Type, value []byte) ([]byte, error) {
	switch t.Subtype {
	case operators.SubtypeUUID:
		id, err := uuid.ParseBytes(value)
		return append(dst, id[:]...), err
	case operators.SubtypeJSONB:
		return append(append(dst, jsonbVersion), value...), nil
	default:
		return append(dst, value...), nil
	}
}

func decodeText(v *vector.Vector, data []byte) error {
	switch v.Type.Subtype {
	case operators.SubtypeUUID:
		v.AppendText(uuid.UUID(data).String())
	case operators.SubtypeJSONB:
		v.AppendBytes(data[1:])
	default:
		v.AppendBytes(data)
	}
	return nil
}
