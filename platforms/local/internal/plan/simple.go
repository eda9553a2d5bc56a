package plan

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/samber/lo"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/local/internal/flow"
	"github.com/wayang/wayang/platforms/local/internal/order"
	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

// SourceOf returns what the go platform reads a table from.
func SourceOf(table *operators.Table) (platforms.Source, error) {
	source, ok := table.Handle.(platforms.Source)
	if !ok || table.Platform != platforms.Go {
		return nil, fmt.Errorf("the table %s is on the platform %s", table.Name, table.Platform)
	}
	return source, nil
}

func (c *compiler) values(n *operators.Values) stream {
	var batches []*vector.Batch
	for _, row := range n.Rows {
		if len(batches) == 0 || batches[len(batches)-1].Full() {
			batches = append(batches, vector.NewBatch(n.Cols))
		}
		batches[len(batches)-1].AppendRow(row)
	}
	run := func(ctx context.Context, push flow.Push) error { return c.env.Batches(ctx, batches, push) }
	return stream{flow: run, columns: n.Cols}
}

func (c *compiler) filter(n *operators.Filter) (stream, error) {
	s, err := c.filtered(n)
	if err != nil {
		return stream{}, err
	}
	s.origins.bound(n.Predicate)
	if scan := scanOf(n.Input, s); scan != nil {
		scan.Filter(n.Predicate, n.Place, c.needed[n])
	} else {
		s.flow = flow.Filter(c.env, s.flow, s.columns, n.Predicate, n.Place)
	}
	return s, nil
}

func (c *compiler) neededItems(n *operators.Project) (columns []operators.Column, exprs []operators.Expr) {
	for _, item := range n.Items {
		if c.needed[n].Has(item.Column) {
			columns, exprs = append(columns, item.Column), append(exprs, item.Expr)
		}
	}
	return columns, exprs
}

func (c *compiler) project(n *operators.Project) (stream, error) {
	c.wantTop(n.Input, c.top[n])
	input, err := c.compile(n.Input)
	if err != nil {
		return stream{}, err
	}
	columns, exprs := c.neededItems(n)
	s := stream{flow.Project(c.env, input.flow, input.columns, exprs, n.Place), columns, origins{}}
	for i, e := range exprs {
		s.origins[columns[i].ID] = input.origins.of(e)
	}
	return s, nil
}

// wantTop notes that one consumer of a node wants only its first rows, if rows is above zero.
func (c *compiler) wantTop(n operators.Node, rows int64) {
	if c.readers[n] == 1 {
		c.top[n] = rows
	}
}

func (c *compiler) limit(n *operators.Limit) (stream, error) {
	if top := c.worthFetching(n); top != nil {
		return c.fetchLate(top)
	}
	if n.Count > 0 && n.Offset <= math.MaxInt64-n.Count {
		c.wantTop(n.Input, n.Offset+n.Count)
	}
	s, err := c.compile(n.Input)
	return stream{flow: flow.Limit(s.flow, n.Offset, n.Count), columns: s.columns}, err
}

func (c *compiler) sort(n *operators.Sort) (stream, error) {
	input, err := c.compile(n.Input)
	if err != nil || len(n.Keys) == 0 {
		return input, err
	}
	shown := c.needed[n].Among(input.columns)
	columns := lo.UniqBy(slices.Concat(shown, c.uses(n).Among(input.columns)),
		func(c operators.Column) operators.ColumnID { return c.ID })
	var keys []order.Key
	for _, key := range n.Keys {
		keys = append(keys, orderKey(key, operators.IndexOf(columns, key.Column.ID)))
	}
	top := order.Top{Rows: c.top[n], Cutoff: c.cutoffFor(n, input)}
	sorted := order.Flow(c.env, c.pick(input, columns), store.Types(columns), len(shown), keys, top)
	return stream{flow: sorted, columns: shown}, nil
}

func orderKey(key operators.SortKey, column int) order.Key {
	return order.Key{Column: column, Descending: key.Descending, NullsFirst: key.NullsFirst}
}

func (c *compiler) union(n *operators.Union) (stream, error) {
	s := stream{columns: n.Cols, origins: origins{}}
	var flows []flow.Flow
	for _, branch := range n.Branches {
		input, err := c.compile(branch.Node)
		if err != nil {
			return stream{}, err
		}
		flows = append(flows, c.pick(input, branch.Cols))
		for i, column := range n.Cols {
			s.origins[column.ID] = append(s.origins[column.ID], input.origins[branch.Cols[i].ID]...)
		}
	}
	s.flow = flow.Concat(flows)
	return s, nil
}

func (c *compiler) unnest(n *operators.Unnest) (stream, error) {
	input, err := c.compile(n.Input)
	if err != nil {
		return stream{}, err
	}
	p := prepare(c.needed[n].Among(input.columns))
	columns := append(slices.Clone(p.columns), n.Element, n.Position)
	series, isSeries := operators.AsCall(n.List, "generate_series")
	if isSeries && n.Element.Type.Kind != operators.KindNumeric {
		bounds := flow.Project(c.env, input.flow, input.columns, append(p.exprs, series...), n.Place)
		return stream{flow.Series(c.env, bounds, store.Types(columns), n.Outer, n.Place), columns, input.origins}, nil
	}
	p.exprs = append(p.exprs, n.List)
	lists := flow.Project(c.env, input.flow, input.columns, p.exprs, n.Place)
	return stream{flow.Unnest(c.env, lists, store.Types(columns), n.Outer), columns, input.origins}, nil
}
