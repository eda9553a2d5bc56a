package mysql

import (
	"context"
	"math"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/compiler/mysql"
	"github.com/wayang/wayang/jdbc/internal/core"
	"github.com/wayang/wayang/operators"
)

const informationSchema = "information_schema"

const (
	tableColumns      = "TABLE_CATALOG TABLE_SCHEMA TABLE_NAME "
	constraintColumns = "CONSTRAINT_CATALOG CONSTRAINT_SCHEMA CONSTRAINT_NAME "
	typeColumns       = "DATA_TYPE CHARACTER_MAXIMUM_LENGTH# CHARACTER_OCTET_LENGTH# NUMERIC_PRECISION# NUMERIC_SCALE# " +
		"DATETIME_PRECISION# CHARACTER_SET_NAME COLLATION_NAME "
	privilegeColumns = "PRIVILEGE_TYPE IS_GRANTABLE"
	// statusColumns follow a table's type, and its name in SHOW TABLE STATUS.
	statusColumns = "ENGINE VERSION# ROW_FORMAT TABLE_ROWS# AVG_ROW_LENGTH# DATA_LENGTH# MAX_DATA_LENGTH# INDEX_LENGTH# " +
		"DATA_FREE# AUTO_INCREMENT# CREATE_TIME UPDATE_TIME CHECK_TIME TABLE_COLLATION CHECKSUM# " +
		"CREATE_OPTIONS TABLE_COMMENT"
)

// informationTables has the tables of MySQL's information_schema. Those without a function are empty.
var informationTables = map[string]struct {
	columns string
	fill    fillFunc
}{
	"schemata": {"CATALOG_NAME SCHEMA_NAME DEFAULT_CHARACTER_SET_NAME DEFAULT_COLLATION_NAME SQL_PATH " +
		"DEFAULT_ENCRYPTION", listSchemas},
	"tables": {tableColumns + "TABLE_TYPE " + statusColumns, listTables},
	"views": {tableColumns + "VIEW_DEFINITION CHECK_OPTION IS_UPDATABLE DEFINER SECURITY_TYPE CHARACTER_SET_CLIENT " +
		"COLLATION_CONNECTION", listViews},
	"columns": {tableColumns + "COLUMN_NAME ORDINAL_POSITION# COLUMN_DEFAULT IS_NULLABLE " + typeColumns +
		"COLUMN_TYPE COLUMN_KEY EXTRA PRIVILEGES COLUMN_COMMENT GENERATION_EXPRESSION SRS_ID#", listColumns},
	"character_sets": {"CHARACTER_SET_NAME DEFAULT_COLLATE_NAME DESCRIPTION MAXLEN#",
		oneRow(mysql.Charset, mysql.Collation, charsetDescription, int64(utf8.UTFMax))},
	"collations": {"COLLATION_NAME CHARACTER_SET_NAME ID# IS_DEFAULT IS_COMPILED SORTLEN# PAD_ATTRIBUTE",
		oneRow(collationFacts()...)},
	"collation_character_set_applicability": {"COLLATION_NAME CHARACTER_SET_NAME", oneRow(mysql.Collation, mysql.Charset)},

	"key_column_usage": {columns: constraintColumns + tableColumns + "COLUMN_NAME ORDINAL_POSITION# " +
		"POSITION_IN_UNIQUE_CONSTRAINT# REFERENCED_TABLE_SCHEMA REFERENCED_TABLE_NAME REFERENCED_COLUMN_NAME"},
	"table_constraints": {columns: constraintColumns + "TABLE_SCHEMA TABLE_NAME CONSTRAINT_TYPE ENFORCED"},
	"check_constraints": {columns: constraintColumns + "CHECK_CLAUSE"},
	"referential_constraints": {columns: constraintColumns + "UNIQUE_CONSTRAINT_CATALOG UNIQUE_CONSTRAINT_SCHEMA " +
		"UNIQUE_CONSTRAINT_NAME MATCH_OPTION UPDATE_RULE DELETE_RULE TABLE_NAME REFERENCED_TABLE_NAME"},
	"statistics": {columns: tableColumns + "NON_UNIQUE# INDEX_SCHEMA INDEX_NAME SEQ_IN_INDEX# COLUMN_NAME COLLATION " +
		"CARDINALITY# SUB_PART# PACKED NULLABLE INDEX_TYPE COMMENT INDEX_COMMENT IS_VISIBLE EXPRESSION"},
	"partitions": {columns: tableColumns + "PARTITION_NAME SUBPARTITION_NAME PARTITION_ORDINAL_POSITION# " +
		"PARTITION_METHOD PARTITION_EXPRESSION PARTITION_DESCRIPTION TABLE_ROWS#"},
	"routines": {columns: "SPECIFIC_NAME ROUTINE_CATALOG ROUTINE_SCHEMA ROUTINE_NAME ROUTINE_TYPE " + typeColumns +
		"DTD_IDENTIFIER ROUTINE_BODY ROUTINE_DEFINITION IS_DETERMINISTIC CREATED LAST_ALTERED ROUTINE_COMMENT DEFINER"},
	"parameters": {columns: "SPECIFIC_CATALOG SPECIFIC_SCHEMA SPECIFIC_NAME ORDINAL_POSITION# PARAMETER_MODE " +
		"PARAMETER_NAME " + typeColumns + "DTD_IDENTIFIER ROUTINE_TYPE"},
	"triggers": {columns: "TRIGGER_CATALOG TRIGGER_SCHEMA TRIGGER_NAME EVENT_MANIPULATION EVENT_OBJECT_SCHEMA " +
		"EVENT_OBJECT_TABLE ACTION_STATEMENT ACTION_TIMING"},
	"events":            {columns: "EVENT_CATALOG EVENT_SCHEMA EVENT_NAME EVENT_DEFINITION STATUS"},
	"engines":           {columns: "ENGINE SUPPORT COMMENT TRANSACTIONS XA SAVEPOINTS"},
	"table_privileges":  {columns: "GRANTEE " + tableColumns + privilegeColumns},
	"column_privileges": {columns: "GRANTEE " + tableColumns + "COLUMN_NAME " + privilegeColumns},
	"keywords":          {columns: "WORD RESERVED#"},
}

