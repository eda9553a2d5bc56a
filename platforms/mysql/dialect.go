package mysql

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/sqlgen"
)

const (
	maxNameLength = 64
)

// newDialect returns the dialect of both servers. It declines a little more until the server is known to be MySQL.
func newDialect(isMySQL *atomic.Bool) *sqlgen.Dialect {
	return &sqlgen.Dialect{
		Quote:    quoteName,
		Type:     workingType,
		CastType: castType,
		Literal: func(l *operators.Literal, bind func(*operators.Literal) string) (string, error) {
			return literal(l, bind, isMySQL.Load())
		},
		Cast:          cast,
		Functions:     functions(isMySQL),
		Equality:      forEquality,
		Ordering:      forOrdering,
		Numeric:       sqlgen.Decline("MySQL has no NUMERIC of any scale"),
		NoNullsClause: true,
		Limit:         limit,
		ValuesAsUnion: true,
		// HAVING finds only the columns that are selected or grouped as they stand.
		AggregatesInSelectOnly: true,
		Check:                  check,
		JoinKeys:               spellings{operators.Equal: joinKey},
		Opaque:                 func(t sqlgen.Term) string { return "if(rand() < 2, " + t.Bare() + ", NULL)" },
		MostKeys:               100_000,
		MostKeyBytes:           3 << 20, // text is written twice, and MariaDB takes statements of 16 MiB
		TableName:              nameOf,
		Read:                   read,
		Validate:               validate,
	}
}

func quoteName(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

func qualifiedName(schema, name string) string { return quoteName(schema) + "." + quoteName(name) }

func nameOf(table *operators.Table) string {
	return qualifiedName(table.Schema, cmp.Or(relationOf(table).storedName, table.Name))
}

func literal(l *operators.Literal, bind func(*operators.Literal) string, hasNegativeZero bool) (string, error) {
	switch value := l.Value.(type) {
	case bool:
		return strings.ToUpper(strconv.FormatBool(value)), nil
	case float64:
		return strconv.FormatFloat(value, 'e', -1, 64), checkFloat(value, hasNegativeZero)
	case string:
		if l.Of.Kind == operators.KindBytes {
			return "_binary " + string(appendBinary(nil, []byte(value))), nil
		}
		if !utf8.ValidString(value) {
			return "", errors.New("MySQL's text cannot hold invalid UTF-8")
		}
		return bind(l), nil
	case operators.Int128:
		if l.Of.Scale == 0 { // without a point it would be an integer, whose arithmetic has 64 bits
			return castTo(operators.FormatValue(l.Of, value), l.Of), nil
		}
		return operators.FormatValue(l.Of, value), nil
	}
	if l.Of.IsInteger() {
		return operators.FormatValue(l.Of, l.Value), nil
	}
	keyword := "TIMESTAMP"
	if !l.Of.IsTimestamp() {
		keyword = l.Of.String()
	}
	text, err := appendTime(nil, l.Of, l.Value.(int64))
	return keyword + " '" + string(text) + "'", err
}

// limit writes the largest count for no limit, since OFFSET cannot stand alone.
func limit(count, offset int64) string {
	if count == operators.NoLimit {
		count = math.MaxInt64
	}
	return sqlgen.LimitOffset(count, offset)
}

func check(n operators.Node) error {
	switch n := n.(type) {
	case *operators.Join:
		if n.Kind == operators.FullJoin {
			return errors.New("MySQL has no full join")
		}
	case *operators.Loop:
		return errors.New("MySQL cuts the values of a recursive query to the types of its first rows")
	case *operators.Window:
		return checkFrames(n)
	case *operators.Write:
		return checkNames(n)
	}
	return nil
}

func checkNames(write *operators.Write) error {
	names := []string{write.Target.Name}
	for _, c := range write.Cols {
		names = append(names, c.Name)
	}
	for _, name := range names {
		isOdd := func(r rune) bool { return r == 0 || r > 0xFFFF || r == utf8.RuneError }
		length := utf8.RuneCountInString(name)
		if length == 0 || length > maxNameLength || strings.HasSuffix(name, " ") || strings.ContainsFunc(name, isOdd) {
			return fmt.Errorf("MySQL takes names of 1 to %d characters, with no emoji and no space at the end, "+
				"and %q is not one", maxNameLength, name)
		}
	}
	return nil
}
