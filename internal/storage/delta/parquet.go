package delta

import (
	"context"
	"errors"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/internal/storage/formats/parquet"
	"github.com/wayang/wayang/internal/storage/lake"
	"github.com/wayang/wayang/internal/storage/place"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// This file moves actions to and from the columns of a checkpoint. Their Go types give the schema.

func nameOf(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name
}

// isOptional reports whether a nil slice or map is written as NULL, and not as an empty one.
func isOptional(field reflect.StructField) bool {
	return strings.Contains(field.Tag.Get("json"), ",omit")
}

// columns returns the columns of a part, and the position of each among the fields of an action.
func (p part) columns() (columns []formats.Column, positions []int) {
	for field := range reflect.TypeFor[action]().Fields() {
		if slices.Contains(strings.Split(string(p), ","), nameOf(field)) {
			columns, positions = append(columns, columnOf(nameOf(field), field.Type)), append(positions, field.Index[0])
		}
	}
	return columns, positions
}

var leafTypes = map[reflect.Kind]operators.Type{
	reflect.String: operators.Text, reflect.Bool: operators.Boolean,
	reflect.Int32: operators.Integer, reflect.Int64: operators.BigInt,
}

func columnOf(name string, t reflect.Type) formats.Column {
	switch t.Kind() {
	case reflect.Pointer:
		return columnOf(name, t.Elem())
	case reflect.Slice:
		return nestedColumn(name, operators.KindList, columnOf("element", t.Elem()))
	case reflect.Map:
		return nestedColumn(name, operators.KindMap, columnOf("key", t.Key()), columnOf("value", t.Elem()))
	case reflect.Struct:
		var members []formats.Column
		for field := range t.Fields() {
			members = append(members, columnOf(nameOf(field), field.Type))
		}
		return structColumn(name, members...)
	default:
		return namedColumn(name, leafTypes[t.Kind()])
	}
}

// namedColumn returns a column that is found by its name.
func namedColumn(name string, t operators.Type) formats.Column {
	return formats.Column{ID: unnumbered, Name: name, Type: t, StoredNames: []string{name}}
}

func nestedColumn(name string, kind operators.Kind, children ...formats.Column) formats.Column {
	c := namedColumn(name, formats.NestedType(kind, children))
	c.Children = children
	return c
}

func structColumn(name string, members ...formats.Column) formats.Column {
	return nestedColumn(name, operators.KindStruct, members...)
}

func readParquet(ctx context.Context, file place.Place, wanted part) (actions []action, err error) {
	columns, positions := wanted.columns()
	err = lake.ReadFile(ctx, file, columns, func(batch *vector.Batch) error {
		actions = slices.Grow(actions, batch.Len)
		for i, v := range batch.Columns {
			for row := range batch.Len {
				if !v.IsNull(row) {
					actions = append(actions, action{})
					decode(reflect.ValueOf(&actions[len(actions)-1]).Elem().Field(positions[i]), v, row)
				}
			}
		}
		return nil
	})
	return actions, err
}

// decode sets a zero value to a row of a vector.
func decode(to reflect.Value, v *vector.Vector, row int) {
	if v.IsNull(row) {
		return
	}
	switch to.Kind() {
	case reflect.Pointer:
		to.Set(reflect.New(to.Type().Elem()))
		decode(to.Elem(), v, row)
	case reflect.Struct:
		for i := range to.NumField() {
			decode(to.Field(i), v.Children[i], row)
		}
	case reflect.Slice:
		first, count := int(v.Offsets[row]), int(v.Offsets[row+1]-v.Offsets[row])
		to.Set(reflect.MakeSlice(to.Type(), count, count))
		for i := range count {
			decode(to.Index(i), v.Children[0], first+i)
		}
	case reflect.Map:
		to.Set(reflect.MakeMap(to.Type()))
		for entry := int(v.Offsets[row]); entry < int(v.Offsets[row+1]); entry++ {
			key, value := reflect.New(to.Type().Key()).Elem(), reflect.New(to.Type().Elem()).Elem()
			decode(key, v.Children[0].Children[0], entry)
			decode(value, v.Children[0].Children[1], entry)
			to.SetMapIndex(key, value)
		}
	case reflect.String:
		to.SetString(string(v.Bytes(row)))
	case reflect.Bool:
		to.SetBool(v.Ints[row] != 0)
	default:
		to.SetInt(v.Ints[row])
	}
}

func writeParquet(w io.Writer, actions []action) error {
	columns, positions := writtenPart.columns()
	encoder, err := parquet.NewEncoder(w, columns, "snappy")
	if err != nil {
		return err
	}
	batch := &vector.Batch{}
	for _, column := range columns {
		batch.Columns = append(batch.Columns, vector.New(column.Type))
	}
	for rows := range slices.Chunk(actions, vector.BatchRows) {
		batch.Reset()
		batch.Len = len(rows)
		for _, a := range rows {
			for i, v := range batch.Columns {
				encode(v, reflect.ValueOf(a).Field(positions[i]), false)
			}
		}
		if err := encoder.Encode(batch); err != nil {
			return errors.Join(err, encoder.Close())
		}
	}
	return encoder.Close()
}

// encode appends a value to a vector.
func encode(v *vector.Vector, from reflect.Value, optional bool) {
	kind := from.Kind()
	if (kind == reflect.Pointer || optional) && from.IsZero() {
		v.AppendNull()
		return
	}
	switch kind {
	case reflect.Pointer:
		encode(v, from.Elem(), false)
	case reflect.Struct:
		for i, member := range v.Children {
			encode(member, from.Field(i), isOptional(from.Type().Field(i)))
		}
		v.Advance(1)
	case reflect.Slice:
		for i := range from.Len() {
			encode(v.Children[0], from.Index(i), false)
		}
		v.EndValue()
	case reflect.Map:
		entries := v.Children[0]
		for key, value := range from.Seq2() {
			encode(entries.Children[0], key, false)
			encode(entries.Children[1], value, false)
			entries.Advance(1)
		}
		v.EndValue()
	case reflect.String:
		v.AppendText(from.String())
	case reflect.Bool:
		v.AppendValue(from.Bool())
	default:
		v.AppendInt(from.Int())
	}
}
