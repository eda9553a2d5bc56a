package join

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/internal/compute/joincond"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

// A residual index finds, among the build rows that have a probe row's keys, those that pass some terms of the
// residual. It spares a join the testing of every such pair.
//
// The operands of those terms are computed for each row of a side, also for rows that other terms would have kept from
// them. So an operand that fails is no error: the join then tests the pairs against the whole residual instead.

// residualPlan says how to index a residual.
type residualPlan struct {
	build, probe []operators.Expr // the operands
	rest         []operators.Expr // the terms that the index does not serve
	rowBytes     int64            // about what the index takes for each row, at most
	// index takes a table of the build operands and then each row's key id, which is -1 if it matches nothing.
	index func(ctx context.Context, j *Join, operands *store.Table) (residualIndex, error)
}

type residualIndex interface {
	// newFinder returns one worker's way to search the index, for one run of the join.
	newFinder() finder
	release()
}

// finder offers a prober the matches of some rows of its batch, given their operands and the ids of their keys.
type finder func(p *prober, operands []*vector.Vector, rows, ids []int32) error

// planResidual returns nil if no index can serve the residual. The build side is the left one of its comparisons.
func (j *Join) planResidual() *residualPlan {
	if j.Residual == nil {
		return nil
	}
	terms := operators.Conjuncts(j.Residual)
	sides := joincond.Between(operators.MaskOf(j.Build.Columns...), operators.MaskOf(j.Probe.Columns...))
	if d, ok := sides.Disjunction(terms); ok {
		return planDisjunction(terms, d)
	}
	if inequalities := sides.Inequalities(terms); len(inequalities) > 0 {
		return planRanges(terms, inequalities)
	}
	return nil
}

// fewMatches is the number of rows with one key below which testing each is faster than indexing them.
const fewMatches = 8

var errOperand = errors.New("an operand of a join failed")

// indexResidual leaves the join without a residual index if that would not pay, or if an operand fails.
func (j *Join) indexResidual(ctx context.Context) error {
	if j.plan == nil || j.table.Len() < 2 {
		return nil
	}
	if len(j.Keys) > 0 && !j.Nearest && j.matches < fewMatches {
		return nil
	}
	var types []operators.Type
	for _, e := range j.plan.build {
		types = append(types, e.Type())
	}
	j.operands = store.NewTable(append(types, operators.BigInt), j.Env.Account(holder))
	err := j.computeOperands(ctx)
	if errors.Is(err, errOperand) && !j.Nearest {
		j.operands.Release()
		return ctx.Err()
	}
	if err != nil {
		return err
	}
	j.narrowed, err = j.plan.index(ctx, j, j.operands)
	return err
}

func (j *Join) computeOperands(ctx context.Context) error {
	projection, err := eval.NewProjection(j.Build.Columns, j.plan.build)
	if err != nil {
		return err
	}
	projection.RunUnder(ctx, j.Env.Stage)
	ids, idVector := j.index.IDs(j.table.Len()), vector.New(operators.BigInt)
	var columns []*vector.Vector
	for _, segment := range j.table.Segments() {
		var stored error
		err := projection.Each(segment, nil, func(values *vector.Batch) error {
			setIDs(idVector, ids[j.operands.Len():][:values.Len])
			columns = append(append(columns[:0], values.Columns...), idVector)
			stored = j.operands.Append(columns, store.All(values.Len))
			return stored
		})
		if stored != nil {
			return stored
		}
		if err != nil {
			return fmt.Errorf("%w: %w", errOperand, err)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return nil
}

func setIDs(v *vector.Vector, ids []int32) {
	v.Ints, v.Len = store.Sized(v.Ints, len(ids)), len(ids)
	for i, id := range ids {
		v.Ints[i] = int64(id)
	}
}

// searcher is one worker's use of a residual index.
type searcher struct {
	operands *eval.Projection
	rest     *pairTest // nil if the index serves all of the residual
	find     finder
}

func (j *Join) newSearcher() (*searcher, error) {
	operands, err := eval.NewProjection(j.Probe.Columns, j.plan.probe)
	if err != nil {
		return nil, err
	}
	s := &searcher{operands: operands, find: j.narrowed.newFinder()}
	if len(j.plan.rest) > 0 {
		s.rest, err = j.newPairTest(operators.AllOf(j.plan.rest...))
	}
	return s, err
}

// pairByResidual is [prober.pairAll] with the residual index.
func (p *prober) pairByResidual(rows, ids []int32) (err error) {
	if p.searcher == nil {
		p.searcher, err = p.newSearcher()
		if err != nil {
			return err
		}
	}
	s := p.searcher
	s.operands.RunUnder(p.worker.Context(), p.Env.Stage)
	p.test = s.rest
	var downstream error
	failure := s.operands.Each(p.batch, rows, func(operands *vector.Batch) error {
		n := operands.Len
		downstream = s.find(p, operands.Columns, rows[:n], ids[:n])
		if downstream == nil {
			downstream = p.flush()
		}
		rows, ids = rows[n:], ids[n:]
		return downstream
	})
	if failure == nil || downstream != nil || p.Nearest { // only the index knows the nearest
		return cmp.Or(downstream, failure)
	}
	p.test = p.residual
	return p.pairAll(rows, ids)
}
