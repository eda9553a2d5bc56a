package flink

import (
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/samber/lo"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/sqlgen"
)

type spellings = map[operators.Func]sqlgen.Spelling

func functions() spellings {
	all := conditions()
	for _, f := range []operators.Func{
		"char_length", "octet_length", "left", "right", "starts_with", "strpos", "replace", "upper", "lower", "sqrt",
	} {
		all[f] = method(string(f))
	}
	maps.Copy(all, aggregates())
	maps.Copy(all, windowFunctions())
	maps.Copy(all, spellings{
		operators.Add: arithmetic("add"), operators.Subtract: arithmetic("subtract"),
		operators.Multiply: arithmetic("multiply"), operators.Divide: arithmetic("divide"),
		operators.Modulo: arithmetic("modulo"), operators.Negate: arithmetic("negate"), "abs": arithmetic("abs"),
		"&": method("and"), "|": method("or"),
		"round": rounding(halfAway), "trunc": rounding(towardZero),
		"ceil": rounding(upward), "floor": rounding(downward),
		"sign": sign,

		operators.Concat: method("concat"),
		operators.Like:   like,
		operators.ILike: func(c sqlgen.Call) (string, error) {
			c.Args = lo.Map(c.Args, func(t sqlgen.Term, _ int) sqlgen.Term { return t.With(call("lower", t.Bare())) })
			return like(c)
		},
		"btrim": trimming, "ltrim": trimming, "rtrim": trimming,
		"substring": func(c sqlgen.Call) (string, error) {
			method := "substring"
			if len(c.Args) == 2 {
				method = "substring_from"
			}
			return call(method, c.Bare()...), nil
		},

		operators.Extract: extract,
		"isfinite":        isFinite,
		"date_trunc":      truncateTime,
	})
	return all
}

func method(name string) sqlgen.Spelling {
	return func(c sqlgen.Call) (string, error) { return call(name, c.Bare()...), nil }
}

func noFormFor(t operators.Type) error { return fmt.Errorf("it has no exact form for %s", t.Kind) }

func arithmetic(name string) sqlgen.Spelling {
	return func(c sqlgen.Call) (string, error) {
		switch cannotFail := c.Func == operators.Add || c.Func == operators.Subtract || c.Func == operators.Multiply; {
		case !c.Args[0].Type.IsNumeric():
			return timeArithmetic(c)
		case c.Result.Kind == operators.KindReal:
			return call("float_to_real", call("float_"+name, c.Bare()...)), nil
		case c.Result.Kind == operators.KindDouble:
			return call("float_"+name, c.Bare()...), nil
		case formOf(c.Result) == wideForm:
			return call("wide_"+name, c.Bare()...), nil
		case c.Result.Kind == operators.KindDecimal && cannotFail:
			return sqlgen.Infix(string(c.Func))(c)
		default:
			return call(name, c.Bare()...), nil
		}
	}
}

func rounding(mode int) sqlgen.Spelling {
	return func(c sqlgen.Call) (string, error) {
		value, places, constant := c.Args[0], int64(0), true
		if len(c.Args) == 2 {
			places, constant = c.Int(1)
		}
		switch {
		case value.Type.IsFloat() && len(c.Args) == 1:
			return call("float_"+string(c.Func), value.Bare()), nil
		case value.Type.IsFloat() || !constant:
			return "", errors.New("only a decimal is rounded to places on Flink")
		default:
			return rounded(value, places, mode, c.Result), nil
		}
	}
}

func sign(c sqlgen.Call) (string, error) {
	if c.Result.IsFloat() {
		return call("float_sign", c.Bare()...), nil
	}
	return asDigits(call("sign", c.Bare()...), c.Result), nil
}

// asDigits returns a BIGINT as the digits of a decimal that is known to hold them.
func asDigits(sql string, t operators.Type) string {
	if formOf(t) == wideForm {
		return "CAST(" + sql + " AS " + wideType + ")"
	}
	return sql
}

func trimming(c sqlgen.Call) (string, error) {
	if len(c.Args) > 1 {
		return "", errors.New("only spaces are trimmed on Flink")
	}
	return call(string(c.Func), c.Bare()...), nil
}

func like(c sqlgen.Call) (string, error) {
	if pattern, ok := c.Text(1); !ok || (len(pattern)-len(strings.TrimRight(pattern, `\`)))%2 == 1 {
		return "", errors.New("its pattern must be a valid constant")
	}
	return call("like", c.Bare()...), nil
}
