package approximate

import (
	"cmp"
	"errors"
	"slices"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/optimizer/explain"
)

// testShares divides the chance of error among the times at which an answer may be accepted: after the pilot, after the
// round that the pilot plans, and after two more in case that one falls short.
var testShares = []float64{0.1, 0.7, 0.15, 0.05}

// mostPreviewed is how far a query that must run exactly is first read for whoever watches its estimates.
const mostPreviewed = 1.0 / 16

// rounds reads ever more of a sample, until it answers a query or plainly will not.
type rounds struct {
	job     Job
	memory  *Memory
	request *operators.Approximate
	preview func(Answer) error

	*plan
	groups *groups
	done   int     // the blocks that have been read
	count  int     // of the rounds
	test   int     // the position in testShares of the next test
	margin float64 // the widest of the latest estimates
}

func (r *rounds) answer() (operators.Node, error) {
	var err error
	r.plan, err = newPlan(r.job, r.request.Input)
	if err != nil {
		return nil, err
	}
	key := outcomeKey(r.job, r.request, r.design)
	last, known := r.memory.outcomes.Get(key)
	if !known || r.preview != nil {
		last = outcome{blocks: r.pilot()}
	}
	if last.refusal != "" {
		return nil, last.refusal
	}
	r.test = last.test
	rows, err := r.readFrom(last.blocks)
	why, refused := errors.AsType[refusal](err)
	if err == nil || refused {
		r.memory.outcomes.Add(key, outcome{why, r.done, r.test})
	}
	if refused && r.preview != nil && r.done > 0 && why != tooManyGroups {
		return nil, cmp.Or(r.readForPreview(), err)
	}
	return rows, err
}

// readForPreview shows some more estimates of a query that will run exactly.
func (r *rounds) readForPreview() error {
	if err := r.readTo(r.blocksWithin(mostPreviewed)); err != nil {
		return err
	}
	return r.show()
}

// readFrom reads the first blocks, and then as many more as it takes.
func (r *rounds) readFrom(blocks int) (operators.Node, error) {
	r.groups = newGroups(r.aggregate.Keys, r.measures)
	if err := r.checkSize(); err != nil {
		return nil, err
	}
	if err := r.readTo(blocks); err != nil {
		return nil, err
	}
	if err := r.learnOfUnreadRows(); err != nil {
		return nil, err
	}
	for {
		j := r.judge(r.test)
		kept, why := j.accept(r.groups.all)
		if why == "" {
			r.margin = j.widest(kept)
			return j.result(kept, []step{{order: r.order()}}), nil
		}
		if r.test == len(testShares)-1 {
			return nil, why
		}
		blocks, err := r.planRound()
		if err != nil {
			return nil, err
		}
		r.test++
		if err := r.readTo(blocks); err != nil {
			return nil, err
		}
	}
}

// learnOfUnreadRows lists their groups, and measures how much they can add. That takes queries of its own, so it is
// done only if the pilot holds out hope when the unread rows are taken at their best.
func (r *rounds) learnOfUnreadRows() error {
	if err := r.checkHope(); err != nil {
		return err
	}
	possible, err := r.possibleGroups()
	if err != nil {
		return err
	}
	if err := r.groups.open(possible); err != nil {
		return err
	}
	if err := r.checkHope(); err != nil {
		return err
	}
	if err := r.measure(r.job, r.memory, r.summed()); err != nil {
		return err
	}
	return r.boundTotals()
}

// checkHope returns a refusal unless what has been read answers the query, or more could.
func (r *rounds) checkHope() error {
	_, why := r.judge(r.test).accept(r.groups.all)
	if why == "" {
		return nil
	}
	return r.checkProspects()
}

// possibleGroups returns the keys of the groups that the rows outside the whole part could have.
func (r *rounds) possibleGroups() ([][]operators.Value, error) {
	if !r.groups.anySampled() && r.sample.WholeRows > 0 {
		empty, err := r.domain.isEmpty(r.job)
		if empty || err != nil {
			return nil, err
		}
	}
	if len(r.aggregate.Keys) == 0 {
		return [][]operators.Value{nil}, nil
	}
	return r.domain.list(r.job)
}

// readTo reads up to a block. For a preview it goes there in steps that double what has been read.
func (r *rounds) readTo(blocks int) error {
	for r.done < blocks {
		next := blocks
		if r.preview != nil && r.done > 0 {
			if err := r.show(); err != nil {
				return err
			}
			next = min(blocks, max(r.blocksWithin(2*r.sample.Share(r.done)), r.done+1))
		}
		if err := r.readRound(next); err != nil {
			return err
		}
	}
	return nil
}

func (r *rounds) readRound(to int) error {
	rows, replicate, err := r.read(r.done, to)
	if err != nil {
		return err
	}
	keys := r.aggregate.Keys
	totals := &operators.Aggregate{Meta: r.aggregate.Helping(), Input: rows, Keys: append(slices.Clip(keys), replicate)}
	for _, total := range r.totals {
		totals.Calls = append(totals.Calls, total.call)
	}
	// So many rows cannot belong to few enough groups, so none of them is lost without a refusal.
	tooMany := int64(r.groups.most()*(r.sample.Replicates+1) + 1)
	nodes := []operators.Node{&operators.Limit{Input: totals, Count: tooMany}}
	for _, quantity := range r.quantities {
		nodes = append(nodes, quantity.histogramOf(rows, keys, replicate, r.request.Bound.Error))
	}
	results, err := r.job.Run(nodes...)
	if err != nil {
		return err
	}
	r.done, r.count = to, r.count+1
	return r.groups.add(results[0], results[1:])
}

// judge returns the judge for one of the tests.
func (r *rounds) judge(test int) judge {
	intervals := float64(max(r.groups.countOpen(), 1) * r.intervals)
	chance := (1 - r.request.Bound.Confidence) * testShares[test] / intervals
	return judge{
		query: r.query, measures: r.measures, read: r.sample.Share(r.done), tolerance: r.request.Bound.Error,
		precision: precision{share: r.sample.Share(r.done), critical: criticalValue(chance, r.sample.Replicates)},
	}
}

// show gives the preview the estimates so far.
func (r *rounds) show() error {
	j := r.judge(r.test)
	r.margin = j.widest(r.groups.all)
	return r.preview(Answer{j.result(r.groups.all, r.steps), r.report("")})
}

// report describes what has been read. Without a refusal, the rows are estimates.
func (r *rounds) report(why refusal) explain.Sampling {
	bound := r.request.Bound
	report := explain.Sampling{Sampled: why == "", Reason: string(why), Error: bound.Error, Confidence: bound.Confidence}
	if report.Sampled {
		report.Margin = r.margin
	}
	if r.plan != nil {
		report.Kind, report.TableRows = r.sample.Kind.String(), r.tableRows()
	}
	if r.done > 0 {
		report.RowsRead, report.Rounds = r.rowsIn(r.done), r.count
	}
	return report
}
