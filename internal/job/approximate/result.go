package approximate

import (
	"math"
	"slices"

	"github.com/wayang/wayang/operators"
)

// result returns the graph that applies some steps to the estimates of some groups, and gives the query's columns.
func (j judge) result(groups []*group, steps []step) operators.Node {
	estimates := &operators.Values{}
	typed := &operators.Project{Input: estimates}
	add := func(stored, wanted operators.Type) operators.Expr {
		column := operators.NewColumn("estimate", stored)
		item := operators.Item{Column: column, Expr: column.Ref()}
		if !stored.Equal(wanted) {
			item = operators.NewItem("estimate", &operators.Cast{Arg: column.Ref(), To: wanted})
		}
		estimates.Cols, typed.Items = append(estimates.Cols, column), append(typed.Items, item)
		return item.Column.Ref()
	}
	columns, margins := definitions{}, make([]operators.Expr, len(j.margins))
	for _, key := range j.aggregate.Keys {
		columns[key.ID] = add(key.Type, key.Type)
	}
	for _, call := range j.calls {
		columns[call.Column.ID] = add(operators.Double, call.Column.Type)
	}
	for i := range margins {
		margins[i] = add(operators.Double, operators.Double)
	}
	for _, g := range groups {
		if g.found {
			estimates.Rows = append(estimates.Rows, j.rowOf(g))
		}
	}

	restate := func(e operators.Expr) operators.Expr {
		return operators.Substitute(j.replaceMargins(e, margins), columns)
	}
	var rows operators.Node = typed
	for _, step := range steps {
		rows = step.over(rows, restate)
	}
	return operators.MapExpressions(&operators.Project{Input: rows, Items: j.items}, restate)
}

// rowOf returns a group's keys, and then a float for each call and for each margin.
func (j judge) rowOf(g *group) []operators.Value {
	row := slices.Clone(g.keys)
	for _, call := range j.calls {
		x := j.evaluate(call.Column.Ref(), g)
		row = append(row, x.ifKnown(x.estimate))
	}
	for _, e := range j.margins {
		x := j.evaluate(e, g)
		row = append(row, x.ifKnown(x.margin()))
	}
	return row
}

// ifKnown returns a number about x, or NULL if x may be NULL.
func (x interval) ifKnown(number float64) operators.Value {
	if x.null != no {
		return nil
	}
	return number
}

// widest returns the largest margin of what is shown of some groups, as a fraction of its estimate, and at most 1.
func (j judge) widest(groups []*group) (fraction float64) {
	for _, g := range groups {
		for _, e := range j.bounded {
			x := j.evaluate(e, g)
			if x.margin() > 0 {
				fraction = max(fraction, x.margin()/math.Abs(x.estimate))
			}
		}
	}
	if math.IsNaN(fraction) {
		return 1
	}
	return min(fraction, 1)
}

// replaceMargins replaces the margin of each of q.margins in e.
func (q *query) replaceMargins(e operators.Expr, margins []operators.Expr) operators.Expr {
	return operators.Rewrite(e, func(e operators.Expr) operators.Expr {
		args, isMargin := operators.AsCall(e, operators.Margin)
		if !isMargin {
			return e
		}
		at := slices.IndexFunc(q.margins, func(of operators.Expr) bool { return operators.Same(of, args[0]) })
		if at < 0 {
			return e
		}
		return margins[at]
	})
}

func (s step) over(rows operators.Node, change func(operators.Expr) operators.Expr) operators.Node {
	switch {
	case s.condition != nil:
		return operators.Where(rows, change(s.condition))
	case s.limit != nil:
		return operators.WithInputs(s.limit, rows)
	case len(s.order) == 0:
		return rows
	}
	items, keys := make([]operators.Item, len(s.order)), make([]operators.SortKey, len(s.order))
	for i, key := range s.order {
		items[i], keys[i] = operators.NewItem(key.Column.Name, change(key.expr)), key.SortKey
		keys[i].Column = items[i].Column
	}
	return &operators.Sort{Input: operators.Extend(rows, items...), Keys: keys}
}
