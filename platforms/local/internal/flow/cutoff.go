package flow

import (
	"sync/atomic"

	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// Cutoff carries the last value of its first key that a top-n still wants to the scans below it, while they run.
type Cutoff struct {
	Key operators.SortKey
	// Strict says that there are no other keys, so that a row with that very value is not wanted either.
	Strict bool
	value  atomic.Pointer[operators.Value]
}

// Reset forgets the value, before a run.
func (c *Cutoff) Reset() { c.value.Store(nil) }

// Tighten says that the top-n has all of its rows, and none of them comes after the value.
func (c *Cutoff) Tighten(value operators.Value) {
	for value != nil {
		old := c.value.Load()
		if old != nil && !c.precedes(value, *old) || c.value.CompareAndSwap(old, &value) {
			return
		}
	}
}

func (c *Cutoff) precedes(a, b operators.Value) bool {
	if c.Key.Descending {
		a, b = b, a
	}
	return eval.Compare(c.Key.Column.Type, a, b) < 0
}

func (c *Cutoff) current() operators.Value {
	value := c.value.Load()
	if value == nil {
		return nil
	}
	return *value
}

// admits returns the predicate that a column of a scan must pass, given the cutoff's value.
func (c *Cutoff) admits(column operators.Column, value operators.Value, orNull bool) operators.Expr {
	comparison := operators.LessOrEqual
	if c.Strict {
		comparison = operators.Less
	}
	var first, second operators.Expr = column.Ref(), &operators.Literal{Of: column.Type, Value: value}
	if c.Key.Descending {
		first, second = second, first
	}
	precedes := operators.Predicate(comparison, first, second)
	if !orNull {
		return precedes
	}
	return operators.Predicate(operators.Or, precedes, operators.Predicate(operators.IsNull, column.Ref()))
}

// newCheck returns one worker's check of a column against the cutoff, which it compiles again whenever that moves.
func (c *Cutoff) newCheck(columns []operators.Column, column int) *check {
	var compiled *operators.Value
	var predicate *eval.Predicate
	orNull := false // which is slower, and so waits for a NULL
	passes := func(_ *Worker, b *vector.Batch, rows []int32) (_ []int32, err error) {
		value := c.value.Load()
		if value == nil {
			return rows, nil
		}
		if !orNull && c.Key.NullsFirst && b.Columns[column].MayHaveNulls() {
			orNull, compiled = true, nil
		}
		if value != compiled {
			predicate, err = eval.NewPredicate(columns, c.admits(columns[column], *value, orNull))
			if err != nil {
				return nil, err
			}
			compiled = value
		}
		return predicate.Select(b, rows)
	}
	return &check{columns: []int{column}, passes: passes}
}
