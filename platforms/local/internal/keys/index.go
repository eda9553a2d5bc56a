package keys

import (
	"cmp"
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

// Index finds the rows of a table that have a given key. Several goroutines may read it at once.
type Index struct {
	// Filters has an entry for each key column: its values if it is strict and [Filterable], and otherwise nil.
	Filters []*Filter

	keys      []Key
	table     *Table    // gives each key an id, unless ranks does or there is no key
	shards    *shards   // in place of table, for many keys of varying length
	composite composite // how table sees the key, if not as it is
	ranks     []int32   // one dense integer's id is the number of bits before its own: this counts them for each word
	gapless   bool      // whether all the bits in its range are set, so that no rank need be read
	starts    []int32   // where each id's rows are; nil if each id has exactly one
	rows      []int32
	account   store.Account
}

// NewIndex indexes a table by the given columns. With no key, every row matches.
func NewIndex(crew Crew, t *store.Table, columns []int, keys []Key, account store.Account) (*Index, error) {
	x := &Index{keys: keys, Filters: make([]*Filter, len(keys)), account: account}
	if err := x.makeFilters(crew, t, columns); err != nil {
		return nil, err
	}
	if err := x.account.Add(12 * int64(t.Len())); err != nil {
		return nil, err
	}
	x.composite = newComposite(x.Filters)
	number, shared := x.numberByInserting, crew.Workers > 1 && t.Len() > sharedRows
	switch {
	case len(keys) == 0, len(keys) == 1 && x.Filters[0] != nil && x.Filters[0].exact:
		number = x.numberByRank
	case shared && !slices.ContainsFunc(keys, irregular):
		number = x.numberTogether
	case shared && newLayout(keys).packed:
		number = x.numberInShards
	}
	ids := make([]int32, t.Len())
	count, err := number(crew, t, columns, ids)
	if err != nil {
		return nil, err
	}
	return x, x.arrange(crew, ids, count)
}

func (x *Index) makeFilters(crew Crew, t *store.Table, columns []int) error {
	if t.Len() <= sharedRows {
		crew = crew.serial()
	}
	accounts := make([]store.Account, len(columns)) // without a limit, since x.account is not for several workers
	err := crew.Each(len(columns), func(i int) (err error) {
		if x.keys[i].Strict && Filterable(x.keys[i].Type) {
			x.Filters[i], err = NewFilter(columnOf(t, columns[i]), math.MaxInt64, &accounts[i])
		}
		return err
	})
	for _, account := range accounts {
		err = cmp.Or(err, x.account.Add(account.Held()))
	}
	return err
}

func irregular(key Key) bool { return !key.Strict || width(key.Type) == 0 }

func columnOf(t *store.Table, column int) Column {
	return func(visit func(*vector.Vector)) error {
		for _, segment := range t.Segments() {
			visit(segment.Columns[column])
		}
		return nil
	}
}

func keyBytes(t *store.Table, columns []int) (bytes int64) {
	for _, column := range columns {
		bytes += t.Column(column).Filled
	}
	return bytes
}

func (x *Index) newTable(ctx context.Context) {
	key := x.keys
	if x.composite != nil {
		key = oneInteger
	}
	x.table = NewTable(ctx, key, x.account.Another())
}

func (x *Index) rank() (count int) {
	x.ranks = make([]int32, len(x.Filters[0].bits))
	for i, word := range x.Filters[0].bits {
		x.ranks[i] = int32(count)
		count += bits.OnesCount64(word)
	}
	x.gapless = int64(count-1) == x.Filters[0].Max-x.Filters[0].Min
	return count
}

// Each way to number the rows gives them the id of their key, or -1 if it can match nothing, and returns the number
// of ids.

func (x *Index) numberByRank(crew Crew, t *store.Table, columns []int, ids []int32) (count int, err error) {
	if count = 1; len(columns) > 0 {
		count = x.rank()
	}
	if err := x.account.Add(4 * int64(len(x.ranks))); err != nil {
		return 0, err
	}
	return count, crew.eachSegment(t, columns, func(s *Scratch, key []*vector.Vector, first, n int) error {
		found, err := x.Find(s, key, n)
		copy(ids[first:], found)
		return err
	})
}

func (x *Index) numberByInserting(crew Crew, t *store.Table, columns []int, ids []int32) (int, error) {
	x.newTable(crew.Context)
	err := cmp.Or(x.table.Reserve(t.Len()), x.table.reserveLongKeys(t.Len(), keyBytes(t, columns)))
	if err != nil {
		return 0, err
	}
	err = crew.serial().eachSegment(t, columns, func(s *Scratch, key []*vector.Vector, first, n int) error {
		found, _, err := x.table.Insert(s, x.composite.combine(s, key, n), n)
		x.dropNulls(found, key)
		copy(ids[first:], found)
		return err
	})
	return x.table.Len(), err
}

func (x *Index) numberTogether(crew Crew, t *store.Table, columns []int, ids []int32) (int, error) {
	x.newTable(crew.Context)
	words := make([]uint64, t.Len()*x.table.fixed)
	err := crew.eachSegment(t, columns, func(s *Scratch, key []*vector.Vector, first, n int) error {
		err := x.table.prepare(s, x.composite.combine(s, key, n), n)
		copy(words[first*x.table.fixed:], s.words)
		x.dropNulls(store.Span(ids[first:], first, first+n), key)
		return err
	})
	if err != nil {
		return 0, err
	}
	return t.Len(), x.table.fill(crew, words, ids)
}

// arrange lists the rows id by id.
func (x *Index) arrange(crew Crew, ids []int32, count int) error {
	if x.ranks != nil && count == len(ids) { // each row has a rank of its own
		const taskRows = taskSegments * store.SegmentRows
		x.rows = make([]int32, count)
		return crew.Each((count+taskRows-1)/taskRows, func(task int) error {
			for row := task * taskRows; row < min((task+1)*taskRows, count); row++ {
				x.rows[ids[row]] = int32(row)
			}
			return nil
		})
	}
	x.rows = ids
	if count == len(ids) && inPlace(ids) {
		return nil
	}
	return x.sort(crew.Context, ids, count)
}

func inPlace(ids []int32) bool {
	for row, id := range ids {
		if int(id) != row {
			return false
		}
	}
	return true
}

func (x *Index) sort(ctx context.Context, ids []int32, count int) error {
	starts := make([]int32, count+2)
	for row, id := range ids {
		if row%checkEvery == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if id >= 0 {
			starts[id+2]++
		}
	}
	unique := true
	for i := 2; i < len(starts); i++ {
		unique = unique && starts[i] == 1
		starts[i] += starts[i-1]
	}
	x.rows = make([]int32, starts[count+1])
	for row, id := range ids {
		if row%checkEvery == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if id >= 0 {
			x.rows[starts[id+1]] = int32(row)
			starts[id+1]++
		}
	}
	if !unique {
		x.starts = starts
	}
	return nil
}

// Find returns an id for the key in each of n rows, or -1 if no row has it.
func (x *Index) Find(s *Scratch, columns []*vector.Vector, n int) ([]int32, error) {
	switch {
	case x.table != nil:
		if _, err := x.table.Find(s, x.composite.combine(s, columns, n), n); err != nil {
			return nil, err
		}
	case x.shards != nil:
		if err := x.shards.find(s, columns, n); err != nil {
			return nil, err
		}
	case x.ranks != nil:
		s.ids = store.Sized(s.ids, n)
		x.findDense(s.ids, columns[0].Ints[:n])
	default:
		s.ids = store.Sized(s.ids, n)
		clear(s.ids)
	}
	x.dropNulls(s.ids, columns)
	return s.ids, nil
}

func (x *Index) findDense(ids []int32, values []int64) {
	words, low, ranks := x.Filters[0].bits, x.Filters[0].Min, x.ranks
	if x.gapless {
		span := uint64(x.Filters[0].Max - low)
		for i, value := range values {
			_, outside := bits.Sub64(span, uint64(value-low), 0)
			ids[i] = int32(value-low) | -int32(outside)
		}
		return
	}
	for i, value := range values {
		id := int32(-1)
		if at := uint64(value - low); at/64 < uint64(len(words)) {
			upTo := words[at/64] << (63 - at%64)
			id = (ranks[at/64]+int32(bits.OnesCount64(upTo)))&int32(int64(upTo)>>63) - 1
		}
		ids[i] = id
	}
}

func (x *Index) dropNulls(ids []int32, columns []*vector.Vector) {
	for c, key := range x.keys {
		if v := columns[c]; key.Strict && v.MayHaveNulls() {
			for i := range ids {
				if v.IsNull(i) {
					ids[i] = -1
				}
			}
		}
	}
}

// Release gives the index's memory back to the budget.
func (x *Index) Release() {
	x.account.Release()
	if x.table != nil {
		x.table.Release()
	}
	if x.shards != nil {
		for _, part := range x.shards.parts {
			part.Release()
		}
	}
}

// Unique returns the only row of each id, and whether that is how the rows are.
func (x *Index) Unique() ([]int32, bool) { return x.rows, x.starts == nil }

// Rows returns the rows that have the key with the given id. There may be none.
func (x *Index) Rows(id int32) []int32 {
	if x.starts == nil {
		return x.rows[id : id+1]
	}
	return x.rows[x.starts[id]:x.starts[id+1]]
}

// Len returns the number of ids.
func (x *Index) Len() int {
	if x.starts == nil {
		return len(x.rows)
	}
	return len(x.starts) - 2
}

// IDs returns the id of each of the table's rows, or -1 for one that matches nothing.
func (x *Index) IDs(rows int) []int32 {
	ids := slices.Repeat([]int32{-1}, rows)
	for id := range int32(x.Len()) {
		for _, row := range x.Rows(id) {
			ids[row] = id
		}
	}
	return ids
}

// MeanMatches returns how many rows have a row's key, on average.
func (x *Index) MeanMatches() float64 {
	if x.starts == nil {
		return 1
	}
	var pairs float64
	for id := range int32(x.Len()) {
		count := float64(len(x.Rows(id)))
		pairs += count * count
	}
	return pairs / float64(max(len(x.rows), 1))
}
