package postgres

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/sync/errgroup"

	"github.com/wayang/wayang/internal/base/guard"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/sqlgen"
)

const (
	// The savepoint lets the transaction outlive a cancelled statement.
	exportSQL = "SELECT pg_catalog.pg_export_snapshot(), pg_catalog.pg_postmaster_start_time(); SAVEPOINT stage"

	insufficientPrivilege = "42501"
	lockNotAvailable      = "55P03"
	queryCancelled        = "57014"
)

// snapshot is a state of the database that other connections can share while the transaction that exported it lasts.
type snapshot struct {
	id      string
	started string // tells the server from others behind the same address
	locks   string // the statements that lock the job's tables
}

// lockSQL returns statements that keep others from truncating or rewriting some tables, after which an older snapshot
// would find them empty. LOCK comes first, because the first query takes the snapshot even if it then waits for a lock.
func lockSQL(tables []*operators.Table, mayLock bool) string {
	var locked []string
	var queries string
	for _, table := range tables {
		name, kind := qualifiedName(table.Schema, table.Name), relationOf(table).kind
		isTable := kind == ordinaryTable || kind == partitionedTable
		if mayLock && (isTable || kind == view) {
			locked = append(locked, name)
		}
		if !mayLock || !isTable {
			queries += "SELECT FROM " + name + " WHERE false; "
		}
	}
	if len(locked) == 0 {
		return queries
	}
	return "LOCK TABLE " + strings.Join(locked, ", ") + " IN ACCESS SHARE MODE; " + queries
}

// BeginReads implements [sqlgen.Isolator].
func (c *conn) BeginReads(ctx context.Context, tables []*operators.Table, others []sqlgen.Conn) ([]sqlgen.Conn, error) {
	if err := c.takeSnapshot(ctx, tables); err != nil {
		return nil, err
	}
	return share(ctx, c.snapshot, others)
}

func (c *conn) takeSnapshot(ctx context.Context, tables []*operators.Table) error {
	err := c.enter(ctx, "", lockSQL(tables, true), "")
	if sqlState(err) == insufficientPrivilege { // LOCK needs more than the right to read some columns
		c.endTransaction(ctx)
		err = c.enter(ctx, "", lockSQL(tables, false), "")
	}
	return explain(ctx, err)
}

// enter starts a transaction that reads, with some statements before and after its locks, and exports its snapshot.
func (c *conn) enter(ctx context.Context, before, locks, after string) error {
	results, err := c.begin(ctx, repeatableRead, before+locks+after+exportSQL)
	if err != nil {
		return err
	}
	exported := results[len(results)-2].Rows[0]
	c.snapshot = snapshot{id: string(exported[0]), started: string(exported[1]), locks: locks}
	return nil
}

// share has some connections join a snapshot, and returns those that could.
func share(ctx context.Context, s snapshot, conns []sqlgen.Conn) ([]sqlgen.Conn, error) {
	joined := slices.Clone(conns)
	var joining errgroup.Group
	for i, other := range conns {
		joining.Go(guard.Func(func() error {
			ok, err := other.(*conn).join(ctx, s)
			if !ok {
				joined[i] = nil
			}
			return err
		}))
	}
	err := joining.Wait()
	return slices.DeleteFunc(joined, func(c sqlgen.Conn) bool { return c == nil }), err
}

// join takes on a snapshot, if it can. It hardly waits for the locks: that would be behind a session which itself
// waits for the first reader, in a deadlock that the server cannot see.
func (c *conn) join(ctx context.Context, s snapshot) (bool, error) {
	before := "SET TRANSACTION SNAPSHOT " + sqlgen.QuoteText(s.id) + "; SET LOCAL lock_timeout = '10ms'; "
	err := c.enter(ctx, before, s.locks, c.restoreSQL("lock_timeout"))
	if err == nil && c.snapshot.started == s.started {
		return true, nil
	}
	c.endTransaction(ctx)
	declined := sqlState(err) != "" && sqlState(err) != queryCancelled && !c.wire.IsClosed()
	if declined && ctx.Err() == nil {
		return false, nil
	}
	return false, explain(ctx, err)
}

