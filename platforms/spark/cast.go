package spark

import (
	"fmt"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/sqlgen"
)

const (
	// Spark takes 2^63 for the largest BIGINT.
	pastBigInt = "{0} >= 9.223372036854775808E18"
	// Spark would also strip control characters.
	integerText = `{0} RLIKE '\\A[ \\t-\\r]*[+-]?[0-9]+[ \\t-\\r]*\\z'`

	dateText = "format_string('%04d-%02d-%02d', CASE WHEN year({0}) > 0 THEN year({0}) ELSE 1 - year({0}) END, " +
		"month({0}), day({0}))"
	clockText = `regexp_replace(date_format({0}, ' HH:mm:ss.SSSSSS'), '\\.?0{0,6}$', '')`
	eraText   = "CASE WHEN year({0}) > 0 THEN '' WHEN year({0}) <= 0 THEN ' BC' END"
)

func isExact(t operators.Type) bool { return t.IsNumeric() && !t.IsFloat() }

func cast(c sqlgen.Call) (string, error) {
	value, from, to := c.Args[0], c.Args[0].Type, c.Result
	plain := castTo("{0}", to)
	switch {
	case from.Kind == operators.KindDecimal && to.IsInteger():
		return castTo("round("+value.Bare()+", 0)", to), nil
	case from.IsFloat() && to.IsInteger():
		return expand(unless(pastBigInt, scalar.ErrOutOfRange, overflow, castTo("rint({0})", to)), value), nil
	case from.Kind == operators.KindDouble && to.Kind == operators.KindReal:
		return expand(representable(plain, "{0} <> 0 AND abs({0}) <> "+infinity), value), nil
	case from.Kind == operators.KindText && to.IsInteger():
		// Spark has one error for a number that is too large and for a text that is none.
		number := "try_cast({0} AS " + typeNames[to.Kind] + ")"
		return expand(unless("NOT "+integerText, scalar.ErrInvalidText, "a text is not an integer",
			unless("{0} IS NOT NULL AND "+number+" IS NULL", scalar.ErrOutOfRange, overflow, number)), value), nil
	case from.IsInstant() && to.Kind == operators.KindText:
		return expand(ifInfinite(from, bySign(from, "'infinity'", "'-infinity'"), instantText(from)), value), nil
	case from.IsInstant() && to.IsInstant() && from.IsTimestamp() != to.IsTimestamp():
		return expand(castInstant(from, to), value), nil
	case castsAlike(from, to):
		return sqlgen.Expand(plain, value), nil
	default:
		return "", fmt.Errorf("Spark turns %s into %s by rules of its own", from, to)
	}
}

func castsAlike(from, to operators.Type) bool {
	isBoolean := func(t operators.Type) bool { return t.Kind == operators.KindBoolean }
	return from.Kind == operators.KindNull || from.Equal(to) ||
		isExact(from) && to.IsNumeric() || from.Kind == operators.KindReal && to.IsFloat() ||
		isBoolean(from) && to.IsInteger() || from.IsInteger() && isBoolean(to) ||
		from.IsInstant() && to.IsInstant() ||
		(isExact(from) || isBoolean(from)) && to.Kind == operators.KindText
}

func instantText(t operators.Type) string {
	switch t.Kind {
	case operators.KindDate:
		return "concat(" + dateText + ", " + eraText + ")"
	case operators.KindTimestamp:
		return "concat(" + dateText + ", " + clockText + ", " + eraText + ")"
	default:
		return "concat(" + dateText + ", " + clockText + ", '+00', " + eraText + ")"
	}
}

func tryCast(c sqlgen.Call) (string, error) {
	value, from, to := c.Args[0], c.Args[0].Type, c.Result
	name, _ := typeName(to)
	switch {
	case from.Kind == operators.KindText && to.IsInteger():
		return expand("CASE WHEN "+integerText+" THEN try_cast({0} AS "+name+") END", value), nil
	case from.IsInteger() && isExact(to), from.Kind == operators.KindDecimal && to.Kind == operators.KindDecimal:
		return "try_cast(" + value.Bare() + " AS " + name + ")", nil
	case !operators.MayFail(&operators.Cast{Arg: operators.NullOf(from), To: to}):
		return cast(c)
	default:
		return "", fmt.Errorf("Spark turns %s into %s by rules of its own", from, to)
	}
}
