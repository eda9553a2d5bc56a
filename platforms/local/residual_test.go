package local_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/wayang/wayang/internal/base/scalar"
	op "github.com/wayang/wayang/operators"
)

var (
	extreme = domain{"extreme", op.BigInt, oneOf(int64(math.MinInt64), int64(math.MaxInt64), int64(0), int64(-1))}
	// narrow fits one word, unlike the wide values that it is compared with.
	narrow = domain{"narrow", op.Decimal(38, 2), func(r *rand.Rand) op.Value { return scalar.Widen(r.Int64N(99) - 40) }}
)

// sides returns two tables with a key in column 1, two columns of one type, and two of another.
func (g generator) sides() (left, right *op.Scan) {
	sizes := pick(g, [2]int{2200, 4}, [2]int{4, 2200}, [2]int{150, 150}, [2]int{70, 70}, [2]int{70, 70}, [2]int{9, 9})
	a, b := pick(g, append(domains, extreme, many, many)...), pick(g, domains...)
	other := a
	if g.IntN(8) == 0 {
		a, other = narrow, wide
	}
	return g.table(g.size(sizes[0]), flag, a, a, b, b), g.table(g.size(sizes[1]), flag, other, other, b, b)
}

func (g generator) comparison(l, r []op.Column, functions ...op.Func) op.Expr {
	first := pick(g, 2, 2, 4)
	a, b := l[first+g.IntN(2)].Ref(), r[first+g.IntN(2)].Ref()
	if g.chance() {
		a, b = b, a
	}
	return fn(pick(g, functions...), a, b)
}

// joinWithMore sometimes adds a key, and a term that no index serves.
func (g generator) joinWithMore(left, right *op.Scan, terms ...op.Expr) op.Node {
	l, r := left.Cols, right.Cols
	if g.IntN(3) == 0 {
		terms = append(terms, g.equality(l[1], r[1]))
	}
	if g.IntN(3) == 0 {
		terms = append(terms, fn(op.Equal, fn(op.Modulo, fn(op.Add, l[0].Ref(), r[0].Ref()), op.Int(40)), op.Int(0)))
	}
	joined := g.join(g.sometimesFiltered(left), g.sometimesFiltered(right), terms...)
	kept := op.MaskOf(l[0], r[0], joined.Mark)
	return &op.Project{Input: joined, Items: op.PassThrough(kept.Among(joined.Columns()))}
}

func TestJoinOnInequalities(t *testing.T) {
	property(t, 600, false, func(g generator) op.Node {
		left, right := g.sides()
		terms := make([]op.Expr, 1+g.IntN(3))
		for i := range terms {
			terms[i] = g.comparison(left.Cols, right.Cols, op.Less, op.LessOrEqual, op.Greater, op.GreaterOrEqual)
		}
		return g.joinWithMore(left, right, terms...)
	})
}

func TestJoinOnADisjunction(t *testing.T) {
	property(t, 400, false, func(g generator) op.Node {
		left, right := g.sides()
		l, r := left.Cols, right.Cols
		equality := func() op.Expr { return g.comparison(l, r, op.Equal, op.Equal, op.NotDistinct) }
		choices := []op.Expr{equality()}
		for range 1 + g.IntN(2) {
			choices = append(choices, pick(g, equality(), equality(), fn(op.IsNull, pick(g, l[2], r[2]).Ref()),
				op.AllOf(equality(), pick(g, equality(), g.comparison(l, r, op.Less), op.Expr(r[1].Ref()))),
				fn(op.In, l[4].Ref(), r[4].Ref(), r[5].Ref())))
		}
		return g.joinWithMore(left, right, fn(op.Or, choices...))
	})
}

// With a budget of one byte, the join runs as its expansion.
func TestAsOfJoin(t *testing.T) {
	property(t, 200, false, func(g generator) op.Node {
		key, time := pick(g, flag, small, text, many), pick(g, domains...)
		left, right := g.table(g.size(pick(g, 60, 300)), key, time), g.table(g.size(60), key, time)
		l, r := left.Cols, right.Cols
		joined := &op.AsOfJoin{Left: g.sometimesFiltered(left), Right: g.sometimesFiltered(right), Outer: g.chance()}
		order := pick(g, op.Less, op.LessOrEqual, op.Greater, op.GreaterOrEqual)
		joined.Time = op.ColumnComparison{Left: l[2], Func: order, Right: r[2]}
		if g.IntN(3) > 0 {
			joined.Keys = []op.ColumnComparison{{Left: l[1], Func: pick(g, op.Equal, op.NotDistinct), Right: r[1]}}
		}
		// The other right columns would show which of several equally near rows was taken.
		shown := &op.Project{Input: joined, Items: op.PassThrough([]op.Column{l[0], r[2]})}
		other := g.table(g.IntN(20), time)
		return pick[op.Node](g, shown, g.join(shown, other, g.equality(r[2], other.Cols[1])))
	})
}

// An index computes its operands for rows that an earlier term keeps from them.
func TestJoinOnAGuardedOperand(t *testing.T) {
	property(t, 60, false, func(g generator) op.Node {
		left, right := g.table(g.size(60), flag, small), g.table(g.size(60), flag, small)
		divisor, other := left.Cols[2].Ref(), right.Cols[2].Ref()
		quotient := fn(op.Divide, literal(op.Integer, int64(12)), divisor)
		guarded := pick(g, fn(op.Less, quotient, other), fn(op.Or, fn(op.Equal, quotient, other), fn(op.IsNull, other)))
		return g.joinWithMore(left, right, fn(op.NotEqual, divisor, op.Int(0)), guarded)
	})
}

// Trying every pair of these joins would take minutes.
func TestJoinsDoNotTryEveryPair(t *testing.T) {
	const rows = 100_000
	left, right := seeded(1).table(rows), seeded(2).table(rows)
	l, r := left.Cols[0].Ref(), right.Cols[0].Ref()
	plus := func(e op.Expr, n int64) op.Expr { return fn(op.Add, e, op.Int(n)) }
	for _, c := range []struct {
		kind op.JoinKind
		on   op.Expr
		want int64
	}{
		{op.InnerJoin, op.AllOf(fn(op.GreaterOrEqual, l, r), fn(op.Less, l, plus(r, 2))), 2*rows - 1},
		{op.InnerJoin, op.AllOf(fn(op.Less, l, r), fn(op.Less, fn(op.Negate, l), fn(op.Negate, r))), 0},
		{op.InnerJoin, fn(op.Or, fn(op.Equal, l, r), fn(op.Equal, l, plus(r, 1))), 2*rows - 1},
		{op.SemiJoin, fn(op.Less, l, r), rows - 1},
		{op.AntiJoin, op.AllOf(fn(op.Less, l, r), fn(op.Less, plus(l, 1), plus(r, 1))), 1},
	} {
		for _, leftRows := range []float64{1, 3} {
			joined := &op.Join{Kind: c.kind, Left: left, Right: right, On: c.on}
			j := jobOf(&op.Aggregate{Input: joined, Calls: []op.AggregateCall{op.CountRows()}})
			j.Rows = map[op.Node]float64{left: leftRows, right: 2}
			j.check(t, "a join", ample, []row{{c.want}}, false)
		}
	}
}
