package job

import (
	"errors"
	"fmt"
	"slices"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/internal/storage/files"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// storedScales are the scales that a new column for exact NUMERICs may get, in a format or an engine that has one scale
// for a column. It gets the first that holds all of its values. The usual one has the places of a quotient that
// PostgreSQL once stored, such as 1 / 1.3.
var storedScales = []int{20, 28, 36, 10, 0}

// misfits holds, by column name, the NUMERICs that earlier attempts at a job could not store.
type misfits map[string][]string

// learn notes the value that an error names, and reports whether another attempt could do better.
func (m misfits) learn(err error) bool {
	inexact, ok := errors.AsType[*eval.InexactError](err)
	if !ok || slices.Contains(m[inexact.Column], inexact.Value) {
		return false
	}
	m[inexact.Column] = append(m[inexact.Column], inexact.Value)
	return true
}

// typeFor returns the first DECIMAL that holds the column's known values, if there is one.
func (m misfits) typeFor(column string) (operators.Type, bool) {
	for _, scale := range storedScales {
		changes := func(value string) bool {
			digits, err := scalar.ParseDecimal(value, operators.MaxPrecision, scale)
			return err != nil || scalar.NumberOf(digits, scale).Cmp(scalar.ReadNumber(value)) != 0
		}
		if !slices.ContainsFunc(m[column], changes) {
			return operators.Decimal(operators.MaxPrecision, scale), true
		}
	}
	return operators.Null, false
}

func hasNumeric(c operators.Column) bool { return c.Type.HasNumeric() }

func (c *Compilation) holdsNumerics(target *operators.Target) bool {
	if target.Platform == platforms.Go {
		return !files.IsParquet(target)
	}
	return slices.ContainsFunc(c.platforms, func(p platforms.Platform) bool {
		profile := p.Profile()
		return profile.Name == target.Platform && profile.Numerics
	})
}

// storedNumeric converts NUMERICs for a place that has no such type. A value that was rounded when it was computed
// becomes a DOUBLE. Any other keeps every digit: as a DECIMAL if one holds the whole column, and otherwise as TEXT.
func (c *Compilation) storedNumeric(column operators.Column, rounded bool, existing operators.Type) operators.Expr {
	switch t := column.Type; {
	case (existing.IsNumeric() || existing.IsPlainText()) && !t.IsNested():
		return &operators.Cast{Arg: column.Ref(), To: existing} // as an INSERT would
	case t.Kind == operators.KindNumeric && rounded:
		return &operators.Cast{Arg: column.Ref(), To: operators.Double}
	case t.Kind == operators.KindNumeric:
		decimal, ok := c.misfits.typeFor(column.Name)
		if !ok {
			platforms.Warn(c.ctx, fmt.Sprintf("no DECIMAL holds every value of the column %q, so it is written as TEXT; "+
				"cast it to choose another type", column.Name))
			return &operators.Cast{Arg: column.Ref(), To: operators.Text}
		}
		return exactly(operators.Exactly, column, decimal)
	case rounded && t.Equal(operators.List(operators.AnyDecimal)):
		return &operators.Cast{Arg: column.Ref(), To: operators.List(operators.Double)}
	default:
		return column.Ref() // which the target refuses by name
	}
}

// roundedColumns returns the columns at and under a node whose NUMERICs come from a division, an average or a float.
func roundedColumns(root operators.Node) operators.ColumnSet {
	rounded := operators.ColumnSet{}
	var isRounded func(e operators.Expr) bool
	isRounded = func(e operators.Expr) bool {
		if !e.Type().HasNumeric() {
			return e.Type().IsFloat()
		}
		switch e := e.(type) {
		case *operators.Ref:
			return rounded.Has(e.Column)
		case *operators.Subquery:
			return isRounded(e.Value)
		case *operators.Call:
			if e.Func == operators.Divide {
				return true
			}
		}
		return slices.ContainsFunc(e.Operands(), isRounded)
	}
	note := func(column operators.Column, f operators.Func, from ...operators.Expr) {
		if hasNumeric(column) && (f == operators.Avg || slices.ContainsFunc(from, isRounded)) {
			rounded.Add(column)
		}
	}
	for _, n := range operators.Walk(operators.Children, root) {
		switch n := n.(type) {
		case *operators.Scan, *operators.Values:
		case *operators.Project:
			for _, item := range n.Items {
				note(item.Column, "", item.Expr)
			}
		case *operators.Aggregate:
			for _, call := range n.Calls {
				note(call.Column, call.Func, call.Args...)
			}
		case *operators.GroupingSets:
			for _, key := range n.Keys {
				note(key.Out, "", key.In.Ref())
			}
			for _, call := range n.Calls {
				note(call.Column, call.Func, call.Args...)
			}
		case *operators.Window:
			for _, call := range n.Calls {
				note(call.Column, call.Func, call.Args...)
			}
		case *operators.Union:
			for _, branch := range n.Branches {
				for i, column := range branch.Cols {
					note(n.Cols[i], "", column.Ref())
				}
			}
		default: // the columns that a loop or an unnest makes may come from any before them
			if _, own := operators.Composition(n); len(rounded) > 0 {
				rounded.Add(own...)
			}
		}
	}
	return rounded
}
