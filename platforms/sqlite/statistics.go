package sqlite

import (
	"context"
	"fmt"

	"github.com/samber/lo"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/sqlgen"
	"github.com/wayang/wayang/platforms/sqlite/internal/capi"
	"github.com/wayang/wayang/platforms/vector"
)

const (
	// countedRows is the size up to which a table is counted rather than estimated.
	countedRows = 10_000
	// viewRows is the estimate for a view or virtual table, which might be costly to look into.
	viewRows = 1000
	// smallestRow is the fewest bytes that a row is taken to fill.
	smallestRow = 16
)

// Statistics implements [platforms.Catalog].
func (p *platform) Statistics(ctx context.Context, table *operators.Table) (*platforms.Statistics, error) {
	return consult(ctx, p, func(c *conn) (*platforms.Statistics, error) {
		kind, err := c.rows(ctx, "SELECT wr FROM pragma_table_list(?1) WHERE type = 'table'", table.Name)
		if len(kind) == 0 || err != nil {
			return &platforms.Statistics{Rows: viewRows}, err
		}
		statistics, err := c.countRows(ctx, table, kind[0][0].Int == 0)
		if err != nil {
			return nil, err
		}
		return statistics, c.sampleColumns(ctx, table, statistics)
	})
}

func (c *conn) countRows(ctx context.Context, table *operators.Table, hasRowID bool) (*platforms.Statistics, error) {
	name := sqlgen.QuoteName(table.Name)
	count, err := c.rows(ctx, fmt.Sprintf("SELECT count(*) FROM (SELECT 1 FROM %s LIMIT %d)", name, countedRows))
	if err != nil {
		return nil, err
	}
	if count[0][0].Int < countedRows {
		return &platforms.Statistics{Rows: float64(count[0][0].Int), Exact: true}, nil
	}
	rows := lo.Max(lo.Flatten(lo.Values(c.analyzed(ctx, table))))
	if rows >= countedRows {
		return &platforms.Statistics{Rows: rows}, nil
	}
	sql := "SELECT count(*) + 0.0 FROM " + name
	if hasRowID {
		sql = fmt.Sprintf("SELECT min(1.0 + (SELECT max(_rowid_) FROM %s) - (SELECT min(_rowid_) FROM %[1]s), "+
			"page_count * page_size / %d.0) FROM pragma_page_count, pragma_page_size", name, smallestRow)
	}
	if count, err = c.rows(ctx, sql); err != nil {
		return nil, err
	}
	return &platforms.Statistics{Rows: max(count[0][0].Float, countedRows)}, nil
}

// sampleColumns describes the columns by the first rows, and by their indexes.
func (c *conn) sampleColumns(ctx context.Context, table *operators.Table, statistics *platforms.Statistics) error {
	rows, err := c.rows(ctx, fmt.Sprintf("SELECT * FROM %s LIMIT %d", sqlgen.QuoteName(table.Name), sampleRows))
	if len(rows) == 0 || len(rows[0]) != len(table.Fields) || err != nil {
		return err
	}
	for field := range table.Fields {
		stored := columnOf(table, field)
		values := lo.Compact(lo.Map(rows, func(row []capi.Value, _ int) capi.Value { return row[field] }))
		share := float64(len(values)) / float64(len(rows))
		found := platforms.ColumnStatistics{
			Indexed: stored.index != "", NullFraction: 1 - share,
			Width: lo.MeanBy(values, func(v capi.Value) float64 { return float64(len(v.Data)) }),
		}
		if vector.LayoutOf(stored.field.Type) != vector.Strings {
			found.Width = 0
		}
		switch {
		case stored.unique:
			found.Distinct = statistics.Rows * share
		case stored.perValue > 0:
			found.Distinct = statistics.Rows / stored.perValue
		case len(values) > 0:
			found.Distinct = sqlgen.EstimateDistinct(values, statistics.Rows*share)
		}
		if found.Indexed {
			found.Min, found.Max = c.end(ctx, "min", table, field), c.end(ctx, "max", table, field)
		}
		statistics.Columns = append(statistics.Columns, found)
	}
	return nil
}

// end returns the min or max of an indexed column, or nil. A value that cannot be read fails the jobs that read it.
func (c *conn) end(ctx context.Context, function string, table *operators.Table, field int) operators.Value {
	sql, _ := read(table, field, "("+columnOf(table, field).end(function, table)+")")
	rows, err := c.rows(ctx, "SELECT "+sql)
	if err != nil {
		return nil
	}
	return valueOf(table.Fields[field].Type, rows[0][0])
}
