// Package pgvalue holds PostgreSQL's types and the binary forms of their values. The platform uses it to talk to
// PostgreSQL, and the server to talk to PostgreSQL's clients.
package pgvalue

import (
	"sync"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/wayang/wayang/operators"
)

// Type is a type that is built into PostgreSQL.
type Type struct {
	Name          string // as a cast spells it
	OID, ArrayOID uint32
	Size          int16 // the bytes of a value, or -1 if they vary
}

// Kinds holds the type of each kind that has one.
var Kinds = [...]Type{
	operators.KindNull:        {"boolean", pgtype.BoolOID, pgtype.BoolArrayOID, 1},
	operators.KindBoolean:     {"boolean", pgtype.BoolOID, pgtype.BoolArrayOID, 1},
	operators.KindSmallInt:    {"smallint", pgtype.Int2OID, pgtype.Int2ArrayOID, 2},
	operators.KindInteger:     {"integer", pgtype.Int4OID, pgtype.Int4ArrayOID, 4},
	operators.KindBigInt:      {"bigint", pgtype.Int8OID, pgtype.Int8ArrayOID, 8},
	operators.KindDecimal:     {"numeric", pgtype.NumericOID, pgtype.NumericArrayOID, -1},
	operators.KindNumeric:     {"numeric", pgtype.NumericOID, pgtype.NumericArrayOID, -1},
	operators.KindReal:        {"real", pgtype.Float4OID, pgtype.Float4ArrayOID, 4},
	operators.KindDouble:      {"float8", pgtype.Float8OID, pgtype.Float8ArrayOID, 8},
	operators.KindText:        {"text", pgtype.TextOID, pgtype.TextArrayOID, -1},
	operators.KindBytes:       {"bytea", pgtype.ByteaOID, pgtype.ByteaArrayOID, -1},
	operators.KindDate:        {"date", pgtype.DateOID, pgtype.DateArrayOID, 4},
	operators.KindTimestamp:   {"timestamp", pgtype.TimestampOID, pgtype.TimestampArrayOID, 8},
	operators.KindTimestampTZ: {"timestamptz", pgtype.TimestamptzOID, pgtype.TimestamptzArrayOID, 8},
	operators.KindTime:        {"time", pgtype.TimeOID, pgtype.TimeArrayOID, 8},
	operators.KindInterval:    {"interval", pgtype.IntervalOID, pgtype.IntervalArrayOID, 16},
}

// Subtypes holds the type of each subtype of text that every server has. The others travel as text.
var Subtypes = map[operators.Subtype]Type{
	operators.SubtypeUUID:  {"uuid", pgtype.UUIDOID, pgtype.UUIDArrayOID, 16},
	operators.SubtypeChar:  {"bpchar", pgtype.BPCharOID, pgtype.BPCharArrayOID, -1},
	operators.SubtypeJSON:  {"json", pgtype.JSONOID, pgtype.JSONArrayOID, -1},
	operators.SubtypeJSONB: {"jsonb", pgtype.JSONBOID, pgtype.JSONBArrayOID, -1},
}

// aliases holds the types of the catalog that can be a column or a parameter.
var aliases = map[string]Type{
	operators.OID.Alias():    {"oid", pgtype.OIDOID, pgtype.OIDArrayOID, 4},
	operators.Name.Alias():   {"name", pgtype.NameOID, pgtype.NameArrayOID, 64},
	operators.Letter.Alias(): {`"char"`, pgtype.QCharOID, pgtype.QCharArrayOID, 1},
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
		pgtype.VarcharOID: operators.Text, pgtype.VarcharArrayOID: operators.List(operators.Text),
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
