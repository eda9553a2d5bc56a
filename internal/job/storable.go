package job

import (
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// withStorableTypes converts the columns that a job writes to a place that lacks their types, or that would convert
// them in another time zone than the job's.
func (c *Compilation) withStorableTypes(roots []operators.Node) ([]operators.Node, error) {
	roots = slices.Clone(roots)
	for i, root := range roots {
		write, ok := root.(*operators.Write)
		if !ok {
			continue
		}
		converted, err := c.storable(write)
		if err != nil {
			return nil, err
		}
		roots[i] = converted
	}
	return roots, nil
}

func (c *Compilation) storable(write *operators.Write) (*operators.Write, error) {
	inDatabase := write.Target.Platform != platforms.Go
	hasNanos := func(column operators.Column) bool { return column.Type.HasNanos() }
	convertsNumerics := slices.ContainsFunc(write.Cols, hasNumeric) && !c.holdsNumerics(write.Target)
	convertsTimes := inDatabase && (c.env.TimeZone != "" || slices.ContainsFunc(write.Cols, hasNanos))
	exact := c.writesExactly(write.Target)
	if !convertsNumerics && !convertsTimes && !exact {
		return write, nil
	}
	var fields []operators.Field
	if inDatabase && write.Target.Mode != operators.Create {
		table, err := c.targetTable(write.Target)
		if err != nil {
			return nil, err
		}
		fields = typedFields(table)
	}
	rounded := roundedColumns(write.Input)
	converted := *write
	converted.Cols = slices.Clone(write.Cols)
	var items []operators.Item
	for i, column := range write.Cols {
		existing, _ := lo.Find(fields, func(f operators.Field) bool { return strings.EqualFold(f.Name, column.Name) })
		var stored operators.Expr = column.Ref()
		switch {
		case exact && existing.Type.Kind != operators.KindNull && !hasNanos(column):
			var err error
			stored, err = c.storedExactly(column, rounded.Has(column), existing)
			if err != nil {
				return nil, fmt.Errorf("cannot write %s: the column %q: %w", write.Target, existing.Name, err)
			}
		case convertsNumerics && hasNumeric(column):
			stored = c.storedNumeric(column, rounded.Has(column), existing.Type)
		case convertsTimes:
			stored = c.storedTime(write.Target, column, existing.Type)
		}
		if _, unchanged := stored.(*operators.Ref); !unchanged {
			item := operators.NewItem(column.Name, stored)
			items, converted.Cols[i] = append(items, item), item.Column
		}
	}
	if len(items) > 0 {
		converted.Input = operators.Extend(write.Input, items...)
	}
	return &converted, nil
}

// typedFields returns the fields that convert what is written to them. The table may be nil.
func typedFields(table *operators.Table) []operators.Field {
	if table == nil {
		return nil
	}
	loose, ok := table.Handle.(operators.LooselyTyped)
	if !ok {
		return table.Fields
	}
	return lo.Reject(table.Fields, func(_ operators.Field, field int) bool { return loose.IsLoose(field) })
}

// exactly calls a function that converts a column's values, or fails with the column's name if one would change.
func exactly(convert operators.Func, column operators.Column, to operators.Type) operators.Expr {
	name := &operators.Literal{Of: operators.Text, Value: column.Name}
	return &operators.Call{Func: convert, Args: []operators.Expr{column.Ref(), name}, Result: to}
}

// storedTime converts a value for a database's column, whose type is NULL if the column is new.
func (c *Compilation) storedTime(
	target *operators.Target, column operators.Column, existing operators.Type,
) operators.Expr {
	var value operators.Expr = column.Ref()
	switch t := column.Type; {
	case !t.HasNanos(), existing.Equal(t):
	case existing.HasNanos(), existing.IsPlainText(), existing.Kind == operators.KindDate:
		return &operators.Cast{Arg: value, To: existing}
	case existing.Kind != operators.KindNull || !c.creates(target, t):
		value = exactly(operators.ExactMicros, column, t.InMicros())
	}
	isLocal := func(t operators.Type) bool {
		return t.IsTime() && !t.HasZone() || t.IsPlainText() || t.Kind == operators.KindTime
	}
	from := value.Type()
	dependsOnZone := from.HasZone() && isLocal(existing) || isLocal(from) && existing.HasZone()
	if c.env.TimeZone == "" || !dependsOnZone {
		return value
	}
	cast, err := operators.NewCast(value, existing, false)
	if err != nil {
		return value // which the database refuses
	}
	return cast
}

// creates reports whether a target's platform can give a new table a column of a type.
func (c *Compilation) creates(target *operators.Target, t operators.Type) bool {
	probe := &operators.Values{Cols: []operators.Column{operators.NewColumn("value", t)}, Rows: [][]operators.Value{{nil}}}
	return slices.ContainsFunc(c.platforms, func(p platforms.Platform) bool {
		return p.Profile().Name == target.Platform && p.Accepts(probe) == nil
	})
}
