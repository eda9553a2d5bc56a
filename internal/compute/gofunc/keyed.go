package gofunc

import (
	"hash/maphash"
	"slices"
	"strings"

	"github.com/wayang/wayang/internal/base/footprint"
)

// folding returns the input that starts each key's value with first, and adds to it with add.
func folding[T any, K comparable, V any](k *keyed[K, V], key func(T) K, first func(T) V, add func(V, T) V) Input {
	return reading(paced(k.env, func(w *Worker, values []T) error {
		local := k.locals.of(w)
		if k.charged {
			local.referred += footprint.Of(values)
		}
		var keys [group]K
		var hashes [group]uint64
		for some := range slices.Chunk(values, group) {
			for i := range some {
				keys[i] = key(some[i])
				hashes[i] = maphash.Comparable(k.seed, keys[i])
			}
			local.warm(hashes[:len(some)])
			for i := range some {
				if value := local.find(hashes[i], keys[i]); value != nil {
					*value = add(*value, some[i])
				} else {
					local.insert(hashes[i], packed(keys[i]), first(some[i]))
				}
			}
		}
		local.added += len(values)
		return k.settle(local)
	}), nil)
}

// packed copies a key that is a short string. The copies lie together, so comparing with them stays in the cache,
// whereas the originals are parts of lines all over the heap.
func packed[K comparable](key K) K {
	const shortKey = 32
	if text, ok := any(&key).(*string); ok && len(*text) <= shortKey {
		*text = strings.Clone(*text)
	}
	return key
}

// byKey returns the pass that gives what put makes of each key's value, after all the inputs.
func byKey[K comparable, V, U any](k *keyed[K, V], put func(*Worker, K, V, *output[U]) error, inputs ...Input) *Pass {
	p := &Pass{Inputs: inputs}
	inputs[0].End = func() error { return giveEach(p, k, put) }
	return p
}

// ReduceByKey gives the combination of the values of each key.
func ReduceByKey[T any, K comparable](key func(T) K, combine func(T, T) T) Starter {
	return func(env Env) *Pass {
		k := newKeyed[K](env, combine)
		put := func(w *Worker, _ K, value T, out *output[T]) error { return out.add(w, value) }
		return byKey(k, put, folding(k, key, func(value T) T { return value }, combine))
	}
}

// FoldByKey gives each key with its values added to the zero A.
func FoldByKey[T any, K comparable, A, U any](
	key func(T) K, add func(A, T) A, merge func(A, A) A, pair func(K, A) U,
) Starter {
	return func(env Env) *Pass {
		k := newKeyed[K](env, merge)
		put := func(w *Worker, key K, sum A, out *output[U]) error { return out.add(w, pair(key, sum)) }
		return byKey(k, put, folding(k, key, func(value T) A { return add(*new(A), value) }, add))
	}
}

// grouping returns the input that keeps every value under its key.
func grouping[T any, K comparable](env Env, key func(T) K) (*keyed[K, []T], Input) {
	k := newKeyed[K](env, func(a, b []T) []T { return append(a, b...) })
	k.charged = true
	return k, folding(k, key, func(value T) []T { return []T{value} }, func(a []T, b T) []T { return append(a, b) })
}

// GroupBy gives each key with its values.
func GroupBy[T any, K comparable, U any](key func(T) K, pair func(K, []T) U) Starter {
	return func(env Env) *Pass {
		k, input := grouping(env, key)
		return byKey(k, func(w *Worker, key K, values []T, out *output[U]) error {
			return out.add(w, pair(key, slices.Clip(values)))
		}, input)
	}
}

// sides is the values that two inputs have for one key.
type sides[L, R any] struct {
	left  []L
	right []R
}

func coGroup[L, R any, K comparable, U any](
	leftKey func(L) K, rightKey func(R) K, put func(*Worker, K, sides[L, R], *output[U]) error,
) Starter {
	type both = sides[L, R]
	addLeft := func(s both, value L) both { return both{append(s.left, value), s.right} }
	addRight := func(s both, value R) both { return both{s.left, append(s.right, value)} }
	merge := func(a, b both) both { return both{append(a.left, b.left...), append(a.right, b.right...)} }
	return func(env Env) *Pass {
		k := newKeyed[K](env, merge)
		k.charged = true
		return byKey(k, put,
			folding(k, leftKey, func(value L) both { return addLeft(both{}, value) }, addLeft),
			folding(k, rightKey, func(value R) both { return addRight(both{}, value) }, addRight))
	}
}

// CoGroup gives each key of either input with its values in both.
func CoGroup[L, R any, K comparable, U any](leftKey func(L) K, rightKey func(R) K, group func(K, []L, []R) U) Starter {
	return coGroup(leftKey, rightKey, func(w *Worker, key K, s sides[L, R], out *output[U]) error {
		return out.add(w, group(key, slices.Clip(s.left), slices.Clip(s.right)))
	})
}

// FullJoin gives the pairs that have equal keys, and every other value paired with nil.
func FullJoin[L, R any, K comparable, U any](leftKey func(L) K, rightKey func(R) K, pair func(*L, *R) U) Starter {
	return coGroup(leftKey, rightKey, func(w *Worker, _ K, s sides[L, R], out *output[U]) error {
		for i := range max(len(s.left), 1) {
			for j := range max(len(s.right), 1) {
				if err := out.add(w, pair(at(s.left, i), at(s.right, j))); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func at[T any](values []T, i int) *T {
	if len(values) == 0 {
		return nil
	}
	return &values[i]
}

// Join holds its second input, and gives each value of the first paired with each match. With outer, a value that
// has none is paired with nil.
func Join[L, R any, K comparable, U any](leftKey func(L) K, rightKey func(R) K, outer bool, pair func(L, *R) U) Starter {
	return func(env Env) *Pass {
		k, build := grouping(env, rightKey)
		return joining(k, build, leftKey, func(w *Worker, value L, matches *[]R, out *output[U]) (err error) {
			if matches == nil && outer {
				return out.add(w, pair(value, nil))
			}
			for j := 0; matches != nil && j < len(*matches) && err == nil; j++ {
				err = out.add(w, pair(value, &(*matches)[j]))
			}
			return err
		})
	}
}

// SemiJoin holds the keys of its second input, and gives the values of the first that have one, or that lack one.
func SemiJoin[L, R any, K comparable](leftKey func(L) K, rightKey func(R) K, have bool) Starter {
	type nothing = struct{}
	return func(env Env) *Pass {
		k := newKeyed[K](env, func(nothing, nothing) nothing { return nothing{} })
		build := folding(k, rightKey, func(R) nothing { return nothing{} }, func(nothing, R) nothing { return nothing{} })
		return joining(k, build, leftKey, func(w *Worker, value L, found *nothing, out *output[L]) error {
			if (found != nil) != have {
				return nil
			}
			return out.add(w, value)
		})
	}
}
