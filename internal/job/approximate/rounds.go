package approximate

import (
	"errors"
	"slices"
	"sort"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/optimizer/explain"
)

// testShares divides the chance of error among the times at which an answer may be accepted: after the pilot, after the
// round that the pilot plans, and after two more in case that one falls short.
var testShares = []float64{0.1, 0.7, 0.15, 0.05}

const (
	// The pilot is large enough to plan by, and so small that a query which then runs exactly has lost little.
	pilotRows, leastPilot, mostPilot = 8000, 0.0025, 0.02
	// A plan to read more than costlyShare is first checked against a second pilot.
	costlyShare, secondPilot = 0.2, 0.03
	// Past mostPlanned the exact query is about as quick. Once that much has been spent, going on is cheaper still.
	mostPlanned, mostRead = 0.5, 0.9
	// caution widens the margins that a plan expects, since the variances that it has are estimates too.
	caution = 1.12
	// mostPreviewed is how far a query that must run exactly is first read for whoever watches its estimates.
	mostPreviewed = 1.0 / 16
)

// rounds reads ever more of a sample, until it answers a query or plainly will not.
type rounds struct {
	job     Job
	memory  *Memory
	request *operators.Approximate
	preview func(Answer) error

	*plan
	groups   *groups
	possible int     // the open groups
	done     int     // the blocks that have been read
	count    int     // of the rounds
	test     int     // the position in testShares of the next test
	margin   float64 // the widest of the latest estimates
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
	if refused && r.preview != nil && r.done > 0 {
		err = errors.Join(r.readTo(r.blocksWithin(mostPreviewed)), r.show())
		if err == nil {
			return nil, why
		}
	}
	return rows, err
}

// blocksWithin returns how many blocks have at most a share of the units.
func (r *rounds) blocksWithin(share float64) int {
	return sort.Search(r.blocks(), func(i int) bool { return r.sample.Share(i+1) > share })
}

func (r *rounds) pilot() int {
	share := min(max(pilotRows/float64(r.sample.Rows), leastPilot), mostPilot)
	return max(r.blocksWithin(share), 1)
}

// readFrom reads the first blocks, and then as many more as it takes.
func (r *rounds) readFrom(blocks int) (operators.Node, error) {
	if r.blocksWithin(mostRead) < blocks {
		return nil, refusal("the table is too small for a sample to save time")
	}
	if err := r.listGroups(); err != nil {
		return nil, err
	}
	for {
		if err := r.readTo(blocks); err != nil {
			return nil, err
		}
		if err := r.settleLimits(); err != nil {
			return nil, err
		}
		j := r.judge(r.done, r.test)
		kept, why := j.accept(r.groups.all)
		if why == "" {
			r.margin = j.widest(kept)
			return j.result(kept, []step{{order: r.order()}}), nil
		}
		if r.test == len(testShares)-1 {
			return nil, why
		}
		var err error
		blocks, err = r.planRound()
		if err != nil {
			return nil, err
		}
		r.test++
	}
}

// listGroups makes a group for each that the rows outside the whole part could have.
func (r *rounds) listGroups() error {
	const mostTallies = 100_000 // each has a float for every replicate
	keys := r.aggregate.Keys
	r.groups = &groups{keys: keys, totals: len(r.totals), histograms: len(r.quantities), byKey: map[string]*group{}}
	possible := [][]operators.Value{nil}
	if len(keys) == 0 {
		r.groups.of(nil).found = true
	} else {
		var err error
		possible, err = r.domain.list(r.job)
		if err != nil {
			return err
		}
	}
	if len(possible) > mostGroups || len(possible)*len(r.totals) > mostTallies {
		return tooManyGroups
	}
	for _, keys := range possible {
		r.groups.of(keys).open = true
	}
	r.possible = len(possible)
	return nil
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
	totals := &operators.Aggregate{Input: rows, Keys: append(slices.Clip(keys), replicate)}
	for _, total := range r.totals {
		totals.Calls = append(totals.Calls, total.call)
	}
	nodes := []operators.Node{totals}
	for _, quantity := range r.quantities {
		nodes = append(nodes, quantity.histogramOf(rows, keys, replicate, r.request.Bound.Error))
	}
	results, err := r.job.Run(nodes...)
	if err != nil {
		return err
	}
	for _, batch := range results[0] {
		r.groups.addTotals(batch, r.sample.Replicates)
	}
	for i, batches := range results[1:] {
		for _, batch := range batches {
			r.groups.addBuckets(batch, i)
		}
	}
	r.done, r.count = to, r.count+1
	if slices.ContainsFunc(r.groups.all, func(g *group) bool { return g.sampled && !g.open }) {
		return refusal("the sample has a group that its lists of values lack")
	}
	return nil
}

