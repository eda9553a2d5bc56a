// Package pgvalue holds PostgreSQL's types and the binary forms of their values. The platform uses it to talk to
// PostgreSQL, and the server to talk to PostgreSQL's clients.
package pgvalue

import (
	"sync"

	"github.com/wayang/wayang/operators"
)

// Type is a type that is built into PostgreSQL.
type Type struct {
	Name          string // as a cast spells it
	OID, ArrayOID uint32
	Size          int16 // the bytes of a value, or -1 if they vary
}

// A varchar is read as TEXT. The OIDs in this file are PostgreSQL's, written out so that the library links no driver.
const varcharOID, varcharArrayOID = 1043, 1015

// Kinds holds the type of each kind that has one.
var Kinds = [...]Type{
	operators.KindNull:        {"boolean", 16, 1000, 1},
	operators.KindBoolean:     {"boolean", 16, 1000, 1},
	operators.KindSmallInt:    {"smallint", 21, 1005, 2},
	operators.KindInteger:     {"integer", 23, 1007, 4},
	operators.KindBigInt:      {"bigint", 20, 1016, 8},
	operators.KindDecimal:     {"numeric", 1700, 1231, -1},
	operators.KindNumeric:     {"numeric", 1700, 1231, -1},
	operators.KindReal:        {"real", 700, 1021, 4},
	operators.KindDouble:      {"float8", 701, 1022, 8},
	operators.KindText:        {"text", 25, 1009, -1},
	operators.KindBytes:       {"bytea", 17, 1001, -1},
	operators.KindDate:        {"date", 1082, 1182, 4},
	operators.KindTimestamp:   {"timestamp", 1114, 1115, 8},
	operators.KindTimestampTZ: {"timestamptz", 1184, 1185, 8},
	operators.KindTime:        {"time", 1083, 1183, 8},
	operators.KindInterval:    {"interval", 1186, 1187, 16},
}

// Subtypes holds the type of each subtype of text that every server has. The others travel as text.
var Subtypes = map[operators.Subtype]Type{
	operators.SubtypeUUID:  {"uuid", 2950, 2951, 16},
	operators.SubtypeChar:  {"bpchar", 1042, 1014, -1},
	operators.SubtypeJSON:  {"json", 114, 199, -1},
	operators.SubtypeJSONB: {"jsonb", 3802, 3807, -1},
}

// aliases holds the types of the catalog that can be a column or a parameter.
var aliases = map[string]Type{
	operators.OID.Alias():    {"oid", 26, 1028, 4},
	operators.Name.Alias():   {"name", 19, 1003, 64},
	operators.Letter.Alias(): {`"char"`, 18, 1002, 1},
}

// BaseType returns the type that holds the values of t, whose kind is one of [Kinds].
func BaseType(t operators.Type) Type {
	if builtIn, ok := Subtypes[t.Subtype]; ok {
		return builtIn
	}
	return Kinds[t.Kind]
}

// OID identifies the [BaseType] of t, or if t is a list, the array of its elements' base type.
func OID(t operators.Type) uint32 {
	if t.Kind == operators.KindList {
		return BaseType(t.Element()).ArrayOID
	}
	return BaseType(t).OID
}

// Column is the type of a column, as PostgreSQL's clients are told it.
type Column struct {
	Type
	Modifier int32 // the length, or the precision and scale, or -1
}

// TypeOf returns what a client is told of any type. A nested type that PostgreSQL lacks is json.
func TypeOf(t operators.Type) Column {
	const header = 4
	if alias, isAlias := aliases[t.Alias()]; isAlias {
		return Column{alias, -1}
	}
	switch {
	case t.Kind == operators.KindList && !t.Element().IsNested():
		element := TypeOf(t.Element())
		return Column{Type{Name: element.Name + "[]", OID: element.ArrayOID, Size: -1}, element.Modifier}
	case t.IsNested():
		return TypeOf(operators.JSON)
	case t.Kind == operators.KindNull, t.Kind >= operators.KindObject:
		return TypeOf(operators.Text)
	case t.Kind == operators.KindDecimal:
		return Column{BaseType(t), int32(t.Precision)<<16 + int32(t.Scale) + header}
	case t.Length() > 0:
		return Column{BaseType(t), int32(t.Length()) + header}
	default:
		return Column{BaseType(t.InMicros()), -1}
	}
}

// Lookup returns the type of a parameter that a client declares by its OID.
func Lookup(oid uint32) (t operators.Type, found bool) {
	t, found = typesByOID()[oid]
	return t, found
}

var typesByOID = sync.OnceValue(func() map[uint32]operators.Type {
	types := map[uint32]operators.Type{
		varcharOID: operators.Text, varcharArrayOID: operators.List(operators.Text),
	}
	for _, t := range []operators.Type{
		operators.Boolean, operators.SmallInt, operators.Integer, operators.BigInt, operators.AnyDecimal, operators.Real,
		operators.Double, operators.Text, operators.Bytes, operators.Date, operators.Timestamp, operators.TimestampTZ,
		operators.Time, operators.Interval, operators.UUID, operators.AnyChar, operators.JSON, operators.JSONB,
		operators.OID, operators.Name, operators.Letter,
	} {
		known := TypeOf(t)
		types[known.OID], types[known.ArrayOID] = t, operators.List(t)
	}
	return types
})
