package local_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wayang/wayang/internal/compute/spill"
	op "github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

var (
	// long makes few rows take much memory.
	long = domain{"long", op.Text, func(r *rand.Rand) op.Value { return strings.Repeat(fmt.Sprint(r.IntN(9)), 600) }}
	// skewed is mostly one value.
	skewed = domain{"skewed", op.BigInt, func(r *rand.Rand) op.Value { return r.Int64N(2000) * (r.Int64N(10) / 9) }}
)

// spilling compares a plan for each seed with itself under a small budget, on data too large for the reference.
func spilling(t *testing.T, seeds int, ordered bool, draw func(g generator) op.Node) {
	t.Helper()
	if testing.Short() {
		seeds = (seeds + 3) / 4
	}
	for seed := range seeds {
		g := seeded(seed)
		j := jobOf(draw(g))
		j.check(t, fmt.Sprintf("seed %d", seed), pick[int64](g, 1, 300<<10, 1<<20), must(j.rows(t.Context())), ordered)
	}
}

func TestSpilledJoinOfSkewedKeys(t *testing.T) {
	spilling(t, 12, false, func(g generator) op.Node {
		left, right := g.table(1000, skewed, long), g.table(1100, skewed, long)
		l, r := left.Cols, right.Cols
		near := fn(op.Equal, fn(op.Modulo, fn(op.Add, l[0].Ref(), r[0].Ref()), op.Int(1500)), op.Int(0))
		terms := []op.Expr{g.equality(l[1], r[1]), near, fn(op.NotEqual, l[2].Ref(), r[2].Ref())}
		return g.join(left, right, terms[pick(g, 0, 0, 0, 1):]...)
	})
}

func TestSpilledJoinIsSplitAgain(t *testing.T) {
	spilling(t, 3, false, func(g generator) op.Node {
		left, right := g.table(40000, long), g.table(41000, long)
		l, r := left.Cols, right.Cols
		joined := g.join(left, right, g.equality(l[0], r[0]), fn(op.Less, l[1].Ref(), r[1].Ref()))
		return &op.Project{Input: joined, Items: op.PassThrough(l[:1])}
	})
}

func TestSpilledAggregateIsSplitAgain(t *testing.T) {
	spilling(t, 2, false, func(g generator) op.Node {
		scan := g.table(60000, long, small)
		c := scan.Cols
		key := op.NewItem("key", fn(op.Modulo, c[0].Ref(), op.Int(25000)))
		distinct := aggregateOf(op.Count, c[2].Ref())
		distinct.Distinct = g.chance()
		return &op.Aggregate{
			Input: op.Extend(scan, key), Keys: []op.Column{key.Column},
			Calls: []op.AggregateCall{distinct, aggregateOf("array_agg", c[0].Ref()), aggregateOf(op.Max, c[1].Ref())},
		}
	})
}

func TestSpilledSortOfManyRuns(t *testing.T) {
	spilling(t, 6, true, func(g generator) op.Node {
		scan := g.table(60000, pick(g, domains...), pick(g, domains...))
		sorted := &op.Sort{Input: scan, Keys: g.directions(scan.Cols[1], scan.Cols[2], scan.Cols[0])}
		return &op.Limit{Input: sorted, Count: pick[int64](g, op.NoLimit, 30000)}
	})
}

// Partitions span many blocks, and peers have to keep the source's order across runs.
func TestSpilledWindow(t *testing.T) {
	functions := commonly(append(op.WindowFuncs(), op.Count, "var_pop"))
	spilling(t, 12, false, func(g generator) op.Node {
		scan := g.table(13000, g.callDomains(pick(g, flag, many, skewed), pick(g, small, many, float, date))...)
		n := g.window(scan, functions)
		n.Partition = scan.Cols[keyColumn:][:g.IntN(2)]
		return n
	})
}

func TestWideSlidingFrames(t *testing.T) {
	const rows, reach = 30000, 9000
	scan := seeded(1).table(rows)
	sum := must(op.NewWindowCall(op.Sum, scan.Cols[0].Ref()))
	sum.Frame.Unit, sum.Frame.Start = op.RowsFrame, op.FrameBound{Kind: op.Preceding, Offset: op.Int(reach)}
	var want []row
	for i := range int64(rows) {
		first := max(i-reach, 0)
		want = append(want, row{i, op.Int128{Lo: uint64((first + i) * (i - first + 1) / 2)}})
	}
	for _, limit := range []int64{ample, 1} {
		jobOf(&op.Window{Input: scan, Order: ascending(scan.Cols), Calls: []op.WindowCall{sum}}).
			check(t, "a moving sum", limit, want, false)
	}
}

