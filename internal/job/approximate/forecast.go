package approximate

import (
	"sort"

	"github.com/wayang/wayang/internal/job/sample"
)

const (
	// The pilot is large enough to plan by, and so small that a query which then runs exactly has lost little.
	pilotRows, leastPilot, mostPilot = 8000, 0.0025, 0.02
	// A plan to read more than costlyShare, or a narrow refusal, is first checked against a second pilot.
	costlyShare = 0.2
	// Past mostPlanned the exact query is about as quick. Once much has been spent, going on is cheaper still.
	mostPlanned, mostRead = 0.5, 0.9

	// A forecast rests on variances that are estimates too. So it widens the margins that it expects when it plans a
	// round, and narrows them when it would give up on the word of the first pilot.
	caution, hope = 1.12, 0.7
)

// blocksWithin returns how many blocks have at most a share of the units.
func (r *rounds) blocksWithin(share float64) int {
	return sort.Search(r.blocks(), func(i int) bool { return r.sample.Share(i+1) > share })
}

func (r *rounds) pilot() int {
	share := min(max(pilotRows/float64(r.sample.Rows), leastPilot), mostPilot)
	blocks := max(r.blocksWithin(share), 1)
	for blocks < r.blocks() && r.sample.Share(blocks) == 0 {
		blocks++
	}
	return blocks
}

// checkSize refuses a sample that is not worth a pilot.
func (r *rounds) checkSize() error {
	if r.worthReading() < r.pilot() {
		return refusal("the table is too small for a sample to save time")
	}
	if r.sample.Kind != sample.Stored {
		return nil
	}
	// A unit's reach is seldom less than twice the mean, and no margin is less than critical² reaches.
	const usualReach = 2
	critical := r.forecast(1).critical
	pages := float64(r.sample.Rows) / float64(max(r.sample.UnitRows, 1))
	if mostPlanned*pages*r.request.Bound.Error < usualReach*critical*critical {
		return refusal("the table has no scramble, and too few blocks of its own for this bound")
	}
	return nil
}

func (r *rounds) secondPilot() int {
	const leastShare, leastGrowth = 0.03, 4
	return r.blocksWithin(max(leastShare, leastGrowth*r.sample.Share(r.pilot())))
}

func (r *rounds) canPilotAgain() bool {
	second := r.secondPilot()
	return r.done < second && second < r.worthReading()
}

// worthReading returns the most blocks to plan for.
func (r *rounds) worthReading() int {
	// A counted share is a little off the one that it was drawn with.
	const play = 1.03
	if r.sample.Share(r.done) > costlyShare {
		return r.blocksWithin(mostRead)
	}
	return r.blocksWithin(mostPlanned * play)
}

// forecast returns the judge of the next test, with its margins scaled.
func (r *rounds) forecast(scale float64) judge {
	j := r.judge(min(r.test+1, len(testShares)-1))
	j.critical *= scale
	return j
}

// refusalAt returns what a judge would object to with a share of the units read.
func (r *rounds) refusalAt(j judge, share float64) refusal {
	j.share = share
	_, why := j.accept(r.groups.all)
	return why
}

// checkProspects returns a refusal if all of the blocks that are worth reading would not answer the query.
func (r *rounds) checkProspects() error {
	most, scale := r.worthReading(), 1.0
	switch {
	case r.canPilotAgain():
		scale = hope
	case most == r.blocks(): // a round that fell short could not be followed by another
		scale = (1 + caution) / 2
	}
	j, share := r.forecast(scale), r.sample.Share(max(most, r.done))
	why := r.refusalAt(j, share)
	switch {
	case why == "" && most > r.done:
		return nil
	case why == tooWide && !r.groups.anySampled():
		return refusal("the filters leave too few rows")
	case most == r.blocks() && share < mostPlanned/caution && r.refusalAt(j, mostPlanned) == "":
		return refusal("the scramble holds too small a share of the table for this bound")
	case why == "":
		return tooWide
	}
	j.ignoresReach = true
	if why == tooWide && r.refusalAt(j, costlyShare) == "" {
		return heavyTail
	}
	return why
}

// planRound returns the block up to which to read for the next test.
func (r *rounds) planRound() (int, error) {
	for {
		if err := r.checkProspects(); err != nil {
			return 0, err
		}
		j, least := r.forecast(caution), r.done+1
		blocks := least + sort.Search(r.worthReading()-least, func(i int) bool {
			return r.refusalAt(j, r.sample.Share(least+i)) == ""
		})
		isSure := r.sample.Share(blocks) <= costlyShare && blocks < r.worthReading()
		if isSure || !r.canPilotAgain() {
			return blocks, nil
		}
		if err := r.readTo(r.secondPilot()); err != nil {
			return 0, err
		}
	}
}
