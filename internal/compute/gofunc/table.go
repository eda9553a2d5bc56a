package gofunc

import (
	"hash/maphash"
	"runtime"
	"slices"
	"sync"

	"github.com/wayang/wayang/internal/base/footprint"
	"github.com/wayang/wayang/internal/compute/spill"
)

// table is a hash table whose entries lie together, in the order of their arrival.
type table[K comparable, V any] struct {
	slots    []uint32 // an entry's position plus one
	entries  []entry[K, V]
	referred int64 // the bytes that the values refer to, if they are counted as they arrive
	added    int   // the values that a worker's table has taken since it was empty
	account
}

type entry[K comparable, V any] struct {
	hash  uint64
	key   K
	value V
}

// find returns the value of a key, or nil. It is valid until the next insertion.
func (t *table[K, V]) find(hash uint64, key K) *V {
	if len(t.slots) == 0 {
		return nil
	}
	mask := uint64(len(t.slots) - 1)
	for at := hash & mask; t.slots[at] != 0; at = (at + 1) & mask {
		if e := &t.entries[t.slots[at]-1]; e.hash == hash && e.key == key {
			return &e.value
		}
	}
	return nil
}

// insert adds a key that the table lacks.
func (t *table[K, V]) insert(hash uint64, key K, value V) {
	const fewestSlots, slotsEach = 64, 3
	if slotsEach*len(t.entries) >= len(t.slots) {
		t.slots = make([]uint32, max(2*len(t.slots), fewestSlots))
		for i := range t.entries {
			t.place(i)
		}
	}
	t.entries = append(t.entries, entry[K, V]{hash, key, value})
	t.place(len(t.entries) - 1)
}

func (t *table[K, V]) place(i int) {
	mask := uint64(len(t.slots) - 1)
	at := t.entries[i].hash & mask
	for t.slots[at] != 0 {
		at = (at + 1) & mask
	}
	t.slots[at] = uint32(i + 1)
}

const (
	partitionBits = 6
	partitions    = 1 << partitionBits
	localKeys     = 1 << 15 // as many as a worker's table holds before it is emptied, so that it stays in the cache
	// A table whose keys have each come twice grows this far instead, since most of them would only come back.
	repeatingKeys = 1 << 18
	group         = 64 // the keys that are looked for together
)

func partitionOf(hash uint64) uint64 { return hash >> (64 - partitionBits) }

// keyed is a value for each key, built by several workers. Each combines into a small table of its own, which it
// merges into shared partitions whenever it is full, so memory grows with the keys and not with the input.
type keyed[K comparable, V any] struct {
	env     Env
	seed    maphash.Seed
	merge   func(V, V) V
	charged bool // whether what the values refer to is counted as it arrives
	locals  perWorker[table[K, V]]

	share  sync.Once
	shared *[partitions]partition[K, V] // nil while no worker's table has been full
	tables []*table[K, V]               // once sealed: one table, or one for each partition

	shelve      sync.Once
	shelf       *spill.Shelf[entry[K, V]] // nil unless the partitions have been spilled
	alsoSpills  func() error              // if set, prepares whatever else has to spill with them
	unspillable error
}

type partition[K comparable, V any] struct {
	sync.Mutex
	table[K, V]
	log *spill.Log[entry[K, V]]
}

func newKeyed[K comparable, V any](env Env, merge func(V, V) V) *keyed[K, V] {
	return &keyed[K, V]{env: env.spilling(), seed: maphash.MakeSeed(), merge: merge, locals: newPerWorker[table[K, V]](env)}
}

// settle follows each batch that a worker has put into its table.
func (k *keyed[K, V]) settle(local *table[K, V]) error {
	if keys := len(local.entries); keys >= repeatingKeys || keys >= localKeys && local.added < 2*keys {
		if err := k.empty(local); err != nil {
			return err
		}
	}
	if err := k.reserve(local); err != nil {
		return err
	}
	return k.spillIfCrowded(local)
}

func (k *keyed[K, V]) reserve(t *table[K, V]) error {
	bytes := footprint.Flat(t.slots) + footprint.Flat(t.entries)
	if k.charged {
		bytes += t.referred
	} else {
		bytes += footprint.Referred(t.entries)
	}
	return t.set(k.env, bytes)
}

