package flow

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

// A check that need not be made, and drops less than one row in worthOneIn of a batch, costs more than it saves. It
// rests for some batches.
const (
	worthOneIn  = 8
	restBatches = 16
)

const (
	reorderEvery = 16 // batches, after the first few
	// About what it takes to decode a value, which a check that goes later is spared.
	numberTime, textTime = time.Nanosecond, 8 * time.Nanosecond
)

// check is one reason to drop rows of a scan.
type check struct {
	columns  []int // that it reads
	passes   func(w *Worker, b *vector.Batch, rows []int32) ([]int32, error)
	optional bool // an operator above the scan drops the same rows
	mayFail  bool // so it must see only the rows that pass all the others
	isRange  bool // the values that pass it have no gaps

	morsel   int  // the latest whose range it has seen
	needless bool // all of that range passes

	rest    int
	spent   time.Duration
	dropped int
}

// costOfDrop is the time that the check has lately taken for each row that it dropped.
func (c *check) costOfDrop() float64 { return float64(c.spent+1) / (float64(c.dropped) + 0.01) }

// sifter makes a scan's checks for one worker, the most profitable first. If the source allows, each column is
// decoded only when a check or the consumer needs it, and only for the rows that are left by then.
type sifter struct {
	checks  []*check
	columns []operators.Column
	unused  []bool           // which of them only the checks read; may be empty
	blanks  []*vector.Vector // to stand in for those
	batches int
	cutter  inputCutter

	source platforms.MorselReader
	lazy   platforms.LazyReader // the source, or nil
	batch  vector.Batch
}

func (s *sifter) start(source platforms.MorselReader) {
	s.source = source
	s.lazy, _ = source.(platforms.LazyReader)
	for _, c := range s.checks {
		c.morsel = -1
	}
}

func (s *sifter) Next(ctx context.Context) (*vector.Batch, int, error) {
	if s.lazy != nil {
		return s.lazy.NextLazy(ctx)
	}
	return s.source.Next(ctx)
}

func (s *sifter) deliver(w *Worker, b *vector.Batch, push Push) error {
	s.batch.Len, s.batch.Columns = b.Len, append(s.batch.Columns[:0], b.Columns...)
	s.batches++
	if s.batches < reorderEvery || s.batches%reorderEvery == 0 {
		s.reorder()
	}
	rows := store.All(b.Len)
	for _, c := range s.checks {
		var err error
		rows, err = s.apply(w, c, rows)
		if err != nil || len(rows) == 0 {
			return err
		}
	}
	for column, v := range s.batch.Columns {
		if v == nil && len(s.unused) > 0 && s.unused[column] {
			s.batch.Columns[column] = s.blank(column)
		}
		if err := s.load(column, rows); err != nil {
			return err
		}
	}
	if len(rows) == b.Len {
		rows = nil
	}
	return s.cutter.push(w, &s.batch, rows, push)
}

func (s *sifter) load(column int, rows []int32) (err error) {
	if s.batch.Columns[column] == nil {
		s.batch.Columns[column], err = s.lazy.Load(column, rows)
	}
	return err
}

// blank returns NULLs in place of a column.
func (s *sifter) blank(column int) *vector.Vector {
	s.blanks = store.Extended(s.blanks, len(s.columns))
	if s.blanks[column] == nil {
		s.blanks[column] = vector.New(s.columns[column].Type)
	}
	s.blanks[column].Blank(s.batch.Len)
	return s.blanks[column]
}

// isNeedless reports whether the source knows the range of a check's column in the morsel, and all of that passes.
// The column is then not even decoded, which is the usual case for a period of time in a log.
func (s *sifter) isNeedless(w *Worker, c *check) bool {
	ranged, ok := s.source.(platforms.RangeReader)
	if !ok || !c.isRange || c.morsel == w.morsel {
		return c.needless
	}
	c.morsel, c.needless = w.morsel, false
	column := c.columns[0]
	least, greatest := ranged.Range(column)
	if least == nil {
		return false
	}
	ends := vector.Batch{Len: 2, Columns: make([]*vector.Vector, len(s.columns))}
	ends.Columns[column] = vector.New(s.columns[column].Type)
	ends.Columns[column].AppendValue(least)
	ends.Columns[column].AppendValue(greatest)
	passed, err := c.passes(w, &ends, store.All(ends.Len))
	c.needless = err == nil && len(passed) == ends.Len
	return c.needless
}

func (s *sifter) apply(w *Worker, c *check, rows []int32) ([]int32, error) {
	if s.isNeedless(w, c) {
		return rows, nil
	}
	if c.rest > 0 {
		c.rest--
		return rows, nil
	}
	for _, column := range c.columns {
		if err := s.load(column, rows); err != nil {
			return nil, err
		}
		c.spent += time.Duration(len(rows)) * decodingTime(s.batch.Columns[column])
	}
	start := time.Now()
	passed, err := c.passes(w, &s.batch, rows)
	dropped := len(rows) - len(passed)
	c.spent, c.dropped = c.spent+time.Since(start), c.dropped+dropped
	if c.optional && dropped*worthOneIn < len(rows) {
		c.rest = restBatches
	}
	return passed, err
}

func decodingTime(v *vector.Vector) time.Duration {
	if v.Layout == vector.Strings {
		return textTime
	}
	return numberTime
}

// reorder leaves the check that may fail last. One that has never been made goes first, so that it is measured.
func (s *sifter) reorder() {
	movable := s.checks
	if last := len(movable) - 1; movable[last].mayFail {
		movable = movable[:last]
	}
	slices.SortStableFunc(movable, func(a, b *check) int {
		if a.spent == 0 || b.spent == 0 {
			return cmp.Compare(a.spent, b.spent)
		}
		return cmp.Compare(a.costOfDrop(), b.costOfDrop())
	})
	for _, c := range movable {
		if c.dropped >= vector.BatchRows { // the past counts less and less
			c.spent, c.dropped = c.spent/2, c.dropped/2
		}
	}
}
