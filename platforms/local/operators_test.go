package local_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	op "github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

func (g generator) sometimesLimited(n op.Node) op.Node {
	if g.IntN(3) == 0 {
		return n
	}
	return &op.Limit{Input: n, Offset: pick[int64](g, 0, 0, 3, 2500), Count: pick[int64](g, op.NoLimit, 0, 1, 10, 2100)}
}

func TestStepsKeepTheSourcesOrder(t *testing.T) {
	property(t, 60, true, func(g generator) op.Node {
		scan := g.table(g.size(8000), pick(g, domains...), pick(g, domains...))
		extended := op.Extend(g.sometimesFiltered(scan), op.NewItem("next", fn(op.Add, scan.Cols[0].Ref(), op.Int(1))))
		return g.someColumns(g.sometimesLimited(g.sometimesFiltered(g.sometimesLimited(extended))))
	})
}

func TestSort(t *testing.T) {
	property(t, 90, true, func(g generator) op.Node {
		scan := g.table(g.size(pick(g, 500, 500, 500, 7000, 7000, 18000)), pick(g, domains...), pick(g, domains...))
		keys := g.directions(scan.Cols[1], scan.Cols[2], scan.Cols[0])
		return g.sometimesLimited(g.someColumns(&op.Sort{Input: g.sometimesFiltered(scan), Keys: keys}))
	})
}

func TestUnionOfASharedNode(t *testing.T) {
	property(t, 30, false, func(g generator) op.Node {
		d := pick(g, domains...)
		shared := g.sometimesFiltered(g.table(g.size(5000), d))
		values := &op.Values{Cols: fresh(shared.Columns()), Rows: sourceOf(g.table(g.size(2500), d)).rows}
		return g.sometimesFiltered(must(op.NewUnion(all(g.sometimesFiltered(shared)), all(values),
			all(g.table(g.size(100), d)), all(g.sometimesLimited(shared)))))
	})
}

func TestUnnest(t *testing.T) {
	property(t, 20, true, func(g generator) op.Node {
		scan := g.table(g.size(5000), list, pick(g, domains...))
		return g.someColumns(&op.Unnest{
			Input: g.sometimesFiltered(scan), List: scan.Cols[1].Ref(), Outer: g.chance(),
			Element: op.NewColumn("element", op.Text), Position: op.NewColumn("position", op.BigInt),
		})
	})
}

func (g generator) join(left, right op.Node, terms ...op.Expr) *op.Join {
	kind := op.JoinKind(g.IntN(int(op.MarkJoin) + 1))
	return &op.Join{Kind: kind, Left: left, Right: right, On: op.AllOf(terms...),
		Mark: op.NewColumn("mark", op.Boolean)}
}

func (g generator) equality(a, b op.Column) op.Expr {
	return fn(pick(g, op.Equal, op.Equal, op.NotDistinct), a.Ref(), b.Ref())
}

func TestJoin(t *testing.T) {
	property(t, 500, false, func(g generator) op.Node {
		sizes := pick(g, [2]int{4500, 4}, [2]int{4, 4500}, [2]int{80, 80}, [2]int{80, 80}, [2]int{30, 30}, [2]int{9, 9})
		first, second, other := pick(g, domains...), pick(g, domains...), pick(g, domains...)
		left := g.table(g.size(sizes[0]), first, second, small, money)
		right := g.table(g.size(sizes[1]), first, second, other, wide)
		l, r := left.Cols, right.Cols
		terms := pick(g,
			nil,
			[]op.Expr{g.equality(l[1], r[1])},
			[]op.Expr{g.equality(r[1], l[1])},
			[]op.Expr{g.equality(l[1], r[1]), g.equality(l[2], r[2])},
			[]op.Expr{g.equality(l[3], r[0])},
			[]op.Expr{g.equality(l[0], r[0])},
			[]op.Expr{g.equality(l[4], r[4])},
			[]op.Expr{fn(op.Equal, fn(op.Modulo, l[0].Ref(), op.Int(5)), fn(op.Subtract, r[0].Ref(), op.Int(1)))})
		if g.chance() {
			less := fn(op.Less, l[3].Ref(), r[0].Ref())
			terms = append(terms, pick[op.Expr](g, less, less, fn(op.IsNull, r[3].Ref()), op.Bool(false)))
		}
		return g.someColumns(g.join(g.sometimesFiltered(left), g.sometimesFiltered(right), terms...))
	})
}

func TestJoinOfManyTexts(t *testing.T) {
	const rows = 20000
	words := column(op.Text, nil)
	for i := range rows {
		words.Rows = append(words.Rows, row{strconv.Itoa(i)})
	}
	other := op.Renumber(words, words.Cols)
	joined := &op.Join{Left: words, Right: other, On: fn(op.Equal, words.Cols[0].Ref(), other.Columns()[0].Ref())}
	got := must(jobOf(joined).rows(t.Context()))
	if len(got) != rows || slices.ContainsFunc(got, func(r row) bool { return r[0] == nil || r[0] != r[1] }) {
		t.Errorf("got %d rows, want each of %d texts beside itself", len(got), rows)
	}
}

