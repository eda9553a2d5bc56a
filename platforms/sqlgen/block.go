package sqlgen

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/wayang/wayang/operators"
)

// maxInlineBytes is the longest expression that is repeated wherever its column is read, rather than given a name.
const maxInlineBytes = 400

// These stand for TRUE and FALSE, which some engines lack, or take for the names of columns.
const always, never = "1 = 1", "1 = 0"

// block is a SELECT under construction. Its select list is open: terms says how to compute each column.
type block struct {
	columns []operators.Column
	terms   map[operators.ColumnID]Term

	from                   string // empty for one row out of nowhere
	joined                 bool   // from has several items
	where, groupBy, having []string
	order                  []sortTerm
	limit                  string

	grouped, windowed bool
	volatile          bool // something in it is random, and must be evaluated once for each of this block's rows
	recursive         bool // from holds the state of a recursive query
}

type sortTerm struct {
	Term
	descending, nullsFirst bool
}

func newBlock(from string) *block { return &block{from: from, terms: map[operators.ColumnID]Term{}} }

func (b *block) add(c operators.Column, term Term) {
	b.columns = append(b.columns, c)
	b.terms[c.ID] = term
	b.volatile = b.volatile || term.volatile
}

// plain reports whether b has only FROM and WHERE, and so can take any further clause.
func (b *block) plain() bool { return !b.grouped && !b.windowed && b.limit == "" }

// needsAggregate reports whether b would stop being one row if it selected only the given columns.
func (b *block) needsAggregate(columns operators.ColumnSet) bool {
	return b.grouped && len(b.groupBy) == 0 &&
		!lo.SomeBy(lo.Keys(columns), func(id operators.ColumnID) bool { return b.terms[id].aggregated })
}

// relation is a query's result, ready to be read under any alias.
type relation struct {
	source  string   // a table's name, or a query in parentheses
	copies  []string // of the table, for later readers, if a statement can name each table only once
	columns []operators.Column
	fields  []namedTerm // one for each column, and then the hidden ones
	order   []relationKey
}

type namedTerm struct {
	Term
	name string
}

type relationKey struct {
	field                  int
	descending, nullsFirst bool
}

// read starts a block over a relation.
func (q *query) read(r *relation, hint string) *block {
	alias := q.alias(hint)
	b := newBlock(r.source + " AS " + alias)
	if len(r.copies) > 0 {
		r.source, r.copies = r.copies[0], r.copies[1:]
	}
	term := func(i int) Term {
		t := columnTerm(alias+"."+q.quote(r.fields[i].name), r.fields[i].Type)
		t.foldable = r.fields[i].foldable
		return t
	}
	for i, c := range r.columns {
		b.add(c, term(i))
	}
	for _, key := range r.order {
		b.order = append(b.order, sortTerm{term(key.field), key.descending, key.nullsFirst})
	}
	return b
}

// seal finishes b as a query, whose sort keys become hidden columns.
func (q *query) seal(b *block) (string, *relation) {
	if b.recursive {
		q.fail(errors.New("a recursive query cannot read its own rows in a subquery"))
	}
	r := &relation{columns: b.columns, fields: q.over(b).named(b.columns)}
	for _, key := range b.order {
		at := slices.IndexFunc(r.fields, func(f namedTerm) bool { return f.SQL == key.SQL })
		if at < 0 {
			at = len(r.fields)
			r.fields = append(r.fields, namedTerm{key.Term, "_key" + strconv.Itoa(at)})
		}
		r.order = append(r.order, relationKey{at, key.descending, key.nullsFirst})
	}
	return q.render(b, r.fields, false), r
}

// nest starts a block over b as a subquery.
func (q *query) nest(b *block) *block {
	sql, r := q.seal(b)
	r.source = q.subquery(sql)
	return q.read(r, "q")
}

// subquery returns what reads a query in a FROM clause. Each level of parentheses copies and indents all that is inside
// it, so a query that is deeply nested already becomes a common table expression.
func (q *query) subquery(sql string) string {
	const deepest = 12
	if strings.Contains(sql, "\n"+strings.Repeat("  ", deepest)) {
		return q.define(" AS " + parenthesized(sql))
	}
	return parenthesized(sql)
}

