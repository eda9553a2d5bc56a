package syntax

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/wayang/wayang/internal/base/suggest"
	"github.com/wayang/wayang/operators"
)

// typeLabels holds what PostgreSQL calls the column of a cast, where that is not the type's name as it is written.
var typeLabels = map[string]string{
	"boolean": "bool", "smallint": "int2", "int": "int4", "integer": "int4", "bigint": "int8",
	"decimal": "numeric", "dec": "numeric", "real": "float4",
	"float": "float8", "double": "float8", "double precision": "float8",
	"string": "text", "character varying": "varchar", "char": "bpchar", "character": "bpchar",
	"bytes": "bytea", "blob": "bytea", "varbinary": "bytea",
	"time without time zone": "time", "timestamp without time zone": "timestamp",
	"timestamp with time zone": "timestamptz",
}

var typeNames = indexTypes()

func indexTypes() phrases[Type] {
	types := map[string]Type{}
	all := operators.TypeNames()
	maps.Copy(all, catalogTypes())
	for name, named := range all {
		t := Type{Type: named, Label: cmp.Or(typeLabels[name], name)}
		if name == "char" || name == "character" {
			t.Type = operators.Char(1)
		}
		types[name] = t
	}
	return indexPhrases(types)
}

// otherTypes are well-known types that Wayang lacks.
var otherTypes = setOf("bit cidr inet jsonpath money timetz xml signed unsigned")

// typeName reads the following, in which the last brackets are literal:
//
//	[pg_catalog .] elementType (ARRAY | {[ ]})
func (p *parser) typeName() *Type {
	at := p.place()
	p.acceptSystemSchema()
	t := p.elementType()
	if t.Kind == operators.KindInterval {
		p.intervalQualifier(t)
	}
	for depth := 0; p.accept("[", "]") || depth == 0 && p.accept("array"); depth++ {
		if t.Length > 0 || t.Digits > 0 || t.Rounds || t.Fields.Last != "" || depth == MaxNesting {
			p.unsupported(at, "an array of this type")
		}
		t.Type = operators.List(t.Type)
	}
	return t
}

const nanosecondDigits = 9

// scalarType reads:
//
//	name [( number [, number] )] [(WITH | WITHOUT) TIME ZONE]
func (p *parser) scalarType() *Type {
	name := p.peek()
	t, known := p.acceptTypeName()
	if !known {
		p.unknownType()
	}
	if p.at("(") {
		modifiers := parenthesizedList(p, p.typeModifier)
		if problem := t.modify(modifiers, name.key == "float"); problem != "" {
			p.errorf(name.Start, "%s", problem)
		}
	}
	if t.Kind == operators.KindTimestamp && p.accept("with", "time", "zone") {
		t.Type, t.Label = operators.TimestampTZ, "timestamptz"
	}
	if t.IsTimestamp() && t.SecondDigits == nanosecondDigits {
		t.Type = t.InNanos()
	}
	p.accept("without", "time", "zone")
	if p.at("with", "time", "zone") {
		p.unsupported(name.Start, "the type "+t.Kind.String()+" WITH TIME ZONE")
	}
	return &t
}

func (p *parser) unknownType() {
	switch t := p.peek(); {
	case otherTypes[t.key]:
		p.unsupported(t.Start, "the type "+t.Text)
	case t.Kind == WordToken, t.Kind == NameToken:
		p.errorf(t.Start, "unknown type %q%s", t.Text, suggest.Hint(t.Text, slices.Sorted(maps.Keys(typeNames))))
	default:
		p.unexpected()
	}
}

func (p *parser) typeModifier() int {
	n, err := strconv.ParseInt(p.peek().Text, 10, 32)
	if err != nil || p.peek().Kind != NumberToken {
		p.unexpected()
	}
	p.take()
	return int(n)
}

// modify applies the numbers in a type's parentheses, or says why it cannot.
func (t *Type) modify(modifiers []int, isFloat bool) (problem string) {
	const realBits, doubleBits, microsecondDigits = 24, 53, 6
	const mostDigits = 1000
	n := modifiers[0]
	switch {
	case len(modifiers) > 2:
		return "a type has at most a precision and a scale"
	case t.Kind == operators.KindNumeric:
		scale := append(modifiers, 0)[1]
		if n < 1 || n > mostDigits || scale > n {
			return "a NUMERIC has 1 to 1000 digits, and a scale no larger than that"
		}
		if n > operators.MaxPrecision {
			t.Digits, t.Places = n, scale
			break
		}
		t.Type = operators.Decimal(n, scale)
	case len(modifiers) > 1:
		return "only a DECIMAL has a scale"
	case t.Subtype == operators.SubtypeChar && n > 0 && n <= operators.MaxCharLength:
		t.Type = operators.Char(n)
	case t.IsPlainText() && n > 0:
		t.Length = n
	case isFloat && n > 0 && n <= realBits:
		t.Type, t.Label = operators.Real, "float4"
	case isFloat && n > 0 && n <= doubleBits:
	case t.Kind >= operators.KindTimestamp && t.Kind <= operators.KindInterval:
		t.Rounds, t.SecondDigits = n < microsecondDigits, n
	default:
		return t.String() + " cannot have the size " + strconv.Itoa(n)
	}
	return ""
}
