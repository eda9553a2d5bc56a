package sql

import (
	"slices"

	"github.com/samber/lo"

	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/operators"
)

// ending is what happens to a query's rows after its select list: DISTINCT, ORDER BY and the limits.
type ending struct {
	distinct      bool
	distinctOn    []operators.Expr
	order         []sortKey
	offset, count int64
	withTies      bool
}

// sortKey is a key of an order, before it has a column.
type sortKey struct {
	at                     int
	expr                   operators.Expr
	descending, nullsFirst bool
}

func newSortKey(written syntax.SortKey, e operators.Expr) sortKey {
	return sortKey{written.Expr.At, e, written.Descending, written.NullsFirst}
}

func sortExprs(keys []sortKey) []operators.Expr {
	return lo.Map(keys, func(key sortKey, _ int) operators.Expr { return key.expr })
}

func sameOrder(a, b []sortKey) bool {
	return slices.EqualFunc(a, b, func(a, b sortKey) bool {
		return a.descending == b.descending && a.nullsFirst == b.nullsFirst && operators.Same(a.expr, b.expr)
	})
}

func (s *scope) ending(q *syntax.Query, list *selectList) *ending {
	if q.WithTies && len(q.Order) == 0 {
		s.errorf(q.Limit.At, "WITH TIES needs an ORDER BY")
	}
	return &ending{
		order:    s.in("ORDER BY", s.allows).orderBy(q.Order, list),
		offset:   s.rowCount(q.Offset, "OFFSET", 0),
		count:    s.rowCount(q.Limit, "LIMIT", operators.NoLimit),
		withTies: q.WithTies,
	}
}

// rowCount binds the number after LIMIT or OFFSET. NULL is the same as no clause.
func (s *scope) rowCount(e *syntax.Expr, clause string, absent int64) int64 {
	if e == nil {
		return absent
	}
	count, ok := s.constant(e, clause, operators.BigInt).Value.(int64)
	if !ok {
		return absent
	}
	if count < 0 {
		s.errorf(e.At, "%s cannot be negative", clause)
	}
	return count
}

func (s *scope) orderBy(keys []syntax.SortKey, list *selectList) []sortKey {
	if len(keys) == 1 && s.meansAllOutputs(keys[0].Expr, list) {
		return lo.Map(list.visible(), func(o *output, _ int) sortKey { return newSortKey(keys[0], o.expr) })
	}
	if len(keys) > maxListed {
		s.errorf(keys[maxListed].Expr.At, "an order has at most %d keys", maxListed)
	}
	return lo.Map(keys, func(key syntax.SortKey, _ int) sortKey {
		return newSortKey(key, s.adapted(key.Expr.At, syntax.OrderKey, s.outputOrExpr(key.Expr, list)))
	})
}

// meansAllOutputs reports whether a key is the ALL of ORDER BY ALL, and not a column of that name.
func (s *scope) meansAllOutputs(e *syntax.Expr, list *selectList) bool {
	isAll := e.Kind == syntax.Name && len(e.Name) == 1 && !e.Name[0].Quoted && e.Name[0].Matches("all")
	return isAll && len(list.named(e.Name[0])) == 0 && s.lookUp(e).owner == nil
}

// sortKeys binds keys that cannot name outputs.
func (s *scope) sortKeys(keys []syntax.SortKey) []sortKey {
	return lo.Map(keys, func(key syntax.SortKey, _ int) sortKey {
		return newSortKey(key, s.adapted(key.Expr.At, syntax.OrderKey, s.expr(key.Expr)))
	})
}