// sqlState returns the code of an error from the server, or "".
func sqlState(err error) string {
	if fromServer, ok := errors.AsType[*pgconn.PgError](err); ok {
		return fromServer.Code
	}
	return ""
}

// EndStage implements [sqlgen.Isolator]. Rolling back also frees the stage's locks on indexes.
func (c *conn) EndStage(ctx context.Context, keep bool) error {
	sql := "ROLLBACK TO stage"
	if keep {
		sql = "RELEASE stage; SAVEPOINT stage"
	}
	return explain(ctx, c.wire.Exec(ctx, sql).Close())
}

// ReadsBlockWriters implements [sqlgen.Isolator].
func (*conn) ReadsBlockWriters(context.Context) bool { return false }

// familySQL is the recursive half of a query for the relations whose rows a relation has: the partitions and children
// of a table, and the tables of a view.
const familySQL = `LATERAL (
    SELECT inhrelid FROM pg_catalog.pg_inherits WHERE inhparent = family.member
    UNION ALL
    SELECT d.refobjid FROM pg_catalog.pg_rewrite r
    JOIN pg_catalog.pg_class v ON v.oid = r.ev_class AND v.relkind = 'v'
    JOIN pg_catalog.pg_depend d ON d.classid = 'pg_catalog.pg_rewrite'::regclass AND d.objid = r.oid
    WHERE r.ev_class = family.member AND d.refclassid = 'pg_catalog.pg_class'::regclass
  ) AS next(member)`

// overlapsSQL says whether the relations $2 share a table with $1, or call a function that may read any table.
const overlapsSQL = `
WITH RECURSIVE family(written, member) AS (
  SELECT true, to_regclass($1)::oid UNION ALL SELECT false, to_regclass(name)::oid FROM unnest($2::text[]) AS name
  UNION
  SELECT family.written, next.member FROM family, ` + familySQL + `
)
SELECT EXISTS (SELECT FROM family GROUP BY member HAVING count(*) > 1) OR EXISTS (
  SELECT FROM family JOIN pg_catalog.pg_rewrite r ON r.ev_class = family.member
  JOIN pg_catalog.pg_depend d ON d.classid = 'pg_catalog.pg_rewrite'::regclass AND d.objid = r.oid
  JOIN pg_catalog.pg_proc p ON d.refclassid = 'pg_catalog.pg_proc'::regclass AND p.oid = d.refobjid
  WHERE NOT family.written AND p.provolatile <> 'i'
)`

// Overlaps implements [sqlgen.Isolator].
func (c *conn) Overlaps(ctx context.Context, table *operators.Table, others []*operators.Table) (bool, error) {
	name := qualifiedName(table.Schema, table.Name)
	var names []string
	for _, other := range others {
		names = append(names, qualifiedName(other.Schema, other.Name))
	}
	if slices.Contains(names, name) {
		return true, nil
	}
	var overlaps bool
	err := c.client().QueryRow(ctx, overlapsSQL, name, names).Scan(&overlaps)
	return overlaps, explain(ctx, err)
}

// Fingerprint implements [sqlgen.Isolator]. A new version of a row has the id of a transaction that the old state does
// not know, which is cheaper to hash than the row.
func (c *conn) Fingerprint(ctx context.Context, table *operators.Table, from sqlgen.Statement) (string, error) {
	version := "ROW(t.*)"
	kind := relationOf(table).kind
	if kind == ordinaryTable || kind == partitionedTable {
		version = "t.xmin"
	}
	from.SQL = "SELECT concat(count(*), ' ', sum(hashtextextended(CAST(" + version + " AS text), 0))) " + from.SQL
	return c.queryText(ctx, from)
}

// queryText returns the one text that a statement gives, or [pgx.ErrNoRows].
func (c *conn) queryText(ctx context.Context, statement sqlgen.Statement) (string, error) {
	started, err := c.start(ctx, statement, nil)
	if err != nil {
		return "", err
	}
	result := started.Read()
	if result.Err != nil {
		return "", explain(ctx, result.Err)
	}
	if len(result.Rows) == 0 {
		return "", pgx.ErrNoRows
	}
	return string(result.Rows[0][0]), nil
}
