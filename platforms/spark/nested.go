package spark

import (
	"errors"
	"fmt"
	"strings"

	"github.com/samber/lo"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/sqlgen"
)

func nestedTypeName(t operators.Type) (string, error) {
	members := t.Members()
	if t.Kind == operators.KindMap {
		members = t.Element().Members()
	}
	names := make([]string, len(members))
	for i, member := range members {
		name, err := typeName(member.Type)
		if err != nil || member.Type.Kind == operators.KindInterval {
			return "", errNotCarried(t)
		}
		if t.Kind == operators.KindStruct {
			name = quoteName(member.Name) + ": " + name
		}
		names[i] = name
	}
	list := "<" + strings.Join(names, ", ") + ">"
	switch {
	case t.Kind == operators.KindList:
		return "ARRAY" + list, nil
	case t.Kind == operators.KindMap && (members[0].Type.IsInteger() || members[0].Type.IsPlainText()):
		return "MAP" + list, nil
	case t.Kind == operators.KindStruct && hasOwnNames(members):
		return "STRUCT" + list, nil
	default:
		return "", errNotCarried(t)
	}
}

func hasOwnNames(members []operators.Field) bool {
	names := lo.Map(members, func(member operators.Field, _ int) string { return strings.ToLower(member.Name) })
	return len(names) > 0 && len(lo.Uniq(lo.Compact(names))) == len(names)
}

func subscript(c sqlgen.Call) (string, error) {
	whole := c.Args[0]
	switch whole.Type.Kind {
	case operators.KindList:
		return expand("CASE WHEN {1} BETWEEN 1 AND array_size({0}) THEN get({0}, CAST({1} - 1 AS INT)) END", c.Args...), nil
	case operators.KindMap:
		return sqlgen.Expand("try_element_at({0}, {1})", c.Args...), nil
	default:
		name, _ := c.Args[1].Literal.Value.(string)
		if !lo.ContainsBy(whole.Type.Members(), func(member operators.Field) bool { return member.Name == name }) {
			return "", errors.New("the member has another spelling")
		}
		return "(" + whole.Bare() + ")." + quoteName(name), nil
	}
}

func cardinality(c sqlgen.Call) (string, error) {
	if c.Args[0].Type.Kind == operators.KindMap {
		return sqlgen.Expand("array_size(map_keys({0}))", c.Args...), nil
	}
	return sqlgen.Named("array_size")(c)
}

// hasBadText returns the test that a value holds a text which is not UTF-8, or "" if its type holds no text.
func hasBadText(sql string, t operators.Type) string {
	inSome := func(list string, element operators.Type) string {
		name := fmt.Sprintf("e%d", len(list)) // longer in each nested lambda
		test := hasBadText(name, element)
		if test == "" {
			return ""
		}
		return "exists(" + list + ", " + name + " -> " + test + ")"
	}
	var tests []string
	switch t.Kind {
	case operators.KindText:
		return "NOT is_valid_utf8(" + sql + ")"
	case operators.KindList:
		return inSome(sql, t.Element())
	case operators.KindMap:
		return inSome("map_entries("+sql+")", t.Element())
	case operators.KindStruct:
		for _, member := range t.Members() {
			tests = append(tests, hasBadText(sql+"."+quoteName(member.Name), member.Type))
		}
	}
	return strings.Join(lo.Compact(tests), " OR ")
}
