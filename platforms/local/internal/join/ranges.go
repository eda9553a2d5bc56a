package join

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/wayang/wayang/internal/compute/joincond"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/local/internal/order"
	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

// ranges is the residual index for inequalities. The rows of each key are sorted by one operand, so binary searches
// turn all the inequalities on that operand into a run of rows. A [ladder] then finds the rows of the run that pass an
// inequality on a second operand. So bands, intervals, overlaps and any other two inequalities take time in proportion
// to their matches, times a logarithm at worst.
type ranges struct {
	bounds []joincond.Comparison // on the first operand
	first  axis
	rows   []int32  // by key and first operand
	words  []uint64 // of the first operand, for each of rows
	starts []int32  // where each key's rows are
	most   int32    // rows of one key

	extra  *joincond.Comparison // on the second operand, if there is one
	second axis
	ladder ladder

	account store.Account
}

func planRanges(terms []operators.Expr, inequalities []joincond.Comparison) *residualPlan {
	const rowBytes = 112
	bounds, extra := chooseBounds(inequalities)
	plan, served := &residualPlan{build: []operators.Expr{bounds[0].Left}, rest: terms, rowBytes: rowBytes}, bounds
	if extra != nil {
		plan.build, served = append(plan.build, extra.Left), append(slices.Clip(bounds), *extra)
	}
	for _, c := range served {
		plan.probe, plan.rest = append(plan.probe, c.Right), joincond.Without(plan.rest, c.Term)
	}
	plan.index = func(ctx context.Context, j *Join, operands *store.Table) (residualIndex, error) {
		x := &ranges{bounds: bounds, extra: extra, account: j.Env.Account(holder)}
		return x, x.fill(ctx, j, operands)
	}
	return plan
}

// chooseBounds picks the two inequalities that look the most selective together. It returns all those on the build
// operand of the first, and one on another operand or nil.
func chooseBounds(inequalities []joincond.Comparison) (bounds []joincond.Comparison, extra *joincond.Comparison) {
	const mostCompared = 16
	inequalities = inequalities[:min(len(inequalities), mostCompared)]
	first, best := inequalities[0], 0
	for _, a := range inequalities {
		for _, b := range inequalities {
			if score := enclosure(a, b); score > best {
				first, best = a, score
			}
		}
	}
	for i, c := range inequalities {
		switch {
		case operators.Same(c.Left, first.Left):
			bounds = append(bounds, c)
		case extra == nil || enclosure(first, c) > enclosure(first, *extra):
			extra = &inequalities[i]
		}
	}
	return bounds, extra
}

// enclosure ranks two inequalities by how surely they are the two ends of one range.
func enclosure(a, b joincond.Comparison) int {
	related := func(a, b operators.Expr) bool {
		return operators.ColumnsOf(a).Intersects(operators.ColumnsOf(b)) || a.Type().IsTime() && b.Type().IsTime()
	}
	switch {
	case a.IsUpperBound() == b.IsUpperBound():
		return 0
	case operators.Same(a.Left, b.Left):
		return 4
	case operators.Same(a.Right, b.Right):
		return 3
	case related(a.Left, b.Left), related(a.Right, b.Right):
		return 2
	default:
		return 1
	}
}

func (x *ranges) fill(ctx context.Context, j *Join, operands *store.Table) error {
	const keptBytes = 28 // for each row
	ids := len(operands.Types) - 1
	sorted, err := order.Sort(ctx, j.Env, operands, []order.Key{{Column: ids}, {Column: 0}}, &x.account)
	if err != nil {
		return err
	}
	x.rows, x.starts = sorted[:0], make([]int32, j.index.Len()+1)
	for _, row := range sorted {
		v, at := operands.Column(ids).At(row)
		id := v.Ints[at]
		if id >= 0 && !operands.Column(0).IsNull(row) && !operands.Column(ids-1).IsNull(row) {
			x.rows = append(x.rows, row)
			x.starts[id+1]++
		}
	}
	for id, count := range x.starts[1:] {
		x.most, x.starts[id+1] = max(x.most, count), x.starts[id]+count
	}
	x.first, x.words, err = x.newAxis(ctx, j, operands, 0)
	if err != nil {
		return err
	}
	if x.extra != nil {
		var heights []uint64
		x.second, heights, err = x.newAxis(ctx, j, operands, 1)
		if err != nil {
			return err
		}
		x.orient(heights)
		x.ladder = newLadder(heights, x.starts)
	}
	return x.account.Add(keptBytes*int64(len(x.rows)) + 4*int64(len(x.starts)))
}

// newAxis also returns the word of each of the index's rows.
func (x *ranges) newAxis(ctx context.Context, j *Join, operands *store.Table, column int) (axis, []uint64, error) {
	a, byRow, err := newAxis(ctx, j.Env, operands, column, &x.account)
	if err != nil {
		return axis{}, nil, err
	}
	words := make([]uint64, len(x.rows))
	for i, row := range x.rows {
		words[i] = byRow[row]
	}
	return a, words, ctx.Err()
}

