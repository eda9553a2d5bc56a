package flink

import (
	"fmt"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/sqlgen"
)

// A rounding is a number that java.math.RoundingMode.valueOf takes.
const (
	towardZero = 1
	upward     = 2
	downward   = 3
	halfAway   = 4
)

func isExact(t operators.Type) bool { return t.IsNumeric() && !t.IsFloat() }

func isTimestamp(t operators.Type) bool { return t.IsInstant() && t.Kind != operators.KindDate }

func cast(c sqlgen.Call) (string, error) {
	value, from, to := c.Args[0], c.Args[0].Type, c.Result
	switch x := value.Bare(); {
	case from.Kind == operators.KindNull:
		name, err := typeName(to)
		return "CAST(NULL AS " + name + ")", err
	case from.Equal(to), isTimestamp(from) && isTimestamp(to), from.IsFloat() && to.Kind == operators.KindDouble:
		return x, nil
	case isExact(from) && isExact(to):
		return castExact(value, to), nil
	case isExact(from) && to.Kind == operators.KindDouble:
		return call("to_double", x, long(from.Scale)), nil
	case isExact(from) && to.Kind == operators.KindReal:
		return call("to_real", x, long(from.Scale)), nil
	case isExact(from) && to.Kind == operators.KindText:
		return call("decimal_text", x, long(from.Scale)), nil
	case from.IsFloat() && to.IsNumeric():
		return castFloat(value, to), nil
	case from.IsInteger() && to.Kind == operators.KindBoolean:
		return call("not_equal", x, long(0)), nil
	case from.Kind == operators.KindBoolean && to.IsInteger():
		return "CAST(" + x + " AS BIGINT)", nil
	case from.Kind == operators.KindDate && isTimestamp(to):
		return call("timestamp", x, long(0)), nil
	case isTimestamp(from) && to.Kind == operators.KindDate:
		return call("date_of", x), nil
	case isTimestamp(from) && to.Kind == operators.KindTime:
		return nullIfInfinite(value, call("time_of", x)), nil
	default:
		return "", fmt.Errorf("it has no exact form from %s to %s", from.Kind, to.Kind)
	}
}

func castExact(value sqlgen.Term, to operators.Type) string {
	from := value.Type
	switch widens := operators.Widens(from, to); {
	case widens && from.Scale == to.Scale && formOf(from) == formOf(to):
		return value.Bare()
	case widens && from.Scale == to.Scale && formOf(to) == wideForm:
		return wide(value)
	case widens && formOf(from) == longForm && formOf(to) == longForm:
		return value.SQL + " * " + long(int64(scalar.Pow10(int(to.Scale-from.Scale)).Lo))
	default:
		return rounded(value, int64(to.Scale), halfAway, to)
	}
}

func castFloat(value sqlgen.Term, to operators.Type) string {
	switch {
	case to.Kind == operators.KindReal:
		return call("float_to_real", value.Bare())
	case to.IsInteger():
		return fitted(call("float_to_integer", value.Bare()), to)
	}
	significant := 15 // as in PostgreSQL, only the digits that every such float keeps
	if value.Type.Kind == operators.KindReal {
		significant = 6
	}
	return fitted(call("float_to_decimal", value.Bare(), long(significant), long(to.Scale)), to)
}

// wide returns an integer, or a decimal's digits, in the wide form.
func wide(value sqlgen.Term) string {
	if formOf(value.Type) == wideForm {
		return value.SQL
	}
	return "CAST(" + value.Bare() + " AS " + wideType + ")"
}

func rounded(value sqlgen.Term, places int64, rounding int, to operators.Type) string {
	return fitted(call("round", value.Bare(), long(value.Type.Scale), long(places), long(rounding), long(to.Scale)), to)
}

// fitted turns wide digits into a value of an integer or decimal type, or fails if they are too many.
func fitted(digits string, to operators.Type) string {
	if to.Kind == operators.KindDecimal && to.Precision < operators.MaxPrecision {
		digits = call("within_digits", digits, long(to.Precision))
	}
	switch {
	case formOf(to) == wideForm:
		return digits
	case to.Kind == operators.KindSmallInt:
		return call("within_bits", digits, long(16))
	case to.Kind == operators.KindInteger:
		return call("within_bits", digits, long(32))
	default:
		return call("within_bits", digits, long(64))
	}
}
