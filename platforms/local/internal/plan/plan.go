// Package plan turns a stage of the logical graph into flows.
package plan

import (
	"context"
	"fmt"
	"slices"

	"github.com/wayang/wayang/internal/compute/spill"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/local/internal/flow"
	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/local/internal/window"
	"github.com/wayang/wayang/platforms/vector"
)

// Stage returns the flow of some columns of a node in a stage: in order, one batch at a time, without selections.
func Stage(env flow.Env, stage *platforms.Stage, inputs []platforms.Reader, root operators.Projection) (
	flow.Flow, error,
) {
	c := newCompiler(env, stage.Rows, root)
	for i, placeholder := range stage.Inputs {
		c.bound[placeholder] = flow.Input(env, inputs[i])
	}
	rows, err := c.projection(root)
	if err != nil {
		return nil, err
	}
	types := store.Types(root.Cols)
	rows = flow.InOrder(flow.Dense(env, rows, types))
	if !spill.Storable(types...) { // a copy of Go values shares what they refer to
		return rows, nil
	}
	return admitted(env, rows), nil
}

// admitted fails on a row so large that the budget has no room for the copy that its consumer will make.
func admitted(env flow.Env, rows flow.Flow) flow.Flow {
	return func(ctx context.Context, push flow.Push) error {
		return rows(ctx, func(w *flow.Worker, b *vector.Batch, _ []int32) error {
			if b.Len == 1 {
				err := env.Admit("one row of the result", b.RangeSize(0, 1))
				if err != nil {
					return err
				}
			}
			return push(w, b, nil)
		})
	}
}

// compiler compiles one graph: a stage, or the body of a loop.
type compiler struct {
	env       flow.Env
	estimates map[operators.Node]float64
	bound     map[*operators.Placeholder]flow.Flow
	analysis  operators.Analysis
	needed    map[operators.Node]operators.ColumnMask // the columns that consumers use
	readers   map[operators.Node]int
	top       map[operators.Node]int64 // how many of its first rows a limit wants of a node
	shared    map[operators.Node]*held
	roots     []operators.Projection
	members   memberUses                  // once a scan has asked
	rowIDs    map[operators.ColumnID]bool // the columns in which scans give the ids of their rows
	loop      *loop                       // whose body this is, if any
}

// stream is a compiled node.
type stream struct {
	flow    flow.Flow
	columns []operators.Column // what the batches hold: at least the needed columns
	origins origins
}

func newCompiler(env flow.Env, estimates map[operators.Node]float64, roots ...operators.Projection) *compiler {
	c := &compiler{
		env: env, estimates: estimates, roots: roots,
		bound: map[*operators.Placeholder]flow.Flow{}, needed: map[operators.Node]operators.ColumnMask{},
		readers: map[operators.Node]int{}, top: map[operators.Node]int64{}, shared: map[operators.Node]*held{},
		rowIDs: map[operators.ColumnID]bool{},
	}
	nodes := make([]operators.Node, len(roots))
	for i, root := range roots {
		nodes[i] = root.Node
		c.read(root.Node, operators.MaskOf(root.Cols...))
	}
	for _, n := range slices.Backward(operators.PostOrder(nodes...)) {
		uses := c.uses(n)
		for _, input := range n.Inputs() {
			c.read(input, uses)
		}
	}
	return c
}

// read notes one consumer of a node.
func (c *compiler) read(n operators.Node, uses operators.ColumnMask) {
	c.readers[n]++
	c.needed[n] = c.needed[n].Union(uses.Intersection(c.analysis.Columns(n)))
}

// uses returns the columns that a node reads or has to pass on.
func (c *compiler) uses(n operators.Node) operators.ColumnMask {
	if project, ok := n.(*operators.Project); ok {
		_, exprs := c.neededItems(project)
		return c.analysis.ReadBy(exprs...)
	}
	return c.needed[n].Union(c.analysis.Reads(n))
}

// output returns the needed columns of a node.
func (c *compiler) output(n operators.Node) []operators.Column {
	return c.needed[n].Among(n.Columns())
}

// projection returns the flow of exactly the given columns.
func (c *compiler) projection(p operators.Projection) (flow.Flow, error) {
	s, err := c.compile(p.Node)
	if err != nil {
		return nil, err
	}
	return c.pick(s, p.Cols), nil
}

