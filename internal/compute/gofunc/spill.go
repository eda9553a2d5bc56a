package gofunc

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"slices"

	"github.com/wayang/wayang/internal/base/footprint"
	"github.com/wayang/wayang/internal/compute/spill"
)

// graceBytes is what values that must be in memory together may take even if the budget has no room for them.
const graceBytes = 8 << 20

// spilling returns the environment of a pass that spills, if there is a disk.
func (e Env) spilling() Env {
	if e.Disk != nil {
		e.Memory = e.Memory.Elastic()
	}
	return e
}

// crowded reports whether such a pass should spill. It leaves room for slices to grow.
func (e Env) crowded() bool { return e.Disk != nil && e.Memory.Crowded(e.Memory.Used()/2) }

// insist fails if the budget has no room for values that must be in memory, for the given reason.
func (e Env) insist(reason error) error {
	if err := e.Memory.Check(holder, 0); err != nil {
		return fmt.Errorf("%w (its values cannot be spilled: %w)", err, reason)
	}
	return nil
}

// spillIfCrowded moves all entries, the worker's too, to a log for each partition.
func (k *keyed[K, V]) spillIfCrowded(local *table[K, V]) error {
	if !k.env.crowded() {
		return nil
	}
	k.shelve.Do(func() {
		if k.unspillable = spill.Comparable[K](); k.unspillable == nil && k.alsoSpills != nil {
			k.unspillable = k.alsoSpills()
		}
		if k.unspillable == nil {
			k.shelf, k.unspillable = spill.NewShelf[entry[K, V]](k.env.Disk)
		}
	})
	if k.unspillable != nil {
		return k.env.insist(k.unspillable)
	}
	if err := k.empty(local); err != nil {
		return err
	}
	local.discard(k.env)
	return k.spillPartitions()
}

func (k *keyed[K, V]) spillPartitions() (err error) {
	for i := 0; i < partitions && err == nil; i++ {
		p := &k.shared[i]
		p.Lock()
		if p.log == nil {
			p.log = k.shelf.NewLog()
		}
		for j := 0; j < len(p.entries) && err == nil; j++ {
			err = p.log.Append(&p.entries[j])
		}
		p.discard(k.env)
		p.Unlock()
		err = cmp.Or(err, k.env.Context.Err())
	}
	return err
}

func (t *table[K, V]) discard(env Env) {
	env.Memory.Release(t.held)
	*t = table[K, V]{}
}

// withPartition reads one spilled partition back, for the time of a call.
func (k *keyed[K, V]) withPartition(w *Worker, part int, use func(*table[K, V]) error) error {
	t := new(table[K, V])
	defer t.discard(k.env)
	var read []entry[K, V]
	var gauge gauge[entry[K, V]]
	absorb := func() error {
		for i := range read {
			k.absorb(t, &read[i])
		}
		t.referred, read = t.referred+footprint.Referred(read), read[:0]
		if err := cmp.Or(w.Context.Err(), k.reserve(t)); err != nil || t.held <= graceBytes {
			return err
		}
		return k.env.Memory.Check(fmt.Sprintf("one of the %d partitions of %s", partitions, holder), 0)
	}
	err := k.shared[part].log.Drain(func(e *entry[K, V]) error {
		read = append(read, *e)
		if !gauge.full(read) {
			return nil
		}
		return absorb()
	})
	if err == nil {
		err = absorb()
	}
	if err != nil {
		return err
	}
	return use(t)
}

// lookups is the first input of a join whose second has been spilled. Each value waits in one log, and its key in
// its partition's. The partitions then answer their keys in order, so the values find their answers in their own.
type lookups[L any, K comparable, V any] struct {
	*keyed[K, V]
	values *spill.Log[waiting[L]]
	keys   [partitions]*spill.Log[K]
	found  [partitions]*spill.Log[answer[V]]
}

type waiting[L any] struct {
	partition uint8
	value     L
}

type answer[V any] struct {
	found bool
	value V
}

