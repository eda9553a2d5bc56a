package window

import (
	"cmp"
	"context"
	"sort"

	"github.com/wayang/wayang/platforms/local/internal/flow"
	"github.com/wayang/wayang/platforms/local/internal/order"
	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

// About so many rows, or so many bytes of them, are computed at a time: enough for several workers.
const pieceRows, pieceBytes = 1 << 16, 16 << 20

// piece gathers whole partitions from a sorted stream, in memory while they fit and otherwise on disk.
type piece struct {
	*Window
	env    flow.Env
	push   flow.Push
	spool  *flow.Spool
	starts []int         // the position of the first row of each of the spool's blocks
	table  *store.Table  // the rows after those of the spool
	last   *vector.Batch // the latest row
}

// runSpilled computes the window over rows that are sorted, and have no selections.
func (n *Window) runSpilled(ctx context.Context, sorted flow.Flow, push flow.Push) error {
	p := &piece{Window: n, env: n.Env.Spilling(), push: push, spool: n.Env.NewSpool(n.Types)}
	p.table, p.last = store.NewTable(n.Types, p.env.Account(holder)), store.NewBatch(n.Types)
	defer p.empty()
	err := flow.InOrder(sorted)(ctx, func(w *flow.Worker, b *vector.Batch, _ []int32) error {
		return p.add(w.Context(), b)
	})
	if err != nil {
		return err
	}
	return p.finish(ctx)
}

func (p *piece) add(ctx context.Context, b *vector.Batch) error {
	for rows := store.All(b.Len); len(rows) > 0; {
		n := len(rows)
		if p.table.Len() >= pieceRows || p.table.Bytes() >= pieceBytes || p.spool.Rows > 0 {
			n = sort.Search(n, func(i int) bool { return order.Compare(p.Partition, b, int(rows[i]), p.last, 0) != 0 })
		}
		var err error
		if n == 0 {
			err = p.finish(ctx)
		} else {
			err = p.keep(ctx, b, rows[:n])
		}
		if err != nil {
			return err
		}
		rows = rows[n:]
	}
	return nil
}

func (p *piece) keep(ctx context.Context, b *vector.Batch, rows []int32) error {
	err := cmp.Or(store.TakeBatch(p.last, b, rows[len(rows)-1:]), p.table.Append(b.Columns, rows))
	if err != nil {
		return err
	}
	fillsBlock := p.table.Len() >= store.SegmentRows || p.table.Bytes() >= vector.BatchBytes
	if !fillsBlock || p.fits() {
		return nil
	}
	return p.spill(ctx)
}

func (p *piece) fits() bool {
	return p.spool.Rows == 0 && !p.env.Crowded(int64(p.table.Len())*order.RowBytes)
}

func (p *piece) spill(ctx context.Context) error {
	defer p.table.Release()
	if p.spool.Rows+int64(p.table.Len()) > store.MaxRows {
		return store.ErrTooMany
	}
	for segment := range p.table.Segments() {
		p.starts = append(p.starts, int(p.spool.Rows)+p.table.Start(segment))
	}
	return p.spool.WriteTable(ctx, p.table)
}

// finish pushes the results, and starts the next piece.
func (p *piece) finish(ctx context.Context) error {
	defer p.empty()
	if p.fits() {
		return p.compute(ctx, p.table, p.push)
	}
	if err := p.spill(ctx); err != nil {
		return err
	}
	account := p.Env.Account(holder)
	defer account.Release()
	rows := &paged{Window: p.Window, spool: p.spool, starts: p.starts}
	s, err := p.newStretch(ctx, rows, int(p.spool.Rows), &account)
	if err == nil {
		err = s.divideByComparing()
	}
	if err == nil {
		err = s.findCandidates(&account)
	}
	if err != nil {
		return err
	}
	own, err := s.newWorker()
	if err != nil {
		return err
	}
	defer own.release()
	return p.Env.Each(ctx, 1, func(w *flow.Worker, _ int) error { return own.push(w, span{0, s.len}, p.push) })
}

func (p *piece) empty() {
	p.table.Release()
	p.spool.Release()
	p.spool, p.starts = p.Env.NewSpool(p.Types), nil
}
