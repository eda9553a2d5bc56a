package sqldriver

import (
	"cmp"
	"context"
	"database/sql/driver"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"time"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/internal/compute/govalue"
	"github.com/wayang/wayang/jdbc/internal/wire"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// rows is a result, of which it holds one page.
type rows struct {
	ctx                   context.Context
	conn                  *conn
	columns               []wire.Column
	statementID, cursorID string
	more                  bool
	page                  vector.Batch
	at                    int
}

func newRows(ctx context.Context, c *conn, first reply) *rows {
	r := &rows{ctx: ctx, conn: c, columns: first.Columns, statementID: first.StatementID, cursorID: first.CursorID}
	for _, column := range r.columns {
		r.page.Columns = append(r.page.Columns, vector.New(column.Type()))
	}
	return r
}

func (r *rows) load(from reply) error {
	r.at, r.more = 0, from.HasMoreRows != nil && *from.HasMoreRows
	if from.page != nil {
		return wire.ReadPage(from.page, &r.page)
	}
	r.page.Reset()
	for _, row := range from.Rows {
		if len(row) != len(r.columns) {
			return fmt.Errorf("the server sent a row of %d values for %d columns", len(row), len(r.columns))
		}
		for j, v := range r.page.Columns {
			value, err := parseJSON(v.Type, row[j])
			if err != nil {
				return fmt.Errorf("column %q: %w", r.columns[j].Label, err)
			}
			v.AppendValue(value)
		}
		r.page.Len++
	}
	return nil
}

// parseJSON reads a value from a server that has no binary pages.
func parseJSON(t operators.Type, raw json.RawMessage) (operators.Value, error) {
	text := string(raw)
	if text == "null" {
		return nil, nil
	}
	if strings.HasPrefix(text, `"`) {
		if err := json.Unmarshal(raw, &text); err != nil {
			return nil, err
		}
	}
	switch t.Kind {
	case operators.KindBytes:
		bytes, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(text, "="))
		return string(bytes), err
	case operators.KindDecimal:
		digits, _, scale, err := scalar.ParseExactDecimal(text)
		if err == nil && scale > int(t.Scale) { // rounding it would change the answer
			return digits, fmt.Errorf("%s has more digits than the column's scale of %d", text, t.Scale)
		}
		return scalar.ParseDecimal(text, operators.MaxPrecision, int(t.Scale))
	default:
		if t.IsTime() {
			text = wire.FromISO(text)
		}
		return operators.ParseValue(t, text)
	}
}

func (r *rows) Next(dest []driver.Value) error {
	for r.at == r.page.Len {
		if !r.more {
			return io.EOF
		}
		next, err := r.conn.call(r.ctx, wire.Fetch, wire.Request{CursorID: r.cursorID, FetchSize: r.conn.fetchSize})
		if err == nil {
			err = r.load(next)
		}
		if err != nil {
			return err
		}
	}
	for j, v := range r.page.Columns {
		dest[j] = valueOf(v, r.at)
	}
	r.at++
	return nil
}

func valueOf(v *vector.Vector, i int) driver.Value {
	switch {
	case v.IsNull(i):
		return nil
	case v.Type.Kind == operators.KindDecimal:
		var text [48]byte
		return string(scalar.AppendDecimal(text[:0], v.Decimal(i), int(v.Type.Scale)))
	case v.Type.Kind == operators.KindNumeric:
		return v.Value(i)
	case v.Type.Kind == operators.KindTime:
		return string(scalar.AppendTime(nil, v.Ints[i]))
	default:
		return govalue.ToGo(v.Type, v.Value(i))
	}
}

func (r *rows) Close() error {
	if !r.more || r.conn.broken {
		return nil
	}
	r.more = false
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.ctx), patience)
	defer cancel()
	_, err := r.conn.call(ctx, wire.CloseCursor, wire.Request{StatementID: r.statementID, CursorID: r.cursorID})
	if _, refused := errors.AsType[*Error](err); refused { // a failure has closed it already
		return nil
	}
	return err
}

func (r *rows) Columns() []string {
	names := make([]string, len(r.columns))
	for i, column := range r.columns {
		names[i] = cmp.Or(column.Label, column.Name)
	}
	return names
}

func (r *rows) ColumnTypeDatabaseTypeName(i int) string { return r.columns[i].TypeName }

func (r *rows) ColumnTypeNullable(i int) (nullable, ok bool) { return r.columns[i].Nullable != 0, true }

func (r *rows) ColumnTypePrecisionScale(i int) (precision, scale int64, ok bool) {
	t := r.page.Columns[i].Type
	return int64(t.Precision), int64(t.Scale), t.Kind == operators.KindDecimal
}

func (r *rows) ColumnTypeScanType(i int) reflect.Type {
	switch t := r.page.Columns[i].Type; {
	case t.Kind == operators.KindNull:
		return reflect.TypeFor[any]()
	case t.Kind == operators.KindBoolean:
		return reflect.TypeFor[bool]()
	case t.IsInteger():
		return reflect.TypeFor[int64]()
	case t.IsFloat():
		return reflect.TypeFor[float64]()
	case t.IsTime():
		return reflect.TypeFor[time.Time]()
	case t.Kind == operators.KindBytes:
		return reflect.TypeFor[[]byte]()
	default:
		return reflect.TypeFor[string]()
	}
}
