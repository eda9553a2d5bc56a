package join

import (
	"context"

	"github.com/wayang/wayang/platforms/local/internal/flow"
	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

// A small probe side is one morsel, however many pairs it makes. So a worker whose rows have many matches each puts some
// of them aside, and all the workers share those at the end.
const (
	manyMatches    = 64      // for each probe row
	pieceRows      = 64      // of the rows that were put aside, in a morsel
	fewPairs       = 1 << 16 // not worth sharing
	postponedBytes = 2 << 20 // for each worker
)

// probeOrPostpone takes a worker's first batch in pieces, to see how many matches the rows have.
func (p *prober) probeOrPostpone(w *flow.Worker, b *vector.Batch, rows []int32, push flow.Push) error {
	for rest := store.Selected(b, rows); len(rest) > 0; {
		if p.shouldPostpone() {
			return p.postponed.Append(b.Columns, rest)
		}
		if p.rowsProbed >= vector.BatchRows {
			return p.probe(w, b, selection(b, rest), push)
		}
		n := min(len(rest), pieceRows)
		err := p.probe(w, b, selection(b, rest[:n]), push)
		if err != nil {
			return err
		}
		rest = rest[n:]
	}
	return nil
}

// selection returns nil for all the rows of a batch.
func selection(b *vector.Batch, rows []int32) []int32 {
	if len(rows) == b.Len {
		return nil
	}
	return rows
}

func (p *prober) shouldPostpone() bool {
	if p.pairsTried < fewPairs+manyMatches*p.rowsProbed {
		return false
	}
	if p.postponed == nil {
		p.postponed = store.NewTable(store.Types(p.Probe.Columns), p.Env.Account(holder))
	}
	return p.postponed.Bytes()+int64(p.postponed.Len()) < postponedBytes && !p.Env.Crowded(postponedBytes)
}

// probePostponed probes the rows that the workers have put aside.
func (j *Join) probePostponed(ctx context.Context, probers *flow.Local[prober], push flow.Push) error {
	type piece struct {
		batch *vector.Batch
		rows  []int32
	}
	var pieces []piece
	for _, p := range probers.Made() {
		if p.postponed == nil {
			continue
		}
		for _, segment := range p.postponed.Segments() {
			for from := 0; from < segment.Len; from += pieceRows {
				pieces = append(pieces, piece{segment, store.All(segment.Len)[from:min(from+pieceRows, segment.Len)]})
			}
		}
	}
	return j.Env.Each(ctx, len(pieces), func(w *flow.Worker, i int) error {
		p, err := probers.Get(w)
		if err != nil {
			return err
		}
		return p.probe(w, pieces[i].batch, selection(pieces[i].batch, pieces[i].rows), push)
	})
}
