package mysql

import (
	"strings"

	gms "github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/samber/lo"

	"github.com/wayang/wayang/compiler/mysql/internal/kernel"
	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
)

// declaredType returns the type that a table's column has for MySQL's clients; see [builder.tableColumn].
func declaredType(t operators.Type) gms.Type {
	const mostDigits = 65
	switch t.InMicros().Kind {
	case operators.KindBoolean:
		return types.Boolean
	case operators.KindSmallInt:
		return types.Int16
	case operators.KindInteger:
		return types.Int32
	case operators.KindBigInt:
		return types.Int64
	case operators.KindDecimal:
		return types.MustCreateDecimalType(t.Precision, min(t.Scale, mostPlaces))
	case operators.KindNumeric:
		return types.MustCreateDecimalType(mostDigits, mostPlaces)
	case operators.KindReal:
		return types.Float32
	case operators.KindDouble:
		return types.Float64
	case operators.KindBytes:
		return types.Blob
	case operators.KindDate:
		return types.Date
	case operators.KindTime:
		return types.Time
	case operators.KindTimestamp:
		return types.DatetimeMaxPrecision
	case operators.KindTimestampTZ:
		return types.TimestampMaxPrecision
	}
	if t.IsJSON() || t.IsNested() {
		return types.JSON
	}
	return types.Text
}

// TypeName returns the type of a table's column as MySQL spells it, such as decimal(10,2).
func TypeName(t operators.Type) string { return declaredType(t).String() }

// CreateTable returns the statement that would make a table in MySQL.
func CreateTable(name string, fields []operators.Field) string {
	formatter := gms.DefaultMySQLSchemaFormatter
	columns := lo.Map(fields, func(field operators.Field, _ int) string {
		column := &gms.Column{Name: field.Name, Type: declaredType(field.Type), Nullable: !field.NotNull}
		return formatter.GenerateCreateTableColumnDefinition(column, "", "", gms.Collation_utf8mb4_0900_bin)
	})
	return formatter.GenerateCreateTableStatement(name, columns, "", "", Charset, Collation, "")
}

// CreateView returns what MySQL's clients are shown of a view's definition: its columns.
func CreateView(name string, fields []operators.Field) string {
	columns := lo.Map(fields, func(field operators.Field, _ int) string { return QuoteName(field.Name) })
	return "CREATE ALGORITHM=UNDEFINED VIEW " + QuoteName(name) + " (" + strings.Join(columns, ", ") +
		") AS /* a query in Wayang's SQL */"
}

// QuoteName puts a name in backquotes.
func QuoteName(name string) string { return gms.DefaultMySQLSchemaFormatter.QuoteIdentifier(name) }

// AppendFloat writes a float of 32 or 64 bits as MySQL does, with the fewest digits that identify it.
func AppendFloat(dst []byte, x float64, bitSize int) []byte {
	return kernel.AppendFloat(dst, x, bitSize)
}

// AppendTime writes microseconds as a TIME. In a query's result, that is also what an INTERVAL is.
func AppendTime(dst []byte, micros int64) []byte {
	return kernel.AppendTime(dst, micros, kernel.NeededFraction(micros))
}

// AppendDatetime writes microseconds since 1970 as a DATETIME.
func AppendDatetime(dst []byte, micros int64) []byte {
	date, clock := scalar.FloorDiv(micros, scalar.MicrosPerDay)
	return AppendTime(append(scalar.AppendDate(dst, date), ' '), clock)
}
