package randomquery

import (
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"
)

// countSize bounds the digits of a number of rows.
const countSize = 7

var counted = shape{kind: integer, size: countSize}

// callForm says how to write an aggregate call.
type callForm struct {
	over     text // the OVER clause, or nothing
	inexact  bool // the result may be
	additive bool // only the functions that can be computed in two steps
}

// aggregate returns an aggregate call over the rows of s.
func (g *generator) aggregate(s scope, form callForm) value {
	k := g.anyKind(s)
	if form.additive && g.chance(50) {
		k = pick(g, integer, decimal)
	}
	arg, windowed := g.argument(s, k, g.IntN(g.depth+1)), form.over != text{}
	distinct, suffix := "", form.over
	if !windowed && !form.additive && g.chance(20) {
		distinct = "DISTINCT "
	}
	if g.chance(15) {
		suffix = write(" FILTER (WHERE #0)#1", g.argument(s, boolean, 1).text, suffix)
	}
	call := func(name string, arg text) text { return write(name+"("+distinct+"#0)#1", arg, suffix) }

	switch roll := g.IntN(100); {
	case roll < 12:
		return value{text: write("count(*)#0", suffix), shape: counted}
	case roll < 24, !k.hasExtremes() && (roll < 70 || form.additive || windowed):
		return value{text: call("count", arg.text), shape: counted}
	case roll < 62 && summable(arg.shape):
		return sum(arg, call)
	case form.additive:
	case roll < 72 && k == numeric:
		return value{text: call("avg", write("trim_scale(#0)", arg.text)), shape: arg.shape}
	case roll < 66 && k == integer:
		return value{text: call(pick(g, "bit_and", "bit_or", "bit_xor"), arg.text), shape: shape{kind: k, size: arg.size + 1}}
	case !k.hasExtremes(), roll < 30 && k != citext && k != interval && !windowed:
		name := pick(g, "array_agg", "jsonb_agg")
		collected := call(name, write("#0 ORDER BY #0", arg.text))
		return value{text: write("CAST(#0 AS TEXT)", collected), shape: shape{kind: str}}
	case roll < 72 && (k == integer || k == decimal) && summable(arg.shape):
		return average(arg, call)
	case roll < 85 && form.inexact && summable(arg.shape) && k != numeric:
		name := pick(g, "avg", "avg", "var_pop", "var_samp", "stddev_samp", "stddev_pop")
		if arg.size > 7 {
			name = "avg"
		}
		if name == "avg" && k != float {
			return average(arg, call)
		}
		return value{text: call(name, arg.text), shape: shape{kind: float, inexact: true}}
	case roll < 70 && k == str && !windowed:
		order := ""
		if distinct == "" {
			order = g.direction()
		}
		return value{text: call("string_agg", write("#0, ',' ORDER BY #0"+order, arg.text)), shape: arg.shape}
	case roll < 90 && !windowed && k != interval && g.chance(20):
		name := pick(g, "mode()", "percentile_disc(0.5)", "percentile_disc(0.9)")
		return value{text: write(name+" WITHIN GROUP (ORDER BY #0)#1", arg.text, suffix), shape: arg.shape}
	}
	if k == boolean {
		return value{text: call(pick(g, "bool_and", "bool_or"), arg.text), shape: arg.shape}
	}
	return value{text: call(pick(g, "min", "max"), arg.text), shape: arg.shape}
}

// argument returns an expression that reads the scope's own rows if it reads any, since an aggregate of only an
// outer query's columns would belong to that query.
func (g *generator) argument(s scope, k kind, depth int) value {
	if len(s.outer) == 0 || len(s.own) == 0 || g.chance(80) {
		return g.expr(scope{own: s.own, flat: s.flat || len(s.outer) > 0}, k, depth)
	}
	arg := g.expr(scope{own: s.own, outer: s.outer, flat: true}, k, depth)
	arg.text = write("CASE WHEN #0 IS NOT NULL THEN #1 END", pick(g, s.own...).text, arg.text)
	return arg
}

func summable(s shape) bool {
	return s.kind == integer || s.kind == numeric || s.kind == decimal && s.size <= 24 || s.kind == float && s.dyadic && s.size <= 5
}

func sum(arg value, call func(string, text) text) value {
	result := value{text: call("sum", arg.text), shape: arg.shape}
	result.size, result.narrow = min(arg.size+countSize, 28), false
	if arg.kind == integer && !arg.narrow {
		result.text, result.kind = call("sum", write("CAST(#0 AS BIGINT)", arg.text)), decimal
	}
	return result
}

// average returns an average of exact numbers as a float. Its digits depend on their scale, so the reference gives
// each value the scale of its column.
func average(arg value, call func(string, text) text) value {
	scaled := text{arg.wayang, fmt.Sprintf("round(%s, %d)", arg.postgres, arg.scale)}
	size := arg.size + arg.scale + countSize
	return value{text: write("CAST(#0 AS DOUBLE PRECISION)", call("avg", scaled)), shape: shape{kind: float, size: size}}
}

// grouping returns a GROUP BY clause, and what the select list may read of it.
func (g *generator) grouping(s scope) (text, []value) {
	keys := g.someOf(s.own, 1+g.IntN(3))
	if g.chance(70) {
		computed := g.expr(scope{own: s.own, flat: true}, g.anyKind(s), 1)
		if g.chance(30) && readsAny(computed, s.own) {
			computed.private = true
			keys[0] = computed
		}
		return write(" GROUP BY #0", list(textsOf(keys))), keys
	}
	all := list(textsOf(keys))
	clause := write(pick(g, "ROLLUP", "CUBE")+" (#0)", all)
	if g.chance(40) {
		sets := lo.Times(1+g.IntN(2), func(int) text { return write("(#0)", list(textsOf(g.someOf(keys, g.IntN(3))))) })
		clause = write("GROUPING SETS ((#0), #1)", all, list(sets))
	}
	level := value{text: write("grouping(#0)", all), shape: shape{kind: integer, size: 1}, private: true}
	return write(" GROUP BY #0", clause), append(keys, level)
}

