package delta

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/internal/storage/lake"
	"github.com/wayang/wayang/operators"
)

// structField is a column as a schema spells it.
type structField struct {
	Name     string                     `json:"name"`
	Type     dataType                   `json:"type"`
	Nullable bool                       `json:"nullable"`
	Metadata map[string]json.RawMessage `json:"metadata"`
}

// The keys of a column's metadata.
const (
	idKey           = "delta.columnMapping.id"
	physicalNameKey = "delta.columnMapping.physicalName"
	typeChangesKey  = "delta.typeChanges"
)

// dataType is the name of a primitive type, or a nested type.
type dataType struct {
	Name              string        `json:"type"`
	Fields            []structField `json:"fields,omitzero"`
	ElementType       *dataType     `json:"elementType,omitempty"`
	ContainsNull      *bool         `json:"containsNull,omitempty"`
	KeyType           *dataType     `json:"keyType,omitempty"`
	ValueType         *dataType     `json:"valueType,omitempty"`
	ValueContainsNull *bool         `json:"valueContainsNull,omitempty"`
}

// nestedType has the fields of dataType without its methods.
type nestedType dataType

var nestedKinds = map[string]operators.Kind{
	"struct": operators.KindStruct, "array": operators.KindList, "map": operators.KindMap,
}

func (t *dataType) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &t.Name)
	}
	if err := json.Unmarshal(data, (*nestedType)(t)); err != nil {
		return err
	}
	if t.Name == "array" && t.ElementType == nil || t.Name == "map" && (t.KeyType == nil || t.ValueType == nil) {
		return fmt.Errorf("a type %s lacks its parts", t.Name)
	}
	return nil
}

func (t dataType) MarshalJSON() ([]byte, error) {
	if _, nested := nestedKinds[t.Name]; nested {
		return json.Marshal(nestedType(t))
	}
	return json.Marshal(t.Name)
}

// parts returns a struct's members, a list's element, or a map's key and value. It leaves out members of the type
// void, as Spark does.
func (t dataType) parts() []structField {
	allowsNull := func(flag *bool) bool { return flag == nil || *flag }
	switch {
	case t.ElementType != nil:
		return []structField{{Name: "element", Type: *t.ElementType, Nullable: allowsNull(t.ContainsNull)}}
	case t.KeyType != nil && t.ValueType != nil:
		value := structField{Name: "value", Type: *t.ValueType, Nullable: allowsNull(t.ValueContainsNull)}
		return []structField{{Name: "key", Type: *t.KeyType}, value}
	default:
		return slices.DeleteFunc(slices.Clone(t.Fields), func(field structField) bool { return field.Type.Name == "void" })
	}
}

var primitiveTypes = map[string]operators.Type{
	"boolean": operators.Boolean, "short": operators.SmallInt, "integer": operators.Integer, "long": operators.BigInt,
	"float": operators.Real, "double": operators.Double, "string": operators.Text, "binary": operators.Bytes,
	"date": operators.Date, "timestamp": operators.TimestampTZ, "timestamp_ntz": operators.Timestamp,
}

func primitiveType(name string) operators.Type {
	t, known := primitiveTypes[name]
	if known {
		return t
	}
	var precision, scale int
	_, err := fmt.Sscanf(strings.ReplaceAll(name, " ", ""), "decimal(%d,%d)", &precision, &scale)
	switch {
	case err == nil && 0 <= scale && max(scale, 1) <= precision && precision <= operators.MaxPrecision:
		return operators.Decimal(precision, scale)
	case name == "byte":
		return operators.SmallInt
	case strings.HasPrefix(name, "varchar("), strings.HasPrefix(name, "char("):
		return operators.Text
	default:
		return operators.Unsupported(strings.ToUpper(name))
	}
}

// primitiveName returns the name of a type, or the empty text if Delta lacks it.
func primitiveName(t operators.Type) string {
	if t.Kind == operators.KindDecimal {
		return fmt.Sprintf("decimal(%d,%d)", t.Precision, t.Scale)
	}
	for name, known := range primitiveTypes {
		if known.Equal(t) {
			return name
		}
	}
	return ""
}

