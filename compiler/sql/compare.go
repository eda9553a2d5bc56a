package sql

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/operators"
)

// rowEntries returns the entries of (a, b) or ROW(a, b). Anything else is a row of one.
func rowEntries(e *syntax.Expr) []*syntax.Expr {
	if e.Kind == syntax.Row && len(e.Args) > 0 {
		return e.Args
	}
	return []*syntax.Expr{e}
}

func (s *scope) row(e *syntax.Expr) []operators.Expr { return s.exprs(rowEntries(e)) }

// connect joins terms with AND or OR.
func (s *scope) connect(at int, connective operators.Func, terms []operators.Expr) operators.Expr {
	if len(terms) == 1 {
		return terms[0]
	}
	return s.apply(at, connective, terms...)
}

// isNull binds IS NULL and IS NOT NULL, each of which a row must satisfy in all of its entries.
func (s *scope) isNull(e *syntax.Expr) operators.Expr {
	return s.connect(e.At, operators.And, lo.Map(s.row(e.Args[0]), func(entry operators.Expr, _ int) operators.Expr {
		test := s.apply(e.At, operators.IsNull, settled(entry))
		if e.Not {
			return s.apply(e.At, operators.Not, test)
		}
		return test
	}))
}

func isComparison(f operators.Func) bool {
	return opposites[f] != "" || f == operators.NotDistinct || f == operators.Like || f == operators.ILike
}

func (s *scope) comparison(e *syntax.Expr, f operators.Func) operators.Expr {
	left, right := e.Args[0], e.Args[1]
	switch {
	case len(e.Args) == 3:
		return s.apply(e.At, f, s.expr(left), s.escaped(right, e.Args[2]))
	case right.Kind == syntax.Subquery && len(rowEntries(left)) > 1:
		row := s.row(left)
		r := s.query(right.Query)
		compared := s.compareRows(e.At, f, row, refs(r))
		return &operators.Subquery{Kind: operators.ScalarSubquery, Plan: r.Node, Value: compared}
	default:
		return s.compareWritten(e.At, f, rowEntries(left), rowEntries(right))
	}
}

// compareWritten is [scope.compareRows] for rows that are written out. An order needs each entry twice, and a subquery
// can be had twice only by binding it twice.
func (s *scope) compareWritten(at int, f operators.Func, left, right []*syntax.Expr) operators.Expr {
	a, b := s.exprs(left), s.exprs(right)
	if len(a) == 1 {
		return s.compareRows(at, f, a, b)
	}
	entries := slices.Concat(a, b)
	ordered := f != operators.Equal && f != operators.NotEqual && opposites[f] != ""
	if !ordered || len(a) != len(b) || len(a) > syntax.MaxNesting ||
		lo.EveryBy(entries, repeatable) || slices.ContainsFunc(entries, operators.Volatile) {
		return s.compareRows(at, f, a, b)
	}
	last := len(a) - 1
	rest := s.compare(at, f, a[last], b[last])
	for i := last - 1; i >= 0; i-- {
		rest = s.decidedBy(at, f, a[i], b[i], s.compare(at, operators.Equal, s.expr(left[i]), s.expr(right[i])), rest)
	}
	return rest
}

// decidedBy returns the order of two rows that start with a and b, given whether those tie and the order of the rest.
func (s *scope) decidedBy(at int, f operators.Func, a, b, tied, rest operators.Expr) operators.Expr {
	strictly := operators.Func(strings.TrimSuffix(string(f), "="))
	return s.apply(at, operators.Or, s.compare(at, strictly, a, b), s.apply(at, operators.And, tied, rest))
}

func refs(r Relation) []operators.Expr {
	return lo.Map(r.visible(), func(f Field, _ int) operators.Expr { return f.Column.Ref() })
}

// compareRows compares entry by entry. For an order, the first pair that differs decides.
func (s *scope) compareRows(at int, f operators.Func, left, right []operators.Expr) operators.Expr {
	switch {
	case len(left) != len(right):
		return s.errorf(at, "cannot compare rows of different lengths: %d and %d", len(left), len(right))
	case len(left) == 1:
		return s.compare(at, f, s.arrayBeside(at, left[0], right[0]), s.arrayBeside(at, right[0], left[0]))
	case f == operators.Equal, f == operators.NotDistinct, f == operators.NotEqual:
		terms := lo.ZipBy2(left, right, func(a, b operators.Expr) operators.Expr { return s.compare(at, f, a, b) })
		if f == operators.NotEqual {
			return s.connect(at, operators.Or, terms)
		}
		return s.connect(at, operators.And, terms)
	case f == operators.Like, f == operators.ILike, len(left) > syntax.MaxNesting:
		return s.errorf(at, "these rows cannot be compared with %s", strings.ToUpper(string(f)))
	case !repeatable(left[0]) || !repeatable(right[0]):
		return s.unsupported(at, "a subquery or a random value in an ordered comparison of rows")
	default:
		s.spend(at, size(left[0])+size(right[0]))
		tied, rest := s.compare(at, operators.Equal, left[0], right[0]), s.compareRows(at, f, left[1:], right[1:])
		return s.decidedBy(at, f, left[0], right[0], tied, rest)
	}
}

// repeatable reports whether a bound expression may appear twice.
func repeatable(e operators.Expr) bool { return !operators.Volatile(e) && !operators.HasSubquery(e) }

func size(e operators.Expr) int { return 1 + lo.SumBy(e.Operands(), size) }

var opposites = map[operators.Func]operators.Func{
	operators.Equal: operators.NotEqual, operators.NotEqual: operators.Equal,
	operators.Less: operators.GreaterOrEqual, operators.GreaterOrEqual: operators.Less,
	operators.Greater: operators.LessOrEqual, operators.LessOrEqual: operators.Greater,
}

func (s *scope) scalarSubquery(e *syntax.Expr) operators.Expr {
	r := s.query(e.Query)
	columns := refs(r)
	if len(columns) != 1 {
		return s.errorf(e.At, "a subquery that stands for a value must have one column, not %d", len(columns))
	}
	return s.noted(&operators.Subquery{Kind: operators.ScalarSubquery, Plan: r.Node, Value: columns[0]}, r.Fields[0].note)
}