const charsetDescription = "UTF-8 Unicode"

func collationFacts() []operators.Value {
	const id = 309
	return []operators.Value{mysql.Collation, mysql.Charset, int64(id), "Yes", "Yes", int64(1), "NO PAD"}
}

// fillFunc adds a table's rows to a listing.
type fillFunc func(context.Context, *core.Session, wantedFunc, *listing) error

func oneRow(values ...operators.Value) fillFunc {
	return func(_ context.Context, _ *core.Session, _ wantedFunc, listed *listing) error {
		listed.add(values...)
		return nil
	}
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
	return wayang.WithSystemTables(informationSchema, tables)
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
		listed.add(catalogName, schema, mysql.Charset, mysql.Collation, nil, "NO")
	}
	return err
}

func patternOf(wanted wantedFunc, column string) *core.Pattern {
	return core.Where(func(name string) bool { return wanted(column, name) })
}

func listTables(ctx context.Context, session *core.Session, wanted wantedFunc, listed *listing) error {
	tables, err := session.Tables(ctx, patternOf(wanted, "TABLE_SCHEMA"), patternOf(wanted, "TABLE_NAME"))
	for _, table := range tables {
		identity := []operators.Value{catalogName, table.Schema, table.Name, tableType(table)}
		listed.add(append(identity, tableStatus()...)...)
	}
	return err
}

// tableStatus returns the values of statusColumns. Sizes and times are unknown, since listing opens no table.
func tableStatus() []operators.Value {
	const unknown = 13
	return append(make([]operators.Value, unknown), mysql.Collation, nil, "", "")
}

// listViews shows no view's SQL, which is Wayang's and may name tables that the account cannot see.
func listViews(ctx context.Context, session *core.Session, wanted wantedFunc, listed *listing) error {
	tables, err := session.Tables(ctx, patternOf(wanted, "TABLE_SCHEMA"), patternOf(wanted, "TABLE_NAME"))
	for _, table := range tables {
		if table.View {
			listed.add(catalogName, table.Schema, table.Name, "", "NONE", "NO", "", "DEFINER",
				mysql.Charset, mysql.Collation)
		}
	}
	return err
}

func listColumns(ctx context.Context, session *core.Session, wanted wantedFunc, listed *listing) error {
	tables, err := session.Columns(ctx, patternOf(wanted, "TABLE_SCHEMA"), patternOf(wanted, "TABLE_NAME"))
	for _, table := range tables {
		for i, field := range table.Fields {
			place := []operators.Value{catalogName, table.Schema, table.Name, field.Name, int64(i + 1), nil, nullable(field)}
			rest := []operators.Value{mysql.TypeName(field.Type), "", "", "select", "", ""}
			listed.add(slices.Concat(place, typeFacts(field.Type), rest)...)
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

// collationOf returns a column's character set and collation, or NULLs.
func collationOf(t operators.Type) (charset, collation operators.Value) {
	if mysql.TypeName(t) != "text" {
		return nil, nil
	}
	return mysql.Charset, mysql.Collation
}

// typeFacts returns the values of typeColumns.
func typeFacts(t operators.Type) []operators.Value {
	var precision, scale, timePrecision, length operators.Value
	name, _, _ := strings.Cut(mysql.TypeName(t), "(")
	switch known := columnTypeOf(t); {
	case t.Kind == operators.KindDecimal:
		precision, scale = int64(t.Precision), int64(t.Scale)
	case t.Kind == operators.KindNumeric:
		precision, scale = int64(known.length-2), int64(known.decimals) // the length counts a sign and a point
	case t.IsFloat():
		precision = int64(known.length)
	case t.IsInteger(), t.Kind == operators.KindBoolean:
		precision, scale = int64(max(known.length-1, 1)), int64(0)
	case t.IsTimestamp(), t.Kind == operators.KindTime:
		timePrecision = int64(known.decimals)
	case name == "text", name == "blob":
		length = int64(math.MaxUint16)
	}
	charset, collation := collationOf(t)
	return []operators.Value{name, length, length, precision, scale, timePrecision, charset, collation}
}
