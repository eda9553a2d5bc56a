package sql

import (
	"cmp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/operators"
)

// pivotColumn is one value of each axis of a PIVOT.
type pivotColumn struct {
	names []string
	tests []operators.Expr
}

// pivot binds PIVOT as a grouping whose aggregates are filtered:
//
//	sales PIVOT (sum(n) FOR year IN (2025, 2026))
//	SELECT city, sum(n) FILTER (WHERE year = 2025) AS "2025", sum(n) FILTER (…) AS "2026" FROM sales GROUP BY city
func (s *scope) pivot(p *syntax.Pivot, input Relation) Relation {
	s = s.newBlock(input, "PIVOT", aggregates)
	s.block.place = s.place(p.At)
	items := p.Aggregates
	if items == nil {
		items = []syntax.Item{{Expr: &syntax.Expr{
			Kind: syntax.Call, At: p.At, Text: "count", Args: []*syntax.Expr{{Kind: syntax.Star}},
		}}}
	}
	var values []output
	for _, column := range s.pivotColumns(p, input) {
		s.block.pivotFilter = operators.AllOf(column.tests...)
		for _, item := range items {
			name := strings.Join(column.names, "_")
			if len(items) > 1 || item.Alias != "" {
				name += "_" + cmp.Or(item.Alias, label(item.Expr))
			}
			value := output{Field: Field{Name: name}, aliased: true, src: s.src, syntax: item.Expr}
			s.bindOutput(&value)
			if value.needs == 0 {
				s.errorf(item.Expr.Start(), "each value of a PIVOT must call an aggregate function")
				return oneRow()
			}
			values = append(values, value)
		}
	}
	keys := s.pivotKeys(p, input)
	set := make([]int, len(keys))
	for i := range keys {
		set[i] = s.groupByOutput(&keys[i])
	}
	s.setGroupingSets([][]int{lo.Uniq(set)})
	return s.finish(append(keys, values...), nil).As("")
}

// pivotColumns returns every combination of the values of the axes.
func (s *scope) pivotColumns(p *syntax.Pivot, input Relation) []pivotColumn {
	in, columns := s.in("PIVOT's FOR and IN", 0), []pivotColumn{{}}
	for _, axis := range p.Axes {
		values := in.axisValues(axis, input)
		if len(columns)*len(values)*max(len(p.Aggregates), 1) > maxColumns {
			s.errorf(p.At, "a PIVOT has at most %d columns", maxColumns)
			return nil
		}
		var combined []pivotColumn
		for _, column := range columns {
			for _, value := range values {
				test := in.compareRows(value.at, operators.NotDistinct, in.steady(axis.Expr, true), value.row)
				if !s.spend(value.at, len(column.names)) {
					return nil
				}
				names, tests := append(slices.Clip(column.names), value.name), append(slices.Clip(column.tests), test)
				combined = append(combined, pivotColumn{names, tests})
			}
		}
		columns = combined
	}
	return columns
}

// axisValue is a value that gets a column of its own.
type axisValue struct {
	at   int
	name string
	row  []operators.Expr
}

func (s *scope) axisValues(axis syntax.PivotAxis, input Relation) []axisValue {
	if axis.Values == nil {
		return s.foundValues(axis.Expr, input)
	}
	values := make([]axisValue, len(axis.Values))
	for i, item := range axis.Values {
		name, row := s.pivotValue(item)
		values[i] = axisValue{item.Expr.At, name, row}
	}
	return values
}

// foundValues runs a query for the values that an axis takes, apart from NULL, and returns them in their order.
func (s *scope) foundValues(axis *syntax.Expr, input Relation) []axisValue {
	const advice = "list them, as in year IN (2025, 2026)"
	at := axis.Start()
	if s.Rows == nil || axis.Kind == syntax.Row {
		s.errorf(at, "a PIVOT that finds its own columns is %w; %s", ErrUnsupported, advice)
		return nil
	}
	key := operators.NewItem("value", settled(s.expr(axis)))
	if s.err != nil {
		return nil
	}
	isPresent := s.apply(at, operators.Not, s.apply(at, operators.IsNull, key.Column.Ref()))
	present := operators.Where(operators.Extend(input.Node, key), isPresent)
	distinct := &operators.Aggregate{Input: present, Keys: []operators.Column{key.Column}}
	sorted := &operators.Sort{Input: distinct, Keys: []operators.SortKey{{Column: key.Column}}}
	rows, err := s.Rows(s.ctx, NewRelation(&operators.Limit{Input: sorted, Count: maxColumns + 1}, distinct.Keys))
	if err != nil {
		s.errorf(at, "finding the columns of this PIVOT: %w; or %s", err, advice)
		return nil
	}
	values := make([]axisValue, len(rows))
	for i, row := range rows {
		value := &operators.Literal{Of: key.Column.Type, Value: row[0]}
		values[i] = axisValue{at, operators.FormatValue(value.Of, value.Value), []operators.Expr{value}}
	}
	return values
}

