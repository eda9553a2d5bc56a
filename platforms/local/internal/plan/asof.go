package plan

import (
	"context"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/local/internal/flow"
	"github.com/wayang/wayang/platforms/local/internal/join"
)

// asOfJoin holds the right side in order of time, and searches it for each left row.
func (c *compiler) asOfJoin(n *operators.AsOfJoin) (stream, error) {
	candidates := n.Candidates()
	c.needed[candidates] = c.needed[n].Union(c.analysis.Reads(n))
	j, columnOrigins, err := c.hashJoin(candidates, false)
	if err != nil {
		return stream{}, err
	}
	for _, column := range c.analysis.Columns(n.Right).Among(j.Build.Columns) {
		delete(columnOrigins, column.ID) // without some right rows, others would be the nearest
	}
	j.Output, j.Nearest = c.output(n), true
	j.Otherwise = func(right flow.Flow) flow.Flow { return c.expandedAsOf(n, j, right) }
	return stream{j.Flow(), j.Output, columnOrigins}, nil
}

// expandedAsOf sorts both sides together, which needs no side to fit in memory.
func (c *compiler) expandedAsOf(n *operators.AsOfJoin, j *join.Join, right flow.Flow) flow.Flow {
	return func(ctx context.Context, push flow.Push) error {
		lefts := &operators.Placeholder{Cols: j.Probe.Columns}
		rights := &operators.Placeholder{Cols: j.Build.Columns}
		expansion := operators.WithInputs(n, lefts, rights).(operators.Composite).Expand()
		root := operators.Projection{Node: expansion, Cols: j.Output}
		inner := newCompiler(c.env, nil, root)
		inner.bound[lefts], inner.bound[rights] = j.Probe.Flow, right
		defer func() {
			for _, shared := range inner.shared {
				shared.release()
			}
		}()
		rows, err := inner.projection(root)
		if err != nil {
			return err
		}
		return rows(ctx, push)
	}
}
