package pgcatalog

import (
	"strconv"

	"github.com/samber/lo"

	"github.com/wayang/wayang/internal/job/catalog"
	"github.com/wayang/wayang/operators"
)

// informationContents returns the contents of the tables of information_schema. People read those, so they leave out the
// system's own schemas.
func informationContents() map[string]content {
	return map[string]content{
		"schemata": {ofSchema: schemataRow},
		"tables":   {ofRelation: tablesRow},
		"views":    {ofRelation: viewsRow},
		"columns":  {ofRelation: columnsOutline, ofColumn: columnsRow},

		"table_privileges":   {ofRelation: tablePrivilegeRow},
		"role_table_grants":  {ofRelation: tablePrivilegeRow},
		"column_privileges":  {ofRelation: tablePrivilegeRow, ofColumn: columnName},
		"role_column_grants": {ofRelation: tablePrivilegeRow, ofColumn: columnName},

		"collations":     {rows: collationsRows},
		"character_sets": oneRow(characterSetRow),
		"enabled_roles":  oneRow(func(s *System) row { return row{"role_name": s.user()} }),

		"information_schema_catalog_name": oneRow(func(s *System) row { return row{"catalog_name": s.config.Database} }),
	}
}

func schemataRow(s *System, schema schema) row {
	return row{"catalog_name": s.config.Database, "schema_name": schema.name, "schema_owner": s.user()}
}

func tableName(s *System, r *relation) row {
	return row{
		"table_catalog": s.config.Database, "table_schema": r.schema.name, "table_name": r.Name.Name,
	}
}

func columnsOutline(s *System, r *relation) row {
	return lo.Assign(tableName(s, r), row{"udt_catalog": s.config.Database})
}

func tablesRow(s *System, r *relation) row {
	values := lo.Assign(tableName(s, r), row{"table_type": "BASE TABLE", "is_insertable_into": "NO", "is_typed": "NO"})
	if r.View {
		values["table_type"] = "VIEW"
	}
	return values
}

func viewsRow(s *System, r *relation) row {
	if !r.View {
		return nil
	}
	return lo.Assign(tableName(s, r), row{
		"view_definition": s.queryOf(r), "check_option": "NONE", "is_updatable": "NO", "is_insertable_into": "NO",
		"is_trigger_updatable": "NO", "is_trigger_deletable": "NO", "is_trigger_insertable_into": "NO",
	})
}

func columnsRow(position int64, field operators.Field) row {
	t := typeOf(field.Type)
	values := row{
		"column_name": field.Name, "ordinal_position": position, "is_nullable": "YES", "data_type": t.sqlName,
		"character_maximum_length": t.maxLength(), "character_octet_length": t.octetLength(),
		"numeric_precision": t.precision(), "numeric_precision_radix": t.radix(), "numeric_scale": t.scale(),
		"datetime_precision": t.timePrecision(), "udt_schema": catalog.PostgresSchema, "udt_name": t.name,
		"dtd_identifier": strconv.FormatInt(position, 10), "is_self_referencing": "NO", "is_identity": "NO",
		"identity_cycle": "NO", "is_generated": "NEVER", "is_updatable": "NO", "column_type": field.Type.String(),
	}
	if field.NotNull {
		values["is_nullable"] = "NO"
	}
	if t.isArray() {
		values["data_type"] = "ARRAY"
	}
	if field.Type.HasNanos() {
		values["datetime_precision"] = int64(9)
	}
	return values
}

func tablePrivilegeRow(s *System, r *relation) row {
	return lo.Assign(tableName(s, r), row{
		"grantor": s.user(), "grantee": s.user(), "privilege_type": "SELECT", "is_grantable": "NO",
		"with_hierarchy": "YES",
	})
}

func columnName(_ int64, field operators.Field) row { return row{"column_name": field.Name} }

func collationsRows(s *System) []row {
	return lo.Map([]string{"default", "C", "POSIX"}, func(name string, _ int) row {
		return row{
			"collation_catalog": s.config.Database, "collation_schema": catalog.PostgresSchema, "collation_name": name,
			"pad_attribute": "NO PAD",
		}
	})
}

func characterSetRow(s *System) row {
	return row{
		"character_set_name": encodingName, "character_repertoire": "UCS", "form_of_use": encodingName,
		"default_collate_catalog": s.config.Database, "default_collate_schema": catalog.PostgresSchema,
		"default_collate_name": "C",
	}
}