// distinct adds DISTINCT or DISTINCT ON to a query's ending, and checks that its order is well defined.
func (s *scope) distinct(q *syntax.Query, tail *ending, list *selectList) {
	tail.distinct = q.Select.Distinct
	if s.err != nil {
		return
	}
	if tail.distinct && len(tail.order) > 0 {
		selected := setOfExprs(lo.Map(list.outputs, func(o output, _ int) operators.Expr { return o.expr })...)
		for _, key := range tail.order {
			if selected.find(key.expr) < 0 {
				s.errorf(key.at, "with SELECT DISTINCT, each key of ORDER BY must be in the select list")
			}
		}
	}
	if q.Select.DistinctOn == nil {
		return
	}
	tail.distinctOn = s.distinctKeys(q, tail, list)
	on, ordered := setOfExprs(tail.distinctOn...), map[int]bool{}
	for _, key := range tail.order {
		if i := on.find(key.expr); i >= 0 {
			ordered[i] = true
		} else if len(ordered) < len(on.exprs) {
			s.errorf(key.at, "the expressions of DISTINCT ON must be the first keys of ORDER BY")
		}
	}
}

// distinctKeys binds the expressions of DISTINCT ON. One that repeats a subquery of ORDER BY is that very key.
func (s *scope) distinctKeys(q *syntax.Query, tail *ending, list *selectList) []operators.Expr {
	subqueries := map[string]operators.Expr{}
	for i, key := range slices.Backward(q.Order) {
		if key.Expr.HasSubquery() {
			subqueries[key.Expr.Fingerprint()] = tail.order[i].expr
		}
	}
	in := s.in("DISTINCT ON", s.allows)
	return lo.Map(q.Select.DistinctOn, func(e *syntax.Expr, _ int) operators.Expr {
		if e.HasSubquery() {
			if key := subqueries[e.Fingerprint()]; key != nil {
				return key
			}
		}
		return in.outputOrExpr(e, list)
	})
}

// apply computes the outputs from node's rows, and then removes duplicates, sorts and limits.
func (tail *ending) apply(node operators.Node, outputs []output, place operators.Meta) Relation {
	x, fields := extend(node), make([]Field, len(outputs))
	for i, o := range outputs {
		fields[i] = o.Field
		fields[i].Column = x.column(o.Name, o.expr)
	}
	keys, on := x.sortColumns(tail.order), x.keyColumns(tail.distinctOn)
	keyColumns := lo.Map(keys, func(key operators.SortKey, _ int) operators.Column { return key.Column })
	r := Relation{x.only(slices.Concat(columnsOf(fields), keyColumns, on)), fields}
	if project, ok := r.Node.(*operators.Project); ok && r.Node != node {
		project.Meta = place
	}
	if tail.distinct {
		r = r.Distinct()
	}
	if len(on) > 0 {
		partition := operators.SetOf(on...)
		within := lo.Filter(keys, func(key operators.SortKey, _ int) bool { return !partition.Has(key.Column) })
		r.Node = keepRanked(r.Node, operators.RowNumber, on, within, 1)
	}
	count := tail.count
	if last := tail.offset + count; tail.withTies && count > 0 && last > 0 {
		r.Node, count = keepRanked(r.Node, "rank", nil, keys, last), operators.NoLimit
	}
	if len(keys) > 0 {
		r.Node = &operators.Sort{Input: r.Node, Keys: keys}
	}
	r = r.Limit(tail.offset, count)
	if len(keys) == 0 && len(on) == 0 {
		return Relation{r.Node, fields}
	}
	return Relation{extend(r.Node).only(columnsOf(fields)), fields}
}

// keepRanked keeps the rows of each partition whose rank is at most last.
func keepRanked(
	node operators.Node, ranking operators.Func, partition []operators.Column, order []operators.SortKey, last int64,
) operators.Node {
	rank := operators.WindowCall{
		Column: operators.NewColumn(string(ranking), operators.BigInt), Func: ranking, Frame: operators.DefaultFrame(),
	}
	node = &operators.Window{Input: node, Partition: partition, Order: order, Calls: []operators.WindowCall{rank}}
	return operators.Where(node, operators.Predicate(operators.LessOrEqual, rank.Column.Ref(), operators.Int(last)))
}
