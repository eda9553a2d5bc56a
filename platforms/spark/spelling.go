package spark

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/sqlgen"
)

type spellings = map[operators.Func]sqlgen.Spelling

// mostRepeatedBytes is the longest term that is written out several times.
const mostRepeatedBytes = 1000

// expand is [sqlgen.Expand] for a text that repeats its one or two terms. Long or random ones become the arguments
// of a lambda, which is slower, but keeps nested calls from growing exponentially.
func expand(text string, terms ...sqlgen.Term) string {
	if !slices.ContainsFunc(terms, func(t sqlgen.Term) bool { return isUnfitToRepeat(t.SQL) }) {
		return sqlgen.Expand(text, terms...)
	}
	return lambda(strings.NewReplacer("{0}", "x", "{1}", "y").Replace(text), terms)
}

func isUnfitToRepeat(sql string) bool {
	return len(sql) > mostRepeatedBytes || strings.Contains(sql, "rand()")
}

// lambda returns the value of SQL in which x and y stand for one or two terms.
func lambda(body string, terms []sqlgen.Term) string {
	if len(terms) == 1 {
		return "transform(array(" + terms[0].Bare() + "), x -> " + body + ")[0]"
	}
	return "zip_with(array(" + terms[0].Bare() + "), array(" + terms[1].Bare() + "), (x, y) -> " + body + ")[0]"
}

// repeating spells a function by expand.
func repeating(text string) sqlgen.Spelling {
	return func(c sqlgen.Call) (string, error) { return expand(text, c.Args...), nil }
}

// unless returns SQL for a value that fails where a test holds.
func unless(test string, condition *scalar.Condition, message, value string) string {
	return "CASE WHEN " + test + " THEN " + failure(condition, message) + " ELSE " + value + " END"
}

// typed casts a result to the call's type.
func typed(spelling sqlgen.Spelling) sqlgen.Spelling {
	return func(c sqlgen.Call) (string, error) {
		sql, err := spelling(c)
		return castTo(sql, c.Result), err
	}
}

func as(term sqlgen.Term, t operators.Type) sqlgen.Term {
	if term.Type.Equal(t) {
		return term
	}
	return term.With(castTo(term.Bare(), t))
}

// counting is for a function that agrees only where some arguments are usual counts. Least has the smallest value of
// each, by its position, and the spelling gets them as INTs.
func counting(least map[int]int64, spelling sqlgen.Spelling) sqlgen.Spelling {
	return func(c sqlgen.Call) (string, error) {
		c.Args = slices.Clone(c.Args)
		for i, arg := range c.Args {
			lowest, counts := least[i]
			if !counts {
				continue
			}
			n, ok := c.Int(i)
			if !ok || n < lowest || n > math.MaxInt32/2 {
				return "", fmt.Errorf("its count must be a constant from %d", lowest)
			}
			c.Args[i] = arg.With(strconv.FormatInt(n, 10))
		}
		return spelling(c)
	}
}

func choices() spellings {
	extreme := sqlgen.Ordering(func(c sqlgen.Call) (string, error) {
		if len(c.Args) == 1 {
			return c.Args[0].Bare(), nil
		}
		return sqlgen.SameName(c)
	})
	return spellings{
		operators.NotDistinct: sqlgen.Equating(sqlgen.Infix("<=>")),
		operators.In:          sqlgen.Equating(in),
		"nullif":              sqlgen.Equating(repeating("CASE WHEN {0} = {1} THEN NULL ELSE {0} END")),
		"greatest":            extreme, "least": extreme,
		operators.OnlyRow: sqlgen.Template(unless("{1} > 1", scalar.ErrSeveralRows, scalar.ErrSeveralRows.Error(), "{0}")),
	}
}

// in adds zero to floats, since a long list becomes a set in which -0 is not 0.
func in(c sqlgen.Call) (string, error) {
	values := lo.Map(c.Args, func(t sqlgen.Term, _ int) string {
		if t.Type.IsFloat() {
			return "(" + t.SQL + " + " + castTo("0", t.Type) + ")"
		}
		return t.SQL
	})
	return values[0] + " IN (" + strings.Join(values[1:], ", ") + ")", nil
}

func listFunctions() spellings {
	return spellings{
		"array":           typed(sqlgen.SameName),
		"cardinality":     cardinality,
		"subscript":       subscript,
		"array_to_string": sqlgen.Named("array_join"),
	}
}

func listLiteral(l *operators.Literal, bind func(*operators.Literal) string) (string, error) {
	values, ok := l.Value.([]operators.Value)
	if !ok || l.Of.Kind != operators.KindList {
		return "", errors.New("the constant is not sent to Spark")
	}
	elements := slices.Repeat([]string{"NULL"}, len(values))
	for i, value := range values {
		if value == nil {
			continue
		}
		var err error
		if elements[i], err = literal(&operators.Literal{Of: l.Of.Element(), Value: value}, bind); err != nil {
			return "", err
		}
	}
	return castTo("array("+strings.Join(elements, ", ")+")", l.Of), nil
}
