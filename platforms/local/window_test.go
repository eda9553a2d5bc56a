package local_test

import (
	"math"
	"slices"
	"testing"

	op "github.com/wayang/wayang/operators"
)

func (g generator) frameBound(kind op.BoundKind, unit op.FrameUnit, key op.Type) op.FrameBound {
	bound := op.FrameBound{Kind: kind}
	switch {
	case kind != op.Preceding && kind != op.Following:
	case unit != op.RangeFrame:
		bound.Offset = op.Int(pick[int64](g, 0, 1, 2, 5, math.MaxInt64))
	case key.IsInteger():
		bound.Offset = op.Int(g.Int64N(4))
	case key.IsFloat():
		bound.Offset = literal(key, pick(g, 0, 0.5, 3))
	case key.Kind == op.KindDecimal:
		bound.Offset = literal(key, op.Int128{Lo: pick[uint64](g, 0, 25, 110)})
	default:
		bound.Offset = literal(op.Interval, pick(g, op.Span{Months: 1}, op.Span{Days: 2}, op.Span{Micros: 5}))
	}
	return bound
}

func (g generator) window(scan *op.Scan, functions []op.Func) *op.Window {
	c, key := scan.Cols, scan.Cols[secondKeyColumn]
	n := &op.Window{Input: g.sometimesFiltered(scan), Order: g.directions(key)}
	for range 3 {
		f, unit := pick(g, functions...), op.FrameUnit(g.IntN(3))
		start, end := op.BoundKind(g.IntN(4)), op.BoundKind(1+g.IntN(4))
		call := must(op.NewWindowCall(f, g.arguments(f, c)...))
		call.Frame = op.Frame{
			Unit:  unit,
			Start: g.frameBound(min(start, end), unit, key.Type), End: g.frameBound(max(start, end), unit, key.Type),
		}
		if g.IntN(3) == 0 {
			call.Frame.Exclude = pick(g, op.ExcludeCurrentRow, op.ExcludeGroup, op.ExcludeTies)
		}
		picks := slices.Contains([]op.Func{"first_value", "last_value", "nth_value", "lag", "lead"}, f)
		call.Frame.IgnoreNulls = picks && g.chance()
		if f.IsAggregate() && g.chance() {
			call.Filter = c[flagColumn].Ref()
		}
		n.Calls = append(n.Calls, call)
	}
	return n
}

// Peers come in the source's order, both here and in the reference.
func TestWindow(t *testing.T) {
	functions := commonly(slices.Concat(op.AggregateFuncs(), op.WindowFuncs()))
	property(t, 400, false, func(g generator) op.Node {
		key := pick(g, small, plain, float, money, wide, date, span)
		scan := g.table(g.size(50), g.callDomains(pick(g, domains...), key)...)
		n := g.window(scan, functions)
		n.Partition = scan.Cols[keyColumn:][:g.IntN(2)]
		return n
	})
}

func TestWindowOverManyBatches(t *testing.T) {
	property(t, 6, false, func(g generator) op.Node {
		scan := g.table(2500, g.callDomains(many, small)...)
		n := g.window(scan, []op.Func{"lag", "rank", "ntile"})
		sum := must(op.NewWindowCall(op.Sum, scan.Cols[idColumn].Ref()))
		sum.Frame.Unit, sum.Frame.Start = op.RowsFrame, op.FrameBound{Kind: op.Preceding, Offset: op.Int(7)}
		if n.Calls = append(n.Calls, sum); g.chance() {
			n.Partition = scan.Cols[keyColumn:][:1]
		} else {
			n.Calls = n.Calls[3:]
		}
		return n
	})
}

// A filter on a rank lets the window drop rows early. Peers come in the source's order.
func TestTopOfEachPartition(t *testing.T) {
	property(t, 60, false, func(g generator) op.Node {
		scan := g.table(g.size(600), pick(g, domains...), pick(g, domains...), small)
		c := scan.Cols
		n := &op.Window{Input: g.sometimesFiltered(scan), Partition: c[1:][:g.IntN(2)]}
		n.Order = g.directions(c[2:][:g.IntN(3)]...)
		for range 2 {
			n.Calls = append(n.Calls, must(op.NewWindowCall(pick(g, op.RowNumber, "rank", "dense_rank"))))
		}
		compare := pick(g, op.Equal, op.Less, op.LessOrEqual)
		return op.Where(n, fn(compare, n.Calls[0].Column.Ref(), op.Int(pick[int64](g, 1, 2, 5, 100))))
	})
}