// orient reverses the order of the second operand's words if need be, so that the high ones pass.
func (x *ranges) orient(words []uint64) {
	if !x.extra.IsUpperBound() {
		return
	}
	for i := range words {
		words[i] = ^words[i]
	}
}

func (x *ranges) release() { x.account.Release() }

// rangeFinder is one worker's search of ranges.
type rangeFinder struct {
	*ranges
	from, to, cut []int32 // for each probe row
	probed        []uint64
	passed        []int32
	skips         []int32 // for each of rows that is found, how many before it are too, at least
}

func (x *ranges) newFinder() finder { return (&rangeFinder{ranges: x}).find }

func (f *rangeFinder) find(p *prober, operands []*vector.Vector, rows, ids []int32) error {
	if len(f.rows) == 0 {
		return nil
	}
	f.findRuns(operands, ids)
	if f.extra != nil {
		f.second.encode(f.probed, operands[len(f.bounds)])
		f.orient(f.probed)
	}
	for i, row := range rows {
		var err error
		switch {
		case f.from[i] == f.to[i]:
		case p.Nearest && f.bounds[0].IsUpperBound():
			_, err = p.wait(row, f.rows[f.to[i]-1:f.to[i]])
		case p.Nearest:
			_, err = p.wait(row, f.rows[f.from[i]:][:1])
		case f.extra == nil && !p.seeksBuildRows():
			_, err = p.offer(row, f.rows[f.from[i]:f.to[i]])
		default:
			err = f.walk(p, row, i)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// findRuns finds the run of rows that have each probe row's key and lie within its bounds.
func (f *rangeFinder) findRuns(operands []*vector.Vector, ids []int32) {
	n := len(ids)
	f.from, f.to, f.probed = store.Sized(f.from, n), store.Sized(f.to, n), store.Sized(f.probed, n)
	for i, id := range ids {
		f.from[i], f.to[i] = 0, 0
		if id >= 0 {
			f.from[i], f.to[i] = f.starts[id], f.starts[id+1]
		}
	}
	for _, v := range operands {
		for i := 0; v.MayHaveNulls() && i < n; i++ {
			if v.IsNull(i) {
				f.to[i] = f.from[i]
			}
		}
	}
	for at, bound := range f.bounds {
		f.first.encode(f.probed, operands[at])
		if !bound.IsUpperBound() {
			f.advance(f.from, bound.IsStrict())
			continue
		}
		f.cut = append(f.cut[:0], f.from...)
		f.advance(f.cut, !bound.IsStrict())
		f.to, f.cut = f.cut, f.to
	}
}

// advance moves each position past the words of its run that are below its probed word, and perhaps those equal to it.
// All the binary searches take each step together and without a branch, so that their cache misses overlap.
func (f *rangeFinder) advance(positions []int32, pastEqual bool) {
	var equal uint64
	if pastEqual {
		equal = 1
	}
	words, ends, probed := f.words, f.to[:len(positions)], f.probed[:len(positions)]
	for left := f.most; left > 0; left /= 2 {
		step := (left + 1) / 2
		for i, at := range positions {
			next := min(at+step, ends[i])
			_, below := bits.Sub64(words[max(next, 1)-1], probed[i], equal)
			positions[i] = at + (next-at)&-int32(below)
		}
	}
}

// walk offers, from the end of probe row i's run, the rows that pass the second inequality and are still of use.
func (f *rangeFinder) walk(p *prober, row int32, i int) error {
	const piece = 64 // a row that needs only one match stops after so many
	least := f.probed[i]
	if f.extra != nil && f.extra.IsStrict() {
		if least == math.MaxUint64 {
			return nil
		}
		least++
	}
	from, passed := f.from[i], f.passed[:0]
	for at := f.previous(p, f.to[i]-1, from, least); at >= from; at = f.previous(p, at-1, from, least) {
		passed = append(passed, f.rows[at])
		if len(passed) < piece {
			continue
		}
		more, err := p.offer(row, passed)
		if !more {
			return err
		}
		passed = passed[:0]
	}
	f.passed = passed
	_, err := p.offer(row, passed)
	return err
}

// previous returns the last position up to at that is worth offering, or one below from.
func (f *rangeFinder) previous(p *prober, at, from int32, least uint64) int32 {
	for at >= from {
		if f.extra != nil {
			at = f.ladder.climb(at, least)
		}
		if at < from || !p.seeksBuildRows() || !p.found.Has(int(f.rows[at])) {
			break
		}
		at = f.skipFound(p.found, at)
	}
	return at
}

// skipFound returns the last position up to at whose row is not found yet, or -1. It shortens the way for later calls.
func (f *rangeFinder) skipFound(found vector.Bitmap, at int32) int32 {
	f.skips = store.Extended(f.skips, len(f.rows))
	end := at
	for end >= 0 && found.Has(int(f.rows[end])) {
		end -= f.skips[end] + 1
	}
	for at > end {
		next := at - f.skips[at] - 1
		f.skips[at] = at - end - 1
		at = next
	}
	return end
}
