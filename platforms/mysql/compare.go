package mysql

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/samber/lo"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/sqlgen"
)

// The server may sort and group a text by only its first max_sort_length bytes, without a warning. So a statement fails
// at a longer key, and the job starts again with such work on another platform.
const (
	maxKeyLength = 2000
	maxKeyBytes  = 8192 // four for each character, and room for a length
)

func forEquality(t sqlgen.Term) (string, error) {
	switch {
	case t.Type.Kind == operators.KindNumeric:
		return "", sqlgen.ErrNumeric
	case !isString(t.Type), t.Origin != nil && originOf(t).isShort():
		return t.SQL, nil
	default:
		return longKey.guarding("", fmt.Sprintf("char_length(%s) > %d", t.Bare(), maxKeyLength), t.Bare()), nil
	}
}

// forOrdering sorts text as bytes. MariaDB pads the sort key of a text with NUL characters.
func forOrdering(t sqlgen.Term) (string, error) {
	if t.Origin != nil && originOf(t).comparesAsStored() {
		return t.Origin.SQL, nil
	}
	sql, err := forEquality(t)
	if t.Type.Kind == operators.KindText {
		sql = castTo(sql, operators.Bytes)
	}
	return sql, err
}

// withoutLongKeys returns a dialect that declines to sort and group text.
func withoutLongKeys(d sqlgen.Dialect) *sqlgen.Dialect {
	decline := func(t sqlgen.Term) (string, error) {
		if isString(t.Type) {
			return "", errors.New("the server has text that is too long for it to sort or group")
		}
		return forEquality(t)
	}
	d.Equality, d.Ordering = decline, decline
	return &d
}

func (c column) isShort() bool { return c.length > 0 && c.length <= maxKeyLength }

// comparesAsStored reports whether the column's cast in [read] changes no comparison.
func (c column) comparesAsStored() bool {
	return c.isInteger() || c.base == "decimal" && c.precision <= operators.MaxPrecision
}

// hasKnownCharset reports whether each of the column's texts comes back unchanged from utf8mb4.
func (c column) hasKnownCharset() bool {
	return c.isText() && slices.Contains([]string{"utf8mb4", "utf8mb3", "utf8", "latin1", "ascii"}, c.charset)
}

// canHold reports whether the server compares the column with a constant without an error about their character sets.
func (c column) canHold(text string) bool {
	holds := func(r rune) bool {
		switch c.charset {
		case "utf8mb4":
			return true
		case "utf8mb3", "utf8":
			return r <= 0xFFFF
		case "latin1":
			return r <= unicode.MaxASCII || r >= 0xA0 && r <= unicode.MaxLatin1
		default:
			return r <= unicode.MaxASCII
		}
	}
	return c.hasKnownCharset() && !strings.ContainsFunc(text, func(r rune) bool { return !holds(r) })
}

// converted returns a text in the column's collation.
func (c column) converted(sql string) string {
	return "CONVERT(" + sql + " USING " + c.charset + ") COLLATE " + c.collation
}

// onStored gives a comparison its columns as they are stored, wherever that has the same result. A column inside a
// cast is hidden from its indexes.
func onStored(comparison sqlgen.Spelling) sqlgen.Spelling {
	return func(c sqlgen.Call) (string, error) {
		constants := lo.CountBy(c.Args, func(t sqlgen.Term) bool { return t.Literal != nil })
		c.Args = lo.Map(c.Args, func(t sqlgen.Term, _ int) sqlgen.Term {
			if t.Origin == nil {
				return t
			}
			stored, field := originOf(t), t.Origin.Table.Fields[t.Origin.Field].Type
			isStoredDate := field.IsInstant() && !stored.badDateIsNull
			isWidened := field.Kind != t.Type.Kind && !t.Type.IsInteger()
			if !stored.comparesAsStored() && !isStoredDate || isWidened && constants < len(c.Args)-1 {
				return t
			}
			return t.With(t.Origin.SQL)
		})
		return comparison(c)
	}
}

// isCollated reports whether a term is a column of text whose indexes have another collation than the connection's.
func isCollated(t sqlgen.Term) bool {
	return t.Type.Kind == operators.KindText && t.Origin != nil && originOf(t).hasKnownCharset() && !originOf(t).isBytewise
}

// searching spells = or IN. Texts that have the same bytes are equal in any collation, so it adds the comparison of a
// stored column with constants, which an index can answer.
func searching(comparison sqlgen.Spelling) sqlgen.Spelling {
	comparison = onStored(comparison)
	return func(c sqlgen.Call) (string, error) {
		exact, err := comparison(c)
		c.Args = slices.Clone(c.Args)
		if c.Func == operators.Equal && c.Args[0].Literal != nil {
			slices.Reverse(c.Args)
		}
		if err != nil || !isCollated(c.Args[0]) {
			return exact, err
		}
		for i := 1; i < len(c.Args); i++ {
			text, isConstant := c.Text(i)
			if !isConstant || !originOf(c.Args[0]).canHold(text) {
				return exact, nil
			}
		}
		c.Args[0] = c.Args[0].With(c.Args[0].Origin.SQL)
		collated, err := comparison(c)
		return collated + " AND " + exact, err
	}
}

func in(c sqlgen.Call) (string, error) {
	return c.Args[0].SQL + " IN (" + strings.Join(c.Bare()[1:], ", ") + ")", nil
}
