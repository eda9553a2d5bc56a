package flow

import (
	"sync/atomic"

	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// Cutoff carries the keys of the last row that a top-n still wants to the scans below it, while they run.
type Cutoff struct {
	Keys []operators.SortKey
	last atomic.Pointer[[]operators.Value]
}

// Reset forgets the row, before a run.
func (c *Cutoff) Reset() { c.last.Store(nil) }

// Tighten says that the top-n has all of its rows, and none of them comes after these values of the keys.
func (c *Cutoff) Tighten(values []operators.Value) {
	for {
		old := c.last.Load()
		if old != nil && !c.precedes(values, *old) || c.last.CompareAndSwap(old, &values) {
			return
		}
	}
}

func (c *Cutoff) precedes(a, b []operators.Value) bool {
	for i, key := range c.Keys {
		order := eval.Compare(key.Column.Type, a[i], b[i])
		switch {
		case order == 0:
		case a[i] == nil || b[i] == nil:
			return (a[i] == nil) == key.NullsFirst
		default:
			return order < 0 != key.Descending
		}
	}
	return false
}

// first returns the value of the first key, or nil.
func (c *Cutoff) first() operators.Value {
	last := c.last.Load()
	if last == nil {
		return nil
	}
	return (*last)[0]
}

// keyColumn is a column of a scan that holds one of the keys.
type keyColumn struct {
	operators.Column
	nulls bool // it has had a NULL; until then the check leaves them out, and is quicker
}

// admits returns the predicate that a row must pass, where the columns hold the first few of the keys.
func admits(keys []operators.SortKey, columns []keyColumn, last []operators.Value) operators.Expr {
	key, column := keys[0], columns[0].Ref()
	isNull, value := operators.Predicate(operators.IsNull, column), &operators.Literal{Of: column.Type(), Value: last[0]}
	before, upTo := operators.Less, operators.LessOrEqual
	if key.Descending {
		before, upTo = operators.Greater, operators.GreaterOrEqual
	}
	var ways []operators.Expr
	var tie operators.Expr = isNull
	if value.Value != nil {
		tie = operators.Predicate(operators.Equal, column, value)
	}
	switch {
	case len(columns) > 1:
		ways = append(ways, operators.AllOf(tie, admits(keys[1:], columns[1:], last[1:])))
	case len(keys) > 1 && value.Value == nil: // the keys that this scan lacks will decide
		ways = append(ways, tie)
	case len(keys) > 1:
		before = upTo
	}
	switch {
	case value.Value != nil && key.NullsFirst && columns[0].nulls:
		ways = append(ways, operators.Predicate(before, column, value), isNull)
	case value.Value != nil:
		ways = append(ways, operators.Predicate(before, column, value))
	case !key.NullsFirst:
		ways = append(ways, operators.Predicate(operators.Not, isNull))
	}
	switch len(ways) {
	case 0:
		return operators.Bool(false)
	case 1:
		return ways[0]
	default:
		return operators.Predicate(operators.Or, ways...)
	}
}

// newCheck returns one worker's check of the columns that hold the first keys. It compiles it again whenever the
// cutoff moves.
func (c *Cutoff) newCheck(columns []operators.Column, positions []int) *check {
	keyed := make([]keyColumn, len(positions))
	for i, at := range positions {
		keyed[i].Column = columns[at]
	}
	var compiled *[]operators.Value
	var predicate *eval.Predicate
	passes := func(_ *Worker, b *vector.Batch, rows []int32) (_ []int32, err error) {
		last := c.last.Load()
		if last == nil {
			return rows, nil
		}
		for i, at := range positions {
			if !keyed[i].nulls && b.Columns[at].MayHaveNulls() {
				keyed[i].nulls, compiled = true, nil
			}
		}
		if last != compiled {
			predicate, err = eval.NewPredicate(columns, admits(c.Keys, keyed, *last))
			if err != nil {
				return nil, err
			}
			compiled = last
		}
		return predicate.Select(b, rows)
	}
	return &check{columns: positions, passes: passes}
}
