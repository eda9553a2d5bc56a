package postgres

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/sqlgen"
)

// Target implements [sqlgen.Conn].
func (c *conn) Target(ctx context.Context, target *operators.Target) (*operators.Table, error) {
	table, err := c.describe(ctx, c.client(), target.Schema, target.Name)
	return table, explain(ctx, err)
}

// BeginWrites implements [sqlgen.Writer].
func (c *conn) BeginWrites(ctx context.Context, _ []*operators.Target) error {
	_, err := c.begin(ctx, readCommitted, "")
	return explain(ctx, err)
}

// Lock implements [sqlgen.Writer]. Readers go on seeing the old rows.
func (c *conn) Lock(ctx context.Context, table *operators.Table) error {
	sql := "LOCK TABLE " + qualifiedName(table.Schema, table.Name) + " IN EXCLUSIVE MODE"
	return c.Exec(ctx, sqlgen.Statement{SQL: sql})
}

// claimKeySQL is the key of the advisory lock on the name $2 in the schema $1.
const claimKeySQL = "(hashtextextended(concat('wayang.', coalesce(nullif($1, ''), current_schema), '.', $2::text), 0))"

// refreshNamesSQL lets the transaction find a table that another has just created. A session updates its cache of
// names only when it takes a lock on a relation, so this takes one that it does not have, and gives it back.
const refreshNamesSQL = "SAVEPOINT refresh; SELECT FROM pg_catalog.pg_language WHERE false; ROLLBACK TO refresh; " +
	"RELEASE refresh"

// ClaimName implements [sqlgen.Creator]. Its wait has an end, because the other job may be waiting for this one on
// another platform.
func (c *conn) ClaimName(ctx context.Context, target *operators.Target, wait bool) (claimed bool, err error) {
	const patience, pause = 30 * time.Second, 20 * time.Millisecond
	const sql = "SELECT pg_catalog.pg_try_advisory_xact_lock" + claimKeySQL
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(pause) {
		err := c.client().QueryRow(ctx, sql, target.Schema, target.Name).Scan(&claimed)
		if claimed {
			err = c.wire.Exec(ctx, refreshNamesSQL).Close()
		}
		if claimed || !wait || err != nil {
			return claimed, explain(ctx, err)
		}
	}
	return false, errors.New("another job is creating the table; run this one again when that one has ended")
}

// surroundings is what a write to a table can reach. It is the Handle of a change.
type surroundings struct {
	Keys       []foreignKey
	Children   []relative // by inheritance, and not partitions
	HidesRows  bool       // row security may keep some from a DELETE
	Statistics bool       // the server counts the rows that a transaction changes
}

type relative struct {
	OID       uint32
	Name      string
	IsForeign bool
}

// foreignKey refers to the target, or to a table that holds some of its rows.
type foreignKey struct {
	Schema, Name       string
	Columns            []string // that it refers to
	IsUnique           bool     // the target itself has a unique index on those
	OnDelete, OnUpdate bool     // whether it has an action that changes rows
	Tables             []relative
}

