package sqlgen

import (
	"iter"
	"strings"

	"github.com/wayang/wayang/operators"
)

// Term is an expression in SQL.
type Term struct {
	SQL     string // fit to be an operand: in parentheses, if it needs them
	Type    operators.Type
	Literal *operators.Literal // the constant, if the expression is one
	Origin  *Origin            // the table's column, if the expression only reads one, perhaps widened or cast to TEXT
	// Exact is the integer or decimal that the expression casts to a float, if that is all that it does.
	Exact *Term
	bare  string
	traits
}

// Origin is a column as its table stores it, before [Dialect.Read]: the form that indexes and statistics know.
type Origin struct {
	Table *operators.Table
	Field int
	SQL   string
}

// traits is what decides where a term may be used.
type traits struct {
	column     bool // it only reads a column of the FROM clause, so an outer join makes it NULL
	constant   bool // it reads no column
	foldable   bool // the engine may find it constant, once it has merged subqueries
	volatile   bool
	mayFail    bool
	aggregated bool // it holds an aggregate function
}

// collapses reports whether an engine's parser might reduce a term that reads columns to a constant, as it can
// "x AND 1 IS NULL".
func (t traits) collapses() bool { return t.foldable && !t.constant && !t.column }

// With returns the term for other SQL that has the same value.
func (t Term) With(sql string) Term {
	t.SQL, t.bare, t.Origin, t.Exact = sql, sql, nil, nil
	if strings.HasPrefix(sql, "-") || hasOutermost(sql, " ") {
		t.SQL = "(" + sql + ")"
	}
	return t
}

// MayBeConstant reports whether the engine's planner might reduce the term to a constant.
func (t Term) MayBeConstant() bool { return t.foldable }

// MayFail reports whether computing the term can be an error.
func (t Term) MayFail() bool { return t.mayFail }

// Bare returns the SQL without the parentheses that an operand needs.
func (t Term) Bare() string { return t.bare }

// conjunct returns the SQL as one of the terms of an AND.
func (t Term) conjunct() string {
	if hasOutermost(t.bare, " OR ") {
		return t.SQL
	}
	return t.bare
}

func columnTerm(sql string, t operators.Type) Term {
	return Term{SQL: sql, bare: sql, Type: t, traits: traits{column: true}}
}

// traitsOf returns the traits of a term computed from the operands.
func traitsOf(operands []Term) traits {
	all := traits{constant: true, foldable: true}
	for _, t := range operands {
		all.constant = all.constant && t.constant
		all.foldable = all.foldable && t.foldable
		all.mayFail = all.mayFail || t.mayFail
		all.volatile = all.volatile || t.volatile
		all.aggregated = all.aggregated || t.aggregated
	}
	return all
}

// hasOutermost reports whether text occurs in sql outside all brackets and quotes.
func hasOutermost(sql, text string) bool {
	depth := 0
	for i, c := range unquoted(sql) {
		switch {
		case c == '(' || c == '[':
			depth++
		case c == ')' || c == ']':
			depth--
		case depth == 0 && strings.HasPrefix(sql[i:], text):
			return true
		}
	}
	return false
}

// unquoted yields the bytes of sql that are outside quotes, with their positions.
func unquoted(sql string) iter.Seq2[int, byte] {
	return func(yield func(int, byte) bool) {
		var quote byte
		for i := range len(sql) {
			switch c := sql[i]; {
			case quote != 0:
				if c == quote {
					quote = 0
				}
			case c == '\'' || c == '"' || c == '`':
				quote = c
			case !yield(i, c):
				return
			}
		}
	}
}

// indented moves each line of sql to the right. A line break inside a quoted name is part of the name.
func indented(sql string) string {
	var out strings.Builder
	from := 0
	for i, c := range unquoted(sql) {
		if c == '\n' {
			out.WriteString(sql[from:i] + "\n  ")
			from = i + 1
		}
	}
	return out.String() + sql[from:]
}

func parenthesized(query string) string { return "(" + indented("\n"+query) + "\n)" }
