package postgres

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/sqlgen"
)

type spellings = map[operators.Func]sqlgen.Spelling

func functions() spellings {
	all := sqlgen.Standard()
	for _, f := range []operators.Func{
		operators.Equal, operators.NotEqual,
		operators.Less, operators.LessOrEqual, operators.Greater, operators.GreaterOrEqual,
	} {
		all[f] = onStored(all[f], f == operators.Equal || f == operators.NotEqual)
	}
	all[operators.In] = in(all[operators.In])
	for _, f := range []operators.Func{
		"sign", "ceil", "floor", "sqrt", "cbrt", "sin", "cos", "tan", "asin", "acos", "atan",
		"degrees", "radians", "atan2", "random",
		"reverse", "md5", "btrim", "ltrim", "rtrim", "lpad", "rpad", "char_length", "octet_length",
		"strpos", "starts_with", "replace", "translate", "ascii", "chr",
		"make_date", "make_timestamp", "cardinality", "array_to_string",
	} {
		all[f] = withIntegers(sqlgen.SameName)
	}
	maps.Copy(all, aggregates())
	maps.Copy(all, numberFunctions())
	maps.Copy(all, mathFunctions())
	maps.Copy(all, textFunctions())
	maps.Copy(all, timeFunctions())
	maps.Copy(all, jsonFunctions())
	maps.Copy(all, arrayFunctions())
	maps.Copy(all, bytesFunctions())
	maps.Copy(all, spellings{
		"greatest":        sqlgen.Ordering(sqlgen.SameName),
		"least":           sqlgen.Ordering(sqlgen.SameName),
		operators.OnlyRow: onlyRow,
		operators.Extract: withUnit("extract(%s FROM {1})"),
		"date_trunc":      truncateTime,
		"age":             sqlgen.Template(finiteAge),
		"timezone":        withZone(0, sqlgen.SameName),
		"to_char":         toChar,
		"to_timestamp":    toTimestamp,
		"array":           array,
		"subscript":       subscript,
		"array_contains":  sqlgen.Template("{1} = ANY ({0})"),
	})
	return all
}

func numberFunctions() spellings {
	return spellings{
		operators.Add:      arithmetic,
		operators.Subtract: arithmetic,
		operators.Multiply: arithmetic,
		operators.Divide:   arithmetic,
		operators.Modulo:   arithmetic,
		"&":                arithmetic,
		"|":                arithmetic,
		operators.Negate:   widened(sqlgen.Template("- {0}")),
		"abs":              widened(sqlgen.SameName),
		"round":            toDigits,
		"trunc":            toDigits,
	}
}

func textFunctions() spellings {
	caseMapping := sqlgen.Decline("PostgreSQL maps letter case by its locale's rules")
	patterns := sqlgen.Decline("PostgreSQL's regular expressions choose among matches by other rules than RE2")
	return spellings{
		operators.Concat:        sqlgen.Infix("||"),
		operators.Like:          sqlgen.Infix("LIKE"),
		operators.ILike:         ilike,
		"left":                  counting,
		"right":                 counting,
		"repeat":                counting,
		"split_part":            counting,
		"substring":             substring,
		"concat_ws":             concatWith,
		"string_to_array":       sqlgen.SameName,
		"upper":                 caseMapping,
		"lower":                 caseMapping,
		"initcap":               caseMapping,
		"regexp_like":           regexpLike,
		"regexp_count":          patterns,
		"regexp_replace":        patterns,
		"regexp_extract":        patterns,
		"regexp_split_to_array": patterns,
	}
}

func concatWith(c sqlgen.Call) (string, error) {
	args := c.Bare()
	if len(args) == 1 {
		args = append(args, "NULL") // a separator cannot stand alone
	}
	return c.Apply("concat_ws", args...), nil
}

func array(c sqlgen.Call) (string, error) {
	return castTo("ARRAY["+strings.Join(c.Bare(), ", ")+"]", c.Result), nil
}

// subscript allows for an array whose first subscript is not 1.
func subscript(c sqlgen.Call) (string, error) {
	return fmt.Sprintf("(%s)[array_lower(%[1]s, 1) - 1 + %[2]s]", c.Args[0].Bare(), clamped(c.Args[1]).SQL), nil
}

// withIntegers narrows a function's integer arguments to INTEGER.
func withIntegers(spelling sqlgen.Spelling) sqlgen.Spelling {
	return func(c sqlgen.Call) (string, error) {
		c.Args = lo.Map(c.Args, func(t sqlgen.Term, _ int) sqlgen.Term {
			if t.Type.IsInteger() {
				return integer(t)
			}
			return t
		})
		return spelling(c)
	}
}

// counting spells a function whose last argument is a length or position.
func counting(c sqlgen.Call) (string, error) {
	last := len(c.Args) - 1
	c.Args = append(slices.Clip(c.Args[:last]), clamped(c.Args[last]))
	return sqlgen.SameName(c)
}

// clamped returns a length or position as an INTEGER. No value has 2^30 parts, so larger ones are all alike.
func clamped(t sqlgen.Term) sqlgen.Term {
	const gigabyte = 1 << 30
	if n, ok := lo.FromPtr(t.Literal).Value.(int64); ok {
		return t.With(fmt.Sprint(lo.Clamp(n, -gigabyte, gigabyte)))
	}
	return t.With(fmt.Sprintf("CAST(int8larger(int8smaller(%s, %d), -%[2]d) AS integer)", t.Bare(), gigabyte))
}

