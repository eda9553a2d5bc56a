package mysql

import (
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// The days from 1970 to 0001-01-01 and to 9999-12-31.
const firstDay, lastDay = -719_162, 2_932_896

// rowFormat is a way to write rows as text.
type rowFormat struct {
	open, separator, close string // of a row
	null                   string
	quote                  string // around a value that is neither text nor bytes
	text, bytes            func(dst, value []byte) []byte
}

var (
	// asData is what LOAD DATA reads.
	asData = rowFormat{separator: "\t", close: "\n", null: `\N`, text: appendEscaped, bytes: appendEscaped}
	// asValues is for the VALUES of an INSERT.
	asValues = rowFormat{
		open: "(", separator: ",", close: "),", null: "NULL", quote: "'", text: appendQuoted, bytes: appendBinary,
	}
)

// encoder writes the rows of some columns.
type encoder struct {
	rowFormat
	columns []operators.Column
	flavor  *flavor
}

func (e encoder) appendRow(dst []byte, batch *vector.Batch, row int) ([]byte, error) {
	dst = append(dst, e.open...)
	for i, v := range batch.Columns {
		if i > 0 {
			dst = append(dst, e.separator...)
		}
		var err error
		dst, err = e.appendValue(dst, v, row)
		if err != nil {
			return nil, fmt.Errorf("column %s: %w", e.columns[i].Name, err)
		}
	}
	return append(dst, e.close...), nil
}

func (e encoder) appendValue(dst []byte, v *vector.Vector, row int) ([]byte, error) {
	switch {
	case v.IsNull(row):
		return append(dst, e.null...), nil
	case v.Type.Kind == operators.KindBytes:
		return e.bytes(dst, v.Bytes(row)), nil
	case v.Layout == vector.Strings, v.Layout == vector.Dictionary:
		if !utf8.Valid(v.Bytes(row)) {
			return nil, errors.New("a text is not valid UTF-8")
		}
		return e.text(dst, v.Bytes(row)), nil
	default:
		dst, err := e.appendNumber(append(dst, e.quote...), v, row)
		return append(dst, e.quote...), err
	}
}

// appendNumber writes a value that is held as a number.
func (e encoder) appendNumber(dst []byte, v *vector.Vector, row int) ([]byte, error) {
	switch {
	case v.Type.Kind == operators.KindDecimal:
		return scalar.AppendDecimal(dst, v.Decimal(row), int(v.Type.Scale)), nil
	case v.Layout == vector.Floats:
		return strconv.AppendFloat(dst, v.Floats[row], 'e', -1, 64), checkFloat(v.Floats[row], e.flavor == flavorMySQL)
	case v.Type.IsInstant(), v.Type.Kind == operators.KindTime:
		return appendTime(dst, v.Type, v.Ints[row])
	default:
		return strconv.AppendInt(dst, v.Ints[row], 10), nil
	}
}

func checkFloat(f float64, hasNegativeZero bool) error {
	switch {
	case math.IsNaN(f) || math.IsInf(f, 0):
		return fmt.Errorf("MySQL has no %s", operators.FormatValue(operators.Double, f))
	case f == 0 && math.Signbit(f) && !hasNegativeZero:
		return errors.New("MariaDB has no -0; add 0 to the value to make it 0")
	default:
		return nil
	}
}

// appendTime writes a date, a time or a timestamp.
func appendTime(dst []byte, t operators.Type, value int64) ([]byte, error) {
	switch {
	case t.Kind == operators.KindTime:
		return scalar.AppendTime(dst, value), nil
	case !isInCalendar(t, value):
		return dst, fmt.Errorf("%s is outside MySQL's years, 1 to 9999", operators.FormatValue(t, value))
	case t.Kind == operators.KindDate:
		return scalar.AppendDate(dst, value), nil
	default:
		return scalar.AppendTimestamp(dst, value, false), nil
	}
}

func isInCalendar(t operators.Type, value int64) bool {
	day := value
	if t.Kind != operators.KindDate {
		day = scalar.DateOf(value)
	}
	return day >= firstDay && day <= lastDay
}

func appendEscaped(dst, value []byte) []byte {
	for _, b := range value {
		switch b {
		case '\\':
			dst = append(dst, `\\`...)
		case '\t':
			dst = append(dst, `\t`...)
		case '\n':
			dst = append(dst, `\n`...)
		default:
			dst = append(dst, b)
		}
	}
	return dst
}

func appendQuoted(dst, value []byte) []byte {
	dst = append(dst, '\'')
	for _, b := range value {
		if b == '\'' {
			dst = append(dst, b)
		}
		dst = append(dst, b)
	}
	return append(dst, '\'')
}

func appendBinary(dst, value []byte) []byte {
	return append(hex.AppendEncode(append(dst, "X'"...), value), '\'')
}
