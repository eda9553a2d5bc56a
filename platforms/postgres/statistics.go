package postgres

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/samber/lo"

	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// statisticsSQL gives a row of [sampled] for each column of the tables $1, which are names or oids. A table with children
// has statistics with and without them, and $2 says which to prefer.
const statisticsSQL = `
SELECT DISTINCT ON (a.attrelid, a.attnum) t.name, a.attname::text,
  coalesce(s.n_distinct, 0), coalesce(s.null_frac, 0), coalesce(s.avg_width, 0), coalesce(s.correlation, 0),
  s.most_common_vals::text::text[], s.most_common_freqs,
  s.histogram_bounds::text::text[],
  EXISTS (SELECT FROM pg_catalog.pg_index i
    WHERE i.indrelid = a.attrelid AND i.indkey[0] = a.attnum AND i.indisvalid AND i.indpred IS NULL),
  EXISTS (SELECT FROM pg_catalog.pg_index i
    WHERE i.indrelid = a.attrelid AND i.indkey[0] = a.attnum AND i.indisunique AND i.indpred IS NULL
      AND i.indnkeyatts = 1)
FROM unnest($1::text[]) AS t(name) JOIN pg_catalog.pg_class c ON c.oid = pg_catalog.regclassin(t.name::cstring)
JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
JOIN pg_catalog.pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
LEFT JOIN LATERAL (
  SELECT * FROM pg_catalog.pg_stats WHERE schemaname = n.nspname AND tablename = c.relname AND attname = a.attname OFFSET 0
) s ON true
ORDER BY a.attrelid, a.attnum, s.inherited <> $2`

// sampled is what the server knows about a column.
type sampled struct {
	Table, Name     string
	Distinct        float64 // if negative, the share of the rows
	NullFraction    float64
	Width           int
	Correlation     float64
	Common          []string
	Fractions       []float64
	Histogram       []string
	Indexed, Unique bool
}

// columnName is a column, after its table as [samplesOf] was given it.
type columnName struct{ table, name string }

func samplesOf(ctx context.Context, c client, tables []string, withChildren bool) (map[columnName]sampled, error) {
	rows, _ := c.Query(ctx, statisticsSQL, tables, withChildren)
	samples, err := pgx.CollectRows(rows, pgx.RowToStructByPos[sampled])
	return lo.KeyBy(samples, func(s sampled) columnName { return columnName{s.Table, s.Name} }), err
}

// Statistics implements [platforms.Catalog].
func (p *platform) Statistics(ctx context.Context, table *operators.Table) (*platforms.Statistics, error) {
	name := qualifiedName(table.Schema, table.Name)
	count, err := consult(ctx, p, func(c client) (float64, error) { return estimateRows(ctx, c, name) })
	if sqlState(err) == lockNotAvailable {
		count, err = consult(ctx, p, func(c client) (float64, error) { return lastCountedRows(ctx, c, name) })
	}
	if err != nil {
		return nil, err
	}
	return consult(ctx, p, func(c client) (*platforms.Statistics, error) {
		samples, err := samplesOf(ctx, c, []string{name}, true)
		statistics := &platforms.Statistics{Rows: count}
		for _, field := range table.Fields {
			summary := samples[columnName{name, field.Name}].summary(field.Type, count)
			statistics.Columns = append(statistics.Columns, summary)
		}
		if err == nil && relationOf(table).hasChildren {
			err = mergeLeaves(ctx, c, table, statistics)
		}
		return statistics, err
	})
}

// estimateRows asks the planner, which scales pg_class's count to the table's present size, and also knows views and
// partitions. It does not wait long for a lock: every job needs this connection, and one of them may be what the
// lock's holder waits for.
func estimateRows(ctx context.Context, c client, name string) (float64, error) {
	sql := "SET LOCAL lock_timeout = '500ms'; EXPLAIN (FORMAT JSON) SELECT FROM " + name
	results, err := c.conn.PgConn().Exec(ctx, sql).ReadAll()
	if err != nil {
		return 0, err
	}
	plan, err := parsePlan(results[1].Rows[0][0])
	return plan.Rows, err
}

func lastCountedRows(ctx context.Context, c client, name string) (rows float64, err error) {
	const guess = 1000
	err = c.QueryRow(ctx, "SELECT max(reltuples) FROM pg_catalog.pg_class WHERE oid = to_regclass($1)", name).Scan(&rows)
	return max(rows, guess), err
}

func (s sampled) summary(t operators.Type, rows float64) platforms.ColumnStatistics {
	summary := platforms.ColumnStatistics{
		Distinct: s.Distinct, NullFraction: s.NullFraction, Width: float64(s.Width), Indexed: s.Indexed,
		Correlation: s.Correlation,
	}
	if s.Unique {
		summary.Distinct = rows * (1 - s.NullFraction)
	} else if s.Distinct < 0 {
		summary.Distinct = -s.Distinct * rows
	}
	parse := func(text string, _ int) (operators.Value, bool) {
		value, err := operators.ParseValue(t, text)
		return value, err == nil
	}
	summary.Histogram = lo.FilterMap(s.Histogram, parse)
	for i, text := range s.Common {
		if value, ok := parse(text, i); ok && i < len(s.Fractions) {
			summary.Common = append(summary.Common, platforms.CommonValue{Value: value, Fraction: s.Fractions[i]})
		}
	}
	setRange(t, &summary)
	return summary
}

// setRange finds the least and the greatest value that the statistics hold. It also sorts the histogram, since the
// server ordered text by the column's collation.
func setRange(t operators.Type, column *platforms.ColumnStatistics) {
	compare := func(a, b operators.Value) int { return eval.Compare(t, a, b) }
	slices.SortFunc(column.Histogram, compare)
	seen := slices.Clone(column.Histogram)
	for _, common := range column.Common {
		seen = append(seen, common.Value)
	}
	if len(seen) > 0 {
		column.Min, column.Max = slices.MinFunc(seen, compare), slices.MaxFunc(seen, compare)
	}
}
