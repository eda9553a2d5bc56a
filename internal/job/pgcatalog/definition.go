package pgcatalog

import (
	_ "embed"
	"iter"
	"strconv"
	"strings"
	"sync"

	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/operators"
)

//go:embed tables.txt
var tablesText string

// definition is a system table.
type definition struct {
	schema, name string
	oid          int64
	view         bool
	columns      []string // as tables.txt has them
	fields       func() []operators.Field
}

// definitions holds the system tables in order. A table's types are read only when it is used.
var definitions = sync.OnceValue(func() []*definition {
	var all []*definition
	for line, words := range linesOf(tablesText) {
		if line[0] == '\t' {
			last := all[len(all)-1]
			last.columns = append(last.columns, words...)
			continue
		}
		d := &definition{view: words[1] == "v", oid: number(words[2])}
		d.schema, d.name, _ = strings.Cut(words[0], ".")
		d.fields = sync.OnceValue(d.readFields)
		all = append(all, d)
	}
	return all
})

func (d *definition) readFields() []operators.Field {
	fields := make([]operators.Field, len(d.columns))
	for i, column := range d.columns {
		name, typeName, notNull := splitColumn(column)
		t, _ := sql.ParseType(typeName) // a test reads every table
		fields[i] = operators.Field{Name: name, Type: t, NotNull: notNull}
	}
	return fields
}

func splitColumn(column string) (name, typeName string, notNull bool) {
	column, notNull = strings.CutSuffix(column, "!")
	name, typeName, _ = strings.Cut(column, ":")
	return name, typeName, notNull
}

// emptyQuery returns a query that has the table's columns and no rows. The optimizer removes the joins with such a view,
// which are most of the joins that clients write.
func (d *definition) emptyQuery() string {
	items := make([]string, len(d.columns))
	for i, column := range d.columns {
		name, typeName, _ := splitColumn(column)
		items[i] = "NULL::" + typeName + " AS " + name
	}
	return "SELECT " + strings.Join(items, ", ") + " WHERE false"
}

// linesOf yields the lines of an embedded file with their words, except comments and empty lines.
func linesOf(text string) iter.Seq2[string, []string] {
	return func(yield func(string, []string) bool) {
		for line := range strings.Lines(text) {
			words := strings.Fields(line)
			if len(words) > 0 && line[0] != '#' && !yield(line, words) {
				return
			}
		}
	}
}

// number reads a number of an embedded file.
func number(word string) int64 {
	n, _ := strconv.ParseInt(word, 10, 64)
	return n
}