// pivotValue binds an entry of PIVOT's IN, and names its column. A bare name there stands for text.
func (s *scope) pivotValue(item syntax.Item) (name string, row []operators.Expr) {
	var names []string
	for _, e := range rowEntries(item.Expr) {
		if e.Kind == syntax.Name && len(e.Name) == 1 {
			e = &syntax.Expr{Kind: syntax.String, At: e.At, Text: e.Name[0].Name}
		}
		value, ok := fold(s.expr(e))
		if !ok {
			s.errorf(e.Start(), "each value in a PIVOT's IN must be a literal")
			return "", nil
		}
		names, row = append(names, operators.FormatValue(value.Of, value.Value)), append(row, value)
	}
	return cmp.Or(item.Alias, strings.Join(names, "_")), row
}

// pivotKeys returns the keys of a PIVOT whose aggregates are bound.
func (s *scope) pivotKeys(p *syntax.Pivot, input Relation) []output {
	if p.GroupBy != nil {
		return s.outputs(lo.Map(p.GroupBy, func(e *syntax.Expr, _ int) syntax.Item { return syntax.Item{Expr: e} }))
	}
	var exprs []operators.Expr
	for _, a := range s.block.aggregates {
		exprs = append(append(append(exprs, a.Filter), a.Args...), sortExprs(a.order)...)
	}
	read := s.analysis.ReadBy(lo.Compact(exprs)...)
	return outputsOf(slices.DeleteFunc(input.visible(), func(f Field) bool { return read.Has(f.Column) }))
}

// unpivotGroup is the columns that become one row of an UNPIVOT.
type unpivotGroup struct {
	name    string
	columns []operators.Expr
}

// unpivot binds UNPIVOT as the unnesting of arrays, which reads the input once:
//
//	sales UNPIVOT (n FOR month IN (jan, feb))
//	SELECT city, month, n FROM sales, unnest(ARRAY['jan', 'feb'], ARRAY[jan, feb]) u (month, n) WHERE n IS NOT NULL
func (s *scope) unpivot(u *syntax.Unpivot, input Relation) Relation {
	s = s.newBlock(input, "UNPIVOT", 0)
	groups := s.unpivotGroups(u)
	if s.err != nil {
		return oneRow()
	}
	var lists []unnest
	var read []operators.Expr
	for i, name := range u.Values {
		values := lo.Map(groups, func(g unpivotGroup, _ int) operators.Expr { return g.columns[i] })
		list, err := operators.NewCall("array", values...)
		if err != nil {
			s.errorf(u.At, "the columns that UNPIVOT puts into %q have no common type; CAST them first", name)
			return oneRow()
		}
		lists = append(lists, unnest{at: u.At, list: list, element: operators.NewColumn(name, list.Type().Element())})
		read = append(read, list)
	}
	node, values, position := s.zip(input.Node, lists, false)
	if !u.IncludeNulls {
		isNull := lo.Map(values, func(e operators.Expr, _ int) operators.Expr { return s.apply(u.At, operators.IsNull, e) })
		node = operators.Where(node, s.apply(u.At, operators.Not, s.connect(u.At, operators.Or, isNull)))
	}
	names := lo.Map(groups, func(g unpivotGroup, _ int) operators.Expr { return text(g.name) })
	name := s.apply(u.At, "subscript", s.apply(u.At, "array", names...), position.Ref())
	x, unpivoted := extend(node), s.analysis.ReadBy(read...)
	fields := slices.DeleteFunc(input.visible(), func(f Field) bool { return unpivoted.Has(f.Column) })
	fields = append(fields, Field{Name: u.Name, Column: x.add(u.Name, name)})
	for i, value := range values {
		fields = append(fields, Field{Name: u.Values[i], Column: x.localColumn(u.Values[i], value)})
	}
	return Relation{x.only(columnsOf(fields)), fields}.As("")
}

func (s *scope) unpivotGroups(u *syntax.Unpivot) []unpivotGroup {
	var groups []unpivotGroup
	for _, item := range u.Columns {
		entries := []syntax.Item{item}
		if item.Expr.Kind != syntax.Star {
			entries = lo.Map(rowEntries(item.Expr), func(e *syntax.Expr, _ int) syntax.Item { return syntax.Item{Expr: e} })
		}
		outputs := s.bindOutputs(s.outputs(entries))
		if item.Expr.Kind != syntax.Star && len(outputs) != len(u.Values) || len(outputs)%len(u.Values) != 0 {
			s.errorf(item.Expr.Start(), "each entry of this UNPIVOT needs %d columns", len(u.Values))
		}
		for chunk := range slices.Chunk(outputs, len(u.Values)) {
			names := lo.Map(chunk, func(o output, _ int) string { return o.Name })
			columns := lo.Map(chunk, func(o output, _ int) operators.Expr { return o.expr })
			groups = append(groups, unpivotGroup{cmp.Or(item.Alias, strings.Join(names, "_")), columns})
		}
	}
	return groups
}
