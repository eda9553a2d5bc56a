package parquet

import (
	"errors"
	"fmt"
	"slices"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/operators"
)

// leafWriter is a primitive column of a file that is being written.
type leafWriter struct {
	column   int      // among the fields
	names    []string // the path in the schema
	steps    []step   // from the column's vector down to the leaf's
	levels            // of the leaf
	physical format.Type
	width    int  // of texts or bytes that are stored without a length; otherwise zero
	oneByte  bool // its integers must fit one

	pages []byte                // its chunk of the current row group
	meta  format.ColumnMetaData // with offsets from the start of pages
}

// step is a vector on the way to a leaf.
type step struct {
	levels
	required bool
	child    int // the one to go on to
}

type schemaWriter struct {
	elements []format.SchemaElement
	leaves   []*leafWriter
}

func writeSchema(fields []formats.Column) ([]format.SchemaElement, []*leafWriter, error) {
	w := schemaWriter{elements: []format.SchemaElement{{Name: "schema", NumChildren: thrift.New(int32(len(fields)))}}}
	if err := checkMembers(fields); err != nil {
		return nil, nil, err
	}
	for i, field := range fields {
		if err := w.field(field, leafWriter{column: i}); err != nil {
			return nil, nil, fmt.Errorf("column %q: %w", field.Name, err)
		}
	}
	return w.elements, w.leaves, nil
}

func checkMembers(fields []formats.Column) error {
	if len(fields) == 0 {
		return errors.New("a Parquet file or struct needs at least one column")
	}
	seen := map[string]bool{}
	for _, field := range fields {
		if seen[field.Name] {
			return fmt.Errorf("two columns are named %q; rename one", field.Name)
		}
		seen[field.Name] = true
	}
	return nil
}

// field adds the elements of a field, given the way to it.
func (w *schemaWriter) field(field formats.Column, way leafWriter) error {
	if len(way.names) >= maxDepth-1 {
		return fmt.Errorf("it is nested more than %d deep", maxDepth)
	}
	e := format.SchemaElement{Name: field.StoredName(), RepetitionType: thrift.New(format.Required)}
	e.FieldID = int32(max(field.ID, 0))
	if !field.NotNull {
		e.RepetitionType.V, way.levels = format.Optional, way.optional()
	}
	way.names = append(slices.Clip(way.names), e.Name)
	way.steps = append(slices.Clip(way.steps), step{levels: way.levels, required: field.NotNull})
	switch t := field.Type; t.Kind {
	case operators.KindStruct:
		e.NumChildren.Set(int32(len(t.Members())))
		w.elements = append(w.elements, e)
		return w.members(field.Children, way)
	case operators.KindList:
		annotate(&e, &format.ListType{}, deprecated.List)
		element := field.Children[0]
		element.StoredNames = []string{"element"}
		return w.field(element, w.repeated(e, "list", 1, way))
	case operators.KindMap:
		annotate(&e, &format.MapType{}, deprecated.Map)
		entry := slices.Clone(field.Children)
		entry[0].Name, entry[0].StoredNames, entry[0].NotNull = "key", nil, true
		entry[1].Name, entry[1].StoredNames = "value", nil
		way = w.repeated(e, "key_value", len(entry), way)
		way.steps = append(way.steps, step{levels: way.levels, required: true})
		return w.members(entry, way)
	default:
		err := describeType(&e, t)
		way.width, way.oneByte = describeWidth(&e, &field), isOneByte(&field)
		way.physical = e.Type.V
		w.elements, w.leaves = append(w.elements, e), append(w.leaves, &way)
		return err
	}
}

func (w *schemaWriter) members(members []formats.Column, way leafWriter) error {
	if err := checkMembers(members); err != nil {
		return err
	}
	for i, member := range members {
		way.steps = slices.Clone(way.steps)
		way.steps[len(way.steps)-1].child = i
		if err := w.field(member, way); err != nil {
			return err
		}
	}
	return nil
}

