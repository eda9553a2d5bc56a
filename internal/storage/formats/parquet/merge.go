package parquet

import (
	"fmt"
	"slices"
	"strings"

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
		merged, conflict := mergeMembers(d.fields, fields)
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
	merged := d.fields[matchNames([]string{field.Name}, fieldNames(d.fields))[0]]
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

// mergeMembers returns the fields of both lists, or else the position in more of one whose types conflict.
func mergeMembers(fields, more []operators.Field) (merged []operators.Field, conflict int) {
	merged = make([]operators.Field, len(fields))
	for i, field := range fields {
		merged[i] = operators.Field{Name: field.Name, Type: field.Type}
	}
	for i, at := range matchNames(fieldNames(more), fieldNames(fields)) {
		if at < 0 {
			merged = append(merged, operators.Field{Name: more[i].Name, Type: more[i].Type})
			continue
		}
		t, ok := mergeTypes(fields[at].Type, more[i].Type)
		if !ok {
			return nil, i
		}
		merged[at].Type, merged[at].NotNull = t, fields[at].NotNull && more[i].NotNull
	}
	return merged, -1
}

func mergeTypes(a, b operators.Type) (operators.Type, bool) {
	switch {
	case a.Equal(b), a.Kind == operators.KindUnsupported:
		return a, true
	case b.Kind == operators.KindUnsupported:
		return b, true
	case a.IsNested() && a.Kind == b.Kind:
		members, conflict := mergeMembers(a.Members(), b.Members())
		if conflict >= 0 {
			return a, false
		}
		return withMembers(a.Kind, members), true
	}
	common, ok := operators.CommonType(a, b)
	return common, ok && widensExactly(a, common) && widensExactly(b, common)
}

func withMembers(kind operators.Kind, members []operators.Field) operators.Type {
	switch kind {
	case operators.KindStruct:
		return operators.Struct(members...)
	case operators.KindMap:
		entry := members[0].Type.Members()
		return operators.Map(entry[0].Type, entry[1].Type)
	default:
		return operators.List(members[0].Type)
	}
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
	return withMembers(t.Kind, members)
}

func fieldNames(fields []operators.Field) []string {
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	return names
}

// matchNames returns the position of each name among others, or -1. A name that is not there as it is spelled takes
// one that differs in case and is not taken.
func matchNames(names, others []string) []int {
	free := make(map[string]int, len(others))
	for i, other := range others {
		free[other] = i + 1
	}
	positions := make([]int, len(names))
	for i, name := range names {
		positions[i] = free[name] - 1
		delete(free, name)
	}
	for i, name := range names {
		if positions[i] < 0 && len(free) > 0 {
			positions[i] = slices.IndexFunc(others, func(other string) bool {
				return strings.EqualFold(other, name) && free[other] > 0
			})
			if positions[i] >= 0 {
				delete(free, others[positions[i]])
			}
		}
	}
	return positions
}

// childrenFor returns the member of a struct that holds each field, or nil.
func (n *node) childrenFor(fields []operators.Field) []*node {
	children := make([]*node, len(fields))
	for i, at := range matchNames(n.childNames(), fieldNames(fields)) {
		if at >= 0 {
			children[at] = n.children[i]
		}
	}
	return children
}

// widensExactly reports whether one type converts to the other without changing any value. A BIGINT counts as a DOUBLE,
// since pandas writes integers as floats in any file that has a NULL among them; [widen] checks each value.
func widensExactly(from, to operators.Type) bool {
	switch {
	case from.Kind == operators.KindNull, from.Equal(to), operators.Relabels(from, to):
		return true
	case to.Kind == operators.KindDouble:
		return from.IsFloat() || from.IsInteger()
	case to.IsTimestamp() && to.HasZone() != from.HasZone():
		return false // it would take a guess at a time zone
	case to.HasNanos():
		return from.IsTime() // a value that is out of range is an error
	default:
		return operators.Widens(from, to)
	}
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
