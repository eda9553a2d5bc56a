package reduce

import (
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/local/internal/order"
	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

// MostFrequent is mode over rows that are counted already. Its arguments are the count and the value.
const MostFrequent operators.Func = "most frequent"

// pooledExtremes keeps each group's first row in some order. The rows lie in a table, so that a better one costs no
// allocation and the collector has no pointers to follow. Rows that were beaten are dropped now and then.
type pooledExtremes struct {
	slots[pooledRow]
	order []order.Key // none to keep the row that comes first
	// A struct's members are the pool's columns. Otherwise the result is the last of them.
	isStruct, takesMembers bool
	pool                   *store.Table
	beaten                 int   // rows in the pool
	kept                   int64 // the pool's bytes when it last had no such row

	prefixes        []uint64
	changed, chosen []int32
}

type pooledRow struct {
	prefix uint64 // of the first key
	row    int32  // in the pool, plus one; or the complement of a row of the batch in hand
}

func newPooledExtremes(t operators.Type, sign int) *pooledExtremes {
	types := []operators.Type{t}
	isStruct := t.Kind == operators.KindStruct && len(t.Members()) > 0
	if isStruct {
		types = nil
		for _, member := range t.Members() {
			types = append(types, member.Type)
		}
	}
	e := &pooledExtremes{isStruct: isStruct, pool: store.NewTable(types, store.Account{})}
	for column := 0; sign != 0 && column < len(types); column++ {
		e.order = append(e.order, order.Key{Column: column, Descending: sign > 0, NullsFirst: sign > 0})
	}
	return e
}

func newMostFrequent(t operators.Type) kernel {
	return &pooledExtremes{
		order: []order.Key{{Column: 0, Descending: true}, {Column: 1}},
		pool:  store.NewTable([]operators.Type{operators.BigInt, t}, store.Account{}),
	}
}

func (e *pooledExtremes) resize(groups int) {
	e.slots.resize(groups)
	if groups == 0 {
		e.pool.Release()
		e.beaten, e.kept = 0, 0
	}
}

func (e *pooledExtremes) size() int64 { return e.slots.size() + e.pool.Bytes() }

func (e *pooledExtremes) resultSize(g int32) (size int64) {
	rows := []int32{e.states[g].row - 1}
	for column := range e.pool.Types {
		size += e.pool.Column(column).Size(rows)
	}
	return size
}

func (e *pooledExtremes) add(groups []int32, args []*vector.Vector) error {
	if e.isStruct && !e.takesMembers {
		args = args[0].Children
	}
	return e.offer(groups, args)
}

// offer gives each group a row. Of several for one group, only the best is copied.
func (e *pooledExtremes) offer(groups []int32, columns []*vector.Vector) error {
	e.prefixes, e.changed = store.Sized(e.prefixes, len(groups)), e.changed[:0]
	if len(e.order) > 0 {
		e.order[0].Prefixes(e.prefixes, columns[0])
	}
	for i, g := range groups {
		state := &e.states[g]
		if state.row != 0 && !e.beats(columns, i, *state) {
			continue
		}
		if state.row >= 0 {
			e.changed, e.beaten = append(e.changed, g), e.beaten+int(min(state.row, 1))
		}
		*state = pooledRow{e.prefixes[i], ^int32(i)}
	}
	e.chosen = store.Sized(e.chosen, len(e.changed))
	for i, g := range e.changed {
		e.chosen[i], e.states[g].row = ^e.states[g].row, int32(e.pool.Len()+i+1)
	}
	err := e.pool.Append(columns, e.chosen)
	if err != nil || !e.isWasteful() {
		return err
	}
	return e.compact()
}

// beats reports whether row i of the batch in hand comes before a group's row.
func (e *pooledExtremes) beats(columns []*vector.Vector, i int, best pooledRow) bool {
	if len(e.order) > 0 && e.prefixes[i] != best.prefix {
		return e.prefixes[i] < best.prefix
	}
	for _, key := range e.order {
		v, at := columns[key.Column], int(^best.row)
		if best.row > 0 {
			v, at = e.pool.Column(key.Column).At(best.row - 1)
		}
		if c := key.Compare(columns[key.Column], i, v, at); c != 0 {
			return c < 0
		}
	}
	return false
}

func (e *pooledExtremes) isWasteful() bool {
	const slack = 256 << 10
	grown := e.pool.Bytes() - slack
	return grown > 2*e.kept && 3*e.beaten > e.pool.Len() || grown > 4*e.kept && e.beaten > 0
}

func (e *pooledExtremes) compact() error {
	var rows []int32
	for g := range e.states {
		if state := &e.states[g]; state.row != 0 {
			rows = append(rows, state.row-1)
			state.row = int32(len(rows))
		}
	}
	pool, err := e.pool.Pick(rows)
	if err != nil {
		return err
	}
	e.pool, e.beaten, e.kept = pool, 0, pool.Bytes()
	return nil
}

func (e *pooledExtremes) merge(groups []int32, other kernel, from []int32) error {
	source := other.(*pooledExtremes)
	if source == e {
		e.mergeOwn(groups, from)
		return nil
	}
	owners, rows := make([]int32, 0, len(groups)), make([]int32, 0, len(groups))
	for i, g := range groups {
		more := source.states[from[i]]
		if more.row != 0 && (e.states[g].row == 0 || len(e.order) > 0 && more.prefix <= e.states[g].prefix) {
			owners, rows = append(owners, g), append(rows, more.row-1)
		}
	}
	moved := store.NewBatch(e.pool.Types)
	return source.pool.GatherEach(moved, rows, func() error {
		some := owners[:moved.Len]
		owners = owners[moved.Len:]
		return e.offer(some, moved.Columns)
	})
}

// mergeOwn copies no row: two groups may have the same one.
func (e *pooledExtremes) mergeOwn(groups, from []int32) {
	for i, g := range groups {
		state, more := &e.states[g], e.states[from[i]]
		if state.row == 0 || more.row != 0 && order.CompareIn(e.order, e.pool, more.row-1, state.row-1) < 0 {
			*state = more
		}
	}
}

func (e *pooledExtremes) result(_ *Call, dst *vector.Vector, groups []int32) error {
	rows := make([]int32, len(groups))
	for i, g := range groups {
		rows[i] = e.states[g].row - 1
	}
	if !e.isStruct {
		return e.gather(dst, len(e.pool.Types)-1, rows)
	}
	for column, member := range dst.Children {
		err := e.gather(member, column, rows)
		if err != nil {
			return err
		}
	}
	dst.Advance(len(rows))
	for i, row := range rows {
		if row < 0 {
			dst.SetNull(i)
		}
	}
	return nil
}

// gather fills an empty vector. It spells a dictionary out, since the pool may yet change.
func (e *pooledExtremes) gather(dst *vector.Vector, column int, rows []int32) error {
	err := e.pool.Gather(dst, column, rows)
	if err == nil && dst.Layout == vector.Dictionary {
		*dst = *dst.Clone()
	}
	return err
}
