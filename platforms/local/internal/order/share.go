package order

import (
	"context"
	"math"
	"math/bits"
	"slices"
	"sort"

	"github.com/wayang/wayang/platforms/local/internal/flow"
	"github.com/wayang/wayang/platforms/local/internal/store"
)

// bucketRows is about the size of the runs into which a long one is split.
// More buckets would need more pages at once than the processor keeps track of.
const bucketRows, sharedBits = 8192, 9

// divide splits the rows until the runs are short enough for one worker each, and returns those.
func (s *sorter) divide(ctx context.Context, env flow.Env) (short []run, err error) {
	n := s.table.Len()
	s.Rows, s.digits = make([]int32, n), make([]uint64, n)
	longest := min(max(2*taskRows, n/tasks), stepRows)
	whole := s.share(ctx, env, run{to: n})
	stack := whole.start(n > longest)
	err = whole.err
	for len(stack) > 0 && err == nil {
		r := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if r.len() <= longest || s.steps[r.step].nested { // such digits are ranks within the whole run
			short = append(short, r)
			continue
		}
		long := s.share(ctx, env, r)
		stack = long.split(stack)
		err = long.err
	}
	return short, err
}

// sharedRun is a long run, each pass over which is shared among the workers.
type sharedRun struct {
	*sorter
	run
	ctx    context.Context
	env    flow.Env
	pieces []piece
	err    error // the first; no pass is made after it
}

// piece is one worker's part of a shared run.
type piece struct {
	from, to int
	common   int
	varying  uint64
	sorted   bool
	next     []int32 // how many rows it has for each bucket, and then where the next one goes
}

func (s *sorter) share(ctx context.Context, env flow.Env, r run) *sharedRun {
	pieces := make([]piece, max(min(4*env.Workers, r.len()/taskRows), r.len()/stepRows, 1))
	for i := range pieces {
		pieces[i].from, pieces[i].to = r.from+r.len()*i/len(pieces), r.from+r.len()*(i+1)/len(pieces)
	}
	return &sharedRun{sorter: s, run: r, ctx: ctx, env: env, pieces: pieces}
}

func (r *sharedRun) pass(work func(l *loader, p *piece) error) {
	if r.err != nil {
		return
	}
	r.err = r.env.Each(r.ctx, len(r.pieces), func(w *flow.Worker, i int) error {
		f, _ := r.finishers.Get(w)
		return work(&f.loader, &r.pieces[i])
	})
}

// start lists all the rows, and returns the first runs. If the first digit is of fields, it reads those straight from
// the table's segments. To split the rows it reads them twice, which costs less than memory for another copy.
func (r *sharedRun) start(splits bool) []run {
	r.loaded = len(r.steps) > 0 && len(r.steps[0].fields) > 0
	if !r.loaded || !splits {
		r.pass(func(l *loader, p *piece) error {
			store.Span(r.Rows[p.from:], p.from, p.to)
			if r.loaded {
				r.eachSegment(l, p, func(digits []uint64, rows []int32) { copy(r.digits[rows[0]:], digits) })
			}
			return nil
		})
		return r.push(nil, r.run)
	}
	by := r.bucketBits(math.MaxUint64 << r.steps[0].free)
	r.pass(func(l *loader, p *piece) error {
		p.next = make([]int32, by.mask+1)
		r.eachSegment(l, p, func(digits []uint64, _ []int32) { by.tally(p.next, digits) })
		return nil
	})
	stack := r.pushBuckets(nil, by)
	r.pass(func(l *loader, p *piece) error {
		r.eachSegment(l, p, func(digits []uint64, rows []int32) { by.scatter(p.next, r.digits, r.Rows, digits, rows) })
		return nil
	})
	return stack
}

// eachSegment passes visit the first digits and the rows of each segment that starts within a piece.
func (r *sharedRun) eachSegment(l *loader, p *piece, visit func(digits []uint64, rows []int32)) {
	segments := r.table.Segments()
	at := sort.Search(len(segments), func(i int) bool { return r.table.Start(i) >= p.from })
	for ; at < len(segments) && r.table.Start(at) < p.to; at++ {
		b, first := segments[at], r.table.Start(at)
		l.packed, l.rows = store.Sized(l.packed, b.Len), store.Span(l.rows, first, first+b.Len)
		l.packFields(l.packed, &r.steps[0], b.Columns, l.rows)
		visit(l.packed, l.rows)
	}
}

