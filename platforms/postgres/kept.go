package postgres

import (
	"context"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/wayang/wayang/internal/base/memo"
	"github.com/wayang/wayang/platforms"
)

// A job that has a cache first asks for a stamp, which takes the server a tenth of the time of a listing or a
// description, and which changes whenever that does.

// sessionStamp tells servers, databases and users apart. It has the minute because a commit becomes visible a moment
// before other sessions drop their caches of the catalog, and what is read in that moment must not last.
const sessionStamp = `concat_ws(' ', pg_postmaster_start_time(), current_database(), current_user,
  current_setting('search_path'), date_trunc('minute', now()))`

// catalogStampSQL changes with every commit in the cluster.
const catalogStampSQL = `SELECT ` + sessionStamp + ` || ' ' || pg_current_snapshot()`

// tableStampSQL changes with the table's rows in pg_class and pg_attribute. That is all there is to a table that has no
// children and only built-in types and collations. The stamp of any other changes with every commit.
const tableStampSQL = `
SELECT concat_ws(' ', ` + sessionStamp + `, c.oid, c.xmin, a.versions,
  CASE WHEN c.relhassubclass OR a.custom THEN pg_current_snapshot() END)
FROM pg_catalog.pg_class c, LATERAL (
  SELECT string_agg(xmin::text, ',' ORDER BY attnum) AS versions,
    bool_or(greatest(atttypid, attcollation) >= 16384) AS custom
  FROM pg_catalog.pg_attribute WHERE attrelid = c.oid AND attnum > 0
) AS a
WHERE c.oid = to_regclass($1)`

// stampOf returns "" if the job keeps nothing, or the query gives no row.
func stampOf(ctx context.Context, c client, sql string, args ...any) (stamp string, err error) {
	if !memo.Keeps(ctx) {
		return "", nil
	}
	err = c.QueryRow(ctx, sql, args...).Scan(&stamp)
	if errors.Is(err, pgx.ErrNoRows) {
		return "", nil
	}
	return stamp, err
}

// listing is the tables that a platform had at a stamp. Only the last is kept: a busy server never repeats a stamp.
type listing struct {
	stamp string
	names []platforms.TableName
}

func (p *platform) keptTables(ctx context.Context, c client) ([]platforms.TableName, error) {
	stamp, err := stampOf(ctx, c, catalogStampSQL)
	if err != nil {
		return nil, err
	}
	if last := p.listed.Load(); last != nil && last.stamp == stamp {
		return slices.Clone(last.names), nil
	}
	rows, _ := c.Query(ctx, tablesSQL)
	names, err := pgx.CollectRows(rows, pgx.RowToStructByPos[platforms.TableName])
	if err == nil && stamp != "" {
		p.listed.Store(&listing{stamp, slices.Clone(names)})
	}
	return names, err
}

// keptRelation describes a table whose schema is known. It fails with [pgx.ErrNoRows] if there is no such table.
func keptRelation(ctx context.Context, c client, name string) (relation, error) {
	stamp, err := stampOf(ctx, c, tableStampSQL, name)
	if err != nil {
		return relation{}, err
	}
	return memo.Keep(ctx, "postgres table", stamp, func() (relation, int64, error) {
		stored, _, err := readRelation(ctx, c, name)
		const bytesOfAColumn, bytesOfALabel = 384, 48
		var bytes int64
		for _, column := range stored.columns {
			bytes += bytesOfAColumn + bytesOfALabel*int64(len(column.Labels))
		}
		return stored, bytes, err
	})
}
