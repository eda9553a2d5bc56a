package keys

import (
	"bytes"
	"cmp"
	"context"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/wayang/wayang/internal/compute/spill"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

const (
	// A bucket is read whole for each key that may be in it, so it is small.
	bucketKeys, bucketBytes = 64, 8 << 10
	filterBits              = 12 // for each key, while memory allows

	checkEvery = 1 << 14 // how many keys a long loop takes between checks for cancellation
)

// Set tells new keys from those that it has seen, and can move its keys to disk. Each move makes an archive, with a
// Bloom filter in memory, so that a new key seldom costs a read and an old one costs one small read.
type Set struct {
	recent   *Table
	scratch  Scratch
	archives []*archive
	file     *spill.File
	bucket   *vector.Batch // one column of encoded keys
	account  store.Account // of the archives
}

// archive is a hash table on disk.
type archive struct {
	buckets []spill.Block // by the high bits of a hash
	filter  []uint64      // by the low bits; its length is a power of two
}

// NewSet returns an empty set that spills to a file, which it closes when it is released.
func NewSet(ctx context.Context, keys []Key, account store.Account, file *spill.File) *Set {
	return &Set{
		recent: NewTable(ctx, keys, account.Another()), file: file, account: account,
		bucket: store.NewBatch([]operators.Type{operators.Bytes}),
	}
}

// Release gives the set's memory and disk space back.
func (s *Set) Release() {
	s.recent.Release()
	s.account.Release()
	s.file.Close()
}

// Spillable returns the bytes that [Set.Spill] would free.
func (s *Set) Spillable() int64 { return s.recent.account.Held() }

// Add takes the keys of n rows, and returns the rows that brought a new one. They are valid until the next call.
func (s *Set) Add(ctx context.Context, columns []*vector.Vector, n int) ([]int32, error) {
	_, fresh, err := s.recent.Insert(&s.scratch, columns, n)
	if err != nil || len(s.archives) == 0 {
		return fresh, err
	}
	unseen := fresh[:0]
	for _, row := range fresh {
		found, err := s.archived(ctx, s.encoded(columns[0], int(row)), s.scratch.hashes[row])
		if err != nil {
			return nil, err
		}
		if !found {
			unseen = append(unseen, row)
		}
	}
	return unseen, nil
}

// encoded returns the words of a row that was just inserted. A key of one word has none if it is NULL.
func (s *Set) encoded(first *vector.Vector, row int) []uint64 {
	switch {
	case !s.recent.single:
		return s.scratch.key(row)
	case first.IsNull(row):
		return nil
	default:
		return s.scratch.words[row : row+1]
	}
}

func (s *Set) archived(ctx context.Context, key []uint64, hash uint64) (bool, error) {
	mask := filterMask(hash)
	for _, a := range slices.Backward(s.archives) {
		block := a.buckets[bucketOf(hash, len(a.buckets))]
		if *a.filterWord(hash)&mask != mask || block.Rows == 0 {
			continue
		}
		err := cmp.Or(ctx.Err(), s.file.Read(block, s.bucket))
		if err != nil {
			return false, err
		}
		for i := range s.bucket.Len {
			if bytes.Equal(s.bucket.Columns[0].Bytes(i), s.recent.content(key)) {
				return true, nil
			}
		}
	}
	return false, nil
}

func bucketOf(hash uint64, buckets int) int { return int((hash >> 32) * uint64(buckets) >> 32) }

func (a *archive) filterWord(hash uint64) *uint64 { return &a.filter[hash&uint64(len(a.filter)-1)] }

func filterMask(hash uint64) uint64 {
	h := mix(1, hash)
	return 1<<(h&63) | 1<<(h>>6&63) | 1<<(h>>12&63) | 1<<(h>>18&63)
}

// Spill moves the keys in memory to disk. It then shrinks the filters until they take at most filterBytes together.
func (s *Set) Spill(ctx context.Context, filterBytes int64) error {
	t := s.recent
	buckets := 1 + max(t.count/bucketKeys, min(8*len(t.words)/bucketBytes, 2*t.count))
	a := &archive{
		buckets: make([]spill.Block, buckets),
		filter:  make([]uint64, 1<<bits.Len(uint(t.count*filterBits/64))),
	}
	slots, starts, err := a.arrange(ctx, t)
	if err != nil {
		return err
	}
	for i := range a.buckets {
		s.bucket.Reset()
		for _, slot := range slots[starts[i]:starts[i+1]] {
			key, _ := t.keyIn(slot)
			s.bucket.Columns[0].AppendBytes(t.content(key))
			s.bucket.Len++
		}
		a.buckets[i], err = s.file.Write(s.bucket)
		err = cmp.Or(err, ctx.Err())
		if err != nil {
			return err
		}
	}
	t.Release()
	s.recent, s.archives = NewTable(t.ctx, t.keys, s.account.Another()), append(s.archives, a)
	return s.shrinkFilters(filterBytes)
}

// arrange fills the filter, and lists a table's used slots bucket by bucket.
func (a *archive) arrange(ctx context.Context, t *Table) (slots, starts []int, err error) {
	slots, starts = make([]int, t.count), make([]int, len(a.buckets)+2)
	err = t.eachKey(ctx, func(_ int, hash uint64) {
		*a.filterWord(hash) |= filterMask(hash)
		starts[bucketOf(hash, len(a.buckets))+2]++
	})
	if err != nil {
		return nil, nil, err
	}
	for i := 2; i < len(starts); i++ {
		starts[i] += starts[i-1]
	}
	err = t.eachKey(ctx, func(slot int, hash uint64) {
		next := &starts[bucketOf(hash, len(a.buckets))+1]
		slots[*next] = slot
		*next++
	})
	return slots, starts, err
}

// shrinkFilters halves the largest filter while they take too much. A word then stands for the keys of two.
func (s *Set) shrinkFilters(limit int64) error {
	for {
		var filters, directories int64
		for _, a := range s.archives {
			filters += 8 * int64(len(a.filter))
			directories += int64(len(a.buckets)) * int64(unsafe.Sizeof(spill.Block{}))
		}
		largest := slices.MaxFunc(s.archives, func(a, b *archive) int { return len(a.filter) - len(b.filter) })
		half := len(largest.filter) / 2
		if filters <= limit || half == 0 {
			return s.account.Set(filters + directories)
		}
		folded := make([]uint64, half)
		for i := range folded {
			folded[i] = largest.filter[i] | largest.filter[half+i]
		}
		largest.filter = folded
	}
}

// nullSlot stands for the NULL of a key of one word, which is in no slot.
const nullSlot = -1

func (t *Table) keyIn(slot int) (key []uint64, used bool) {
	switch {
	case slot == nullSlot:
		return nil, t.nullID != 0
	case t.single:
		return unsafe.Slice(&t.cells[slot].key, 1), t.cells[slot].id != 0
	case t.slots[slot] == 0:
		return nil, false
	case t.packed:
		return t.key(int(idIn(t.words[uint32(t.slots[slot])]))), true
	default:
		return t.key(int(uint32(t.slots[slot])) - 1), true
	}
}

func (t *Table) eachKey(ctx context.Context, visit func(slot int, hash uint64)) error {
	for slot := nullSlot; slot < len(t.cells)+len(t.slots); slot++ {
		key, used := t.keyIn(slot)
		if used {
			visit(slot, t.hashOf(key))
		}
		if (slot%checkEvery == 0 || len(key) > checkEvery/8) && ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return nil
}
