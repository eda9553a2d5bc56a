package local_test

import (
	"fmt"
	"runtime"
	"slices"
	"testing"

	op "github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// The columns of a table of callDomains.
const (
	idColumn = iota
	keyColumn
	secondKeyColumn
	anyColumn
	numberColumn
	flagColumn
	xColumn
	yColumn
	textColumn
	smallColumn
)

func (g generator) callDomains(key, second domain) []domain {
	number := pick(g, small, sparse, plain, float, money, wide, span)
	return []domain{key, second, pick(g, domains...), number, flag, plain, plain, text, small}
}

// arguments returns arguments for an aggregate or window function.
func (g generator) arguments(f op.Func, c []op.Column) []op.Expr {
	fraction := literal(op.Double, pick(g, 0, 0.25, 0.5, 1))
	switch f {
	case op.RowNumber, "rank", "dense_rank", "percent_rank", "cume_dist":
		return nil
	case op.Count:
		return pick(g, nil, []op.Expr{c[anyColumn].Ref()})
	case op.Sum, op.Avg:
		return []op.Expr{c[numberColumn].Ref()}
	case op.AnyValue:
		return []op.Expr{literal(op.Text, "any")}
	case "bit_and", "bit_or", "bit_xor":
		return []op.Expr{c[smallColumn].Ref()}
	case "bool_and", "bool_or":
		return []op.Expr{c[flagColumn].Ref()}
	case "var_samp", "var_pop", "stddev_samp", "stddev_pop":
		return []op.Expr{c[xColumn].Ref()}
	case "covar_samp", "covar_pop", "corr", "regr_slope", "regr_intercept", "regr_r2":
		return []op.Expr{c[yColumn].Ref(), c[xColumn].Ref()}
	case "percentile_cont":
		return []op.Expr{c[xColumn].Ref(), fraction}
	case "percentile_disc":
		return []op.Expr{c[anyColumn].Ref(), fraction}
	case "string_agg":
		return []op.Expr{c[textColumn].Ref(), pick[op.Expr](g, literal(op.Text, ","), op.NullOf(op.Text))}
	case "ntile":
		return []op.Expr{op.Int(pick[int64](g, 1, 3, 1000))}
	case "nth_value":
		return []op.Expr{c[anyColumn].Ref(), op.Int(pick[int64](g, 1, 3))}
	case "lag", "lead":
		return pick(g, []op.Expr{c[anyColumn].Ref()},
			[]op.Expr{c[xColumn].Ref(), c[smallColumn].Ref(), c[yColumn].Ref()})
	default:
		return []op.Expr{c[anyColumn].Ref()}
	}
}

// commonly makes the functions with the most code of their own come up more often.
func commonly(functions []op.Func) []op.Func {
	return append(functions, slices.Repeat([]op.Func{op.Sum, op.Avg, op.Min, op.Max}, 3)...)
}

func (g generator) aggregateCall(f op.Func, c []op.Column) op.AggregateCall {
	call := aggregateOf(f, g.arguments(f, c)...)
	if g.IntN(3) == 0 {
		call.Filter = c[flagColumn].Ref()
	}
	switch {
	case len(call.Args) > 0 && !call.Args[0].Type().Equal(op.Interval) && g.IntN(3) == 0:
		call.Distinct = true
	case g.IntN(4) > 0:
		call.Order = g.directions(c[smallColumn], c[idColumn])
	}
	return call
}

func TestAggregate(t *testing.T) {
	functions := commonly(op.AggregateFuncs())
	property(t, 120, false, func(g generator) op.Node {
		scan := g.table(g.size(pick(g, 300, 300, 5000)), g.callDomains(pick(g, domains...), pick(g, domains...))...)
		n := &op.Aggregate{Input: g.sometimesFiltered(scan), Keys: scan.Cols[keyColumn:][:g.IntN(3)]}
		for range pick(g, 0, 1, 1, 5, 5, 5) {
			n.Calls = append(n.Calls, g.aggregateCall(pick(g, functions...), scan.Cols))
		}
		return n
	})
}

// This is what arg_min and arg_max stand for.
func TestExtremesOfPairs(t *testing.T) {
	property(t, 30, false, func(g generator) op.Node {
		scan := g.table(g.size(5000), pick(g, small, many), pick(g, domains...), pick(g, domains...), flag)
		c := scan.Cols
		present := func(c op.Column) op.Expr { return fn(op.Not, fn(op.IsNull, c.Ref())) }
		pair := fn("struct of", literal(op.Text, "key"), c[2].Ref(), literal(op.Text, "value"), c[3].Ref())
		when := op.When{Condition: op.AllOf(present(c[2]), pick[op.Expr](g, present(c[3]), c[4].Ref())), Then: pair}
		chosen := &op.Case{Whens: []op.When{when}, Else: op.NullOf(pair.Type())}
		call := aggregateOf(pick(g, op.Min, op.Max), pick[op.Expr](g, pair, chosen))
		distinct := aggregateOf(op.Count, c[1].Ref())
		if g.chance() {
			call.Filter = c[4].Ref()
		}
		distinct.Distinct = g.chance()
		return &op.Aggregate{Input: scan, Keys: c[1:][:g.IntN(2)], Calls: []op.AggregateCall{call, distinct}}
	})
}

func TestAggregateOfManyGroups(t *testing.T) {
	property(t, 1, false, func(g generator) op.Node {
		scan := inTurns(g.table(50000, many, date, text, wide))
		c := scan.Cols
		distinct, joined := aggregateOf(op.Count, c[3].Ref()), aggregateOf("array_agg", c[0].Ref())
		distinct.Distinct, joined.Order = true, ascending(c[:1])
		calls := []op.AggregateCall{distinct, joined, aggregateOf(op.Sum, c[4].Ref()), aggregateOf(op.Max, c[3].Ref())}
		return &op.Aggregate{Input: scan, Keys: c[1:3], Calls: calls}
	})
}

// The ways in which keys come decide how a worker groups them: in a grid, in a table that it keeps or flushes, or not
// at all.
func TestAggregateOfMoreGroupsThanTheCacheHolds(t *testing.T) {
	const rows = 240_000
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	scan := seeded(1).table(rows)
	id := scan.Cols[0].Ref()
	for name, key := range map[string]func(op.Expr) op.Expr{
		"dense":  func(e op.Expr) op.Expr { return e },
		"sparse": func(e op.Expr) op.Expr { return fn(op.Multiply, e, op.Int(-1_000_003)) },
		"float":  func(e op.Expr) op.Expr { return must(op.NewCast(e, op.Double, false)) },
		"text":   func(e op.Expr) op.Expr { return must(op.NewCast(e, op.Text, false)) },
	} {
		for groups, number := range map[int64]op.Expr{
			rows: id, rows / 6: fn(op.Modulo, id, op.Int(rows/6)), rows / 3: fn(op.Divide, id, op.Int(3)),
		} {
			item := op.NewItem("key", key(fn("nullif", number, op.Int(7))))
			calls := []op.AggregateCall{op.CountRows(), aggregateOf(op.Max, item.Column.Ref())}
			root := &op.Aggregate{Input: op.Extend(scan, item), Keys: []op.Column{item.Column}, Calls: calls}
			seen := map[op.Value]bool{}
			j := jobOf(root)
			if name == "text" { // it spills after some groups are set aside
				j.memory = platforms.NewBudget(12 << 20)
			}
			for _, r := range must(j.rows(t.Context())) {
				if seen[r[0]] || r[1] != rows/groups || r[2] != r[0] {
					t.Fatalf("%d %s groups: got %v", groups, name, r)
				}
				seen[r[0]] = true
			}
			if len(seen) != int(groups) {
				t.Errorf("%d %s groups: got %d", groups, name, len(seen))
			}
		}
	}
}

// The sets decide the method: coarser levels from finer ones, an aggregate for each, or one for all.
func TestGroupingSets(t *testing.T) {
	functions := commonly(op.AggregateFuncs())
	for seed := range 40 {
		g := seeded(seed)
		scan := g.table(g.size(pick(g, 300, 300, 3000)), g.callDomains(pick(g, domains...), pick(g, domains...))...)
		n := &op.GroupingSets{Input: scan}
		for _, key := range []op.Column{scan.Cols[keyColumn], scan.Cols[secondKeyColumn], scan.Cols[smallColumn]} {
			n.Keys = append(n.Keys, op.GroupingKey{In: key, Out: op.NewColumn(key.Name, key.Type)})
		}
		for range 2 + g.IntN(3) {
			n.Sets = append(n.Sets, g.Perm(len(n.Keys))[:g.IntN(len(n.Keys)+1)])
		}
		for range g.IntN(3) {
			n.Calls = append(n.Calls, g.aggregateCall(pick(g, functions...), scan.Cols))
		}
		want := reference{}.rows(n.Expand())
		for _, limit := range []int64{ample, 1} {
			jobOf(n).check(t, fmt.Sprintf("seed %d", seed), limit, want, false)
		}
	}
}