// nestUnless returns b if the next clause fits it, and if no term is unfit to be repeated.
func (q *query) nestUnless(b *block, fits bool) *block {
	isLong := func(c operators.Column) bool { return len(b.terms[c.ID].SQL) > maxInlineBytes }
	if fits && !b.volatile && (b.recursive || !slices.ContainsFunc(b.columns, isLong)) {
		return b
	}
	return q.nest(b)
}

// selecting returns b, or a block over it, from which just the given columns can be selected.
func (q *query) selecting(b *block, columns []operators.Column) *block {
	set := operators.SetOf(columns...)
	if b.needsAggregate(set) || b.volatile && len(set) < len(columns) {
		return q.nest(b)
	}
	return b
}

func (s scope) named(columns []operators.Column) []namedTerm {
	names := uniqueNames(columns)
	return lo.Map(columns, func(c operators.Column, i int) namedTerm { return namedTerm{s.column(c), names[i]} })
}

// uniqueNames returns short plain names for columns. None starts with an underscore: hidden columns do.
func uniqueNames(columns []operators.Column) []string {
	const longest = 40
	names, taken := make([]string, len(columns)), map[string]bool{}
	for i, c := range columns {
		words := strings.FieldsFunc(strings.ToLower(c.Name), func(r rune) bool {
			return (r < 'a' || r > 'z') && (r < '0' || r > '9')
		})
		base := lo.CoalesceOrEmpty(lo.Substring(strings.Join(words, "_"), 0, longest), "value")
		names[i] = base
		for n := i + 1; taken[names[i]] || slices.Contains(systemColumns, names[i]); n++ {
			names[i] = fmt.Sprintf("%s_%d", base, n)
		}
		taken[names[i]] = true
	}
	return names
}

// systemColumns are names that some engine keeps for itself in every table.
var systemColumns = []string{"rowid", "oid", "tableoid", "ctid", "xmin", "xmax", "cmin", "cmax"}

// render writes b with the given select list. Its order is written if asked for, or if a limit depends on it.
func (q *query) render(b *block, fields []namedTerm, ordered bool) string {
	list := lo.Map(fields, func(f namedTerm, _ int) string {
		if f.name == "" || f.column && strings.HasSuffix(f.bare, "."+q.quote(f.name)) {
			return f.bare
		}
		return f.bare + " AS " + q.quote(f.name)
	})
	last, first := lo.FilterReject(b.where, func(c string, _ int) bool { return slices.Contains(q.validations, c) })
	where := append(first, last...)
	sql := "SELECT " + lo.CoalesceOrEmpty(commaList(list), "1") +
		prefixed("\nFROM ", b.from) +
		prefixed("\nWHERE ", strings.Join(where, "\n  AND ")) +
		prefixed("\nGROUP BY ", commaList(b.groupBy)) +
		prefixed("\nHAVING ", strings.Join(b.having, "\n  AND "))
	if ordered || b.limit != "" {
		sql += prefixed("\nORDER BY ", commaList(q.sortKeys(b.order)))
	}
	return sql + prefixed("\n", b.limit)
}

// commaList puts a list on one line if it is short, and otherwise gives each item its own.
func commaList(items []string) string {
	const width = 100
	if line := strings.Join(items, ", "); len(line) <= width {
		return line
	}
	return strings.Join(items, ",\n  ")
}

func (q *query) sortKeys(keys []sortTerm) []string {
	return lo.Map(keys, func(key sortTerm, _ int) string {
		sql := q.adapt(key.Term, q.Ordering).bare
		if key.descending {
			sql += " DESC"
		}
		switch {
		case q.NullsLargest && key.nullsFirst == key.descending, q.NoNullsClause && key.nullsFirst != key.descending:
			return sql
		case q.NoNullsClause && key.nullsFirst:
			return key.SQL + " IS NOT NULL, " + sql
		case q.NoNullsClause:
			return key.SQL + " IS NULL, " + sql
		case key.nullsFirst:
			return sql + " NULLS FIRST"
		default:
			return sql + " NULLS LAST"
		}
	})
}

func (s scope) sortTerms(keys []operators.SortKey) []sortTerm {
	return lo.Map(keys, func(key operators.SortKey, _ int) sortTerm {
		return sortTerm{s.column(key.Column), key.Descending, key.NullsFirst}
	})
}
