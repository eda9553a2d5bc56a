package postgres

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/wayang/wayang/internal/compute/pgvalue"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/sqlgen"
)

// maxNameBytes is the length at which the server cuts a name short.
const maxNameBytes = 63

func newDialect(platform string) *sqlgen.Dialect {
	return &sqlgen.Dialect{
		Type:         typeName,
		Literal:      literal,
		Parameter:    func(n int, _ *operators.Literal) string { return "$" + strconv.Itoa(n) },
		Cast:         castingSubtypes(cast),
		TryCast:      castingSubtypes(tryCast),
		Functions:    withSubtypes(functions()),
		Equality:     forEquality,
		FromEquality: fromEquality,
		Ordering:     forOrdering,
		TextSubtypes: true,
		NullsLargest: true,
		JoinKeys:     withSubtypes(spellings{operators.NotDistinct: nullSafeKey}),
		PrepareJoin:  giveFullJoinAnEquality,
		MostKeys:     100_000,
		// The planner computes whatever it can, even to estimate a cost, unless a volatile function is involved.
		Opaque: func(t sqlgen.Term) string {
			return "CASE WHEN clock_timestamp() IS NOT NULL THEN " + t.Bare() + " END"
		},
		RecursiveColumn: exactlyTyped,
		Materialized:    true,
		Unnest: func(list sqlgen.Term, alias string) (string, error) {
			return "unnest(" + list.Bare() + ") WITH ORDINALITY AS " + alias + `("element", "position")`, nil
		},
		Check:    func(n operators.Node) error { return check(n, platform) },
		Source:   source,
		Read:     read,
		Validate: validate,
		Store:    store,
	}
}

func literal(l *operators.Literal, bind func(*operators.Literal) string) (string, error) {
	if elementOf(l.Of).Kind == operators.KindText && !isServerText(l.Value) {
		return "", errors.New("PostgreSQL's text cannot hold a NUL character or invalid UTF-8")
	}
	if _, ok := pgvalue.Subtypes[l.Of.Subtype]; ok { // equal texts share a parameter, whatever their subtypes
		return castTo(bind(&operators.Literal{Of: operators.Text, Value: l.Value}), l.Of), nil
	}
	if l.Of.Kind == operators.KindText || l.Of.Kind == operators.KindBytes || l.Of.Kind == operators.KindList {
		return bind(l), nil
	}
	text, name := operators.FormatValue(l.Of, l.Value), pgvalue.Kinds[l.Of.Kind].Name
	switch {
	case l.Of.Kind == operators.KindBoolean:
		return strings.ToUpper(text), nil
	case l.Of.Kind == operators.KindInteger, l.Of.Kind == operators.KindDecimal && l.Of.Scale > 0:
		return text, nil
	case l.Of.IsFixedPoint() && text[0] != '-':
		return text + "::" + name, nil
	default:
		return name + " " + sqlgen.QuoteText(text), nil
	}
}

func isServerText(value operators.Value) bool {
	if elements, ok := value.([]operators.Value); ok {
		return !slices.ContainsFunc(elements, func(e operators.Value) bool { return !isServerText(e) })
	}
	text, _ := value.(string)
	return utf8.ValidString(text) && !strings.Contains(text, "\x00")
}

func qualifiedName(schema, name string) string {
	if schema == "" {
		return sqlgen.QuoteName(name)
	}
	return sqlgen.QuoteName(schema) + "." + sqlgen.QuoteName(name)
}

// failureMark starts a message of ours inside the server's error.
const failureMark = "wayang: "

// failure returns an expression of the named type that fails with a message. Plain SQL cannot raise an error, so it
// casts the message to a boolean, after tying it to a value so that the planner does not try the cast in advance.
func failure(message, value, typeName string) string {
	return fmt.Sprintf("CASE WHEN CAST(%s || left(CAST(%s AS text), 0) AS boolean) THEN CAST(NULL AS %s) END",
		sqlgen.QuoteText(failureMark+message), value, typeName)
}

// exactlyTyped fixes a term's precision and collation.
func exactlyTyped(t sqlgen.Term) string {
	if takesCollation(t.Type) {
		return castTo(t.Bare(), t.Type) + ` COLLATE "default"`
	}
	return castTo(t.Bare(), t.Type)
}

// giveFullJoinAnEquality satisfies PostgreSQL, which runs a full join only on a condition that it can hash or merge.
// Each side gets a constant column to compare. OFFSET 0 keeps the planner from seeing that it is constant.
func giveFullJoinAnEquality(j *sqlgen.Join) {
	if j.Node.Kind != operators.FullJoin {
		return
	}
	// It cannot hash a date against a timestamp, so such a key is compared with its cast, and not as it is stored.
	for _, side := range [][]sqlgen.Term{j.Left.Keys, j.Right.Keys} {
		for i := range side {
			if side[i].Type.IsInstant() {
				side[i].Origin = nil
			}
		}
	}
	keys, _ := j.Node.Keys()
	if slices.ContainsFunc(keys, func(key operators.JoinKey) bool { return !key.NullsMatch }) {
		return
	}
	zero := sqlgen.Term{Type: operators.Integer}.With("0")
	left, right := j.Left.Nest(zero, "OFFSET 0"), j.Right.Nest(zero, "OFFSET 0")
	j.Conditions = append(j.Conditions, left.SQL+" = "+right.SQL)
}

func check(n operators.Node, platform string) error {
	write, ok := n.(*operators.Write)
	if !ok {
		return checkSubtypes(n, platform)
	}
	names := []string{write.Target.Name}
	for _, c := range write.Cols {
		names = append(names, c.Name)
	}
	for _, name := range names {
		if name == "" || len(name) > maxNameBytes || !isServerText(name) {
			return fmt.Errorf("PostgreSQL takes names of 1 to %d bytes of text, and %q is not one", maxNameBytes, name)
		}
	}
	return nil
}

// integer returns a term as an INTEGER, which is what PostgreSQL's functions take for counts and positions.
func integer(t sqlgen.Term) sqlgen.Term {
	if t.Literal != nil {
		if n, ok := t.Literal.Value.(int64); ok && n > math.MinInt32 && n <= math.MaxInt32 {
			return t.With(strconv.FormatInt(n, 10))
		}
	}
	if t.Type.Kind == operators.KindInteger {
		return t
	}
	return t.With(castTo(t.Bare(), operators.Integer))
}
