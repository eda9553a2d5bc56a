package gofunc

import (
	"hash/maphash"
	"math/rand/v2"
)

// exact marks a hash that no other key has, so that the keys need not be compared.
const exact = 1

// hasher hashes the keys of one table.
type hasher[K comparable] struct {
	seed maphash.Seed
	salt uint64
}

func newHasher[K comparable]() hasher[K] { return hasher[K]{maphash.MakeSeed(), rand.Uint64()} }

func (h hasher[K]) hash(key K) uint64 {
	if text, ok := any(&key).(*string); ok {
		return hashText(h.seed, h.salt, *text)
	}
	return maphash.Comparable(h.seed, key) &^ exact
}

// hashGroup hashes the first n keys. It asks for their type once.
func (h hasher[K]) hashGroup(keys *[group]K, hashes *[group]uint64, n int) {
	if texts, ok := any(keys).(*[group]string); ok {
		for i, text := range texts[:n] {
			hashes[i] = hashText(h.seed, h.salt, text)
		}
		return
	}
	for i := range n {
		hashes[i] = maphash.Comparable(h.seed, keys[i]) &^ exact
	}
}

// hashText gives a text of up to seven bytes an [exact] hash. Most words and codes are that short, and reading the
// stored key to compare it is the cache miss that costs a lookup most.
func hashText(seed maphash.Seed, salt uint64, text string) uint64 {
	var packed uint64
	switch n := len(text); {
	case n > 7:
		return maphash.String(seed, text) &^ exact
	case n >= 4: // the two halves overlap, and agree where they do
		packed = fourBytes(text) | fourBytes(text[n-4:])<<(8*(n-4)&63)
	case n > 0:
		packed = uint64(text[0]) | uint64(text[n/2])<<8 | uint64(text[n-1])<<16
	}
	// Each step can be undone, and leaves the lowest bit clear.
	const odd = 0x9E3779B97F4A7C15
	x := ((packed | uint64(len(text))<<56) ^ salt) << 1 * odd
	x ^= x >> 32 &^ exact
	x *= odd
	x ^= x >> 32 &^ exact
	return x | exact
}

func fourBytes(text string) uint64 {
	_ = text[3] // one check for all four
	return uint64(uint32(text[0]) | uint32(text[1])<<8 | uint32(text[2])<<16 | uint32(text[3])<<24)
}
