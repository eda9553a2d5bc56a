package keys

import (
	"context"
	"math/bits"
	"runtime"
	"slices"

	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

// Crew runs tasks from 0 up to n on some workers, and returns the first error.
type Crew struct {
	Context context.Context // for a long task to check
	Workers int
	Each    func(n int, task func(i int) error) error
}

const (
	taskSegments = 16
	sharedRows   = 1 << 16 // a table this small is not worth filling together
	mostRegions  = 8       // the worker of each region reads every key
)

// serial returns a crew that runs its tasks in turn, and still stops when c would.
func (c Crew) serial() Crew {
	return Crew{Context: c.Context, Workers: 1, Each: func(n int, task func(int) error) (err error) {
		for i := 0; i < n && err == nil; i++ {
			err = c.Each(1, func(int) error { return task(i) })
		}
		return err
	}}
}

// eachSegment visits the key columns of a table's segments, in parallel.
func (c Crew) eachSegment(
	t *store.Table, columns []int, visit func(s *Scratch, key []*vector.Vector, first, n int) error,
) error {
	segments := t.Segments()
	return c.Each((len(segments)+taskSegments-1)/taskSegments, func(task int) error {
		var s Scratch
		key := make([]*vector.Vector, len(columns))
		for i := task * taskSegments; i < min((task+1)*taskSegments, len(segments)); i++ {
			for k, column := range columns {
				key[k] = segments[i].Columns[column]
			}
			if err := visit(&s, key, t.Start(i), segments[i].Len); err != nil {
				return err
			}
		}
		return nil
	})
}

// filler fills an empty table whose keys are strict and of a fixed width, with several workers and no locks: each
// has a region of the slots to itself. A key's id is the first row that has it.
type filler struct {
	*Table
	all []uint64 // every row's key
	ids []int32  // of each row; negative to leave it out
}

// fill changes the ids of the rows that repeat a key. Beforehand each row's id is its own number.
func (t *Table) fill(crew Crew, keys []uint64, ids []int32) error {
	power := bits.Len(uint(len(ids) + len(ids)/2)) // fuller than a table that grows, since fresh memory is dear
	size, regions := 1<<power, min(crew.Workers, mostRegions)
	if t.shift, t.count = uint(64-power), len(ids); t.single {
		t.cells = make([]cell, size)
	} else {
		t.slots, t.words = make([]uint64, size), keys
	}
	f, late := filler{t, keys, ids}, make([][]int32, regions)
	err := crew.Each(regions, func(i int) error {
		late[i] = f.region(crew.Context, uint64(size*i/regions), uint64(size*(i+1)/regions))
		return crew.Context.Err()
	})
	for _, row := range slices.Concat(late...) {
		f.place(row, f.hash(int(row)), uint64(size))
	}
	if err != nil {
		return err
	}
	return t.account.Add(int64(16*len(t.cells) + 8*len(t.slots) + 8*len(t.words)))
}

func (f filler) hash(row int) uint64 { return hashOf(f.all[row*f.fixed : (row+1)*f.fixed]) }

// region places the keys that hash to a range of slots, and returns the rows that would run past its end.
func (f filler) region(ctx context.Context, from, to uint64) (late []int32) {
	if f.single { // so that the workers share the page faults
		touch(ctx, f.cells[from:to])
	} else {
		touch(ctx, f.slots[from:to])
	}
	var rows [vector.BatchRows]int32
	var hashes [vector.BatchRows]uint64
	var warmed uint64
	for first := 0; first < len(f.ids) && ctx.Err() == nil; first += len(rows) {
		n := 0
		for row := first; row < min(first+len(rows), len(f.ids)); row++ {
			rows[n], hashes[n] = int32(row), f.hash(row)
			if hashes[n]>>f.shift-from < to-from {
				n++
			}
		}
		for _, h := range hashes[:n] { // lets the cache misses overlap
			if f.single {
				warmed += f.cells[h>>f.shift].key
			} else {
				warmed += f.slots[h>>f.shift]
			}
		}
		for i, row := range rows[:n] {
			if f.ids[row] >= 0 && !f.place(row, hashes[i], to%uint64(len(f.cells)+len(f.slots))) {
				late = append(late, row)
			}
		}
	}
	runtime.KeepAlive(warmed)
	return late
}

// place adds a row's key or finds it, unless that means going on to the slot at stop.
func (f filler) place(row int32, h, stop uint64) bool {
	key, mask := f.all[int(row)*f.fixed:][:f.fixed], uint64(len(f.cells)+len(f.slots)-1)
	for at := h >> f.shift; ; {
		switch {
		case f.single && f.cells[at].id == 0:
			f.cells[at] = cell{key[0], row + 1}
		case f.single && f.cells[at].key == key[0]:
			f.ids[row] = f.cells[at].id - 1
		case !f.single && f.slots[at] == 0:
			f.slots[at] = h>>32<<32 | uint64(row+1)
		case !f.single && f.slots[at]>>32 == h>>32 && slices.Equal(key, f.key(int(uint32(f.slots[at]))-1)):
			f.ids[row] = int32(f.slots[at]) - 1
		default:
			if at = (at + 1) & mask; at != stop {
				continue
			}
			return false
		}
		return true
	}
}
