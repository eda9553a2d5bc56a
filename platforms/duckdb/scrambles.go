//go:build duckdb

package duckdb

import (
	"context"
	"fmt"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/sqlgen"
)

// File implements [platforms.FileDatabase].
func (p *platform) File() string { return p.path }

// Stamp implements [platforms.Stamper].
func (p *platform) Stamp(ctx context.Context, table *operators.Table) (platforms.Stamp, error) {
	return consult(ctx, p, func(c *conn) (platforms.Stamp, error) {
		stamp := sqlgen.FileStamp(ctx, p.path, ".wal")
		size, err := c.rows(ctx, sizeSQL, []string{table.Schema, table.Name}, operators.BigInt)
		if len(size) == 0 && err == nil {
			err = fmt.Errorf("it is a view, so %w", platforms.ErrNoStamp)
		}
		return stamp, err
	})
}

// IndexTable implements [platforms.Keeper]. DuckDB skips row groups by their ranges, and needs no index for that.
func (*platform) IndexTable(context.Context, platforms.TableName, string, string) error { return nil }

// DropTable implements [platforms.Keeper].
func (p *platform) DropTable(ctx context.Context, table platforms.TableName) error {
	c, err := p.connect(ctx, false)
	if err != nil {
		return err
	}
	defer c.Release(ctx, true)
	return c.Exec(ctx, sqlgen.Statement{SQL: p.DropSQL(table)})
}
