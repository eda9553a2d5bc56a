package sqlgen

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/wayang/wayang/operators"
)

// maxValues is the most constants that are written into a statement as rows. More are cheaper to load.
const maxValues = 2000

// block returns a new block that produces n's rows.
func (q *query) block(n operators.Node) *block {
	if r := q.relations[n]; r != nil {
		return q.read(r, "t")
	}
	if q.readers[n] > 1 && !rereadable(n) {
		q.relations[n] = q.share(q.build(n))
		return q.block(n)
	}
	return q.build(n)
}

// unordered returns a block over n for a reader that needs no order. It keeps its order only if a limit depends on it.
func (q *query) unordered(n operators.Node) *block {
	b := q.block(n)
	if b.limit == "" {
		b.order = nil
	}
	return b
}

// rereadable reports whether n only names stored rows, so that a copy would cost time and lose their indexes.
func rereadable(n operators.Node) bool {
	switch n := n.(type) {
	case *operators.Scan, *operators.Placeholder:
		return true
	case *operators.Project:
		computes := func(item operators.Item) bool {
			return len(item.Expr.Operands()) > 0 || operators.Volatile(item.Expr)
		}
		return !slices.ContainsFunc(n.Items, computes) && rereadable(n.Input)
	default:
		return false
	}
}

// share makes b a common table expression.
func (q *query) share(b *block) *relation {
	sql, r := q.seal(b)
	keyword := " AS "
	if q.Materialized {
		keyword = " AS MATERIALIZED "
	}
	r.source = q.define(keyword + parenthesized(sql))
	return r
}

func (q *query) build(n operators.Node) *block {
	q.checkTypes(n.Columns())
	if q.Check != nil {
		q.fail(q.Check(n))
	}
	switch n := n.(type) {
	case *operators.Scan:
		return q.scan(n)
	case *operators.Values:
		return q.values(n)
	case *operators.Filter:
		return q.filter(n)
	case *operators.Project:
		return q.project(n)
	case *operators.Join:
		return q.join(n)
	case *operators.Aggregate:
		return q.aggregate(n)
	case *operators.Window:
		return q.window(n)
	case *operators.Sort:
		return q.sort(n)
	case *operators.Limit:
		return q.limit(n)
	case *operators.Union:
		return q.union(n)
	case *operators.Unnest:
		return q.unnest(n)
	case *operators.Loop:
		return q.loop(n)
	case *operators.Placeholder:
		if b := q.bound[n]; b != nil {
			return b()
		}
	}
	q.fail(errors.New("the operator has no form in SQL"))
	return newBlock("")
}

func (q *query) scan(n *operators.Scan) *block {
	table, alias := n.Table, q.alias(n.Table.Name)
	source := q.nameOf(table)
	if table.Platform != q.platform {
		err := fmt.Errorf("the table is on %s", table.Platform)
		if q.Foreign != nil {
			source, err = q.Foreign(n, q.bind)
		}
		q.fail(err)
	}
	if q.Source != nil && table.Platform == q.platform {
		source = q.Source(table, source)
	}
	b := newBlock(source + " AS " + alias)
	for i, field := range n.Fields {
		stored := alias + "." + q.quote(table.Fields[field].Name)
		term := columnTerm(stored, n.Cols[i].Type)
		if q.Read != nil && q.err == nil {
			term = q.adapt(term, func(Term) (string, error) { return q.Read(table, field, stored) })
		}
		term.Origin = &Origin{Table: table, Field: field, SQL: stored}
		b.add(n.Cols[i], term)
	}
	if q.Validate != nil {
		origins := lo.Map(n.Cols, func(c operators.Column, _ int) Origin { return *b.terms[c.ID].Origin })
		b.where = lo.Compact([]string{q.Validate(origins)})
		q.validations = append(q.validations, b.where...)
	}
	return b
}

func (q *query) values(n *operators.Values) *block {
	literals := func(row []operators.Value) []Term {
		return lo.Map(n.Cols, func(c operators.Column, i int) Term {
			return q.literal(&operators.Literal{Of: c.Type, Value: row[i]})
		})
	}
	if len(n.Rows)*max(len(n.Cols), 1) > maxValues {
		q.fail(fmt.Errorf("more than %d constants are not written into a statement", maxValues))
	}
	if len(n.Rows) <= 1 || q.err != nil {
		b := newBlock("")
		for i, term := range literals(lo.FirstOr(n.Rows, make([]operators.Value, len(n.Cols)))) {
			b.add(n.Cols[i], term)
		}
		if len(n.Rows) == 0 {
			b.where = []string{never}
		}
		return b
	}
	rows := lo.Map(n.Rows, func(row []operators.Value, _ int) string {
		return lo.CoalesceOrEmpty(strings.Join(Call{Args: literals(row)}.Bare(), ", "), "1")
	})
	r := newRelation("", n.Cols)
	r.source = q.define(q.columnList(r) + " AS " + parenthesized(q.constantRows(rows)))
	return q.read(r, "v")
}

// constantRows returns the query for some lists of constants.
func (q *query) constantRows(rows []string) string {
	if q.ValuesAsUnion {
		return "SELECT " + strings.Join(rows, "\nUNION ALL SELECT ")
	}
	return "VALUES " + commaList(lo.Map(rows, func(row string, _ int) string { return "(" + row + ")" }))
}

