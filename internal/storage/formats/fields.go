package formats

import (
	"slices"
	"strings"

	"github.com/wayang/wayang/operators"
)

// MergeFields returns the fields of both lists, or else the position in more of one whose types conflict.
func MergeFields(fields, more []operators.Field) (merged []operators.Field, conflict int) {
	merged = make([]operators.Field, len(fields))
	for i, field := range fields {
		merged[i] = operators.Field{Name: field.Name, Type: field.Type}
	}
	for i, at := range MatchNames(FieldNames(more), FieldNames(fields)) {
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
		members, conflict := MergeFields(a.Members(), b.Members())
		if conflict >= 0 {
			return a, false
		}
		return WithMembers(a.Kind, members), true
	}
	common, ok := operators.CommonType(a, b)
	return common, ok && WidensExactly(a, common) && WidensExactly(b, common)
}

// WithMembers returns the nested type of a kind that has the given members.
func WithMembers(kind operators.Kind, members []operators.Field) operators.Type {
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

// FieldNames returns the name of each field.
func FieldNames(fields []operators.Field) []string {
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	return names
}

// MatchNames returns the position of each name among others, or -1. A name that is not there as it is spelled takes
// one that differs in case and is not taken.
func MatchNames(names, others []string) []int {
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

// WidensExactly reports whether one type converts to the other without changing any value. A BIGINT counts as a DOUBLE,
// since pandas writes integers as floats in any file that has a NULL among them; the reader checks each value.
func WidensExactly(from, to operators.Type) bool {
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

// FieldNamed returns the position of a field by its name, preferring the same letter case, or -1.
func FieldNamed(fields []operators.Field, name string) int {
	at := slices.IndexFunc(fields, func(f operators.Field) bool { return f.Name == name })
	if at >= 0 {
		return at
	}
	return slices.IndexFunc(fields, func(f operators.Field) bool { return strings.EqualFold(f.Name, name) })
}
