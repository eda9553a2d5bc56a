package sql

import (
	"slices"
	"strconv"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/operators"
)

// record binds an argument that may be a whole row, as a struct: ROW(…), a table's name, or name.*.
func (s *scope) record(e *syntax.Expr) operators.Expr {
	switch {
	case e.Kind == syntax.Row && len(e.Args) > 0:
		var args []operators.Expr
		for i, value := range s.rowValues(e) {
			args = append(args, text("f"+strconv.Itoa(i+1)), s.printedBySystem(e.At, value))
		}
		return s.apply(e.At, operators.MakeStruct, args...)
	case e.Kind == syntax.Star && len(e.Name) > 0, e.Kind == syntax.Name && s.lookUp(e).owner == nil:
		fields := s.tableNamed(e.Name)
		if len(fields) > 0 && !fields[0].isRow {
			return s.wholeRow(e, fields)
		}
	}
	return s.expr(e)
}

func (s *scope) structs(rows []*syntax.Expr) []operators.Expr {
	bound := make([]operators.Expr, len(rows))
	for i, row := range rows {
		bound[i] = s.record(row)
	}
	return bound
}

// rowValues binds the values of ROW(…), in which name.* stands for the columns of a table.
func (s *scope) rowValues(row *syntax.Expr) []operators.Expr {
	var values []operators.Expr
	for _, e := range row.Args {
		var fields []Field
		if e.Kind == syntax.Star && len(e.Name) > 0 {
			fields = s.tableNamed(e.Name)
		}
		if len(fields) == 0 {
			values = append(values, settled(s.record(e)))
		}
		for _, f := range fields {
			values = append(values, s.fieldOf(e, f))
		}
	}
	return values
}

// tableNamed returns the fields of the innermost table that has a name.
func (s *scope) tableNamed(name []compiler.Identifier) []Field {
	for owner := s; owner != nil; owner = owner.outer {
		if fields := owner.visible.inTable(name); len(fields) > 0 {
			return fields
		}
	}
	return nil
}

// fieldOf binds a field of the table that e names.
func (s *scope) fieldOf(e *syntax.Expr, f Field) operators.Expr {
	name := append(slices.Clip(e.Name), compiler.Identifier{Name: f.Name, Quoted: true})
	return s.expr(&syntax.Expr{Kind: syntax.Name, At: e.At, Name: name})
}

// wholeRow gives NULL, and not a struct of NULLs, where an outer join found no row of the table.
func (s *scope) wholeRow(e *syntax.Expr, fields []Field) operators.Expr {
	var args []operators.Expr
	for _, f := range fields {
		args = append(args, text(f.Name), s.printedBySystem(e.At, s.fieldOf(e, f)))
	}
	row := s.apply(e.At, operators.MakeStruct, args...)
	if !fields[0].padded {
		return row
	}
	witness := slices.IndexFunc(fields, func(f Field) bool { return f.nullOnlyIfPadded })
	if witness < 0 {
		return s.errorf(e.At, "the whole row of %q is %w in this outer join, since any of its columns may be NULL; "+
			"make the JSON in a subquery", dotted(e.Name), ErrUnsupported)
	}
	isMissing := s.apply(e.At, operators.IsNull, s.fieldOf(e, fields[witness]))
	return &operators.Case{Whens: []operators.When{{Condition: isMissing, Then: operators.NullOf(row.Type())}}, Else: row}
}

// markPadded notes that an outer join may give NULLs in place of a side's row. Every row of the side that the join
// keeps meets the condition.
func (f *fromClause) markPadded(side joinSide, condition operators.Expr) {
	if f.err != nil || side.node == nil {
		return
	}
	notNull := f.analysis.NotNull(side.node).Union(operators.RejectedNulls(condition).Mask())
	fields := side.fields()
	for i := range fields {
		fields[i].padded = true
		fields[i].nullOnlyIfPadded = fields[i].nullOnlyIfPadded || !isRemoved(fields[i]) && notNull.Has(fields[i].Column)
	}
}
