package formats

import "github.com/wayang/wayang/operators"

// Column is a column of a table that keeps its schema outside its files, or a part of a nested one. It keeps its id
// when it is renamed or moved.
type Column struct {
	// ID is unique in the table. A negative id is known to no file.
	ID      int
	Name    string
	Type    operators.Type
	NotNull bool
	// Length is that of every value of a BYTES column, or zero if they vary. It is 1 for a SMALLINT of one byte.
	Length int
	// Children has a struct's members, a list's element, or a map's key and value.
	Children []Column
	// StoredNames are the names that the column has in files without ids. New files get the first, or else Name.
	StoredNames []string
	// Default is the value in files that lack the column, and WriteDefault the value of new rows that lack it.
	Default, WriteDefault operators.Value
}

// Field returns the column as a query sees it.
func (c *Column) Field() operators.Field {
	return operators.Field{Name: c.Name, Type: c.Type, NotNull: c.NotNull}
}

// StoredName returns the column's name in new files.
func (c *Column) StoredName() string {
	if len(c.StoredNames) > 0 {
		return c.StoredNames[0]
	}
	return c.Name
}

// FieldsOf returns [Column.Field] of each column.
func FieldsOf(columns []Column) []operators.Field {
	fields := make([]operators.Field, len(columns))
	for i := range columns {
		fields[i] = columns[i].Field()
	}
	return fields
}

// NestedType returns the type of a struct, list or map that has the given children. If one of those is not
// supported, neither is the type.
func NestedType(kind operators.Kind, children []Column) operators.Type {
	var t operators.Type
	switch kind {
	case operators.KindList:
		t = operators.List(children[0].Type)
	case operators.KindMap:
		t = operators.Map(children[0].Type, children[1].Type)
	default:
		members := FieldsOf(children)
		for i := range members {
			members[i].NotNull = false // the members of a NULL struct are NULL
		}
		t = operators.Struct(members...)
	}
	if len(children) == 0 || t.Contains(func(t operators.Type) bool { return t.Kind == operators.KindUnsupported }) {
		return operators.Unsupported(t.String())
	}
	return t
}

// ColumnOf returns a column without ids. Of its parts, only the keys of maps cannot be NULL.
func ColumnOf(field operators.Field) Column {
	c := Column{Name: field.Name, Type: field.Type, NotNull: field.NotNull}
	members := field.Type.Members()
	if field.Type.Kind == operators.KindMap {
		members = field.Type.Element().Members()
	}
	for i, member := range members {
		member.NotNull = field.Type.Kind == operators.KindMap && i == 0
		c.Children = append(c.Children, ColumnOf(member))
	}
	return c
}

// ColumnsOf returns [ColumnOf] each field.
func ColumnsOf(fields []operators.Field) []Column {
	columns := make([]Column, len(fields))
	for i, field := range fields {
		columns[i] = ColumnOf(field)
	}
	return columns
}