// repeated adds a list or map and the repeated group inside it, and returns the way into that.
func (w *schemaWriter) repeated(outer format.SchemaElement, name string, children int, way leafWriter) leafWriter {
	outer.NumChildren.Set(1)
	w.elements = append(w.elements, outer, format.SchemaElement{
		Name: name, RepetitionType: thrift.New(format.Repeated), NumChildren: thrift.New(int32(children)),
	})
	way.names, way.levels = append(way.names, name), way.element()
	return way
}

// annotate gives an element its logical type, and the converted type that older readers look for.
func annotate(e *format.SchemaElement, logical format.LogicalTypeValue, converted deprecated.ConvertedType) {
	e.LogicalType.Value = logical
	e.ConvertedType.Set(converted)
}

var physicalTypes = map[operators.Kind]format.Type{
	operators.KindNull: format.Int32, operators.KindBoolean: format.Boolean,
	operators.KindSmallInt: format.Int32, operators.KindInteger: format.Int32, operators.KindBigInt: format.Int64,
	operators.KindDecimal: format.FixedLenByteArray, operators.KindInterval: format.FixedLenByteArray,
	operators.KindReal: format.Float, operators.KindDouble: format.Double,
	operators.KindText: format.ByteArray, operators.KindBytes: format.ByteArray,
	operators.KindDate: format.Int32, operators.KindTime: format.Int64,
	operators.KindTimestamp: format.Int64, operators.KindTimestampTZ: format.Int64,
	operators.KindNanoTimestamp: format.Int64, operators.KindNanoTimestampTZ: format.Int64,
}

func describeType(e *format.SchemaElement, t operators.Type) error {
	physical, ok := physicalTypes[t.Kind]
	if !ok {
		return fmt.Errorf("the type %s cannot be written to Parquet", t)
	}
	e.Type.Set(physical)
	micros := format.TimeUnit{Value: &format.MicroSeconds{}}
	switch t.Kind {
	case operators.KindNull:
		e.LogicalType.Value = &format.NullType{}
	case operators.KindSmallInt:
		annotate(e, &format.IntType{BitWidth: 16, IsSigned: true}, deprecated.Int16)
	case operators.KindDecimal:
		describeDecimal(e, int32(t.Precision), int32(t.Scale))
	case operators.KindText:
		if t.IsJSON() {
			annotate(e, &format.JsonType{}, deprecated.Json)
		} else {
			annotate(e, &format.StringType{}, deprecated.UTF8)
		}
	case operators.KindDate:
		annotate(e, &format.DateType{}, deprecated.Date)
	case operators.KindTime:
		annotate(e, &format.TimeType{Unit: micros}, deprecated.TimeMicros)
	case operators.KindTimestamp, operators.KindTimestampTZ:
		zoned := t.Kind == operators.KindTimestampTZ
		annotate(e, &format.TimestampType{IsAdjustedToUTC: zoned, Unit: micros}, deprecated.TimestampMicros)
	case operators.KindNanoTimestamp, operators.KindNanoTimestampTZ: // no converted type has this unit
		nanos := format.TimeUnit{Value: &format.NanoSeconds{}}
		e.LogicalType.Value = &format.TimestampType{IsAdjustedToUTC: t.HasZone(), Unit: nanos}
	case operators.KindInterval:
		annotate(e, nil, deprecated.Interval)
		e.TypeLength.Set(intervalBytes)
	}
	return nil
}

func describeDecimal(e *format.SchemaElement, precision, scale int32) {
	annotate(e, &format.DecimalType{Precision: precision, Scale: scale}, deprecated.Decimal)
	e.Precision.Set(precision)
	e.Scale.Set(scale)
	switch {
	case precision <= 9:
		e.Type.Set(format.Int32)
	case precision <= 18:
		e.Type.Set(format.Int64)
	default:
		e.TypeLength.Set(decimalBytes)
	}
}
