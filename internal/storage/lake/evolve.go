package lake

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/internal/storage/table"
	"github.com/wayang/wayang/operators"
)

// evolution finds the fields that a table must have to take a write's rows.
type evolution struct {
	table     Table
	operation Operation
	// frozen has the ids of the fields whose types stay, since partition values depend on them.
	frozen map[int]bool
}

// evolve returns the fields that follow those of base, which is nil for a new table.
func evolve(t Table, base *Snapshot, operation Operation, given []operators.Field) ([]Field, error) {
	e := evolution{t, operation, map[int]bool{}}
	var existing []Field
	if base != nil {
		existing = base.Fields
		for _, by := range base.Partitioning.Fields {
			e.frozen[by.Source] = true
		}
	}
	fields, err := e.members(existing, formats.ColumnsOf(given))
	if err != nil && base != nil {
		return nil, fmt.Errorf("%w; the table has (%s), and the rows have (%s)",
			err, table.Describe(formats.FieldsOf(existing)), table.Describe(given))
	}
	return fields, err
}

// members evolves the columns of a table, or the members of a struct.
func (e evolution) members(existing, given []Field) ([]Field, error) {
	if err := checkNames(given); err != nil {
		return nil, err
	}
	existingFields := formats.FieldsOf(existing)
	evolved, matched := slices.Clone(existing), make([]bool, len(existing))
	var inGivenOrder []Field
	for _, g := range given {
		at := formats.FieldNamed(existingFields, g.Name)
		if at < 0 {
			field, err := e.newField(g)
			if err != nil {
				return nil, err
			}
			evolved, inGivenOrder = append(evolved, field), append(inGivenOrder, field)
			continue
		}
		field, err := e.field(existing[at], g)
		if err != nil {
			return nil, err
		}
		evolved[at], matched[at], inGivenOrder = field, true, append(inGivenOrder, field)
	}
	if e.operation == Overwrite {
		return inGivenOrder, nil
	}
	for i := range existing {
		if !matched[i] && !e.mayLack(&existing[i], len(evolved) > len(existing)) {
			return nil, fmt.Errorf("the rows lack the column %q", existing[i].Name)
		}
	}
	return evolved, nil
}

// mayLack reports whether new rows can do without a field. An upsert would erase its values. And if the rows bring a
// new column too, the two are more likely one that was renamed.
func (e evolution) mayLack(field *Field, bringsColumns bool) bool {
	if field.Type.Kind == operators.KindNull {
		return true
	}
	return e.operation != Upsert && !bringsColumns && (!field.NotNull || field.WriteDefault != nil)
}

func checkNames(fields []Field) error {
	if len(fields) == 0 {
		return errors.New("a table or a struct needs at least one column")
	}
	seen := map[string]bool{}
	for _, field := range fields {
		if seen[strings.ToLower(field.Name)] {
			return fmt.Errorf("two columns are named %q; rename one", field.Name)
		}
		seen[strings.ToLower(field.Name)] = true
	}
	return nil
}

// newField returns a nullable field for some values, since later rows may lack what these have.
func (e evolution) newField(given Field) (_ Field, err error) {
	field := Field{Name: given.Name, Type: given.Type}
	if given.Type.Kind == operators.KindNull {
		field.Type = operators.Text
	}
	if !given.Type.IsNested() {
		field.Type, err = e.table.StoredType(field.Type)
		if err != nil {
			return Field{}, fmt.Errorf("column %q: %w", given.Name, err)
		}
		return field, nil
	}
	field.Children, err = e.members(nil, given.Children)
	if err != nil {
		return Field{}, fmt.Errorf("column %q: %w", given.Name, err)
	}
	if given.Type.Kind == operators.KindMap {
		field.Children[0].NotNull = true
	}
	field.Type = formats.NestedType(given.Type.Kind, field.Children)
	return field, nil
}

// field evolves one field that the table has.
func (e evolution) field(field, given Field) (Field, error) {
	from, to := given.Type, field.Type
	switch {
	case from.Kind == operators.KindNull:
		return field, nil
	case from.IsNested() && from.Kind == to.Kind:
		return e.nested(field, given)
	case from.IsNested():
		return e.mismatch(field, given)
	}
	stored, err := e.table.StoredType(from)
	if err == nil && widens(to, stored) && !e.frozen[field.ID] {
		field.Type, field.Length = stored, 0
		return field, nil
	}
	holdsAll := err == nil && (stored.Equal(to) || widens(stored, to))
	keepsType := e.operation != Overwrite || e.frozen[field.ID]
	if holdsAll || keepsType && mayHold(to, from) {
		return field, nil
	}
	return e.mismatch(field, given)
}

func (e evolution) mismatch(field, given Field) (Field, error) {
	if e.operation == Overwrite {
		return e.newField(given)
	}
	return Field{}, mismatchError(field.Name, field.Type, given.Type)
}

func mismatchError(column string, inTable, inRows operators.Type) error {
	return fmt.Errorf("the column %q is %s in the table, but %s in the rows", column, inTable, inRows)
}

func (e evolution) nested(field, given Field) (_ Field, err error) {
	if field.Type.Kind == operators.KindStruct {
		field.Children, err = e.members(field.Children, given.Children)
	} else {
		field.Children = slices.Clone(field.Children)
		for i := 0; i < len(field.Children) && err == nil; i++ {
			field.Children[i], err = e.field(field.Children[i], given.Children[i])
		}
	}
	if err != nil {
		return Field{}, fmt.Errorf("column %q: %w", field.Name, err)
	}
	field.Type = formats.NestedType(field.Type.Kind, field.Children)
	return field, nil
}

// widens reports whether both formats let a column change from one type to another.
func widens(from, to operators.Type) bool {
	if from.Kind == operators.KindDecimal {
		return from.Alike(to) && from.Precision < to.Precision
	}
	return from.Kind < to.Kind && (from.IsInteger() && to.IsInteger() || from.IsFloat() && to.IsFloat())
}

// mayHold reports whether a column takes those values of a type that fit it exactly. Of text, that may be only NULL,
// which is all that an empty column of a CSV file has.
func mayHold(column, values operators.Type) bool {
	isText := values.Kind == operators.KindText && column.Kind != operators.KindUnsupported
	return isText || table.Converts(values, column) || values.IsTime() && column.IsTime()
}
