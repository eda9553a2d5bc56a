package sqlgen

import (
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/wayang/wayang/operators"
)

// parameterMark surrounds the number of a parameter until the statement is whole. No engine allows it in a name.
const parameterMark = "\x00"

// query is the state of writing one statement. It keeps the first error, and writing goes on harmlessly after one.
type query struct {
	*Dialect
	platform string
	err      error

	readers     map[operators.Node]int
	relations   map[operators.Node]*relation             // the nodes whose rows already have a name
	bound       map[*operators.Placeholder]func() *block // the leaves of loop bodies
	common      []string                                 // the common table expressions
	recursive   bool
	validations []string // the conditions from [Dialect.Validate], which read best after the user's own

	params                []*operators.Literal
	textParams            map[string]int
	aliases, commonTables int
	existsClauses         int // how many have been written
}

func (g Generator) newQuery(root operators.Node) *query {
	q := &query{
		Dialect: g.Dialect.withDefaults(), platform: g.Platform,
		readers: map[operators.Node]int{}, relations: map[operators.Node]*relation{},
		bound: map[*operators.Placeholder]func() *block{}, textParams: map[string]int{},
	}
	if root != nil {
		q.countReaders(root)
	}
	return q
}

func (q *query) countReaders(root operators.Node) {
	for n, consumers := range operators.Consumers(root) {
		q.readers[n] = len(consumers)
	}
}

func (q *query) fail(err error) {
	if q.err == nil {
		q.err = err
	}
}

func (q *query) adapt(t Term, adapt func(Term) (string, error)) Term {
	if q.err != nil {
		return t
	}
	t, err := adapted(t, adapt)
	q.fail(err)
	return t
}

// typeName names a type as a CAST does, or declines it.
func (q *query) typeName(t operators.Type) string {
	name, err := q.Type(t)
	q.fail(err)
	if q.CastType != nil && err == nil {
		return q.CastType(t)
	}
	return name
}

func (q *query) checkTypes(columns []operators.Column) {
	for _, c := range columns {
		q.typeName(c.Type)
	}
}

// alias returns a new alias: the hint's initial and a number.
func (q *query) alias(hint string) string {
	initial := "t"
	if hint = strings.ToLower(hint); hint >= "a" && hint[0] <= 'z' {
		initial = hint[:1]
	}
	q.aliases++
	return initial + strconv.Itoa(q.aliases)
}

func (q *query) commonName() string {
	q.commonTables++
	return "wayang_with_" + strconv.Itoa(q.commonTables)
}

// define adds a common table expression, given what follows its name, and returns the name.
func (q *query) define(definition string) string {
	name := q.commonName()
	q.common = append(q.common, name+definition)
	return name
}

// bind gives equal texts one parameter, so that an engine sees equal expressions as equal.
func (q *query) bind(l *operators.Literal) string {
	at := len(q.params)
	if text, ok := l.Value.(string); ok && l.Of.Kind == operators.KindText {
		at = lo.ValueOr(q.textParams, text, at)
		q.textParams[text] = at
	}
	if at == len(q.params) {
		q.params = append(q.params, l)
	}
	return parameterMark + strconv.Itoa(at) + parameterMark
}

// finish adds the common table expressions, and numbers the parameters that are still in use.
func (q *query) finish(sql string) (Statement, error) {
	if q.err != nil {
		return Statement{}, q.err
	}
	if q.recursive {
		sql = "WITH RECURSIVE " + strings.Join(q.common, ", ") + "\n" + sql
	} else if len(q.common) > 0 {
		sql = "WITH " + strings.Join(q.common, ", ") + "\n" + sql
	}
	var statement Statement
	parts := strings.Split(sql, parameterMark) // every second part is the number of a parameter
	spelled := map[int]string{}
	for i := 1; i < len(parts); i += 2 {
		at, err := strconv.Atoi(parts[i])
		if err != nil || at < 0 || at >= len(q.params) {
			return Statement{}, errNulInName
		}
		if q.Parameter == nil {
			statement.Params = append(statement.Params, q.params[at])
			spelled[at] = "?"
		} else if spelled[at] == "" {
			statement.Params = append(statement.Params, q.params[at])
			spelled[at] = q.Parameter(len(statement.Params), q.params[at])
		}
		parts[i] = spelled[at]
	}
	statement.SQL = strings.Join(parts, "")
	return statement, nil
}
