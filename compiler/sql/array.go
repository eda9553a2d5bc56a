package sql

import (
	"slices"

	"github.com/samber/lo"

	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/operators"
)

func (s *scope) array(e *syntax.Expr) operators.Expr {
	if len(e.Args) == 0 {
		return s.errorf(e.At, "an empty array needs a type, as in ARRAY[]::integer[]")
	}
	if e.Args[0].Kind == syntax.Row {
		return s.apply(e.At, "array", s.structs(e.Args)...)
	}
	return s.apply(e.At, "array", s.exprs(e.Args)...)
}

// arrayQuery binds ARRAY(query) as a subquery that aggregates the query's rows in their order.
func (s *scope) arrayQuery(e *syntax.Expr) operators.Expr {
	r := s.query(e.Query)
	columns := refs(r)
	if len(columns) != 1 {
		return s.errorf(e.At, "the query of ARRAY must have one column, not %d", len(columns))
	}
	call, err := operators.NewAggregateCall("array_agg", columns[0])
	if !s.check(e.At, err) {
		return null()
	}
	input, order := withOrder(r.Node)
	call.Order, call.Asked = order, true
	empty := &operators.Literal{Of: call.Column.Type, Value: []operators.Value{}}
	return &operators.Subquery{
		Kind:  operators.ScalarSubquery,
		Plan:  &operators.Aggregate{Input: input, Calls: []operators.AggregateCall{call}},
		Value: s.apply(e.At, operators.Coalesce, call.Column.Ref(), empty),
	}
}

// withOrder returns the order that a sort or an unnest gives n's rows, and n with the columns of that order.
func withOrder(n operators.Node) (operators.Node, []operators.SortKey) {
	rebuilt, order := passingOrder(n)
	if rebuilt != n && !lo.EveryBy(operators.Expressions(n), repeatable) {
		return n, nil // it may be part of a CTE, whose other readers must see the same values
	}
	return rebuilt, order
}

func passingOrder(n operators.Node) (operators.Node, []operators.SortKey) {
	switch n := n.(type) {
	case *operators.Sort:
		return n, n.Keys
	case *operators.Unnest:
		input, order := withOrder(n.Input)
		return operators.WithInputs(n, input), append(slices.Clip(order), operators.SortKey{Column: n.Position})
	case *operators.Filter, *operators.Limit:
		input, order := withOrder(n.Inputs()[0])
		return operators.WithInputs(n, input), order
	case *operators.Project:
		input, order := withOrder(n.Input)
		project := &operators.Project{Meta: n.Meta, Input: input, Items: slices.Clip(n.Items)}
		own := operators.SetOf(n.Columns()...)
		for _, key := range order {
			if !own.Has(key.Column) {
				project.Items = append(project.Items, operators.Item{Column: key.Column, Expr: key.Column.Ref()})
			}
		}
		if input == n.Input && len(project.Items) == len(n.Items) {
			return n, order
		}
		return project, order
	default:
		return n, nil
	}
}

// quotedText returns the text of a literal or a parameter that takes its type from its context.
func quotedText(e operators.Expr) (string, bool) {
	value, ok := constantText(e)
	return value, ok && e.(*operators.Literal).Untyped
}

// arrayElements reads quoted text such as '{1,2,NULL}' as quoted elements, whose type is still open.
func (s *scope) arrayElements(at int, written string) []operators.Expr {
	texts, err := operators.SplitArray(written)
	if !s.check(at, err) || !s.spend(at, len(texts)) {
		return nil
	}
	elements := make([]operators.Expr, len(texts))
	for i, text := range texts {
		elements[i] = null()
		if text != nil {
			elements[i] = &operators.Literal{Of: operators.Text, Value: *text, Untyped: true}
		}
	}
	return elements
}

// arrayOf converts quoted text to an array.
func (s *scope) arrayOf(at int, written string, element operators.Type) operators.Expr {
	elements := s.arrayElements(at, written)
	values := make([]operators.Value, len(elements))
	for i, e := range elements {
		literal, ok := s.convert(at, e, element, false).(*operators.Literal)
		if !ok {
			return s.unsupported(at, "quoted text for an array of "+element.String())
		}
		values[i] = literal.Value
	}
	return &operators.Literal{Of: operators.List(element), Value: values}
}
