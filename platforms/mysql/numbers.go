package mysql

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/samber/lo"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/sqlgen"
)

func numberFunctions(isMySQL *atomic.Bool) spellings {
	arithmetic := func(exact sqlgen.Spelling) sqlgen.Spelling {
		return func(c sqlgen.Call) (string, error) {
			switch {
			case c.Args[0].Type.Kind == operators.KindDate && c.Result.IsInteger():
				return sqlgen.Expand("datediff({0}, {1})", c.Args...), nil
			case c.Result.Kind == operators.KindDouble:
				return ofDoubles(c, isMySQL.Load())
			case c.Result.IsFixedPoint():
				return exact(c)
			default:
				return "", fmt.Errorf("it has no exact form for %s", c.Result)
			}
		}
	}
	return spellings{
		operators.Add:      arithmetic(checked(sqlgen.Infix("+"))),
		operators.Subtract: arithmetic(checked(sqlgen.Infix("-"))),
		operators.Multiply: arithmetic(checked(sqlgen.Infix("*"))),
		operators.Negate:   arithmetic(checked(sqlgen.Template("- {0}"))),
		"abs":              arithmetic(checked(sqlgen.SameName)),
		operators.Divide:   arithmetic(dividing(quotient)),
		operators.Modulo:   arithmetic(dividing(sqlgen.Infix("%"))),
		"&":                bitwise, "|": bitwise,
		"sign": ofDecimal("sign"), "ceil": ofDecimal("ceil"), "floor": ofDecimal("floor"),
		"round": ofDecimal("round"), "trunc": ofDecimal("truncate"),
	}
}

// wideInteger holds any BIGINT.
var wideInteger = operators.Decimal(19, 0)

// hasEdge reports whether a term may be as large as the least BIGINT, at which both servers' own checks are off by one.
func hasEdge(t sqlgen.Term) bool {
	n, isConstant := lo.FromPtr(t.Literal).Value.(int64)
	return t.Type.Kind == operators.KindBigInt && (!isConstant || n != int64(int32(n)))
}

// checked makes exact arithmetic fail just where its result does not fit. DIV 1 turns a decimal into a BIGINT, or fails.
func checked(operator sqlgen.Spelling) sqlgen.Spelling {
	return func(c sqlgen.Call) (string, error) {
		if !c.Result.IsInteger() || !slices.ContainsFunc(c.Args, hasEdge) {
			sql, err := operator(c)
			return bounded(sql, c.Result), err
		}
		c.Args = slices.Clone(c.Args)
		c.Args[0] = c.Args[0].With(castTo(c.Args[0].Bare(), wideInteger))
		sql, err := operator(c)
		return "(" + sql + ") DIV 1", err
	}
}

// bounded makes a decimal result fail when it passes 38 digits, if its type says that it might.
func bounded(sql string, t operators.Type) string {
	if t.Kind == operators.KindDecimal && t.Precision == operators.MaxPrecision {
		return within(sql, t)
	}
	return sql
}

// within fails for a number that has too many digits for a DECIMAL. A CAST would give the nearest that fits.
func within(sql string, t operators.Type) string {
	limit := "1" + strings.Repeat("0", int(t.Precision-t.Scale)) + ".0"
	return outOfRange.guarding(t.String(), "abs("+sql+") >= "+limit, sql)
}

func quotient(c sqlgen.Call) (string, error) {
	if hasEdge(c.Args[0]) {
		return castTo(c.Args[0].Bare(), wideInteger) + " DIV " + c.Args[1].SQL, nil
	}
	return sqlgen.Infix("DIV")(c)
}

// dividing fails for a divisor of zero, for which the server gives NULL.
func dividing(operator sqlgen.Spelling) sqlgen.Spelling {
	return func(c sqlgen.Call) (string, error) {
		sql, err := operator(c)
		if divisor := c.Args[1].Literal; divisor != nil && !isZero(divisor.Value) {
			return sql, err
		}
		return divisionByZero.guarding("", sqlgen.Expand("{1} = 0 AND {0} IS NOT NULL", c.Args...), sql), err
	}
}

func isZero(value operators.Value) bool {
	return slices.Contains([]operators.Value{int64(0), 0.0, operators.Int128{}}, value)
}

// ofDoubles spells arithmetic on floats. The server fails when a result is too large, but not when it is too small.
func ofDoubles(c sqlgen.Call, hasNegativeZero bool) (string, error) {
	constants := lo.Map(c.Args, func(t sqlgen.Term, _ int) operators.Value { return lo.FromPtr(t.Literal).Value })
	switch {
	case c.Func == "abs":
		return sqlgen.SameName(c)
	case c.Func == operators.Add, c.Func == operators.Subtract:
		return sqlgen.Infix(string(c.Func))(c)
	case !hasNegativeZero && !keepsSignOfZero(c.Func, constants):
		return "", errors.New("the result may be -0, which MariaDB takes for 0")
	case c.Func == operators.Negate:
		return sqlgen.Expand("- {0}", c.Args...), nil
	}
	sql, err := sqlgen.Infix(string(c.Func))(c)
	if c.Func == operators.Divide {
		sql, err = dividing(sqlgen.Infix("/"))(c)
	}
	vanishes := sqlgen.Expand("{0} "+string(c.Func)+" {1} = 0 AND {0} <> 0 AND {1} <> 0", c.Args...)
	return outOfRange.guarding("DOUBLE", vanishes, sql), err
}

// keepsSignOfZero reports whether a product or a quotient is never -0 unless an operand is, given its constant operands.
func keepsSignOfZero(f operators.Func, constants []operators.Value) bool {
	isPositive := func(value operators.Value) bool {
		number, _ := value.(float64)
		return number > 0
	}
	return f != operators.Negate && slices.ContainsFunc(constants, isPositive)
}

func bitwise(c sqlgen.Call) (string, error) {
	sql, err := sqlgen.Infix(string(c.Func))(c)
	return castTo(sql, c.Result), err // the result is unsigned
}

// ofDecimal spells a function that rounds a decimal. The server would give a small result as an integer.
func ofDecimal(name string) sqlgen.Spelling {
	return func(c sqlgen.Call) (string, error) {
		if c.Result.Kind != operators.KindDecimal {
			return "", errors.New("how MySQL rounds a float depends on its C library")
		}
		args := c.Bare()
		if name == "truncate" && len(args) == 1 {
			args = append(args, "0")
		}
		return castTo(bounded(c.Apply(name, args...), c.Result), c.Result), nil
	}
}
