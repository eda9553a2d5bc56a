package postgres

import (
	"context"
	"fmt"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/sqlgen"
)

// stampSQL gives whether a table's rows change only by writes, and then the fields of its [platforms.Stamp].
//
// The state is the server's snapshot, which changes whenever a transaction ends that has written anything. The table's
// own counters would be finer, but they lag and can be lost. A standby's snapshot hides some commits, and a crash empties
// an unlogged table without a transaction, so those have no state.
const stampSQL = `
WITH RECURSIVE family(member) AS (
  SELECT to_regclass($1)::oid UNION SELECT inhrelid FROM family JOIN pg_catalog.pg_inherits ON inhparent = member
)
SELECT bool_and(c.relkind IN ('r', 'p', 'm')) AND NOT row_security_active(to_regclass($1)),
  concat_ws(' ', (SELECT oid FROM pg_catalog.pg_database WHERE datname = current_database()), to_regclass($1)::oid, (
    SELECT string_agg(attnum::text, ',' ORDER BY attnum) FROM pg_catalog.pg_attribute
    WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped)),
  array_agg(c.oid::text ORDER BY c.oid),
  CASE WHEN pg_catalog.pg_is_in_recovery() OR bool_or(c.relpersistence <> 'p') THEN '' ELSE concat_ws(' ',
    extract(epoch FROM pg_catalog.pg_postmaster_start_time()), pg_catalog.pg_current_snapshot()) END
FROM family JOIN pg_catalog.pg_class c ON c.oid = member`

// Stamp implements [platforms.Stamper].
func (p *platform) Stamp(ctx context.Context, table *operators.Table) (platforms.Stamp, error) {
	return consult(ctx, p, func(c client) (stamp platforms.Stamp, err error) {
		var isStored *bool
		row := c.QueryRow(ctx, stampSQL, qualifiedName(table.Schema, table.Name))
		err = row.Scan(&isStored, &stamp.Identity, &stamp.Parts, &stamp.State)
		if err == nil && (isStored == nil || !*isStored) {
			err = fmt.Errorf("it is a view, is foreign or has row security, so %w", platforms.ErrNoStamp)
		}
		return stamp, err
	})
}

// IndexTable implements [platforms.Keeper]. The statistics tell the planner that the index is worth using. The vacuum
// spares the first readers the marking of each row as committed.
func (p *platform) IndexTable(ctx context.Context, table platforms.TableName, column, index string) error {
	name := qualifiedName(table.Schema, table.Name)
	create := fmt.Sprintf("CREATE INDEX %s ON %s (%s)", sqlgen.QuoteName(index), name, sqlgen.QuoteName(column))
	if p.pooler.Load() != nil { // every statement is then inside a transaction, where VACUUM cannot run
		return p.exec(ctx, create, "ANALYZE "+name)
	}
	return p.exec(ctx, create, "VACUUM (ANALYZE) "+name)
}

// DropTable implements [platforms.Keeper]. It waits for the table's readers.
func (p *platform) DropTable(ctx context.Context, table platforms.TableName) error {
	return p.exec(ctx, p.DropSQL(table))
}

// exec runs statements that may take long, each in a transaction of its own, on a connection of those for jobs.
func (p *platform) exec(ctx context.Context, statements ...string) error {
	reserved, err := p.forJobs.Reserve(ctx, 1)
	if err != nil {
		return err
	}
	defer reserved.Release(1)
	conns, err := p.dial(ctx, 1)
	if err != nil {
		return err
	}
	defer conns[0].Release(ctx, true)
	for _, sql := range statements {
		if err := conns[0].Exec(ctx, sqlgen.Statement{SQL: sql}); err != nil {
			return err
		}
	}
	return nil
}
