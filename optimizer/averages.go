package optimizer

import (
	"slices"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/optimizer/internal/cost"
)

// splitAverages lets an engine that has no NUMERIC do the heavy part of an average of integers or DECIMALs.
//
//	Aggregate [a = avg(x)] by [k]   →   Project [k, a = s / c]
//	                                      Aggregate [s = sum(x), c = count(x)] by [k]
func (p *planner) splitAverages(roots []operators.Node) []operators.Node {
	if !slices.ContainsFunc(p.sites, func(site *cost.Site) bool { return !site.Numerics }) {
		return roots
	}
	return operators.Transform(roots, func(_, n operators.Node) operators.Node {
		quotients := averages{}
		var split operators.Node
		switch n := n.(type) {
		case *operators.Aggregate:
			split = &operators.Aggregate{Meta: n.Meta, Input: n.Input, Keys: n.Keys, Calls: quotients.split(n.Calls)}
		case *operators.GroupingSets:
			sets := *n
			sets.Calls = quotients.split(n.Calls)
			split = &sets
		case *operators.Window:
			window := *n
			window.Calls = quotients.splitOverFrames(n.Calls)
			split = &window
		}
		if len(quotients) == 0 {
			return n
		}
		items := operators.PassThrough(n.Columns())
		for i, item := range items {
			if quotient, ok := quotients[item.Column.ID]; ok {
				items[i].Expr = quotient
			}
		}
		return &operators.Project{Meta: n.Notes().Helping(), Input: split, Items: items}
	})
}

// averages holds the quotient that stands for each average that was split.
type averages map[operators.ColumnID]operators.Expr

// partsOf returns the sum and the count that replace a call, or nil if it stays.
func (a averages) partsOf(column operators.Column, f operators.Func, args []operators.Expr) []operators.AggregateCall {
	if f != operators.Avg || !args[0].Type().IsFixedPoint() || operators.Volatile(args[0]) {
		return nil
	}
	sum, count, quotient, err := operators.SplitAverage(args[0])
	if err != nil {
		return nil
	}
	a[column.ID] = quotient
	return []operators.AggregateCall{sum, count}
}

func (a averages) split(calls []operators.AggregateCall) (split []operators.AggregateCall) {
	for _, call := range calls {
		var parts []operators.AggregateCall
		if call.Filter == nil || !operators.Volatile(call.Filter) {
			parts = a.partsOf(call.Column, call.Func, call.Args)
		}
		if parts == nil {
			split = append(split, call)
		}
		for _, part := range parts {
			call.Column, call.Func = part.Column, part.Func
			split = append(split, call)
		}
	}
	return split
}

func (a averages) splitOverFrames(calls []operators.WindowCall) (split []operators.WindowCall) {
	for _, call := range calls {
		plain := operators.AggregateCall{Column: call.Column, Func: call.Func, Args: call.Args, Filter: call.Filter}
		for _, part := range a.split([]operators.AggregateCall{plain}) {
			call.Column, call.Func = part.Column, part.Func
			split = append(split, call)
		}
	}
	return split
}

// meetsType reports whether a node takes, computes or gives a value whose type passes a test.
func meetsType(n operators.Node, test func(operators.Type) bool) bool {
	passes := func(c operators.Column) bool { return c.Type.Contains(test) }
	gives := func(n operators.Node) bool { return slices.ContainsFunc(n.Columns(), passes) }
	computes := func(e operators.Expr) bool {
		return operators.Contains(e, func(e operators.Expr) bool { return e.Type().Contains(test) })
	}
	meets := func(n operators.Node) bool { return meetsType(n, test) }
	if loop, ok := n.(*operators.Loop); ok && slices.ContainsFunc(operators.PostOrder(loop.Body()...), meets) {
		return true
	}
	return gives(n) || slices.ContainsFunc(n.Inputs(), gives) || slices.ContainsFunc(operators.Expressions(n), computes)
}
