package sqlgen

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/wayang/wayang/operators"
)

// Change is one of a job's writes, as it applies to a table.
type Change struct {
	Table   *operators.Table
	Mode    operators.WriteMode // Append, Upsert or Replace
	Columns []operators.Column  // those that are written
	Fields  []int               // for each column, its position in the table
	Key     []int               // for an upsert, the positions among Columns of those that identify a row
	// Rows is the query for the values as the table stores them. [RowsColumn] names its columns.
	Rows Statement

	// The rest is for [Writer.Inspect] to fill in.

	Rules      []FieldRule // one for each of the table's fields
	References []Reference // the foreign keys that refer to the table
	// InsertInto and Overriding stand before the table's name and after its columns. The defaults are INSERT INTO and
	// nothing.
	InsertInto, Overriding string
	Merges                 bool // rows are matched by MERGE, and not by ON CONFLICT
	Joins                  bool // rows are matched by a join, in an UPDATE and in an INSERT
	Handle                 any  // whatever [Writer.Apply] needs

	target    *operators.Target
	generator Generator
	deletion  *Change // an upsert of the keys that are to go instead, or nil
}

// FieldRule is what an engine does with the values of one field.
type FieldRule struct {
	// AsKey returns a stored value in the form that the table compares it in. It is nil if the table tells apart just
	// the values that Wayang does.
	AsKey func(sql string) string
	// Equal, if set, returns the condition that a stored key equals a written one. It is for [Change.Joins].
	Equal func(stored, written string) string
	// ReadOnly says that an UPDATE cannot set the field.
	ReadOnly bool
}

// Reference is a foreign key that refers to a table.
type Reference struct {
	Schema, Name string // of the table that has it
	// Key holds the fields that it refers to. It is empty if a replace is not to keep rows by that key.
	Key  []int
	Acts bool // deleting a row deletes or changes those that refer to it
}

// RowsColumn returns the name of a column of [Change.Rows], given its position.
func RowsColumn(at int) string { return "c" + strconv.Itoa(at+1) }

// Failed returns an error of the change, as the job reports it.
func (c *Change) Failed(err error) error {
	if c.hasOtherColumns() {
		err = withColumns(err, c.Table, c.Columns)
	}
	return writeError(c.target, err)
}

// Name returns the table's name, as SQL.
func (c *Change) Name() string { return c.generator.nameOf(c.Table) }

func (c *Change) fieldName(field int) string {
	return c.generator.quoteName(c.Table.Fields[field].Name)
}

// columnNames returns the table's names for some of the written columns, each after a prefix.
func (c *Change) columnNames(prefix string, columns []int) []string {
	names := make([]string, len(columns))
	for i, at := range columns {
		names[i] = prefix + c.fieldName(c.Fields[at])
	}
	return names
}

// withRows returns a statement that reads the rows, under the alias n, between two pieces of SQL.
func (c *Change) withRows(before, after string) Statement {
	return Statement{SQL: before + "(\n" + c.Rows.SQL + "\n) AS n" + after, Params: c.Rows.Params}
}

// asKey returns a value of a written column in the form that the table compares it in.
func (c *Change) asKey(column int, sql string) string {
	if asKey := c.Rules[c.Fields[column]].AsKey; asKey != nil {
		return asKey(sql)
	}
	return sql
}

// keyValues returns the values of a key in the rows under the alias n.
func (c *Change) keyValues(key []int) []string {
	values := make([]string, len(key))
	for i, at := range key {
		values[i] = c.asKey(at, "n."+RowsColumn(at))
	}
	return values
}

// sameKey returns the condition that a row t of the table and a new row n have the same key.
func (c *Change) sameKey(key []int) string {
	terms := make([]string, len(key))
	for i, at := range key {
		stored, written := "t."+c.fieldName(c.Fields[at]), "n."+RowsColumn(at)
		terms[i] = c.asKey(at, stored) + " = " + c.asKey(at, written)
		if equal := c.Rules[c.Fields[at]].Equal; equal != nil {
			terms[i] = equal(stored, written)
		}
	}
	return strings.Join(terms, " AND ")
}

// Matching returns the FROM and WHERE clauses for the table's rows, as t, whose key an upsert writes.
func (c *Change) Matching() Statement {
	if c.Joins {
		return c.joined(c.Key)
	}
	stored, written := strings.Join(c.columnNames("t.", c.Key), ", "), strings.Join(c.keyValues(c.Key), ", ")
	return c.withRows("FROM "+c.Name()+" AS t WHERE ("+stored+") IN (SELECT "+written+" FROM ", ")")
}

// overwritten returns the clauses for the rows that the change takes the place of.
func (c *Change) overwritten() Statement {
	if c.Mode == operators.Upsert {
		return c.Matching()
	}
	return c.allRows()
}

func (c *Change) allRows() Statement { return Statement{SQL: "FROM " + c.Name() + " AS t"} }

func (c *Change) deleteAll() Step {
	return Step{Statement: Statement{SQL: "DELETE FROM " + c.Name()}, Change: c, Deletes: true, Touched: c.allRows()}
}

// deleteOthers deletes the rows whose key is not among the new ones.
func (c *Change) deleteOthers(key []int) Step {
	if c.Joins {
		return c.deleting(c.unmatched(key))
	}
	return c.deleting(c.withRows(c.allRows().SQL+" WHERE NOT EXISTS (SELECT 1 FROM ", " WHERE "+c.sameKey(key)+")"))
}

