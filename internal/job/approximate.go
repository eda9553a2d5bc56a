package job

import (
	"context"
	"errors"
	"slices"

	"github.com/wayang/wayang/compiler/build"
	"github.com/wayang/wayang/internal/base/redact"
	"github.com/wayang/wayang/internal/job/approximate"
	"github.com/wayang/wayang/internal/job/catalog"
	"github.com/wayang/wayang/internal/job/executor"
	"github.com/wayang/wayang/internal/job/sample"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/optimizer"
	"github.com/wayang/wayang/optimizer/explain"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

// Preview is a job's result as estimated from the part of a sample that has been read so far.
type Preview struct {
	Fields   []operators.Field
	Batches  []*vector.Batch
	Sampling explain.Sampling
}

// withErrorBound applies the bound of the settings to each result and write that has an aggregate, and no bound of its
// own. A check always sees exact rows, and a client that browses the catalog gets no notice.
func (c *Compilation) withErrorBound(roots []operators.Node) []operators.Node {
	if c.env.ErrorBound == (operators.ErrorBound{}) {
		return roots
	}
	bounded := func(input operators.Node, columns []operators.Column) (operators.Node, []operators.Column) {
		nodes := operators.Walk(operators.Children, input)
		isExempt := slices.ContainsFunc(nodes, isApproximate) || slices.ContainsFunc(nodes, readsCatalog)
		if isExempt || !slices.ContainsFunc(nodes, hasAggregates) {
			return input, columns
		}
		n := operators.NewApproximate(input, columns, c.env.ErrorBound)
		return n, n.Columns()
	}
	roots = slices.Clone(roots)
	for i, root := range roots {
		switch root := root.(type) {
		case *operators.Output:
			output := *root
			if build.AssertionOf(root) == nil {
				output.Input, output.Cols = bounded(root.Input, root.Cols)
				roots[i] = &output
			}
		case *operators.Write:
			write := *root
			write.Input, write.Cols = bounded(root.Input, root.Cols)
			roots[i] = &write
		}
	}
	return roots
}

func isApproximate(n operators.Node) bool {
	_, is := n.(*operators.Approximate)
	return is
}

func readsCatalog(n operators.Node) bool {
	scan, isScan := n.(*operators.Scan)
	if !isScan {
		return false
	}
	_, is := scan.Table.Handle.(*catalog.SystemTable)
	return is
}

func hasAggregates(n operators.Node) bool {
	switch n := n.(type) {
	case *operators.Aggregate:
		return slices.ContainsFunc(n.Calls, func(call operators.AggregateCall) bool { return call.Asked })
	case *operators.GroupingSets:
		return true
	default:
		return false
	}
}

// replaceBounds returns the roots with each outermost [operators.Approximate] replaced.
func replaceBounds(roots []operators.Node, replace func(*operators.Approximate) operators.Node) []operators.Node {
	done := map[operators.Node]operators.Node{}
	var change func(operators.Node) operators.Node
	change = func(n operators.Node) operators.Node {
		if done[n] != nil {
			return done[n]
		}
		if bounded, ok := n.(*operators.Approximate); ok {
			done[n] = replace(bounded)
		} else {
			done[n] = operators.MapChildren(n, change)
		}
		return done[n]
	}
	changed := make([]operators.Node, len(roots))
	for i, root := range roots {
		changed[i] = change(root)
	}
	return changed
}

// withoutBounds returns the graph that computes a node exactly.
func withoutBounds(n operators.Node) operators.Node {
	return replaceBounds([]operators.Node{n}, func(n *operators.Approximate) operators.Node {
		return withoutBounds(n.Input)
	})[0]
}

// approximate replaces each part of a graph that has an error bound, with estimates or with its exact form. It reads
// samples to decide, even for a job that is only explained. A bound holds against exact values, so one that is inside
// another has no effect.
func (c *Compilation) approximate(roots []operators.Node) (_ []operators.Node, reports []explain.Sampling, err error) {
	if !slices.ContainsFunc(operators.Walk(operators.Children, roots...), isApproximate) {
		return roots, nil, nil
	}
	// Which rows a key puts in a group depends on the time zone.
	roots, err = c.inTimeZone(roots)
	if err != nil {
		return nil, nil, err
	}
	changed := replaceBounds(roots, func(n *operators.Approximate) operators.Node {
		if err != nil {
			return n
		}
		var answer approximate.Answer
		answer, err = c.answer(&operators.Approximate{Input: withoutBounds(n.Input), Bound: n.Bound}, roots)
		reports = append(reports, answer.Report)
		return answer.Rows
	})
	return changed, reports, err
}

func (c *Compilation) answer(n *operators.Approximate, roots []operators.Node) (approximate.Answer, error) {
	exact := approximate.Answer{Rows: n.Input, Report: explain.Sampling{Error: n.Bound.Error, Confidence: n.Bound.Confidence}}
	if err := n.Bound.Check(); err != nil {
		return exact, err
	}
	switch {
	case c.sealed.Load(): // a margin, and even the choice to sample, would tell of rows that a view hides
		exact.Report.Reason = "the query reads a view of tables that are not granted"
		return exact, nil
	case c.loads != nil:
		exact.Report.Reason = "the job is an incremental load"
		return exact, nil
	}
	c.snapshots.Close(c.ctx) // those of an earlier attempt hold connections that the rounds may need
	host := &sampleHost{Compilation: c, rows: map[*operators.Table]float64{}}
	answer, err := approximate.Rewrite(host, &c.env.estimates, n, host.previewOf(roots))
	if c.ctx.Err() != nil {
		return answer, context.Cause(c.ctx)
	}
	_, contradictsFile := errors.AsType[*platforms.WrongGuessError](err)
	if contradictsFile || errors.Is(err, platforms.ErrWrongGuess) { // the job starts again with the right types
		return answer, err
	}
	if err != nil {
		// The exact query decides whether the job fails: a round may meet a value that no real row combines.
		answer.Report.Reason += " (" + redact.Text(err.Error()) + ")"
		return answer, nil
	}
	if answer.Report.Sampled {
		answer.Report.Plan, err = host.last.describe()
	}
	return answer, err
}

// announceSampling tells the caller which answers are estimates. The notices of a sealed run hold nothing to withhold.
func (p *planned) announceSampling() {
	for _, sampling := range p.sampling {
		switch {
		case p.env.Notice != nil:
			p.env.Notice(sampling)
		case p.env.Warn != nil:
			p.env.Warn(sampling.String())
		}
	}
}

// sampleHost implements [approximate.Job].
type sampleHost struct {
	*Compilation
	rows map[*operators.Table]float64
	last *planned
}

func (h *sampleHost) Samples(table *operators.Table) (sample.Offer, error) { return h.samplesOf(table) }

func (h *sampleHost) Version(table *operators.Table) (string, bool) { return h.versionOf(table) }

func (h *sampleHost) Rows(table *operators.Table) float64 {
	rows, known := h.rows[table]
	if known {
		return rows
	}
	output := &operators.Output{Input: &operators.Scan{Table: table}, Handle: platforms.SinkFunc(nil)}
	plan, err := optimizer.Optimize(h.ctx, []operators.Node{output}, optimizer.Options{Platforms: h.engines()})
	if err == nil { // otherwise the query itself reports it
		rows = plan.Stages[0].Estimate.Mid
	}
	h.rows[table] = rows
	return rows
}

func (h *sampleHost) Run(nodes ...operators.Node) ([][]*vector.Batch, error) {
	results, p, err := h.gather(nodes...)
	h.last = p
	return results, err
}

// gather runs some graphs ahead of the job, under its rules of placement and residency.
func (h *sampleHost) gather(nodes ...operators.Node) ([][]*vector.Batch, *planned, error) {
	results, roots := make([][]*vector.Batch, len(nodes)), make([]operators.Node, len(nodes))
	for i, n := range nodes {
		keep := platforms.SinkFunc(func(batch *vector.Batch) error {
			results[i] = append(results[i], batch.Clone())
			return nil
		})
		roots[i] = &operators.Output{Input: n, Cols: n.Columns(), Handle: keep}
	}
	resident, err := h.residents()
	if err != nil {
		return nil, nil, err
	}
	options := h.env.Planning
	options.Platforms, options.Resident, options.NoCheckpoints = h.shownEngines(), resident, true
	plan, err := h.planOrReuse(roots, options)
	if err != nil {
		return nil, nil, err
	}
	p := &planned{Compilation: h.Compilation, plan: plan, execution: executor.New(plan, h.env.Memory, h.env.SpillDir)}
	if err := p.admit(); err != nil {
		return nil, nil, err
	}
	return results, p, p.execution.Run(h.ctx)
}

// previewOf returns what shows estimates to the caller, or nil. They are shown only for a job whose one result follows
// from them alone.
func (h *sampleHost) previewOf(roots []operators.Node) func(approximate.Answer) error {
	output, isOutput := roots[0].(*operators.Output)
	if h.env.Preview == nil || len(roots) > 1 || !isOutput || h.purpose == toPlan || h.hasExplain {
		return nil
	}
	for n := output.Input; !isApproximate(n); n = n.Inputs()[0] {
		if len(operators.Children(n)) != 1 || operators.BehaviorOf(n).SideEffects {
			return nil
		}
	}
	return func(answer approximate.Answer) error {
		shown := []operators.Node{operators.Renumber(output.Input, output.Cols)}
		shown = replaceBounds(shown, func(*operators.Approximate) operators.Node { return answer.Rows })
		results, _, err := h.gather(shown...)
		if err == nil { // a rough estimate may be one that cannot be divided by, and then the next is shown
			h.env.Preview(Preview{operators.FieldsOf(output.Cols), results[0], answer.Report})
		}
		return context.Cause(h.ctx)
	}
}
