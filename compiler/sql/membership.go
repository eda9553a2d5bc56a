package sql

import (
	"slices"

	"github.com/samber/lo"

	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/operators"
)

// membership binds IN, without its NOT.
func (s *scope) membership(e *syntax.Expr) operators.Expr {
	left, list := e.Args[0], e.Args[1:]
	switch {
	case e.Query != nil:
		row := s.steady(left, true)
		return s.overRows(e.At, operators.Equal, row, s.query(e.Query), false)
	case len(rowEntries(left)) > 1:
		return s.compareEach(e.At, operators.Equal, left, list, false)
	default:
		return s.inList(e.At, rowEntries(left)[0], s.row(left)[0], s.exprs(list))
	}
}

// inList types x IN (list) as PostgreSQL does. The entries that read no column, if there are several, convert to the
// type that they and x have in common. Each other entry is compared with x on its own. The two ways differ for floats:
// 0.1::real IN (0.1, 1.1) compares REALs and is true, while 0.1::real = 0.1 compares DOUBLEs and is false.
func (s *scope) inList(at int, written *syntax.Expr, x operators.Expr, list []operators.Expr) operators.Expr {
	all := append([]operators.Expr{x}, list...)
	if len(list) == 1 || comparesAlike(all) {
		return s.apply(at, operators.In, all...)
	}
	constants, others := lo.FilterReject(list, func(e operators.Expr, _ int) bool { return !s.readsOwnRow(e) })
	if operators.Volatile(x) {
		constants, others = list, nil
	}
	var terms []operators.Expr
	unified, err := operators.Unify(append([]operators.Expr{x}, constants...)...)
	switch {
	case len(constants) < 2, err != nil && s.isUntyped(x):
		others = list
	case err == nil && unified[0].Type().Kind == operators.KindReal:
		terms = append(terms, s.apply(at, operators.In, append([]operators.Expr{x}, unified[1:]...)...))
	default:
		terms = append(terms, s.apply(at, operators.In, append([]operators.Expr{x}, constants...)...))
	}
	for _, entry := range others {
		if len(terms) > 0 {
			x = s.expr(written)
		}
		terms = append(terms, s.apply(at, operators.Equal, x, entry))
	}
	return s.connect(at, operators.Or, terms)
}

// comparesAlike reports whether comparing the values in pairs is sure to give what comparing them in one type does.
func comparesAlike(values []operators.Expr) bool {
	isExact := func(e operators.Expr) bool {
		return e.Type().Kind == operators.KindNull || e.Type().IsNumeric() && !e.Type().IsFloat()
	}
	hasFirstType := func(e operators.Expr) bool {
		return e.Type().Kind == operators.KindNull || e.Type().Equal(values[0].Type())
	}
	return lo.EveryBy(values, isExact) || lo.EveryBy(values, hasFirstType)
}

// readsOwnRow reports whether e reads a column of this query, as opposed to one of an enclosing query.
func (s *scope) readsOwnRow(e operators.Expr) bool {
	_, isLiteral := e.(*operators.Literal)
	return !isLiteral && s.owns(s.analysis.ReadBy(e))
}

// compareEach compares left with each entry of a list that is written out.
func (s *scope) compareEach(at int, f operators.Func, left *syntax.Expr, list []*syntax.Expr, all bool) operators.Expr {
	rows := lo.Map(list, func(entry *syntax.Expr, _ int) []operators.Expr { return s.row(entry) })
	return s.compareWithRows(at, f, left, rows, all)
}

func (s *scope) compareWithRows(
	at int, f operators.Func, left *syntax.Expr, rows [][]operators.Expr, all bool,
) operators.Expr {
	terms := lo.Map(rows, func(row []operators.Expr, _ int) operators.Expr {
		return s.compareRows(at, f, s.steady(left, len(rows) > 1), row)
	})
	if all {
		return s.connect(at, operators.And, terms)
	}
	return s.connect(at, operators.Or, terms)
}

