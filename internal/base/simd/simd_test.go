package simd

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// eachWay runs a check on many lengths, with the assembly where there is any, and without it.
func eachWay(t *testing.T, check func(t *testing.T, random *rand.Rand, n int)) {
	available := useAVX2
	defer func() { useAVX2 = available }()
	for _, useAVX2 = range []bool{available, false} {
		random := rand.New(rand.NewPCG(1, 2))
		for i := range 2000 {
			check(t, random, i%200)
		}
	}
}

func made[T any](n int, next func() T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = next()
	}
	return values
}

func same[T comparable](t *testing.T, got, want []T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("with AVX2 %v: got %v, want %v", useAVX2, got, want)
	}
}

func TestLoopsOver32BitValues(t *testing.T) {
	eachWay(t, func(t *testing.T, random *rand.Rand, n int) {
		values, limit := made(n, func() int32 { return int32(random.Uint32()) }), int32(random.Uint32())
		wide, above, greatest := make([]int64, n+1), make([]uint64, (n+63)/64), uint32(0)
		for i, value := range values {
			wide[i], greatest = int64(value), max(greatest, uint32(value))
			above[i/64] |= uint64(bit(value > limit)) << (i % 64)
		}
		gotWide, gotAbove, filled := make([]int64, n+1), made(len(above), random.Uint64), make([]int32, n+2)
		Widen(gotWide, values)
		Above(gotAbove, values, limit)
		Fill(filled[1:n+1], limit)
		same(t, gotWide, wide)
		same(t, gotAbove, above)
		same(t, filled, slices.Concat([]int32{0}, slices.Repeat([]int32{limit}, n), []int32{0}))
		same(t, []uint32{MaxUnsigned(values)}, []uint32{greatest})
	})
}

func TestSelectWithin(t *testing.T) {
	eachWay(t, func(t *testing.T, random *rand.Rand, n int) {
		next := func() int64 { return []int64{0, math.MaxInt64}[random.IntN(2)] + random.Int64N(7) - 3 }
		values, ends := made(n, next), made(2, next)
		slices.Sort(ends)
		var want []int32
		for i, value := range values {
			if ends[0] <= value && value <= ends[1] {
				want = append(want, int32(i))
			}
		}
		got := make([]int32, n)
		same(t, got[:SelectWithin(values, ends[0], uint64(ends[1]-ends[0]), got)], want)
	})
}

func TestSpread(t *testing.T) {
	eachWay(t, checkSpread[int32])
	eachWay(t, checkSpread[int64])
}

func checkSpread[T int32 | int64](t *testing.T, random *rand.Rand, n int) {
	bitmap, values := made(n/64+1, random.Uint64), made(n, func() T { return T(random.Uint64()) })
	want, present := make([]T, n), 0
	for i := range want {
		if bitmap[i/64]>>(i%64)&1 != 0 {
			want[i] = values[present]
			present++
		}
	}
	Spread(values, bitmap, present)
	same(t, values, want)
}

func TestNeedle(t *testing.T) {
	lower := strings.NewReplacer("A", "a", "B", "b").Replace
	eachWay(t, func(t *testing.T, random *rand.Rand, n int) {
		next := func() byte { return "aaaAbB@`\xc1\xe1"[random.IntN(10)] }
		text, needle := string(made(n, next)), string(made(1+random.IntN(4), next))
		if n%10 == 0 { // many places with the right ends
			text, needle = string(bytes.Repeat([]byte{'a'}, n))+text, "a"+needle+"a"
		}
		got := []int{NewNeedle(needle, false).Index(text), NewNeedle(needle, true).Index(text)}
		same(t, got, []int{strings.Index(text, needle), strings.Index(lower(text), lower(needle))})
	})
}

func TestSelectMembers(t *testing.T) {
	eachWay(t, func(t *testing.T, random *rand.Rand, n int) {
		set, first := made(1+random.IntN(4), random.Uint64), int64(random.Uint64())
		values := made(n, func() int64 { return first + random.Int64N(300) - 20 + random.Int64N(5)/4<<32 })
		var want []int32
		for i, value := range values {
			if at := uint64(value - first); at < 64*uint64(len(set)) && set[at/64]>>(at%64)&1 != 0 {
				want = append(want, int32(i))
			}
		}
		got := make([]int32, n)
		same(t, got[:SelectMembers(values, first, set, got)], want)
	})
}
