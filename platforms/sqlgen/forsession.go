package sqlgen

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/samber/lo"

	"github.com/wayang/wayang/operators"
)

// This file, with Generator.statement, Generator.testedInputs and listKeys, is all that a session asks of the code
// that renders SQL. A session never reads the dialect.

// temporaryPrefix starts the name of each temporary table.
const temporaryPrefix = "wayang_rows_"

func (g Generator) quoteName(name string) string { return g.Dialect.quote(name) }

func (g Generator) tableName(schema, name string) string { return g.Dialect.tableName(schema, name) }

func (g Generator) nameOf(table *operators.Table) string { return g.Dialect.nameOf(table) }

// textType names TEXT as a CAST does.
func (g Generator) textType() string {
	if g.Dialect.CastType == nil {
		return "TEXT"
	}
	return g.Dialect.CastType(operators.Text)
}

// mostKeys returns how many keys of a join may be written as constants, and how large they may be together.
func (g Generator) mostKeys() (keys int, bytes int64) {
	return g.Dialect.MostKeys, cmp.Or(g.Dialect.MostKeyBytes, 16<<20)
}

// temporaryColumns returns the column definitions of a temporary table.
func (g Generator) temporaryColumns(columns []operators.Column) (string, error) {
	return g.Dialect.columnDefinitions(columns, g.Dialect.withDefaults().Type)
}

// targetColumns returns the column definitions of a table that a write creates.
func (g Generator) targetColumns(
	ctx context.Context, conn Conn, target *operators.Target, columns []operators.Column,
) (string, error) {
	declare := g.Dialect.withDefaults().Declare
	if declarer, ok := conn.(TypeDeclarer); ok {
		declare = func(t operators.Type) (string, error) { return declarer.DeclareType(ctx, target, t) }
	}
	return g.Dialect.columnDefinitions(columns, declare)
}

func (d *Dialect) columnDefinitions(
	columns []operators.Column, typeName func(operators.Type) (string, error),
) (string, error) {
	definitions := make([]string, len(columns))
	for i, c := range columns {
		name, err := typeName(c.Type)
		if err != nil {
			return "", fmt.Errorf("column %s: %w", c.Name, err)
		}
		definitions[i] = d.quote(c.Name) + " " + name
	}
	return strings.Join(definitions, ", "), nil
}

// storing returns the query for some columns of held rows, each in the form that a field of the table stores. The
// results are named c1, c2 and so on. The query has a WHERE, so that a following ON cannot be read as a join's.
func (g Generator) storing(
	source *operators.Placeholder, rows held, chosen marked,
	columns []operators.Column, table *operators.Table, fields []int,
) (Statement, error) {
	q := g.newQuery(nil)
	b := q.read(q.relationOf(rows, source.Cols, source.Ordered), "t")
	b.where = []string{always}
	if marker, ok := b.terms[chosen.marker.ID]; ok && chosen.deleted {
		b.where = []string{marker.SQL}
	} else if ok {
		b.where = []string{"NOT " + marker.SQL}
	}
	values := make([]namedTerm, len(fields))
	for i, field := range fields {
		values[i] = namedTerm{b.terms[columns[i].ID], RowsColumn(i)}
		if q.Store != nil {
			values[i].Term = q.adapt(values[i].Term, func(t Term) (string, error) { return q.Store(table, field, t) })
		}
	}
	return q.finish(q.render(b, values, true))
}

// unfoldsTooFar reports whether the engine, which copies a common table expression for each use, would refuse a
// statement for the graph.
func (g Generator) unfoldsTooFar(root operators.Node) bool {
	return g.Dialect.MostOperators > 0 && unfolded(root) > float64(g.Dialect.MostOperators)
}

// unfolded returns how many nodes a graph would have as a tree.
func unfolded(root operators.Node) float64 {
	sizes := map[operators.Node]float64{}
	for _, n := range operators.PostOrder(root) {
		sizes[n] = 1 + lo.SumBy(n.Inputs(), func(input operators.Node) float64 { return sizes[input] })
	}
	return sizes[root]
}
