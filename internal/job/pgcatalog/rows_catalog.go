package pgcatalog

import (
	"sync"

	"github.com/samber/lo"

	"github.com/wayang/wayang/operators"
)

const (
	utf8Encoding     int64 = 6
	internalLanguage int64 = 12
	noLimit          int64 = -1
)

// catalogContents returns the contents of the tables of pg_catalog.
func catalogContents() map[string]content {
	typeRows, routineRows := sync.OnceValue(typeRows), sync.OnceValue(routineRows)
	return map[string]content{
		"pg_namespace": {ofSchema: namespaceRow, listsSystem: true},
		"pg_class":     {ofRelation: classRow, listsSystem: true},
		"pg_attribute": {ofRelation: attributeOutline, ofColumn: attributeRow, listsSystem: true},
		"pg_tables":    {ofRelation: pgTablesRow, listsSystem: true},
		"pg_views":     {ofRelation: pgViewsRow, listsSystem: true},

		"pg_stat_all_tables":  {ofRelation: statisticsRow, listsSystem: true},
		"pg_stat_user_tables": {ofRelation: statisticsRow},

		"pg_stat_activity": {rows: activityRows},

		"pg_type":     {rows: func(*System) []row { return typeRows() }},
		"pg_proc":     {rows: func(*System) []row { return routineRows() }},
		"pg_settings": {rows: settingRows},
		"pg_database": oneRow(databaseRow),
		"pg_roles":    oneRow(roleRow),
		"pg_user":     oneRow(userRow),

		"pg_am":         fixedRows(row{"oid": heapOID, "amname": "heap", "amtype": "t"}),
		"pg_language":   fixedRows(row{"oid": internalLanguage, "lanname": "internal", "lanowner": roleOID}),
		"pg_tablespace": fixedRows(row{"oid": tablespaceOID, "spcname": "pg_default", "spcowner": roleOID}),
		"pg_collation": fixedRows(
			collationRow(100, "default", "d", nil), collationRow(950, "C", "c", "C"),
			collationRow(951, "POSIX", "c", "POSIX")),
	}
}

func fixedRows(rows ...row) content { return content{rows: func(*System) []row { return rows }} }

func oneRow(of func(*System) row) content {
	return content{rows: func(s *System) []row { return []row{of(s)} }}
}

// acl returns the access list that gives the role some privileges, each a letter.
func (s *System) acl(privileges string) operators.Value {
	role := s.quotedUser()
	return []operators.Value{role + "=" + privileges + "/" + role}
}

func namespaceRow(s *System, schema schema) row {
	return row{"oid": schema.oid, "nspname": schema.name, "nspowner": roleOID, "nspacl": s.acl("U")}
}

// classRow leaves relnatts NULL, since counting a table's columns would open it.
func classRow(s *System, r *relation) row {
	const unknownRows = -1.0
	values := row{
		"oid": r.oid, "relname": r.Name.Name, "relnamespace": r.schema.oid, "relowner": roleOID, "relam": heapOID,
		"reltuples": unknownRows, "relpersistence": "p", "relkind": "r", "relispopulated": true, "relreplident": "d",
		"relacl": s.acl("r"),
	}
	if r.View {
		values["relkind"], values["relam"], values["relreplident"] = "v", nil, "n"
	}
	return values
}

func attributeOutline(_ *System, r *relation) row { return row{"attrelid": r.oid} }

func attributeRow(position int64, field operators.Field) row {
	t := typeOf(field.Type)
	values := row{
		"attname": field.Name, "atttypid": t.oid, "attstattarget": noLimit, "attlen": t.length, "attnum": position,
		"attcacheoff": noLimit, "atttypmod": t.modifier, "attbyval": t.isByValue(), "attalign": t.align,
		"attstorage": t.storage, "attnotnull": field.NotNull, "attislocal": true, "attcollation": t.collation,
	}
	if t.isArray() {
		values["attndims"] = int64(1)
	}
	return values
}

