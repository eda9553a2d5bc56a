package operators

import (
	"fmt"
	"slices"
	"strings"
)

// Kind is a type without its parameters.
type Kind uint8

// The kinds. Numeric kinds, and the kinds from date to timestamp with zone, are in widening order.
const (
	KindNull Kind = iota // a bare NULL, which takes the type that its context asks for
	KindBoolean
	KindSmallInt
	KindInteger
	KindBigInt
	KindDecimal
	KindNumeric // an exact number of any size with a scale of its own, NaN or an infinity
	KindReal
	KindDouble
	KindText
	KindBytes
	KindDate
	KindTimestamp
	KindTimestampTZ
	KindTime
	KindInterval
	KindNanoTimestamp   // TIMESTAMP(9), which only files have
	KindNanoTimestampTZ // TIMESTAMPTZ(9)
	KindList
	KindStruct
	KindMap
	KindObject      // an opaque Go value
	KindUnsupported // a column of an engine's that Wayang cannot carry; it blocks only the jobs that use it
)

// MaxPrecision is the most digits that a decimal holds.
const MaxPrecision = 38

// Type is the type of a value. Any value may be NULL unless its [Field] or [NotNull] says otherwise: an outer
// join makes a column nullable without changing its type. Compare types with [Type.Equal].
type Type struct {
	Kind             Kind
	Subtype          Subtype // of a text
	Precision, Scale uint8   // of a decimal
	detail           *typeDetail
}

type typeDetail struct {
	name    string
	members []Field
	alias   string // see [Type.WithAlias]

	length   int            // of a CHAR
	labels   []string       // of an enum
	ranks    map[string]int // the position of each label
	platform string         // of an opaque type
	shape    []Field        // of JSON; see [ShapedJSON]
}

var noDetail typeDetail

func (t Type) details() *typeDetail {
	if t.detail == nil {
		return &noDetail
	}
	return t.detail
}

// Field is a column of a table, or a member of a nested type.
type Field struct {
	Name    string
	Type    Type
	NotNull bool
}

// The types that have no parameters.
var (
	Null        = Type{Kind: KindNull}
	Boolean     = Type{Kind: KindBoolean}
	SmallInt    = Type{Kind: KindSmallInt}
	Integer     = Type{Kind: KindInteger}
	BigInt      = Type{Kind: KindBigInt}
	Real        = Type{Kind: KindReal}
	Double      = Type{Kind: KindDouble}
	Text        = Type{Kind: KindText}
	Bytes       = Type{Kind: KindBytes}
	Date        = Type{Kind: KindDate}
	Time        = Type{Kind: KindTime}
	Timestamp   = Type{Kind: KindTimestamp}
	TimestampTZ = Type{Kind: KindTimestampTZ}
	Interval    = Type{Kind: KindInterval}

	NanoTimestamp   = Type{Kind: KindNanoTimestamp}
	NanoTimestampTZ = Type{Kind: KindNanoTimestampTZ}
)

// AnyDecimal is NUMERIC without a scale. A value is held as the text that PostgreSQL prints for it.
var AnyDecimal = Type{Kind: KindNumeric}

// Decimal returns the exact type with scale digits after the point. Precision is capped at [MaxPrecision].
func Decimal(precision, scale int) Type {
	return Type{Kind: KindDecimal, Precision: uint8(min(max(precision, scale, 1), MaxPrecision)), Scale: uint8(scale)}
}

// List returns the type of lists of element.
func List(element Type) Type {
	return Type{Kind: KindList, detail: &typeDetail{members: []Field{{Name: "element", Type: element}}}}
}

// Struct returns the type of records with the given members.
func Struct(members ...Field) Type {
	return Type{Kind: KindStruct, detail: &typeDetail{members: members}}
}

// Map returns the type of maps. A map is held as a list of structs with the members key and value.
func Map(key, value Type) Type {
	t := List(Struct(Field{Name: "key", Type: key}, Field{Name: "value", Type: value}))
	t.Kind = KindMap
	return t
}

// Object returns the type of opaque Go values of the named Go type.
func Object(goType string) Type { return Type{Kind: KindObject, detail: &typeDetail{name: goType}} }

