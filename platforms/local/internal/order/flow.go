package order

import (
	"context"

	"github.com/wayang/wayang/internal/compute/pieces"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/local/internal/flow"
	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

const holder = "a sort"

// fewRows take next to no time to sort.
const fewRows = 128

// Top says that only the first rows of an order are wanted.
type Top struct {
	Rows   int64        // zero for all
	Cutoff *flow.Cutoff // to keep up to date, or nil
}

// Flow returns the first so many columns of input, in order; the others are only keys. With a top, few more rows are
// held than are wanted.
func Flow(env flow.Env, input flow.Flow, types []operators.Type, shown int, keys []Key, top Top) flow.Flow {
	limited := top.Rows > 0 && top.Rows < store.MaxRows/4
	if limited {
		input = candidates(env.Spilling(), input, types, keys, int(top.Rows), top.Cutoff)
	}
	env = env.Spilling()
	return func(ctx context.Context, push flow.Push) error {
		table, runs, err := Hold(ctx, env, input, types, keys, RowBytes)
		if err != nil {
			return err
		}
		if runs != nil {
			defer runs.Release()
			return runs.Merge(ctx, func(w *flow.Worker, b *vector.Batch, rows []int32) error {
				return push(w, &vector.Batch{Len: b.Len, Columns: b.Columns[:shown]}, rows)
			})
		}
		defer table.Release()
		account := env.Account(holder)
		defer account.Release()
		rows, err := Sort(ctx, env, table, keys, &account)
		if err != nil {
			return err
		}
		if limited {
			rows = rows[:min(len(rows), int(top.Rows))]
		}
		return env.Gather(ctx, table, types[:shown], rows, push)
	}
}

// candidates gives the first n rows that each worker sees, and some others.
func candidates(
	env flow.Env, input flow.Flow, types []operators.Type, keys []Key, n int, shared *flow.Cutoff,
) flow.Flow {
	return func(ctx context.Context, push flow.Push) error {
		if shared != nil {
			shared.Reset()
		}
		tops := flow.NewLocal(env, func() (*leaders, error) {
			table := store.NewTable(types, env.Account(holder))
			return &leaders{env: env, keys: keys, n: n, table: table, shared: shared}, nil
		})
		err := input(ctx, func(w *flow.Worker, b *vector.Batch, rows []int32) error {
			top, _ := tops.Get(w)
			if err := top.add(w.Context(), b, store.Selected(b, rows)); err != nil || !top.crowded() {
				return err
			}
			defer top.table.Release() // the sort takes them as they are, and can spill them
			for _, segment := range top.table.Segments() {
				if err := push.UnlessCancelled(w, segment); err != nil {
					return err
				}
			}
			return nil
		})
		for _, top := range tops.Made() {
			if err == nil {
				err = env.Batches(ctx, top.table.Segments(), push)
			}
			top.table.Release()
		}
		return err
	}
}

// leaders holds one worker's best rows. Now and then it cuts them to n, and from then on admits only rows that come
// before the last of those.
type leaders struct {
	env    flow.Env
	keys   []Key
	n      int
	table  *store.Table
	cutoff *vector.Batch // one row
	shared *flow.Cutoff  // may be nil
	rows   []int32
}

func (l *leaders) add(ctx context.Context, b *vector.Batch, rows []int32) error {
	if l.cutoff != nil {
		rows = l.admitted(b, rows)
	}
	if len(rows) == 0 {
		return nil
	}
	err := l.table.Append(b.Columns, rows)
	if err != nil {
		return err
	}
	spare := l.table.Len() - 2*l.n
	if l.shared != nil && l.table.Len() >= l.n && (l.n <= fewRows || l.cutoff == nil || spare >= 0) {
		return l.cut(ctx) // at once, since the scan can then skip more
	}
	if spare >= vector.BatchRows/2 || spare >= 0 && l.table.Bytes() > pieces.MaxBytes {
		return l.cut(ctx)
	}
	return nil
}

// crowded leaves room for a cut, which sorts the rows and copies half of them.
func (l *leaders) crowded() bool {
	return l.env.Crowded(l.env.Memory.Used() + int64(l.table.Len())*RowBytes)
}

func (l *leaders) admitted(b *vector.Batch, rows []int32) []int32 {
	l.rows = l.rows[:0]
	first := l.keys[0]
	v, limit := b.Columns[first.Column], l.cutoff.Columns[first.Column]
	plain := v.Layout == vector.Ints && limit.Layout == vector.Ints && !v.MayHaveNulls() && !limit.MayHaveNulls()
	for _, row := range rows {
		if plain && v.Ints[row] != limit.Ints[0] {
			if v.Ints[row] < limit.Ints[0] != first.Descending {
				l.rows = append(l.rows, row)
			}
		} else if Compare(l.keys, b, int(row), l.cutoff, 0) < 0 {
			l.rows = append(l.rows, row)
		}
	}
	return l.rows
}

func (l *leaders) cut(ctx context.Context) error {
	account := l.env.Account(holder)
	defer account.Release()
	rows, err := Sort(ctx, flow.Env{}, l.table, l.keys, &account)
	if err != nil {
		return err
	}
	best, err := l.table.Pick(rows[:l.n])
	if err != nil {
		return err
	}
	l.table.Release()
	l.table, l.cutoff = best, store.NewBatch(best.Types)
	err = best.GatherBatch(l.cutoff, []int32{int32(l.n - 1)})
	if err != nil || l.shared == nil {
		return err
	}
	values := make([]operators.Value, len(l.keys))
	for i, key := range l.keys {
		values[i] = l.cutoff.Columns[key.Column].Value(0)
	}
	l.shared.Tighten(values)
	return nil
}
