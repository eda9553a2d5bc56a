package parquet

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// maxDepth limits the nesting of a schema, which keeps every level within a byte.
const maxDepth = 100

// node is a column, or a part of a nested one, without the groups that Parquet wraps around lists.
type node struct {
	name string
	typ  operators.Type
	levels
	children []*node // a struct's members, or a list's element
	leaf     *leaf
	id       int // the field id; zero if the file has none
	// constant holds the one value of a column that is not read from the file. Such a node has no leaf or children.
	constant *vector.Vector
}

// levels says which entries of the leaves below a node are that node's values. An entry starts a value if its
// repetition level is at most repeats and its definition level at least exists.
type levels struct {
	repeats int32 // the number of lists around the node
	exists  int32 // the definition level at which the innermost of those has an element
	defined int32 // the definition level at which the value is not NULL
}

func (l levels) optional() levels { return levels{l.repeats, l.exists, l.defined + 1} }
func (l levels) element() levels  { return levels{l.repeats + 1, l.defined + 1, l.defined + 1} }

func (n *node) field() operators.Field {
	return operators.Field{Name: n.name, Type: n.typ, NotNull: n.defined == 0}
}

func (n *node) childNames() []string {
	names := make([]string, len(n.children))
	for i, child := range n.children {
		names[i] = child.name
	}
	return names
}

// element is an entry of a footer's schema, with the entries below it.
type element struct {
	*format.SchemaElement
	children []element
}

// readElement takes the first of the elements, which a footer lists depth first.
func readElement(list []format.SchemaElement, depth int) (e element, rest []format.SchemaElement, err error) {
	if len(list) == 0 {
		return e, nil, corrupt("the schema is cut short")
	}
	if depth > maxDepth {
		return e, nil, fmt.Errorf("the schema is nested more than %d deep", maxDepth)
	}
	e, rest = element{SchemaElement: &list[0]}, list[1:]
	for range e.NumChildren.V {
		var child element
		if child, rest, err = readElement(rest, depth+1); err != nil {
			return e, nil, err
		}
		e.children = append(e.children, child)
	}
	return e, rest, nil
}

func (e element) repeated() bool { return e.RepetitionType.V == format.Repeated }

// schemaReader turns elements into nodes, and numbers the leaves.
type schemaReader struct {
	notes  writerNotes
	leaves []*node
}

// readSchema returns the struct of a file's columns, and its leaves in the order of a row group's chunks.
func readSchema(list []format.SchemaElement, notes writerNotes) (root *node, leaves []*node, err error) {
	top, _, err := readElement(list, 0)
	if err != nil {
		return nil, nil, err
	}
	r := schemaReader{notes: notes}
	root = r.group(top, levels{})
	return root, r.leaves, nil
}

// field reads an element together with its repetition. One that repeats outside a LIST is a list as well.
func (r *schemaReader) field(e element, at levels) *node {
	switch e.RepetitionType.V {
	case format.Repeated:
		return listOf(e.Name, at, r.value(e, at.element()))
	case format.Optional:
		return r.value(e, at.optional())
	default:
		return r.value(e, at)
	}
}

// value reads an element whose repetition is already counted in at.
func (r *schemaReader) value(e element, at levels) *node {
	if len(e.children) == 0 && e.Type.Valid {
		n := &node{name: e.Name, levels: at}
		n.typ, n.leaf = describeLeaf(e.SchemaElement)
		n.leaf.index = len(r.leaves)
		r.notes.apply(n, e.SchemaElement)
		r.leaves = append(r.leaves, n)
		return n
	}
	wraps := len(e.children) == 1 && e.children[0].repeated()
	switch logicalType(e.SchemaElement).(type) {
	case *format.ListType:
		if wraps {
			return listOf(e.Name, at, r.listElement(e, at.element()))
		}
	case *format.MapType:
		if wraps {
			return mapOf(e.Name, at, r.value(e.children[0], at.element()))
		}
	case *format.VariantType:
		n := r.group(e, at)
		n.typ = operators.Unsupported("VARIANT")
		return n
	}
	return r.group(e, at)
}

