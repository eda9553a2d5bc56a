package mysql

import (
	"context"
	"strings"
	"sync"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/jdbc/internal/core"
	"github.com/wayang/wayang/operators"
)

const constraintColumns = "CONSTRAINT_CATALOG CONSTRAINT_SCHEMA CONSTRAINT_NAME "

// informationTables has the tables of MySQL's information_schema. Those without a function are empty.
var informationTables = map[string]struct {
	columns string
	fill    func(context.Context, *core.Session, wantedFunc, *listing) error
}{
	"schemata": {"CATALOG_NAME SCHEMA_NAME DEFAULT_CHARACTER_SET_NAME DEFAULT_COLLATION_NAME SQL_PATH", listSchemas},
	"tables": {"TABLE_CATALOG TABLE_SCHEMA TABLE_NAME TABLE_TYPE TABLE_COMMENT ENGINE TABLE_ROWS# DATA_LENGTH# " +
		"INDEX_LENGTH# AUTO_INCREMENT# CREATE_TIME UPDATE_TIME TABLE_COLLATION", listTables},
	"columns": {"TABLE_CATALOG TABLE_SCHEMA TABLE_NAME COLUMN_NAME ORDINAL_POSITION# IS_NULLABLE DATA_TYPE COLUMN_TYPE " +
		"NUMERIC_PRECISION# NUMERIC_SCALE# DATETIME_PRECISION# CHARACTER_MAXIMUM_LENGTH# CHARACTER_OCTET_LENGTH# " +
		"COLUMN_KEY EXTRA COLUMN_COMMENT COLUMN_DEFAULT CHARACTER_SET_NAME COLLATION_NAME GENERATION_EXPRESSION",
		listColumns},

	"key_column_usage": {columns: constraintColumns + "TABLE_CATALOG TABLE_SCHEMA TABLE_NAME COLUMN_NAME " +
		"ORDINAL_POSITION# REFERENCED_TABLE_SCHEMA REFERENCED_TABLE_NAME REFERENCED_COLUMN_NAME"},
	"table_constraints": {columns: constraintColumns + "TABLE_SCHEMA TABLE_NAME CONSTRAINT_TYPE"},
	"referential_constraints": {columns: constraintColumns + "UNIQUE_CONSTRAINT_NAME UPDATE_RULE DELETE_RULE " +
		"TABLE_NAME REFERENCED_TABLE_NAME"},
	"statistics": {columns: "TABLE_CATALOG TABLE_SCHEMA TABLE_NAME NON_UNIQUE# INDEX_SCHEMA INDEX_NAME SEQ_IN_INDEX# " +
		"COLUMN_NAME COLLATION CARDINALITY# INDEX_TYPE"},
	"routines": {columns: "SPECIFIC_NAME ROUTINE_CATALOG ROUTINE_SCHEMA ROUTINE_NAME ROUTINE_TYPE ROUTINE_COMMENT"},
	"keywords": {columns: "WORD RESERVED#"},
}

// wantedFunc reports whether a query may keep the rows that have a value in a column.
type wantedFunc = func(column, value string) bool

// withInformationSchema returns the option that gives a session's queries MySQL's information_schema.
func withInformationSchema(session *core.Session) wayang.Option {
	tables := map[string]wayang.SystemTable{}
	for name, table := range informationTables {
		fields := informationFields()[name]
		rows := func(ctx context.Context, wanted wantedFunc) ([][]operators.Value, error) {
			if table.fill == nil {
				return nil, nil
			}
			listed := &listing{fields: fields}
			err := table.fill(ctx, session, wanted, listed)
			return listed.rows, err
		}
		tables[name] = wayang.SystemTable{Fields: fields, Rows: rows}
	}
	return wayang.WithSystemTables("information_schema", tables)
}

// informationFields has the fields of each table, which all sessions share.
var informationFields = sync.OnceValue(func() map[string][]operators.Field {
	fields := map[string][]operators.Field{}
	for name, table := range informationTables {
		fields[name] = fieldsOf(table.columns)
	}
	return fields
})

func listSchemas(ctx context.Context, session *core.Session, _ wantedFunc, listed *listing) error {
	schemas, err := session.Schemas(ctx, nil)
	for _, schema := range schemas {
		listed.add(catalogName, schema, charsetName, collationName)
	}
	return err
}

func patternOf(wanted wantedFunc, column string) *core.Pattern {
	return core.Where(func(name string) bool { return wanted(column, name) })
}

func listTables(ctx context.Context, session *core.Session, wanted wantedFunc, listed *listing) error {
	tables, err := session.Tables(ctx, patternOf(wanted, "TABLE_SCHEMA"), patternOf(wanted, "TABLE_NAME"))
	for _, table := range tables {
		listed.add(catalogName, table.Schema, table.Name, tableType(table), "")
	}
	return err
}

func listColumns(ctx context.Context, session *core.Session, wanted wantedFunc, listed *listing) error {
	tables, err := session.Columns(ctx, patternOf(wanted, "TABLE_SCHEMA"), patternOf(wanted, "TABLE_NAME"))
	for _, table := range tables {
		for i, field := range table.Fields {
			place := []operators.Value{catalogName, table.Schema, table.Name, field.Name, int64(i + 1), nullable(field)}
			listed.add(append(place, typeFacts(field.Type)...)...)
		}
	}
	return err
}

func tableType(table core.Table) string {
	if table.View {
		return "VIEW"
	}
	return "BASE TABLE"
}

func nullable(field operators.Field) string {
	if field.NotNull {
		return "NO"
	}
	return "YES"
}

func typeName(t operators.Type) string {
	switch known := columnTypeOf(t); {
	case t.Kind == operators.KindDecimal:
		return strings.ToLower(t.String())
	case t.Kind == operators.KindBoolean:
		return known.name + "(1)"
	case known.decimals == 6:
		return known.name + "(6)"
	default:
		return known.name
	}
}

// typeFacts returns the values of information_schema.columns from DATA_TYPE to COLUMN_COMMENT.
func typeFacts(t operators.Type) []operators.Value {
	var precision, scale, timePrecision, length operators.Value
	switch known := columnTypeOf(t); {
	case t.Kind == operators.KindDecimal:
		precision, scale = int64(t.Precision), int64(t.Scale)
	case t.Kind == operators.KindNumeric:
		precision, scale = int64(known.length-2), int64(known.decimals) // the length counts a sign and a point
	case t.IsFloat():
		precision = int64(known.length)
	case t.IsInteger(), t.Kind == operators.KindBoolean:
		precision, scale = int64(max(known.length-1, 1)), int64(0)
	case t.IsTime(), t.Kind == operators.KindTime:
		timePrecision = int64(known.decimals)
	default:
		length = int64(known.length)
	}
	return []operators.Value{columnTypeOf(t).name, typeName(t), precision, scale, timePrecision, length, length, "", "", ""}
}
