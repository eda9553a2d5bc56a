package approximate

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
)

func TestCriticalValue(t *testing.T) {
	// From a table of Student's t.
	for _, row := range []struct {
		chance     float64
		replicates int
		want       float64
	}{{0.05, 31, 2.042}, {0.001, 16, 4.073}, {0.01, 121, 2.617}} {
		if got := criticalValue(row.chance, row.replicates); math.Abs(got-row.want) > 0.001 {
			t.Errorf("%+v: got %v", row, got)
		}
	}
}

// TestMarginsCoverHiddenUnits tries the tables that defeat a plain normal interval: many small units, and any number
// from few to many that are as large as can be.
func TestMarginsCoverHiddenUnits(t *testing.T) {
	const trials, replicates, chance, small = 1000, 32, 0.05, 5000
	source := rand.NewPCG(1, 2)
	for _, share := range []float64{0.01, 0.1, 0.5} {
		for _, largeRead := range []float64{0.5, 1, 2, 3, 5, 10, 40} {
			for _, size := range []float64{10, 1000} {
				large := math.Ceil(largeRead / share)
				p, missed := precision{share, criticalValue(chance, replicates)}, 0
				for range trials {
					sums := make([]float64, replicates)
					read := func(units, size float64) {
						for range int(distuv.Binomial{N: units, P: share, Src: source}.Rand()) {
							sums[source.Uint64()%replicates] += size
						}
					}
					read(small, 1)
					read(large, size)
					f := formOf(sums, share)
					f.reach = size
					if math.Abs(sumOf(sums)/share-(small+large*size)) > p.marginOf(f) {
						missed++
					}
				}
				if float64(missed) > trials*chance+3*math.Sqrt(trials*chance) {
					t.Errorf("share %v, %v units of %v: %d of %d intervals missed", share, large, size, missed, trials)
				}
			}
		}
	}
}
