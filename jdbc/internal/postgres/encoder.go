package postgres

import (
	"math"
	"sync"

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

// rowWriter appends one row. It is not safe for concurrent use.
type rowWriter func(dst []byte, columns []*vector.Vector, row int) ([]byte, error)

// encoder makes a message of each row. It is safe for concurrent use.
type encoder struct {
	messageType  byte
	newRowWriter func() rowWriter
	spare        sync.Pool // of parts; the collector empties that of an idle cursor
}

func (e *encoder) newPart() *part {
	if p, isReused := e.spare.Get().(*part); isReused {
		return p
	}
	return &part{write: e.newRowWriter()}
}

// encode replaces a part's messages with those of some rows.
func (e *encoder) encode(p *part, rows *vector.Batch, from, to int) (err error) {
	messages, starts := p.messages[:0], append(p.starts[:0], 0)
	for row := from; row < to; row++ {
		start := len(messages)
		messages, err = p.write(append(messages, e.messageType, 0, 0, 0, 0), rows.Columns, row)
		if err != nil {
			return err
		}
		length := len(messages) - start - 1
		if length > maxRowBytes {
			return core.Errorf(core.StateTooLarge, "a row has %d bytes; the most is %d", length, maxRowBytes)
		}
		network.PutUint32(messages[start+1:], uint32(length))
		starts = append(starts, len(messages))
	}
	p.first, p.messages, p.starts = from, messages, starts
	return nil
}

func writersOf(fields []wayang.Field, formats formats, s *settings) []writer {
	writers := make([]writer, len(fields))
	for i, field := range fields {
		if formats.of(i) == binaryFormat {
			writers[i] = memoized(field.Type, binaryWriter(field.Type))
		} else {
			writers[i] = memoized(field.Type, textWriter(field.Type, s))
		}
	}
	return writers
}

// newDataRows returns the encoder of a query's answer.
func newDataRows(fields []wayang.Field, formats formats, s *settings) *encoder {
	return &encoder{messageType: dataRowType, newRowWriter: func() rowWriter {
		return countedRowWriter(writersOf(fields, formats, s))
	}}
}

func countedRowWriter(writers []writer) rowWriter {
	return func(dst []byte, columns []*vector.Vector, row int) (_ []byte, err error) {
		dst = network.AppendUint16(dst, uint16(len(writers)))
		for i := 0; i < len(writers) && err == nil; i++ {
			dst, err = appendCounted(dst, writers[i], columns[i], row)
		}
		return dst, err
	}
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
