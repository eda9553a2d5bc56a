package yaml

import (
	"reflect"
	"strings"

	"github.com/samber/lo"

	"github.com/wayang/wayang/compiler/yaml/internal/tree"
)

// text is a scalar that knows its place. Its node is nil if it was not given, as for the other shapes.
type text struct{ *tree.Node }

func (t *text) decode(d *decoder, n *tree.Node) {
	if !d.expect(n, tree.Scalar, "text") {
		return
	}
	t.Node = d.name(n)
	if n.Text == "" {
		d.fail(n, "the value is empty")
	}
}

func (*text) form() form { return textForm("text") }

// or returns the text, or else a default.
func (t text) or(otherwise string) string {
	if t.Node == nil {
		return otherwise
	}
	return t.Text
}

// datum is a scalar that stands for a value, which may be NULL.
type datum struct{ *tree.Node }

func (v *datum) decode(d *decoder, n *tree.Node) {
	if d.expect(n, tree.Scalar, "a value, or null") {
		v.Node = n
	}
}

func (*datum) form() form {
	return form{"value", object{"type": []string{"string", "number", "boolean", "null"}}}
}

// number is a number, or the :name of a param that holds one.
type number struct{ *tree.Node }

func (v *number) decode(d *decoder, n *tree.Node) {
	if d.expect(n, tree.Scalar, "a number") {
		v.Node = n
		if !strings.HasPrefix(n.Text, ":") {
			d.into(n, new(float64))
		}
	}
}

func (*number) form() form {
	return form{"number or :param", object{"type": []string{"number", "string"}, "pattern": `^[-+.:0-9]`}}
}

// entries is a mapping that keeps its order and the places of its keys.
type entries[T any] []entry[T]

type entry[T any] struct {
	key   *tree.Node
	value T
}

func (e *entries[T]) decode(d *decoder, n *tree.Node) {
	for _, pair := range d.pairs(n) {
		next := entry[T]{key: d.name(pair.Key)}
		d.into(pair.Value, &next.value)
		*e = append(*e, next)
	}
}

func (e entries[T]) names() []string {
	return lo.Map(e, func(e entry[T], _ int) string { return e.key.Text })
}

// find returns the value under a name, in any letter case.
func (e entries[T]) find(name string) (T, bool) {
	found, ok := lo.Find(e, func(e entry[T]) bool { return strings.EqualFold(e.key.Text, name) })
	return found.value, ok
}

func (*entries[T]) form() form { return formOf(reflect.TypeFor[map[string]T]()) }

// selection is columns to compute: a select list in SQL, a mapping of names to expressions, or a list of either.
type selection []selected

type selected struct {
	name string // empty for a select list
	expr expr
}

func (s *selection) decode(d *decoder, n *tree.Node) {
	parts := n.Items
	if n.Kind != tree.List {
		parts = []*tree.Node{n}
	}
	before := d.faults
	for _, part := range parts {
		if part.Kind != tree.Mapping {
			var list expr
			list.decode(d, part)
			*s = append(*s, selected{expr: list})
		}
		for _, pair := range part.Pairs {
			var name text
			var value namedExpr
			name.decode(d, pair.Key)
			value.decode(d, pair.Value)
			*s = append(*s, selected{name.Text, value.expr})
		}
	}
	if len(*s) == 0 && d.faults == before {
		d.fail(n, "expected at least one column")
	}
}

func (*selection) form() form {
	list, named := new(expr).form().schema, formOf(reflect.TypeFor[map[string]expr]()).schema
	return form{"columns", anyOf(list, named, object{"type": "array", "items": anyOf(list, named), "minItems": 1})}
}
