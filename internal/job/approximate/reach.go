package approximate

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/wayang/wayang/internal/compute/bounds"
	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/internal/job/sample"
	"github.com/wayang/wayang/operators"
)

// limits bounds what one unit can add to an aggregate: its values, and its number of rows after the joins. Until
// the exact leaves are measured, it takes them at their best.
type limits struct {
	*design
	measured map[operators.ColumnID]interval // the ranges of exact leaves' columns
	unitRows float64
}

func newLimits(d *design) *limits {
	l := &limits{design: d, measured: map[operators.ColumnID]interval{}, unitRows: 1}
	for _, leaf := range d.leaves {
		_, s := d.sampleOf(leaf)
		if s != nil && leaf.kind.Pairs() {
			l.unitRows *= float64(max(s.UnitRows, 1))
		}
	}
	return l
}

// factsOf returns what is known of a column of a sampled leaf, in the rows that the source keeps.
func (d *design) factsOf(column operators.Column) (facts sample.Column) {
	leaf := d.leafOf(column)
	scan, s := d.sampleOf(leaf)
	if s != nil {
		facts = s.Columns[scan.Fields[operators.IndexOf(scan.Cols, column.ID)]]
		facts.NoNulls = facts.NoNulls && leaf.kind == operators.InnerJoin
	}
	for _, term := range d.terms {
		e, low, high := bounds.RangeOf(term)
		ref, isRef := e.(*operators.Ref)
		if !isRef || ref.Column.ID != column.ID {
			continue
		}
		facts.NoNulls = true
		if low != nil && (facts.Min == nil || eval.Compare(column.Type, low, facts.Min) > 0) {
			facts.Min = low
		}
		if high != nil && (facts.Max == nil || eval.Compare(column.Type, high, facts.Max) < 0) {
			facts.Max = high
		}
	}
	return facts
}

func rangeOf(t operators.Type, facts sample.Column) interval {
	x := anyOf(t)
	if facts.Min != nil && facts.Max != nil && isMeasurable(t) {
		x = between(floatOf(t, facts.Min), floatOf(t, facts.Min), floatOf(t, facts.Max))
	}
	x.null = maybe
	if facts.NoNulls {
		x.null = no
	}
	return x
}

// valuesOf returns the range of an expression over the leaves' columns, in any row outside the whole part.
func (l *limits) valuesOf(e operators.Expr) interval {
	return evaluator{known: func(e operators.Expr) (interval, bool) {
		ref, isRef := e.(*operators.Ref)
		if !isRef {
			return interval{}, false
		}
		if measured, ok := l.measured[ref.Column.ID]; ok {
			return measured, true
		}
		return rangeOf(ref.Column.Type, l.factsOf(ref.Column)), true
	}}.evaluate(e)
}

// unmeasured returns the columns of exact leaves whose ranges some expressions may need.
func (l *limits) unmeasured(exprs ...operators.Expr) (columns []operators.Column) {
	for _, column := range operators.ColumnsOf(exprs...).Sorted() {
		_, s := l.sampleOf(l.leafOf(column))
		_, measured := l.measured[column.ID]
		if s == nil && !measured && isMeasurable(column.Type) && column.Type.Kind != operators.KindBoolean {
			columns = append(columns, column)
		}
	}
	return columns
}

// measure reads the exact leaves, for their fan-outs and for the ranges of the columns in some expressions.
func (l *limits) measure(job Job, memory *Memory, exprs []operators.Expr) error {
	for _, column := range l.unmeasured(exprs...) {
		leaf := l.leafOf(column)
		extremes, err := memory.measure(job, leaf, "range", []operators.Expr{column.Ref()}, extremesOf)
		if err != nil {
			return err
		}
		l.measured[column.ID] = rangeOf(column.Type, sample.Column{Min: extremes[0], Max: extremes[1]})
	}
	for leaf, keys := range l.joinKeys() {
		most, err := memory.measure(job, leaf, "fan-out", keys, fanOutOf)
		if err != nil {
			return err
		}
		l.unitRows *= math.Max(floatOf(operators.BigInt, most[0]), 1)
	}
	return nil
}

// joinKeys returns the expressions by which each exact leaf is matched to the leaves that are nearer to the sampled
// ones. Any such order bounds the rows of a join. Outward from the facts, the keys are most likely to be unique.
func (l *limits) joinKeys() map[*leaf][]operators.Expr {
	joined, found := operators.ColumnSet{}, map[*leaf][]operators.Expr{}
	var waiting []*leaf
	for _, leaf := range l.leaves {
		if _, s := l.sampleOf(leaf); s != nil {
			maps.Copy(joined, leaf.columns)
		} else if leaf.kind.Pairs() {
			waiting = append(waiting, leaf)
		}
	}
	for len(waiting) > 0 {
		var next []*leaf
		for _, leaf := range waiting {
			for _, key := range keysBetween(l.joinTerms(leaf), joined, leaf.columns) {
				found[leaf] = append(found[leaf], key.Right)
			}
			if found[leaf] != nil {
				next = append(next, leaf)
			}
		}
		if next == nil { // without a key, all of a leaf's rows may match
			next, found[waiting[0]] = []*leaf{waiting[0]}, nil
		}
		for _, leaf := range next {
			maps.Copy(joined, leaf.columns)
		}
		waiting = slices.DeleteFunc(waiting, func(leaf *leaf) bool { return slices.Contains(next, leaf) })
	}
	return found
}

// extremesOf returns one row, with the least and the greatest value of one expression.
func extremesOf(rows operators.Node, exprs []operators.Expr) operators.Node {
	calls := []operators.AggregateCall{summary(operators.Min, exprs[0]), summary(operators.Max, exprs[0])}
	return &operators.Aggregate{Input: rows, Calls: calls}
}

// fanOutOf returns one row, with the most rows that have the same keys. A NULL key matches nothing.
func fanOutOf(rows operators.Node, keys []operators.Expr) operators.Node {
	keyed := &operators.Project{Input: rows}
	var present []operators.Expr
	for i, key := range keys {
		keyed.Items = append(keyed.Items, operators.NewItem(fmt.Sprint("key", i), key))
		isNull := operators.Predicate(operators.IsNull, keyed.Items[i].Column.Ref())
		present = append(present, operators.Predicate(operators.Not, isNull))
	}
	count := operators.CountRows()
	counts := &operators.Aggregate{
		Input: operators.Where(keyed, present...), Keys: keyed.Columns(), Calls: []operators.AggregateCall{count},
	}
	return &operators.Aggregate{Input: counts, Calls: []operators.AggregateCall{summary(operators.Max, count.Column.Ref())}}
}

// summary returns a call of min or max. The user could have asked for it, so it may leave a resident table's platform.
func summary(f operators.Func, arg operators.Expr) operators.AggregateCall {
	column := operators.NewColumn(string(f), arg.Type())
	return operators.AggregateCall{Column: column, Func: f, Args: []operators.Expr{arg}, Asked: true}
}
