package eval

import (
	"fmt"
	"math/big"
	"strings"

	"github.com/wayang/wayang/internal/base/jsondoc"
	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// jsonCast returns the kernel for a cast to or from JSON, or nil if the cast is that of any text.
func jsonCast(from, to operators.Type) kernel {
	isJSONB := from.Subtype == operators.SubtypeJSONB
	switch {
	case from.IsNested() && to.IsJSON():
		return writesJSON(to, newJSONWriter(from, ",").firstArgument)
	case from.Kind == operators.KindText && to.IsJSON():
		return castTextToJSON(from, to)
	case from.IsJSON() && to.IsNested():
		return castJSONToNested(to)
	case isJSONB && to.IsInteger():
		return expectingJSON(jsondoc.Number, to, unary(func(number string) (int64, error) {
			return scalar.ParseInt(roundedNumber(number), bitSize(to))
		}))
	case isJSONB && to.IsNumeric():
		return expectingJSON(jsondoc.Number, to, castFromText(to))
	case isJSONB && to.Kind == operators.KindBoolean:
		return expectingJSON(jsondoc.Boolean, to, castFromText(to))
	default:
		return nil
	}
}

func castTextToJSON(from, to operators.Type) kernel {
	copying := writesJSON(to, func(dst []byte, r row) ([]byte, error) {
		text := from.AsText(r.text(0))
		return append(dst, text...), jsondoc.Check(text)
	})
	if !from.IsPlainText() || to.Subtype == operators.SubtypeJSONB {
		return copying
	}
	return func(f *frame) error {
		texts := f.args[0]
		if texts.Layout != vector.Strings {
			return copying(f)
		}
		for i := range texts.Len {
			if !texts.IsNull(i) && jsondoc.Check(texts.Text(i)) != nil {
				return copying(f)
			}
		}
		return unchanged(f)
	}
}

// expectingJSON makes a cast fail for the documents of any other kind.
func expectingJSON(wanted jsondoc.Kind, to operators.Type, convert kernel) kernel {
	return func(f *frame) error {
		for i := range f.out.Len {
			kind := jsondoc.KindOf(f.args[0].Text(i))
			if kind == wanted || f.out.IsNull(i) {
				continue
			}
			err := f.fail(i, scalar.ErrInvalidArgument.Errorf("cannot cast a JSONB %s to %s", kind, to))
			if err != nil {
				return err
			}
		}
		return convert(f)
	}
}

// roundedNumber rounds a canonical number to a whole one, with halves away from zero.
func roundedNumber(number string) string {
	if !strings.Contains(number, ".") {
		return number
	}
	exact, _ := new(big.Rat).SetString(number)
	return exact.FloatString(0)
}

func castJSONToNested(to operators.Type) kernel {
	return appends(func(out *vector.Vector, r row) error {
		value, err := valueOfJSON(to, jsondoc.Trim(r.text(0)))
		if err != nil && !r.frame.try {
			return err
		}
		out.AppendValue(value)
		return nil
	})
}

// ParseJSON reads a JSON text as a list, a struct or a map, as a cast from JSON does.
func ParseJSON(t operators.Type, text string) (operators.Value, error) {
	if err := jsondoc.Check(text); err != nil {
		return nil, err
	}
	return valueOfJSON(t, jsondoc.Trim(text))
}

// valueOfJSON reads a document as json_populate_record does. A missing member is NULL, and other keys are ignored.
func valueOfJSON(t operators.Type, doc string) (operators.Value, error) {
	switch {
	case doc == "" || doc == "null":
		return nil, nil
	case t.IsJSON():
		return operators.ParseValue(t, doc)
	case !t.IsNested():
		return operators.ParseValue(t, jsondoc.Text(doc))
	}
	read, wanted := structOfJSON, jsondoc.Object
	switch t.Kind {
	case operators.KindList:
		read, wanted = listOfJSON, jsondoc.Array
	case operators.KindMap:
		read = mapOfJSON
	}
	if err := expectJSON(doc, wanted); err != nil {
		return nil, err
	}
	parts, err := read(t, doc)
	if err != nil {
		return nil, err
	}
	return parts, nil
}

func structOfJSON(t operators.Type, object string) (members []operators.Value, err error) {
	members = make([]operators.Value, len(t.Members()))
	for i, member := range t.Members() {
		members[i], err = valueOfJSON(member.Type, jsondoc.Field(object, member.Name, false))
		if err != nil {
			return nil, fmt.Errorf("the key %s: %w", scalar.Quote(member.Name), err)
		}
	}
	return members, nil
}

func listOfJSON(t operators.Type, array string) ([]operators.Value, error) {
	elements := []operators.Value{}
	for _, part := range jsondoc.Parts(array) {
		element, err := valueOfJSON(t.Element(), part)
		if err != nil {
			return nil, err
		}
		elements = append(elements, element)
	}
	return elements, nil
}

func mapOfJSON(t operators.Type, object string) ([]operators.Value, error) {
	entry, entries := t.Element().Members(), []operators.Value{}
	positions := map[string]int{}
	for name, part := range jsondoc.Parts(object) {
		key, err := operators.ParseValue(entry[0].Type, name)
		if err != nil {
			return nil, err
		}
		value, err := valueOfJSON(entry[1].Type, part)
		if err != nil {
			return nil, fmt.Errorf("the key %s: %w", scalar.Quote(name), err)
		}
		if _, repeated := positions[name]; !repeated {
			positions[name], entries = len(entries), append(entries, nil)
		}
		entries[positions[name]] = []operators.Value{key, value}
	}
	return entries, nil
}