func (t *dataType) isByValue() bool { return t.length > 0 && t.length <= 8 && t.name != "macaddr" }

func pgTablesRow(s *System, r *relation) row {
	if r.View {
		return nil
	}
	return row{
		"schemaname": r.schema.name, "tablename": r.Name.Name, "tableowner": s.user(),
		"hasindexes": false, "hasrules": false, "hastriggers": false, "rowsecurity": false,
	}
}

func pgViewsRow(s *System, r *relation) row {
	if !r.View {
		return nil
	}
	return row{
		"schemaname": r.schema.name, "viewname": r.Name.Name, "viewowner": s.user(), "definition": s.queryOf(r),
	}
}

// statisticsRow leaves every count NULL.
func statisticsRow(_ *System, r *relation) row {
	if r.View {
		return nil
	}
	return row{"relid": r.oid, "schemaname": r.schema.name, "relname": r.Name.Name}
}

func typeRows() []row {
	return lo.Map(types().all, func(t *dataType, _ int) row {
		routine := func(suffix string) int64 { return routines().byName[t.routines+suffix].oid }
		return row{
			"oid": t.oid, "typname": t.name, "typnamespace": postgresSchemaOID, "typowner": roleOID, "typlen": t.length,
			"typbyval": t.isByValue(), "typtype": t.kind, "typcategory": t.category, "typispreferred": t.preferred,
			"typisdefined": true, "typdelim": ",", "typelem": t.element, "typarray": t.array,
			"typinput": routine("in"), "typoutput": routine("out"),
			"typreceive": routine("recv"), "typsend": routine("send"),
			"typalign": t.align, "typstorage": t.storage, "typtypmod": noLimit, "typcollation": t.collation,
		}
	})
}

func routineRows() []row {
	return lo.Map(routines().all, func(r *routine, _ int) row {
		return row{
			"oid": r.oid, "proname": r.name, "pronamespace": postgresSchemaOID, "proowner": roleOID,
			"prolang": internalLanguage, "procost": 1.0, "prokind": "f", "proisstrict": true, "provolatile": "i",
			"proparallel": "s", "pronargs": int64(1), "prorettype": r.result.oid,
			"proargtypes": []operators.Value{r.parameter.oid}, "prosrc": r.name,
		}
	})
}

func settingRows(s *System) []row {
	return lo.Map(s.settings(), func(setting Setting, _ int) row {
		return row{"name": setting.Name, "setting": setting.Value, "pending_restart": false}
	})
}

func databaseRow(s *System) row {
	return row{
		"oid": databaseOID, "datname": s.config.Database, "datdba": roleOID, "encoding": utf8Encoding,
		"datlocprovider": "c", "datallowconn": true, "datconnlimit": noLimit, "dattablespace": tablespaceOID,
		"datcollate": "C", "datctype": "C",
	}
}

const hiddenPassword = "********"

func roleRow(s *System) row {
	return row{
		"oid": roleOID, "rolname": s.user(), "rolsuper": false, "rolinherit": true, "rolcreaterole": false,
		"rolcreatedb": false, "rolcanlogin": true, "rolreplication": false, "rolconnlimit": noLimit,
		"rolpassword": hiddenPassword, "rolbypassrls": false,
	}
}

func userRow(s *System) row {
	return row{
		"usename": s.user(), "usesysid": roleOID, "usecreatedb": false, "usesuper": false, "userepl": false,
		"usebypassrls": false, "passwd": hiddenPassword,
	}
}

func collationRow(oid int64, name, provider string, locale operators.Value) row {
	return row{
		"oid": oid, "collname": name, "collnamespace": postgresSchemaOID, "collowner": roleOID,
		"collprovider": provider, "collisdeterministic": true, "collencoding": noLimit,
		"collcollate": locale, "collctype": locale,
	}
}