// Unsupported returns a stand-in for the named type of an engine's.
func Unsupported(engineType string) Type {
	return Type{Kind: KindUnsupported, detail: &typeDetail{name: engineType}}
}

// Members returns a struct's members, or the one member of a list or map: its element.
func (t Type) Members() []Field { return t.details().members }

// Element returns the type of a list's elements or a map's entries.
func (t Type) Element() Type { return t.Members()[0].Type }

// IsInteger reports whether t is SMALLINT, INTEGER or BIGINT.
func (t Type) IsInteger() bool { return t.Kind >= KindSmallInt && t.Kind <= KindBigInt }

// IsFloat reports whether t is REAL or DOUBLE.
func (t Type) IsFloat() bool { return t.Kind == KindReal || t.Kind == KindDouble }

// IsNumeric reports whether t is an integer, a DECIMAL, a NUMERIC or a float.
func (t Type) IsNumeric() bool { return t.Kind >= KindSmallInt && t.Kind <= KindDouble }

// IsFixedPoint reports whether t is an integer or a DECIMAL, whose values are held as digits of one scale.
func (t Type) IsFixedPoint() bool { return t.IsInteger() || t.Kind == KindDecimal }

// IsInstant reports whether t is a date, or a timestamp in microseconds.
func (t Type) IsInstant() bool { return t.Kind >= KindDate && t.Kind <= KindTimestampTZ }

// IsNested reports whether t is a list, a struct or a map.
func (t Type) IsNested() bool { return t.Kind >= KindList && t.Kind <= KindMap }

// Equal reports whether t and u are the same type.
func (t Type) Equal(u Type) bool {
	if t.Kind != u.Kind || t.Subtype != u.Subtype || t.Precision != u.Precision || t.Scale != u.Scale {
		return false
	}
	a, b := t.details(), u.details()
	sameMember := func(a, b Field) bool { return a.Name == b.Name && a.Type.Equal(b.Type) }
	return a == b || a.name == b.name && a.alias == b.alias && a.length == b.length && a.platform == b.platform &&
		slices.Equal(a.labels, b.labels) && slices.EqualFunc(a.members, b.members, sameMember) &&
		slices.EqualFunc(a.shape, b.shape, sameMember)
}

// Contains reports whether t, or a type that is nested in it, passes the test.
func (t Type) Contains(test func(Type) bool) bool {
	return test(t) || slices.ContainsFunc(t.Members(), func(member Field) bool { return member.Type.Contains(test) })
}

// Alike reports whether values of t and u compare without a cast: equal types, any two integers, any two plain
// texts, or decimals of one scale.
func (t Type) Alike(u Type) bool {
	if t.Kind == KindDecimal && u.Kind == KindDecimal {
		return t.Scale == u.Scale
	}
	return t.IsInteger() && u.IsInteger() || t.IsPlainText() && u.IsPlainText() || t.Equal(u)
}

var kindNames = [...]string{
	"NULL", "BOOLEAN", "SMALLINT", "INTEGER", "BIGINT", "DECIMAL", "NUMERIC", "REAL", "DOUBLE", "TEXT", "BYTES",
	"DATE", "TIMESTAMP", "TIMESTAMPTZ", "TIME", "INTERVAL", "TIMESTAMP(9)", "TIMESTAMPTZ(9)",
	"LIST", "STRUCT", "MAP", "OBJECT", "UNSUPPORTED",
}

// String returns the kind's name in SQL.
func (k Kind) String() string { return kindNames[k] }

// String returns the type as SQL spells it.
func (t Type) String() string {
	switch t.Kind {
	case KindDecimal:
		return fmt.Sprintf("DECIMAL(%d,%d)", t.Precision, t.Scale)
	case KindText:
		return t.subtypeName()
	case KindList:
		return t.Element().String() + "[]"
	case KindMap:
		entry := t.Element().Members()
		return fmt.Sprintf("MAP(%s, %s)", entry[0].Type, entry[1].Type)
	case KindStruct:
		members := make([]string, len(t.Members()))
		for i, m := range t.Members() {
			members[i] = memberName(m.Name) + " " + m.Type.String()
		}
		return "STRUCT(" + strings.Join(members, ", ") + ")"
	case KindObject, KindUnsupported:
		return t.detail.name
	default:
		return t.Kind.String()
	}
}
