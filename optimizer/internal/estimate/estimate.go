// Package estimate predicts the rows that each node of a graph produces, as an interval with a confidence, and the
// values of their columns. It assumes that columns are independent and that the keys of a join overlap.
package estimate

import (
	"context"
	"math"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/optimizer/internal/interrupt"
	"github.com/wayang/wayang/platforms"
)

// Estimator estimates nodes, each once.
type Estimator struct {
	// Seen, if not nil, gives the rows that a node had in an earlier run.
	Seen func(operators.Node) (rows float64, ok bool)

	// Analysis holds the logical properties of the nodes, for all phases of planning to share.
	Analysis *operators.Analysis

	ctx        context.Context
	statistics func(*operators.Table) *platforms.Statistics
	known      map[operators.Node]*Relation
	widths     map[operators.ColumnID]float64 // a column's values are as wide at every node
}

// New returns an estimator, which ctx interrupts. The statistics of a table may be nil.
func New(ctx context.Context, statistics func(*operators.Table) *platforms.Statistics) *Estimator {
	return &Estimator{
		Analysis: new(operators.Analysis), ctx: ctx, statistics: statistics,
		known: map[operators.Node]*Relation{}, widths: map[operators.ColumnID]float64{},
	}
}

// InterruptBy replaces the estimator's context, for a later call that goes on with the same plan.
func (e *Estimator) InterruptBy(ctx context.Context) { e.ctx = ctx }

// Of returns the estimate for a node.
func (e *Estimator) Of(n operators.Node) *Relation {
	if known := e.known[n]; known != nil {
		return known
	}
	relation := e.derive(n)
	interrupt.Check(e.ctx)
	if hint := n.Notes().Rows; hint > 0 {
		if filter, ok := n.(*operators.Filter); ok && hint > guessed(relation.Rows.Mid).High {
			relation = e.Of(filter.Input) // the predicate does not thin the columns as was thought
		}
		relation = relation.resized(guessed(hint))
	}
	if e.Seen != nil && relation.Rows.Low < relation.Rows.High {
		if rows, ok := e.Seen(n); ok {
			relation = relation.resized(measured(max(rows, 1)))
		}
	}
	if relation.Rows.High > mostRows {
		relation = combined(relation.Rows.atMost(Exactly(mostRows)), relation.whole())
	}
	e.known[n] = relation
	return relation
}

// Rows returns the number of rows to cost a node by.
func (e *Estimator) Rows(n operators.Node) float64 { return e.Of(n).Rows.Mid }

// Equate says that rebuilt produces the same rows as original, so that a rewrite below cannot change its estimate.
func (e *Estimator) Equate(rebuilt, original operators.Node) { e.known[rebuilt] = e.Of(original) }

// Keep says that n keeps a known share of its first input's rows.
func (e *Estimator) Keep(n operators.Node, share float64) {
	input := e.Of(n.Inputs()[0])
	e.known[n] = input.resized(scaled(input.Rows, measured(share).fraction()))
}

const (
	unknownTableRows = 100_000
	mostRows         = 1e30 // keeps costs finite, since an infinite one means that a plan is impossible
)

func (e *Estimator) derive(n operators.Node) *Relation {
	switch n := n.(type) {
	case *operators.Scan:
		return e.scan(n)
	case *operators.Values:
		return e.made(n, Exactly(float64(len(n.Rows))))
	case *operators.Filter:
		return e.Of(n.Input).filtered(n.Predicate)
	case *operators.Project:
		return e.project(n)
	case *operators.Join:
		return e.join(n)
	case *operators.AsOfJoin:
		left := e.Of(n.Left)
		return combined(left.Rows.atMost(e.join(n.Candidates()).Rows), left.whole(), e.Of(n.Right).whole())
	case *operators.Aggregate:
		return e.aggregate(n)
	case *operators.GroupingSets:
		return e.groupingSets(n)
	case *operators.Window:
		return e.window(n)
	case *operators.Sort, *operators.Barrier:
		return e.Of(n.Inputs()[0])
	case *operators.Sample:
		return e.sample(n)
	case *operators.Limit:
		return e.limit(n)
	case *operators.Union:
		return e.union(n)
	case *operators.Unnest:
		return e.unnest(n)
	case *operators.Apply:
		return e.apply(n)
	case *operators.Algorithm:
		return e.algorithm(n)
	case *operators.Loop:
		return e.loop(n)
	}
	if inputs := n.Inputs(); len(inputs) > 0 {
		return e.made(n, e.Of(inputs[0]).Rows)
	}
	return e.made(n, guessed(unknownTableRows))
}

// scaled returns a share of rows. It stays at one row or more, since a zero would make all that follows free.
func scaled(rows, share Interval) Interval {
	kept := rows.Times(share)
	kept.Mid, kept.High = max(kept.Mid, min(rows.Mid, 1)), max(kept.High, min(rows.High, 1))
	return kept
}

