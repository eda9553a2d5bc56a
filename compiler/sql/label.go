package sql

import (
	"cmp"

	"github.com/wayang/wayang/compiler/internal/syntax"
)

const unnamed = "?column?"

// label returns the name that PostgreSQL gives a column without an alias.
func label(e *syntax.Expr) string {
	name, fallback := labels(e)
	return cmp.Or(name, fallback, unnamed)
}

// labels returns the name that e takes from a column or a function, and the one that it has otherwise.
func labels(e *syntax.Expr) (name, fallback string) {
	switch e.Kind {
	case syntax.Name, syntax.Member:
		return e.Name[len(e.Name)-1].Name, ""
	case syntax.Call:
		return e.Text, ""
	case syntax.Keyword:
		if e.Text != "null" && e.Text != "true" && e.Text != "false" {
			return e.Text, ""
		}
	case syntax.Subquery:
		return firstLabel(e.Query), ""
	case syntax.Exists:
		return "exists", ""
	case syntax.Array, syntax.ArrayQuery:
		return "array", ""
	case syntax.Case:
		if otherwise := e.Args[len(e.Args)-1]; otherwise != nil {
			name, _ = labels(otherwise)
		}
		return name, "case"
	case syntax.Cast, syntax.TryCast:
		name, _ = labels(e.Args[0])
		return name, e.Type.Label
	case syntax.Subscript, syntax.Collate:
		return labels(e.Args[0])
	case syntax.Operator:
		if e.Text == "at time zone" {
			return "timezone", ""
		}
		if e.Text == "overlaps" {
			return e.Text, ""
		}
	}
	return "", ""
}

func firstLabel(q *syntax.Query) string {
	switch {
	case q.Select != nil:
		return cmp.Or(q.Select.Items[0].Alias, label(q.Select.Items[0].Expr))
	case q.Values != nil:
		return "column1"
	default:
		return firstLabel(q.Operands[0])
	}
}
