// Package timezone restates a graph for a time zone other than UTC.
//
// Every operator and function means what it does in UTC, on every platform. So that none of them needs to know of a
// session's zone, this package names the zone wherever it matters:
//
//	CAST(paid_at AS DATE)   →   CAST(paid_at AT TIME ZONE 'Europe/Paris' AS DATE)
//
// Nothing in the result depends on the zone any more, so restating it again changes nothing.
package timezone

import (
	"fmt"
	"slices"

	"github.com/wayang/wayang/operators"
)

// Rewrite returns roots that compute in UTC what the given ones mean in a zone.
func Rewrite(roots []operators.Node, zone string) ([]operators.Node, error) {
	r := &rewriter{zone: text(zone), done: map[operators.Node]operators.Node{}}
	return r.nodes(roots), r.err
}

type rewriter struct {
	zone *operators.Literal
	done map[operators.Node]operators.Node // across subqueries and loops too, so that shared nodes stay shared
	err  error
}

func text(value string) *operators.Literal {
	return &operators.Literal{Of: operators.Text, Value: value}
}

func (r *rewriter) refuse(what string) {
	r.err = fmt.Errorf("%s is not supported in the time zone %s; convert the values with AT TIME ZONE", what, r.zone.Value)
}

func (r *rewriter) nodes(nodes []operators.Node) []operators.Node {
	rewritten := make([]operators.Node, len(nodes))
	for i, n := range nodes {
		if r.done[n] == nil {
			r.done[n] = r.node(n)
		}
		rewritten[i] = r.done[n]
	}
	return rewritten
}

func (r *rewriter) node(n operators.Node) operators.Node {
	n = operators.WithInputs(n, r.nodes(n.Inputs())...)
	switch n := n.(type) {
	case *operators.Loop:
		return n.WithBody(r.nodes(n.Body()))
	case *operators.Window:
		if slices.ContainsFunc(n.Calls, movesByDays) && n.Order[0].Column.Type.HasZone() {
			r.refuse("a RANGE frame of days or months")
		}
	}
	return operators.MapEvaluated(n, r.expr)
}

func movesByDays(call operators.WindowCall) bool {
	return slices.ContainsFunc([]operators.FrameBound{call.Frame.Start, call.Frame.End}, func(b operators.FrameBound) bool {
		return b.Offset != nil && b.Offset.Of.Kind == operators.KindInterval && !isElapsedTime(b.Offset)
	})
}

// isElapsedTime reports whether an interval is a constant without days or months, whose length is the same in any zone.
func isElapsedTime(interval operators.Expr) bool {
	literal, ok := interval.(*operators.Literal)
	if !ok {
		return false
	}
	span, _ := literal.Value.(operators.Span)
	return span.Months == 0 && span.Days == 0
}

func (r *rewriter) expr(e operators.Expr) operators.Expr {
	return operators.Rewrite(e, func(e operators.Expr) operators.Expr {
		switch e := e.(type) {
		case *operators.Cast:
			return r.cast(e)
		case *operators.Call:
			return r.call(e)
		case *operators.Subquery:
			subquery := &operators.Subquery{Kind: e.Kind, Plan: r.nodes([]operators.Node{e.Plan})[0]}
			if e.Value != nil {
				subquery.Value = r.expr(e.Value)
			}
			return subquery
		default:
			return e
		}
	})
}