func holders() map[string]op.Node {
	g := seeded(1)
	scan, other := g.table(40000, text), g.table(40000)
	distinct := aggregateOf(op.Count, scan.Cols[0].Ref())
	distinct.Distinct = true
	return map[string]op.Node{
		"a sort":       &op.Sort{Input: scan, Keys: ascending(scan.Cols)},
		"an aggregate": op.Distinct(scan, scan.Cols),
		"a count":      &op.Aggregate{Input: scan, Calls: []op.AggregateCall{distinct, op.CountRows()}},
		"a window":     &op.Window{Input: scan, Calls: []op.WindowCall{must(op.NewWindowCall("cume_dist"))}},
		"a join":       &op.Join{Left: other, Right: scan, On: fn(op.Equal, other.Cols[0].Ref(), scan.Cols[0].Ref())},
		"a union":      must(op.NewUnion(all(scan), all(scan))),
	}
}

func TestOnlyWhatDoesNotFitTouchesTheDisk(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing")
	for name, root := range holders() {
		for limit, want := range map[int64]error{ample: nil, 200 << 10: spill.ErrDisk} {
			j := jobOf(root)
			j.memory, j.spillDir = platforms.NewBudget(limit), missing
			if _, err := j.rows(t.Context()); !errors.Is(err, want) || j.memory.Used() != 0 {
				t.Errorf("%s in %d bytes: got %v, with %d bytes held", name, limit, err, j.memory.Used())
			}
		}
	}
}

func TestSpillFilesHaveNoNameAndEndWithTheJob(t *testing.T) {
	dir, stop := t.TempDir(), errors.New("stop")
	open := func() int {
		links, _ := filepath.Glob("/proc/self/fd/*")
		return len(slices.DeleteFunc(links, func(link string) bool {
			target, _ := os.Readlink(link)
			return !strings.HasPrefix(target, dir)
		}))
	}
	for name, root := range holders() {
		j := jobOf(root)
		j.memory, j.spillDir = platforms.NewBudget(200<<10), dir
		_, err := j.run(t.Context(), func(*vector.Batch) error {
			if entries := must(os.ReadDir(dir)); len(entries) > 0 && os.PathSeparator == '/' {
				t.Errorf("%s shows %v", name, entries)
			}
			return stop
		})
		if !errors.Is(err, stop) || open() > 0 {
			t.Errorf("%s: got %v, with %d files open", name, err, open())
		}
	}
}

func TestLargeGroupsThatListAreSpilled(t *testing.T) {
	spilling(t, 10, false, func(g generator) op.Node {
		scan := g.table(25000, g.callDomains(pick(g, flag, skewed), small)...)
		n := &op.Aggregate{Input: scan, Keys: scan.Cols[keyColumn:][:g.IntN(2)]}
		for _, f := range []op.Func{"percentile_cont", "percentile_disc", "mode", "string_agg", "array_agg"} {
			n.Calls = append(n.Calls, g.aggregateCall(f, scan.Cols))
		}
		return n
	})
}

func TestAMedianOfMoreThanTheBudget(t *testing.T) {
	const rows = 1_000_001
	n := op.NewColumn("n", op.BigInt)
	series := &op.Unnest{
		Input: column(op.BigInt, int64(1)), List: fn("generate_series", op.Int(rows), op.Int(1), op.Int(-1)),
		Element: n, Position: op.NewColumn("position", op.BigInt),
	}
	median := aggregateOf("percentile_cont", n.Ref(), literal(op.Double, 0.5))
	root := &op.Aggregate{Input: series, Calls: []op.AggregateCall{median}}
	jobOf(root).check(t, "a median", 2<<20, []row{{500_001.0}}, false)
}

// Each round doubles its rows, modulo a prime, so later rounds meet rows that are on disk. NULL comes in every round.
func TestSpilledRecursionGivesEachRowOnce(t *testing.T) {
	const prime = 60_013
	for _, as := range []op.Type{op.BigInt, op.Text} {
		start := &op.Project{Input: column(op.BigInt, int64(1), nil)}
		start.Items = []op.Item{op.NewItem("v", must(op.NewCast(start.Input.Columns()[0].Ref(), as, false)))}
		state, digit := &op.Placeholder{Cols: fresh(start.Columns())}, column(op.BigInt, int64(0), int64(1))
		doubled := fn(op.Multiply, must(op.NewCast(state.Cols[0].Ref(), op.BigInt, false)), op.Int(2))
		next := fn(op.Modulo, fn(op.Add, doubled, digit.Cols[0].Ref()), op.Int(prime))
		step := &op.Project{
			Input: &op.Join{Left: state, Right: digit, On: op.Bool(true)},
			Items: []op.Item{op.NewItem("v", must(op.NewCast(next, as, false)))},
		}
		loop := &op.Loop{
			Kind: op.RecurseDistinct, Cols: fresh(state.Cols), Initial: all(start),
			State: state, Step: all(step), Rounds: op.NoLimit,
		}
		count := &op.Aggregate{Input: loop, Calls: []op.AggregateCall{op.CountRows()}}
		jobOf(count).check(t, "a recursion over "+as.String(), 300<<10, []row{{int64(prime + 1)}}, false)
	}
}
