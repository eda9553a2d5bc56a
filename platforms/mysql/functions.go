package mysql

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"strings"
	"sync/atomic"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/sqlgen"
)

type spellings = map[operators.Func]sqlgen.Spelling

func functions(isMySQL *atomic.Bool) spellings {
	all := sqlgen.Standard()
	// A comparison sees the whole of a text, so it needs neither Equality nor Ordering.
	for _, f := range []operators.Func{
		operators.NotEqual, operators.Less, operators.LessOrEqual, operators.Greater, operators.GreaterOrEqual,
	} {
		all[f] = onStored(sqlgen.Infix(string(f)))
	}
	maps.Copy(all, spellings{
		operators.Equal:       searching(sqlgen.Infix("=")),
		operators.In:          searching(in),
		operators.NotDistinct: notDistinct(isMySQL),
		"nullif":              sqlgen.Template("CASE WHEN {0} = {1} THEN NULL ELSE {0} END"),
		"greatest":            skippingNulls,
		"least":               skippingNulls,
		operators.OnlyRow:     onlyRow,
		operators.Extract:     extract,
		"date_trunc":          truncateTime,
	})
	maps.Copy(all, numberFunctions(isMySQL))
	maps.Copy(all, textFunctions())
	maps.Copy(all, aggregates())
	return all
}

// skippingNulls spells greatest and least, which the server makes NULL if any argument is.
func skippingNulls(c sqlgen.Call) (string, error) {
	if len(c.Args) != 2 {
		return "", errors.New("it has an exact form only for two arguments")
	}
	comparison := "<"
	if c.Func == "greatest" {
		comparison = ">"
	}
	return sqlgen.Expand("CASE WHEN {1} "+comparison+" {0} THEN {1} ELSE coalesce({0}, {1}) END", c.Args...), nil
}

func onlyRow(c sqlgen.Call) (string, error) {
	return severalRows.guarding("", c.Args[1].SQL+" > 1", c.Args[0].Bare()), nil
}

func textFunctions() spellings {
	caseMapping := sqlgen.Decline("MySQL maps letter case by its collation's rules")
	return spellings{
		operators.Concat: sqlgen.Named("concat"),
		operators.Like:   like,
		"char_length":    sqlgen.SameName,
		"octet_length":   sqlgen.SameName,
		"reverse":        sqlgen.SameName,
		"replace":        sqlgen.SameName,
		"strpos":         sqlgen.Template("locate({1}, {0})"),
		"starts_with":    sqlgen.Template("left({0}, char_length({1})) = {1}"),
		"left":           counting(0),
		"right":          counting(0),
		"substring":      counting(1),
		"btrim":          ofSpaces("trim"),
		"ltrim":          ofSpaces("ltrim"),
		"rtrim":          ofSpaces("rtrim"),
		operators.ILike:  caseMapping,
		"upper":          caseMapping,
		"lower":          caseMapping,
	}
}

func like(c sqlgen.Call) (string, error) {
	pattern, isConstant := c.Text(1)
	if !isConstant || strings.HasSuffix(pattern, `\`) {
		return "", errors.New("MySQL takes a pattern that ends in a backslash, so the pattern must be a constant")
	}
	return sqlgen.Expand(`{0} LIKE {1} ESCAPE '\'`, c.Args...), nil
}

// counting spells a function of a text and then of counts, of which the first must be at least so large. The server
// counts from the end where they are negative.
func counting(least int64) sqlgen.Spelling {
	return func(c sqlgen.Call) (string, error) {
		from := least
		for i := 1; i < len(c.Args); i++ {
			if n, ok := c.Int(i); !ok || n < from || n > math.MaxInt32 {
				return "", fmt.Errorf("its count must be a constant from %d", from)
			}
			from = 0
		}
		return sqlgen.SameName(c)
	}
}

func ofSpaces(name string) sqlgen.Spelling {
	return func(c sqlgen.Call) (string, error) {
		if len(c.Args) > 1 {
			return "", errors.New("MySQL trims a whole text, and not each of its characters")
		}
		return sqlgen.Named(name)(c)
	}
}

var timeFields = map[string]string{
	"year": "year({1})", "quarter": "quarter({1})", "month": "month({1})", "day": "dayofmonth({1})",
	"doy": "dayofyear({1})", "dow": "dayofweek({1}) - 1", "isodow": "weekday({1}) + 1",
	"hour": "hour({1})", "minute": "minute({1})",
}

func extract(c sqlgen.Call) (string, error) {
	unit, _ := c.Text(0)
	if timeFields[unit] == "" {
		return "", fmt.Errorf("it has no exact form for the unit %s", unit)
	}
	return castTo(sqlgen.Expand(timeFields[unit], c.Args...), c.Result), nil
}

// truncations holds, for each unit, the format of a timestamp that has nothing smaller.
var truncations = map[string]string{
	"year": "%Y-01-01", "month": "%Y-%m-01", "day": "%Y-%m-%d",
	"hour": "%Y-%m-%d %H:00:00", "minute": "%Y-%m-%d %H:%i:00", "second": "%Y-%m-%d %H:%i:%s",
}

func truncateTime(c sqlgen.Call) (string, error) {
	unit, _ := c.Text(0)
	if truncations[unit] == "" || len(c.Args) > 2 {
		return "", errors.New("it has an exact form only in UTC, for a constant year, month, day, hour, minute or second")
	}
	return castTo("date_format("+c.Args[1].Bare()+", '"+truncations[unit]+"')", c.Result), nil
}
