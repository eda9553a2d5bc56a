// Package shapes draws queries over the tables of the everyday suite, to find work on which Wayang is slow. Each query
// has one right answer of a few rows, and means the same in DuckDB.
package shapes

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/samber/lo"
)

type shape struct {
	name string
	draw func(generator, table) string
}

// Draw returns the query of a seed, and the name of its shape.
func Draw(seed uint64) (name, query string) {
	g := generator{rand.New(rand.NewPCG(seed, 0))}
	s := oneOf(g,
		shape{"totals", totals}, shape{"groups", groups}, shape{"top-groups", topGroups}, shape{"rollup", rollup},
		shape{"distinct", distinct}, shape{"top-rows", topRows}, shape{"window", window},
		shape{"top-per-group", topPerGroup}, shape{"set-operation", setOperation}, shape{"semi-join", semiJoin},
		shape{"correlated", correlated}, shape{"shared-groups", sharedGroups}, shape{"band-join", bandJoin},
	)
	t := oneOf(g, tables...)
	if g.random.IntN(4) == 0 {
		t = oneOf(g, events, payments).joined(oneOf(g, "JOIN", "LEFT JOIN"))
	}
	return s.name, s.draw(g, t)
}

func list(items []string) string { return strings.Join(items, ", ") }

// aliased returns a select list that names its entries c1, c2 and so on.
func aliased(items []string) string {
	return list(lo.Map(items, func(item string, i int) string { return fmt.Sprintf("%s AS c%d", item, i+1) }))
}

// summary reduces a query with an aliased select list to one row, which depends on every column.
func summary(columns int, query string) string {
	extremes := lo.Times(columns, func(i int) string { return fmt.Sprintf("count(c%[1]d), max(c%[1]d)", i+1) })
	return fmt.Sprintf("SELECT count(*), %s FROM (%s) AS result", list(extremes), query)
}

// rows returns a FROM clause with a random filter.
func (g generator) rows(t table) string { return " FROM " + t.from + g.where(t) }

func (g generator) keys(t table) []string { return g.some(1, 3, func() string { return g.key(t) }) }

func (g generator) aggregates(t table) []string {
	return g.some(1, 4, func() string { return g.aggregate(t) })
}

func totals(g generator, t table) string { return "SELECT " + list(g.aggregates(t)) + g.rows(t) }

func groups(g generator, t table) string {
	keys := g.keys(t)
	items := append(keys, g.aggregates(t)...)
	return summary(len(items), "SELECT "+aliased(items)+g.rows(t)+" GROUP BY "+list(keys))
}

func topGroups(g generator, t table) string {
	return fmt.Sprintf("SELECT %s, sum(%s), %s%s GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10",
		g.key(t), g.exactNumber(t), g.aggregate(t), g.rows(t))
}

func rollup(g generator, t table) string {
	keys := g.some(2, 3, func() string { return g.smallKey(t) })
	items := append(keys, "count(*)", "sum("+g.exactNumber(t)+")")
	sets := oneOf(g, "ROLLUP", "CUBE") + " (" + list(keys) + ")"
	return summary(len(items), "SELECT "+aliased(items)+g.rows(t)+" GROUP BY "+sets)
}

func distinct(g generator, t table) string {
	keys := g.keys(t)
	return summary(len(keys), "SELECT DISTINCT "+aliased(keys)+g.rows(t))
}

func topRows(g generator, t table) string {
	columns := g.some(2, 8, func() string { return oneOf(g, t.columns...).sql })
	order := oneOf(g, t.columns...).sql + oneOf(g, "", " DESC NULLS LAST")
	limit := oneOf(g, "10", "100", "10 OFFSET 5000")
	return fmt.Sprintf("SELECT %s%s ORDER BY %s, %s LIMIT %s", aliased(columns), g.rows(t), order, t.key, limit)
}

func window(g generator, t table) string {
	calls := g.some(1, 2, func() string { return g.window(t) })
	return summary(len(calls), "SELECT "+aliased(calls)+g.rows(t))
}

func topPerGroup(g generator, t table) string {
	columns := g.some(1, 3, func() string { return oneOf(g, t.columns...).sql })
	return summary(len(columns), fmt.Sprintf(
		"SELECT %s%s QUALIFY row_number() OVER (PARTITION BY %s ORDER BY %s DESC, %s) <= %d",
		aliased(columns), g.rows(t), g.key(t), oneOf(g, t.columns...).sql, t.key, oneOf(g, 1, 1, 3, 10)))
}

func setOperation(g generator, t table) string {
	keys := g.keys(t)
	side := func() string { return "SELECT " + aliased(keys) + " FROM " + t.from + " WHERE " + g.condition(t) }
	return summary(len(keys), side()+oneOf(g, " UNION ", " INTERSECT ", " EXCEPT ")+side())
}

func semiJoin(g generator, t table) string {
	key := g.column(t, integer, text).sql
	other := fmt.Sprintf("SELECT %s AS k FROM %s WHERE %s AND %s", key, t.from, g.condition(t), g.condition(t))
	test := oneOf(g, key+" IN ("+other+")", "NOT EXISTS (SELECT 1 FROM ("+other+") AS other WHERE k = "+key+")")
	return "SELECT " + list(g.aggregates(t)) + " FROM " + t.from + " WHERE " + test
}

func correlated(g generator, t table) string {
	rows := fmt.Sprintf("(SELECT %s AS k, %s AS v FROM %s)", g.key(t), g.exactNumber(t), t.from)
	return fmt.Sprintf("SELECT count(*), sum(v) FROM %[1]s AS a WHERE v * 2 > (SELECT max(v) FROM %[1]s AS b WHERE b.k = a.k)",
		rows)
}

func sharedGroups(g generator, t table) string {
	return fmt.Sprintf(`WITH totals AS (SELECT %s AS k, %s AS side, sum(%s) AS total%s GROUP BY 1, 2)
SELECT count(*), sum(a.total - b.total) FROM totals a JOIN totals b ON a.k = b.k WHERE a.side AND NOT b.side`,
		g.key(t), g.condition(t), g.exactNumber(t), g.rows(t))
}

func bandJoin(g generator, t table) string {
	c := g.column(t, integer, decimal, double)
	width := max(c.high/oneOf(g, 10, 100, 1000), 1)
	return fmt.Sprintf(`SELECT band, count(*), %s FROM %s
JOIN generate_series(0, %d, %d) AS bands(band) ON %[5]s >= band AND %[5]s < band + %[4]d%[6]s GROUP BY band`,
		g.aggregate(t), t.from, c.high, width, c.sql, g.where(t))
}
