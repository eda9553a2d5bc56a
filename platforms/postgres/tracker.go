package postgres

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// openSQL describes the transactions of other users' sessions in this database. Each holds a lock on its virtual id
// from its start, even before it writes, and anyone may see locks. When it started is shown only to some roles.
const openSQL = `
SELECT coalesce(array_agg(l.virtualxid), '{}'),
  CASE WHEN bool_and(a.xact_start IS NOT NULL) THEN min(a.xact_start) END, pg_catalog.pg_is_in_recovery()
FROM pg_catalog.pg_locks l JOIN pg_catalog.pg_stat_activity a ON a.pid = l.pid
WHERE l.locktype = 'virtualxid' AND l.mode = 'ExclusiveLock' AND l.pid <> pg_catalog.pg_backend_pid()
  AND a.datname = current_database() AND a.usesysid IS NOT NULL`

// preparedSQL must follow [openSQL], since a transaction leaves its session when it is prepared.
const preparedSQL = "SELECT EXISTS (SELECT FROM pg_catalog.pg_prepared_xacts WHERE database = current_database())"

// runningSQL gives the id from which on no transaction has ended, and the running ones below it. A snapshot does not
// list subtransactions, whose ids are in the rows that they wrote, so the server is asked about each id.
const runningSQL = `
SELECT pg_catalog.pg_snapshot_xmax(s)::text::bigint, ARRAY(
  SELECT id FROM generate_series(
    pg_catalog.pg_snapshot_xmin(s)::text::bigint, pg_catalog.pg_snapshot_xmax(s)::text::bigint - 1) AS id
  WHERE pg_catalog.pg_xact_status(id::text::xid8) = 'in progress'
  UNION SELECT pg_catalog.pg_snapshot_xip(s)::text::bigint ORDER BY 1)
FROM pg_catalog.pg_current_snapshot() AS s`

// OpenTransactions implements [platforms.Tracker].
func (p *platform) OpenTransactions(ctx context.Context) (platforms.Transactions, error) {
	return consult(ctx, p, func(c client) (open platforms.Transactions, err error) {
		var oldest *time.Time
		var isStandby bool
		if err := c.QueryRow(ctx, openSQL).Scan(&open.IDs, &oldest, &isStandby); err != nil {
			return open, err
		}
		if isStandby {
			return openOnPrimary(ctx, c)
		}
		err = c.QueryRow(ctx, preparedSQL).Scan(&open.Renamed)
		if oldest != nil && !open.Renamed {
			open.Oldest = *oldest
		}
		return open, err
	})
}

// openOnPrimary is for a standby, which knows only the transactions that have written. One more id stands for all the
// others, and counts as ended by the next call.
func openOnPrimary(ctx context.Context, c client) (platforms.Transactions, error) {
	var m mark
	err := c.QueryRow(ctx, runningSQL).Scan(&m.Next, &m.Running)
	open := platforms.Transactions{IDs: []string{rand.Text()}}
	for _, id := range m.Running {
		open.IDs = append(open.IDs, fmt.Sprint(id))
	}
	return open, err
}

// mark is the transactions with an id below Next, except for those in Running. It is stored as JSON.
type mark struct {
	Table   uint32  `json:"table"` // its oid
	File    uint32  `json:"file"`  // changes when the table is rewritten
	Next    int64   `json:"next"`
	Running []int64 `json:"running,omitempty"`
}

// trackedSQL identifies a table, if the user may read the xmin of all of its rows.
const trackedSQL = `
WITH RECURSIVE family(member) AS (
  SELECT to_regclass($1)::oid UNION SELECT inhrelid FROM family JOIN pg_catalog.pg_inherits ON inhparent = member
)
SELECT c.oid, coalesce(pg_catalog.pg_relation_filenode(c.oid), 0) FROM pg_catalog.pg_class c
WHERE c.oid = to_regclass($1) AND has_table_privilege(c.oid, 'SELECT') AND NOT EXISTS (
  SELECT FROM family JOIN pg_catalog.pg_class m ON m.oid = member LEFT JOIN pg_catalog.pg_am a ON a.oid = m.relam
  WHERE m.relkind <> 'p' AND (m.relkind <> 'r' OR a.amname <> 'heap'))`

