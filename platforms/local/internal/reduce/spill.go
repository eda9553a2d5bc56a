package reduce

import (
	"cmp"
	"context"
	"sync/atomic"

	"github.com/wayang/wayang/internal/compute/spill"
	"github.com/wayang/wayang/platforms/local/internal/flow"
	"github.com/wayang/wayang/platforms/local/internal/order"
	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

const (
	// largeGroup is the bytes from which a group's rows are worth a block of their own on disk.
	largeGroup = 16 << 10
	// leastSpilled is so few bytes that a collector never spills them.
	leastSpilled = 256 << 10
)

// spillIfCrowded moves the large groups to disk if memory is short and they hold at least half of the rows' bytes.
func (c *collector) spillIfCrowded() error {
	held := c.rows.Bytes()
	if held < max(c.nextLook, leastSpilled) {
		return nil
	}
	full := c.env.Crowded(c.env.Memory.Used()/2) || c.rows.Len() > store.MaxRows/2
	if !full || !spill.Storable(c.types...) {
		return nil
	}
	sizes := c.groupSizes()
	var large, small int64
	for _, size := range sizes {
		if size >= largeGroup {
			large += size
		} else {
			small += size
		}
	}
	if large < small {
		c.nextLook = held + held/4
		return nil
	}
	c.nextLook = 0
	return c.spill(func(g int32) bool { return sizes[g] >= largeGroup })
}

func (c *collector) groupSizes() []int64 {
	if c.groups == 1 {
		return []int64{c.rows.Bytes()}
	}
	sizes := make([]int64, c.groups)
	for _, segment := range c.rows.Segments() {
		for row, g := range groupsIn(segment) {
			sizes[g] += segment.RangeSize(row, row+1)
		}
	}
	return sizes
}

// completeSpilled moves to disk the last rows of the groups that have others there.
func (c *collector) completeSpilled() error {
	if len(c.spilled) == 0 {
		return nil
	}
	return c.spill(func(g int32) bool { return c.spilled[g] != nil })
}

// spill moves the rows of the chosen groups to disk, and those of the others to a new table.
func (c *collector) spill(chosen func(g int32) bool) error {
	old := c.listedRows
	defer old.release()
	c.listedRows = c.noRows(old.groups)
	c.account.Release()
	err := old.arrange(c.env.Context, flow.Env{Workers: 1})
	if err != nil {
		return err
	}
	var kept []int32
	batch := store.NewBatch(c.types)
	for g := range int32(old.groups) {
		if !chosen(g) {
			kept = append(kept, g)
			continue
		}
		err := old.rows.GatherEach(batch, old.rowsOf(g), func() error {
			block, err := c.env.File.Write(batch)
			c.addBlocks(g, block)
			return cmp.Or(err, c.env.Context.Err())
		})
		if err != nil {
			return err
		}
	}
	return c.copyGroups(kept, &old, kept, c.insert)
}

func (c *collector) addBlocks(g int32, blocks ...spill.Block) {
	if len(blocks) == 0 {
		return
	}
	if c.spilled == nil {
		c.spilled = map[int32][]spill.Block{}
	}
	c.spilled[g] = append(c.spilled[g], blocks...)
}

// appendSpilled appends the result for a group whose rows are all on disk. It sorts them as any sort does, and so
// holds little besides the result.
func (c *collector) appendSpilled(call *Call, dst *vector.Vector, blocks []spill.Block) error {
	ctx, env, lister := c.env.Context, c.env.Env, listers[call.Func]
	if c.groups > 1 { // the other workers have groups of their own
		env.Workers = 1
	}
	rows := env.ReplayBlocks(c.env.File, c.types, blocks)
	if c.call.Distinct {
		spool, err := env.Collect(ctx, c.withoutRepeats(env, rows), c.types, c.env.Holder)
		if err != nil {
			return err
		}
		defer spool.Release()
		rows = env.Replay(spool)
	}
	count, size, err := c.measure(ctx, rows)
	if err != nil {
		return err
	}
	account := env.Account(c.env.Holder)
	defer account.Release()
	if !lister.ranked {
		err = cmp.Or(makeRoom(env, call, dst, count, size), account.Add(dst.Size()))
		if err != nil {
			return err
		}
	}
	if len(c.order) > 0 {
		rows = order.Flow(env, rows, c.types, len(c.call.Args), c.order, order.Top{})
	}
	return lister.streamed(call, count, dst, func(use func(*vector.Batch) error) error {
		return flow.InOrder(rows)(ctx, func(_ *flow.Worker, b *vector.Batch, _ []int32) error { return use(b) })
	})
}

// measure returns the number of rows, and the bytes of their arguments.
func (c *collector) measure(ctx context.Context, rows flow.Flow) (count int, size int64, err error) {
	var counted, measured atomic.Int64
	err = rows(ctx, func(_ *flow.Worker, b *vector.Batch, _ []int32) error {
		args := vector.Batch{Columns: b.Columns[:len(c.call.Args)]}
		counted.Add(int64(b.Len))
		measured.Add(args.RangeSize(0, b.Len))
		return nil
	})
	return int(counted.Load()), measured.Load(), err
}

// withoutRepeats gives one row for each distinct list of arguments.
func (c *collector) withoutRepeats(env flow.Env, rows flow.Flow) flow.Flow {
	byArgs := []order.Key{{Column: 0}, {Column: 1}}[:len(c.call.Args)]
	sorted := flow.InOrder(order.Flow(env, rows, c.types, len(c.types), byArgs, order.Top{}))
	return func(ctx context.Context, push flow.Push) error {
		last := store.NewBatch(c.types)
		var kept []int32
		return sorted(ctx, func(w *flow.Worker, b *vector.Batch, _ []int32) error {
			kept = kept[:0]
			if last.Len == 0 || order.Compare(byArgs, last, 0, b, 0) != 0 {
				kept = append(kept, 0)
			}
			for row := 1; row < b.Len; row++ {
				if order.Compare(byArgs, b, row-1, b, row) != 0 {
					kept = append(kept, int32(row))
				}
			}
			last.Reset()
			last.AppendRange(b, b.Len-1, b.Len)
			return push.Some(w, b, kept)
		})
	}
}
