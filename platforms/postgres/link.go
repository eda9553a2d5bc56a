package postgres

import (
	"context"
	"fmt"

	"github.com/wayang/wayang/platforms/internal/linkmeter"
)

// MeasureLink implements [platforms.LinkMeasurer].
func (p *platform) MeasureLink(ctx context.Context) error {
	if p.meter.IsFresh() {
		return nil
	}
	sql := fmt.Sprintf("SELECT pg_catalog.repeat('x', %d) FROM pg_catalog.generate_series(1, %d)",
		linkmeter.RowBytes, linkmeter.Rows)
	_, err := consult(ctx, p, func(c client) (any, error) {
		return nil, p.meter.Measure(func(arrived func()) error {
			result := c.conn.PgConn().ExecParams(ctx, sql, nil, nil, nil, nil)
			for result.NextRow() {
				arrived()
			}
			_, err := result.Close()
			return err
		})
	})
	return err
}
