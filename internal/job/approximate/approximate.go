package approximate

import (
	"errors"
	"slices"

	"github.com/wayang/wayang/internal/job/sample"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/optimizer/explain"
	"github.com/wayang/wayang/platforms/vector"
)

// Job is the job whose query is answered.
type Job interface {
	Samples(*operators.Table) (sample.Offer, error)
	// Version returns a text that changes whenever a table does, if there is one.
	Version(*operators.Table) (version string, ok bool)
	// Rows estimates the rows of a table.
	Rows(*operators.Table) float64
	// Run computes some graphs together, and returns the batches of each.
	Run(...operators.Node) ([][]*vector.Batch, error)
}

// Answer is a query's rows, and how they came about.
type Answer struct {
	Rows   operators.Node
	Report explain.Sampling
}

// A refusal says why a query is answered exactly. It quotes no value, which the user might not be allowed to see.
type refusal string

func (r refusal) Error() string { return string(r) }

// Rewrite returns estimates of a node's rows, or else the graph that computes them exactly. It reads the sample to
// decide. Unless preview is nil, it is given estimates on the way, for which nothing is promised.
//
// After an error the answer is still that of the exact graph.
func Rewrite(job Job, memory *Memory, n *operators.Approximate, preview func(Answer) error) (Answer, error) {
	memory.prepare()
	r := &rounds{job: job, memory: memory, request: n, preview: preview}
	rows, err := r.answer()
	if err == nil {
		return Answer{rows, r.report("")}, nil
	}
	if why, refused := errors.AsType[refusal](err); refused {
		return Answer{n.Input, r.report(why)}, nil
	}
	return Answer{n.Input, r.report("reading the sample failed")}, err
}

// A plan is all that is needed to estimate a query from one design.
type plan struct {
	*query
	*measures
	domain *domain
}

// newPlan returns the plan for the most promising design that has one.
func newPlan(job Job, root operators.Node) (*plan, error) {
	q, err := newQuery(root)
	if err != nil {
		return nil, err
	}
	s, err := newSource(q.aggregate.Input)
	if err != nil {
		return nil, err
	}
	designs, err := s.designs(job, q.aggregate.Keys)
	if err != nil {
		return nil, err
	}
	var first error
	for _, d := range designs {
		p, err := planWith(job, q, d)
		if err == nil {
			return p, nil
		}
		if first == nil {
			first = err
		}
	}
	return nil, first
}

func planWith(job Job, q *query, d *design) (*plan, error) {
	limits := newLimits(d)
	measures, err := newMeasures(limits, q.calls)
	if err != nil {
		return nil, err
	}
	domain, err := newDomain(limits, q.aggregate.Keys)
	if err != nil {
		return nil, err
	}
	// Each round reads the exact tables again, so sampling gains only if they are the lesser part of the work.
	exact := slices.DeleteFunc(scansOf(d.root), func(scan *operators.Scan) bool { return d.samples[scan] != nil })
	if rowsOf(job, exact) > float64(d.tableRows())/3 {
		return nil, refusal("too much of the query's input is in tables that cannot be sampled with the rest")
	}
	return &plan{q, measures, domain}, nil
}

func rowsOf(job Job, scans []*operators.Scan) (rows float64) {
	for _, scan := range scans {
		rows += job.Rows(scan.Table)
	}
	return rows
}

// collect returns the rows of each of some graphs.
func collect(job Job, nodes ...operators.Node) ([][][]operators.Value, error) {
	if len(nodes) == 0 {
		return nil, nil
	}
	results, err := job.Run(nodes...)
	rows := make([][][]operators.Value, len(results))
	for i, batches := range results {
		for _, batch := range batches {
			for row := range batch.Len {
				rows[i] = append(rows[i], batch.Row(row))
			}
		}
	}
	return rows, err
}
