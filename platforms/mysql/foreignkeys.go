package mysql

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/sqlgen"
)

const (
	referencesSQL = `SELECT constraint_schema, table_name, constraint_name, delete_rule, update_rule
FROM information_schema.referential_constraints WHERE unique_constraint_schema = ? AND referenced_table_name = ?`

	keyColumnsSQL = `SELECT column_name, referenced_column_name, referenced_table_schema, referenced_table_name
FROM information_schema.key_column_usage
WHERE ` + ofTable + " AND constraint_name = ? AND referenced_table_name IS NOT NULL ORDER BY ordinal_position"
)

// foreignKey refers to the target of a change. A list of them is the change's Handle.
type foreignKey struct {
	schema, table      string
	columns, referred  []string
	onDelete, onUpdate bool // whether it has an action that changes rows
}

func changesRows(rule string) bool { return rule != "RESTRICT" && rule != "NO ACTION" }

func (c *conn) inspectForeignKeys(ctx context.Context, change *sqlgen.Change) error {
	table := change.Table
	constraints, err := c.texts(ctx, referencesSQL, table.Schema, relationOf(table).storedName)
	if err != nil {
		return err
	}
	var keys []foreignKey
	for _, row := range constraints {
		key := foreignKey{schema: row[0], table: row[1], onDelete: changesRows(row[3]), onUpdate: changesRows(row[4])}
		reference := sqlgen.Reference{Schema: key.schema, Name: key.table, Acts: key.onDelete}
		columns, err := c.texts(ctx, keyColumnsSQL, row[:3]...)
		if err != nil {
			return err
		}
		// MariaDB's catalog also finds the keys to a table whose name differs only in letter case.
		if len(columns) == 0 || columns[0][2] != table.Schema || columns[0][3] != table.Name {
			continue
		}
		for _, pair := range columns {
			key.columns, key.referred = append(key.columns, pair[0]), append(key.referred, pair[1])
			reference.Key = append(reference.Key, fieldNamed(table, pair[1]))
		}
		keys, change.References = append(keys, key), append(change.References, reference)
	}
	change.Handle = keys
	return nil
}

// checkCascades fails if a step would set off the action of another table's foreign key.
func (c *conn) checkCascades(ctx context.Context, step sqlgen.Step) error {
	keys, _ := step.Change.Handle.([]foreignKey)
	table := step.Change.Table
	for _, key := range keys {
		changed := key.changedBy(step)
		isOwn := key.schema == table.Schema && key.table == table.Name
		if isOwn || (!step.Deletes || !key.onDelete) && (changed == "" || !key.onUpdate) {
			continue
		}
		query := step.Touched
		query.SQL = fmt.Sprintf("SELECT 1 FROM %s AS r WHERE (%s) IN (SELECT %s %s%s) LIMIT 1",
			qualifiedName(key.schema, key.table), columnList("r.", key.columns), columnList("t.", key.referred),
			query.SQL, changed)
		rows, err := c.textsOf(ctx, query)
		if err != nil {
			return err
		}
		if len(rows) > 0 {
			return sqlgen.CascadeError(key.table)
		}
	}
	return nil
}

// changedBy returns the WHERE clause for the rows in which a step changes what the key refers to, or "" if it sets
// none of those fields.
func (k foreignKey) changedBy(step sqlgen.Step) string {
	change := step.Change
	var tests []string
	for _, name := range k.referred {
		field := fieldNamed(change.Table, name)
		at := slices.Index(change.Fields, field)
		switch {
		case !slices.Contains(step.Updates, field):
		case at < 0: // it goes back to its default
			tests = append(tests, "TRUE")
		case change.Table.Fields[field].Type.Kind == operators.KindText:
			tests = append(tests, "NOT ("+castTo("t."+quoteName(name), operators.Text)+" <=> n."+sqlgen.RowsColumn(at)+")")
		default:
			tests = append(tests, "NOT (t."+quoteName(name)+" <=> n."+sqlgen.RowsColumn(at)+")")
		}
	}
	if len(tests) == 0 {
		return ""
	}
	return " WHERE " + strings.Join(tests, " OR ")
}

func columnList(prefix string, names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = prefix + quoteName(name)
	}
	return strings.Join(quoted, ", ")
}
