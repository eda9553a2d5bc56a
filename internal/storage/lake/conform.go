package lake

import (
	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/internal/storage/table"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// conversion gives values the type of a table's field. Its result is valid until the next call.
type conversion func(given *vector.Vector) (*vector.Vector, error)

// conformer puts columns, or the members of a struct, in the order and the types of a table's fields.
type conformer struct {
	fields      []Field
	source      []int // for each field, its position among the given columns, or -1
	conversions []conversion
}

func newConformer(fields []Field, given []operators.Field) (*conformer, error) {
	c := &conformer{fields: fields, source: make([]int, len(fields)), conversions: make([]conversion, len(fields))}
	names := make([]operators.Field, len(fields))
	for i := range fields {
		names[i].Name, c.source[i] = fields[i].Name, -1
	}
	for source, g := range given {
		at := formats.FieldNamed(names, g.Name)
		if at < 0 {
			continue
		}
		convert, err := newConversion(&fields[at], g.Type)
		if err != nil {
			return nil, err
		}
		c.source[at], c.conversions[at] = source, convert
	}
	return c, nil
}

// conform returns a vector of n values for each field.
func (c *conformer) conform(given []*vector.Vector, n int) (columns []*vector.Vector, err error) {
	columns = make([]*vector.Vector, len(c.fields))
	for i, field := range c.fields {
		if c.source[i] < 0 {
			columns[i] = table.Repeat(field.Type, field.WriteDefault, n)
			continue
		}
		columns[i], err = c.conversions[i](given[c.source[i]])
		if err != nil {
			return nil, err
		}
	}
	return columns, nil
}

func newConversion(field *Field, from operators.Type) (conversion, error) {
	to := field.Type
	switch {
	case from.Equal(to):
		return func(given *vector.Vector) (*vector.Vector, error) { return given, nil }, nil
	case from.Kind == operators.KindNull, from.Kind == operators.KindText && to.Kind != operators.KindText:
		return onlyNulls(field), nil
	case to.IsNested():
		return nestedConversion(field, from)
	}
	cast, err := table.NewCast(field.Name, from, to)
	if err != nil {
		return nil, mismatchError(field.Name, to, from)
	}
	return func(given *vector.Vector) (*vector.Vector, error) {
		converted, err := cast.Apply(given)
		if err != nil {
			return nil, err
		}
		relabeled := *converted
		relabeled.Type = to
		return &relabeled, nil
	}, nil
}

func onlyNulls(field *Field) conversion {
	return func(given *vector.Vector) (*vector.Vector, error) {
		for row := range given.Len {
			if given.Type.Kind != operators.KindNull && !given.IsNull(row) {
				return nil, mismatchError(field.Name, field.Type, given.Type)
			}
		}
		return table.Repeat(field.Type, nil, given.Len), nil
	}
}

func nestedConversion(field *Field, from operators.Type) (conversion, error) {
	parts := field.Children
	if field.Type.Kind == operators.KindMap { // which is held as a list of structs
		parts = []Field{{Type: field.Type.Element(), Children: []Field{parts[0], parts[1]}}}
		parts[0].Children[0].Name, parts[0].Children[1].Name = "key", "value"
	}
	if field.Type.Kind != operators.KindStruct {
		parts = []Field{parts[0]}
		parts[0].Name = from.Members()[0].Name
	}
	members, err := newConformer(parts, from.Members())
	if err != nil {
		return nil, err
	}
	return func(given *vector.Vector) (_ *vector.Vector, err error) {
		converted := *given
		converted.Type = field.Type
		converted.Children, err = members.conform(given.Children, given.Children[0].Len)
		return &converted, err
	}, nil
}
