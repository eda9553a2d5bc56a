// Package govalue converts between a Go program's values and the values of columns. An [Encoder] turns structs into
// vectors and a [Decoder] turns them back; [Literal] and [ToGo] convert single parameters and results.
package govalue

import (
	"fmt"
	"math"
	"reflect"
	"time"

	"github.com/wayang/wayang/operators"
)

const secondsPerDay = 24 * 60 * 60

// ToGo returns a value as a Go program receives it.
func ToGo(t operators.Type, value operators.Value) any {
	if value == nil {
		return nil
	}
	switch t.Kind {
	case operators.KindDecimal:
		return operators.NewNumeric(value.(operators.Int128), t.Scale)
	case operators.KindNumeric:
		return numericOf(value.(string))
	case operators.KindBytes:
		return []byte(value.(string))
	case operators.KindDate, operators.KindTimestamp, operators.KindTimestampTZ,
		operators.KindNanoTimestamp, operators.KindNanoTimestampTZ:
		return timeOf(t, value.(int64))
	case operators.KindTime:
		return time.Duration(value.(int64)) * time.Microsecond
	case operators.KindList, operators.KindMap:
		elements := make([]any, len(value.([]operators.Value)))
		for i, element := range value.([]operators.Value) {
			elements[i] = ToGo(t.Element(), element)
		}
		return elements
	case operators.KindStruct:
		members := map[string]any{}
		for i, member := range t.Members() {
			members[member.Name] = ToGo(member.Type, value.([]operators.Value)[i])
		}
		return members
	default:
		return value
	}
}

// Literal returns a Go value as a parameter. A string takes the type that its place in a query asks for.
func Literal(value any) (*operators.Literal, error) {
	switch value := value.(type) {
	case nil:
		return operators.NullOf(operators.Null), nil
	case *operators.Literal:
		return value, nil
	case operators.Numeric:
		return operators.NewNumber(value.String())
	case time.Time:
		return &operators.Literal{Of: operators.TimestampTZ, Value: value.UnixMicro(), Nanos: nanosOf(value)}, nil
	case time.Duration:
		return &operators.Literal{Of: operators.Interval, Value: operators.Span{Micros: value.Microseconds()}}, nil
	case operators.Span:
		return &operators.Literal{Of: operators.Interval, Value: value}, nil
	case []byte:
		return &operators.Literal{Of: operators.Bytes, Value: string(value)}, nil
	}
	v := reflect.ValueOf(value)
	if convert, column := converterOf(v.Type(), operators.Null); convert != nil {
		return convertedLiteral(v, convert, column)
	}
	switch {
	case isBytes(v.Type()):
		return Literal(v.Bytes())
	case v.Kind() == reflect.Pointer && v.IsNil():
		return Literal(nil)
	case v.Kind() == reflect.Pointer:
		return Literal(v.Elem().Interface())
	case v.Kind() == reflect.Bool:
		return operators.Bool(v.Bool()), nil
	case v.Kind() == reflect.String:
		if err := checkText(v.String()); err != nil {
			return nil, err
		}
		return &operators.Literal{Of: operators.Text, Value: v.String(), Untyped: true}, nil
	case v.CanInt():
		return operators.Int(v.Int()), nil
	case v.CanUint() && v.Uint() <= math.MaxInt64:
		return operators.Int(int64(v.Uint())), nil
	case v.CanUint():
		return operators.NewNumber(fmt.Sprint(v.Uint()))
	case v.CanFloat():
		return &operators.Literal{Of: operators.Double, Value: v.Float()}, nil
	default:
		return nil, fmt.Errorf("a %T cannot be a parameter", value)
	}
}
