package postgres

import (
	"math"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/jdbc/internal/core"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

const (
	textFormat, binaryFormat = 0, 1

	// The types of the messages that hold a row.
	dataRowType, copyDataType = 'D', 'd'

	nullLength = math.MaxUint32
	// maxRowBytes is PostgreSQL's own limit on a message.
	maxRowBytes = 1 << 30
)

// formats says which values are binary. It has no entry if all are text, one for them all, or one for each.
type formats []int16

func (f formats) of(i int) int16 {
	switch len(f) {
	case 0:
		return textFormat
	case 1:
		return f[0]
	default:
		return f[i]
	}
}

func (f formats) check(values int) error {
	if len(f) > 1 && len(f) != values {
		return core.Errorf(stateProtocol, "the Bind message has %d formats for %d values", len(f), values)
	}
	for _, format := range f {
		if format != textFormat && format != binaryFormat {
			return core.Errorf(core.StateBadSetting, "unsupported format code: %d", format)
		}
	}
	return nil
}

// writer appends value i of a vector, which is not NULL.
type writer func(dst []byte, v *vector.Vector, i int) ([]byte, error)

// encoder makes a message of each row. It is safe for concurrent use.
type encoder struct {
	messageType byte
	appendRow   func(dst []byte, columns []*vector.Vector, row int) ([]byte, error)
}

func (e *encoder) appendMessage(dst []byte, rows *vector.Batch, row int) ([]byte, error) {
	start := len(dst)
	dst, err := e.appendRow(append(dst, e.messageType, 0, 0, 0, 0), rows.Columns, row)
	length := len(dst) - start - 1
	if length > maxRowBytes {
		return dst, core.Errorf(core.StateTooLarge, "a row has %d bytes; the most is %d", length, maxRowBytes)
	}
	network.PutUint32(dst[start+1:], uint32(length))
	return dst, err
}

// newDataRows returns the encoder of a query's answer.
func newDataRows(fields []wayang.Field, formats formats, s *settings) *encoder {
	writers := make([]writer, len(fields))
	for i, field := range fields {
		if formats.of(i) == binaryFormat {
			writers[i] = binaryWriter(field.Type)
		} else {
			writers[i] = textWriter(field.Type, s)
		}
	}
	appendRow := func(dst []byte, columns []*vector.Vector, row int) (_ []byte, err error) {
		dst = network.AppendUint16(dst, uint16(len(writers)))
		for i := 0; i < len(writers) && err == nil; i++ {
			dst, err = appendCounted(dst, writers[i], columns[i], row)
		}
		return dst, err
	}
	return &encoder{dataRowType, appendRow}
}

func isNull(v *vector.Vector, i int) bool { return v.IsNull(i) || v.Type.Kind == operators.KindNull }

// appendCounted writes any value after its length.
func appendCounted(dst []byte, write writer, v *vector.Vector, i int) ([]byte, error) {
	dst = network.AppendUint32(dst, nullLength)
	if isNull(v, i) {
		return dst, nil
	}
	start := len(dst)
	dst, err := write(dst, v, i)
	network.PutUint32(dst[start-4:], uint32(len(dst)-start))
	return dst, err
}
