// Package join is the hash join. One input, the build side, is held and indexed; the other probes it. Either may be
// the side whose rows an outer, semi, anti or mark join keeps. A join without keys is the same with one bucket.
//
// The rest of the condition is the residual. Where many rows share a key, a second index may serve its inequalities
// (ranges.go) or an OR of equalities (disjunction.go).
package join

import (
	"context"

	"github.com/wayang/wayang/internal/compute/spill"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/local/internal/flow"
	"github.com/wayang/wayang/platforms/local/internal/keys"
	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

const holder = "a join"

// Keep says which rows of one side a join gives on their own, apart from any pairs.
type Keep uint8

// The rows that a side keeps.
const (
	None Keep = iota
	Matched
	Unmatched
	Marked // all, each with whether it has a match
)

func (k Keep) wantsUnmatched() bool { return k == Unmatched || k == Marked }

// Side is one input of a join.
type Side struct {
	Flow    flow.Flow
	Columns []operators.Column
	Keys    []int // positions in Columns
	Keep    Keep
}

// Join describes a join, and holds its build side while it runs.
type Join struct {
	Env          flow.Env
	Build, Probe Side
	Keys         []keys.Key
	Residual     operators.Expr // what a pair must pass besides equal keys; may be nil
	Place        string
	Pairs        bool               // whether the pairs are output
	Output       []operators.Column // one that neither side has is the mark
	Sieves       []*flow.Sieve      // for each key, nil or where to leave the build side's values
	Limits       []Limit            // the inequalities that bound scans
	Lasting      bool               // whether the build side is kept from run to run, until Release

	// Nearest is for a residual that is one inequality between columns. A probe row then pairs with only the nearest of
	// its matches. Such a join cannot be done in pieces: if the build side does not fit, Otherwise gets its rows.
	Nearest   bool
	Otherwise func(build flow.Flow) flow.Flow

	whole   bool // whether the build side is known to fit
	table   *store.Table
	index   *keys.Index
	texts   *texts
	matches float64 // see [keys.Index.MeanMatches]

	plan     *residualPlan // nil if no index can serve the residual
	operands *store.Table  // what the plan computes from each row of table
	narrowed residualIndex // nil unless the plan was followed

	spilled *flow.Partitions // the build side, if it does not fit
	sieved  store.Account
}

// Flow returns the join's rows.
func (j *Join) Flow() flow.Flow {
	j.plan = j.planResidual()
	probers := flow.NewLocal(j.Env, j.newProber)
	return func(ctx context.Context, push flow.Push) error {
		if !j.Lasting {
			defer j.Release()
		}
		if err := j.build(ctx); err != nil {
			return err
		}
		if j.spilled != nil && j.Nearest {
			return j.Otherwise(replay(j.Env, j.spilled))(ctx, push)
		}
		if j.spilled != nil {
			return j.joinSpilled(ctx, push)
		}
		if j.table.Len() == 0 && !j.Probe.Keep.wantsUnmatched() {
			return nil
		}
		err := j.probeAll(ctx, probers, push)
		if err != nil || j.Build.Keep == None {
			return err
		}
		return j.pushBuildSide(ctx, probers, push)
	}
}

func (j *Join) probeAll(ctx context.Context, probers *flow.Local[prober], push flow.Push) error {
	for _, p := range probers.Made() {
		p.run = run{found: p.found[:0]}
	}
	defer func() {
		for _, p := range probers.Made() {
			if p.postponed != nil {
				p.postponed.Release()
			}
		}
	}()
	mayPostpone := j.Env.Workers > 1 && j.matches >= manyMatches && spill.Storable(store.Types(j.Probe.Columns)...)
	err := j.Probe.Flow(ctx, func(w *flow.Worker, b *vector.Batch, rows []int32) error {
		p, err := probers.Get(w)
		if err != nil {
			return err
		}
		if mayPostpone {
			return p.probeOrPostpone(w, b, rows, push)
		}
		return p.probe(w, b, rows, push)
	})
	if err != nil {
		return err
	}
	return j.probePostponed(ctx, probers, push)
}

// Release drops the build side.
func (j *Join) Release() {
	if j.index != nil {
		j.index.Release()
		j.table.Release()
		j.texts.account.Release()
	}
	if j.spilled != nil {
		j.spilled.Release()
		j.sieved.Release()
	}
	if j.operands != nil {
		j.operands.Release()
	}
	if j.narrowed != nil {
		j.narrowed.release()
	}
	j.table, j.index, j.spilled, j.operands, j.narrowed = nil, nil, nil, nil, nil
	for _, sieve := range j.Sieves {
		if sieve != nil {
			sieve.Keys = nil
		}
	}
}

func (j *Join) build(ctx context.Context) (err error) {
	if j.index != nil || j.spilled != nil {
		return nil
	}
	if err := j.hold(ctx); err != nil {
		return err
	}
	if err := j.setLimits(ctx); err != nil {
		return err
	}
	if j.spilled != nil {
		return j.siftSpilled(ctx)
	}
	j.texts = &texts{columns: make([]textColumn, len(j.Build.Columns)), account: j.Env.Account(holder)}
	if j.index, err = keys.NewIndex(j.Env.Crew(ctx), j.table, j.Build.Keys, j.Keys, j.Env.Account(holder)); err != nil {
		return err
	}
	for i, sieve := range j.Sieves {
		if sieve != nil {
			sieve.Keys = j.index.Filters[i]
		}
	}
	j.matches = j.index.MeanMatches()
	return j.indexResidual(ctx)
}

// pushBuildSide gives the rows that the build side keeps, once every prober has noted its matches.
func (j *Join) pushBuildSide(ctx context.Context, probers *flow.Local[prober], push flow.Push) error {
	found := make(vector.Bitmap, (j.table.Len()+63)/64)
	for _, p := range probers.Made() {
		for i, word := range p.found {
			found[i] |= word
		}
	}
	segments := j.table.Segments()
	return j.Env.Each(ctx, len(segments), func(w *flow.Worker, i int) error {
		p, err := probers.Get(w)
		if err != nil {
			return err
		}
		b := segments[i]
		return p.pushKept(w, fromBuild, b, store.All(b.Len), bitsFrom(found, j.table.Start(i), b.Len), push)
	})
}

// bitsFrom returns a bitmap that starts with n bits of another, from the given one on.
func bitsFrom(all vector.Bitmap, first, n int) vector.Bitmap {
	if first%64 == 0 {
		return all[first/64:]
	}
	some := make(vector.Bitmap, (n+63)/64)
	for i := range n {
		if all.Has(first + i) {
			some.Set(i)
		}
	}
	return some
}
