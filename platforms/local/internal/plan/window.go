package plan

import (
	"slices"

	"github.com/wayang/wayang/internal/compute/bounds"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/local/internal/flow"
	"github.com/wayang/wayang/platforms/local/internal/order"
	"github.com/wayang/wayang/platforms/local/internal/reduce"
	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/local/internal/window"
)

func (c *compiler) window(n *operators.Window, top window.Top) (stream, error) {
	if onlyNumbers(n) {
		return c.numbered(n)
	}
	if both := c.sharingSort(n); both != nil && top.Last == 0 {
		return c.replacement(n, both, both.Input)
	}
	if hasOnlyTotals(n) {
		return c.totals(n)
	}
	input, err := c.compile(n.Input)
	if err != nil {
		return stream{}, err
	}
	s := stream{columns: c.needed[n].Among(input.columns), origins: origins{}}
	p := prepare(s.columns)
	w := &window.Window{Env: c.env.Spilling(), Kept: len(s.columns), Order: p.addOrder(n.Order), Top: top}
	for _, column := range n.Partition {
		w.Partition = append(w.Partition, order.Key{Column: p.add(column.Ref())})
		s.origins[column.ID] = input.origins[column.ID]
	}
	for _, call := range n.Calls {
		prepared, err := p.addWindowCall(call)
		if err != nil {
			return stream{}, flow.At(n.Place, err)
		}
		w.Calls, s.columns = append(w.Calls, prepared), append(s.columns, call.Column)
	}
	w.Types = store.Types(p.columns)
	w.Input = inOrderIfAny(n.Input, w.Sifted(flow.Project(c.env, input.flow, input.columns, p.exprs, n.Place)))
	s.flow = w.Run
	return s, nil
}

// numberArgs says which argument of a function is a number of tiles or rows. A default follows that of lag and lead.
var numberArgs = map[operators.Func]int{"ntile": 0, "nth_value": 1, "lag": 1, "lead": 1}

// addWindowCall adds no column for a constant number, or for a default of NULL.
func (p *prepared) addWindowCall(call operators.WindowCall) (prepared window.Call, err error) {
	prepared.Frame = call.Frame
	numberArg, hasNumber := numberArgs[call.Func]
	if !hasNumber {
		prepared.Call, err = p.addCall(call.Func, call.Args, call.Filter, call.Column.Type)
		return prepared, err
	}
	prepared.Call = reduce.Call{Func: call.Func, Filter: -1, Result: call.Column.Type}
	for i, arg := range call.Args {
		literal, isLiteral := arg.(*operators.Literal)
		column := window.Constant
		switch {
		case isLiteral && i == numberArg && literal.Value != nil:
			prepared.Number = literal.Value.(int64)
		case isLiteral && i > numberArg && literal.Value == nil:
		default:
			column = p.add(arg)
		}
		prepared.Args = append(prepared.Args, column)
	}
	return prepared, nil
}

// filtered compiles a filter's input. If that is a window of ranks, it may leave out rows that the filter would drop.
func (c *compiler) filtered(n *operators.Filter) (stream, error) {
	w, isWindow := n.Input.(*operators.Window)
	looksAhead := func(call operators.WindowCall) bool { return !window.Ranks(call.Func) }
	if !isWindow || c.readers[w] > 1 || slices.ContainsFunc(w.Calls, looksAhead) {
		return c.compile(n.Input)
	}
	var top window.Top
	for _, term := range operators.Conjuncts(n.Predicate) {
		e, _, high := bounds.RangeOf(term)
		last, isBounded := high.(int64)
		for _, call := range w.Calls {
			if isBounded && last > 0 && operators.Same(e, call.Column.Ref()) {
				top = window.Top{Func: call.Func, Last: last}
			}
		}
	}
	return c.window(w, top)
}

// isTotal reports whether a call is an aggregate of whole partitions, whose order does not matter to it.
func isTotal(n *operators.Window, call operators.WindowCall) bool {
	f := call.Frame
	reaches := func(bound operators.FrameBound, end operators.BoundKind) bool {
		allArePeers := len(n.Order) == 0 && f.Unit != operators.RowsFrame
		return bound.Kind == end || bound.Kind == operators.CurrentRow && allArePeers
	}
	return call.Func.IsAggregate() && !reduce.ShowsOrder(call.Func) && f.Exclude == operators.ExcludeNone &&
		reaches(f.Start, operators.UnboundedPreceding) && reaches(f.End, operators.UnboundedFollowing)
}

