package parquet

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go/encoding/rle"

	"github.com/wayang/wayang/platforms/vector"
)

// randomRuns returns values that repeat now and then, and their padded encoding.
func randomRuns(t *testing.T, random *rand.Rand, width int) (values []int32, encoded []byte) {
	for range 1 + random.IntN(300) {
		times := []int{1, 1, 1, 9, 30, 200}[random.IntN(6)]
		values = append(values, slices.Repeat([]int32{int32(random.Uint64N(1 << width))}, times)...)
	}
	encoded, err := (&rle.Encoding{BitWidth: width}).EncodeInt32(nil, values)
	check(t, err)
	return values, append(padded(nil, len(encoded))[:0], encoded...)
}

func TestRunsAreReadAndSkippedInAnySteps(t *testing.T) {
	available := useAVX2
	defer func() { useAVX2 = available }()
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 600 {
		width := 1 + i%31
		useAVX2 = available && i%4 > 0
		want, encoded := randomRuns(t, random, width)
		var r runs
		for r.reset(encoded, width); len(want) > 0; {
			n := 1 + random.IntN(min(len(want), 700))
			if random.IntN(4) == 0 {
				check(t, r.skip(n))
			} else {
				got := make([]int32, n+1)
				check(t, r.read(got[:n]))
				if !slices.Equal(got[:n], want[:n]) || got[n] != 0 {
					t.Fatalf("case %d: got %v, want %v", i, got, want[:n])
				}
			}
			want = want[n:]
		}
	}
}

func TestPresenceIsTheLevelsAsABitmap(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var p pagePresence
	var buffer vector.Bitmap
	for i := range 300 {
		want, encoded := randomRuns(t, random, 1)
		for check(t, p.reset(encoded, len(want))); len(want) > 0; {
			n := 1 + random.IntN(len(want))
			mask := p.take(n, &buffer)
			for at, level := range want[:n] {
				if (mask == nil || mask.Has(at)) != (level == 1) {
					t.Fatalf("case %d: a level is not %d", i, level)
				}
			}
			want = want[n:]
		}
	}
}
