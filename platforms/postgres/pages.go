package postgres

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/sqlgen"
)

// labelField is the name of a system column, which no column of a table can have.
const labelField = "cmax"

// pageCountSQL gives the pages of an ordinary table, and how many of the smallest rows fit in one: a page has a header of
// 24 bytes, and a row takes at least 28. A server before version 14 cannot read a range of pages.
const pageCountSQL = `
SELECT coalesce(max(pg_catalog.pg_relation_size(c.oid)), 0) / current_setting('block_size')::bigint,
  (current_setting('block_size')::bigint - 24) / 28
FROM pg_catalog.pg_class c JOIN pg_catalog.pg_am a ON a.oid = c.relam
WHERE c.oid = to_regclass($1) AND c.relkind IN ('r', 'm') AND a.amname = 'heap' AND NOT c.relhassubclass
  AND NOT c.relrowsecurity AND has_table_privilege(c.oid, 'SELECT')
  AND current_setting('server_version_num')::int >= 140000 AND current_setting('enable_tidscan')::boolean`

// Pages implements [platforms.Pager].
func (p *platform) Pages(ctx context.Context, table *operators.Table) (pages, mostRows int64, err error) {
	pages, err = consult(ctx, p, func(c client) (count int64, err error) {
		err = c.QueryRow(ctx, pageCountSQL, qualifiedName(table.Schema, table.Name)).Scan(&count, &mostRows)
		return count, err
	})
	return pages, mostRows, err
}

// OnlyPages implements [platforms.Pager].
func (*platform) OnlyPages(table *operators.Table, pages []platforms.Page) *operators.Table {
	part, stored := *table, relationOf(table)
	stored.pages = append([]platforms.Page{}, pages...)
	stored.columns = append(slices.Clip(stored.columns), column{Name: labelField, Deterministic: true})
	part.Fields = append(slices.Clip(table.Fields), operators.Field{Name: labelField, Type: operators.Integer, NotNull: true})
	part.Handle = stored
	return &part
}

// source is [sqlgen.Dialect.Source]. OFFSET keeps the server from joining the pages with a scan of the whole table.
func source(table *operators.Table, name string) string {
	pages := relationOf(table).pages
	if pages == nil {
		return name
	}
	numbers, labels := make([]string, len(pages)), make([]string, len(pages))
	for i, page := range pages {
		numbers[i], labels[i] = strconv.FormatInt(page.Number, 10), strconv.Itoa(int(page.Label))
	}
	return fmt.Sprintf(`(SELECT r.*, p.label AS %s FROM unnest('{%s}'::bigint[], '{%s}'::integer[]) AS p(page, label), `+
		`LATERAL (SELECT * FROM %s AS t WHERE t.ctid >= ('(' || p.page || ',0)')::tid `+
		`AND t.ctid < ('(' || p.page + 1 || ',0)')::tid OFFSET 0) AS r)`,
		sqlgen.QuoteName(labelField), strings.Join(numbers, ","), strings.Join(labels, ","), name)
}
