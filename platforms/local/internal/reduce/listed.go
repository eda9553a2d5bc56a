package reduce

import (
	"context"

	"github.com/wayang/wayang/platforms/local/internal/flow"
	"github.com/wayang/wayang/platforms/local/internal/keys"
	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

// listedRows is the rows that a collector has in memory. A counting sort arranges them by group.
type listedRows struct {
	groups int
	rows   *store.Table // the arguments, the keys of the order, and last the group
	seen   *keys.Table  // for DISTINCT: the arguments and the group

	starts   []int32 // where each group's rows are in arranged or ordinals; nil until they are arranged
	arranged []int32
	ordinals []int64 // of the first argument

	// For rows on their way to another collector.
	moved, owners []int32
	batch         *vector.Batch
}

func (l *listedRows) release() {
	l.rows.Release()
	if l.seen != nil {
		l.seen.Release()
	}
}

func groupsIn(segment *vector.Batch) []int64 { return segment.Columns[len(segment.Columns)-1].Ints }

func (l *listedRows) rowsOf(g int32) []int32 { return l.arranged[l.starts[g]:l.starts[g+1]] }

// eachSegment visits the segments in as many consecutive shares as there are lists of cursors.
func (l *listedRows) eachSegment(
	ctx context.Context, env flow.Env, cursors [][]int32, visit func(segment int, next []int32),
) error {
	segments, shares := len(l.rows.Segments()), len(cursors)
	return env.Each(ctx, shares, func(w *flow.Worker, share int) error {
		for segment := segments * share / shares; segment < segments*(share+1)/shares; segment++ {
			err := w.Check()
			if err != nil {
				return err
			}
			visit(segment, cursors[share])
		}
		return nil
	})
}

// count finds where each group starts. For each worker, it returns where its first row of each group goes.
func (l *listedRows) count(ctx context.Context, env flow.Env) ([][]int32, error) {
	const leastRows, lineInts = 1 << 16, 16
	cursors := make([][]int32, max(min(env.Workers, l.rows.Len()/max(l.groups, leastRows)), 1))
	for share := range cursors {
		cursors[share] = make([]int32, l.groups, l.groups+lineInts) // no two workers write to one cache line
	}
	err := l.eachSegment(ctx, env, cursors, func(segment int, counts []int32) {
		for _, g := range groupsIn(l.rows.Segments()[segment]) {
			counts[g]++
		}
	})
	l.starts = make([]int32, l.groups+1)
	var end int32
	for g := range l.groups {
		for _, next := range cursors {
			next[g], end = end, end+next[g]
		}
		l.starts[g+1] = end
	}
	return cursors, err
}

// arrange lists each group's rows in their order of arrival, unless that is done.
func (l *listedRows) arrange(ctx context.Context, env flow.Env) error {
	if len(l.starts) == l.groups+1 {
		return nil
	}
	cursors, err := l.count(ctx, env)
	if err != nil {
		return err
	}
	arranged := make([]int32, l.rows.Len())
	l.arranged = arranged
	return l.eachSegment(ctx, env, cursors, func(segment int, next []int32) {
		first := l.rows.Start(segment)
		for i, g := range groupsIn(l.rows.Segments()[segment]) {
			arranged[next[g]] = int32(first + i)
			next[g]++
		}
	})
}

// arrangeOrdinals puts each group's ordinals together.
func (l *listedRows) arrangeOrdinals(ctx context.Context, env flow.Env) error {
	cursors, err := l.count(ctx, env)
	if err != nil {
		return err
	}
	arranged := make([]int64, l.rows.Len())
	l.ordinals = arranged
	return l.eachSegment(ctx, env, cursors, func(segment int, next []int32) {
		b := l.rows.Segments()[segment]
		var room [store.SegmentRows]int64
		ordinals := ordinalsOf(b.Columns[0], room[:b.Len])
		for i, g := range groupsIn(b) {
			arranged[next[g]] = ordinals[i]
			next[g]++
		}
	})
}
