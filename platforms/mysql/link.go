package mysql

import (
	"context"
	"database/sql/driver"
	"fmt"
	"strings"

	"github.com/wayang/wayang/platforms/internal/linkmeter"
)

// MeasureLink implements [platforms.LinkMeasurer].
func (p *platform) MeasureLink(ctx context.Context) error {
	if p.meter.IsFresh() {
		return nil
	}
	rows := "SELECT 1 AS n" + strings.Repeat(" UNION ALL SELECT 1", linkmeter.Rows-1)
	sql := fmt.Sprintf("SELECT REPEAT('x', %d) FROM (%s) AS probe", linkmeter.RowBytes, rows)
	probe := func(ctx context.Context, w *wire) error {
		return p.meter.Measure(func(arrived func()) error {
			return w.scan(ctx, sql, nil, func([]driver.Value) error {
				arrived()
				return nil
			})
		})
	}
	_, err := consult(ctx, p, func(c *conn) (any, error) { return nil, c.do(ctx, probe) })
	return err
}