// deleting deletes the rows that some clauses give under the alias t.
func (c *Change) deleting(rows Statement) Step {
	head := "DELETE "
	if c.Joins {
		head = "DELETE t "
	}
	return Step{Statement: Statement{SQL: head + rows.SQL, Params: rows.Params}, Change: c, Deletes: true, Touched: rows}
}

func (c *Change) insert() Statement {
	return Statement{SQL: c.insertHead() + "\n" + c.Rows.SQL, Params: c.Rows.Params}
}

func (c *Change) insertHead() string {
	names := make([]string, len(c.Fields))
	for i, field := range c.Fields {
		names[i] = c.fieldName(field)
	}
	head := cmp.Or(c.InsertInto, "INSERT INTO") + " " + c.Name() + " (" + strings.Join(names, ", ") + ")"
	if c.Overriding != "" {
		head += " " + c.Overriding
	}
	return head
}

// storing returns the steps that insert the rows, or upsert them if there is a key.
func (c *Change) storing(key []int) []Step {
	if len(key) == 0 {
		return []Step{{Statement: c.insert(), Change: c}}
	}
	fields := c.updatedFields(key)
	if c.Joins {
		return c.updateAndInsert(key, fields)
	}
	return []Step{{Statement: c.upsert(key, fields), Change: c, Updates: fields}}
}

// joined returns the FROM clause that pairs the table's rows, as t, with the new rows of the same key, as n.
func (c *Change) joined(key []int) Statement {
	return c.withRows("FROM "+c.Name()+" AS t JOIN ", " ON "+c.sameKey(key))
}

// unmatched returns the clauses for the table's rows whose key is not among the new ones. It finds the keys that stay
// through the table's index, since the new rows have none.
func (c *Change) unmatched(key []int) Statement {
	stored, kept := c.columnNames("t.", key), c.columnNames("kept.", key)
	matches := make([]string, len(key))
	for i := range key {
		matches[i] = stored[i] + " = " + kept[i]
	}
	rows := c.joined(key)
	rows.SQL = fmt.Sprintf("%s LEFT JOIN (SELECT DISTINCT %s %s) AS kept ON %s WHERE %s IS NULL",
		c.allRows().SQL, strings.Join(stored, ", "), rows.SQL, strings.Join(matches, " AND "), kept[0])
	return rows
}

func (c *Change) updateAndInsert(key, fields []int) []Step {
	isMissing := "t." + c.fieldName(c.Fields[key[0]]) + " IS NULL"
	insert := c.withRows(c.insertHead()+"\nSELECT n.* FROM ",
		" LEFT JOIN "+c.Name()+" AS t ON "+c.sameKey(key)+" WHERE "+isMissing)
	if len(fields) == 0 {
		return []Step{{Statement: insert, Change: c}}
	}
	update := c.withRows("UPDATE "+c.Name()+" AS t JOIN ", " ON "+c.sameKey(key)+"\nSET "+c.assignments("t.", fields))
	return []Step{{Statement: update, Change: c, Updates: fields, Touched: c.joined(key)}, {Statement: insert, Change: c}}
}

// assignments sets some fields, each named after a prefix, to the values of the new row n or to their defaults.
func (c *Change) assignments(prefix string, fields []int) string {
	assignments := make([]string, len(fields))
	for i, field := range fields {
		value := "DEFAULT"
		if at := slices.Index(c.Fields, field); at >= 0 {
			value = "n." + RowsColumn(at)
		}
		assignments[i] = prefix + c.fieldName(field) + " = " + value
	}
	return strings.Join(assignments, ", ")
}

// upsert inserts the rows. Where the table has a row's key already, it sets some of that row's fields instead.
func (c *Change) upsert(key, fields []int) Statement {
	if c.Merges {
		return c.merge(key, fields)
	}
	statement := c.insert()
	statement.SQL += "\nON CONFLICT (" + strings.Join(c.columnNames("", key), ", ") + ") DO "
	if len(fields) == 0 {
		statement.SQL += "NOTHING"
		return statement
	}
	assignments := make([]string, len(fields))
	for i, field := range fields {
		assignments[i] = c.fieldName(field) + " = excluded." + c.fieldName(field)
	}
	statement.SQL += "UPDATE SET " + strings.Join(assignments, ", ")
	return statement
}

func (c *Change) merge(key, fields []int) Statement {
	var names, values []string
	for at, field := range c.Fields {
		names, values = append(names, c.fieldName(field)), append(values, "n."+RowsColumn(at))
	}
	clauses := " ON " + c.sameKey(key)
	if len(fields) > 0 {
		clauses += "\nWHEN MATCHED THEN UPDATE SET " + c.assignments("", fields)
	}
	clauses += "\nWHEN NOT MATCHED THEN INSERT (" + strings.Join(names, ", ") + ")"
	clauses += " VALUES (" + strings.Join(values, ", ") + ")"
	return c.withRows("MERGE INTO "+c.Name()+" AS t USING ", clauses)
}

// updatedFields returns the fields that change in a row whose key stays. For a replace, those that are not written go
// back to their defaults, and the key takes its new spelling.
func (c *Change) updatedFields(key []int) (fields []int) {
	for field, rule := range c.Rules {
		at := slices.Index(c.Fields, field)
		isKey := slices.Contains(key, at)
		switch {
		case rule.ReadOnly:
		case c.Mode == operators.Replace && (!isKey || rule.AsKey != nil), at >= 0 && !isKey:
			fields = append(fields, field)
		}
	}
	return fields
}

// CascadeError is the error of a write that a foreign key would carry over to another table.
func CascadeError(table string) error {
	return fmt.Errorf("the write would change %s through a foreign key: it removes or changes a key that rows there "+
		"refer to; write that key too, or replace both tables in one job", table)
}