// listElement follows the format's rules for older layouts, in which the repeated entry is itself the element.
func (r *schemaReader) listElement(list element, at levels) *node {
	e := list.children[0]
	if len(e.children) != 1 || e.children[0].repeated() || e.Name == "array" || e.Name == list.Name+"_tuple" {
		return r.value(e, at)
	}
	return r.field(e.children[0], at)
}

func (r *schemaReader) group(e element, at levels) *node {
	n := &node{name: e.Name, levels: at}
	members, taken := make([]operators.Field, len(e.children)), map[string]bool{}
	for i, member := range e.children {
		child := r.field(member, at)
		child.id = int(member.FieldID)
		for suffix := 1; taken[child.name]; suffix++ {
			child.name = member.Name + "_" + strconv.Itoa(suffix)
		}
		taken[child.name] = true
		n.children, members[i] = append(n.children, child), operators.Field{Name: child.name, Type: child.typ}
	}
	if len(members) == 0 {
		n.typ = operators.Unsupported("STRUCT()")
		return n
	}
	return n.typed(operators.Struct(members...))
}

func listOf(name string, at levels, element *node) *node {
	return (&node{name: name, levels: at, children: []*node{element}}).typed(operators.List(element.typ))
}

func mapOf(name string, at levels, entry *node) *node {
	n := listOf(name, at, entry)
	if entry.typ.Kind == operators.KindStruct && len(entry.children) == 2 {
		key, value := entry.children[0], entry.children[1]
		key.name, value.name = "key", "value"
		n.typ = operators.Map(key.typ, value.typ)
		entry.typ = n.typ.Element()
	}
	return n
}

// typed gives a nested node its type, unless some part of it cannot be carried.
func (n *node) typed(t operators.Type) *node {
	n.typ = t
	if slices.ContainsFunc(n.children, func(c *node) bool { return c.typ.Kind == operators.KindUnsupported }) {
		n.typ = operators.Unsupported(t.String())
	}
	return n
}

// logicalType returns an element's annotation, translating the converted type that older writers give instead.
func logicalType(e *format.SchemaElement) format.LogicalTypeValue {
	if e.LogicalType.Value != nil || !e.ConvertedType.Valid {
		return e.LogicalType.Value
	}
	millis, micros := format.TimeUnit{Value: &format.MilliSeconds{}}, format.TimeUnit{Value: &format.MicroSeconds{}}
	switch converted := e.ConvertedType.V; converted {
	case deprecated.Json:
		return &format.JsonType{}
	case deprecated.UTF8, deprecated.Enum:
		return &format.StringType{}
	case deprecated.Map, deprecated.MapKeyValue:
		return &format.MapType{}
	case deprecated.List:
		return &format.ListType{}
	case deprecated.Decimal:
		return &format.DecimalType{Precision: e.Precision.V, Scale: e.Scale.V}
	case deprecated.Date:
		return &format.DateType{}
	case deprecated.TimeMillis:
		return &format.TimeType{Unit: millis}
	case deprecated.TimeMicros:
		return &format.TimeType{Unit: micros}
	case deprecated.TimestampMillis: // the format defines both as instants
		return &format.TimestampType{IsAdjustedToUTC: true, Unit: millis}
	case deprecated.TimestampMicros:
		return &format.TimestampType{IsAdjustedToUTC: true, Unit: micros}
	case deprecated.Uint8, deprecated.Uint16, deprecated.Uint32, deprecated.Uint64:
		return &format.IntType{BitWidth: 8 << (converted - deprecated.Uint8)}
	case deprecated.Int8, deprecated.Int16, deprecated.Int32, deprecated.Int64:
		return &format.IntType{BitWidth: 8 << (converted - deprecated.Int8), IsSigned: true}
	default:
		return nil
	}
}