// quantified binds x f ANY (source), or ALL, where the source is a subquery or an array.
func (s *scope) quantified(e *syntax.Expr) operators.Expr {
	f, left, source := operators.Func(e.Text), e.Args[0], e.Args[1]
	if !isComparison(f) || f == operators.NotDistinct {
		return s.unsupported(e.At, "ANY or ALL with the operator "+e.Text)
	}
	// The caller negates the whole, and NOT LIKE ALL is NOT (LIKE ANY).
	all := (e.Kind == syntax.All) != e.Not
	switch {
	case source.Kind == syntax.Subquery:
		row := s.steady(left, true)
		return s.overRows(e.At, f, row, s.query(source.Query), all)
	case source.Kind == syntax.Array && len(source.Args) > 0:
		return s.overElements(e.At, f, left, source.Args, all)
	default:
		return s.overArray(e.At, f, left, source, all)
	}
}

// overElements compares left with the elements of ARRAY[…], which have one type before they are compared.
func (s *scope) overElements(at int, f operators.Func, left *syntax.Expr, list []*syntax.Expr, all bool) operators.Expr {
	if len(rowEntries(left)) > 1 {
		return s.compareEach(at, f, left, list, all)
	}
	elements := s.exprs(list)
	if !comparesAlike(elements) {
		var err error
		if elements, err = operators.Unify(elements...); !s.check(at, err) {
			return null()
		}
	}
	return s.compareWithRows(at, f, left, slices.Collect(slices.Chunk(elements, 1)), all)
}

func (s *scope) overArray(at int, f operators.Func, left, source *syntax.Expr, all bool) operators.Expr {
	list := s.expr(source)
	if s.inference.nameOf(list) != "" {
		list = s.coerce(at, list, operators.List(settled(s.expr(left)).Type()), "an array")
	}
	if written, ok := quotedText(list); ok {
		return s.overText(at, f, left, s.arrayElements(source.At, written), all)
	}
	switch {
	case list.Type().Kind != operators.KindList:
		return s.errorf(source.At, "ANY and ALL need a subquery or an array, not %s", list.Type())
	case f == operators.Equal && !all:
		return s.apply(at, "array_contains", list, s.expr(left))
	case f == operators.NotEqual && all:
		return s.apply(at, operators.Not, s.apply(at, "array_contains", list, s.expr(left)))
	}
	element := operators.NewColumn("element", list.Type().Element())
	node, _, _ := s.zip(oneRow().Node, []unnest{{at: at, list: list, element: element}}, false)
	known := operators.When{
		Condition: s.apply(at, operators.Not, s.apply(at, operators.IsNull, s.expr(source))),
		Then:      s.overRows(at, f, s.steady(left, true), NewRelation(node, []operators.Column{element}), all),
	}
	return &operators.Case{Whens: []operators.When{known}, Else: operators.NullOf(operators.Boolean)}
}

// overText compares left with the elements of quoted text such as '{1,2}', which take left's type.
func (s *scope) overText(at int, f operators.Func, left *syntax.Expr, elements []operators.Expr, all bool) operators.Expr {
	switch {
	case len(elements) == 0:
		// The operand stays in the expression, because it may be an aggregate or have to be grouped.
		isNull := s.apply(at, operators.IsNull, settled(s.expr(left)))
		if all {
			return s.apply(at, operators.Or, operators.Bool(true), isNull)
		}
		return s.apply(at, operators.And, operators.Bool(false), isNull)
	case f == operators.Equal && !all:
		return s.apply(at, operators.In, append([]operators.Expr{s.expr(left)}, elements...)...)
	case f == operators.NotEqual && all:
		return s.apply(at, operators.Not, s.overText(at, operators.Equal, left, elements, false))
	default:
		return s.compareWithRows(at, f, left, slices.Collect(slices.Chunk(elements, 1)), all)
	}
}

// overRows compares a row with those of r. It holds for all of them if its opposite holds for none.
func (s *scope) overRows(at int, f operators.Func, row []operators.Expr, r Relation, all bool) operators.Expr {
	subquery := &operators.Subquery{Kind: operators.AnySubquery, Plan: r.Node}
	if !all {
		subquery.Value = s.compareRows(at, f, row, refs(r))
		return subquery
	}
	if opposite, ok := opposites[f]; ok {
		subquery.Value = s.compareRows(at, opposite, row, refs(r))
	} else {
		subquery.Value = s.apply(at, operators.Not, s.compareRows(at, f, row, refs(r)))
	}
	return s.apply(at, operators.Not, subquery)
}
