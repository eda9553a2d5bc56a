package mysql

import (
	"bytes"
	"context"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/sqlgen"
	"github.com/wayang/wayang/platforms/vector"
)

// asJSON writes each value as a string, since the server would read a number as a DOUBLE.
var asJSON = rowFormat{
	open: "[", separator: ",", close: "],", null: "null", quote: `"`,
	text: func(dst, value []byte) []byte {
		quoted, _ := json.Marshal(string(value)) // any string has a form
		return append(dst, quoted...)
	},
	bytes: func(dst, value []byte) []byte { return append(hex.AppendEncode(append(dst, '"'), value), '"') },
}

// MustCarry implements [sqlgen.Carrier].
func (c *conn) MustCarry() bool { return c.mustCarry }

// Carry implements [sqlgen.Carrier]. The rows are one JSON array.
func (c *conn) Carry(
	ctx context.Context, columns []operators.Column, rows platforms.Reader, memory *platforms.Budget,
) (*sqlgen.Carried, error) {
	e, document := encoder{asJSON, columns, c.flavor}, []byte("[")
	err := platforms.Drain(ctx, rows, func(batch *vector.Batch) (err error) {
		before := len(document)
		for row := range batch.Len {
			document, err = e.appendRow(document, batch, row)
			if err != nil {
				return err
			}
		}
		if len(document) > c.packetBytes {
			return fmt.Errorf("the rows to move into %s are larger than its max_allowed_packet; "+
				"grant the user CREATE TEMPORARY TABLES", c.Platform)
		}
		return memory.Reserve("a move into MySQL without temporary tables", int64(len(document)-before))
	})
	if err != nil {
		return nil, err
	}
	values, definitions, err := jsonColumns(columns)
	array := string(bytes.TrimSuffix(document, []byte(","))) + "]"
	return &sqlgen.Carried{
		Params: []*operators.Literal{{Of: operators.Text, Value: array}},
		Query: func(params []string) string {
			return fmt.Sprintf("SELECT %s\nFROM json_table(%s, '$[*]' COLUMNS (%s)) AS j", values, params[0], definitions)
		},
	}, err
}

// jsonColumns returns the select list over a JSON_TABLE, and the definitions of its columns.
func jsonColumns(columns []operators.Column) (values, definitions string, err error) {
	var selected, defined []string
	for i, column := range columns {
		name := sqlgen.RowsColumn(i)
		value := name
		declared, err := workingType(column.Type)
		if err != nil {
			return "", "", err
		}
		switch {
		case column.Type.Kind == operators.KindBytes:
			value, declared = "unhex("+name+")", "MEDIUMTEXT" // MariaDB finds no room for half of a LONGTEXT
		case declared == "LONGTEXT":
			value, declared = castTo(name, operators.Text), "LONGTEXT CHARACTER SET utf8mb4"
		}
		selected = append(selected, value+" AS "+name)
		defined = append(defined, fmt.Sprintf("%s %s PATH '$[%d]' ERROR ON ERROR", name, declared, i))
	}
	return strings.Join(selected, ", "), strings.Join(defined, ", "), nil
}