// surroundingsSQL describes the [surroundings] of $1. The Tables of a key are those in which its actions change rows,
// except for the target's own.
const surroundingsSQL = `
WITH RECURSIVE family(member) AS (
  SELECT to_regclass($1)::oid UNION SELECT next.member FROM family, ` + familySQL + `
), own(member) AS (
  SELECT to_regclass($1)::oid UNION SELECT relid FROM pg_catalog.pg_partition_tree(to_regclass($1))
), policies AS (
  SELECT polpermissive, polcmd, pg_get_expr(polqual, polrelid) = 'true' AS open FROM pg_catalog.pg_policy
  WHERE polrelid = to_regclass($1) AND polqual IS NOT NULL
    AND EXISTS (SELECT FROM unnest(polroles) r WHERE CASE r WHEN 0 THEN true ELSE pg_has_role(r, 'USAGE') END)
)
SELECT json_build_object(
  'Keys', ARRAY(
    SELECT json_build_object(
      'Schema', n.nspname, 'Name', root.relname, 'Columns', referred.names,
      'OnDelete', k.confdeltype IN ('c', 'n', 'd'), 'OnUpdate', k.confupdtype IN ('c', 'n', 'd'),
      'IsUnique', EXISTS (
        SELECT FROM pg_catalog.pg_index i
        WHERE i.indrelid = to_regclass($1) AND i.indisunique AND i.indimmediate AND i.indpred IS NULL
          AND i.indexprs IS NULL AND referred.names = ARRAY(
            SELECT attname FROM pg_catalog.pg_attribute
            WHERE attrelid = i.indrelid AND attnum = ANY ((i.indkey::int2[])[0:i.indnkeyatts - 1]) ORDER BY attname)),
      'Tables', ARRAY(
        SELECT json_build_object('OID', member::bigint, 'Name', member::regclass::text)
        FROM (SELECT k.conrelid UNION SELECT relid FROM pg_catalog.pg_partition_tree(k.conrelid)) AS tables(member)
        WHERE member NOT IN (TABLE own)))
    FROM pg_catalog.pg_constraint k
    JOIN pg_catalog.pg_class root ON root.oid = coalesce(pg_catalog.pg_partition_root(k.conrelid), k.conrelid)
    JOIN pg_catalog.pg_namespace n ON n.oid = root.relnamespace,
    LATERAL (SELECT ARRAY(
      SELECT attname FROM pg_catalog.pg_attribute WHERE attrelid = k.confrelid AND attnum = ANY (k.confkey)
      ORDER BY attname)) AS referred(names)
    WHERE k.contype = 'f' AND k.confrelid IN (TABLE family) ORDER BY k.oid),
  'Children', ARRAY(
    SELECT json_build_object('OID', c.oid::bigint, 'Name', c.oid::regclass::text, 'IsForeign', c.relkind = 'f')
    FROM pg_catalog.pg_inherits i JOIN pg_catalog.pg_class c ON c.oid = i.inhrelid
    WHERE i.inhparent IN (TABLE family) AND NOT c.relispartition),
  'HidesRows', row_security_active(to_regclass($1)) AND (
    NOT EXISTS (SELECT FROM policies WHERE polpermissive AND polcmd = '*' AND open)
    OR EXISTS (SELECT FROM policies WHERE NOT polpermissive AND NOT open)),
  'Statistics', current_setting('track_counts')::boolean)`

// Inspect implements [sqlgen.Writer].
func (c *conn) Inspect(ctx context.Context, change *sqlgen.Change) error {
	around := &surroundings{}
	if err := c.client().QueryRow(ctx, surroundingsSQL, change.Name()).Scan(around); err != nil {
		return explain(ctx, err)
	}
	table := change.Table
	change.Handle = around
	change.Overriding = "OVERRIDING SYSTEM VALUE" // an identity column takes the given values, as it does in COPY
	for field := range table.Fields {
		change.Rules[field].ReadOnly = columnOf(table, field).Generated
	}
	for at, field := range change.Fields {
		change.Rules[field].AsKey = asKey(table, field, change.Columns[at].Type)
	}
	for _, key := range around.Keys {
		reference := sqlgen.Reference{Schema: key.Schema, Name: key.Name, Acts: key.OnDelete}
		if key.IsUnique && len(around.Children) == 0 {
			reference.Key = fieldsNamed(table, key.Columns)
		}
		change.References = append(change.References, reference)
	}
	switch change.Mode {
	case operators.Replace:
		return around.checkReplace()
	case operators.Upsert:
		return c.checkUpsert(ctx, change, around)
	default:
		return nil
	}
}

func fieldsNamed(table *operators.Table, names []string) (fields []int) {
	for field, f := range table.Fields {
		if slices.Contains(names, f.Name) {
			fields = append(fields, field)
		}
	}
	return fields
}

// asKey returns the [sqlgen.FieldRule.AsKey] for values of a type.
func asKey(table *operators.Table, field int, from operators.Type) func(string) string {
	c, to := columnOf(table, field), table.Fields[field].Type
	isExact := from.Equal(to) && (c.Modifier < 0 || c.OID == pgtype.NumericOID) || from.IsInteger() && to.IsInteger()
	if isExact && !c.readAsText() && c.Deterministic {
		return nil
	}
	return func(sql string) string {
		sql = "CAST(" + sql + " AS " + c.Declared + ")"
		if !c.Deterministic {
			sql += " COLLATE " + c.CollationName
		}
		return sql
	}
}

func (s *surroundings) checkReplace() error {
	if s.HidesRows {
		return errors.New("row security may hide some of its rows, which a replace would leave in place; use upsert")
	}
	for _, child := range s.Children {
		if child.IsForeign { // the server does not count what is deleted there
			return inheritedError(child.Name)
		}
	}
	return nil
}

func inheritedError(child string) error {
	return fmt.Errorf("the write would change %s, which inherits from the table; write each table by its own name", child)
}

