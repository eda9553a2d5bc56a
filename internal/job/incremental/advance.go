package incremental

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/wayang/wayang/internal/job/state"
	"github.com/wayang/wayang/operators"
)

// Advance finds each load's next position, and returns the job's roots over the rows that lead there.
func (l *Loads) Advance(ctx context.Context) ([]operators.Node, error) {
	if err := l.chooseStarts(); err != nil {
		return nil, err
	}
	for _, o := range l.outputs {
		if err := l.checkColumns(o); err != nil {
			return nil, err
		}
	}
	increments := map[*load][]increment{}
	for _, load := range l.loads {
		var err error
		increments[load], err = load.advance(ctx)
		if err != nil {
			return nil, load.wrap(err)
		}
	}
	// Outputs that start at the same positions share their steps.
	rewriters := map[string]*rewriter{}
	roots := make([]operators.Node, len(l.outputs))
	for i, o := range l.outputs {
		chosen := make([]int, len(l.loads))
		for _, r := range o.readers {
			chosen[slices.Index(l.loads, r.load)] = r.rows
		}
		key := fmt.Sprint(chosen)
		if rewriters[key] == nil {
			rewriters[key] = l.newRewriter(increments, chosen)
		}
		roots[i] = rewriters[key].node(o.root)
	}
	return roots, nil
}

// advance settles the next position, and returns an increment for each position that some reader starts from.
func (l *load) advance(ctx context.Context) ([]increment, error) {
	var starts []progress
	var lastRun int64
	readers := slices.SortedStableFunc(slices.Values(l.readers), byRun)
	for _, r := range readers {
		var start progress
		if r.from != nil {
			start = r.from.Progress
		}
		r.rows = slices.IndexFunc(starts, start.Equal)
		if r.rows < 0 {
			r.rows, starts = len(starts), append(starts, start)
		}
		lastRun = max(lastRun, runOf(r.own))
	}
	next, increments, err := l.source.advance(ctx, starts)
	if err != nil {
		return nil, err
	}
	l.next = state.Position{
		Run: lastRun + 1, Time: time.Now().UTC().Truncate(time.Second), Source: l.source.describe(),
		Named: l.step != nil && l.step.Named, Progress: next,
	}
	// A run that finds nothing new leaves its outputs alone.
	if newest := readers[len(readers)-1].from; newest != nil && l.name != guardName && newest.Equal(next) {
		l.next.Run, l.next.Time = newest.Run, newest.Time
	}
	for _, r := range readers {
		repeats := increments[r.rows].repeats
		if repeats != nil && r.write != nil && r.write.Target.Mode == operators.Append {
			return nil, fmt.Errorf("%w, so appending to %s could double rows; start again with --full-refresh, "+
				"or write with mode: upsert", repeats, r.write.Target)
		}
	}
	return increments, nil
}

// rewriter replaces some nodes of a graph, and copies only the nodes above those.
type rewriter struct {
	done map[operators.Node]operators.Node
}

// newRewriter returns the rewriter that gives each load the chosen one of its increments. In a full refresh, a job
// also finds the outputs that it replaces empty, as on its first run.
func (l *Loads) newRewriter(increments map[*load][]increment, chosen []int) *rewriter {
	r := &rewriter{done: map[operators.Node]operators.Node{}}
	for i, load := range l.loads {
		for _, n := range load.nodes {
			r.done[n] = load.replace(n, increments[load][chosen[i]])
			load.tables = append(load.tables, tablesUnder(r.done[n])...)
		}
	}
	for _, o := range l.outputs {
		for _, n := range o.nodes {
			scan, ok := n.(*operators.Scan)
			if ok && l.isCleared(scan.Table) {
				r.done[n] = &operators.Values{Cols: scan.Cols}
			}
		}
	}
	return r
}

func (l *Loads) isCleared(table *operators.Table) bool {
	return slices.ContainsFunc(l.outputs, func(o *output) bool { return o.cleared && l.job.Reads(table, o.write.Target) })
}

// replace returns what takes the place of one of the load's nodes.
func (l *load) replace(n operators.Node, increment increment) operators.Node {
	if scan, ok := n.(*operators.Scan); ok {
		return skipOffsets(scan, increment.offsets)
	}
	project := *n.(*operators.Project)
	columns := map[operators.ColumnID]operators.Expr{}
	for i, column := range project.Input.Columns() {
		columns[column.ID] = increment.rows.Cols[i].Ref()
	}
	project.Input = increment.rows.Node
	return operators.MapExpressions(&project, func(e operators.Expr) operators.Expr {
		return operators.Substitute(e, columns)
	})
}

func (r *rewriter) node(n operators.Node) operators.Node {
	if r.done[n] != nil {
		return r.done[n]
	}
	r.done[n] = n
	if slices.ContainsFunc(operators.Children(n), func(child operators.Node) bool { return r.node(child) != child }) {
		r.done[n] = operators.MapChildren(n, r.node)
	}
	return r.done[n]
}

func tablesUnder(root operators.Node) (tables []*operators.Table) {
	for _, n := range operators.Walk(operators.Children, root) {
		if scan, ok := n.(*operators.Scan); ok {
			tables = append(tables, scan.Table)
		}
	}
	return tables
}

// Clears reports whether a full refresh replaces all of a target's rows.
func (l *Loads) Clears(target *operators.Target) bool {
	o := l.outputOf(target)
	return o != nil && o.cleared
}

// Feeds reports whether an incremental step feeds a target.
func (l *Loads) Feeds(target *operators.Target) bool {
	o := l.outputOf(target)
	return o != nil && slices.ContainsFunc(o.readers, func(r *reader) bool { return r.load.step != nil })
}

func (l *Loads) outputOf(target *operators.Target) *output {
	if l == nil {
		return nil
	}
	for _, o := range l.outputs {
		if o.write != nil && o.write.Target == target {
			return o
		}
	}
	return nil
}
