// Package simd has inner loops that use the processor's vector instructions.
//
// Each function is written in plain Go. Where the processor has AVX2, assembly does the whole blocks of the input, and
// the Go loop does only what is left. The Go code checks every length, so the assembly never leaves its slices.
package simd

import (
	"math"
	"math/bits"
	"unsafe"
)

// lanes is how many values the assembly takes at a time.
const lanes = 8

// vectorized returns how many of n values the assembly takes, in blocks of the given power of two.
func vectorized(n, block int) int {
	if !useAVX2 {
		return 0
	}
	return n &^ (block - 1)
}

// Widen converts each value of src into dst.
func Widen(dst []int64, src []int32) {
	dst = dst[:len(src)]
	done := vectorized(len(src), lanes)
	if done > 0 {
		widenAVX2(&dst[0], &src[0], done)
	}
	for i := done; i < len(src); i++ {
		dst[i] = int64(src[i])
	}
}

// MaxUnsigned returns the greatest of the values when they are taken as unsigned, or zero if there are none.
func MaxUnsigned(values []int32) uint32 {
	var greatest uint32
	done := vectorized(len(values), lanes)
	if done > 0 {
		greatest = maxUnsignedAVX2(&values[0], done)
	}
	for _, value := range values[done:] {
		greatest = max(greatest, uint32(value))
	}
	return greatest
}

// Fill sets every element of dst to value.
func Fill(dst []int32, value int32) {
	if useAVX2 && len(dst) >= lanes {
		fillAVX2(&dst[0], len(dst), value)
		return
	}
	for i := range dst {
		dst[i] = value
	}
}

// Above sets bit i of bitmap if values[i] is above the limit, and clears the other bits of the words that it touches.
func Above(bitmap []uint64, values []int32, limit int32) {
	bitmap = bitmap[:(len(values)+63)/64]
	clear(bitmap)
	done := vectorized(len(values), lanes)
	if done > 0 {
		aboveAVX2(&bitmap[0], &values[0], done, limit)
	}
	for i := done; i < len(values); i++ {
		bitmap[i>>6] |= uint64(bit(values[i] > limit)) << (i & 63)
	}
}

// SelectWithin writes to out the positions of the values from first to first+width, and returns how many there are.
// Both ends take one comparison: below first, the difference wraps around to a large number.
func SelectWithin(values []int64, first int64, width uint64, out []int32) (n int) {
	out = out[:len(values)]
	done := vectorized(len(values), lanes)
	if done > 0 {
		n = selectWithinAVX2(&values[0], done, first, width, &out[0], &setPositions)
	}
	for i := done; i < len(values); i++ {
		out[n] = int32(i)
		n += bit(uint64(values[i]-first) <= width)
	}
	return n
}

// SelectMembers is [SelectWithin] for the values v for which bit v-first of a set is 1. The set must not be empty.
func SelectMembers(values []int64, first int64, set []uint64, out []int32) (n int) {
	out = out[:len(values)]
	width, done := 64*uint64(len(set))-1, vectorized(len(values), lanes)
	if width > math.MaxUint32 {
		done = 0
	}
	if done > 0 {
		n = selectMembersAVX2(&values[0], done, first, width, &set[0], &out[0], &setPositions)
	}
	for i := done; i < len(values); i++ {
		out[n] = int32(i)
		n += Member(values[i], first, set)
	}
	return n
}

// Member returns bit value-first of a set that is not empty, or 0 if there is no such bit. It has no branch.
func Member(value, first int64, set []uint64) int {
	at := uint64(value - first)
	inside := bit(at/64 < uint64(len(set)))
	return int(set[at/64&-uint64(inside)]>>(at%64)) & inside
}

// Spread moves the first present values, in their order, to the positions that are set in bitmap, and zeroes the
// others. The bitmap must have that many set bits among its first len(values).
func Spread[T int32 | int64 | float64](values []T, bitmap []uint64, present int) {
	whole := vectorized(len(values), lanes)
	for i := len(values) - 1; i >= whole; i-- {
		var value T
		if bitmap[i>>6]>>(i&63)&1 != 0 {
			present--
			value = values[present]
		}
		values[i] = value
	}
	if whole == 0 {
		return
	}
	present = Count(bitmap, whole) // counted again, since the assembly relies on it
	if unsafe.Sizeof(values[0]) == 4 {
		spread32AVX2(unsafe.Pointer(&values[0]), whole, present, &bitmap[0], &sources32)
	} else {
		spread64AVX2(unsafe.Pointer(&values[0]), whole, present, &bitmap[0], &sources64)
	}
}

// Count returns how many of the first n bits are set.
func Count(bitmap []uint64, n int) (count int) {
	for _, word := range bitmap[:n>>6] {
		count += bits.OnesCount64(word)
	}
	if n&63 != 0 {
		count += bits.OnesCount64(bitmap[n>>6] << (64 - n&63))
	}
	return count
}

// bit compiles to no branch.
func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// For each mask of a block, the assembly looks up which 32-bit lane each lane takes its value from. With -1 it is zero.
var setPositions, sources32, sources64 = laneTables()

func laneTables() (positions, sources32 [256][lanes]int8, sources64 [16][lanes]int8) {
	for mask := range 256 {
		taken := int8(0)
		for lane := range lanes {
			sources32[mask][lane] = -1
			if mask>>lane&1 != 0 {
				positions[mask][taken], sources32[mask][lane] = int8(lane), taken
				taken++
			}
		}
	}
	for mask := range sources64 {
		for lane := range lanes {
			source := sources32[mask][lane/2]
			sources64[mask][lane] = max(2*source+int8(lane%2), -1)
		}
	}
	return positions, sources32, sources64
}