func (c *compiler) pick(s stream, columns []operators.Column) flow.Flow {
	if slices.EqualFunc(s.columns, columns, func(a, b operators.Column) bool { return a.ID == b.ID }) {
		return s.flow
	}
	exprs := make([]operators.Expr, len(columns))
	for i, column := range columns {
		exprs[i] = column.Ref()
	}
	return flow.Project(c.env, s.flow, s.columns, exprs, "")
}

// compile returns a node's stream for one of its consumers.
func (c *compiler) compile(n operators.Node) (stream, error) {
	placeholder, _ := n.(*operators.Placeholder)
	if c.readers[n] <= 1 || placeholder != nil && c.loop != nil { // a loop's placeholders are tables already
		return c.operator(n)
	}
	columns := c.output(n)
	if c.shared[n] == nil {
		s, err := c.operator(n)
		if err != nil {
			return stream{}, err
		}
		c.shared[n] = &held{env: c.env, input: inOrderIfAny(n, c.pick(s, columns)), types: store.Types(columns)}
	}
	c.shared[n].readers++
	return stream{flow: c.shared[n].run, columns: columns}, nil
}

func (c *compiler) operator(n operators.Node) (stream, error) {
	switch n := n.(type) {
	case *operators.Scan:
		return c.scan(n)
	case *operators.Values:
		return c.values(n), nil
	case *operators.Placeholder:
		if c.bound[n] == nil {
			return stream{}, fmt.Errorf("nothing provides the rows of %s", operators.Describe(n))
		}
		return stream{flow: c.bound[n], columns: n.Cols}, nil
	case *operators.Filter:
		return c.filter(n)
	case *operators.Project:
		return c.project(n)
	case *operators.AsOfJoin:
		return c.asOfJoin(n)
	case *operators.Join:
		return c.join(n)
	case *operators.Aggregate:
		if summarized := c.summarized(n); summarized != nil {
			return c.replacement(n, summarized, n.Input)
		}
		if narrowed, below := c.withDecimalKeys(n); narrowed != nil {
			return c.replacement(n, narrowed, below)
		}
		return c.aggregate(n)
	case *operators.GroupingSets:
		return c.groupingSets(n)
	case *operators.Sample:
		return c.replacement(n, n.Expand(), n.Input)
	case *operators.Barrier:
		return c.compile(n.Input)
	case *operators.Sort:
		return c.sort(n)
	case *operators.Limit:
		return c.limit(n)
	case *operators.Union:
		return c.union(n)
	case *operators.Unnest:
		return c.unnest(n)
	case *operators.Window:
		return c.window(n, window.Top{})
	case *operators.Apply:
		return c.apply(n)
	case *operators.Algorithm:
		return c.algorithm(n)
	case *operators.Loop:
		return c.compileLoop(n)
	default:
		return stream{}, fmt.Errorf("the go platform cannot run %s inside a stage", operators.Describe(n))
	}
}

// inOrderIfAny returns the flow of a node's rows in order, if they have one: a sort's or a source's.
func inOrderIfAny(n operators.Node, rows flow.Flow) flow.Flow {
	switch n.(type) {
	case *operators.Join, *operators.Aggregate, *operators.Window:
		return rows
	case *operators.Filter, *operators.Project:
		return inOrderIfAny(n.Inputs()[0], rows)
	default:
		return flow.InOrder(rows)
	}
}

// held computes a node with several consumers for the first, and keeps its rows until the last has had them.
type held struct {
	env           flow.Env
	input         flow.Flow
	types         []operators.Type
	rows          *flow.Spool
	readers, runs int
}

func (h *held) run(ctx context.Context, push flow.Push) (err error) {
	if h.rows == nil {
		if h.rows, err = h.env.Collect(ctx, h.input, h.types, "a result that is used twice"); err != nil {
			return err
		}
	}
	err = h.env.Replay(h.rows)(ctx, push)
	if h.runs++; h.runs == h.readers {
		h.release()
	}
	return err
}

func (h *held) release() {
	if h.rows != nil {
		h.rows.Release()
	}
	h.rows, h.runs = nil, 0
}
