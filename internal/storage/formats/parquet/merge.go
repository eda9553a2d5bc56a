package parquet

import (
	"fmt"
	"slices"

	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// mergeFields gives the table every column of every file, each in a type that holds all of its values.
func (d *dataset) mergeFields() error {
	err := d.mergeBy(func(_ *file, n *node) operators.Field { return n.field() })
	if err != nil {
		// pandas gives a column with no values the type DOUBLE, whatever it holds in other files.
		err = d.mergeBy(func(f *file, n *node) operators.Field {
			if f.holdsOnlyNulls(n) {
				return operators.Field{Name: n.name, Type: operators.Null}
			}
			return n.field()
		})
		d.dropEmptyColumns()
	}
	return err
}

func (d *dataset) mergeBy(fieldOf func(*file, *node) operators.Field) error {
	for i, f := range d.files {
		fields := make([]operators.Field, len(f.root.children))
		for j, n := range f.root.children {
			fields[j] = fieldOf(f, n)
		}
		if i == 0 {
			d.fields = fields
			continue
		}
		merged, conflict := formats.MergeFields(d.fields, fields)
		if conflict >= 0 {
			return d.conflictError(f, fields[conflict])
		}
		d.fields = merged
	}
	for _, f := range d.files {
		f.columns = f.root.childrenFor(d.fields)
	}
	return nil
}

// holdsOnlyNulls reports whether the footer shows that a column has no values.
func (f *file) holdsOnlyNulls(n *node) bool {
	hasValues := func(g rowGroup) bool { return g.chunks[n.leaf.index].nulls != g.rows }
	return n.leaf != nil && !slices.ContainsFunc(f.groups, hasValues)
}

// dropEmptyColumns treats a file that has no values in a column as if it lacked the column.
func (d *dataset) dropEmptyColumns() {
	for _, f := range d.files {
		for i, n := range f.columns {
			if n == nil || !f.holdsOnlyNulls(n) {
				continue
			}
			f.columns[i] = nil
			if d.fields[i].Type.Kind == operators.KindNull {
				d.fields[i].Type = n.typ
			}
		}
	}
}

func (d *dataset) conflictError(f *file, field operators.Field) error {
	merged := d.fields[formats.MatchNames([]string{field.Name}, formats.FieldNames(d.fields))[0]]
	other := "the files before it"
	for _, earlier := range d.files[:slices.Index(d.files, f)] {
		if n := earlier.root.childrenFor([]operators.Field{merged})[0]; n != nil && n.typ.Equal(merged.Type) {
			other = earlier.Name
			break
		}
	}
	return fmt.Errorf("%s: column %q is %s, but %s in %s, and no type holds both exactly; read the files apart",
		f.Name, field.Name, field.Type, merged.Type, other)
}

// settle makes INTEGER of whatever every file declares to hold only NULLs.
func settle(t operators.Type) operators.Type {
	if t.Kind == operators.KindNull {
		return operators.Integer
	}
	if !t.IsNested() {
		return t
	}
	members := slices.Clone(t.Members())
	for i := range members {
		members[i].Type = settle(members[i].Type)
	}
	return formats.WithMembers(t.Kind, members)
}

// childrenFor returns the member of a struct that holds each field, or nil.
func (n *node) childrenFor(fields []operators.Field) []*node {
	children := make([]*node, len(fields))
	for i, at := range formats.MatchNames(n.childNames(), formats.FieldNames(fields)) {
		if at >= 0 {
			children[at] = n.children[i]
		}
	}
	return children
}

// storedType returns the type into which a leaf is decoded: the table's, unless the values need [widen].
func storedType(leaf, table operators.Type) operators.Type {
	sameLayout := vector.LayoutOf(leaf) == vector.LayoutOf(table)
	if sameLayout && leaf.Scale == table.Scale && (leaf.Kind != operators.KindDate || leaf.Kind == table.Kind) {
		return table
	}
	return leaf
}

// widen fills dst with the values of src, which has no NULLs.
func widen(dst, src *vector.Vector) error {
	dst.Reset()
	switch dst.Type.Kind {
	case operators.KindDouble:
		dst.Floats = appendConverted(dst.Floats, src.Ints)
		dst.Advance(src.Len)
		for i, value := range dst.Floats {
			if value >= 1<<63 || int64(value) != src.Ints[i] {
				return fmt.Errorf("it is read as DOUBLE, which cannot hold %d; read this file apart", src.Ints[i])
			}
		}
	case operators.KindDecimal:
		for i := range src.Len {
			digits, overflow := src.Decimal(i).Rescale(int(src.Type.Scale), int(dst.Type.Scale))
			if overflow {
				return errDecimalDigits
			}
			dst.AppendDecimal(digits)
		}
	default:
		dst.AppendRange(src, 0, src.Len)
		return toMidnights(dst.Ints, dst.Type)
	}
	return nil
}
