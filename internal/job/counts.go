package job

import (
	"errors"
	"slices"
	"time"

	"github.com/wayang/wayang/compiler/yaml"
	"github.com/wayang/wayang/internal/job/merge"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/optimizer"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

// A dataset that is not written has no rows of its own to count: the optimizer merges it into its readers, and may move
// their filters below it. To count them for a report, the job needs one more output, which it gets if that is cheap.

// rowCount is the sink for the number of a dataset's rows.
type rowCount struct {
	platforms.Sink
	dataset string
	rows    *int64 // nil until it is known
}

// countRoots returns an output for each dataset that the roots read and do not write as it is.
func (c *Compilation) countRoots(roots []operators.Node) []operators.Node {
	if !c.counting {
		return nil
	}
	readers := map[operators.Node]int{}
	for _, n := range operators.Walk(operators.Children, roots...) {
		for _, child := range operators.Children(n) {
			readers[child]++
		}
	}
	var counts []operators.Node
	for _, dataset := range c.datasets {
		node := dataset.Rows.Node
		if readers[node] == 0 || c.writtenTo[dataset.Name] != "" {
			continue
		}
		for readers[node] == 1 && c.keepsEveryRow(node) {
			node = node.Inputs()[0]
		}
		count := &rowCount{dataset: dataset.Name}
		count.Sink = platforms.SinkFunc(func(batch *vector.Batch) error {
			count.rows = new(batch.Columns[0].Value(0).(int64))
			return nil
		})
		total := &operators.Aggregate{Input: node, Calls: []operators.AggregateCall{operators.CountRows()}}
		counts = append(counts, &operators.Output{Input: total, Cols: total.Columns(), Handle: count})
	}
	return counts
}

// wholeWrite returns a write that stages exactly the dataset's rows, or nil.
func wholeWrite(dataset yaml.Dataset) *operators.Write {
	for _, root := range dataset.Roots {
		write, ok := root.(*operators.Write)
		if ok && write.Input == dataset.Rows.Node && !merge.Needed(write.Target) {
			return write
		}
	}
	return nil
}

func (c *Compilation) keepsEveryRow(n operators.Node) bool {
	switch n := n.(type) {
	case *operators.Project:
		return c.increments.Of(n.Input) == nil // which is to be replaced with the new rows
	case *operators.Sort, *operators.Window:
		return true
	default:
		return false
	}
}

func isCount(root operators.Node) bool {
	output, ok := root.(*operators.Output)
	if !ok {
		return false
	}
	_, counts := output.Handle.(*rowCount)
	return counts
}

// planWithCounts plans the roots, with those of the counts among them that together add little to the cost.
func (c *Compilation) planWithCounts(roots []operators.Node, options optimizer.Options) (*optimizer.Plan, error) {
	const share, allowance, mostTriedAlone = 0.1, 20 * time.Millisecond, 16
	counts := slices.DeleteFunc(slices.Clone(roots), func(root operators.Node) bool { return !isCount(root) })
	roots = slices.DeleteFunc(slices.Clone(roots), isCount)
	best, err := c.planOrReuse(roots, options)
	if err != nil || len(counts) == 0 {
		return best, err
	}
	budget := best.Cost * (1 + share)
	if objectiveOf(options.Model) == "time" {
		budget += float64(allowance)
	}
	add := func(counts ...operators.Node) bool {
		more := slices.Concat(roots, counts)
		plan, err := optimizer.Optimize(c.ctx, more, options)
		if err != nil || plan.Cost > budget {
			return false
		}
		roots, best, c.counted = more, plan, true
		return true
	}
	if !add(counts...) && len(counts) > 1 {
		for _, count := range counts[:min(len(counts), mostTriedAlone)] {
			add(count)
		}
	}
	return best, nil
}

// stopCounting reports whether an attempt may have failed only because it counted: it then computed rows that a filter
// would have kept from an expression. The next attempt does without, so that a report never makes a job fail.
func (r *run) stopCounting(err error) bool {
	if !r.counted || !errors.As(err, new(platforms.Condition)) {
		return false
	}
	r.counting, r.counted = false, false
	return true
}
