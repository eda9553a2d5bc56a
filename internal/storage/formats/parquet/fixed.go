package parquet

import (
	"fmt"

	"github.com/google/uuid"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

const uuidBytes = 16

// describeWidth makes a leaf hold bytes of one width if its column asks for that, and returns the width. A UUID does
// so only in a table with field ids: a plain file has it as text, which every program reads.
func describeWidth(e *format.SchemaElement, c *formats.Column) int {
	if isOneByte(c) {
		annotate(e, &format.IntType{BitWidth: 8, IsSigned: true}, deprecated.Int8)
		return 0
	}
	width := c.Length
	if c.Type.Equal(operators.UUID) {
		*e = format.SchemaElement{Name: e.Name, RepetitionType: e.RepetitionType, FieldID: e.FieldID}
		e.LogicalType.Value, width = &format.UUIDType{}, uuidBytes
	}
	if width > 0 {
		e.Type.Set(format.FixedLenByteArray)
		e.TypeLength.Set(int32(width))
	}
	return width
}

func isOneByte(c *formats.Column) bool { return c.Type.Kind == operators.KindSmallInt && c.Length == 1 }

func checkOneByte(values []int64) error {
	for _, value := range values {
		if value != int64(int8(value)) {
			return fmt.Errorf("it has integers of one byte, which cannot hold %d", value)
		}
	}
	return nil
}

// fixedBytes returns the stored bytes of UUIDs, or checks the width of other values. None is NULL.
func fixedBytes(values *vector.Vector, width int) (*vector.Vector, error) {
	stored := vector.New(operators.Bytes)
	for i := range values.Len {
		value := values.Bytes(i)
		if values.Type.Kind == operators.KindText {
			parsed, err := uuid.ParseBytes(value)
			if err != nil {
				return nil, err
			}
			value = parsed[:]
		}
		if len(value) != width {
			return nil, fmt.Errorf("its values must have %d bytes, but one has %d", width, len(value))
		}
		stored.AppendBytes(value)
	}
	return stored, nil
}
