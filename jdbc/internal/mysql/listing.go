package mysql

import (
	"context"
	"strings"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/operators"
)

// fieldsOf reads the names of columns, with spaces between them. A # after a name marks a BIGINT, and the others are
// TEXT. A ~ stands for a space in a name.
func fieldsOf(columns string) (fields []operators.Field) {
	for column := range strings.FieldsSeq(columns) {
		column = strings.ReplaceAll(column, "~", " ")
		field := operators.Field{Name: column, Type: operators.Text}
		if name, isNumber := strings.CutSuffix(column, "#"); isNumber {
			field = operators.Field{Name: name, Type: operators.BigInt}
		}
		fields = append(fields, field)
	}
	return fields
}

// listing is rows about the catalog or the session.
type listing struct {
	fields []operators.Field
	rows   [][]operators.Value
}

// listingOf returns a listing of one row, or without values an empty one.
func listingOf(columns string, values ...operators.Value) *listing {
	l := &listing{fields: fieldsOf(columns)}
	if len(values) > 0 {
		l.add(values...)
	}
	return l
}

// add takes a row's first values, each a string, an int64 or nil. The row's other values are NULL.
func (l *listing) add(values ...operators.Value) {
	row := make([]operators.Value, len(l.fields))
	copy(row, values)
	l.rows = append(l.rows, row)
}

// listingSchema and listingTable name the table through which a SHOW statement's filter reads its rows.
const listingSchema, listingTable = "show listing", "rows"

// option gives a query the listing as a table.
func (l *listing) option() wayang.Option {
	rows := func(context.Context, wantedFunc) ([][]operators.Value, error) { return l.rows, nil }
	return wayang.WithSystemTables(listingSchema, map[string]wayang.SystemTable{
		listingTable: {Fields: l.fields, Rows: rows},
	})
}
