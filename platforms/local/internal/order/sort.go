// Package order sorts rows: in memory if they fit, and otherwise by merging sorted runs on disk.
//
// A row's keys are read as a string of 64-bit digits that order, unsigned, as the keys do. Keys of a fixed width take
// only the bits that the range of their values needs, so one digit often holds several. A radix sort orders the rows
// by their first digit, and only rows that tie ever have their next digit computed.
package order

import (
	"context"
	"slices"

	"github.com/wayang/wayang/internal/compute/pieces"
	"github.com/wayang/wayang/platforms/local/internal/flow"
	"github.com/wayang/wayang/platforms/local/internal/store"
)

// Key is one key of an order: a column of the table and a direction.
type Key struct {
	Column                 int
	Descending, NullsFirst bool
}

// RowBytes is what [Sort] needs for each row.
const RowBytes = 32

const (
	taskRows = 1 << 14 // a run this short is not worth sharing
	stepRows = 1 << 18 // the most rows that a worker goes through before it checks for cancellation
	tasks    = 32      // a run is shared once it is this small a part of the table
	loadRows = 512     // short runs are loaded together, up to so many rows, so that their cache misses overlap
)

// Sorted is the rows of a table in order.
type Sorted struct {
	Rows []int32
	// Ties has, for each position, in how many of the first keys the row equals the one before.
	Ties []uint16
}

// run is positions whose rows tie on everything before a step, and on the first bytes of its text.
type run struct {
	from, to     int
	step, offset int
	loaded       bool // whether the digits are those at that place
}

func (r run) len() int { return r.to - r.from }

type sorter struct {
	Sorted
	table  *store.Table
	keys   []Key
	steps  []step
	digits []uint64 // of each position
	spare  struct { // for long runs
		digits []uint64
		rows   []int32
	}
	finishers *flow.Local[finisher]
}

// Sort returns the rows of a table in order. Rows that tie keep their order. The result stays charged to account.
func Sort(ctx context.Context, env flow.Env, t *store.Table, keys []Key, account *store.Account) ([]int32, error) {
	s := &sorter{table: t, keys: keys}
	err := s.sort(ctx, env, account)
	return s.Rows, err
}

// SortWithTies is [Sort], and also tells where the keys change.
func SortWithTies(ctx context.Context, env flow.Env, t *store.Table, keys []Key, account *store.Account) (
	Sorted, error,
) {
	s := &sorter{table: t, keys: keys, Sorted: Sorted{Ties: make([]uint16, t.Len())}}
	err := s.sort(ctx, env, account)
	return s.Sorted, err
}

func (s *sorter) sort(ctx context.Context, env flow.Env, account *store.Account) error {
	n := s.table.Len()
	err := account.Add(RowBytes * int64(n))
	if err != nil {
		return err
	}
	env.Workers = max(env.Workers, 1)
	if n <= 2*taskRows {
		env.Workers = 1
	}
	texts := account.Another()
	defer texts.Release()
	s.steps, err = stepsFor(ctx, env, s.table, s.keys, &texts)
	if err != nil {
		return err
	}
	s.finishers = flow.NewLocal(env, func() (*finisher, error) { return &finisher{sorter: s}, nil })
	runs, err := s.divide(ctx, env)
	if err != nil {
		return err
	}
	s.spare.digits, s.spare.rows = nil, nil
	shares := shareOut(runs, n/(4*tasks))
	err = env.Each(ctx, len(shares), func(w *flow.Worker, i int) error {
		f, _ := s.finishers.Get(w)
		return f.finish(w, shares[i])
	})
	if err != nil {
		return err
	}
	return account.Add(int64(4*n+2*len(s.Ties)) - RowBytes*int64(n))
}

// shareOut cuts a list of runs into lists of at least so many rows.
func shareOut(runs []run, least int) (shares [][]run) {
	first, rows := 0, 0
	for i, r := range runs {
		rows += r.len()
		if rows >= least || i == len(runs)-1 {
			shares, first, rows = append(shares, runs[first:i+1]), i+1, 0
		}
	}
	return shares
}

// push adds a run to a stack, unless it is in order already.
func (s *sorter) push(stack []run, r run) []run {
	if r.len() <= 1 {
		return stack
	}
	if r.step < len(s.steps) {
		return append(stack, r)
	}
	for i := r.from + 1; s.Ties != nil && i < r.to; i++ {
		s.Ties[i] = uint16(len(s.keys))
	}
	return stack
}