func readsAny(e value, columns []value) bool {
	return slices.ContainsFunc(columns, func(c value) bool {
		return strings.Contains(c.wayang, ".") && strings.Contains(e.wayang, c.wayang)
	})
}

// someOf returns up to count different values.
func (g *generator) someOf(values []value, count int) []value {
	return lo.Map(g.Perm(len(values))[:min(count, len(values))], func(i, _ int) value { return values[i] })
}

func (g *generator) direction() string {
	return pick(g, "", "", "", " DESC", " DESC", " NULLS FIRST", " DESC NULLS LAST")
}

func (g *generator) orderBy(keys []text) text {
	return write("ORDER BY #0", list(lo.Map(keys, func(key text, _ int) text {
		return write("#0"+g.direction(), key)
	})))
}

// windows returns window calls over the rows of s, which its identity tells apart, short of complete duplicates.
func (g *generator) windows(s scope, identity []value, inexact bool) []value {
	s.flat = true
	partition := func() text {
		if keys := g.someOf(s.own, g.IntN(3)); len(keys) > 0 {
			return write("PARTITION BY #0 ", list(textsOf(keys)))
		}
		return text{}
	}
	// Calls that count rows share one order, or else each could take duplicates in a different one.
	within, keys := partition(), append(g.someOf(s.own, g.IntN(2)), g.someOf(identity, len(identity))...)
	total := write("#0#1", within, g.orderBy(textsOf(keys)))
	return lo.Times(1+g.IntN(3), func(int) value {
		if g.chance(45) {
			return g.rowWindow(s, total, inexact)
		}
		return g.peerWindow(s, partition(), inexact)
	})
}

func (g *generator) rowWindow(s scope, window text, inexact bool) value {
	arg := g.expr(s, g.anyKind(s), 1)
	framed := write(" OVER (#0 ROWS "+g.frame("1", "2", "0")+pick(g, "", "", "", " EXCLUDE CURRENT ROW")+")", window)
	switch g.IntN(6) {
	case 0:
		call := pick(g, "row_number()", "row_number()", "ntile(3)")
		return value{text: write(call+" OVER (#0)", window), shape: counted}
	case 1:
		call := pick(g, "lag(#0)", "lead(#0)", "lag(#0, 2)", "lead(#0, -1)")
		return value{text: write(call+" OVER (#1)", arg.text, window), shape: arg.shape}
	case 2:
		otherwise := g.leaf(s, arg.kind)
		call := pick(g, "lag", "lead")
		return value{text: write(call+"(#0, 1, #1) OVER (#2)", arg.text, otherwise.text, window),
			shape: arg.or(otherwise.shape)}
	case 3:
		call := pick(g, "first_value(#0)", "last_value(#0)", "nth_value(#0, 2)")
		return value{text: write(call+"#1", arg.text, framed), shape: arg.shape}
	default:
		return g.aggregate(s, callForm{over: framed, inexact: inexact})
	}
}

// peerWindow returns a call that gives rows with equal keys the same value.
func (g *generator) peerWindow(s scope, partition text, inexact bool) value {
	keys := g.someOf(s.own, 1+g.IntN(2))
	window := write("#0#1", partition, g.orderBy(textsOf(keys)))
	offsets := map[kind][]string{
		integer: {"0", "1", "5"}, decimal: {"0.5", "1"}, float: {"0.5", "1"},
		date: {"INTERVAL '40 days'"}, timestamp: {"INTERVAL '1 month'"}, numeric: {"1", "1.5"},
	}[keys[0].kind]
	switch roll := g.IntN(10); {
	case roll < 2:
		return value{text: write(pick(g, "rank", "dense_rank")+"() OVER (#0)", window), shape: counted}
	case roll < 3:
		call := pick(g, "percent_rank", "cume_dist")
		return value{text: write(call+"() OVER (#0)", window), shape: shape{kind: float, size: countSize}}
	case roll < 5:
		window = partition
	case roll < 6:
		exclusion := pick(g, "", "", " EXCLUDE GROUP")
		window = write("#0 GROUPS "+g.frame("0", "1", "2")+exclusion, window)
	case roll < 8 && len(keys) == 1:
		window = write("#0 RANGE "+g.frame(offsets...), window)
	}
	return g.aggregate(s, callForm{over: write(" OVER (#0)", window), inexact: inexact})
}

func (g *generator) frame(offsets ...string) string {
	bounds := []string{"UNBOUNDED PRECEDING", "CURRENT ROW", "UNBOUNDED FOLLOWING"}
	if len(offsets) > 0 {
		bounds = []string{bounds[0], "%s PRECEDING", bounds[1], "%s FOLLOWING", bounds[2]}
	}
	bound := func(i int) string {
		if strings.Contains(bounds[i], "%") {
			return fmt.Sprintf(bounds[i], pick(g, offsets...))
		}
		return bounds[i]
	}
	start := g.IntN(len(bounds) - 1)
	return "BETWEEN " + bound(start) + " AND " + bound(max(1, start+g.IntN(len(bounds)-start)))
}
