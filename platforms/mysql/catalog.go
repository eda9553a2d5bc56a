package mysql

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

const (
	tableKinds = "table_type IN ('BASE TABLE', 'SYSTEM VERSIONED', 'VIEW')"

	tablesSQL = `SELECT table_schema, table_name, table_type = 'VIEW', database()
FROM information_schema.tables
WHERE ` + tableKinds + ` AND (table_schema = database()
  OR table_schema NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema'))`

	// The queries about one table take its database and its name.
	ofTable = "table_schema = ? AND table_name = ?"

	tableSQL = `SELECT table_schema, table_name, coalesce(t.engine, ''), table_rows,
  EXISTS (SELECT 1 FROM information_schema.engines AS e WHERE e.engine = t.engine AND e.transactions = 'YES')
FROM information_schema.tables AS t WHERE ` + ofTable + " AND " + tableKinds

	columnsSQL = `SELECT column_name, is_nullable, data_type, column_type, character_set_name, collation_name,
  character_maximum_length, numeric_precision, coalesce(numeric_scale, datetime_precision, -1), column_comment, extra
FROM information_schema.columns WHERE ` + ofTable + " ORDER BY ordinal_position"

	indexesSQL = `SELECT index_name, non_unique, column_name, cardinality FROM information_schema.statistics
WHERE ` + ofTable + " AND index_type IN ('BTREE', 'HASH') ORDER BY index_name, seq_in_index"
)

// consult runs a catalog's queries on the connection that jobs leave free.
func consult[T any](ctx context.Context, p *platform, query func(*conn) (T, error)) (result T, err error) {
	if err := p.forCatalog.Acquire(ctx, 1); err != nil {
		return result, err
	}
	defer p.forCatalog.Release(1)
	c := &conn{platform: p}
	defer c.disconnect(true)
	return query(c)
}

// Tables implements [platforms.Catalog]. Each database is a schema.
func (p *platform) Tables(ctx context.Context) ([]platforms.TableName, error) {
	rows, err := consult(ctx, p, func(c *conn) ([][]string, error) { return c.texts(ctx, tablesSQL+" ORDER BY 1, 2") })
	var names []platforms.TableName
	for _, row := range rows {
		name := platforms.TableName{Schema: row[0], Name: row[1], View: row[2] == "1", Default: row[0] == row[3]}
		if !strings.HasPrefix(name.Name, hiddenPrefix) {
			names = append(names, name)
		}
	}
	return names, err
}

// Table implements [platforms.Catalog].
func (p *platform) Table(ctx context.Context, name platforms.TableName) (*operators.Table, error) {
	schema := cmp.Or(name.Schema, p.database)
	table, err := consult(ctx, p, func(c *conn) (*operators.Table, error) { return c.describe(ctx, schema, name.Name) })
	if table == nil && err == nil {
		err = fmt.Errorf("%s has no table %s", p.Platform, qualifiedName(schema, name.Name))
	}
	return table, err
}

// describe returns nil if there is no such table.
func (c *conn) describe(ctx context.Context, schema, name string) (*operators.Table, error) {
	found, err := c.texts(ctx, tableSQL, schema, name)
	if len(found) == 0 || err != nil {
		return nil, err
	}
	facts := found[0]
	table := &operators.Table{Platform: c.Platform, Schema: facts[0], Name: facts[1]}
	stored := relation{storedName: table.Name, engine: facts[2], rows: number(facts[3]), isTransactional: facts[4] == "1"}
	rows, err := c.texts(ctx, columnsSQL, schema, name)
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 {
		return nil, fmt.Errorf("%s shows no column of %s; if it is a view, a table that it reads may have gone",
			c.Platform, qualifiedName(schema, name))
	}
	for _, row := range rows {
		if strings.Contains(row[10], "INVISIBLE") {
			continue
		}
		column := c.columnFrom(row)
		field := operators.Field{Name: row[0], Type: column.fieldType(table.Name+"_"+row[0], c.tinyintIsNumber)}
		// What a view says of NULLs is the server's own deduction, which misses some outer joins.
		field.NotNull = row[1] == "NO" && !stored.isView() && (!field.Type.IsInstant() || !c.badDateIsNull)
		table.Fields, stored.columns = append(table.Fields, field), append(stored.columns, column)
	}
	table.Handle = stored
	return table, nil
}

// columnFrom reads a row of [columnsSQL].
func (c *conn) columnFrom(row []string) column {
	declared, _, _ := strings.Cut(row[3], " /*") // MariaDB notes an old format in a comment
	if row[2] == "enum" {
		declared = row[3]
	}
	return column{
		base: row[2], declared: declared, charset: row[4], collation: row[5],
		length: int(number(row[6])), precision: int(number(row[7])), scale: int(number(row[8])), comment: row[9],
		isGenerated:   strings.Contains(row[10], " GENERATED"),
		isBytewise:    row[5] == c.collation && (row[2] == "varchar" || strings.HasSuffix(row[2], "text")),
		badDateIsNull: c.badDateIsNull,
	}
}

// index is one of a table's indexes.
type index struct {
	name     string
	isUnique bool
	fields   []int   // -1 stands for an expression
	distinct float64 // the values of its first field, as the server estimates them
}

func (c *conn) indexesOf(ctx context.Context, table *operators.Table) ([]index, error) {
	rows, err := c.texts(ctx, indexesSQL, table.Schema, relationOf(table).storedName)
	var indexes []index
	for i, row := range rows {
		if i == 0 || row[0] != rows[i-1][0] {
			indexes = append(indexes, index{name: row[0], isUnique: row[1] == "0", distinct: number(row[3])})
		}
		last := &indexes[len(indexes)-1]
		last.fields = append(last.fields, fieldNamed(table, row[2]))
	}
	return indexes, err
}

// fieldNamed returns -1 if the table has no such field. The server takes a column's name in any letter case.
func fieldNamed(table *operators.Table, name string) int {
	return slices.IndexFunc(table.Fields, func(f operators.Field) bool { return strings.EqualFold(f.Name, name) })
}
