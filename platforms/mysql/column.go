package mysql

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/sqlgen"
)

// relation is the Handle of a table.
type relation struct {
	storedName      string // differs from the table's name while the table is hidden
	engine          string // such as InnoDB; empty for a view
	isTransactional bool
	rows            float64 // as the server estimates them
	columns         []column
}

func relationOf(table *operators.Table) relation {
	stored, _ := table.Handle.(relation)
	return stored
}

func (r relation) isView() bool { return r.engine == "" }

// column is how a table stores a field.
type column struct {
	base, declared     string // as in varchar and varchar(10)
	charset, collation string
	length             int // in characters, bytes or bits
	precision, scale   int // the scale is that of seconds too; it is -1 for a float that declares none
	comment            string
	isGenerated        bool

	isBytewise    bool // its collation is the connection's
	badDateIsNull bool
}

// columnOf returns the zero column for a table that another catalog described.
func columnOf(table *operators.Table, field int) column {
	if stored, ok := table.Handle.(relation); ok {
		return stored.columns[field]
	}
	return column{}
}

func originOf(t sqlgen.Term) column { return columnOf(t.Origin.Table, t.Origin.Field) }

func (c column) isUnsigned() bool { return strings.Contains(c.declared, " unsigned") }

func (c column) isText() bool {
	return c.base == "char" || c.base == "varchar" || strings.HasSuffix(c.base, "text")
}

func (c column) isInteger() bool { return slices.Contains(integerTypes, c.base) }

var integerTypes = []string{"tinyint", "smallint", "mediumint", "int", "bigint"}

// unsignedLong holds any 64 bits.
var unsignedLong = operators.Decimal(20, 0)

var (
	plainTypes = map[string]operators.Type{
		"tinyint": operators.SmallInt, "smallint": operators.SmallInt, "year": operators.SmallInt,
		"mediumint": operators.Integer, "int": operators.Integer, "bigint": operators.BigInt,
		"float": operators.Real, "double": operators.Double,
		"date": operators.Date, "time": operators.Time,
		"datetime": operators.Timestamp, "timestamp": operators.TimestampTZ,
		"set": operators.Text, "json": operators.JSON,
		"uuid": operators.UUID, "inet4": operators.Text, "inet6": operators.Text,
	}
	unsignedTypes = map[string]operators.Type{
		"smallint": operators.Integer, "int": operators.BigInt, "bigint": unsignedLong,
	}
)

// fieldType returns the type as which the column is read. An enum gets the given name.
func (c column) fieldType(enumName string, tinyintIsNumber bool) operators.Type {
	plain, isPlain := plainTypes[c.base]
	wider, needsWider := unsignedTypes[c.base]
	switch {
	case c.declared == "tinyint(1)" && !tinyintIsNumber, c.declared == "bit(1)":
		return operators.Boolean
	case needsWider && c.isUnsigned():
		return wider
	case c.base == "datetime" && c.comment == zonedComment:
		return operators.TimestampTZ
	case isPlain:
		return plain
	case c.isText():
		return operators.Text
	case strings.HasSuffix(c.base, "binary"), strings.HasSuffix(c.base, "blob"):
		return operators.Bytes
	case c.base == "decimal" && c.precision <= operators.MaxPrecision && c.scale <= maxScale:
		return operators.Decimal(c.precision, c.scale)
	case c.base == "decimal":
		return operators.AnyDecimal
	case c.declared == "bit(64)":
		return unsignedLong
	case c.base == "bit":
		return operators.BigInt
	case c.base == "enum":
		return enumType(enumName, c.declared)
	default:
		return operators.Unsupported(c.declared)
	}
}

// enumType reads a declaration such as enum('a','b'). The catalog shows a question mark for some characters, and
// escapes others with a backslash. A column with such a label is read as TEXT.
func enumType(name, declared string) operators.Type {
	if strings.ContainsAny(declared, `?\`) {
		return operators.Text
	}
	const quote = "\x00" // stands for a doubled one
	var labels []string
	for rest := strings.TrimPrefix(declared, "enum("); strings.HasPrefix(rest, "'"); {
		label, after, _ := strings.Cut(strings.ReplaceAll(rest[1:], "''", quote), "'")
		labels = append(labels, strings.ReplaceAll(label, quote, "'"))
		rest = strings.TrimPrefix(strings.ReplaceAll(after, quote, "''"), ",")
	}
	return operators.Enum(name, labels)
}

func read(table *operators.Table, field int, sql string) (string, error) {
	c, t := columnOf(table, field), table.Fields[field].Type
	switch {
	case c.base == "", c.isBytewise:
		return sql, nil
	case t.Kind == operators.KindText:
		return castTo(sql, t), nil
	case t.Kind == operators.KindNumeric:
		return castTo(sql+" + 0", t), nil // the sum drops the zeros of ZEROFILL
	case t.IsInstant() && c.badDateIsNull:
		return "CASE WHEN " + isCalendarDay(sql) + " THEN " + sql + " END", nil
	// The server prints a FLOAT with six digits, and compares a DOUBLE(m,d) only to d places.
	case t.Kind == operators.KindReal, t.Kind == operators.KindDouble && c.scale >= 0:
		return castTo(sql, t), nil
	case c.base == "bit":
		return castTo(sql+" + 0", t), nil
	case c.isUnsigned(), c.base == "year": // arithmetic on those is unsigned
		return castTo(sql, t), nil
	default:
		return sql, nil
	}
}

// isCalendarDay is true for NULL too. Adding to a date such as 0000-00-00 or 2021-02-31 gives NULL or another day.
func isCalendarDay(sql string) string { return sql + " + INTERVAL 0 DAY <=> " + sql }

// validate refuses the stored values that Wayang's types cannot hold. As a condition of its own, it leaves the columns
// bare for indexes.
func validate(columns []sqlgen.Origin) string {
	var cases strings.Builder
	for _, o := range columns {
		if test, f := faultOf(o); test != "" {
			subject := o.Table.Name + "." + o.Table.Fields[o.Field].Name
			fmt.Fprintf(&cases, "\n    WHEN %s THEN %s", test, f.raising(subject))
		}
	}
	if cases.Len() == 0 {
		return ""
	}
	return "CASE" + cases.String() + "\n  END IS NULL"
}

// faultOf returns the test for a value that the field's type cannot hold, or "".
func faultOf(o sqlgen.Origin) (string, fault) {
	c, t := columnOf(o.Table, o.Field), o.Table.Fields[o.Field].Type
	switch {
	case t.IsInstant() && !c.badDateIsNull:
		return "NOT (" + isCalendarDay(o.SQL) + ")", badDate
	case t.Kind == operators.KindTime:
		return o.SQL + " NOT BETWEEN TIME '00:00:00' AND TIME '24:00:00'", badTime
	case t.Kind == operators.KindBoolean && c.base == "tinyint":
		return o.SQL + " NOT IN (0, 1)", badBoolean
	default:
		return "", ""
	}
}
