package postgres

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/wayang/wayang/internal/compute/pgvalue"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/sqlgen"
)

// The kinds of relation that are treated apart, as pg_class names them.
const (
	ordinaryTable    = "r"
	partitionedTable = "p"
	view             = "v"
)

// relation is the Handle of a table.
type relation struct {
	kind        string
	hasChildren bool // partitions, or tables that inherit from it
	columns     []column
	pages       []platforms.Page // if not nil, the only ones to read
}

func relationOf(table *operators.Table) relation {
	stored, _ := table.Handle.(relation)
	return stored
}

// column is how a table stores a field.
type column struct {
	Name      string
	NotNull   bool
	Declared  string // the type as the table declares it
	Generated bool   // the server computes it, or it is an identity that an UPDATE cannot set

	// The type that is left when domains and arrays have been looked through.
	OID        uint32
	Base       string
	Modified   string // Base with its length or precision
	Delimiter  string // between the elements of its arrays
	Modifier   int32
	Labels     []string // of an enum
	IsEnum     bool
	IsDomain   bool
	ArrayDepth int

	Collation     uint32 // zero for the database's default, which is deterministic
	CollationName string
	Deterministic bool

	since *mark // if the field is no column, but says whether its row was written since
}

func columnOf(table *operators.Table, field int) column {
	if stored, ok := table.Handle.(relation); ok {
		return stored.columns[field]
	}
	t := table.Fields[field].Type
	return column{OID: pgvalue.OID(elementOf(t)), Deterministic: true}
}

// readAsText reports whether the column's values are neither text nor varchar, but are read as a kind of text.
func (c column) readAsText() bool {
	hasKind := slices.ContainsFunc(pgvalue.Kinds[:], func(t pgvalue.Type) bool { return t.OID == c.OID })
	return !hasKind && c.OID != pgtype.VarcharOID
}

// digits returns the precision and scale that a numeric column declares, if a decimal can have them.
func (c column) digits() (precision, scale int, ok bool) {
	const header, scaleBits = 4, 11
	packed := c.Modifier - header
	precision, scale = int(packed>>16), int(packed<<(32-scaleBits)>>(32-scaleBits))
	if scale < 0 {
		precision, scale = precision-scale, 0
	}
	return precision, scale, packed >= 0 && max(precision, scale) <= operators.MaxPrecision
}

// unbounded reports whether the column may hold numbers that its field's type does not.
func (c column) unbounded() bool {
	_, _, ok := c.digits()
	return c.OID == pgtype.NumericOID && c.Declared != "" && !ok
}

// ownScales is the numeric_scale of a URL that gives none.
const ownScales = -1

func (c column) numericType(numericScale int) operators.Type {
	precision, scale, fits := c.digits()
	switch {
	case !fits && numericScale == ownScales:
		return operators.AnyDecimal
	case c.Modifier < 0 || scale > operators.MaxPrecision:
		return operators.Decimal(operators.MaxPrecision, numericScale)
	default:
		return operators.Decimal(precision, scale)
	}
}

func (c column) fieldType(platform string, numericScale int) operators.Type {
	var t operators.Type
	switch {
	case c.readAsText(), c.OID == pgtype.VarcharOID:
		t = c.textType(platform)
	case c.OID == pgtype.NumericOID:
		t = c.numericType(numericScale)
	default:
		for kind, server := range pgvalue.Kinds {
			if server.OID == c.OID {
				t.Kind = operators.Kind(kind)
			}
		}
	}
	switch {
	case t.Kind == operators.KindUnsupported, c.ArrayDepth > 1:
		return operators.Unsupported(c.Declared)
	case c.ArrayDepth == 1:
		return operators.List(t)
	default:
		return t
	}
}

func read(table *operators.Table, field int, sql string) (string, error) {
	c, t := columnOf(table, field), table.Fields[field].Type
	switch {
	case c.since != nil:
		return c.since.excludes(sql), nil
	case c.unbounded() && c.IsDomain:
		sql = "CAST(" + sql + " AS numeric" + strings.Repeat("[]", c.ArrayDepth) + ")"
	case elementOf(t).Subtype == operators.SubtypeOpaque:
		sql = outputText(sql, t)
	case c.readAsText() && c.OID != pgvalue.OID(elementOf(t)), c.IsDomain,
		c.OID == pgtype.VarcharOID && c.ArrayDepth > 0:
		sql = castTo(sql, t)
	}
	if c.ArrayDepth > 0 {
		sql = "(" + sql + ")[:]" // a list starts at 1, and so does a slice, whatever the array's own bounds are
	}
	if c.Collation != 0 {
		// Its own collation may call different texts equal, or clash with another column's.
		sql += ` COLLATE "C"`
	}
	return sql, nil
}