// pushTied pushes the positions from up to to of a run, which have the same digit.
func (s *sorter) pushTied(stack []run, r run, from, to int, digit uint64) []run {
	if text := s.steps[r.step].text; text != nil && text.goesOn(digit) {
		return s.push(stack, run{from: from, to: to, step: r.step, offset: r.offset + textBytes})
	}
	return s.push(stack, run{from: from, to: to, step: r.step + 1})
}

// finisher is one worker's memory for sorting runs that fit in the cache.
type finisher struct {
	*sorter
	loader
	radix        radix
	stack, taken []run
}

// finish sorts some runs.
func (f *finisher) finish(w *flow.Worker, runs []run) error {
	f.stack = append(f.stack[:0], runs...)
	for work := 0; len(f.stack) > 0; {
		if work > taskRows {
			err := w.Check()
			if err != nil {
				return err
			}
			work = 0
		}
		f.take()
		err := f.loadTaken(w.Context())
		if err != nil {
			return err
		}
		for _, r := range f.taken {
			f.radix.sort(f.digits[r.from:r.to], f.Rows[r.from:r.to])
			if f.Ties != nil {
				f.markChanges(r)
			}
			f.pushTies(r)
			work += r.len()
		}
	}
	return w.Context().Err()
}

// take moves the top run of the stack to taken, with those under it that can be loaded with it.
func (f *finisher) take() {
	first := len(f.stack) - 1
	top := f.stack[first]
	for rows := top.len(); first > 0 && !top.loaded; first-- {
		next := f.stack[first-1]
		rows += next.len()
		if next.loaded || next.step != top.step || rows > loadRows {
			break
		}
	}
	f.taken, f.stack = append(f.taken[:0], f.stack[first:]...), f.stack[:first]
}

func (f *finisher) loadTaken(ctx context.Context) error {
	first := f.taken[0]
	if first.loaded {
		return nil
	}
	step := &f.steps[first.step]
	f.rows = f.rows[:0]
	for _, r := range f.taken {
		f.rows = append(f.rows, f.Rows[r.from:r.to]...)
	}
	switch {
	case step.nested:
		for _, r := range f.taken {
			rank(ctx, f.table, f.keys[step.keyAt[0]], f.digits[r.from:r.to], f.Rows[r.from:r.to])
		}
	case step.text != nil:
		texts := f.textsOf(step.text, f.rows)
		for i, r := range f.taken {
			f.taken[i].offset += commonLength(texts[:r.len()], texts[0], r.offset)
			step.text.load(f.digits[r.from:r.to], texts, f.taken[i].offset)
			texts = texts[r.len():]
		}
	default:
		f.packed = store.Sized(f.packed, len(f.rows))
		err := f.gatherFields(f.packed, step, f.table, f.rows)
		if err != nil {
			return err
		}
		digits := f.packed
		for _, r := range f.taken {
			digits = digits[copy(f.digits[r.from:r.to], digits):]
		}
	}
	return nil
}

// pushTies takes a run that is in the order of its digits.
func (f *finisher) pushTies(r run) {
	digits, from := f.digits[:r.to], r.from
	for to := from + 1; to <= r.to; to++ {
		if to < r.to && digits[to] == digits[from] {
			continue
		}
		if to-from > 1 {
			f.stack = f.pushTied(f.stack, r, from, to, digits[from])
		}
		from = to
	}
}

// markChanges notes where the digits of a sorted run change.
func (f *finisher) markChanges(r run) {
	step, digits, ties := &f.steps[r.step], f.digits[r.from:r.to], f.Ties[r.from:r.to]
	for i := 1; i < len(digits); i++ {
		ties[i] = step.keyOf(digits[i] ^ digits[i-1]) // a tie gets its own number later
	}
}

// rank sorts some rows by comparing them, and makes each one's digit the rank of its value among theirs. If ctx ends,
// the ranks mean nothing.
func rank(ctx context.Context, t *store.Table, key Key, digits []uint64, rows []int32) {
	keys := []Key{key}
	compare := func(a, b int32) int { return CompareIn(keys, t, a, b) }
	slices.SortStableFunc(rows, pieces.Interruptible(ctx, compare))
	digits[0] = 0
	for i := 1; i < len(rows) && ctx.Err() == nil; i++ {
		digits[i] = digits[i-1]
		if compare(rows[i-1], rows[i]) != 0 {
			digits[i]++
		}
	}
}