// empty moves a worker's entries to the partitions.
func (k *keyed[K, V]) empty(local *table[K, V]) error {
	k.share.Do(func() { k.shared = new([partitions]partition[K, V]) })
	var members [partitions][]int32
	for i := range local.entries {
		p := partitionOf(local.entries[i].hash)
		members[p] = append(members[p], int32(i))
	}
	for p := range members {
		if err := k.absorbSome(&k.shared[p], local, members[p]); err != nil {
			return err
		}
	}
	clear(local.slots)
	clear(local.entries)
	local.entries, local.referred, local.added = local.entries[:0], 0, 0
	return nil
}

func (k *keyed[K, V]) absorbSome(p *partition[K, V], local *table[K, V], members []int32) error {
	p.Lock()
	defer p.Unlock()
	var hashes [group]uint64
	for some := range slices.Chunk(members, group) {
		for j, i := range some {
			hashes[j] = local.entries[i].hash
		}
		p.warm(hashes[:len(some)])
		for _, i := range some {
			k.absorb(&p.table, &local.entries[i])
		}
	}
	p.referred += local.referred * int64(len(members)) / int64(max(len(local.entries), 1))
	return k.reserve(&p.table)
}

// warm reads the entries where some hashes belong, and the bytes of their keys if those are strings. These reads do not
// wait for each other, as those of find do, so their cache misses overlap.
func (t *table[K, V]) warm(hashes []uint64) {
	const cachedEntries = 1 << 10
	if len(t.entries) < cachedEntries {
		return
	}
	mask, last := uint64(len(t.slots)-1), uint64(0)
	for _, hash := range hashes {
		e := &t.entries[max(t.slots[hash&mask], 1)-1]
		last += e.hash
		if text, ok := any(&e.key).(*string); ok && *text != "" {
			last += uint64((*text)[0])
		}
	}
	runtime.KeepAlive(last)
}

func (k *keyed[K, V]) absorb(t *table[K, V], e *entry[K, V]) {
	if value := t.find(e.hash, e.key); value != nil {
		*value = k.merge(*value, e.value)
	} else {
		t.insert(e.hash, e.key, e.value)
	}
}

// seal merges what the workers still hold.
func (k *keyed[K, V]) seal() error {
	locals := k.locals.used()
	if k.shared == nil {
		locals = append(locals, new(table[K, V]))
		for _, other := range locals[1:] {
			for i := range other.entries {
				k.absorb(locals[0], &other.entries[i])
			}
		}
		k.tables = locals[:1]
		return k.reserve(locals[0])
	}
	for _, local := range locals {
		if err := k.empty(local); err != nil {
			return err
		}
		local.discard(k.env)
	}
	if k.shelf != nil {
		return k.spillPartitions()
	}
	for p := range k.shared {
		k.tables = append(k.tables, &k.shared[p].table)
	}
	return nil
}

// find returns the value of a key once k is sealed, or nil.
func (k *keyed[K, V]) find(key K) *V {
	hash := maphash.Comparable(k.seed, key)
	return k.tables[partitionOf(hash)&uint64(len(k.tables)-1)].find(hash, key)
}

// giveEach seals k, and makes what put gives for each key the result of the pass.
func giveEach[K comparable, V, U any](p *Pass, k *keyed[K, V], put func(*Worker, K, V, *output[U]) error) error {
	if err := k.seal(); err != nil {
		return err
	}
	outputs := newPerWorker[output[U]](k.env)
	putAll := func(w *Worker, entries []entry[K, V]) error {
		out := outputs.of(w)
		for i := range entries {
			if err := put(w, entries[i].key, entries[i].value, out); err != nil {
				return err
			}
		}
		return out.flush(w)
	}
	if k.shelf != nil {
		p.Parts, p.Emit = partitions, func(w *Worker, part int) error {
			return k.withPartition(w, part, func(t *table[K, V]) error { return putAll(w, t.entries) })
		}
		return nil
	}
	var parts [][]entry[K, V]
	for _, t := range k.tables {
		size := partSize(len(t.entries)*len(k.tables), k.env.Workers)
		for rest := t.entries; len(rest) > 0; rest = rest[min(size, len(rest)):] {
			parts = append(parts, rest[:min(size, len(rest))])
		}
	}
	p.Parts, p.Emit = len(parts), func(w *Worker, part int) error { return putAll(w, parts[part]) }
	return nil
}