// joining returns the pass that reads build into k, and then gives what put makes of each value of the first input
// and of the value of its key, or nil.
func joining[L any, K comparable, V, U any](
	k *keyed[K, V], build Input, key func(L) K, put func(*Worker, L, *V, *output[U]) error,
) *Pass {
	p := &Pass{Inputs: []Input{streaming(k.env, func(w *Worker, values []L, out *output[U]) (err error) {
		for i := 0; i < len(values) && err == nil; i++ {
			err = put(w, values[i], k.find(key(values[i])), out)
		}
		return err
	}), build}}
	var values *spill.Shelf[waiting[L]]
	k.alsoSpills = func() (err error) {
		values, err = spill.NewShelf[waiting[L]](k.env.Disk)
		return err
	}
	p.Inputs[1].End = func() error {
		if err := k.seal(); err != nil || k.shelf == nil {
			return err
		}
		l, err := newLookups(k, values)
		p.Inputs[0] = reading(func(_ *Worker, values []L) error { return l.add(values, key) }, nil)
		p.Inputs[0].InOrder, p.Parts, p.Emit = true, 1, func(w *Worker, _ int) error {
			out := new(output[U])
			if err := l.resolve(w, func(value L, found *V) error { return put(w, value, found, out) }); err != nil {
				return err
			}
			return out.flush(w)
		}
		return err
	}
	return p
}

func newLookups[L any, K comparable, V any](k *keyed[K, V], values *spill.Shelf[waiting[L]]) (*lookups[L, K, V], error) {
	keys, keysErr := spill.NewShelf[K](k.env.Disk)
	answers, answersErr := spill.NewShelf[answer[V]](k.env.Disk)
	l := &lookups[L, K, V]{keyed: k, values: values.NewLog()}
	for i := range partitions {
		l.keys[i], l.found[i] = keys.NewLog(), answers.NewLog()
	}
	return l, cmp.Or(keysErr, answersErr)
}

func (l *lookups[L, K, V]) add(values []L, keyOf func(L) K) error {
	for _, value := range values {
		key := keyOf(value)
		part := partitionOf(maphash.Comparable(l.seed, key))
		if err := cmp.Or(l.keys[part].Append(&key), l.values.Append(&waiting[L]{uint8(part), value})); err != nil {
			return err
		}
	}
	return nil
}

func (l *lookups[L, K, V]) resolve(w *Worker, use func(L, *V) error) error {
	for part := range partitions {
		err := l.withPartition(w, part, func(t *table[K, V]) error {
			return l.keys[part].Drain(func(key *K) error {
				if w.Context.Err() != nil {
					return w.Context.Err()
				}
				var a answer[V]
				if value := t.find(maphash.Comparable(l.seed, *key), *key); value != nil {
					a = answer[V]{true, *value}
				}
				return l.found[part].Append(&a)
			})
		})
		if err != nil {
			return err
		}
	}
	var a answer[V]
	return l.values.Drain(func(v *waiting[L]) error {
		_, err := l.found[v.partition].Take(&a)
		err = cmp.Or(err, w.Context.Err())
		if err != nil {
			return err
		}
		if !a.found {
			return use(v.value, nil)
		}
		return use(v.value, &a.value)
	})
}

// mostLogs is how many logs are merged at once, since each holds a block in memory.
const mostLogs = 32

// mergeLogs passes on the values of sorted logs, in order. It merges too many into longer ones on the shelf first.
func mergeLogs[T any](w *Worker, shelf *spill.Shelf[T], logs []*spill.Log[T], compare func(T, T) int) error {
	for len(logs) > mostLogs {
		n, merged := min(mostLogs, len(logs)-mostLogs+1), shelf.NewLog()
		err := eachInOrder(logs[:n], compare, func(value *T) error { return cmp.Or(w.Context.Err(), merged.Append(value)) })
		if err != nil {
			return err
		}
		logs = append(logs[n:], merged)
	}
	out := new(output[T])
	err := eachInOrder(logs, compare, func(value *T) error { return out.add(w, *value) })
	if err != nil {
		return err
	}
	return out.flush(w)
}

func eachInOrder[T any](logs []*spill.Log[T], compare func(T, T) int, use func(*T) error) error {
	type head struct {
		value T
		log   *spill.Log[T]
	}
	var heads []*head // the least last
	advance := func(h *head) error {
		more, err := h.log.Take(&h.value)
		if more {
			at, _ := slices.BinarySearchFunc(heads, h, func(a, b *head) int { return compare(b.value, a.value) })
			heads = slices.Insert(heads, at, h)
		}
		return err
	}
	for _, log := range logs {
		if err := advance(&head{log: log}); err != nil {
			return err
		}
	}
	for len(heads) > 0 {
		least := heads[len(heads)-1]
		heads = heads[:len(heads)-1]
		if err := cmp.Or(use(&least.value), advance(least)); err != nil {
			return err
		}
	}
	return nil
}
