package window

import (
	"cmp"
	"context"

	"github.com/wayang/wayang/internal/compute/pieces"
	"github.com/wayang/wayang/platforms/local/internal/flow"
	"github.com/wayang/wayang/platforms/local/internal/order"
	"github.com/wayang/wayang/platforms/local/internal/reduce"
	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

// stretch is some whole partitions. A position is an index into its rows. Each worker has a copy of its own.
type stretch struct {
	*Window
	source
	ctx               context.Context
	len               int
	partitions, peers runs
	among             []candidates // for each call

	batch     span // the positions that are being computed
	states    []*reduce.Set
	positions []int32
}

func (n *Window) newStretch(ctx context.Context, rows source, length int, account *store.Account) (*stretch, error) {
	s := &stretch{Window: n, source: rows, ctx: ctx, len: length, partitions: newRuns(length), peers: newRuns(length)}
	return s, account.Add(int64(length) * 3 / 8)
}

// divideByTies finds the partitions and the peers from what the sort has seen.
func (s *stretch) divideByTies(ties []uint16) error {
	const taskRows = 1 << 18
	partitionKeys, allKeys := len(s.Partition), len(s.Partition)+len(s.Order)
	err := s.Env.Each(s.ctx, (s.len+taskRows-1)/taskRows, func(_ *flow.Worker, task int) error {
		for first := task * taskRows; first < min((task+1)*taskRows, s.len); first += 64 {
			var partitions, peers uint64
			for bit, tied := range ties[first:min(first+64, s.len)] {
				partitions |= uint64(int(tied)-partitionKeys) >> 63 << (bit & 63)
				peers |= uint64(int(tied)-allKeys) >> 63 << (bit & 63)
			}
			s.partitions.starts[first/64] |= partitions
			s.peers.starts[first/64] |= peers
		}
		return nil
	})
	s.partitions.count()
	s.peers.count()
	return err
}

// divideByComparing finds the partitions and the peers from the rows.
func (s *stretch) divideByComparing() error {
	if err := s.markChanges(s.partitions.starts, s.Partition); err != nil {
		return err
	}
	copy(s.peers.starts, s.partitions.starts)
	if err := s.markChanges(s.peers.starts, s.Order); err != nil {
		return err
	}
	s.partitions.count()
	s.peers.count()
	return nil
}

// markChanges sets each position at which a key differs from the one before.
func (s *stretch) markChanges(changes vector.Bitmap, keys []order.Key) error {
	for _, key := range keys {
		err := s.eachValue(key.Column, 1, func(v *vector.Vector, first int) {
			for i := 1; i < v.Len; i++ {
				if key.Compare(v, i, v, i-1) != 0 {
					changes.Set(first + i)
				}
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// eachValue passes visit all of a column, in pieces that have so many positions in common.
func (s *stretch) eachValue(column, overlap int, visit func(v *vector.Vector, first int)) error {
	v := vector.New(s.Types[column])
	var positions []int32
	gather := func(from, to int) (int64, error) {
		positions = store.Span(positions, from, to+overlap)
		err := s.gather(v, column, positions)
		return v.RangeSize(0, v.Len), err
	}
	return s.inPieces(new(pieces.Cutter), span{0, s.len - overlap}, gather, func() error {
		visit(v, int(positions[0]))
		return nil
	})
}

// inPieces calls compute for consecutive parts of a span, each no larger than a batch, and use after each.
func (s *stretch) inPieces(
	cutter *pieces.Cutter, whole span, compute func(from, to int) (bytes int64, err error), use func() error,
) error {
	for first := whole.start; first < whole.end; first += vector.BatchRows {
		shifted := func(from, to int) (int64, error) {
			bytes, err := compute(first+from, first+to)
			return bytes, cmp.Or(s.err(), s.ctx.Err(), err)
		}
		err := cutter.Each(min(whole.end-first, vector.BatchRows), shifted, use)
		if err != nil {
			return err
		}
	}
	return nil
}

// filler puts a call's values for the positions from up to to, which are within the stretch's batch, into an empty
// vector. It may give up with [pieces.ErrTooLarge], and is then called again from the same position. Batches come in
// order, but there may be gaps between them.
type filler func(dst *vector.Vector, from, to int) error

// perBatch returns a filler that computes something for each position of a batch at once, and then fills from that.
func perBatch[T any](s *stretch, compute func() ([]T, error), fill func(*vector.Vector, []T) error) filler {
	var batch span
	var computed []T
	return func(dst *vector.Vector, from, to int) (err error) {
		if batch != s.batch {
			computed, err = compute()
			if err != nil {
				return err
			}
			batch = s.batch
		}
		return fill(dst, computed[from-batch.start:to-batch.start])
	}
}

// worker computes morsels of a stretch.
type worker struct {
	*stretch
	fillers []filler
	out     *vector.Batch
	cutter  pieces.Cutter
}

func (s *stretch) newWorker() (*worker, error) {
	w := &worker{stretch: s, out: store.NewBatch(s.Types[:s.Kept])}
	for i := range s.Calls {
		fill, err := s.newFiller(&s.Calls[i], new(s.among[i]))
		if err != nil {
			return nil, err
		}
		w.fillers, w.out.Columns = append(w.fillers, fill), append(w.out.Columns, vector.New(s.Calls[i].Result))
	}
	return w, nil
}

func (w *worker) release() {
	for _, set := range w.states {
		set.Release()
	}
}

func (w *worker) push(on *flow.Worker, morsel span, push flow.Push) error {
	w.ctx = on.Context()
	for from := morsel.start; from < morsel.end; from = w.batch.end {
		w.batch = span{from, min(from+vector.BatchRows, morsel.end)}
		err := w.inPieces(&w.cutter, w.batch, w.fill, func() error { return push(on, w.out, nil) })
		if err != nil {
			return err
		}
	}
	return nil
}

// fill makes out the rows at a range of positions, and returns their bytes.
func (w *worker) fill(from, to int) (size int64, err error) {
	w.out.Len = to - from
	w.positions = store.Span(w.positions, from, to)
	for column, dst := range w.out.Columns {
		if column < w.Kept {
			err = w.gather(dst, column, w.positions)
		} else {
			dst.Reset()
			err = w.fillers[column-w.Kept](dst, from, to)
		}
		if err != nil {
			return 0, err
		}
		size += dst.RangeSize(0, w.out.Len)
		if size > pieces.MaxBytes && w.out.Len > 1 {
			return 0, pieces.ErrTooLarge
		}
	}
	return size, nil
}
