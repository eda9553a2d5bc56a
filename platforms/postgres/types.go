package postgres

import (
	"fmt"

	"github.com/wayang/wayang/internal/compute/pgvalue"
	"github.com/wayang/wayang/operators"
)

// elementOf returns the type of a list's elements, and any other type itself.
func elementOf(t operators.Type) operators.Type {
	if t.Kind == operators.KindList {
		return t.Element()
	}
	return t
}

func typeName(t operators.Type) (string, error) {
	switch {
	case int(elementOf(t).Kind) >= len(pgvalue.Kinds):
		return "", fmt.Errorf("values of type %s cannot be carried to or from PostgreSQL", t)
	case t.Kind == operators.KindList:
		element, err := typeName(t.Element())
		return element + "[]", err
	case t.Kind == operators.KindDecimal:
		return fmt.Sprintf("numeric(%d,%d)", t.Precision, t.Scale), nil
	case t.Length() > 0:
		return fmt.Sprintf("char(%d)", t.Length()), nil
	default:
		return pgvalue.BaseType(t).Name, nil
	}
}

// castTo converts SQL to a type that [typeName] accepts.
func castTo(sql string, t operators.Type) string {
	name, _ := typeName(t)
	return "CAST(" + sql + " AS " + name + ")"
}