func newRelation(source string, columns []operators.Column) *relation {
	r := &relation{source: source, columns: columns}
	for i, name := range uniqueNames(columns) {
		r.fields = append(r.fields, namedTerm{Term{Type: columns[i].Type}, name})
	}
	return r
}

func (q *query) columnList(r *relation) string {
	names := lo.Map(r.fields, func(f namedTerm, _ int) string { return q.quote(f.name) })
	return "(" + lo.CoalesceOrEmpty(strings.Join(names, ", "), q.quote("_row")) + ")"
}

func (q *query) filter(n *operators.Filter) *block {
	b := q.block(n.Input)
	b = q.nestUnless(b, b.plain() || !q.AggregatesInSelectOnly && !b.windowed && b.limit == "")
	terms := q.over(b).conjuncts(n.Predicate)
	if b.grouped {
		b.having = append(b.having, terms...)
	} else {
		b.where = append(b.where, terms...)
	}
	b.volatile = operators.Volatile(n.Predicate)
	return b
}

func (q *query) project(n *operators.Project) *block {
	b := q.block(n.Input)
	// Beside a limit, an expression would also be computed for the rows that are skipped.
	mayFail := b.limit != "" && slices.ContainsFunc(operators.Expressions(n), operators.MayFail)
	b = q.nestUnless(b, !mayFail && !b.needsAggregate(operators.Reads(n)))
	input := q.over(b)
	b.columns, b.terms = nil, map[operators.ColumnID]Term{}
	for _, item := range n.Items {
		b.add(item.Column, input.expr(item.Expr))
	}
	return b
}

func (q *query) sort(n *operators.Sort) *block {
	b := q.block(n.Input)
	collapses := slices.ContainsFunc(n.Keys, func(key operators.SortKey) bool { return b.terms[key.Column.ID].collapses() })
	b = q.nestUnless(b, !collapses && (b.plain() || !q.AggregatesInSelectOnly && b.limit == ""))
	// A constant orders nothing, and SQL would take a whole number for a position in the select list.
	b.order = slices.DeleteFunc(q.over(b).sortTerms(q.withEasiestNulls(n.Keys, n.Input)), func(key sortTerm) bool { return key.constant })
	if b.grouped && len(b.groupBy) == 0 {
		b.order = nil
	}
	q.sortKeys(b.order) // to decline now what cannot be ordered
	return b
}

// withEasiestNulls puts NULLs where the engine does, in the keys that have none. An index can then give the order.
func (q *query) withEasiestNulls(keys []operators.SortKey, input operators.Node) []operators.SortKey {
	if !q.NoNullsClause {
		return keys
	}
	keys, notNull := slices.Clone(keys), operators.NotNull(input)
	for i, key := range keys {
		if notNull.Has(key.Column) {
			keys[i].NullsFirst = !key.Descending
		}
	}
	return keys
}

func (q *query) limit(n *operators.Limit) *block {
	b := q.block(n.Input)
	b = q.nestUnless(b, b.limit == "")
	b.limit = q.Limit(n.Count, n.Offset)
	return b
}

func (q *query) union(n *operators.Union) *block {
	r := newRelation("", n.Cols)
	branches := lo.Map(n.Branches, func(branch operators.Projection, _ int) string {
		sql, recursive := q.branch(branch, r, nil)
		if recursive {
			q.fail(errors.New("a recursive query cannot read its own rows in a union"))
		}
		return sql
	})
	r.source = q.subquery(strings.Join(branches, "\nUNION ALL\n"))
	return q.read(r, "u")
}

// branch writes one of the SELECTs whose union is r, and reports whether it reads a recursive query's state.
func (q *query) branch(p operators.Projection, r *relation, adapt func(Term) Term) (string, bool) {
	b := q.selecting(q.block(p.Node), p.Cols)
	if b.limit != "" {
		b = q.nest(b)
	}
	fields := make([]namedTerm, len(p.Cols))
	for i, c := range p.Cols {
		term := q.over(b).column(c)
		if adapt != nil {
			term = adapt(term)
		}
		fields[i] = namedTerm{term, r.fields[i].name}
		r.fields[i].foldable = r.fields[i].foldable || term.foldable
	}
	return q.render(b, fields, false), b.recursive
}

func (q *query) unnest(n *operators.Unnest) *block {
	b := q.block(n.Input)
	b = q.nestUnless(b, b.plain() && b.from != "")
	list, alias := q.over(b).expr(n.List), q.alias("e")
	if q.Unnest == nil {
		q.fail(errors.New("lists cannot be unnested there"))
	}
	if q.err != nil {
		return b
	}
	source, err := q.Unnest(list, alias)
	q.fail(err)
	keyword := "JOIN"
	if n.Outer {
		keyword = "LEFT JOIN"
	}
	b.from += "\n" + keyword + " " + source + " ON " + always
	b.joined, b.order, b.volatile = true, nil, list.volatile
	b.add(n.Element, columnTerm(alias+"."+q.quote("element"), n.Element.Type))
	b.add(n.Position, columnTerm(alias+"."+q.quote("position"), n.Position.Type))
	return b
}
