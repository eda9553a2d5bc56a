// Package keys holds the hash tables of joins, groups and DISTINCT. They work a batch at a time, and treat as equal
// what SQL does: NaN and NaN, -0 and 0, a month and 30 days, a decimal in either layout.
package keys

import (
	"cmp"
	"context"
	"math"
	"math/bits"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

const (
	// cachedSlots is the size past which a table is assumed not to fit in the processor's cache.
	cachedSlots = 1 << 15
	shortWords  = 4
)

// Table numbers distinct keys from 0, in the order in which they first appear. It probes linearly, and is at most
// half full.
type Table struct {
	layout
	ctx     context.Context // stops the table while it grows
	count   int             // of the keys
	indexed int             // of the keys that are in a cell or a slot
	shift   uint            // turns a hash into a slot
	account store.Account

	words  []uint64 // the keys, in the order of their ids
	starts []uint32 // of each packed key in words, and the end

	// A single key sits in its cell too.
	cells  []cell
	nullID int32         // plus one
	nulls  vector.Bitmap // the ids of NULL, up to the last

	// The slot of any other has the top half of its hash, over its start if it is packed and else its id plus one.
	slots []uint64
}

type cell struct {
	key uint64
	id  int32 // plus one
}

// NewTable returns an empty table for a key of at least one column.
func NewTable(ctx context.Context, keys []Key, account store.Account) *Table {
	t := &Table{layout: newLayout(keys), ctx: ctx, account: account}
	if t.packed { // no key starts at 0, so no slot in use is 0
		t.words, t.starts = []uint64{0}, []uint32{1}
	}
	return t
}

// NewHasher returns a table that serves only for [Table.Hash].
func NewHasher(keys []Key) *Table { return NewTable(context.Background(), keys, store.Account{}) }

// Grouping returns the key of columns whose NULLs are equal.
func Grouping(types []operators.Type) []Key {
	keys := make([]Key, len(types))
	for i, t := range types {
		keys[i].Type = t
	}
	return keys
}

// Len returns the number of keys.
func (t *Table) Len() int { return t.count }

// Bytes returns the memory that the table holds.
func (t *Table) Bytes() int64 { return t.account.Held() }

// Release gives the table's memory back to the budget.
func (t *Table) Release() { t.account.Release() }

// Reset empties the table and keeps its memory.
func (t *Table) Reset() {
	if t.indexed > 0 {
		clear(t.cells)
		clear(t.slots)
	}
	t.count, t.indexed, t.nullID, t.nulls, t.words = 0, 0, 0, t.nulls[:0], t.words[:0]
	if t.packed {
		t.words, t.starts = t.words[:1], t.starts[:1]
	}
}

// Reserve makes room for a total of n keys.
func (t *Table) Reserve(n int) error {
	old := len(t.cells) + len(t.slots)
	if 2*n <= old {
		return nil
	}
	if n > store.MaxRows {
		return store.ErrTooMany
	}
	power := bits.Len(uint(2*n - 1))
	size, slotBytes := 1<<power, 8
	if t.single {
		slotBytes = 16
	}
	if err := t.account.Add(int64((size - old) * slotBytes)); err != nil {
		return err
	}
	t.shift = uint(64 - power)
	if t.single {
		return t.rehashCells(size)
	}
	return t.rehashSlots(size)
}

// reserveLongKeys makes room in an empty table for n keys of so many bytes in all, if they are long. Room that
// grew by doubling would take up to three times their size.
func (t *Table) reserveLongKeys(n int, bytes int64) error {
	const long = 32
	if !t.packed || bytes < long*int64(n) {
		return nil
	}
	return t.makeRoom(n, int(bytes/8)+n*(2+t.fixed))
}

// touch writes zeros to fresh memory, until ctx ends. A fresh page that is read first takes two faults, not one.
func touch[T any](ctx context.Context, fresh []T) {
	for from := 0; from < len(fresh) && ctx.Err() == nil; from += checkEvery {
		clear(fresh[from:min(from+checkEvery, len(fresh))])
	}
}

func (t *Table) rehashCells(size int) error {
	cells, mask := make([]cell, size), uint64(size-1)
	touch(t.ctx, cells)
	for i, c := range t.cells {
		if i%checkEvery == 0 && t.ctx.Err() != nil {
			break
		}
		if c.id != 0 {
			at := mix(0, c.key) >> t.shift
			for cells[at].id != 0 {
				at = (at + 1) & mask
			}
			cells[at] = c
		}
	}
	t.cells = cells
	return t.ctx.Err()
}

func (t *Table) rehashSlots(size int) error {
	slots, mask := make([]uint64, size), uint64(size-1)
	touch(t.ctx, slots)
	for i, slot := range t.slots {
		if i%checkEvery == 0 && t.ctx.Err() != nil {
			break
		}
		if slot != 0 {
			at := slot >> t.shift
			for slots[at] != 0 {
				at = (at + 1) & mask
			}
			slots[at] = slot
		}
	}
	t.slots = slots
	return t.ctx.Err()
}

// makeRoom lets the table store n more keys, of so many words in all, without growing.
func (t *Table) makeRoom(n, words int) error {
	if t.count+n > store.MaxRows || int64(len(t.words)+words) > math.MaxUint32 {
		return store.ErrTooMany
	}
	before := 8*cap(t.words) + 4*cap(t.starts)
	t.words = withRoom(t.words, words)
	if t.packed {
		t.starts = withRoom(t.starts, n)
	}
	return t.account.Add(int64(8*cap(t.words) + 4*cap(t.starts) - before))
}

// withRoom is [slices.Grow], except that it doubles.
func withRoom[T any](s []T, more int) []T {
	if len(s)+more <= cap(s) {
		return s
	}
	return append(make([]T, 0, max(len(s)+more, 2*cap(s))), s...)
}

// makeRoomFor is makeRoom for all the keys in a scratch.
func (t *Table) makeRoomFor(s *Scratch) error {
	if t.single {
		return t.makeRoom(len(s.words), len(s.words))
	}
	words := 0
	for _, at := range s.spans {
		words += int(at.to - at.from)
	}
	return t.makeRoom(len(s.spans), words)
}

// Insert returns the id of the key in each of n rows, and the rows that brought a new one.
func (t *Table) Insert(s *Scratch, columns []*vector.Vector, n int) (ids, fresh []int32, err error) {
	err = t.prepare(s, columns, n)
	if err == nil {
		err = t.insert(s, t.isLarge())
	}
	return s.ids, s.fresh, err
}

// InsertFrom is [Table.Insert] for some keys of another table. It expects t not to be in the cache.
func (t *Table) InsertFrom(s *Scratch, other *Table, ids []int32) ([]int32, error) {
	other.HashKeys(s, ids)
	err := t.insert(s, true)
	return s.ids, err
}

func (t *Table) insert(s *Scratch, cold bool) error {
	err := cmp.Or(t.Reserve(t.indexed+len(s.hashes)), t.makeRoomFor(s))
	if err != nil {
		return err
	}
	t.probe(s, cold, true)
	t.indexed += len(s.fresh)
	return nil
}

// Append gives the keys of n rows the next ids, without looking for them. Nothing will find them either, so the table
// may come to have a key many times.
func (t *Table) Append(s *Scratch, columns []*vector.Vector, n int) error {
	err := s.encode(&t.layout, columns, n)
	if err != nil {
		return err
	}
	return t.appendAll(s, n)
}

// AppendFrom is [Table.Append] for some keys of another table.
func (t *Table) AppendFrom(s *Scratch, other *Table, ids []int32) error {
	other.refer(s, ids)
	return t.appendAll(s, len(ids))
}

func (t *Table) appendAll(s *Scratch, n int) error {
	err := t.makeRoomFor(s)
	if err != nil {
		return err
	}
	if !t.single {
		for i := range n {
			t.store(s.key(i))
		}
		return nil
	}
	for i := 0; len(s.valid) > 0 && i < n; i++ {
		if !s.valid.Has(i) {
			t.markNull(t.count + i)
		}
	}
	t.words, t.count = append(t.words, s.words...), t.count+n
	return nil
}

// MayRepeat reports whether any key came by [Table.Append].
func (t *Table) MayRepeat() bool { return t.indexed < t.count }

// Find returns the id of the key in each of n rows, or -1. Several goroutines may call it at once.
func (t *Table) Find(s *Scratch, columns []*vector.Vector, n int) ([]int32, error) {
	if err := t.prepare(s, columns, n); err != nil {
		return nil, err
	}
	if t.count > 0 {
		t.probe(s, t.isLarge(), false)
		return s.ids, nil
	}
	for i := range s.ids {
		s.ids[i] = -1
	}
	return s.ids, nil
}

// Hash returns the hash that the table gives the key in each of n rows. Tables use the high bits and leave the low
// ones for partitioning.
func (t *Table) Hash(s *Scratch, columns []*vector.Vector, n int) ([]uint64, error) {
	err := t.prepare(s, columns, n)
	return s.hashes, err
}

// HashKeys returns the hashes of some of the table's keys.
func (t *Table) HashKeys(s *Scratch, ids []int32) []uint64 {
	t.refer(s, ids)
	s.hash(&t.layout)
	return s.hashes
}

// refer makes some of the table's keys those of a scratch.
func (t *Table) refer(s *Scratch, ids []int32) {
	if t.single {
		t.referToWords(s, ids)
		return
	}
	s.words, s.spans = t.words, store.Sized(s.spans, len(ids))
	for i, id := range ids {
		s.spans[i] = t.span(int(id))
	}
}

func (t *Table) referToWords(s *Scratch, ids []int32) {
	s.buffer = store.Sized(s.buffer, len(ids))
	s.words, s.valid = s.buffer, nil
	for i, id := range ids {
		s.words[i] = t.words[id]
	}
	if len(t.nulls) == 0 {
		return
	}
	s.validBuffer = s.validBuffer[:0].Cover(len(ids))
	s.valid = s.validBuffer
	for i, id := range ids {
		if int(id) < 64*len(t.nulls) && t.nulls.Has(int(id)) {
			s.valid.Clear(i)
		}
	}
}

// markNull notes that a single key is NULL.
func (t *Table) markNull(id int) {
	t.nulls = store.Extended(t.nulls, id/64+1)
	t.nulls.Set(id)
}

// prepare encodes and hashes a batch.
func (t *Table) prepare(s *Scratch, columns []*vector.Vector, n int) error {
	s.ids = store.Sized(s.ids, n)
	err := s.encode(&t.layout, columns, n)
	if err == nil {
		s.hash(&t.layout)
	}
	return err
}

func (t *Table) isLarge() bool { return len(t.cells)+len(t.slots) > cachedSlots }

// store adds a key that is not single, for which there is room. It returns what the key's slot should have.
func (t *Table) store(key []uint64) uint64 {
	start := len(t.words)
	t.words = t.words[:start+len(key)]
	stored := t.words[start:]
	if len(key) > shortWords {
		copy(stored, key)
	} else {
		for i := range stored { // cheaper than a call
			stored[i] = key[i]
		}
	}
	t.count++
	if !t.packed {
		return uint64(t.count)
	}
	stored[0] = withID(stored[0], int32(t.count-1))
	t.starts = append(t.starts, uint32(len(t.words)))
	return uint64(start)
}

func (t *Table) span(id int) span {
	if t.packed {
		return span{t.starts[id], t.starts[id+1]}
	}
	return span{uint32(id * t.fixed), uint32((id + 1) * t.fixed)}
}

func (t *Table) key(id int) []uint64 {
	if t.packed {
		return t.words[t.starts[id]:t.starts[id+1]]
	}
	return t.words[id*t.fixed : (id+1)*t.fixed]
}
