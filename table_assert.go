package wayang

import (
	"errors"

	"github.com/wayang/wayang/compiler/build"
	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/internal/job"
	"github.com/wayang/wayang/operators"
)

// ErrAssertion is wrapped by the error of a job whose rows fail a check. The error lists every broken rule, with some
// of the rows that break it.
var ErrAssertion = build.ErrAssertion

// Check passes the rows on unchanged, and fails the job if they break any of the rules. The job fails before it
// commits anything, but a loop over its rows may have seen some by then.
func (t *Table) Check(rules ...Rule) *Table { return t.checked(job.Caller(), build.Fail, rules) }

// Warn is [Table.Check] that lets the job go on. A broken rule goes to [WithWarnings], and into the job's [Report].
func (t *Table) Warn(rules ...Rule) *Table { return t.checked(job.Caller(), build.Warn, rules) }

// Divert separates the rows that keep all of the rules from those that break one. The bad rows have one more column,
// failed_checks, which names the rules. Under [Unique], all rows that share a key are bad. Write both tables with
// [Together], so that the rows are computed once.
func (t *Table) Divert(rules ...Rule) (good, bad *Table) {
	place := job.Caller()
	marked := t.then(place, func(c *job.Compilation, rows sql.Relation) (sql.Relation, error) {
		checker, err := checkerOf(c, rows, rules)
		if err != nil {
			return rows, err
		}
		rows, root, err := checker.Mark(settler(c, place))
		if err != nil {
			return rows, err
		}
		return rows, c.Assert(root)
	})
	part := func(of func(sql.Relation) sql.Relation) *Table {
		return marked.then(place, func(_ *job.Compilation, rows sql.Relation) (sql.Relation, error) {
			return of(rows), nil
		})
	}
	return part(build.GoodRows), part(build.BadRows)
}

// Assert is [Table.Check] of [Holds].
func (t *Table) Assert(condition string, args ...any) *Table {
	return t.Check(Holds(condition, args...))
}

// AssertNotNull is [Table.Check] of [NotNull].
func (t *Table) AssertNotNull(columns string) *Table { return t.Check(NotNull(columns)) }

// AssertUnique is [Table.Check] of [Unique].
func (t *Table) AssertUnique(columns string) *Table { return t.Check(Unique(columns)) }

// AssertMinRows is [Table.Check] of [MinRows].
func (t *Table) AssertMinRows(count int) *Table { return t.Check(MinRows(count)) }

// AssertMaxRows is [Table.Check] of [MaxRows].
func (t *Table) AssertMaxRows(count int) *Table { return t.Check(MaxRows(count)) }

// checked returns t, with a check added to each job that reads it.
func (t *Table) checked(place job.Place, level build.Level, rules []Rule) *Table {
	return t.then(place, func(c *job.Compilation, rows sql.Relation) (sql.Relation, error) {
		checker, err := checkerOf(c, rows, rules)
		if err != nil {
			return rows, err
		}
		rows, roots := checker.Roots(level, settler(c, place))
		return rows, c.Assert(roots...)
	})
}

func settler(c *job.Compilation, place job.Place) func(operators.Node) operators.Node {
	return func(n operators.Node) operators.Node { return c.Settle(n, place) }
}

func checkerOf(c *job.Compilation, rows sql.Relation, rules []Rule) (*build.Checker, error) {
	if len(rules) == 0 {
		return nil, errors.New("a check needs at least one rule")
	}
	binder, err := c.Binder(nil)
	if err != nil {
		return nil, err
	}
	checker := build.NewChecker(c.Context(), binder, rows)
	for _, rule := range rules {
		if rule.add == nil {
			return nil, errors.New("a rule is missing: make one with a function such as Holds")
		}
		err := rule.add(checking{checker, c, rows, rule.place})
		if err != nil {
			return nil, rule.place.Wrap(err)
		}
	}
	return checker, nil
}
