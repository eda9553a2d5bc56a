package catalog

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// InformationSchema is the schema in which the catalog describes itself.
const InformationSchema = "information_schema"

// Inspector looks at the tables on behalf of one scan of information_schema. Scans run concurrently with each other
// and with planning, so each has an inspector, and a catalog, of its own.
type Inspector interface {
	Catalog() *Catalog
	// FieldsOf returns the columns of a table or a view.
	FieldsOf(name Name) ([]operators.Field, error)
	Close()
}

// InformationTables returns the tables of information_schema. Their columns are named as PostgreSQL's are.
func InformationTables(inspect func(context.Context) Inspector) map[string]SystemTable {
	type rowsFunc = func(context.Context, Inspector, Filter) ([][]operators.Value, error)
	table := func(fields []operators.Field, rows rowsFunc) SystemTable {
		return SystemTable{fields, func(ctx context.Context, filter Filter) ([][]operators.Value, error) {
			inspector := inspect(ctx)
			defer inspector.Close()
			return rows(ctx, inspector, filter)
		}}
	}
	return map[string]SystemTable{
		"schemata": table(schemataFields, schemataRows),
		"tables":   table(tablesFields, tablesRows),
		"columns":  table(columnsFields, columnsRows),
	}
}

func fieldsOfType(t operators.Type, names string) []operators.Field {
	var fields []operators.Field
	for name := range strings.FieldsSeq(names) {
		fields = append(fields, operators.Field{Name: name, Type: t})
	}
	return fields
}

var (
	schemataFields = fieldsOfType(operators.Text, "catalog_name schema_name")
	tablesFields   = fieldsOfType(operators.Text, "table_catalog table_schema table_name table_type")
	columnsFields  = slices.Concat(
		fieldsOfType(operators.Text, "table_catalog table_schema table_name column_name"),
		fieldsOfType(operators.Integer, "ordinal_position"),
		fieldsOfType(operators.Text, "column_default is_nullable data_type"),
		fieldsOfType(operators.Integer, "character_maximum_length numeric_precision numeric_precision_radix"),
		fieldsOfType(operators.Integer, "numeric_scale datetime_precision"),
		fieldsOfType(operators.Text, "column_type"))
)

// wantedTables lists the tables of the holders that may have a schema which the filter wants.
func (c *Catalog) wantedTables(ctx context.Context, filter Filter, schemaColumn string) ([]Name, error) {
	var names []Name
	for _, holder := range c.holders {
		if !filter.Wants(schemaColumn, holder.Name) && !filter.wantsPrefix(schemaColumn, holder.Name+".") {
			continue
		}
		listed := c.list(ctx, holder)
		if listed.err != nil {
			return nil, listed.err
		}
		for _, name := range listed.names {
			if filter.Wants(schemaColumn, name.FlatSchema()) && filter.Wants("table_name", name.Name) {
				names = append(names, name)
			}
		}
	}
	return names, nil
}

func schemataRows(ctx context.Context, inspector Inspector, filter Filter) ([][]operators.Value, error) {
	c := inspector.Catalog()
	names, err := c.wantedTables(ctx, filter, "schema_name")
	schemas := c.Holders()
	for _, name := range names {
		schemas = append(schemas, name.FlatSchema())
	}
	slices.Sort(schemas)
	var rows [][]operators.Value
	for _, schema := range slices.Compact(schemas) {
		rows = append(rows, []operators.Value{c.name, schema})
	}
	return rows, err
}

func tablesRows(ctx context.Context, inspector Inspector, filter Filter) ([][]operators.Value, error) {
	c := inspector.Catalog()
	names, err := c.wantedTables(ctx, filter, "table_schema")
	rows := make([][]operators.Value, len(names))
	for i, name := range names {
		kind := "BASE TABLE"
		if name.View {
			kind = "VIEW"
		}
		rows[i] = []operators.Value{c.name, name.FlatSchema(), name.Name, kind}
	}
	return rows, err
}

