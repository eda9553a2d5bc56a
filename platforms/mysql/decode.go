package mysql

import (
	"context"
	"database/sql/driver"
	"fmt"
	"strconv"
	"unsafe"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

// decoder gathers the driver's rows into a batch.
type decoder struct {
	columns []operators.Column
	batch   *vector.Batch
	bytes   int
}

func newDecoder(columns []operators.Column) *decoder {
	return &decoder{columns: columns, batch: vector.NewBatch(columns)}
}

func (d *decoder) add(row []driver.Value) error {
	for i, v := range d.batch.Columns {
		if err := d.append(v, row[i]); err != nil {
			return fmt.Errorf("column %s: %w", d.columns[i].Name, err)
		}
	}
	d.batch.Len++
	return nil
}

func (d *decoder) isFull() bool {
	return d.batch.Len == vector.BatchRows || d.bytes >= vector.BatchBytes
}

func (d *decoder) flush(ctx context.Context, emit platforms.Emit) error {
	if err := context.Cause(ctx); err != nil || d.batch.Len == 0 {
		return err
	}
	err := emit(d.batch)
	d.batch.Reset()
	d.bytes = 0
	return err
}

// append adds a value, which the server may have given in a wider or narrower type than the vector's.
func (d *decoder) append(v *vector.Vector, value driver.Value) error {
	switch value := value.(type) {
	case nil:
		v.AppendNull()
		return nil
	case int64:
		if v.Type.IsInteger() || v.Type.Kind == operators.KindBoolean {
			v.AppendInt(value)
			return nil
		}
	case float64:
		if v.Layout == vector.Floats {
			v.AppendFloat(value)
			return nil
		}
	}
	bytes := bytesOf(value)
	d.bytes += len(bytes)
	if v.Layout == vector.Strings {
		v.AppendBytes(bytes)
		return nil
	}
	return appendParsed(v, unsafe.String(unsafe.SliceData(bytes), len(bytes)))
}

func appendParsed(v *vector.Vector, text string) error {
	var n int64
	var err error
	switch t := v.Type; t.Kind {
	case operators.KindDecimal:
		digits, err := scalar.ParseDecimal(text, int(t.Precision), int(t.Scale))
		v.AppendDecimal(digits)
		return err
	case operators.KindReal, operators.KindDouble:
		f, err := scalar.ParseFloat(text, 64)
		v.AppendFloat(f)
		return err
	case operators.KindDate:
		n, err = scalar.ParseDate(text)
	case operators.KindTime:
		n, err = scalar.ParseTime(text)
	case operators.KindTimestamp, operators.KindTimestampTZ:
		n, err = scalar.ParseTimestamp(text, false)
	default:
		n, err = scalar.ParseInt(text, 64)
	}
	v.AppendInt(n)
	return err
}

// bytesOf returns the text of one of the driver's values that is not NULL.
func bytesOf(value driver.Value) []byte {
	switch value := value.(type) {
	case []byte:
		return value
	case int64:
		return strconv.AppendInt(nil, value, 10)
	default:
		return fmt.Append(nil, value)
	}
}