// settleLimits finds out what was put off because it takes queries of its own, if the sample now makes it matter.
func (r *rounds) settleLimits() error {
	if !r.groups.anySampled() && r.sample.WholeRows > 0 {
		empty, err := r.domain.isEmpty(r.job)
		if err != nil {
			return err
		}
		if empty {
			r.closeGroups()
		}
	}
	if !r.assumed {
		return nil
	}
	if _, why := r.judge(r.done, r.test).accept(r.groups.all); why != "" {
		if _, err := r.blocksNeeded(); err != nil {
			return err
		}
	}
	if err := r.measure(r.job, r.memory, r.summed()); err != nil {
		return err
	}
	return r.boundTotals()
}

// closeGroups notes that the whole part has all of the query's rows.
func (r *rounds) closeGroups() {
	r.groups.all = slices.DeleteFunc(r.groups.all, func(g *group) bool { return !g.found })
	for _, g := range r.groups.all {
		g.open = false
	}
}

// judge returns the judge for one of the tests, as it would be with some blocks read.
func (r *rounds) judge(blocks, test int) judge {
	intervals := float64(max(r.possible, 1) * r.intervals)
	chance := (1 - r.request.Bound.Confidence) * testShares[test] / intervals
	return judge{
		query: r.query, measures: r.measures, read: r.sample.Share(r.done), tolerance: r.request.Bound.Error,
		precision: precision{share: min(r.sample.Share(blocks), 1), critical: criticalValue(chance, r.sample.Replicates)},
	}
}

// planRound returns the block up to which to read for the next test.
func (r *rounds) planRound() (int, error) {
	blocks, err := r.blocksNeeded()
	second := r.blocksWithin(secondPilot)
	if err != nil || r.sample.Share(blocks) <= costlyShare || r.done >= second || r.sample.Share(r.done) > mostPilot*0.75 {
		return blocks, err
	}
	if err := r.readTo(second); err != nil {
		return 0, err
	}
	return r.blocksNeeded()
}

// blocksNeeded predicts the fewest blocks with which the next test would pass.
func (r *rounds) blocksNeeded() (int, error) {
	most := r.blocksWithin(mostPlanned)
	if r.sample.Share(r.done) > costlyShare {
		most = r.blocksWithin(mostRead)
	}
	j := r.judge(r.done, min(r.test+1, len(testShares)-1))
	refusalAt := func(j judge, blocks int) refusal {
		j.share = r.sample.Share(blocks)
		_, why := j.accept(r.groups.all)
		return why
	}
	why := refusalAt(j, max(most, r.done))
	if why == "" && most <= r.done {
		why = tooWide
	}
	if why != "" {
		return 0, r.explain(why, j, most)
	}
	j.critical *= caution
	return r.done + 1 + sort.Search(most-r.done-1, func(i int) bool { return refusalAt(j, r.done+1+i) == "" }), nil
}

// explain returns the cause behind a judge's refusal of all of the blocks that are worth reading.
func (r *rounds) explain(why refusal, j judge, most int) refusal {
	passes := func(j judge) bool {
		_, why := j.accept(r.groups.all)
		return why == ""
	}
	if why == tooWide && !r.groups.anySampled() {
		return "the filters leave too few rows"
	}
	j.share = mostPlanned
	if most == r.blocks() && r.sample.Share(most) < mostPlanned && passes(j) {
		return "the scramble holds too small a share of the table for this bound"
	}
	j.ignoresReach = true
	if why == tooWide && passes(j) {
		return heavyTail
	}
	return why
}

// show gives the preview the estimates so far.
func (r *rounds) show() error {
	j := r.judge(r.done, r.test)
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
