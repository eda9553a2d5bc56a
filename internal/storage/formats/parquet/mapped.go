package parquet

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/wayang/wayang/internal/base/guard"
	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// Mapping reads files as the columns of a table that keeps its schema elsewhere. A file's columns are found by their
// ids, or if it has none, by their stored names. They are renamed and widened as its footer is read, so a scan costs
// what it does in plain files.
type Mapping struct {
	Columns []formats.Column
	ByName  bool // ids are ignored
}

// Footer describes a file under a [Mapping].
type Footer struct{ file *file }

// ReadFooter opens a file. The columns whose positions are in constants have that value in every row.
func (m Mapping) ReadFooter(
	ctx context.Context, source formats.File, constants map[int]operators.Value,
) (Footer, error) {
	var f *file
	err := guard.Func(func() (err error) {
		f, err = readFooter(ctx, source)
		if err == nil {
			f.columns, err = m.mapMembers(f.root, m.Columns, constants)
		}
		return err
	})()
	if err != nil {
		return Footer{}, fmt.Errorf("%s: %w", source.Name, err)
	}
	return Footer{f}, nil
}

// Dataset returns some files as one table. A scan of it must not ask for a column whose type is not supported.
func (m Mapping) Dataset(footers []Footer) formats.Dataset {
	d := &dataset{fields: formats.FieldsOf(m.Columns), files: make([]*file, len(footers))}
	for i, footer := range footers {
		d.files[i] = footer.file
	}
	return d
}

// mapMembers returns the node of each column in a struct of the file, or nil for one that is NULL. It gives the
// struct's members the names of their columns.
func (m Mapping) mapMembers(parent *node, columns []formats.Column, constants map[int]operators.Value) ([]*node, error) {
	nodes := m.find(parent, columns)
	storedNames := make([]string, len(nodes))
	for i, n := range nodes {
		if n != nil {
			storedNames[i] = n.name
		}
	}
	for _, child := range parent.children {
		child.name = "\x00" + child.name // so that a member which the table has dropped matches no column
	}
	for i := range columns {
		column := &columns[i]
		value, isConstant := constants[i]
		if !isConstant {
			value = column.Default
		}
		n := nodes[i]
		isUnread := column.Type.Kind == operators.KindNull || column.Type.Kind == operators.KindUnsupported
		if isConstant || n == nil || isUnread {
			nodes[i] = addConstant(parent, column, value)
			continue
		}
		n.name = column.Name
		if n.leaf != nil && storedNames[i] != column.Name {
			n.leaf.portable = false
		}
		if err := m.mapNode(n, column); err != nil {
			return nil, fmt.Errorf("column %q: %w", column.Name, err)
		}
	}
	return nodes, nil
}

// find returns the member of a struct that holds each column, or nil.
func (m Mapping) find(parent *node, columns []formats.Column) []*node {
	nodes := make([]*node, len(columns))
	hasIDs := slices.ContainsFunc(parent.children, func(n *node) bool { return n.id != 0 })
	for i := range columns {
		column := &columns[i]
		if hasIDs && !m.ByName && column.ID >= 0 {
			nodes[i] = parent.child(i, func(n *node) bool { return n.id != 0 && n.id == column.ID })
			continue
		}
		nodes[i] = parent.child(i, func(n *node) bool { return slices.Contains(column.StoredNames, n.name) })
		if nodes[i] == nil && m.ByName && len(column.StoredNames) > 0 {
			nodes[i] = parent.child(i, func(n *node) bool { return strings.EqualFold(column.StoredName(), n.name) })
		}
	}
	return nodes
}

// child returns a member that matches, or nil. It looks first where the member is likely to be.
func (n *node) child(likely int, matches func(*node) bool) *node {
	for i := range n.children {
		child := n.children[(likely+i)%len(n.children)]
		if matches(child) {
			return child
		}
	}
	return nil
}

