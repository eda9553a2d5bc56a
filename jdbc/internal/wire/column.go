package wire

import (
	"encoding/base64"
	"fmt"
	"strconv"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/internal/compute/govalue"
	"github.com/wayang/wayang/operators"
)

// Column describes a column of a result.
type Column struct {
	Name      string `json:"columnName"`
	Label     string `json:"columnLabel"`
	TypeName  string `json:"typeName"`
	JDBCType  int    `json:"jdbcType"`
	Nullable  int    `json:"nullable"`
	Precision int    `json:"precision"`
	Scale     int    `json:"scale"`
}

// jdbcType is a kind as java.sql.Types knows it.
type jdbcType struct {
	name                   string
	code, precision, scale int
}

// Unbounded is the precision of a type whose values may have any length.
const Unbounded = 1<<31 - 1

const (
	otherCode  = 1111
	nanoDigits = 9
)

var jdbcTypes = map[operators.Kind]jdbcType{
	operators.KindNull:        {"NULL", 0, 0, 0},
	operators.KindBoolean:     {"BOOLEAN", 16, 1, 0},
	operators.KindSmallInt:    {"SMALLINT", 5, 5, 0},
	operators.KindInteger:     {"INTEGER", 4, 10, 0},
	operators.KindBigInt:      {"BIGINT", -5, 19, 0},
	operators.KindDecimal:     {"DECIMAL", 3, 0, 0},
	operators.KindNumeric:     {"NUMERIC", 2, 0, 0},
	operators.KindReal:        {"REAL", 7, 24, 0},
	operators.KindDouble:      {"DOUBLE", 8, 53, 0},
	operators.KindText:        {"VARCHAR", 12, Unbounded, 0},
	operators.KindBytes:       {"VARBINARY", -3, Unbounded, 0},
	operators.KindDate:        {"DATE", 91, 10, 0},
	operators.KindTime:        {"TIME", 92, 15, 6},
	operators.KindTimestamp:   {"TIMESTAMP", 93, 26, 6},
	operators.KindTimestampTZ: {"TIMESTAMP WITH TIME ZONE", 2014, 32, 6},
	operators.KindInterval:    {"INTERVAL", otherCode, 0, 0},
}

// ColumnOf describes a field.
func ColumnOf(field operators.Field) Column {
	t, known := jdbcTypes[field.Type.InMicros().Kind]
	if field.Type.HasNanos() {
		t.precision, t.scale = t.precision+nanoDigits-t.scale, nanoDigits
	}
	if !known {
		t = jdbcType{name: field.Type.String(), code: otherCode}
	}
	if field.Type.Kind == operators.KindDecimal {
		t.precision, t.scale = int(field.Type.Precision), int(field.Type.Scale)
	}
	column := Column{field.Name, field.Name, t.name, t.code, 1, t.precision, t.scale}
	if field.NotNull {
		column.Nullable = 0
	}
	return column
}

// ColumnsOf describes fields. The result is never nil.
func ColumnsOf(fields []operators.Field) []Column {
	columns := make([]Column, len(fields))
	for i, field := range fields {
		columns[i] = ColumnOf(field)
	}
	return columns
}

// Type returns the type of the column's values in a page, where those that JDBC has no type for are text.
func (c Column) Type() operators.Type {
	for kind, t := range jdbcTypes {
		if t.code == c.JDBCType && kind == operators.KindDecimal {
			return operators.Decimal(c.Precision, min(max(c.Scale, 0), operators.MaxPrecision))
		} else if t.code == c.JDBCType && t.code != otherCode {
			return c.inUnit(operators.Type{Kind: kind})
		}
	}
	return operators.Text
}

func (c Column) inUnit(t operators.Type) operators.Type {
	if t.IsTimestamp() && c.Scale == nanoDigits {
		return t.InNanos()
	}
	return t
}

// Parameter is a value that is bound to a query.
type Parameter struct {
	Name  string  `json:"name,omitzero"`
	Type  string  `json:"type,omitzero"`
	Value *string `json:"value"`
}

// Literals returns the values of parameters by name, or by position from "1".
func Literals(parameters []Parameter) (map[string]any, error) {
	literals, position := map[string]any{}, 0
	for _, p := range parameters {
		name := p.Name
		if name == "" {
			position++
			name = strconv.Itoa(position)
		}
		if literals[name] != nil {
			return nil, scalar.ErrInvalidArgument.Errorf("parameter %s has two values", name)
		}
		literal, err := p.literal()
		if err != nil {
			return nil, fmt.Errorf("parameter %s: %w", name, err)
		}
		literals[name] = literal
	}
	return literals, nil
}

func (p Parameter) literal() (*operators.Literal, error) {
	t, err := p.declaredType()
	switch {
	case err != nil:
		return nil, err
	case t.Kind == operators.KindText: // like a quoted literal or a bare NULL, it takes the type that its place asks for
		return govalue.Literal(p.Value)
	case p.Value == nil:
		return operators.NullOf(t), nil
	case t.Kind == operators.KindBytes:
		value, err := base64.StdEncoding.DecodeString(*p.Value)
		return &operators.Literal{Of: t, Value: string(value)}, err
	case t.Kind == operators.KindDecimal:
		digits, precision, scale, err := scalar.ParseExactDecimal(*p.Value)
		if err != nil {
			return operators.NewNumber(*p.Value) // a NUMERIC may hold it
		}
		return &operators.Literal{Of: operators.Decimal(precision, scale), Value: digits}, err
	case t.IsTimestamp():
		return timestampLiteral(t, FromISO(*p.Value))
	default:
		value, err := operators.ParseValue(t, FromISO(*p.Value))
		return &operators.Literal{Of: t, Value: value}, err
	}
}

// timestampLiteral keeps a timestamp's nanoseconds. It also keeps the offset that may end a local one, for a query
// that needs a timestamp with a zone.
func timestampLiteral(t operators.Type, text string) (*operators.Literal, error) {
	text, nanos := scalar.CutNanos(text)
	value, err := scalar.ParseTimestamp(text, t.HasZone())
	if err != nil {
		return nil, err
	}
	instant, err := scalar.ParseTimestamp(text, true)
	if err != nil {
		return nil, err
	}
	return &operators.Literal{Of: t, Value: value, Nanos: nanos, UTCOffset: value - instant}, nil
}

func (p Parameter) declaredType() (operators.Type, error) {
	if p.Type == "" {
		return operators.Text, nil
	}
	for kind, t := range jdbcTypes {
		if t.name == p.Type && kind == operators.KindDecimal {
			return operators.Decimal(1, 0), nil
		} else if t.name == p.Type {
			return operators.Type{Kind: kind}, nil
		}
	}
	return operators.Null, scalar.ErrInvalidArgument.Errorf("no parameter has the type %s", scalar.Quote(p.Type))
}