func substring(c sqlgen.Call) (string, error) {
	// A start before the text uses up some of the length, which must then be exact.
	if start, _ := lo.FromPtr(c.Args[1].Literal).Value.(int64); len(c.Args) == 3 && start < 1 {
		return withIntegers(sqlgen.SameName)(c)
	}
	c.Args = slices.Clone(c.Args)
	if len(c.Args) == 3 {
		c.Args[1] = clamped(c.Args[1])
	}
	return counting(c)
}

// widened makes integer arithmetic 64-bit by casting one argument: a constant if there is one, which costs nothing.
func widened(spelling sqlgen.Spelling) sqlgen.Spelling {
	return func(c sqlgen.Call) (string, error) {
		isWide := func(t sqlgen.Term) bool { return t.Type.Kind == operators.KindBigInt }
		if c.Result.Kind == operators.KindBigInt && !slices.ContainsFunc(c.Args, isWide) {
			at := max(slices.IndexFunc(c.Args, func(t sqlgen.Term) bool { return t.Literal != nil }), 0)
			c.Args = slices.Clone(c.Args)
			c.Args[at] = c.Args[at].With(c.Args[at].SQL + "::bigint")
		}
		return spelling(c)
	}
}

func arithmetic(c sqlgen.Call) (string, error) {
	operator := widened(sqlgen.Infix(string(c.Func)))
	if c.Args[0].Type.Kind == operators.KindDate {
		operator = withIntegers(operator)
	}
	sql, err := operator(c)
	return bounded(sql, c.Result), err
}

// bounded makes a decimal result fail when it passes 38 digits, if its type says that it might.
func bounded(sql string, t operators.Type) string {
	if t.Kind == operators.KindDecimal && t.Precision == operators.MaxPrecision {
		return castTo(sql, t)
	}
	return sql
}

func toDigits(c sqlgen.Call) (string, error) {
	if len(c.Args) == 2 {
		c.Args = []sqlgen.Term{c.Args[0], clamped(c.Args[1])}
	}
	if len(c.Args) == 2 && c.Result.IsFloat() {
		// Text holds a float's shortest form, where a direct cast would keep 15 digits.
		template := "CAST(" + string(c.Func) + "(CAST(CAST({0} AS text) AS numeric), {1}) AS float8)"
		return sqlgen.Template(template)(c)
	}
	sql, err := sqlgen.SameName(c)
	return bounded(sql, c.Result), err
}

func onlyRow(c sqlgen.Call) (string, error) {
	name, err := typeName(c.Result)
	fail := failure("more than one row returned by a subquery used as an expression", c.Args[1].Bare(), name)
	return "CASE WHEN " + c.Args[1].SQL + " > 1 THEN " + fail + " ELSE " + c.Args[0].Bare() + " END", err
}

// withUnit spells a function whose first argument is a keyword.
func withUnit(template string) sqlgen.Spelling {
	return func(c sqlgen.Call) (string, error) {
		unit, _ := c.Text(0)
		if unit == "" || strings.ContainsFunc(unit, func(r rune) bool { return r < 'a' || r > 'z' }) {
			return "", errors.New("the unit must be a constant word")
		}
		return sqlgen.Expand(fmt.Sprintf(template, unit), c.Args...), nil
	}
}

func truncateTime(c sqlgen.Call) (string, error) {
	if len(c.Args) == 2 {
		return withUnit("date_trunc('%s', {1})")(c)
	}
	return withZone(2, withUnit("date_trunc('%s', {1}, {2})"))(c)
}

// withZone spells a function that takes the name of a time zone at the given position.
func withZone(position int, spelling sqlgen.Spelling) sqlgen.Spelling {
	return func(c sqlgen.Call) (string, error) {
		zone, _ := c.Text(position)
		if zone != "UTC" && (!strings.Contains(zone, "/") || strings.ContainsAny(zone, "0123456789")) {
			return "", errors.New("only UTC and constant names such as Europe/Berlin mean the same to PostgreSQL")
		}
		return spelling(c)
	}
}

func toChar(c sqlgen.Call) (string, error) {
	format, ok := c.Text(1)
	for _, field := range []string{"YYYY", "HH24", "MM", "DD", "MI", "SS"} {
		if !strings.Contains(format, field+field[:1]) {
			format = strings.ReplaceAll(format, field, " ")
		}
	}
	if !ok || strings.Trim(format, " -/:.,") != "" {
		return "", errors.New("only constant formats of YYYY, MM, DD, HH24, MI and SS are sent to PostgreSQL")
	}
	return sqlgen.SameName(c)
}

func toTimestamp(c sqlgen.Call) (string, error) {
	if len(c.Args) > 1 {
		return "", errors.New("PostgreSQL reads some text that Wayang refuses")
	}
	return sqlgen.SameName(c)
}

// finiteAge fails for an infinite timestamp, as subtraction does. Before version 17, age takes one for a distant day.
const finiteAge = "CASE WHEN isfinite({0}) AND isfinite({1}) THEN age({0}, {1}) ELSE {0} - {1} END"
