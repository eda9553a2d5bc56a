package postgres

import (
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/internal/compute/pgvalue"
	"github.com/wayang/wayang/jdbc/internal/core"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// paramType is the type of a parameter. The zero value is one that is yet to be inferred.
type paramType struct {
	oid uint32 // as the client knows it
	of  operators.Type
}

// declaredTypes returns the types that a client gives in Parse.
func declaredTypes(oids []uint32) ([]paramType, error) {
	params := make([]paramType, len(oids))
	for i, oid := range oids {
		if oid == 0 || oid == pgtype.UnknownOID {
			continue
		}
		t, known := pgvalue.Lookup(oid)
		if !known {
			const message = "parameter $%d has the type with OID %d, which is not supported; send it as text"
			return nil, core.Errorf(core.StateUnsupported, message, i+1, oid)
		}
		params[i] = paramType{oid, t}
	}
	return params, nil
}

func paramTypeOf(t operators.Type) paramType { return paramType{pgvalue.TypeOf(t).OID, unbounded(t)} }

// unbounded drops a type's length or scale. As in PostgreSQL, a parameter is never cut or rounded to fit its context.
func unbounded(t operators.Type) operators.Type {
	switch {
	case t.Kind == operators.KindDecimal:
		return operators.AnyDecimal
	case t.Subtype == operators.SubtypeChar:
		return operators.AnyChar
	case isArray(t):
		return operators.List(unbounded(t.Element()))
	default:
		return t
	}
}

// readParams returns the values in a Bind. Those in binary form become text first, so that one reader checks them all.
func (c *connection) readParams(params []paramType, data [][]byte, formats formats) ([]*operators.Literal, error) {
	if len(data) != len(params) {
		const message = "the Bind message has %d parameters, but the statement takes %d"
		return nil, core.Errorf(stateProtocol, message, len(data), len(params))
	}
	if err := formats.check(len(data)); err != nil {
		return nil, err
	}
	texts := make([]*string, len(data))
	for i, value := range data {
		switch {
		case value == nil:
		case formats.of(i) == textFormat:
			texts[i] = new(string(value))
		default:
			t, _ := pgvalue.Lookup(params[i].oid)
			text, ok := textOfBinary(t, value)
			if !ok {
				return nil, core.Errorf(stateBadBinary, "parameter $%d is not the binary form of a %s", i+1, t)
			}
			texts[i] = &text
		}
	}
	return c.readTexts(params, texts)
}

func textOfBinary(t operators.Type, data []byte) (text string, ok bool) {
	v := vector.New(t)
	if pgvalue.DecodeUntrusted(v, data) != nil {
		return "", false
	}
	return operators.FormatValue(t, v.Value(0)), true
}

// readTexts returns the values of parameters. A nil text is NULL.
func (c *connection) readTexts(params []paramType, texts []*string) ([]*operators.Literal, error) {
	if len(texts) == 0 {
		return nil, nil
	}
	reader := textReader{zone: c.settings.zoneName(), now: time.Now().UnixMicro()}
	values := make([]*operators.Literal, len(texts))
	for i, text := range texts {
		if text != nil && plainText(*text) != *text {
			return nil, core.Errorf(stateBadEncoding, "parameter $%d is not UTF-8 text", i+1)
		}
		var err error
		values[i], err = reader.read(params[i].of, text)
		if err != nil {
			return nil, core.Errorf(responseTo(err, "").Code, "parameter $%d: %v", i+1, err)
		}
	}
	return values, nil
}

// textReader reads values as a session reads quoted text.
type textReader struct {
	zone string
	now  int64
}

func (r textReader) quoted(text string) *operators.Literal {
	return &operators.Literal{Of: operators.Text, Value: text, Untyped: true, Zone: r.zone, Now: r.now}
}

func (r textReader) read(t operators.Type, text *string) (*operators.Literal, error) {
	if text == nil {
		return operators.NullOf(t), nil
	}
	switch {
	case t.Contains(func(t operators.Type) bool { return t.Subtype == operators.SubtypeOpaque }):
		return r.quoted(*text), nil // only its engine can read it
	case isArray(t):
		return r.readArray(t, *text)
	case t.IsNested():
		t = operators.JSON
	case t.Kind == operators.KindNumeric:
		// A DECIMAL is computed faster, and more engines take it.
		digits, precision, scale, err := scalar.ParseExactDecimal(strings.TrimSpace(*text))
		if err == nil {
			return &operators.Literal{Of: operators.Decimal(precision, scale), Value: digits}, nil
		}
	}
	value, err := operators.Coerce(r.quoted(*text), t)
	if err != nil && t.HasNanos() { // a time out of its range, such as 9999-12-31, may still be compared with it
		value, err = operators.Coerce(r.quoted(*text), t.InMicros())
	}
	if err != nil {
		return nil, err
	}
	return value.(*operators.Literal), nil
}

func (r textReader) readArray(t operators.Type, text string) (*operators.Literal, error) {
	texts, err := operators.SplitArray(text)
	if err != nil {
		return nil, err
	}
	values := make([]operators.Value, len(texts))
	for i, text := range texts {
		if text == nil {
			continue
		}
		element, err := operators.Coerce(r.quoted(*text), t.Element())
		if err != nil {
			return nil, err
		}
		values[i] = element.(*operators.Literal).Value
	}
	return &operators.Literal{Of: t, Value: values}, nil
}
