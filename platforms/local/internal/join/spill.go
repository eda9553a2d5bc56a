package join

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/wayang/wayang/internal/compute/pieces"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/local/internal/flow"
	"github.com/wayang/wayang/platforms/local/internal/keys"
	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

const (
	indexBytes = 56 // about what an index takes for each row, at most
	sieveShare = 32 // the sieve of a spilled join takes at most one part in so many of the budget
)

// hold runs the build side into a table or, if that does not fit, into partitions on disk.
func (j *Join) hold(ctx context.Context) (err error) {
	types := store.Types(j.Build.Columns)
	var spilling atomic.Bool
	rows := j.Env.NewHolder(types, holder, flow.Overhead{PerRow: j.rowBytes(), Copied: j.longKeys()})
	parts := sync.OnceValue(func() *flow.Partitions { return j.Env.NewPartitions(types, j.Build.Keys, j.Keys) })
	overflow := func(w *flow.Worker, t *store.Table) error {
		spilling.Store(true)
		return parts().AddTable(w, t)
	}
	if j.whole {
		overflow = nil
	}
	err = j.Build.Flow(ctx, func(w *flow.Worker, b *vector.Batch, some []int32) error {
		if spilling.Load() {
			return parts().Add(w, b, some)
		}
		return rows.Add(w, b, some, overflow)
	})
	if err != nil {
		return err
	}
	if !spilling.Load() {
		j.table, err = rows.Table()
		return err
	}
	j.spilled, j.sieved = parts(), j.Env.Account(holder)
	if err := rows.Drain(ctx, overflow); err != nil {
		return err
	}
	return j.spilled.Finish()
}

// rowBytes returns about what the indexes take for each row, at most.
func (j *Join) rowBytes() int64 {
	if j.plan == nil {
		return indexBytes
	}
	return indexBytes + j.plan.rowBytes
}

// longKeys returns the build side's columns of text and lists that the indexes copy, once for each copy.
func (j *Join) longKeys() []int {
	copied := slices.Clone(j.Build.Keys)
	if j.plan != nil {
		for _, c := range operators.ColumnsOf(j.plan.build...) {
			at := operators.IndexOf(j.Build.Columns, c.ID)
			copied = append(copied, at, at) // as an operand, and in a hash table
		}
	}
	return slices.DeleteFunc(copied, func(column int) bool {
		return !pieces.Varies(vector.LayoutOf(j.Build.Columns[column].Type))
	})
}

// joinSpilled splits the probe side as the build side was, and joins each pair of partitions.
func (j *Join) joinSpilled(ctx context.Context, push flow.Push) error {
	probe := j.Env.NewPartitions(store.Types(j.Probe.Columns), j.Probe.Keys, j.Keys)
	defer probe.Release()
	if err := j.Probe.Flow(ctx, probe.Add); err != nil {
		return err
	}
	if err := probe.Finish(); err != nil {
		return err
	}
	var rows int64
	for _, part := range j.spilled.Parts {
		rows += part.Rows
	}
	return j.Env.EachPartition(ctx, push, func(env flow.Env, i int) flow.Flow {
		p := pair{Join: j, env: env, build: spooled{j.Build, j.spilled.Parts[i]}, probe: spooled{j.Probe, probe.Parts[i]}}
		if p.probe.weight() < p.build.weight() {
			p.build, p.probe = p.probe, p.build
		}
		switch {
		case p.build.Rows == 0 && (p.probe.Rows == 0 || !p.probe.Keep.wantsUnmatched()):
			return flow.Concat(nil)
		case len(j.Keys) == 0 || env.Depth == flow.MaxDepth || 2*p.build.Rows > rows: // splitting again is no use
			return p.inPieces
		default:
			return p.over(env.Replay(p.build.Spool), false).Flow()
		}
	})
}

// spooled is one partition of a side.
type spooled struct {
	Side
	*flow.Spool
}

func (s spooled) weight() int64 { return s.Bytes + s.Rows*indexBytes }

// pair is the partitions of both sides that have the same keys.
type pair struct {
	*Join
	env          flow.Env
	build, probe spooled
}

// over returns the join of some of the build side's rows with all of the probe side.
func (p pair) over(build flow.Flow, whole bool) *Join {
	j := &Join{
		Env: p.env, Build: p.build.Side, Probe: p.probe.Side, Keys: p.Keys, Residual: p.Residual, Place: p.Place,
		Pairs: p.Pairs, Output: p.Output, whole: whole,
	}
	j.Build.Flow, j.Probe.Flow = build, p.env.Replay(p.probe.Spool)
	return j
}

// inPieces joins partitions that cannot be split by key. A row's matches are all known only while it is in the piece
// that is held, so a probe side that keeps rows of its own takes a turn as the build side.
func (p pair) inPieces(ctx context.Context, push flow.Push) error {
	if p.Pairs || p.build.Keep != None {
		if err := p.eachPiece(ctx, p.Pairs, push); err != nil {
			return err
		}
	}
	if p.build, p.probe = p.probe, p.build; p.build.Keep == None {
		return nil
	}
	return p.eachPiece(ctx, false, push)
}

// eachPiece holds as much of the build side at a time as fits, and gives the rows that it keeps, and perhaps pairs.
func (p pair) eachPiece(ctx context.Context, pairs bool, push flow.Push) error {
	next, batch := 0, store.NewBatch(store.Types(p.build.Columns))
	var j *Join
	j = p.over(func(ctx context.Context, push flow.Push) error {
		return p.env.Each(ctx, 1, func(w *flow.Worker, _ int) error {
			var keyBytes int64
			for rows := 0; next < p.build.Blocks() && (rows == 0 || j.hasRoom(rows, keyBytes)); next++ {
				if err := p.build.Read(next, batch); err != nil {
					return err
				}
				if err := push.UnlessCancelled(w, batch); err != nil {
					return err
				}
				rows += batch.Len
				for _, column := range j.longKeys() {
					keyBytes += batch.Columns[column].RangeSize(0, batch.Len)
				}
			}
			return nil
		})
	}, true)
	j.Pairs, j.Probe.Keep = pairs, None
	for piece := j.Flow(); next < p.build.Blocks(); {
		if err := piece(ctx, push); err != nil {
			return err
		}
	}
	return nil
}

func (j *Join) hasRoom(rows int, keyBytes int64) bool {
	return rows < store.MaxRows/2 && !j.Env.Crowded(int64(rows)*j.rowBytes()+keyBytes)
}

// replay returns the rows of all the partitions.
func replay(env flow.Env, partitions *flow.Partitions) flow.Flow {
	var parts []flow.Flow
	for _, part := range partitions.Parts {
		parts = append(parts, env.Replay(part))
	}
	return flow.Concat(parts)
}

// siftSpilled reads the spilled build side again for the sieves, which spare the disk the probe rows that they drop.
func (j *Join) siftSpilled(ctx context.Context) (err error) {
	for i, sieve := range j.Sieves {
		if sieve == nil || !sieve.Wanted {
			continue
		}
		values := func(visit func(*vector.Vector)) error {
			return replay(flow.Env{Workers: 1}, j.spilled)(ctx, func(_ *flow.Worker, b *vector.Batch, _ []int32) error {
				visit(b.Columns[j.Build.Keys[i]])
				return nil
			})
		}
		if sieve.Keys, err = keys.NewFilter(values, j.Env.Memory.Limit()/sieveShare, &j.sieved); err != nil {
			return err
		}
	}
	return nil
}