func (e *Estimator) scan(n *operators.Scan) *Relation {
	statistics := e.statistics(n.Table)
	if statistics == nil {
		return e.made(n, guessed(unknownTableRows))
	}
	rows := measured(statistics.Rows)
	if statistics.Exact {
		rows = Exactly(statistics.Rows)
	}
	relation := e.made(n, rows)
	for i, field := range n.Fields {
		if c := n.Cols[i]; field < len(statistics.Columns) {
			e.refine(relation, c.ID, relation.own[c.ID].withStatistics(c.Type, &statistics.Columns[field]))
		}
	}
	return relation
}

func (e *Estimator) project(n *operators.Project) *Relation {
	input := e.Of(n.Input)
	relation := &Relation{Rows: input.Rows, columns: e.Analysis.Columns(n), sources: []source{input.whole()}}
	for _, item := range n.Items {
		if !item.Passes() {
			if relation.computed == nil {
				relation.computed = map[operators.ColumnID]operators.Expr{}
			}
			relation.computed[item.Column.ID], e.widths[item.Column.ID] = item.Expr, e.valueWidth(item.Expr)
		}
		relation.width += e.widths[item.Column.ID]
	}
	return relation
}

// valueWidth is the width that [Relation.Describe] would give, without tracing any column.
func (e *Estimator) valueWidth(value operators.Expr) float64 {
	if c, ok := asColumn(value); ok {
		return e.widths[c.ID]
	}
	return defaultWidth(value.Type())
}

func (e *Estimator) aggregate(n *operators.Aggregate) *Relation {
	input := e.Of(n.Input)
	keys := e.only(input.resized(input.Groups(n.Keys)), operators.MaskOf(n.Keys...))
	return e.extended(keys, n, n.Columns()[len(n.Keys):]...)
}

func (e *Estimator) window(n *operators.Window) *Relation {
	input, calls := e.Of(n.Input), make([]operators.Column, len(n.Calls))
	for i, call := range n.Calls {
		calls[i] = call.Column
	}
	return e.extended(input.resized(input.Rows), n, calls...)
}

func (e *Estimator) sample(n *operators.Sample) *Relation {
	input := e.Of(n.Input)
	if n.Count == operators.NoLimit {
		return input.resized(scaled(input.Rows, measured(n.Fraction).fraction()))
	}
	return input.resized(input.Rows.atMost(Exactly(float64(n.Count))))
}

func (e *Estimator) limit(n *operators.Limit) *Relation {
	input := e.Of(n.Input)
	rows := input.Rows.plus(Exactly(-float64(n.Offset))).atLeast(Exactly(0))
	if n.Count != operators.NoLimit {
		rows = rows.atMost(Exactly(float64(n.Count)))
	}
	return input.resized(rows)
}

func (e *Estimator) union(n *operators.Union) *Relation {
	rows := Exactly(0)
	for _, branch := range n.Branches {
		rows = rows.plus(e.Of(branch.Node).Rows)
	}
	relation := e.made(n, rows)
	for i, c := range n.Cols {
		column := relation.own[c.ID]
		column.Domain, column.Distinct, column.Width, column.Guessed = 1, 1, 0, false
		column.span = span{math.Inf(1), math.Inf(-1)}
		for _, branch := range n.Branches {
			part, _ := e.Of(branch.Node).Column(branch.Cols[i].ID)
			column.Domain, column.Distinct = max(column.Domain, part.Domain), max(column.Distinct, part.Distinct)
			column.Width, column.Guessed = max(column.Width, part.Width), column.Guessed || part.Guessed
			column.span = span{min(column.span.low, part.span.low), max(column.span.high, part.span.high)}
		}
		e.refine(relation, c.ID, column)
	}
	return relation
}

// Rounds returns how many rounds of a loop to cost.
func Rounds(n *operators.Loop) float64 {
	const usual = 10
	switch {
	case n.Expected > 0:
		return n.Expected
	case n.Rounds == operators.NoLimit:
		return usual
	case n.While == nil && n.Kind == operators.Iterate:
		return float64(n.Rounds)
	default:
		return min(usual, float64(n.Rounds))
	}
}

// loop also gives the placeholders of the loop's body their estimates.
func (e *Estimator) loop(n *operators.Loop) *Relation {
	for _, invariant := range n.Invariants {
		rows := e.Of(invariant.Node)
		e.known[invariant.Inside] = e.only(rows.resized(rows.Rows), operators.MaskOf(invariant.Inside.Cols...))
	}
	e.known[n.State] = e.made(n.State, e.Of(n.Initial.Node).Rows)
	rows := e.Of(n.Step.Node).Rows
	if n.Kind != operators.Iterate {
		rows = e.Of(n.Initial.Node).Rows.plus(rows.Times(guessed(Rounds(n))))
	}
	return e.made(n, rows)
}
