package randomquery

import (
	"slices"

	"github.com/samber/lo"
)

// relation is a query, or something that FROM can name.
type relation struct {
	text
	columns []value // each with its bare name as its text
	ordered bool
}

// source is an entry of FROM.
type source struct {
	text
	columns  []value // qualified
	identity []value // rows that agree in these agree in all
}

func (g *generator) aliased(item text, columns []value) source {
	alias := g.alias()
	s := source{text: write("#0 "+alias, item)}
	for _, c := range columns {
		c.text, c.private = write(alias+".#0", c.text), false
		s.columns = append(s.columns, c)
	}
	s.identity = s.columns
	return s
}

func (g *generator) table() source {
	g.tablesLeft--
	schema := schemas[pick(g, 0, 0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4, 5, 6, 6, 6, 6, 6)]
	s := g.aliased(text{tableMark + schema.name, schema.name}, lo.Map(schema.columns, func(name string, _ int) value {
		return value{text: plain("%s", name), shape: domainOf(name).shape}
	}))
	if schema.columns[0] == "id" {
		s.identity = s.columns[:1]
	}
	return s
}

func (g *generator) derived(outer []value) source {
	if g.chance(30) { // so that subqueries do not nest without end
		g.tablesLeft--
	}
	inner := g.query(request{outer: outer})
	return g.aliased(write("(#0)", inner.text), inner.columns)
}

func (g *generator) values() source {
	columns := lo.Times(1+g.IntN(2), func(i int) value {
		return value{text: plain("c%d", i+1), shape: shape{kind: pick(g, integer, integer, decimal, str)}}
	})
	rows := lo.Times(1+g.IntN(4), func(int) text {
		return write("(#0)", list(lo.Map(columns, func(c value, i int) text {
			cell := g.literal(c.kind)
			columns[i].shape = c.or(cell.shape)
			return cell.text
		})))
	})
	s := g.aliased(write("(VALUES #0)", list(rows)), columns)
	s.text = write("#0 (#1)", s.text, list(textsOf(columns)))
	return s
}

func (g *generator) source(outer []value) source {
	switch roll := g.IntN(100); {
	case roll < 45 && len(g.ctes) > 0:
		g.tablesLeft--
		cte := pick(g, g.ctes...)
		return g.aliased(cte.text, cte.columns)
	case roll < 65 && roll >= 35 && g.tablesLeft > 0:
		return g.derived(outer)
	case roll >= 96:
		return g.values()
	default:
		return g.table()
	}
}

// from returns up to the given number of sources, joined.
func (g *generator) from(outer []value, most int) source {
	joined := g.source(outer)
	for count := 1; count < most && g.tablesLeft > 0; count++ {
		joined = g.join(joined, outer)
	}
	return joined
}

func (g *generator) join(left source, outer []value) source {
	kind := pick(g, "JOIN", "JOIN", "JOIN", "JOIN", "LEFT JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN")
	var right source
	switch roll := g.IntN(100); {
	case roll < 10:
		kind, right = pick(g, "JOIN LATERAL", "LEFT JOIN LATERAL"), g.derived(slices.Concat(left.columns, outer))
	case roll < 20 && g.tablesLeft > 1:
		right = g.join(g.source(outer), outer)
		right.text = write("(#0)", right.text)
	default:
		right = g.source(outer)
	}
	joined := source{columns: slices.Concat(left.columns, right.columns),
		identity: slices.Concat(left.identity, right.identity)}

	// PostgreSQL takes a full join only with an equality.
	operator := g.linkOperator()
	if kind == "FULL JOIN" {
		operator = "="
	}
	on, linked := g.link(left.columns, right.columns, operator)
	s := scope{own: joined.columns, outer: outer, flat: g.chance(70)}
	switch roll := g.IntN(100); {
	case kind == "FULL JOIN" && !linked:
	case roll < 25:
		on = write("#0 AND #1", on, g.conditionText(s, g.depth-1))
	case roll < 35:
		second, _ := g.link(left.columns, right.columns, g.linkOperator())
		on = write("#0 AND #1", on, second)
	case roll < 40 && kind != "FULL JOIN":
		on = write("#0 OR #1", on, g.conditionText(s, g.depth-1))
	case roll < 45:
		on = plain("true")
	}
	joined.text = write("#0 "+kind+" #1 ON #2", left.text, right.text, on)
	return joined
}

// joinUsing returns two tables joined by the column that all have.
func (g *generator) joinUsing() source {
	left, right := g.table(), g.table()
	merged := value{text: plain("k"), shape: domainOf("k").shape, private: true}
	return source{
		text:     write("#0 "+pick(g, "", "LEFT ", "RIGHT ", "FULL ")+"JOIN #1 USING (k)", left.text, right.text),
		columns:  slices.Concat(left.columns, right.columns, []value{merged, merged}),
		identity: slices.Concat(left.identity, right.identity),
	}
}

// define returns an entry of WITH, and lets later sources name it.
func (g *generator) define(outer []value) text {
	name := plain("w%s", g.alias())
	inner := g.query(request{outer: outer})
	g.ctes = append(g.ctes, relation{text: name, columns: inner.columns})
	return write("#0 AS (#1)", name, inner.text)
}

// defineRecursive is [generator.define] for a walk of a few steps over a table.
func (g *generator) defineRecursive() text {
	name, seed := plain("w%s", g.alias()), g.table()
	key := shape{kind: integer, size: 2}
	columns := []value{{text: plain("step"), shape: key}, {text: plain("node"), shape: key}}
	previous, edges := g.aliased(name, columns), g.table()
	g.ctes = append(g.ctes, relation{text: name, columns: columns})

	small := func(s source) text {
		return pick(g, lo.Filter(s.columns,
			func(c value, _ int) bool { return c.kind == integer && c.size <= 2 })...).text
	}
	start := write("SELECT CAST(0 AS BIGINT), CAST(#0 AS BIGINT) FROM #1 WHERE #2",
		small(seed), seed.text, g.conditionText(scope{own: seed.columns, flat: true}, 1))
	step := write("SELECT #0 + 1, CAST(#1 AS BIGINT) FROM #2 JOIN #3 ON #4 = #5 WHERE #0 < 2",
		previous.columns[0].text, small(edges), previous.text, edges.text, previous.columns[1].text, small(edges))
	return write("#0 (step, node) AS (#1 "+pick(g, "UNION", "UNION ALL")+" #2)", name, start, step)
}
