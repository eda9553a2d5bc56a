package sqldriver

import (
	"database/sql/driver"
	"encoding/base64"
	"fmt"
	"time"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/internal/compute/govalue"
	"github.com/wayang/wayang/jdbc/internal/wire"
	"github.com/wayang/wayang/operators"
)

// CheckNamedValue keeps the types that the library's own queries take, and leaves the rest to database/sql.
func (*conn) CheckNamedValue(arg *driver.NamedValue) error {
	switch arg.Value.(type) {
	case operators.Numeric, operators.Span, time.Duration, uint64:
		return nil
	default:
		return driver.ErrSkip
	}
}

func parameterOf(arg driver.NamedValue) (wire.Parameter, error) {
	p := wire.Parameter{Name: arg.Name}
	if bytes, ok := arg.Value.([]byte); ok && bytes == nil {
		return p, nil
	}
	literal, err := govalue.Literal(arg.Value)
	if err != nil {
		return p, fmt.Errorf("argument %d: %w", arg.Ordinal, err)
	}
	if literal.Value == nil {
		return p, nil
	}
	p.Type = wire.ColumnOf(operators.Field{Type: literal.Of}).TypeName
	p.Value = new(operators.FormatValue(literal.Of, literal.Value))
	if literal.Nanos != 0 {
		*p.Value = string(scalar.Zone{}.AppendInstant(nil, literal.Value.(int64), literal.Nanos, false))
	}
	if bytes, ok := arg.Value.([]byte); ok {
		*p.Value = base64.StdEncoding.EncodeToString(bytes)
	}
	return p, nil
}
