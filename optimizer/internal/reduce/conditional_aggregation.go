package reduce

import (
	"slices"

	"github.com/wayang/wayang/operators"
)

// mostBranches bounds the calls that one first phase gets from the branches of CASEs.
const mostBranches = 64

// branches is a first phase without its conditions. They are tested afterwards, once for each of its groups, so they
// may read the other side of a join.
//
//	Aggregate [sum(CASE WHEN d.weekend THEN x END)]      Aggregate [sum(CASE WHEN d.weekend THEN s END)]
//	  Join on a.day = d.day                         →      Join on a.day = d.day
//	    Scan a                                               Aggregate [s = sum(x)] by [a.day] (Scan a)
//	    Scan d                                               Scan d
type branches struct {
	calls      []operators.AggregateCall
	conditions []operators.Expr
	results    []operators.Item // the column of each call with conditions, from those of the calls without
}

// pushedWithoutConditions is [Graph.pushed] for calls that have filters or take a CASE.
func (g Graph) pushedWithoutConditions(n *operators.Aggregate, calls []operators.AggregateCall) []operators.Node {
	var b branches
	for _, call := range calls {
		if len(b.calls) > mostBranches || slices.ContainsFunc(call.Args, operators.Volatile) {
			return nil
		}
		b.results = append(b.results, operators.Item{Column: call.Column, Expr: b.add(call)})
	}
	if len(b.conditions) == 0 || slices.ContainsFunc(b.conditions, tellsEqualsApart) {
		return nil
	}
	for _, call := range b.calls {
		if slices.ContainsFunc(call.Args, operators.MayFail) { // a condition may have been its guard
			return nil
		}
	}
	kept := operators.MaskOf(n.Keys...).Union(g.Estimator.Analysis.ReadBy(b.conditions...))
	ways := g.pushed(n.Input, kept, b.calls, 0)
	items := append(operators.PassThrough(n.Keys), b.results...)
	for i, way := range ways {
		ways[i] = &operators.Project{Meta: n.Helping(), Input: way, Items: items}
	}
	return ways
}

// tellsEqualsApart reports whether a condition could differ among the rows of a group that its columns make.
func tellsEqualsApart(condition operators.Expr) bool {
	return operators.Volatile(condition) || operators.Contains(condition, func(e operators.Expr) bool {
		_, isColumn := e.(*operators.Ref)
		return isColumn && e.Type().HasDistinguishableEquals()
	})
}

// add returns a call's value for one group, in which each condition has one value. It is NULL for a group that adds
// nothing.
func (b *branches) add(call operators.AggregateCall) operators.Expr {
	nothing := operators.NullOf(call.Column.Type)
	if filter := call.Filter; filter != nil {
		call.Filter, b.conditions = nil, append(b.conditions, filter)
		return &operators.Case{Whens: []operators.When{{Condition: filter, Then: b.add(call)}}, Else: nothing}
	}
	if len(call.Args) == 0 {
		return b.plain(call)
	}
	of := func(arg operators.Expr) operators.Expr {
		call.Args = []operators.Expr{arg}
		return b.add(call)
	}
	switch arg := call.Args[0].(type) {
	case *operators.Literal:
		if arg.Value == nil {
			return nothing
		}
	case *operators.Case:
		chosen := &operators.Case{Else: of(arg.Else)}
		for _, when := range arg.Whens {
			b.conditions = append(b.conditions, when.Condition)
			chosen.Whens = append(chosen.Whens, operators.When{Condition: when.Condition, Then: of(when.Then)})
		}
		return chosen
	}
	return b.plain(call)
}

func (b *branches) plain(call operators.AggregateCall) operators.Expr {
	for _, other := range b.calls[:min(len(b.calls), mostBranches)] {
		if other.Func == call.Func && other.Column.Type.Equal(call.Column.Type) &&
			slices.EqualFunc(other.Args, call.Args, operators.Same) {
			return other.Column.Ref()
		}
	}
	call.Column = operators.NewColumn(call.Column.Name, call.Column.Type)
	b.calls = append(b.calls, call)
	return call.Column.Ref()
}
