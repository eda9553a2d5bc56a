package sqlite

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
	stamp := sqlgen.FileStamp(ctx, p.path, "-wal", "-journal")
	if table.Handle.(storedColumns)[0].computed {
		return stamp, fmt.Errorf("it is a view or a virtual table, so %w", platforms.ErrNoStamp)
	}
	return stamp, nil
}

// IndexTable implements [platforms.Keeper].
func (p *platform) IndexTable(ctx context.Context, table platforms.TableName, column, index string) error {
	// An index takes its table's schema, which must not be repeated.
	return p.exec(ctx, fmt.Sprintf("CREATE INDEX %s ON %s (%s)",
		sqlgen.QuoteName(index), sqlgen.QuoteName(table.Name), sqlgen.QuoteName(column)))
}

// DropTable implements [platforms.Keeper].
func (p *platform) DropTable(ctx context.Context, table platforms.TableName) error {
	return p.exec(ctx, p.DropSQL(table))
}

func (p *platform) exec(ctx context.Context, sql string) error {
	c, err := p.connect(ctx, false)
	if err != nil {
		return err
	}
	defer c.Release(ctx, true)
	return c.Exec(ctx, sqlgen.Statement{SQL: sql})
}
