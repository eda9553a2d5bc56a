package wayang

import (
	"errors"
	"fmt"
	"time"

	"github.com/wayang/wayang/compiler/build"
	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/internal/compute/govalue"
	"github.com/wayang/wayang/internal/job"
	"github.com/wayang/wayang/operators"
)

// Rule is something that must be true of a table's rows. [Table.Check], [Table.Warn] and [Table.Divert] take rules.
type Rule struct {
	place job.Place
	add   func(checking) error
}

// checking is what a rule is added to.
type checking struct {
	*build.Checker
	compilation *job.Compilation
	rows        sql.Relation
	place       job.Place
}

func (c checking) columns(rows sql.Relation, list string) ([]operators.Column, error) {
	if list == "" {
		return nil, errors.New("the list of columns is empty")
	}
	return columnsOf(c.compilation, rows, c.place.Source(list))
}

func (c checking) column(rows sql.Relation, name string) (operators.Column, error) {
	columns, err := c.columns(rows, name)
	if err != nil {
		return operators.Column{}, err
	}
	if len(columns) != 1 {
		return operators.Column{}, fmt.Errorf("expected one column, not %q", name)
	}
	return columns[0], nil
}

// Holds is the rule that a condition is true for every row. NULL is not true.
func Holds(condition string, args ...any) Rule {
	return Rule{job.Caller(), func(c checking) error {
		binder, err := binderFor(c.compilation, args)
		if err != nil {
			return err
		}
		return c.Holds(c.place.Position(), binder, c.place.Source(condition))
	}}
}

// NotNull is the rule that no column of a list such as "id, placed" holds a NULL.
func NotNull(columns string) Rule {
	return Rule{job.Caller(), func(c checking) error {
		listed, err := c.columns(c.rows, columns)
		if err != nil {
			return err
		}
		for _, column := range listed {
			c.NotNull(c.place.Position(), column)
		}
		return nil
	}}
}

// Unique is the rule that no two rows are equal in all the columns of a list. NULLs count as equal.
func Unique(columns string) Rule {
	return Rule{job.Caller(), func(c checking) error {
		key, err := c.columns(c.rows, columns)
		if err != nil {
			return err
		}
		c.Unique(c.place.Position(), key)
		return nil
	}}
}

// Accepted is the rule that a column holds only NULL and the given values.
func Accepted(column string, values ...any) Rule {
	return Rule{job.Caller(), func(c checking) error {
		checked, err := c.column(c.rows, column)
		if err != nil {
			return err
		}
		literals := make([]*operators.Literal, len(values))
		for i, value := range values {
			literals[i], err = govalue.Literal(value)
			if err != nil {
				return err
			}
		}
		return c.Accepted(c.place.Position(), checked, literals)
	}}
}

// References is the rule that each value of a column, other than NULL, is also in the column key of another table.
func References(column string, other *Table, key string) Rule {
	recipe := other.read()
	return Rule{job.Caller(), func(c checking) error {
		checked, err := c.column(c.rows, column)
		if err != nil {
			return err
		}
		otherRows, err := c.compilation.Relation(recipe)
		if err != nil {
			return err
		}
		referenced, err := c.column(otherRows, key)
		if err != nil {
			return err
		}
		return c.References(c.place.Position(), checked, otherRows, referenced, "the other table's "+referenced.Name)
	}}
}

// Fresh is the rule that the latest date or timestamp in a column is no older than age. A table without rows is not
// fresh.
func Fresh(column string, age time.Duration) Rule {
	return Rule{job.Caller(), func(c checking) error {
		checked, err := c.column(c.rows, column)
		if err != nil {
			return err
		}
		return c.Fresh(c.place.Position(), checked, operators.Span{Micros: age.Microseconds()})
	}}
}

// MinRows is the rule that there are at least count rows.
func MinRows(count int) Rule {
	return Rule{job.Caller(), func(c checking) error {
		c.MinRows(c.place.Position(), int64(count))
		return checkCount(count)
	}}
}

// MaxRows is the rule that there are at most count rows.
func MaxRows(count int) Rule {
	return Rule{job.Caller(), func(c checking) error {
		c.MaxRows(c.place.Position(), int64(count))
		return checkCount(count)
	}}
}
