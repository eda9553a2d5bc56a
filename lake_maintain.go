package wayang

import (
	"context"
	"time"

	"github.com/wayang/wayang/internal/base/guard"
	"github.com/wayang/wayang/internal/storage/lake"
)

type (
	// TableVersion is one commit to an Iceberg or Delta table. Its Version is what time travel takes.
	TableVersion = lake.Version
	// Compaction is how many files [Context.CompactTable] has removed from a table, and how many it has added.
	Compaction = lake.Compaction
	// Expiration is how many versions [Context.ExpireTable] has given up, and how many files of rows it has deleted.
	Expiration = lake.Expiration
)

// TableHistory lists the versions that an Iceberg or Delta table still records, the newest first. The table is given by
// its name in SQL, or by its path or URL.
func (c *Context) TableHistory(ctx context.Context, table string) ([]TableVersion, error) {
	return maintain(ctx, c, table, func(t lake.Table) ([]TableVersion, error) { return t.History(ctx) })
}

// CompactTable merges the small files of an Iceberg or Delta table, and rewrites those that have deleted rows. It makes
// one commit, which changes no row.
func (c *Context) CompactTable(ctx context.Context, table string) (Compaction, error) {
	return maintain(ctx, c, table, func(t lake.Table) (Compaction, error) {
		return lake.CompactTable(ctx, t, c.env.Memory, c.env.SpillDir)
	})
}

// ExpireTable gives up the versions of an Iceberg or Delta table that were replaced before a time, and deletes the files
// that no other version needs. A job that still reads such a version fails.
func (c *Context) ExpireTable(ctx context.Context, table string, before time.Time) (Expiration, error) {
	return maintain(ctx, c, table, func(t lake.Table) (Expiration, error) { return lake.ExpireTable(ctx, t, before) })
}

func maintain[T any](ctx context.Context, c *Context, name string, work func(lake.Table) (T, error)) (done T, err error) {
	defer guard.Recover(&err)
	compiled := c.env.Inspect(ctx)
	defer compiled.Close()
	table, err := compiled.Lake(ctx, name)
	if err != nil {
		return done, err
	}
	return work(table)
}