func TestTotalsOfWholePartitions(t *testing.T) {
	functions := commonly(op.AggregateFuncs())
	property(t, 60, false, func(g generator) op.Node {
		scan := g.table(g.size(100), g.callDomains(pick(g, domains...), pick(g, domains...))...)
		n := &op.Window{Input: g.sometimesFiltered(scan), Partition: scan.Cols[keyColumn:][:g.IntN(3)]}
		for range 2 {
			f := pick(g, functions...)
			n.Calls = append(n.Calls, must(op.NewWindowCall(f, g.arguments(f, scan.Cols)...)))
		}
		return g.someColumns(n)
	})
}

// Several workers share the one partition, and each sum is still that of adding the rows one by one.
func TestRunningSumOfFloatsIsSequential(t *testing.T) {
	const rows, peers = 40000, 3
	scan := seeded(1).table(rows)
	id := scan.Cols[0].Ref()
	key := op.NewItem("key", fn(op.Divide, id, op.Int(peers)))
	value := fn(op.Divide, must(op.NewCast(id, op.Double, false)), literal(op.Double, 7.0))
	root := &op.Window{
		Input: op.Extend(scan, key), Order: ascending([]op.Column{key.Column}),
		Calls: []op.WindowCall{must(op.NewWindowCall(op.Sum, value))},
	}
	sums, sum := make([]float64, rows/peers+1), 0.0
	for i := range rows {
		sum += float64(i) / 7
		sums[i/peers] = sum
	}
	for _, r := range must(jobOf(root).rows(t.Context())) {
		if want := sums[r[1].(int64)]; r[2] != want {
			t.Fatalf("got %v, want %v", r, want)
		}
	}
}

// Frames of every width, over several morsels and partitions, against sums of prefixes.
func TestMovingSumsOfManyRows(t *testing.T) {
	const rows, partitionRows = 30000, 19000
	for seed := range 8 {
		g := seeded(seed)
		scan, peers := g.table(rows), pick[int64](g, 1, 3, 2500)
		id := scan.Cols[0].Ref()
		partition := op.NewItem("partition", fn(op.Divide, id, op.Int(partitionRows)))
		key := op.NewItem("key", fn(op.Divide, id, op.Int(peers)))
		back, ahead := g.Int64N(pick[int64](g, 3, 100, 9000)), g.Int64N(pick[int64](g, 3, 100, 9000))
		sum := must(op.NewWindowCall(op.Sum, id))
		sum.Frame = op.Frame{
			Unit:  pick(g, op.RangeFrame, op.GroupsFrame),
			Start: op.FrameBound{Kind: op.Preceding, Offset: op.Int(back)},
			End:   op.FrameBound{Kind: op.Following, Offset: op.Int(ahead)},
		}
		var excluded int64
		if g.chance() {
			sum.Frame.Exclude, excluded = op.ExcludeCurrentRow, 1
		}
		root := &op.Window{
			Input: op.Extend(scan, partition, key), Partition: []op.Column{partition.Column},
			Order: ascending([]op.Column{key.Column}), Calls: []op.WindowCall{sum},
		}
		for _, r := range must(jobOf(root).rows(t.Context())) {
			i, p, k := r[0].(int64), r[1].(int64), r[2].(int64)
			start, end := max((k-back)*peers, p*partitionRows), min((k+ahead+1)*peers, (p+1)*partitionRows, rows)
			got, _ := r[3].(op.Int128)
			if want := (start+end-1)*(end-start)/2 - excluded*i; got.Lo != uint64(want) {
				t.Fatalf("seed %d: got %v, want %d", seed, r, want)
			}
		}
	}
}

// Windows over the same partitions share a sort if their orders allow.
func TestStackedWindows(t *testing.T) {
	property(t, 60, false, func(g generator) op.Node {
		scan := g.table(g.size(100), small, small, many)
		c := scan.Cols
		var top op.Node = scan
		for range 3 {
			n := &op.Window{Input: top, Partition: pick(g, c[1:2], c[1:2], c[1:2], c[1:3], nil)}
			n.Order = ascending(pick(g, nil, nil, c[2:3], c[2:3], c[3:]))
			sum := must(op.NewWindowCall(op.Sum, pick(g, top.Columns()...).Ref()))
			n.Calls = []op.WindowCall{pick(g, sum, sum, must(op.NewWindowCall("rank")))}
			top = n
		}
		return g.someColumns(top)
	})
}