func (*table) StoredType(t operators.Type) (operators.Type, error) {
	switch {
	case t.Kind == operators.KindText:
		return operators.Text, nil
	case t.HasNanos(): // a value that has any is refused
		return t.InMicros(), nil
	case primitiveName(t) == "":
		return t, fmt.Errorf("a Delta table has no type for %s; cast it to TEXT", t)
	default:
		return t, nil
	}
}

// mapping is how a table's columns are found in its files.
type mapping string

const (
	unmapped mapping = "none"
	byName   mapping = "name"
	byID     mapping = "id"
)

func (s *state) mapping() mapping {
	mode := mapping(strings.ToLower(s.metadata.Configuration["delta.columnMapping.mode"]))
	supported := s.protocol.MinReaderVersion == 2 || slices.Contains(s.protocol.ReaderFeatures, columnMapping)
	if !supported || mode == "" {
		return unmapped
	}
	return mode
}

// unnumbered is the id of a part of a column that has none.
const unnumbered = math.MinInt32

// readSchema parses the table's schema, and returns its fields.
func (s *state) readSchema() ([]lake.Field, error) {
	if m := s.mapping(); m != unmapped && m != byName && m != byID {
		return nil, fmt.Errorf("the column mapping %q is not supported", m)
	}
	var root dataType
	if err := json.Unmarshal([]byte(s.metadata.SchemaString), &root); err != nil {
		return nil, fmt.Errorf("the log is corrupt: %w", err)
	}
	if root.Name != "struct" {
		return nil, errors.New("the log is corrupt: the schema is no struct")
	}
	s.schema = root.parts()
	return s.mapping().fields(root)
}

// fields returns the parts of a type.
func (m mapping) fields(t dataType) ([]lake.Field, error) {
	var fields []lake.Field
	for _, part := range t.parts() {
		field, err := m.field(part, t.Name == "struct")
		if err != nil {
			return nil, fmt.Errorf("column %q: %w", part.Name, err)
		}
		fields = append(fields, field)
	}
	return fields, nil
}

func (m mapping) field(part structField, isMember bool) (_ lake.Field, err error) {
	field := lake.Field{ID: unnumbered, Name: part.Name, NotNull: !part.Nullable, StoredNames: []string{m.storedName(part)}}
	if m != unmapped && isMember {
		if json.Unmarshal(part.Metadata[idKey], &field.ID) != nil || part.Metadata[physicalNameKey] == nil {
			return field, errors.New("the log is corrupt: it lacks its id or its physical name")
		}
	}
	kind, nested := nestedKinds[part.Type.Name]
	if !nested || len(part.Type.parts()) == 0 {
		field.Type = primitiveType(part.Type.Name)
		if part.Type.Name == "byte" {
			field.Length = 1
		}
		return field, nil
	}
	field.Children, err = m.fields(part.Type)
	if err == nil {
		field.Type = formats.NestedType(kind, field.Children)
	}
	return field, err
}

func (m mapping) storedName(part structField) string {
	name := part.Name
	if m != unmapped {
		_ = json.Unmarshal(part.Metadata[physicalNameKey], &name) // the element of a list has none
	}
	return name
}

// definition numbers the columns of a table that has no ids, and finds those that it is partitioned by.
func (t *table) definition(m mapping, fields []lake.Field, partitionColumns []string) (*lake.Definition, error) {
	if m == unmapped {
		for i := range fields {
			fields[i].ID = -1 - i
		}
	}
	partitioning, err := partitioningOf(fields, partitionColumns)
	return &lake.Definition{
		Fields: fields, MatchByName: m != byID, Partitioning: partitioning, OmitsPartitionColumns: true, DataFolder: t.root,
	}, err
}

// typeChange is an entry of a column's history of types.
type typeChange struct {
	FromType  string `json:"fromType"`
	ToType    string `json:"toType"`
	FieldPath string `json:"fieldPath,omitempty"`
}

func (f structField) typeChanges() (changes []typeChange) {
	_ = json.Unmarshal(f.Metadata[typeChangesKey], &changes) // each file's own types say how it is read
	return changes
}

// widenedFloats returns the stored names of the columns that were once of the type float. Statistics from that time
// have too few digits to enclose the wider values.
func (s *state) widenedFloats() (names []string) {
	for _, field := range s.schema {
		if slices.ContainsFunc(field.typeChanges(), func(change typeChange) bool { return change.FromType == "float" }) {
			names = append(names, s.mapping().storedName(field))
		}
	}
	return names
}