// Mark implements [platforms.Tracker].
func (p *platform) Mark(ctx context.Context, table *operators.Table) (string, error) {
	return consult(ctx, p, func(c client) (string, error) {
		var m mark
		err := c.QueryRow(ctx, trackedSQL, qualifiedName(table.Schema, table.Name)).Scan(&m.Table, &m.File)
		if errors.Is(err, pgx.ErrNoRows) {
			return "", nil
		}
		if err == nil {
			err = c.QueryRow(ctx, runningSQL).Scan(&m.Next, &m.Running)
		}
		text, _ := json.Marshal(m) // it has only integers
		return string(text), err
	})
}

// nextIDSQL is the id from which on the statement sees no transaction.
const nextIDSQL = "pg_catalog.pg_snapshot_xmax(pg_catalog.pg_current_snapshot())::text::bigint"

// excludes returns the condition that a row's transaction is not in the mark. A row has only the low 32 bits of the id.
func (m *mark) excludes(xmin string) string {
	const lowBits = 1<<32 - 1
	id := xmin + "::text::bigint"
	sql := fmt.Sprintf("((%s - %d) & %d) < (SELECT %s - %[2]d)", id, m.Next, int64(lowBits), nextIDSQL)
	if len(m.Running) == 0 {
		return "(" + sql + ")"
	}
	running := make([]string, len(m.Running))
	for i, full := range m.Running {
		running[i] = fmt.Sprint(full & lowBits)
	}
	return fmt.Sprintf("(%s OR %s = ANY ('{%s}'::bigint[]))", sql, id, strings.Join(running, ","))
}

// Since implements [platforms.Tracker].
func (p *platform) Since(ctx context.Context, table *operators.Table, text string) (*operators.Table, error) {
	m := new(mark)
	if json.Unmarshal([]byte(text), m) != nil {
		return nil, platforms.ErrStaleMark
	}
	holds, err := consult(ctx, p, func(c client) (bool, error) {
		return m.holdsFor(ctx, c, qualifiedName(table.Schema, table.Name))
	})
	if err != nil {
		return nil, err
	}
	if !holds {
		return nil, platforms.ErrStaleMark
	}
	wider, stored := *table, relationOf(table)
	stored.columns = append(slices.Clip(stored.columns), column{Name: "xmin", Deterministic: true, since: m})
	wider.Fields = append(slices.Clip(table.Fields), operators.Field{Name: "xmin", Type: operators.Boolean, NotNull: true})
	wider.Handle = stored
	return &wider, nil
}

// holdsFor reports whether a table's rows still have the ids that they had at the mark. VACUUM FULL keeps them, but
// other rewrites give every row a new one.
func (m *mark) holdsFor(ctx context.Context, c client, name string) (holds bool, err error) {
	var now mark
	err = c.QueryRow(ctx, trackedSQL, name).Scan(&now.Table, &now.File)
	if errors.Is(err, pgx.ErrNoRows) {
		return false, nil
	}
	if err == nil {
		err = c.QueryRow(ctx, "SELECT "+nextIDSQL).Scan(&now.Next)
	}
	if err != nil || now.Table != m.Table || now.Next < m.Next {
		return false, err
	}
	if now.File == m.File {
		return true, nil
	}
	sql := fmt.Sprintf("SELECT EXISTS (SELECT FROM %s AS t WHERE NOT %s) OR NOT EXISTS (SELECT FROM %[1]s)",
		name, m.excludes("t.xmin"))
	err = c.QueryRow(ctx, sql, pgx.QueryExecModeExec).Scan(&holds)
	return holds, err
}
