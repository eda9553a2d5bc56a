package shapes

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/samber/lo"
)

// generator draws the parts of one query.
type generator struct{ random *rand.Rand }

func oneOf[T any](g generator, choices ...T) T { return choices[g.random.IntN(len(choices))] }

// some returns between least and most different results of draw.
func (g generator) some(least, most int, draw func() string) []string {
	return lo.Uniq(lo.Times(least+g.random.IntN(most-least+1), func(int) string { return draw() }))
}

// column returns a column of one of the kinds.
func (g generator) column(t table, kinds ...kind) column {
	return oneOf(g, lo.Filter(t.columns, func(c column, _ int) bool { return slices.Contains(kinds, c.kind) })...)
}

// on puts a column in the place of each $ of a template.
func on(c column, template string) string { return strings.ReplaceAll(template, "$", c.sql) }

// constant returns a literal that lies among a column's values.
func (g generator) constant(c column) string {
	switch c.kind {
	case text:
		return "'" + oneOf(g, c.words...) + "'"
	case timestamp, date:
		return fmt.Sprintf("'2026-%02d-%02d'", 1+g.random.IntN(3), 1+g.random.IntN(28))
	default:
		return fmt.Sprint(1 + g.random.IntN(c.high))
	}
}

func (g generator) condition(t table) string {
	c := oneOf(g, t.columns...)
	if g.random.IntN(8) == 0 {
		return "(" + g.condition(t) + " OR " + g.condition(t) + ")"
	}
	a, b := g.constant(c), g.constant(c)
	if c.kind != text {
		between := fmt.Sprintf("$ BETWEEN least(%[1]s, %[2]s) AND greatest(%[1]s, %[2]s)", a, b)
		if c.kind == timestamp || c.kind == date {
			between = fmt.Sprintf("$ BETWEEN %s AND %s", min(a, b), max(a, b))
		}
		return on(c, oneOf(g, "$ < "+a, "$ >= "+a, between, "$ <> "+a, "$ IS NOT NULL"))
	}
	word := oneOf(g, c.words...)
	return on(c, oneOf(g, "$ LIKE '%"+word+"%'", "$ NOT ILIKE '%"+word+"%'", "$ ~ '.*"+word+".*[0-9].*'",
		"$ <> "+a, "$ NOT IN ("+a+", "+b+")", "$ > "+a, "strpos($, "+a+") > 0", "length($) % 2 = 0"))
}

// where returns a WHERE clause, or nothing.
func (g generator) where(t table) string {
	conditions := g.some(0, 2, func() string { return g.condition(t) })
	if len(conditions) == 0 {
		return ""
	}
	return " WHERE " + strings.Join(conditions, " AND ")
}

// smallKey returns an expression with few values.
func (g generator) smallKey(t table) string {
	c := oneOf(g, t.columns...)
	if c.few && g.random.IntN(4) > 0 {
		return c.sql
	}
	switch c.kind {
	case integer:
		return on(c, oneOf(g, "$ % 100", "length($::TEXT)", "CASE WHEN $ < "+g.constant(c)+" THEN 'low' ELSE 'high' END"))
	case decimal, double:
		return on(c, oneOf(g, "floor($ / 16)", "$ > "+g.constant(c)))
	case text:
		return on(c, oneOf(g, "length($)", "right($, 2)", "upper(substr($, 5, 2))", "coalesce(left($, 1), '?')"))
	case timestamp:
		return on(c, oneOf(g, "$::DATE", "date_trunc('hour', $)", "extract(hour FROM $)", "strftime($, '%Y-%m')"))
	default:
		return on(c, oneOf(g, "extract(dow FROM $)", "extract(month FROM $)"))
	}
}

// key returns an expression to group by, which may have millions of values.
func (g generator) key(t table) string {
	c := g.column(t, integer, text, date)
	if g.random.IntN(2) == 0 {
		return g.smallKey(t)
	}
	if c.kind == text && g.random.IntN(4) == 0 {
		return on(c, oneOf(g, "lower($)", "replace($, 'e', '3')", "$ || '/'", "split_part($, '-', 2)"))
	}
	return c.sql
}

// exactNumber returns an expression whose sum does not depend on the order of the rows.
func (g generator) exactNumber(t table) string {
	c := g.column(t, integer, decimal)
	return on(c, oneOf(g, "$", "$", "$ * 3 + 1", "abs($ - "+g.constant(c)+")", "coalesce($, 0)",
		"CASE WHEN "+g.condition(t)+" THEN $ ELSE 0 END"))
}

func (g generator) aggregate(t table) string {
	value, number := oneOf(g, t.columns...), g.column(t, integer, decimal, double)
	return oneOf(g,
		"count(*)",
		"count(*) FILTER (WHERE "+g.condition(t)+")",
		"sum("+g.exactNumber(t)+")",
		"sum("+g.exactNumber(t)+")",
		on(number, oneOf(g, "avg($)", "avg(sqrt($::DOUBLE PRECISION))", "stddev($)", "median($::DOUBLE PRECISION)")),
		on(value, oneOf(g, "min($)", "max($)", "count($)")),
		on(value, oneOf(g, "min($)", "max($)", "count(DISTINCT $)")),
	)
}

// window returns a call of a window function whose result does not depend on how ties are broken.
func (g generator) window(t table) string {
	partition := "PARTITION BY " + g.key(t)
	order := oneOf(g, t.columns...).sql + oneOf(g, "", " DESC")
	total := partition + " ORDER BY " + order + ", " + t.key
	number := g.exactNumber(t)
	return oneOf(g,
		"row_number() OVER ("+total+")",
		oneOf(g, "rank()", "dense_rank()")+" OVER ("+partition+" ORDER BY "+order+")",
		oneOf(g, "lag", "lead", "first_value", "sum")+"("+number+") OVER ("+total+")",
		oneOf(g, "sum", "max")+"("+number+") OVER ("+total+" ROWS BETWEEN 5 PRECEDING AND 1 FOLLOWING)",
		oneOf(g, "sum", "count", "min")+"("+number+") OVER ("+partition+")",
	)
}