func addConstant(parent *node, column *formats.Column, value operators.Value) *node {
	if value == nil {
		return nil
	}
	n := &node{name: column.Name, typ: column.Type, constant: vector.New(column.Type)}
	n.constant.AppendValue(value)
	parent.children = append(parent.children, n)
	return n
}

func (m Mapping) mapNode(n *node, column *formats.Column) error {
	switch kind := column.Type.Kind; {
	case n.leaf != nil && (n.typ.Kind == operators.KindNull || !column.Type.IsNested()):
		return mapLeaf(n, column.Type)
	case n.leaf != nil:
	case kind == operators.KindStruct && !n.isRepeated():
		_, err := m.mapMembers(n, column.Children, nil)
		return err
	case kind == operators.KindList && n.isRepeated():
		return m.mapNode(n.children[0], &column.Children[0])
	case kind == operators.KindMap && n.isRepeated() && len(n.children[0].children) == 2:
		for i, name := range [...]string{"key", "value"} {
			part := n.children[0].children[i]
			part.name = name
			if err := m.mapNode(part, &column.Children[i]); err != nil {
				return err
			}
		}
		return nil
	}
	return typeMismatch(n.typ, column.Type)
}

// isRepeated reports whether a node is a list or a map, even one with a part whose type is not supported.
func (n *node) isRepeated() bool { return len(n.children) == 1 && n.children[0].repeats > n.repeats }

func typeMismatch(stored, wanted operators.Type) error {
	return fmt.Errorf("it is %s in the file, but %s in the table", stored, wanted)
}

// mapLeaf lets the table's type say what a file leaves open: whether bytes are text, or a timestamp has a zone.
func mapLeaf(n *node, t operators.Type) error {
	stored := n.typ
	switch {
	case stored.Equal(t):
		return nil
	case t.Equal(operators.UUID) && n.leaf.width == uuidBytes:
		n.leaf.decode = eachValue(uuidBytes, appendUUID)
	case stored.IsTimestamp() && t.IsTimestamp(), holdsBytes(stored) && holdsBytes(t):
	case stored.Kind == operators.KindInteger && t.Kind == operators.KindSmallInt:
	case stored.Kind == operators.KindDecimal && stored.Alike(t):
	case formats.WidensExactly(stored, t):
		return nil
	default:
		return typeMismatch(stored, t)
	}
	n.typ, n.leaf.portable = t, false
	return nil
}

// repeatConstant returns n values of a column that is not read from the file.
func (c *columnReader) repeatConstant(n int) *vector.Vector {
	one := c.node.constant
	if len(c.zeros) < n {
		c.zeros = make([]int32, n)
	}
	if one.Layout == vector.Strings {
		c.nested = vector.Vector{Type: c.typ, Layout: vector.Dictionary, Len: n, Codes: c.zeros[:n], Dict: one}
		return &c.nested
	}
	c.out.Reset()
	c.out.AppendRows(one, c.zeros[:n])
	return c.out
}

// Rows returns how many rows the file has.
func (f Footer) Rows() (rows int64) {
	for _, group := range f.file.groups {
		rows += group.rows
	}
	return rows
}

// Range returns the least and the greatest value of a column that is not nested, other than NULL and NaN, and how many
// NULLs it has. Both ends are nil if the footer does not tell them.
func (f Footer) Range(column int, t operators.Type) (least, greatest operators.Value, nulls int64) {
	n := f.file.columns[column]
	switch {
	case n == nil:
		return nil, nil, f.Rows()
	case n.constant != nil:
		return n.constant.Value(0), n.constant.Value(0), 0
	}
	ranged := true
	for _, group := range f.file.groups {
		c := &group.chunks[n.leaf.index]
		nulls += c.nulls
		values, known := c.valueRange(n, t)
		if !known {
			ranged = ranged && c.nulls == group.rows
			continue
		}
		if least == nil || eval.Compare(t, values.min, least) < 0 {
			least = values.min
		}
		if greatest == nil || eval.Compare(t, values.max, greatest) > 0 {
			greatest = values.max
		}
	}
	if !ranged {
		return nil, nil, nulls
	}
	return least, greatest, nulls
}