func hasOnlyTotals(n *operators.Window) bool {
	return !slices.ContainsFunc(n.Calls, func(call operators.WindowCall) bool { return !isTotal(n, call) })
}

var wholePartition = operators.Frame{
	Unit: operators.RowsFrame, End: operators.FrameBound{Kind: operators.UnboundedFollowing},
}

// sharingSort returns one window that stands for n and the window that is its input, or nil. They must have the same
// partitions, and the same order unless one has only totals.
func (c *compiler) sharingSort(n *operators.Window) *operators.Window {
	below, isWindow := n.Input.(*operators.Window)
	if !isWindow || c.readers[below] > 1 || !c.analysis.Reads(n).SubsetOf(c.analysis.Columns(below.Input)) {
		return nil
	}
	partition, other := operators.MaskOf(n.Partition...), operators.MaskOf(below.Partition...)
	if !partition.SubsetOf(other) || !other.SubsetOf(partition) {
		return nil
	}
	both := &operators.Window{Meta: n.Meta, Input: below.Input, Partition: n.Partition}
	for _, w := range []*operators.Window{below, n} {
		isTotals := hasOnlyTotals(w)
		if !isTotals && len(both.Calls) > 0 && !hasOnlyTotals(both) && !slices.EqualFunc(both.Order, w.Order, sameKey) {
			return nil
		}
		if !isTotals {
			both.Order = w.Order
		}
		for _, call := range w.Calls {
			if isTotals {
				call.Frame = wholePartition
			}
			both.Calls = append(both.Calls, call)
		}
	}
	return both
}

func sameKey(a, b operators.SortKey) bool {
	return a.Column.ID == b.Column.ID && a.Descending == b.Descending && a.NullsFirst == b.NullsFirst
}

// isCheapToRepeat reports whether computing a node's rows a second time costs less than holding them. They must be
// some columns of some rows of local Parquet files, which are the sources that can fetch.
func (c *compiler) isCheapToRepeat(n operators.Node) bool {
	if c.readers[n] > 1 || slices.ContainsFunc(operators.Evaluated(n), mustRunOnce) {
		return false
	}
	switch n := n.(type) {
	case *operators.Filter:
		return c.isCheapToRepeat(n.Input)
	case *operators.Project:
		return c.isCheapToRepeat(n.Input)
	case *operators.Scan:
		columnar, isFetcher := n.Table.Handle.(platforms.Fetcher)
		files, areFiles := n.Table.Handle.(platforms.FileSource)
		return isFetcher && columnar.CanFetch() && areFiles && files.Local()
	default:
		return false
	}
}

// mustRunOnce reports whether e may give another value each time, or calls a program's function.
func mustRunOnce(e operators.Expr) bool {
	return operators.Volatile(e) || operators.Contains(e, func(e operators.Expr) bool {
		call, ok := e.(*operators.Call)
		return ok && call.Go != nil
	})
}

// totals computes a window whose calls are all totals without a sort: it joins each row to its partition's group.
func (c *compiler) totals(n *operators.Window) (stream, error) {
	groups := operators.Distinct(n.Input, n.Partition)
	groups.Meta = n.Meta
	renamed := &operators.Project{Input: groups}
	for _, call := range n.Calls {
		groups.Calls = append(groups.Calls,
			operators.AggregateCall{Column: call.Column, Func: call.Func, Args: call.Args, Filter: call.Filter})
		renamed.Items = append(renamed.Items, operators.PassThrough([]operators.Column{call.Column})...)
	}
	var matches []operators.Expr
	for _, key := range groups.Keys {
		item := operators.NewItem(key.Name, key.Ref())
		renamed.Items = append(renamed.Items, item)
		equality := operators.NotDistinct
		if c.analysis.NotNull(n.Input).Has(key) {
			equality = operators.Equal
		}
		matches = append(matches, operators.Predicate(equality, key.Ref(), item.Column.Ref()))
	}
	if !c.isCheapToRepeat(n.Input) {
		c.readers[n.Input]++
	}
	joined := &operators.Join{Meta: n.Meta, Left: n.Input, Right: renamed, On: operators.AllOf(matches...)}
	return c.replacement(n, joined, n.Input)
}
