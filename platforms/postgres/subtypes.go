package postgres

import (
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/sqlgen"
)

// This file says how the subtypes of text are held in statements and temporary tables.
//
// A subtype that is built into every server has that type there. An enum, a citext and an opaque type are held as their
// text, because the server that runs a statement may lack the type.

// takesCollation reports whether COLLATE may follow a term of type t.
func takesCollation(t operators.Type) bool {
	t = elementOf(t)
	return t.Kind == operators.KindText && t.Subtype != operators.SubtypeUUID && !t.IsJSON()
}

// textType returns the type of a column's values, or elements, that are of no other kind than text.
func (c column) textType(platform string) operators.Type {
	const header = 4
	switch c.OID {
	case pgtype.TextOID, pgtype.VarcharOID, pgtype.NameOID, pgtype.QCharOID:
		return operators.Text
	case pgtype.UUIDOID:
		return operators.UUID
	case pgtype.JSONOID:
		return operators.JSON
	case pgtype.JSONBOID:
		return operators.JSONB
	}
	switch {
	case c.OID == pgtype.BPCharOID && c.Modifier > header:
		return operators.Char(int(c.Modifier - header))
	case c.OID == pgtype.BPCharOID:
		return operators.AnyChar
	case c.IsEnum:
		return operators.Enum(c.Base, c.Labels)
	case c.Base == "citext" || strings.HasSuffix(c.Base, ".citext"):
		return operators.CIText
	case c.ArrayDepth > 0 && c.Delimiter != ",": // see [outputText]
		return operators.Unsupported(c.Declared)
	default:
		return operators.Opaque(platform, c.Modified)
	}
}

// outputText returns what the server prints for a value of the opaque type t. A cast to text may give something else.
func outputText(sql string, t operators.Type) string {
	if t.Kind == operators.KindList {
		return castTo(castTo(sql, operators.Text), t)
	}
	// IS NULL would be true of a record whose fields are all NULL.
	return "CASE WHEN num_nulls(" + sql + ") = 0 THEN format('%s', " + sql + ") END"
}

var typeModifier = regexp.MustCompile(`\([^()"]*\)([^"]*)$`)

// unmodified returns the name of an opaque type without its length or precision, to which a cast would cut a value.
func unmodified(t operators.Type) string {
	name := typeModifier.ReplaceAllString(t.String(), "$1")
	if name == "bit" { // which means bit(1)
		return `"bit"`
	}
	return name
}

// asStored returns a term that has an origin in the type that its table stores, which indexes and statistics know.
func asStored(t sqlgen.Term) string {
	c := originOf(t)
	if c.IsDomain { // a domain over an enum has no operators
		return "CAST(" + t.Origin.SQL + " AS " + c.Base + strings.Repeat("[]", c.ArrayDepth) + ")"
	}
	return t.Origin.SQL
}

// asOwnType returns a term of an opaque type as a value of that type.
func asOwnType(t sqlgen.Term) string {
	switch {
	case t.Origin != nil:
		return asStored(t)
	case t.Type.Kind == operators.KindList:
		return "CAST(" + t.Bare() + " AS " + unmodified(t.Type.Element()) + "[])"
	default:
		return "CAST(" + t.Bare() + " AS " + unmodified(t.Type) + ")"
	}
}
