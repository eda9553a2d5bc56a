package randomquery

import (
	"slices"

	"github.com/samber/lo"
)

// anyKind returns a kind, most often one that the scope has.
func (g *generator) anyKind(s scope) kind {
	if len(s.own) > 0 && g.chance(85) {
		return pick(g, s.own...).kind
	}
	if g.chance(20) {
		return pick(g, numeric, citext, uuid, padded, jsonb)
	}
	return pick(g, integer, integer, decimal, float, str, boolean, date, timestamp, instant, interval)
}

// expr returns an expression that cannot fail.
func (g *generator) expr(s scope, k kind, depth int) value {
	switch roll := g.IntN(100); {
	case depth <= 0, roll < 25:
		return g.leaf(s, k)
	case k == boolean && roll < 85:
		return g.condition(s, depth)
	case roll < 42:
		return g.choice(s, k, depth-1)
	case roll < 52 && g.mayNest(s):
		return g.scalarSubquery(s, k)
	}
	if result, safe := g.call(s, k, depth-1); safe {
		return result
	}
	return g.leaf(s, k)
}

func (g *generator) mayNest(s scope) bool { return !s.flat && g.tablesLeft > 0 }

func (g *generator) leaf(s scope, k kind) value {
	own, outer := ofKind(s.own, k), ofKind(s.outer, k)
	switch {
	case len(outer) > 0 && g.chance(20):
		return pick(g, outer...)
	case len(own) > 0 && g.chance(88):
		return pick(g, own...)
	default:
		return g.literal(k)
	}
}

// call applies a rule, and reports whether that cannot fail.
func (g *generator) call(s scope, k kind, depth int) (result value, safe bool) {
	candidates := lo.Filter(rules, func(r rule, _ int) bool { return r.result == k })
	if len(candidates) == 0 {
		return g.leaf(s, k), true
	}
	r := pick(g, candidates...)
	for tries := 0; tries < 3 && !r.readsColumnsOf(s); tries++ { // a call of constants tests little but the folding
		r = pick(g, candidates...)
	}
	args := make([]value, len(r.args))
	for i, letter := range []byte(r.args) {
		if choices := constants[letter]; choices != nil {
			args[i] = value{text: plain("%s", pick(g, choices...)), shape: shape{kind: integer, size: 1}}
		} else {
			args[i] = g.expr(s, kind(letter), depth)
		}
	}
	result.kind = k
	safe = r.measure(&result.shape, args)
	if k.isTime() {
		result.endless = slices.ContainsFunc(args, isEndlessTime)
	}
	scales := []text{plain("%d", args[0].scale), plain("%d", args[len(args)-1].scale)} // are two more arguments
	result.text = r.form.fill(append(textsOf(args), scales...)...)
	return result, safe
}

// riskyExpr returns an expression whose last step may fail.
func (g *generator) riskyExpr(s scope) value {
	for {
		result, safe := g.call(s, pick(g, integer, integer, decimal, float, str), g.depth-1)
		if result.kind == decimal { // PostgreSQL's own decimals have no limit of 38 digits
			result.postgres = plain("%s::numeric(38, %d)", result.postgres, max(result.scale, 1)).postgres
			if result.scale == 0 && result.size > 37 {
				continue
			}
		}
		if !safe && !result.unfit {
			return result
		}
	}
}

// mixed returns an expression that can be compared or combined with one of kind k.
func (g *generator) mixed(s scope, k kind, depth int) value {
	if g.chance(15) {
		k = pick(g, k.mixesWith()...)
	}
	return g.expr(s, k, depth)
}

// choice returns an expression that picks one of two values.
func (g *generator) choice(s scope, k kind, depth int) value {
	a, b := g.expr(s, k, depth), g.expr(s, k, depth)
	if (k == decimal || k == float) && g.chance(20) {
		b = g.expr(s, integer, depth)
	}
	result := value{shape: a.or(b.shape)}
	switch g.IntN(6) {
	case 0:
		result.text = write("CASE WHEN #0 THEN #1 ELSE #2 END", g.condition(s, depth).text, a.text, b.text)
	case 1:
		first, second := g.condition(s, depth), g.condition(s, depth)
		result.text = write("CASE WHEN #0 THEN #1 WHEN #2 THEN #3 END", first.text, a.text, second.text, b.text)
	case 2:
		tested := g.anyKind(s)
		result.text = write("CASE #0 WHEN #1 THEN #2 ELSE #3 END", g.expr(s, tested, depth).text,
			g.leaf(s, tested).text, a.text, b.text)
	case 3:
		result.text, result.shape = write("nullif(#0, #1)", a.text, b.text), a.shape
		result.narrow = false
	default:
		result.text = write(pick(g, "coalesce", "coalesce", "greatest", "least")+"(#0, #1)", a.text, b.text)
	}
	return result
}