// Workers fill the index of a large build side together. With a budget of one byte they never do.
func TestJoinOfManySparseKeys(t *testing.T) {
	spread := domain{"spread", op.BigInt, func(r *rand.Rand) op.Value { return r.Int64N(60000) << 40 }}
	for seed := range 4 {
		g := seeded(seed)
		left, right := g.table(9000, spread, flag), g.table(70000, spread, flag)
		l, r := left.Cols, right.Cols
		terms := []op.Expr{fn(op.Equal, l[1].Ref(), r[1].Ref()), fn(op.Equal, l[2].Ref(), r[2].Ref())}
		j := jobOf(g.join(left, right, terms[:1+seed%2]...))
		j.check(t, "a join", 1, must(j.rows(t.Context())), false)
	}
}

// Each worker fills a part of the index of many texts.
func TestJoinOfManyTextKeys(t *testing.T) {
	words := domain{"words", op.Text, func(r *rand.Rand) op.Value { return strconv.Itoa(r.IntN(90000)) }}
	for seed := range 4 {
		g := seeded(seed)
		left, right := g.table(9000, words, small), g.table(70000, words, small)
		l, r := left.Cols, right.Cols
		terms := []op.Expr{fn(op.Equal, l[1].Ref(), r[1].Ref()), g.equality(l[2], r[2])}
		j := jobOf(g.join(left, right, terms[:1+seed%2]...))
		j.check(t, "a join", 1, must(j.rows(t.Context())), false)
	}
}

// Rows with many matches are put aside for all the workers to share, unless memory is short.
func TestJoinOfManyPairs(t *testing.T) {
	for seed := range 12 {
		g := seeded(seed)
		left, right := g.table(700, flag), g.table(900, flag)
		l, r := left.Cols[0].Ref(), right.Cols[0].Ref()
		rare := fn(op.Equal, fn(op.Modulo, fn(op.Add, l, r), op.Int(1200)), op.Int(0))
		j := jobOf(g.join(g.sometimesFiltered(left), right, []op.Expr{fn(op.Less, l, r), rare}[seed%2:]...))
		j.memory = platforms.NewBudget(1)
		j.check(t, "a join", ample, must(j.rows(t.Context())), false)
	}
}

func (g generator) integerOf(n op.Node) op.Column {
	return pick(g, slices.DeleteFunc(slices.Clone(n.Columns()),
		func(c op.Column) bool { return !c.Type.IsInteger() })...)
}

func (g generator) tree(depth int) op.Node {
	if depth == 0 {
		return g.table(g.IntN(14), small, small)
	}
	input := g.sometimesFiltered(g.tree(depth - 1))
	switch by := []op.Column{g.integerOf(input)}; g.IntN(8) {
	case 0:
		return &op.Aggregate{Input: input, Keys: by, Calls: []op.AggregateCall{op.CountRows()}}
	case 1:
		return &op.Window{Input: input, Partition: by, Calls: []op.WindowCall{must(op.NewWindowCall(op.Count))}}
	case 2:
		return &op.Limit{Input: &op.Sort{Input: input, Keys: ascending(input.Columns())}, Count: 5}
	}
	other := pick[op.Node](g, g.tree(g.IntN(depth)), g.tree(0), op.Renumber(input, []op.Column{g.integerOf(input)}))
	return g.join(input, other, g.equality(g.integerOf(input), g.integerOf(other)))
}

// What a join or a filter tells the scans below it must not change the answer, whatever lies between.
func TestStackedOperators(t *testing.T) {
	property(t, 500, false, func(g generator) op.Node { return g.sometimesFiltered(g.tree(2 + g.IntN(2))) })
}

func fresh(columns []op.Column) []op.Column { return op.Renumber(nil, columns).Columns() }

// walk returns a loop that follows the edges from column 1 to column 2.
func (g generator) walk(start op.Projection, edges op.Node) *op.Loop {
	state, inside := &op.Placeholder{Cols: fresh(start.Cols)}, &op.Placeholder{Cols: edges.Columns()[1:]}
	on := g.equality(state.Cols[0], inside.Cols[0])
	step := pick[op.Node](g,
		&op.Join{Left: state, Right: g.sometimesFiltered(inside), On: on},
		&op.Join{Kind: op.SemiJoin, Left: inside, Right: state, On: on},
		&op.Join{Kind: op.AntiJoin, Left: inside, Right: state, On: on})
	next := op.Distinct(step, inside.Cols[1:])
	loop := &op.Loop{
		Kind: op.LoopKind(g.IntN(3)), Cols: fresh(start.Cols), Initial: start, State: state, Step: all(next),
		Invariants: []op.Invariant{{Node: edges, Inside: inside}}, Rounds: g.IntN(6),
	}
	if g.chance() {
		loop.While = op.Where(pick[op.Node](g, state, &op.Join{Left: state, Right: next, On: op.Bool(true)}),
			fn(op.Greater, state.Cols[0].Ref(), op.Int(2)))
	}
	if loop.Kind == op.RecurseDistinct && g.chance() {
		loop.Rounds = op.NoLimit
	}
	return loop
}

func TestLoop(t *testing.T) {
	property(t, 300, false, func(g generator) op.Node {
		start, edges := g.table(g.IntN(5), small), g.table(g.IntN(25), small, small)
		loop := g.walk(op.Projection{Node: start, Cols: start.Cols[1:]}, edges)
		if g.chance() {
			return loop
		}
		inside := loop.Invariants[0].Inside
		inner := g.walk(all(loop.State), op.Renumber(inside, append(inside.Cols[:1:1], inside.Cols...)))
		loop.Step, loop.While = all(inner), nil
		return loop
	})
}
