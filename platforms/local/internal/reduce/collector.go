package reduce

import (
	"cmp"
	"context"
	"slices"

	"github.com/wayang/wayang/internal/compute/spill"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/local/internal/flow"
	"github.com/wayang/wayang/platforms/local/internal/keys"
	"github.com/wayang/wayang/platforms/local/internal/order"
	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

// collector keeps a lister's rows until the end. When memory is short, it moves the rows of its large groups to disk.
// Many small groups are for the aggregate to spill, by partition.
type collector struct {
	env  Env
	call *Call
	listedRows
	types   []operators.Type // of the arguments and the keys of the order
	order   []order.Key
	selects bool
	account store.Account

	spilled  map[int32][]spill.Block // a group's rows on disk, which came before those in memory
	nextLook int64                   // the bytes in memory from which it looks for large groups again

	scratch         keys.Scratch
	group           *vector.Vector
	columns, hashed []*vector.Vector
}

// newCollector also returns the columns of the input that it takes.
func newCollector(env Env, call *Call, input []operators.Type) (*collector, []int) {
	c := &collector{env: env, call: call, account: env.Account(env.Holder), group: vector.New(operators.BigInt)}
	columns := slices.Clone(call.Args)
	if ShowsOrder(call.Func) {
		for _, key := range call.Order {
			columns, key.Column = append(columns, key.Column), len(columns)
			c.order = append(c.order, key)
		}
	}
	if listers[call.Func].ranked || call.Distinct {
		c.order = append(c.order, order.Key{Column: 0})
	}
	for _, column := range columns {
		c.types = append(c.types, input[column])
	}
	c.listedRows, c.selects = c.noRows(0), selects(call, c.types[0])
	return c, columns
}

func (c *collector) noRows(groups int) listedRows {
	withGroup := func(types []operators.Type) []operators.Type { return append(slices.Clip(types), operators.BigInt) }
	l := listedRows{groups: groups, rows: store.NewTable(withGroup(c.types), c.account.Another())}
	if c.call.Distinct {
		key := keys.Grouping(withGroup(c.types[:len(c.call.Args)]))
		l.seen = keys.NewTable(c.env.Context, key, c.account.Another())
	}
	return l
}

func (c *collector) resize(groups int) {
	if groups == 0 {
		c.release()
		c.listedRows, c.spilled, c.nextLook = c.noRows(0), nil, 0
	}
	c.groups = groups
}

func (c *collector) size() int64 { return 4 * int64(c.groups) }

func (c *collector) release() {
	c.account.Release()
	c.listedRows.release()
}

func (c *collector) add(groups []int32, args []*vector.Vector) error {
	err := c.insert(groups, args)
	if err != nil {
		return err
	}
	return c.spillIfCrowded()
}

func (c *collector) insert(groups []int32, args []*vector.Vector) (err error) {
	c.group.Ints, c.group.Len = store.Sized(c.group.Ints, len(groups)), len(groups)
	for i, g := range groups {
		c.group.Ints[i] = int64(g)
	}
	rows := store.All(len(groups))
	if c.seen != nil {
		c.hashed = append(append(c.hashed[:0], args[:len(c.call.Args)]...), c.group)
		_, rows, err = c.seen.Insert(&c.scratch, c.hashed, len(groups))
		if err != nil {
			return err
		}
	}
	c.columns, c.starts = append(append(c.columns[:0], args...), c.group), nil
	return cmp.Or(c.rows.Append(c.columns, rows), c.reserve())
}

// reserve takes the memory that the rows will need when they are put in order.
func (c *collector) reserve() error {
	const arrangedBytes = 12 // a row's number and its ordinal
	if c.selects || len(c.order) == 0 {
		return c.account.Set(arrangedBytes * int64(c.rows.Len()))
	}
	return c.account.Set(order.RowBytes * int64(c.rows.Len()))
}

func (c *collector) merge(groups []int32, other kernel, from []int32) error {
	source := other.(*collector)
	for i := 0; len(source.spilled) > 0 && i < len(groups); i++ {
		c.addBlocks(groups[i], source.spilled[from[i]]...)
	}
	if len(from) == source.groups && c.seen == nil && !c.call.ShowsInputOrder() {
		return c.adopt(groups, source, from)
	}
	return c.copyGroups(groups, &source.listedRows, from, c.add)
}

// adopt takes all of another collector's rows without a copy, in no particular order.
func (c *collector) adopt(groups []int32, source *collector, from []int32) error {
	renumbered := make([]int64, len(groups))
	for i, g := range groups {
		renumbered[from[i]] = int64(g)
	}
	for _, segment := range source.rows.Segments() {
		owners := groupsIn(segment)
		for row, g := range owners {
			owners[row] = renumbered[g]
		}
	}
	rows, err := store.Combine([]*store.Table{c.rows, source.rows})
	if err != nil {
		return err
	}
	c.rows, c.starts = rows, nil
	source.account.Release()
	return c.reserve()
}

// copyGroups passes add the rows that some groups have in source, under the matching ones of groups.
func (c *collector) copyGroups(groups []int32, source *listedRows, from []int32,
	add func(groups []int32, args []*vector.Vector) error,
) error {
	err := source.arrange(c.env.Context, flow.Env{Workers: 1})
	if err != nil {
		return err
	}
	rows, owners := source.moved[:0], source.owners[:0]
	for i, g := range groups {
		for _, row := range source.rowsOf(from[i]) {
			rows, owners = append(rows, row), append(owners, g)
		}
	}
	source.moved, source.owners = rows, owners
	if source.batch == nil {
		source.batch = store.NewBatch(c.types)
	}
	return source.rows.GatherEach(source.batch, rows, func() error {
		some := owners[:source.batch.Len]
		owners = owners[len(some):]
		return cmp.Or(c.env.Context.Err(), add(some, source.batch.Columns))
	})
}

// finish puts the rows in order, or only by group if that will do.
func (c *collector) finish(ctx context.Context, env flow.Env) error {
	err := c.completeSpilled()
	switch {
	case err != nil:
		return err
	case c.selects:
		return c.arrangeOrdinals(ctx, env)
	case len(c.order) == 0:
		return c.arrange(ctx, env)
	}
	c.account.Release()
	byGroup := slices.Insert(slices.Clone(c.order), 0, order.Key{Column: len(c.types)})
	c.arranged, err = order.Sort(ctx, env, c.rows, byGroup, &c.account)
	if err != nil {
		return err
	}
	_, err = c.count(ctx, env)
	return err
}

func (c *collector) resultSize(g int32) int64 {
	if c.spilled[g] != nil {
		return vector.BatchBytes
	}
	if listers[c.call.Func].ranked {
		return c.rows.Column(0).Widest()
	}
	var size int64
	for arg := range c.call.Args {
		size += c.rows.Column(arg).Size(c.rowsOf(g))
	}
	return size
}

func (c *collector) result(call *Call, dst *vector.Vector, groups []int32) (err error) {
	args := columnsOf(c.rows, []int{0, 1}[:len(call.Args)])
	for _, g := range groups {
		switch {
		case c.spilled[g] != nil:
			err = c.appendSpilled(call, dst, c.spilled[g])
		case c.selects:
			appendSelected(c.env.Context, call, c.ordinals[c.starts[g]:c.starts[g+1]], dst)
		default:
			err = appendListed(c.env.Env, call, args, c.rowsOf(g), dst)
		}
		if err != nil {
			return err
		}
	}
	return c.env.Context.Err()
}
