//go:build duckdb

package duckdb

import (
	"fmt"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/internal/callback"
	"github.com/wayang/wayang/platforms/sqlgen"
)

// store converts a value as PostgreSQL does on assignment, and reads text as a value of any type. It leaves to the
// INSERT only the conversions that DuckDB makes as a cast of Wayang's does.
func store(table *operators.Table, field int, value sqlgen.Term) (string, error) {
	from, to := value.Type, table.Fields[field].Type
	isExact := func(t operators.Type) bool { return t.IsNumeric() && !t.IsFloat() }
	onlyDuckDBReads := to.IsNested() || to.Kind == operators.KindUnsupported
	switch {
	case from.Kind == operators.KindNull:
		return "NULL", nil
	case from.Equal(to), isExact(from) && isExact(to), from.IsInstant() && to.IsInstant(),
		(from.IsInteger() || from.IsFloat()) && to.IsFloat(), from.Kind == operators.KindText && onlyDuckDBReads:
		return value.SQL, nil
	case isListOfTexts(from) && isListOfTexts(to): // whatever their subtypes
		return value.SQL, nil
	case from.Kind == operators.KindDecimal && to.IsFloat():
		return castTo(value.Bare(), operators.Text), nil // from which DuckDB finds the nearest float
	case from.IsNumeric() && to.IsNumeric(), from.IsTime() && to.IsTime(), from.Kind == operators.KindText,
		to.Kind == operators.KindText && !from.IsNested():
		return cast(callback.Assignment(value, to))
	default:
		return "", fmt.Errorf("the column %s is %s; cast the %s to write there", table.Fields[field].Name, to, from)
	}
}

func isListOfTexts(t operators.Type) bool {
	return t.Kind == operators.KindList && (t.Element().Kind == operators.KindText || isListOfTexts(t.Element()))
}
