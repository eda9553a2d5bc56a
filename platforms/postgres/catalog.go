package postgres

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

const tablesSQL = `
SELECT n.nspname::text, c.relname::text, pg_table_is_visible(c.oid), c.relkind IN ('v', 'm')
FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
  AND c.oid >= 16384 -- which spares the server's own tables the costly tests below
  AND has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT')
  AND pg_table_is_visible(c.oid) IS NOT NULL -- it is NULL for a table that was just dropped
ORDER BY n.nspname, c.relname`

// describeSQL gives a table's schema, its kind, whether it has children, and its columns as JSON. It follows each
// column's type through domains and arrays until neither is left. NOT NULL is trusted only if the server enforces it in
// every partition and child, and has checked it for the rows that were there before.
const describeSQL = `
WITH RECURSIVE step(attnum, type, modifier, arrays, domain, depth) AS (
  SELECT attnum, atttypid, atttypmod, 0, false, 0 FROM pg_catalog.pg_attribute
  WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped
  UNION ALL
  SELECT s.attnum, CASE t.typtype WHEN 'd' THEN t.typbasetype ELSE t.typelem END,
    CASE t.typtype WHEN 'd' THEN t.typtypmod ELSE s.modifier END,
    s.arrays + (t.typtype <> 'd')::int, s.domain OR t.typtype = 'd', s.depth + 1
  FROM step s, LATERAL (SELECT * FROM pg_catalog.pg_type WHERE oid = s.type LIMIT 1) t
  WHERE t.typtype = 'd' OR t.typinput = 'pg_catalog.array_in'::regproc
), family(member) AS (
  SELECT to_regclass($1)::oid UNION SELECT inhrelid FROM family JOIN pg_catalog.pg_inherits ON inhparent = member
), nullable AS MATERIALIZED (
  SELECT DISTINCT a.attname FROM family, LATERAL (
    SELECT attname FROM pg_catalog.pg_attribute
    WHERE attrelid = member AND attnum > 0 AND (
      NOT attnotnull OR (SELECT relkind = 'f' FROM pg_catalog.pg_class WHERE oid = member) OR attnum IN (
        SELECT conkey[1] FROM pg_catalog.pg_constraint WHERE conrelid = member AND contype = 'n' AND NOT convalidated))
    OFFSET 0
  ) AS a
)
SELECT n.nspname::text, c.relkind::text, c.relhassubclass, (
  SELECT json_agg(json_build_object(
    'Name', a.attname, 'NotNull', a.attname NOT IN (TABLE nullable), 'Declared', format_type(a.atttypid, a.atttypmod),
    'Generated', a.attidentity = 'a' OR a.attgenerated <> '', 'CollationName', a.attcollation::regcollation::text,
    'OID', s.type::bigint, 'Base', format_type(s.type, -1), 'Modifier', s.modifier,
    'Labels', ARRAY(SELECT enumlabel FROM pg_catalog.pg_enum WHERE enumtypid = s.type ORDER BY enumsortorder),
    'Modified', format_type(s.type, s.modifier),
    'Delimiter', (SELECT typdelim::text FROM pg_catalog.pg_type WHERE oid = s.type),
    'IsEnum', (SELECT typtype = 'e' FROM pg_catalog.pg_type WHERE oid = s.type),
    'IsDomain', s.domain, 'ArrayDepth', s.arrays,
    'Collation', nullif(a.attcollation, 'pg_catalog.default'::regcollation)::bigint,
    'Deterministic',
    coalesce((SELECT collisdeterministic FROM pg_catalog.pg_collation WHERE oid = a.attcollation), true)
  ) ORDER BY a.attnum)
  FROM (SELECT DISTINCT ON (attnum) * FROM step ORDER BY attnum, depth DESC) s
  JOIN pg_catalog.pg_attribute a ON a.attrelid = c.oid AND a.attnum = s.attnum
)
FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
WHERE c.oid = to_regclass($1) AND c.relkind IN ('r', 'p', 'v', 'm', 'f')`

// consult runs a catalog's query on the connection that jobs leave free.
func consult[T any](ctx context.Context, p *platform, query func(client) (T, error)) (result T, err error) {
	eviction := time.AfterFunc(5*p.patience, p.yielded.evict)
	defer eviction.Stop()
	if err := p.forCatalog.Acquire(ctx, 1); err != nil {
		return result, err
	}
	defer p.forCatalog.Release(1)
	conns, err := p.dial(ctx, 1)
	if err != nil {
		return result, err
	}
	defer conns[0].Release(ctx, true)
	result, err = query(conns[0].client())
	return result, explain(ctx, err)
}

// Tables implements [platforms.Catalog].
func (p *platform) Tables(ctx context.Context) ([]platforms.TableName, error) {
	return consult(ctx, p, func(c client) ([]platforms.TableName, error) { return p.keptTables(ctx, c) })
}

// Table implements [platforms.Catalog].
func (p *platform) Table(ctx context.Context, name platforms.TableName) (*operators.Table, error) {
	table, err := consult(ctx, p, func(c client) (*operators.Table, error) {
		return p.describe(ctx, c, name.Schema, name.Name)
	})
	if table == nil && err == nil {
		err = fmt.Errorf("%s has no table %s", p.Platform, qualifiedName(name.Schema, name.Name))
	}
	return table, err
}

// describe returns nil if there is no such table. Without a schema, it looks along the search path.
func (p *platform) describe(ctx context.Context, c client, schema, name string) (*operators.Table, error) {
	var stored relation
	var err error
	if schema == "" {
		stored, schema, err = readRelation(ctx, c, qualifiedName("", name))
	} else {
		stored, err = keptRelation(ctx, c, qualifiedName(schema, name))
	}
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	table := &operators.Table{Platform: p.Platform, Schema: schema, Name: name, Handle: stored}
	for _, c := range stored.columns {
		field := operators.Field{Name: c.Name, Type: c.fieldType(p.Platform, p.numericScale), NotNull: c.NotNull}
		table.Fields = append(table.Fields, field)
	}
	return table, nil
}

func readRelation(ctx context.Context, c client, name string) (stored relation, schema string, err error) {
	err = c.QueryRow(ctx, describeSQL, name).Scan(&schema, &stored.kind, &stored.hasChildren, &stored.columns)
	return stored, schema, err
}