// columnsRows opens each table that the filter wants. One of several that cannot be read is left out with a warning,
// so that a broken file does not hide its neighbours.
func columnsRows(ctx context.Context, inspector Inspector, filter Filter) ([][]operators.Value, error) {
	c := inspector.Catalog()
	names, err := c.wantedTables(ctx, filter, "table_schema")
	if err != nil {
		return nil, err
	}
	var rows [][]operators.Value
	for _, name := range names {
		fields, err := inspector.FieldsOf(name)
		switch {
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case err != nil && len(names) == 1:
			return nil, err
		case err != nil:
			platforms.Warn(ctx, fmt.Sprintf("the columns of %s are not listed: %v", name, err))
		}
		for i, field := range fields {
			rows = append(rows, c.columnRow(name, i+1, field))
		}
	}
	return rows, nil
}

func (c *Catalog) columnRow(table Name, position int, field operators.Field) []operators.Value {
	nullable := "YES"
	if field.NotNull {
		nullable = "NO"
	}
	t := describeType(field.Type)
	return []operators.Value{
		c.name, table.FlatSchema(), table.Name, field.Name, int64(position), nil, nullable, t.name,
		t.length, t.precision, t.radix, t.scale, t.timePrecision, field.Type.String(),
	}
}

// typeDescription is what information_schema.columns says of a type. Each number is an int64, or nil.
type typeDescription struct {
	name                                           string
	precision, radix, scale, timePrecision, length operators.Value
}

func describeType(t operators.Type) typeDescription {
	const binary, decimal, microseconds, none int64 = 2, 10, 6, 0
	switch t.Kind {
	case operators.KindSmallInt:
		return typeDescription{"smallint", int64(16), binary, none, nil, nil}
	case operators.KindInteger:
		return typeDescription{"integer", int64(32), binary, none, nil, nil}
	case operators.KindBigInt:
		return typeDescription{"bigint", int64(64), binary, none, nil, nil}
	case operators.KindDecimal:
		return typeDescription{"numeric", int64(t.Precision), decimal, int64(t.Scale), nil, nil}
	case operators.KindNumeric:
		return typeDescription{name: "numeric", radix: decimal}
	case operators.KindReal:
		return typeDescription{"real", int64(24), binary, nil, nil, nil}
	case operators.KindDouble:
		return typeDescription{"double precision", int64(53), binary, nil, nil, nil}
	case operators.KindDate:
		return typeDescription{name: "date", timePrecision: none}
	case operators.KindTime:
		return typeDescription{name: "time without time zone", timePrecision: microseconds}
	case operators.KindTimestamp:
		return typeDescription{name: "timestamp without time zone", timePrecision: microseconds}
	case operators.KindTimestampTZ:
		return typeDescription{name: "timestamp with time zone", timePrecision: microseconds}
	case operators.KindNanoTimestamp, operators.KindNanoTimestampTZ:
		description := describeType(t.InMicros())
		description.timePrecision = int64(9)
		return description
	case operators.KindInterval:
		return typeDescription{name: "interval", timePrecision: microseconds}
	case operators.KindBoolean:
		return typeDescription{name: "boolean"}
	case operators.KindText, operators.KindNull:
		return describeText(t)
	case operators.KindBytes:
		return typeDescription{name: "bytea"}
	case operators.KindList:
		return typeDescription{name: "ARRAY"}
	default:
		return typeDescription{name: "USER-DEFINED"}
	}
}

func describeText(t operators.Type) typeDescription {
	switch t.Subtype {
	case operators.SubtypeNone:
		return typeDescription{name: "text"}
	case operators.SubtypeUUID:
		return typeDescription{name: "uuid"}
	case operators.SubtypeJSON:
		return typeDescription{name: "json"}
	case operators.SubtypeJSONB:
		return typeDescription{name: "jsonb"}
	case operators.SubtypeChar:
		if t.Length() == 0 {
			return typeDescription{name: "character"}
		}
		return typeDescription{name: "character", length: int64(t.Length())}
	default:
		return typeDescription{name: "USER-DEFINED"}
	}
}
