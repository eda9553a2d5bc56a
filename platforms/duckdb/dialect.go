//go:build duckdb

package duckdb

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/samber/lo"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/internal/storage/files"
	"github.com/wayang/wayang/internal/storage/formats/textfile"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/sqlgen"
)

// Every term has exactly DuckDB's type for its own, so that DuckDB's rules of promotion never apply.
func newDialect() *sqlgen.Dialect {
	return &sqlgen.Dialect{
		Type:    typeName,
		Declare: declare,
		Literal: literal,
		Parameter: func(n int, l *operators.Literal) string {
			return castTo("$"+strconv.Itoa(n), l.Of)
		},
		Cast:         cast,
		TryCast:      inGo,
		Numeric:      inGo,
		Functions:    functions(),
		Equality:     equality,
		Ordering:     ordering,
		Materialized: true,
		Check:        check,
		Foreign:      foreign,
		Read:         read,
		Store:        store,
		SemiJoin:     "SEMI JOIN",
		AntiJoin:     "ANTI JOIN",
		PrepareJoin:  keepJoinsOutOfExists,
	}
}

func literal(l *operators.Literal, bind func(*operators.Literal) string) (string, error) {
	text := operators.FormatValue(l.Of, l.Value)
	switch t := l.Of; {
	case t.IsNested():
		return "", errors.New("a constant list is not sent to DuckDB")
	case t.Kind == operators.KindText && !utf8.ValidString(text):
		return "", errNotText
	case t.Kind == operators.KindBoolean:
		return castTo(text, t), nil
	case t.IsNumeric() && !t.IsFloat(), t.HasNanos():
		return castTo(sqlgen.QuoteText(text), t), nil
	default:
		return bind(l), nil
	}
}

func equality(t sqlgen.Term) (string, error) {
	if t.Type.Kind == operators.KindNumeric {
		return "", sqlgen.ErrNumeric
	}
	if t.Type.Kind == operators.KindInterval || t.Type.IsNested() {
		return "", fmt.Errorf("DuckDB compares values of %s by rules of its own", t.Type)
	}
	return t.SQL, nil
}

// ordering sorts a float by a copy: DuckDB rebuilds a column from its sort key, in which -0 is 0.
func ordering(t sqlgen.Term) (string, error) {
	if t.Type.IsFloat() {
		return t.SQL + " + " + castTo("0", t.Type), nil
	}
	return equality(t)
}

func check(n operators.Node) error {
	window, ok := n.(*operators.Window)
	if !ok {
		return nil
	}
	for _, call := range window.Calls {
		// A bound that overflows its key's type, even an INTEGER, is an error there.
		if len(sqlgen.RangeOffsets(call.Frame)) > 0 && !window.Order[0].Column.Type.IsInstant() {
			return fmt.Errorf("DuckDB has no exact RANGE frame over %s", window.Order[0].Column.Type)
		}
		if sqlgen.MayEndBeforeStart(call.Frame) {
			return errors.New("DuckDB counts fewer than no rows in a frame that ends before it starts")
		}
	}
	return nil
}

// keepJoinsOutOfExists computes the right input of a mark join beforehand if it holds a full, semi or anti join.
// DuckDB may fail to plan those inside EXISTS.
func keepJoinsOutOfExists(j *sqlgen.Join) {
	fragile := func(n operators.Node) bool {
		join, ok := n.(*operators.Join)
		return ok && (join.Kind == operators.FullJoin || join.Kind == operators.SemiJoin || join.Kind == operators.AntiJoin)
	}
	if j.Node.Kind == operators.MarkJoin && slices.ContainsFunc(operators.PostOrder(j.Node.Right), fragile) {
		j.Right.Materialize()
	}
}

// foreign reads local files, with every guess of DuckDB's turned off.
func foreign(scan *operators.Scan, bind func(*operators.Literal) string) (string, error) {
	local, err := files.LocalFiles(context.Background(), scan.Table, scan.Fields)
	if err != nil {
		return "", err
	}
	if slices.ContainsFunc(local.Paths, func(path string) bool {
		return strings.ContainsAny(path, "*?[") || !utf8.ValidString(path)
	}) {
		return "", errors.New("DuckDB would take a file's name for a pattern")
	}
	text := func(value string, _ int) string { return bind(&operators.Literal{Of: operators.Text, Value: value}) }
	source := "[" + strings.Join(lo.Map(local.Paths, text), ", ") + "], hive_partitioning = false"
	if local.Separator == 0 {
		return "read_parquet(" + source + ", can_have_nan = true)", nil
	}
	folded := func(f operators.Field) string { return strings.ToLower(f.Name) }
	if len(lo.FindDuplicatesBy(local.Fields, folded)) > 0 {
		return "", errors.New("DuckDB takes no columns whose names differ only in letter case")
	}
	columns := lo.Map(local.Fields, func(f operators.Field, i int) string {
		read := operators.Text
		if slices.Contains(scan.Fields, i) {
			read = f.Type
		}
		name, _ := typeName(read)
		return sqlgen.QuoteName(f.Name) + ": '" + name + "'"
	})
	headerLines := 0
	if local.Header {
		headerLines = 1
	}
	return fmt.Sprintf(`read_csv(%s, auto_detect = false, compression = 'none', sep = %s, quote = '"', escape = '"', `+
		"skip = %d, header = false, allow_quoted_nulls = false, max_line_size = %d, columns = {%s})",
		source, sqlgen.QuoteText(string(rune(local.Separator))), headerLines, textfile.MaxRecord,
		strings.Join(columns, ", ")), nil
}

// declaredType returns the name of a column's type in one of DuckDB's own tables, whose Handle is those names.
func declaredType(table *operators.Table, field int) (string, bool) {
	declared, ok := table.Handle.([]string)
	return lo.NthOrEmpty(declared, field), ok
}

func read(table *operators.Table, field int, sql string) (string, error) {
	t := table.Fields[field].Type
	name, err := typeName(t)
	declared, isOwn := declaredType(table, field)
	if declared != name && (isOwn || t.IsNumeric() || t.IsInstant() || t.Contains(operators.Type.IsJSON)) {
		sql = castTo(sql, t)
	}
	if isOwn && t.Kind == operators.KindText {
		sql += ` COLLATE "binary"` // its own collation may call different texts equal
	}
	return sql, err
}

// failure returns an expression that fails.
func failure(condition *scalar.Condition, message string) string {
	return "error(" + sqlgen.QuoteText(failureMark+condition.SQLState+" "+message) + ")"
}