// checkUpsert refuses a key that a child has. ON CONFLICT does not see that row, and would add a second.
func (c *conn) checkUpsert(ctx context.Context, change *sqlgen.Change, around *surroundings) error {
	if len(around.Children) == 0 || relationOf(change.Table).kind == view {
		return nil
	}
	var children []string
	for _, child := range around.Children {
		children = append(children, fmt.Sprint(child.OID))
	}
	query := change.Matching()
	query.SQL = fmt.Sprintf("SELECT t.tableoid::regclass::text %s AND t.tableoid IN (%s) LIMIT 1",
		query.SQL, strings.Join(children, ", "))
	child, err := c.queryText(ctx, query)
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return nil
	case err != nil:
		return err
	default:
		return inheritedError(child)
	}
}

// Apply implements [sqlgen.Writer].
func (c *conn) Apply(ctx context.Context, steps []sqlgen.Step) error {
	for _, step := range steps {
		if err := c.runStep(ctx, step); err != nil {
			return step.Change.Failed(err)
		}
	}
	err := c.Exec(ctx, sqlgen.Statement{SQL: "SET CONSTRAINTS ALL IMMEDIATE"})
	if err == nil {
		return nil
	}
	culprit := steps[0].Change
	if violation, ok := errors.AsType[*pgconn.PgError](err); ok {
		for _, step := range steps {
			if step.Change.Table.Name == violation.TableName {
				culprit = step.Change
			}
		}
	}
	return culprit.Failed(err)
}

// runStep fails if the statement changes rows of a table that it reaches through a foreign key or by inheritance. It
// learns that from the server's own counts, which need no privilege on those tables and miss no row.
func (c *conn) runStep(ctx context.Context, step sqlgen.Step) error {
	around, ok := step.Change.Handle.(*surroundings)
	if !ok { // the job made the table
		return c.Exec(ctx, step.Statement)
	}
	watched := around.reachedBy(step)
	if len(watched) == 0 {
		return c.execStep(ctx, step)
	}
	if !around.Statistics {
		return fmt.Errorf("the write may change %s too, and only track_counts = on would tell", watched[0].Name)
	}
	before, err := c.changedRows(ctx, watched)
	if err != nil {
		return err
	}
	if err := c.execStep(ctx, step); err != nil {
		return err
	}
	after, err := c.changedRows(ctx, watched)
	for i := range after {
		switch {
		case after[i] == before[i]:
		case slices.Contains(around.Children, watched[i]):
			return inheritedError(watched[i].Name)
		default:
			return sqlgen.CascadeError(watched[i].Name)
		}
	}
	return err
}

// execStep has the server refuse to empty a view if a policy would hide rows of the view's tables.
func (c *conn) execStep(ctx context.Context, step sqlgen.Step) error {
	if !step.Deletes || relationOf(step.Change.Table).kind != view {
		return c.Exec(ctx, step.Statement)
	}
	sql := "SET LOCAL row_security = off; " + step.SQL + "; " + c.restoreSQL("row_security")
	return explain(ctx, c.wire.Exec(ctx, sql).Close())
}

// reachedBy returns the other tables whose rows a step may change.
func (s *surroundings) reachedBy(step sqlgen.Step) (reached []relative) {
	table := step.Change.Table
	if step.Deletes {
		reached = slices.Clone(s.Children)
	}
	for _, key := range s.Keys {
		isSet := func(field int) bool {
			return relationOf(table).kind == view || slices.Contains(key.Columns, table.Fields[field].Name)
		}
		if step.Deletes && key.OnDelete || key.OnUpdate && slices.ContainsFunc(step.Updates, isSet) {
			reached = append(reached, key.Tables...)
		}
	}
	return reached
}

const changedRowsSQL = `
SELECT pg_catalog.pg_stat_get_xact_tuples_deleted(member) + pg_catalog.pg_stat_get_xact_tuples_updated(member)
FROM unnest($1::oid[]) WITH ORDINALITY AS tables(member, position) ORDER BY position`

// changedRows returns a count for each table, which grows when this transaction deletes or updates a row of it.
func (c *conn) changedRows(ctx context.Context, tables []relative) ([]int64, error) {
	oids := make([]uint32, len(tables))
	for i, table := range tables {
		oids[i] = table.OID
	}
	rows, _ := c.client().Query(ctx, changedRowsSQL, oids)
	counts, err := pgx.CollectRows(rows, pgx.RowTo[int64])
	return counts, explain(ctx, err)
}