func (r *sharedRun) bucketBits(varying uint64) bucketBits {
	return highest(varying, min(bits.Len(uint(r.len()/bucketRows))+1, sharedBits))
}

func (r *sharedRun) load() {
	step := &r.steps[r.step]
	if step.text == nil {
		r.pass(func(l *loader, p *piece) error {
			return l.gatherFields(r.digits[p.from:p.to], step, r.table, r.Rows[p.from:p.to])
		})
		return
	}
	first := new(loader).textsOf(step.text, r.Rows[r.from:r.from+1])[0]
	r.pass(func(l *loader, p *piece) error {
		p.common = len(first)
		for at := p.from; at < p.to && p.common > 0; at += loadRows {
			texts := l.textsOf(step.text, r.Rows[at:min(at+loadRows, p.to)])
			p.common = min(p.common, commonLength(texts, first, r.offset))
		}
		return nil
	})
	r.offset += slices.MinFunc(r.pieces, func(a, b piece) int { return a.common - b.common }).common
	r.pass(func(l *loader, p *piece) error {
		for at := p.from; at < p.to; at += loadRows {
			end := min(at+loadRows, p.to)
			step.text.load(r.digits[at:end], l.textsOf(step.text, r.Rows[at:end]), r.offset)
		}
		return nil
	})
}

// split takes one step in sorting the run, and pushes the runs that remain.
func (r *sharedRun) split(stack []run) []run {
	if !r.loaded {
		r.load()
	}
	varying, sorted := r.survey()
	if varying == 0 {
		return r.pushTied(stack, r.run, r.from, r.to, r.digits[r.from])
	}
	by := r.bucketBits(varying)
	r.pass(func(_ *loader, p *piece) error {
		p.next = make([]int32, by.mask+1)
		by.tally(p.next, r.digits[p.from:p.to])
		return nil
	})
	stack = r.pushBuckets(stack, by)
	if !sorted {
		r.scatter(by)
	}
	return stack
}

func (r *sharedRun) survey() (varying uint64, sorted bool) {
	r.pass(func(_ *loader, p *piece) error {
		p.varying, p.sorted = survey(r.digits[max(p.from-1, r.from):p.to], r.digits[r.from])
		return nil
	})
	sorted = true
	for _, p := range r.pieces {
		varying, sorted = varying|p.varying, sorted && p.sorted
	}
	return varying, sorted
}

// pushBuckets also turns each piece's counts into places within the run.
func (r *sharedRun) pushBuckets(stack []run, by bucketBits) []run {
	if r.err != nil {
		return nil
	}
	end, previous := r.from, 0
	for bucket := range int(by.mask) + 1 {
		start := end
		for _, p := range r.pieces {
			p.next[bucket], end = int32(end-r.from), end+int(p.next[bucket])
		}
		if start == end {
			continue
		}
		if start > r.from && r.Ties != nil {
			r.Ties[start] = r.steps[r.step].keyOf(uint64(bucket^previous) << by.shift)
		}
		stack, previous = r.push(stack, run{start, end, r.step, r.offset, true}), bucket
	}
	return stack
}

func (r *sharedRun) scatter(by bucketBits) {
	spare := &r.spare
	spare.digits, spare.rows = store.Sized(spare.digits, r.len()), store.Sized(spare.rows, r.len())
	r.pass(func(_ *loader, p *piece) error {
		by.scatter(p.next, spare.digits, spare.rows, r.digits[p.from:p.to], r.Rows[p.from:p.to])
		return nil
	})
	r.pass(func(_ *loader, p *piece) error {
		copy(r.digits[p.from:p.to], spare.digits[p.from-r.from:])
		copy(r.Rows[p.from:p.to], spare.rows[p.from-r.from:])
		return nil
	})
}
