package sqlgen

import "github.com/samber/lo"

// EstimateDistinct estimates the distinct values among all rows by how many occur just once in a sample, which must not
// be empty (Haas and Stokes). It is for a catalog whose engine keeps no such count.
func EstimateDistinct[T comparable](sample []T, rows float64) float64 {
	counts, n := lo.CountValues(sample), float64(len(sample))
	once := float64(lo.Count(lo.Values(counts), 1))
	return n * float64(len(counts)) / (n - once + once*n/rows)
}
