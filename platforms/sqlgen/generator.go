package sqlgen

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

var errNulInName = errors.New("a name cannot hold a NUL character")

// Generator writes the SQL of one platform. A platform that embeds it has its Accepts and Describe.
type Generator struct {
	Platform string // the name that the platform is registered under
	Dialect  *Dialect
}

// Statement is SQL and the values of its parameters.
type Statement struct {
	SQL    string
	Params []*operators.Literal
}

// String returns the SQL, followed by a comment for each parameter.
func (s Statement) String() string {
	const longest = 200
	var text strings.Builder
	text.WriteString(s.SQL)
	for i, param := range s.Params {
		value := strings.NewReplacer("\n", `\n`, "\r", `\r`).Replace(operators.Format(param))
		fmt.Fprintf(&text, "\n-- parameter %d: %s", i+1, lo.Ellipsis(value, longest))
	}
	return text.String()
}

// NewProfile returns the profile of a SQL engine, on which rows sit in a query, or in a relation to be read again.
func NewProfile(name, engine string, costs platforms.Costs) platforms.Profile {
	query := platforms.Channel{Platform: name, Kind: "query"}
	relation := platforms.Channel{Platform: name, Kind: "relation", Reusable: true}
	conversions := []platforms.Conversion{
		{From: query, To: platforms.Stream, Work: platforms.FetchWork},
		{From: platforms.Stream, To: relation, Work: platforms.LoadWork},
		{From: query, To: relation, Work: platforms.HoldWork},
		{From: relation, To: query},
	}
	return platforms.Profile{Name: name, Engine: engine, Channel: query, Conversions: conversions, Costs: costs}
}

// Accepts returns nil if the node has an exact form in the dialect, and otherwise the reason why not.
func (g Generator) Accepts(node operators.Node) error {
	q := g.newQuery(nil)
	for _, input := range node.Inputs() {
		columns := input.Columns()
		q.checkTypes(columns)
		q.relations[input] = newRelation("input", columns)
	}
	write, ok := node.(*operators.Write)
	switch {
	case !ok:
		q.build(node)
	case write.Target.Platform != g.Platform:
		return fmt.Errorf("the target is on %s", write.Target.Platform)
	case q.Check != nil:
		q.fail(q.Check(node))
	}
	return q.err
}

// Describe returns the stage's query. For a write, that is the query for the rows, after a comment on the target.
func (g Generator) Describe(stage *platforms.Stage) (string, error) {
	inputs := lo.Map(stage.Inputs, func(_ *operators.Placeholder, i int) held {
		return held{table: temporaryPrefix + strconv.Itoa(i+1)}
	})
	statement, err := g.statement(stage, inputs)
	for _, input := range g.testedInputs(stage) {
		table := inputs[slices.Index(stage.Inputs, input)].table
		statement.SQL += "\n-- the keys in " + table + " become constants of the statement, if they are few enough"
	}
	if write, ok := stage.Root.(*operators.Write); ok && err == nil {
		target := strconv.Quote(write.Target.String())
		return fmt.Sprintf("-- %s %s with the rows of:\n%s", write.Target.Mode, target, statement), nil
	}
	return statement.String(), err
}

// Query returns the query for a stage that has no inputs.
func (g Generator) Query(stage *platforms.Stage) (Statement, error) { return g.statement(stage, nil) }

// statement returns the query for a stage's rows, whose columns have their [uniqueNames].
func (g Generator) statement(stage *platforms.Stage, inputs []held) (Statement, error) {
	root, columns := stage.Root, stage.Root.Columns()
	if write, ok := root.(*operators.Write); ok {
		root, columns = write.Input, write.Cols
	}
	q := g.newQuery(root)
	for i, input := range stage.Inputs {
		q.relations[input] = q.relationOf(inputs[i], input.Cols, input.Ordered)
	}
	return q.rowsOf(root, columns)
}

// rowsOf finishes the query with some columns of a node, in the node's order.
func (q *query) rowsOf(n operators.Node, columns []operators.Column) (Statement, error) {
	b := q.selecting(q.block(n), columns)
	return q.finish(q.render(b, q.over(b).named(columns), true))
}

// held is rows that a statement can read: a temporary table, or else values carried in the statement.
type held struct {
	table   string
	copies  []string // of the table, for a [Stager]
	carried *Carried
}

// storedColumns returns the columns of the temporary table for some rows. The rows' position is among them if
// their order matters, or if there would be no column at all.
func storedColumns(columns []operators.Column, ordered bool) []operators.Column {
	stored := slices.Clone(columns)
	for i, name := range uniqueNames(columns) {
		stored[i].Name = name
	}
	if ordered || len(columns) == 0 {
		stored = append(stored, operators.Column{Name: "_row", Type: operators.BigInt})
	}
	return stored
}

func (q *query) relationOf(rows held, columns []operators.Column, ordered bool) *relation {
	r := &relation{source: rows.table, copies: rows.copies, columns: columns}
	for _, c := range storedColumns(columns, ordered) {
		r.fields = append(r.fields, namedTerm{Term{Type: c.Type}, c.Name})
	}
	if ordered {
		r.order = []relationKey{{field: len(columns)}}
	}
	if rows.carried != nil {
		params := lo.Map(rows.carried.Params, func(l *operators.Literal, _ int) string { return q.bind(l) })
		r.source = q.define(q.columnList(r) + " AS " + parenthesized(rows.carried.Query(params)))
	}
	return r
}
