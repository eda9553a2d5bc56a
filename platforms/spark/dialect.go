package spark

import (
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/samber/lo"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/sqlgen"
)

// Every term has exactly Spark's type for its own, so that Spark's rules of promotion never apply.
func newDialect() *sqlgen.Dialect {
	scalars := lo.Assign(sqlgen.Standard(), choices(), numberFunctions(), textFunctions(), timeFunctions(), listFunctions())
	joinKeys := lo.PickByKeys(scalars, []operators.Func{operators.Equal, operators.NotDistinct})
	return &sqlgen.Dialect{
		Quote:     quoteName,
		Type:      typeName,
		Literal:   literal,
		Parameter: func(n int, _ *operators.Literal) string { return ":" + parameterName(n) },
		Cast:      cast,
		TryCast:   tryCast,
		Functions: lo.Assign(computingAllOperands(scalars), aggregates(), windowFunctions()),
		JoinKeys:  joinKeys,
		Equality:  equality,
		Ordering:  equality,
		SemiJoin:  "LEFT SEMI JOIN",
		AntiJoin:  "LEFT ANTI JOIN",
		Check:     check,

		AggregatesInSelectOnly: true,
	}
}

func quoteName(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

func parameterName(n int) string { return "p" + strconv.Itoa(n) }

var typeNames = map[operators.Kind]string{
	operators.KindNull: "VOID", operators.KindBoolean: "BOOLEAN",
	operators.KindSmallInt: "SMALLINT", operators.KindInteger: "INT", operators.KindBigInt: "BIGINT",
	operators.KindReal: "FLOAT", operators.KindDouble: "DOUBLE",
	operators.KindText: "STRING", operators.KindBytes: "BINARY", operators.KindDate: "DATE",
	operators.KindTimestamp: "TIMESTAMP_NTZ", operators.KindTimestampTZ: "TIMESTAMP_LTZ",
	operators.KindInterval: "INTERVAL", // only of a constant: see checkColumns
}

func typeName(t operators.Type) (string, error) {
	switch {
	case t.Kind == operators.KindDecimal:
		return t.String(), nil
	case t.IsNested():
		return nestedTypeName(t)
	case typeNames[t.Kind] == "":
		return "", errNotCarried(t)
	default:
		return typeNames[t.Kind], nil
	}
}

func errNotCarried(t operators.Type) error {
	return fmt.Errorf("%s is not carried to or from Spark", t)
}

// checkColumns refuses a node that takes or gives a column for which Spark has no type.
func checkColumns(n operators.Node) error {
	for _, node := range slices.Concat(n.Inputs(), []operators.Node{n}) {
		for _, c := range node.Columns() {
			if _, err := typeName(c.Type); err != nil || c.Type.Kind == operators.KindInterval {
				return errNotCarried(c.Type)
			}
		}
	}
	return nil
}

// castTo is for a type that typeName has accepted.
func castTo(sql string, t operators.Type) string {
	name, _ := typeName(t)
	return "CAST(" + sql + " AS " + name + ")"
}

func literal(l *operators.Literal, bind func(*operators.Literal) string) (string, error) {
	whole, _ := l.Value.(int64)
	switch text := operators.FormatValue(l.Of, l.Value); l.Of.Kind {
	case operators.KindBoolean, operators.KindInteger:
		return text, nil
	case operators.KindSmallInt:
		return text + "S", nil
	case operators.KindBigInt:
		return text + "L", nil
	case operators.KindDecimal:
		return castTo(text, l.Of), nil
	case operators.KindReal, operators.KindDouble:
		return castTo("'"+text+"'", l.Of), nil
	case operators.KindText:
		if !utf8.ValidString(text) {
			return "", errors.New("a text that is not UTF-8 is not sent to Spark")
		}
		return bind(l), nil
	case operators.KindBytes:
		return "X'" + hex.EncodeToString([]byte(l.Value.(string))) + "'", nil
	case operators.KindDate:
		if len(text) == len(time.DateOnly) { // neither infinity is as long
			return "DATE '" + text + "'", nil
		}
		return fmt.Sprintf("date_from_unix_date(%d)", whole), nil
	case operators.KindTimestamp, operators.KindTimestampTZ:
		return castTo(fmt.Sprintf("timestamp_micros(%dL)", whole), l.Of), nil
	case operators.KindInterval:
		return "CAST(NULL AS INTERVAL)", nil // whatever takes an interval reads the constant itself
	default:
		return listLiteral(l, bind)
	}
}

func termOf(t operators.Type) sqlgen.Term { return sqlgen.Term{Type: t} }

func equality(t sqlgen.Term) (string, error) {
	if t.Type.Kind == operators.KindInterval || t.Type.IsNested() {
		return "", fmt.Errorf("Spark compares values of %s by rules of its own", t.Type)
	}
	return t.SQL, nil
}

func check(node operators.Node) error {
	isComputedInterval := func(e operators.Expr) bool {
		_, constant := e.(*operators.Literal)
		return e.Type().Kind == operators.KindInterval && !constant
	}
	expressions := operators.Expressions(node)
	if slices.ContainsFunc(expressions, func(e operators.Expr) bool { return operators.Contains(e, isComputedInterval) }) {
		return errNotCarried(operators.Interval)
	}
	switch n := node.(type) {
	case *operators.Limit:
		if n.Count > math.MaxInt32 || n.Offset > math.MaxInt32-max(n.Count, 0) {
			return errors.New("Spark counts a limit's rows in 32 bits")
		}
	case *operators.Join, *operators.Aggregate, *operators.Window:
		if slices.ContainsFunc(expressions, operators.Volatile) {
			return errors.New("Spark takes random() only in a filter or a projection")
		}
		if window, ok := n.(*operators.Window); ok {
			if err := checkFrames(window); err != nil {
				return err
			}
		}
	}
	return checkColumns(node)
}