// validate refuses the values that would be an error if they were fetched. As a condition of its own it leaves the
// columns bare for indexes and statistics. The planner, finding it costly, tests it after the other conditions, and
// expects IS NOT NULL to keep nearly every row.
func validate(columns []sqlgen.Origin) string {
	var cases strings.Builder
	for _, o := range columns {
		for _, f := range faultsOf(o) {
			message := fmt.Sprintf("%sa value of %s.%s %s", failureMark, o.Table.Name, o.Table.Fields[o.Field].Name, f.what)
			cases.WriteString("\n    WHEN " + f.test + " THEN " + sqlgen.QuoteText(message))
		}
	}
	if cases.Len() == 0 {
		return ""
	}
	return "(CAST(CASE" + cases.String() + "\n  END AS boolean) IS NULL) IS NOT NULL"
}

// fault is a kind of stored value that Wayang's type cannot hold.
type fault struct{ test, what string }

func faultsOf(o sqlgen.Origin) (faults []fault) {
	t := o.Table.Fields[o.Field].Type
	element := elementOf(t)
	value := o.SQL
	if t.Kind == operators.KindList {
		faults = append(faults, fault{"array_ndims(" + o.SQL + ") > 1", "is an array of several dimensions"})
		value = "element"
	}
	var f fault
	switch {
	case element.Kind != operators.KindDecimal:
		return faults
	case columnOf(o.Table, o.Field).unbounded():
		f.test = fmt.Sprintf("%[1]s <> round(%[1]s, %[2]d) OR abs(%[1]s) >= 1e%[3]d",
			value, element.Scale, element.Precision-element.Scale)
		f.what = "is NaN or does not fit " + element.String() + "; see numeric_scale"
	default:
		f = fault{value + " = 'NaN'", "is NaN"}
	}
	if t.Kind == operators.KindList {
		f.test = "EXISTS (SELECT FROM unnest(" + o.SQL + ") AS elements(element) WHERE " + f.test + ")"
	}
	return append(faults, f)
}

// store reads text as a value of the column's type, as COPY does, and leaves other conversions to the INSERT. The cast
// names no length: a cast to bit(3) or varchar(3) would cut a longer value, which the INSERT refuses.
func store(table *operators.Table, field int, value sqlgen.Term) (string, error) {
	c := columnOf(table, field)
	takesText := slices.Contains([]uint32{pgtype.TextOID, pgtype.VarcharOID, pgtype.BPCharOID}, c.OID)
	isList := value.Type.Kind == operators.KindList
	switch {
	case value.Type.Kind == operators.KindNull:
		return "NULL", nil
	case elementOf(value.Type).Kind != operators.KindText, takesText && (isList || c.ArrayDepth == 0), c.Base == "":
		return value.SQL, nil
	case c.ArrayDepth > 1: // the inner arrays are a domain's, whose input checks the length
		return "CAST(" + value.Bare() + " AS " + c.Declared + ")", nil
	default:
		return "CAST(" + value.Bare() + " AS " + c.Base + strings.Repeat("[]", c.ArrayDepth) + ")", nil
	}
}

var canonicalUUID = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
})

// equalAsStored reports whether the column's stored values are equal just when their texts are.
func (c column) equalAsStored() bool {
	return c.Deterministic && c.ArrayDepth == 0 && (c.IsEnum && !c.IsDomain || slices.Contains(
		[]uint32{pgtype.TextOID, pgtype.VarcharOID, pgtype.BPCharOID, pgtype.UUIDOID}, c.OID))
}

// canHold reports whether some stored value is read as the text.
func (c column) canHold(text string) bool {
	switch {
	case c.IsEnum:
		return slices.Contains(c.Labels, text)
	case c.OID == pgtype.UUIDOID:
		return canonicalUUID().MatchString(text)
	default:
		return c.OID != pgtype.BPCharOID || !strings.HasSuffix(text, " ")
	}
}
