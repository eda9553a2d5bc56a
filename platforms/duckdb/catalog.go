//go:build duckdb

package duckdb

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/sqlgen"
	"github.com/wayang/wayang/platforms/vector"
)

const (
	defaultSchema = "main"
	// viewRows is the estimate for a view, which might be costly to look into.
	viewRows = 1000

	ours      = "database_name = current_database() AND NOT internal"
	named     = ours + " AND lower(schema_name) = lower($1) AND table_name = $2 COLLATE nocase"
	tablesSQL = "SELECT schema_name, table_name, false FROM duckdb_tables() WHERE " + ours +
		" UNION ALL SELECT schema_name, view_name, true FROM duckdb_views() WHERE " + ours + " ORDER BY ALL"
	columnsSQL = "SELECT schema_name, table_name, column_name, data_type, is_nullable FROM duckdb_columns() WHERE " +
		named + " ORDER BY column_index"
	sizeSQL = "SELECT estimated_size FROM duckdb_tables() WHERE " + named
)

// consult runs a catalog's queries on a connection of their own.
func consult[T any](ctx context.Context, p *platform, query func(*conn) (T, error)) (result T, err error) {
	c, err := p.connect(ctx, false)
	if err != nil {
		return result, err
	}
	defer c.Release(ctx, true)
	return query(c)
}

// rows returns all the rows of a catalog's query.
func (c *conn) rows(
	ctx context.Context, sql string, params []string, types ...operators.Type,
) (rows [][]operators.Value, err error) {
	statement := sqlgen.Statement{SQL: sql, Params: lo.Map(params, func(text string, _ int) *operators.Literal {
		return &operators.Literal{Of: operators.Text, Value: text}
	})}
	columns := lo.Map(types, func(t operators.Type, _ int) operators.Column { return operators.Column{Type: t} })
	err = c.Query(ctx, statement, columns, func(batch *vector.Batch) error {
		rows = append(rows, lo.Times(batch.Len, batch.Row)...)
		return nil
	})
	return rows, err
}

// Tables implements [platforms.Catalog].
func (p *platform) Tables(ctx context.Context) ([]platforms.TableName, error) {
	p.mu.Lock()
	isEmpty := p.path == "" && p.db == nil
	p.mu.Unlock()
	if isEmpty {
		return nil, nil
	}
	return consult(ctx, p, func(c *conn) ([]platforms.TableName, error) {
		rows, err := c.rows(ctx, tablesSQL, nil, operators.Text, operators.Text, operators.Boolean)
		return lo.Map(rows, func(row []operators.Value, _ int) platforms.TableName {
			schema, name, isView := row[0].(string), row[1].(string), row[2].(bool)
			return platforms.TableName{Schema: schema, Name: name, Default: schema == defaultSchema, View: isView}
		}), err
	})
}

// Table implements [platforms.Catalog].
func (p *platform) Table(ctx context.Context, name platforms.TableName) (*operators.Table, error) {
	table, err := consult(ctx, p, func(c *conn) (*operators.Table, error) {
		return c.describe(ctx, name.Schema, name.Name)
	})
	if table == nil && err == nil {
		err = fmt.Errorf("%s has no table %s", p.Platform, sqlgen.QuoteName(name.Name))
	}
	return table, err
}

// describe returns nil if there is no such table.
func (c *conn) describe(ctx context.Context, schema, name string) (*operators.Table, error) {
	text := operators.Text
	rows, err := c.rows(ctx, columnsSQL, []string{lo.CoalesceOrEmpty(schema, defaultSchema), name},
		text, text, text, text, operators.Boolean)
	if len(rows) == 0 || err != nil {
		return nil, err
	}
	declared := lo.Map(rows, func(row []operators.Value, _ int) string { return row[3].(string) })
	schema, name = rows[0][0].(string), rows[0][1].(string)
	table := &operators.Table{Platform: c.platform, Schema: schema, Name: name, Handle: declared}
	for i, row := range rows {
		field := operators.Field{Name: row[2].(string), Type: typeDeclared(declared[i]), NotNull: row[4] == false}
		table.Fields = append(table.Fields, field)
	}
	return table, nil
}

// Statistics implements [platforms.Catalog].
func (p *platform) Statistics(ctx context.Context, table *operators.Table) (*platforms.Statistics, error) {
	return consult(ctx, p, func(c *conn) (*platforms.Statistics, error) {
		size, err := c.rows(ctx, sizeSQL, []string{table.Schema, table.Name}, operators.BigInt)
		if len(size) == 0 || err != nil {
			return &platforms.Statistics{Rows: viewRows}, err
		}
		rows, _ := size[0][0].(int64)
		return &platforms.Statistics{Rows: float64(rows), Columns: c.columnStatistics(ctx, table)}, nil
	})
}

// summary reads the text that the function stats gives.
var summary = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)^(?:\[Min: ([^,\]]*), Max: ([^,\]]*)\])?.*\[Approx Unique: (\d+)\]$`)
})

// columnStatistics returns what DuckDB keeps about each column, or nothing if it does not say.
func (c *conn) columnStatistics(ctx context.Context, table *operators.Table) []platforms.ColumnStatistics {
	calls := lo.Map(table.Fields, func(f operators.Field, _ int) string {
		return "stats(t." + sqlgen.QuoteName(f.Name) + ")"
	})
	sql := fmt.Sprintf("SELECT %s FROM %s.%s t LIMIT 1", strings.Join(calls, ", "),
		sqlgen.QuoteName(table.Schema), sqlgen.QuoteName(table.Name))
	rows, _ := c.rows(ctx, sql, nil, slices.Repeat([]operators.Type{operators.Text}, len(calls))...)
	return lo.Map(lo.FirstOrEmpty(rows), func(value operators.Value, i int) (found platforms.ColumnStatistics) {
		text, _ := value.(string)
		match := summary().FindStringSubmatch(text)
		if match == nil {
			return found
		}
		found.Distinct, _ = strconv.ParseFloat(match[3], 64)
		t := table.Fields[i].Type
		if t.IsNumeric() || t.IsTime() {
			least, err := operators.ParseValue(t, match[1])
			greatest, other := operators.ParseValue(t, match[2])
			if err == nil && other == nil {
				found.Min, found.Max = least, greatest
			}
		}
		return found
	})
}
