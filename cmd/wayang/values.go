package main

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/operators"
)

// inserted is some of the rows of an INSERT.
type inserted struct {
	query    compiler.Source
	defaults []int // the positions of the columns that get their defaults, whatever the query gives
}

// readInserted reads the query of an INSERT.
//
// PostgreSQL converts each value of VALUES for its own column. A query would give all the values of a column a common
// type first, so that ('007'), (8) would put 7 into a column of text. So the values get casts, and rows that still
// cannot share a query are inserted apart.
func readInserted(st *statement, columns []operators.Field) ([]inserted, error) {
	rows := rowsOfValues(st.source, st.tokens)
	if rows == nil {
		query, err := st.query()
		return []inserted{{query: query}}, err
	}
	for _, r := range rows {
		if len(r) != len(rows[0]) {
			return nil, st.source.Errorf(r[0].start, "this row of VALUES has %d values, and the first has %d",
				len(r), len(rows[0]))
		}
	}
	var parts []inserted
	for _, alike := range groupByShape(rows) {
		parts = append(parts, insertedOf(st.source, alike, columns))
	}
	return parts, nil
}

// groupByShape keeps the rows in their order, which a serial column shows, unless that takes very many groups.
func groupByShape(rows []row) [][]row {
	const mostRuns = 64
	mixed := mixedColumns(rows)
	shape := func(r row) string { return r.shape(mixed) }
	var runs [][]row
	for i, r := range rows {
		if i == 0 || shape(r) != shape(rows[i-1]) {
			runs = append(runs, nil)
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], r)
	}
	if len(runs) > mostRuns {
		return lo.PartitionBy(rows, shape)
	}
	return runs
}

// content is what a value of VALUES is. For a column of them, it is the last in this order that any of them is.
type content byte

const (
	defaultValue content = iota
	nullValue
	integerValue
	numberValue
	quotedValue
	anyValue
)

var numberLiteral = regexp.MustCompile(`(?i)^-?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$`)

func contentOf(text string, tokens []sql.Token) content {
	switch text = strings.TrimSpace(text); {
	case len(tokens) == 1 && spells(tokens[0], "default"):
		return defaultValue
	case len(tokens) == 1 && spells(tokens[0], "null"):
		return nullValue
	case len(tokens) == 1 && tokens[0].Kind == sql.StringToken:
		return quotedValue
	case !numberLiteral.MatchString(text):
		return anyValue
	case strings.ContainsAny(text, ".eE"):
		return numberValue
	default:
		return integerValue
	}
}

func (c content) isNumber() bool { return c == integerValue || c == numberValue }

// cell is one value of VALUES, between two byte offsets.
type cell struct {
	start, end int
	content    content
}

type row []cell

// rowsOfValues returns the rows of a query that is only VALUES. For any other it returns nil.
func rowsOfValues(source compiler.Source, tokens []sql.Token) []row {
	if len(tokens) == 0 || !spells(tokens[0], "values") {
		return nil
	}
	var rows []row
	depth, opener := 0, 0 // opener is the position of the token before the current value
	for i := 1; i < len(tokens); i++ {
		token := tokens[i]
		opens, closes := spells(token, "(") || spells(token, "["), spells(token, ")") || spells(token, "]")
		switch startsRow := i == 1 || spells(tokens[i-1], ","); {
		case depth == 0 && startsRow && spells(token, "("):
			rows, opener = append(rows, nil), i
		case depth == 0 && (startsRow || !spells(token, ",") || i == len(tokens)-1):
			return nil
		case depth == 1 && (closes || spells(token, ",")):
			start, end := tokens[opener].End, token.Start
			value := cell{start, end, contentOf(source.Text[start:end], tokens[opener+1:i])}
			rows[len(rows)-1], opener = append(rows[len(rows)-1], value), i
		}
		if opens {
			depth++
		} else if closes {
			depth--
		}
	}
	if depth != 0 {
		return nil
	}
	return rows
}

// mixedColumns returns the positions of the columns that have both numbers and quoted text. A column of SQLite's that
// has no type keeps each as it is.
func mixedColumns(rows []row) []int {
	var mixed []int
	for i := range rows[0] {
		hasNumber := slices.ContainsFunc(rows, func(r row) bool { return r[i].content.isNumber() })
		hasText := slices.ContainsFunc(rows, func(r row) bool { return r[i].content == quotedValue })
		if hasNumber && hasText {
			mixed = append(mixed, i)
		}
	}
	return mixed
}

// shape is the same for rows that can share a query.
func (r row) shape(mixed []int) string {
	shape := make([]content, len(r))
	for i, value := range r {
		switch {
		case value.content == defaultValue:
			shape[i] = defaultValue
		case value.content.isNumber() && slices.Contains(mixed, i):
			shape[i] = numberValue
		default:
			shape[i] = anyValue
		}
	}
	return string(shape)
}

// castFor returns the type that each value for a column is cast to, or "" if a common type cannot change the values.
// Numbers stay numbers and text stays text, since the column may be one of SQLite's whose type is only a guess.
func castFor(t operators.Type, values content) string {
	switch {
	case values <= integerValue, values == quotedValue && !t.IsTime():
		return ""
	case t.Kind == operators.KindText && values == numberValue:
		return "NUMERIC"
	case t.Kind == operators.KindText:
		return "TEXT"
	case t.Kind == operators.KindDecimal, t.Kind == operators.KindNumeric:
		return "NUMERIC"
	case t.IsFloat(), t.IsTime():
		return t.String()
	default:
		return ""
	}
}

// insertedOf returns VALUES of some rows that have one shape.
func insertedOf(source compiler.Source, rows []row, columns []operators.Field) inserted {
	var part inserted
	casts := make([]string, len(rows[0]))
	for i := range casts {
		widest := slices.MaxFunc(rows, func(a, b row) int { return cmp.Compare(a[i].content, b[i].content) })[i].content
		if widest == defaultValue {
			part.defaults = append(part.defaults, i)
		}
		if i < len(columns) && len(rows) > 1 {
			casts[i] = castFor(columns[i].Type, widest)
		}
	}
	query := splice{source: source}
	before := "VALUES ("
	for _, r := range rows {
		for i, value := range r {
			switch {
			case value.content == defaultValue:
				query.add(before+"NULL", value.start, value.start, "")
			case casts[i] != "":
				query.add(before+"CAST(", value.start, value.end, " AS "+casts[i]+")")
			default:
				query.add(before, value.start, value.end, "")
			}
			before = ","
		}
		before = "),("
	}
	part.query = query.finish(")")
	return part
}

// splice builds SQL around parts of the user's. Errors keep their places in the user's text.
type splice struct {
	source compiler.Source
	text   strings.Builder
	pieces []piece
}

// piece says where a part of the user's text is in a splice, and where it was.
type piece struct{ at, from int }

func (s *splice) add(before string, start, end int, after string) {
	s.text.WriteString(before)
	s.pieces = append(s.pieces, piece{s.text.Len(), start})
	s.text.WriteString(s.source.Text[start:end] + after)
}

func (s *splice) finish(last string) compiler.Source {
	locate := func(offset int) compiler.Position {
		i, found := slices.BinarySearchFunc(s.pieces, offset, func(p piece, at int) int { return cmp.Compare(p.at, at) })
		if !found {
			i = max(i-1, 0)
		}
		return s.source.Position(s.pieces[i].from + max(offset-s.pieces[i].at, 0))
	}
	return compiler.Source{Text: s.text.String() + last, File: s.source.File, Locate: locate}
}
