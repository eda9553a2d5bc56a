package sqlgen

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// Step is one statement of a job's writes.
type Step struct {
	Statement
	Change  *Change
	Deletes bool
	Updates []int // the fields that it sets in rows that exist
	// Touched is the FROM clause, and perhaps a WHERE, for the rows that it deletes, under the alias t. With
	// [Change.Joins] it also gives the rows that the step updates, joined with the new ones as n.
	Touched Statement
}

// RunSteps is [Writer.Apply] without any checks.
func RunSteps(ctx context.Context, conn Conn, steps []Step) error {
	for _, step := range steps {
		if err := conn.Exec(ctx, step.Statement); err != nil {
			return step.Change.Failed(err)
		}
	}
	return nil
}

// planSteps returns the statements of some changes, in an order that foreign keys allow.
//
// A replace usually deletes every row and inserts the new ones. If rows that stay refer to the table, that would fail,
// or cascade to them. Such a table is merged instead: rows keep their place if their key is written again, and only the
// others are deleted.
func planSteps(ctx context.Context, conn Conn, changes []*Change) ([]Step, error) {
	var first, middle, last []Step
	emptied := map[*Change]bool{}
	for _, c := range childrenFirst(changes) {
		key := c.Key
		if c.Mode == operators.Replace {
			key = c.mergeKey(changes, emptied)
		}
		if err := c.checkStoredKey(ctx, conn, key); err != nil {
			return nil, c.Failed(err)
		}
		switch {
		case c.deletion != nil:
			first = append(first, c.deleting(c.deletion.Matching()))
		case c.Mode != operators.Replace:
		case len(key) == 0:
			emptied[c] = true
			first = append(first, c.deleteAll())
		case c.deletesLast(changes, emptied):
			last = append(last, c.deleteOthers(key))
		default:
			first = append(first, c.deleteOthers(key))
		}
		middle = append(c.storing(key), middle...) // parents first
	}
	return slices.Concat(first, middle, last), nil
}

// changeOf returns the change to the table that has a foreign key, or nil.
func changeOf(changes []*Change, r Reference) *Change {
	at := slices.IndexFunc(changes, func(c *Change) bool { return c.Table.Schema == r.Schema && c.Table.Name == r.Name })
	if at < 0 {
		return nil
	}
	return changes[at]
}

// childrenFirst puts each change after those to the tables that refer to its own, unless they form a cycle.
func childrenFirst(changes []*Change) (ordered []*Change) {
	visited := map[*Change]bool{}
	var visit func(*Change)
	visit = func(c *Change) {
		if c == nil || visited[c] {
			return
		}
		visited[c] = true
		for _, r := range c.References {
			visit(changeOf(changes, r))
		}
		ordered = append(ordered, c)
	}
	for _, c := range slices.Backward(changes) {
		visit(c)
	}
	return ordered
}

// mergeKey returns the columns by which a replace keeps rows in place, or nil if it is to delete them all.
func (c *Change) mergeKey(changes []*Change, emptied map[*Change]bool) []int {
	for _, r := range c.References {
		child := changeOf(changes, r)
		if child == c || emptied[child] {
			continue
		}
		key := make([]int, len(r.Key))
		for i, field := range r.Key {
			key[i] = slices.Index(c.Fields, field)
		}
		if len(key) > 0 && !slices.Contains(key, -1) {
			return key
		}
	}
	return nil
}

// deletesLast reports whether the job's other statements may turn rows away from those that a merge deletes.
func (c *Change) deletesLast(changes []*Change, emptied map[*Change]bool) (last bool) {
	for _, r := range c.References {
		child := changeOf(changes, r)
		if child == c && r.Acts {
			return false // the deletion would cascade to the table's new rows
		}
		last = last || child != nil && !emptied[child]
	}
	return last
}

// checkStoredKey refuses rows that ON CONFLICT would merge with each other, or could not update.
func (c *Change) checkStoredKey(ctx context.Context, conn Conn, key []int) error {
	if len(key) == 0 {
		return nil
	}
	// An upsert's key is known to be unique as Wayang compares it.
	comparesOtherwise := slices.ContainsFunc(key, func(at int) bool { return c.Rules[c.Fields[at]].AsKey != nil })
	if c.Mode == operators.Replace || comparesOtherwise {
		if err := c.checkUnique(ctx, conn, key); err != nil {
			return err
		}
	}
	for at, field := range c.Fields {
		if !c.Rules[field].ReadOnly || slices.Contains(key, at) {
			continue
		}
		differs := fmt.Sprintf(" ON %s WHERE t.%s IS DISTINCT FROM n.%s LIMIT 1",
			c.sameKey(key), c.fieldName(field), RowsColumn(at))
		row, err := firstRow(ctx, conn, c.withRows("SELECT 1 FROM "+c.Name()+" AS t JOIN ", differs), nil)
		if err != nil {
			return err
		}
		if row != nil {
			return fmt.Errorf("the engine cannot change the column %s in a row that exists", c.Table.Fields[field].Name)
		}
	}
	return nil
}

func (c *Change) checkUnique(ctx context.Context, conn Conn, key []int) error {
	values := c.keyValues(key)
	shown, present := make([]string, len(key)), make([]string, len(key))
	columns := make([]operators.Column, len(key))
	for i, value := range values {
		shown[i], present[i] = "CAST("+value+" AS "+c.generator.textType()+")", value+" IS NOT NULL"
		columns[i] = operators.NewColumn(c.Columns[key[i]].Name, operators.Text)
	}
	query := c.withRows("SELECT "+strings.Join(shown, ", ")+" FROM ", fmt.Sprintf(
		" WHERE %s GROUP BY %s HAVING count(*) > 1 LIMIT 1", strings.Join(present, " AND "), strings.Join(values, ", ")))
	row, err := firstRow(ctx, conn, query, columns)
	if row == nil || err != nil {
		return err
	}
	for i, column := range columns {
		shown[i] = fmt.Sprintf("%s = %v", column.Name, row[i])
	}
	return fmt.Errorf("the key must be unique, but as the table compares keys, several of the rows have %s",
		strings.Join(shown, ", "))
}

// firstRow returns nil if a query gives no row.
func firstRow(
	ctx context.Context, conn Conn, query Statement, columns []operators.Column,
) (row []operators.Value, err error) {
	err = conn.Query(ctx, query, columns, func(batch *vector.Batch) error {
		if row == nil && batch.Len > 0 {
			row = append([]operators.Value{}, batch.Row(0)...)
		}
		return nil
	})
	return row, err
}
