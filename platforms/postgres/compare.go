package postgres

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/wayang/wayang/internal/compute/pgvalue"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/sqlgen"
)

// longList is the length from which an IN list of texts or integers is one parameter: a statement may have only
// 65535, and an array needs no parsing.
const longList = 32

// byBytes orders text as Wayang does. Equality needs no collation, and so keeps the use of indexes.
func byBytes(t sqlgen.Term) (string, error) {
	if !takesCollation(t.Type) || strings.HasSuffix(t.Bare(), ` COLLATE "C"`) && t.Origin != nil {
		return t.SQL, nil
	}
	return t.SQL + ` COLLATE "C"`, nil
}

// onStored gives a comparison its columns as they are stored, wherever that has the same result. A column inside a
// cast is hidden from its indexes and statistics.
func onStored(comparison sqlgen.Spelling, isEquality bool) sqlgen.Spelling {
	return func(c sqlgen.Call) (string, error) {
		if c.Args[0].Type.Kind == operators.KindText {
			if isEquality {
				c.Args = storedTexts(c.Args)
			}
			return comparison(c)
		}
		c.Args = lo.Map(c.Args, func(t sqlgen.Term, _ int) sqlgen.Term {
			if t.Origin == nil || t.Type.Kind == operators.KindList {
				return t
			}
			return t.With(t.Origin.SQL)
		})
		return comparison(c)
	}
}

func originOf(t sqlgen.Term) column { return columnOf(t.Origin.Table, t.Origin.Field) }

// storedTexts returns the terms in the stored type of the first column among them, if they all have a form in it.
func storedTexts(terms []sqlgen.Term) []sqlgen.Term {
	first, ok := lo.Find(terms, func(t sqlgen.Term) bool { return t.Origin != nil })
	if !ok || !originOf(first).equalAsStored() {
		return terms
	}
	c, stored := originOf(first), slices.Clone(terms)
	for i, t := range terms {
		text, isConstant := lo.FromPtr(t.Literal).Value.(string)
		switch {
		case t.Origin != nil && originOf(t).OID == c.OID && originOf(t).Collation == c.Collation &&
			originOf(t).equalAsStored():
			stored[i] = t.With(t.Origin.SQL)
		case !isConstant || !c.canHold(text):
			return terms
		case c.readAsText() && c.OID != pgvalue.OID(t.Type):
			stored[i] = t.With("CAST(" + t.Bare() + " AS " + c.Base + ")")
		}
	}
	return stored
}

func in(standard sqlgen.Spelling) sqlgen.Spelling {
	standard = onStored(standard, true)
	return func(c sqlgen.Call) (string, error) {
		value, list := c.Args[0], c.Args[1:]
		isConstant := func(t sqlgen.Term) bool { return t.Literal != nil }
		isText := value.Type.Kind == operators.KindText
		if len(list) < longList || !lo.EveryBy(list, isConstant) || !isText && !sameIntegers(c.Args) {
			return standard(c)
		}
		values := lo.Map(list, func(t sqlgen.Term, _ int) operators.Value { return t.Literal.Value })
		array := c.Bind(&operators.Literal{Of: operators.List(value.Type), Value: values})
		if !isText {
			// The server hashes the array only if the value has the very type of its elements.
			return castTo(value.Bare(), value.Type) + " = ANY (" + array + ")", nil
		}
		if value.Origin != nil && storedTexts(c.Args)[0].Origin == nil {
			if stored := originOf(value); stored.readAsText() {
				array = "CAST(" + array + " AS " + stored.Base + "[])"
			}
			value = value.With(value.Origin.SQL)
		}
		return value.SQL + " = ANY (" + array + ")", nil
	}
}

func sameIntegers(terms []sqlgen.Term) bool {
	return lo.EveryBy(terms, func(t sqlgen.Term) bool { return t.Type.IsInteger() && t.Type.Kind == terms[0].Type.Kind })
}

// nullSafeKey compares arrays, in which NULLs are equal: unlike IS NOT DISTINCT FROM, that can be hashed.
func nullSafeKey(c sqlgen.Call) (string, error) {
	a, b := c.Args[0], c.Args[1]
	switch {
	case a.Type.Kind == operators.KindList:
		return sqlgen.Expand("ARRAY[{0}] = ARRAY[{1}] AND ({0} IS NULL) = ({1} IS NULL)", a, b), nil
	case a.Type.Kind == operators.KindText || a.Type.Kind != b.Type.Kind:
		common, _ := operators.CommonType(a.Type, b.Type)
		a, b = a.With(castTo(a.Bare(), common)), b.With(castTo(b.Bare(), common))
	}
	return "ARRAY[" + a.Bare() + "] = ARRAY[" + b.Bare() + "]", nil
}
