package syntax

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/wayang/wayang/compiler"
)

// Fingerprint returns a text that two expressions share if they are written alike, apart from spacing, parentheses
// and the letter case of keywords and unquoted names.
func (e *Expr) Fingerprint() string {
	var out strings.Builder
	writeFingerprint(&out, reflect.ValueOf(e))
	return out.String()
}

// writeFingerprint uses reflection so that no new field of a node can be overlooked.
func writeFingerprint(out *strings.Builder, v reflect.Value) {
	if v.IsZero() {
		return
	}
	switch node := v.Interface().(type) {
	case *Type:
		fmt.Fprint(out, node.String(), node.Length, node.Digits, node.Places)
		return
	case compiler.Identifier:
		if !node.Quoted {
			node.Name = compiler.Fold(node.Name)
		}
		fmt.Fprintf(out, "%q%t", node.Name, node.Quoted)
		return
	case *Query:
		v = reflect.ValueOf(node.withoutParentheses())
	}
	out.WriteByte('(')
	switch v.Kind() {
	case reflect.Pointer:
		writeFingerprint(out, v.Elem())
	case reflect.Slice:
		for i := range v.Len() {
			writeFingerprint(out, v.Index(i))
			out.WriteByte(',')
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if field := v.Type().Field(i); field.IsExported() && !strings.HasSuffix(field.Name, "At") {
				writeFingerprint(out, v.Field(i))
				out.WriteByte(',')
			}
		}
	default:
		fmt.Fprintf(out, "%#v", v.Interface())
	}
	out.WriteByte(')')
}

func (q *Query) withoutParentheses() *Query {
	for len(q.Operands) == 1 && len(q.With) == 0 && !q.HasEnding() {
		q = q.Operands[0]
	}
	return q
}
