package iceberg

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/internal/storage/lake"
	"github.com/wayang/wayang/operators"
)

type schema struct {
	Type          string   `json:"type"` // always struct
	ID            int      `json:"schema-id"`
	IdentifierIDs []int    `json:"identifier-field-ids,omitempty"`
	Members       []member `json:"fields"`
}

// member is a column, a member of a struct, the element of a list, or the key or value of a map.
type member struct {
	ID             int             `json:"id"`
	Name           string          `json:"name"`
	Required       bool            `json:"required"`
	Type           dataType        `json:"type"`
	Doc            string          `json:"doc,omitempty"`
	InitialDefault json.RawMessage `json:"initial-default,omitempty"`
	WriteDefault   json.RawMessage `json:"write-default,omitempty"`
}

type dataType struct {
	Name    string   // such as long, decimal(9,2) or list
	Members []member // of a nested type
}

// The names of the nested types.
const (
	structType = "struct"
	listType   = "list"
	mapType    = "map"
)

var nestedKinds = map[string]operators.Kind{
	structType: operators.KindStruct, listType: operators.KindList, mapType: operators.KindMap,
}

// UnmarshalJSON implements [json.Unmarshaler].
func (t *dataType) UnmarshalJSON(text []byte) error {
	if text[0] == '"' {
		err := json.Unmarshal(text, &t.Name)
		if _, isNested := nestedKinds[t.Name]; isNested {
			return fmt.Errorf("a %s has no members", t.Name)
		}
		return err
	}
	var nested struct {
		Type            string   `json:"type"`
		Fields          []member `json:"fields"`
		ElementID       int      `json:"element-id"`
		Element         dataType `json:"element"`
		ElementRequired bool     `json:"element-required"`
		KeyID           int      `json:"key-id"`
		Key             dataType `json:"key"`
		ValueID         int      `json:"value-id"`
		Value           dataType `json:"value"`
		ValueRequired   bool     `json:"value-required"`
	}
	err := json.Unmarshal(text, &nested)
	t.Name, t.Members = nested.Type, nested.Fields
	switch t.Name {
	case listType:
		t.Members = []member{
			{ID: nested.ElementID, Name: "element", Required: nested.ElementRequired, Type: nested.Element},
		}
	case mapType:
		t.Members = []member{
			{ID: nested.KeyID, Name: "key", Required: true, Type: nested.Key},
			{ID: nested.ValueID, Name: "value", Required: nested.ValueRequired, Type: nested.Value},
		}
	}
	return err
}

// MarshalJSON implements [json.Marshaler].
func (t dataType) MarshalJSON() ([]byte, error) {
	switch t.Name {
	case structType:
		return json.Marshal(object{"type": t.Name, "fields": t.Members})
	case listType:
		element := t.Members[0]
		return json.Marshal(object{
			"type": t.Name, "element-id": element.ID, "element": element.Type, "element-required": element.Required,
		})
	case mapType:
		key, value := t.Members[0], t.Members[1]
		return json.Marshal(object{
			"type": t.Name, "key-id": key.ID, "key": key.Type,
			"value-id": value.ID, "value": value.Type, "value-required": value.Required,
		})
	default:
		return json.Marshal(t.Name)
	}
}

// object is a JSON object.
type object = map[string]any

// allMembers yields some members, and those that are nested in them.
func allMembers(members []member) iter.Seq[*member] {
	return func(yield func(*member) bool) {
		pending := [][]member{members}
		for ; len(pending) > 0; pending = pending[1:] {
			for i := range pending[0] {
				m := &pending[0][i]
				if !yield(m) {
					return
				}
				pending = append(pending, m.Type.Members)
			}
		}
	}
}

// primitives has the types without parameters. No two are the same to Wayang.
var primitives = map[string]operators.Type{
	"unknown": operators.Null, "boolean": operators.Boolean, "int": operators.Integer, "long": operators.BigInt,
	"float": operators.Real, "double": operators.Double, "date": operators.Date, "time": operators.Time,
	"timestamp": operators.Timestamp, "timestamptz": operators.TimestampTZ,
	"timestamp_ns": operators.NanoTimestamp, "timestamptz_ns": operators.NanoTimestampTZ,
	"string": operators.Text, "uuid": operators.UUID, "binary": operators.Bytes,
}

