package mysql

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wayang/wayang/operators"
)

// maxScale is the most digits after the point that MySQL's DECIMAL has.
const maxScale = 30

// zonedComment marks a DATETIME column that holds instants. A TIMESTAMP column ends in 2038.
const zonedComment = "TIMESTAMPTZ in UTC"

// serverType is how a kind of value is held.
type serverType struct{ column, cast string }

// A NUMERIC is held as text, and a REAL as the DOUBLE of the same value.
var serverTypes = map[operators.Kind]serverType{
	operators.KindNull:        {"BOOLEAN", "SIGNED"},
	operators.KindBoolean:     {"BOOLEAN", "SIGNED"},
	operators.KindSmallInt:    {"SMALLINT", "SIGNED"},
	operators.KindInteger:     {"INT", "SIGNED"},
	operators.KindBigInt:      {"BIGINT", "SIGNED"},
	operators.KindNumeric:     {"LONGTEXT", "CHAR"},
	operators.KindReal:        {"DOUBLE", "DOUBLE"},
	operators.KindDouble:      {"DOUBLE", "DOUBLE"},
	operators.KindText:        {"LONGTEXT", "CHAR"},
	operators.KindBytes:       {"LONGBLOB", "BINARY"},
	operators.KindDate:        {"DATE", "DATE"},
	operators.KindTime:        {"TIME(6)", "TIME(6)"},
	operators.KindTimestamp:   {"DATETIME(6)", "DATETIME(6)"},
	operators.KindTimestampTZ: {"DATETIME(6)", "DATETIME(6)"},
}

// workingType names the type of a temporary table's column.
func workingType(t operators.Type) (string, error) {
	if t.Kind == operators.KindDecimal && t.Scale <= maxScale {
		return t.String(), nil
	}
	held, ok := serverTypes[t.Kind]
	if !ok {
		return "", fmt.Errorf("MySQL has no form for %s", t)
	}
	return held.column, nil
}

// declaredType names the type of a new table's column, which the catalog reads as t again.
func declaredType(t operators.Type) (string, error) {
	switch t.Kind {
	case operators.KindReal:
		return "FLOAT", nil
	case operators.KindTimestampTZ:
		return "DATETIME(6) COMMENT '" + zonedComment + "'", nil
	default:
		return workingType(t)
	}
}

func castType(t operators.Type) string {
	if t.Kind == operators.KindDecimal {
		return t.String()
	}
	return serverTypes[t.Kind].cast
}

// castTo writes a CAST. Text then has the connection's collation.
func castTo(sql string, t operators.Type) string { return "CAST(" + sql + " AS " + castType(t) + ")" }

// columnDefinitions writes the columns of a table, and its primary key if it has one. A key of text or bytes needs a
// length, so those columns share what an index has room for.
func columnDefinitions(
	columns []operators.Column, key []int, typeName func(operators.Type) (string, error),
) (string, error) {
	const indexBytes, otherKeyBytes, characterBytes = 3072, 20, 4
	room, sharers := indexBytes, 0
	var definitions, keyNames []string
	for _, at := range key {
		keyNames = append(keyNames, quoteName(columns[at].Name))
		if isString(columns[at].Type) {
			sharers++
		} else {
			room -= otherKeyBytes
		}
	}
	for at, column := range columns {
		name, err := typeName(column.Type)
		switch {
		case err != nil:
			return "", fmt.Errorf("column %s: %w", column.Name, err)
		case !slices.Contains(key, at):
		case column.Type.Kind == operators.KindText:
			name = fmt.Sprintf("VARCHAR(%d)", room/sharers/characterBytes)
		case column.Type.Kind == operators.KindBytes:
			name = fmt.Sprintf("VARBINARY(%d)", room/sharers)
		}
		definitions = append(definitions, quoteName(column.Name)+" "+name)
	}
	if len(key) > 0 {
		definitions = append(definitions, "PRIMARY KEY ("+strings.Join(keyNames, ", ")+")")
	}
	return strings.Join(definitions, ", "), nil
}

// tableCollation follows the definition of a table or a column, whose text then compares as Wayang's does.
func (s server) tableCollation() string { return " CHARACTER SET utf8mb4 COLLATE " + s.collation }

func isString(t operators.Type) bool {
	return t.Kind == operators.KindText || t.Kind == operators.KindBytes
}