func (g *generator) comparison() string { return pick(g, "=", "=", "<>", "<", "<=", ">", ">=") }

func (g *generator) not() string { return pick(g, "", "NOT ") }

func (g *generator) condition(s scope, depth int) value {
	return value{text: g.conditionText(s, depth), shape: shape{kind: boolean}}
}

func (g *generator) conditionText(s scope, depth int) text {
	switch roll := g.IntN(100); {
	case depth > 0 && roll < 25:
		return write("(#0 "+pick(g, "AND", "OR", "OR")+" #1)", g.conditionText(s, depth-1), g.conditionText(s, depth-1))
	case depth > 0 && roll < 31:
		return write("(NOT #0)", g.conditionText(s, depth-1))
	case roll < 50 && g.mayNest(s):
		return g.subqueryTest(s)
	case roll >= 92:
		result, _ := g.call(s, boolean, depth-1)
		return result.text
	}
	k := g.anyKind(s)
	a, other := g.expr(s, k, depth-1).text, func() text { return g.mixed(s, k, depth-1).text }
	switch g.IntN(12) {
	case 0, 1:
		return write("(#0 IS "+g.not()+"NULL)", a)
	case 2:
		return write("(#0 IS "+g.not()+"DISTINCT FROM #1)", a, other())
	case 3:
		return write("(#0 "+g.not()+"BETWEEN #1 AND #2)", a, other(), other())
	case 4, 5:
		members := lo.Times(1+g.IntN(4), func(int) text {
			if g.chance(85) {
				return g.literal(k).text
			}
			return g.leaf(s, k).text
		})
		return write("(#0 "+g.not()+"IN (#1))", a, list(members))
	case 6:
		second := g.anyKind(s)
		return write("((#0, #1) "+g.comparison()+" (#2, #3))", a, g.leaf(s, second).text, other(),
			g.leaf(s, second).text)
	case 7, 8, 9:
		return write("(#0 "+g.comparison()+" #1)", a, g.literal(pick(g, k, k, pick(g, k.mixesWith()...))).text)
	default:
		return write("(#0 "+g.comparison()+" #1)", a, other())
	}
}

// link returns a comparison of a value from each list, or false if they have none that mix.
func (g *generator) link(left, right []value, operator string) (text, bool) {
	for range 20 {
		if len(left) == 0 || len(right) == 0 {
			break
		}
		a, b := pick(g, left...), pick(g, right...)
		keyLike := a.kind == integer && max(a.size, b.size) <= 5
		if a.kind == b.kind && (keyLike || g.chance(30)) || slices.Contains(a.kind.mixesWith(), b.kind) && g.chance(5) {
			return write("#0 "+operator+" #1", a.text, b.text), true
		}
	}
	return plain("true"), false
}

// linkOperator is most often the one that can be hashed.
func (g *generator) linkOperator() string {
	if g.chance(75) {
		return "="
	}
	return pick(g, "IS NOT DISTINCT FROM", "IS NOT DISTINCT FROM", "<", ">=", "<>")
}

func (g *generator) scalarSubquery(s scope, k kind) value {
	want := request{outer: s.inner(), kinds: []kind{k}, oneRow: true}
	inner := g.query(want)
	return value{text: write("(#0)", inner.text), shape: inner.columns[0].shape}
}

func (g *generator) subqueryTest(s scope) text {
	if g.chance(40) {
		return write("("+g.not()+"EXISTS (#0))", g.query(request{outer: s.inner()}).text)
	}
	tested := []value{g.expr(s, g.anyKind(s), g.depth-2)}
	operator := pick(g, "IN", "IN", "NOT IN", "NOT IN", g.comparison()+" ANY", g.comparison()+" ALL")
	if g.chance(15) {
		tested, operator = append(tested, g.leaf(s, g.anyKind(s))), g.not()+"IN"
	}
	kinds := lo.Map(tested, func(v value, _ int) kind {
		if g.chance(10) {
			return pick(g, v.kind.mixesWith()...)
		}
		return v.kind
	})
	return write("((#0) "+operator+" (#1))", list(textsOf(tested)),
		g.query(request{outer: s.inner(), kinds: kinds}).text)
}