// parsePrimitive returns Wayang's type for one of Iceberg's, and the length of a fixed one.
func parsePrimitive(name string) (t operators.Type, length int) {
	t, known := primitives[name]
	if known {
		return t, 0
	}
	compact := strings.ReplaceAll(name, " ", "")
	var precision, scale int
	_, err := fmt.Sscanf(compact, "decimal(%d,%d)", &precision, &scale)
	if err == nil && 0 <= scale && scale <= precision && precision <= operators.MaxPrecision {
		return operators.Decimal(precision, scale), 0
	}
	_, err = fmt.Sscanf(compact, "fixed[%d]", &length)
	if err == nil && length > 0 {
		return operators.Bytes, length
	}
	return operators.Unsupported(name), 0
}

// primitiveName is the inverse of [parsePrimitive].
func primitiveName(t operators.Type) (string, error) {
	if t.Kind == operators.KindDecimal {
		return fmt.Sprintf("decimal(%d, %d)", t.Precision, t.Scale), nil
	}
	for name, primitive := range primitives {
		if primitive.Equal(t) {
			return name, nil
		}
	}
	return "", fmt.Errorf("Iceberg has no type for %s", t)
}

// mappedName is a node of a name mapping, which gives ids to the columns of files that have none.
type mappedName struct {
	ID     *int         `json:"field-id"`
	Names  []string     `json:"names"`
	Fields []mappedName `json:"fields"`
}

// storedNames returns the table's name mapping, by field id. Without one, a field has the names that it has ever had.
func (m *metadata) storedNames() (map[int][]string, error) {
	const property = "schema.name-mapping.default"
	names := map[int][]string{}
	if m.Properties[property] == "" {
		for _, s := range m.Schemas {
			for known := range allMembers(s.Members) {
				if !slices.Contains(names[known.ID], known.Name) {
					names[known.ID] = append(names[known.ID], known.Name)
				}
			}
		}
		return names, nil
	}
	var pending []mappedName
	err := json.Unmarshal([]byte(m.Properties[property]), &pending)
	if err != nil {
		return nil, fmt.Errorf("the table property %s is corrupt: %w", property, err)
	}
	for ; len(pending) > 0; pending = pending[1:] {
		if pending[0].ID != nil {
			names[*pending[0].ID] = pending[0].Names
		}
		pending = append(pending, pending[0].Fields...)
	}
	return names, nil
}

// fieldsOf converts members to fields. storedNames may be nil.
func fieldsOf(members []member, storedNames map[int][]string) ([]lake.Field, error) {
	var fields []lake.Field
	for _, m := range members {
		field, err := fieldOf(m, storedNames)
		if err != nil {
			return nil, fmt.Errorf("column %q: %w", m.Name, err)
		}
		fields = append(fields, field)
	}
	return fields, nil
}

func fieldOf(m member, storedNames map[int][]string) (field lake.Field, err error) {
	field = lake.Field{ID: m.ID, Name: m.Name, NotNull: m.Required, StoredNames: storedNames[m.ID]}
	kind, isNested := nestedKinds[m.Type.Name]
	switch {
	case m.Type.Name == "":
		return field, errors.New("it has no type")
	case m.ID <= 0: // in a Parquet file, zero cannot be told from no id
		field.Type = operators.Unsupported(fmt.Sprintf("%s with the field id %d", m.Type.Name, m.ID))
	case isNested:
		field.Children, err = fieldsOf(m.Type.Members, storedNames)
		if err != nil {
			return field, err
		}
		field.Type = formats.NestedType(kind, field.Children)
	default:
		field.Type, field.Length = parsePrimitive(m.Type.Name)
	}
	field.Default, err = parseDefault(&field, m.InitialDefault, initialDefault)
	if err != nil {
		return field, err
	}
	field.WriteDefault, err = parseDefault(&field, m.WriteDefault, writeDefault)
	return field, err
}

// pathTo returns the fields that lead to the one with an id, which is the last. It looks into structs only.
func pathTo(fields []lake.Field, id int) []*lake.Field {
	for i := range fields {
		field := &fields[i]
		if field.ID == id {
			return []*lake.Field{field}
		}
		if field.Type.Kind != operators.KindStruct {
			continue
		}
		below := pathTo(field.Children, id)
		if below != nil {
			return slices.Insert(below, 0, field)
		}
	}
	return nil
}

// dottedName returns the name of the last field of a path, with those of the structs around it.
func dottedName(path []*lake.Field) string {
	names := make([]string, len(path))
	for i, field := range path {
		names[i] = field.Name
	}
	return strings.Join(names, ".")
}
