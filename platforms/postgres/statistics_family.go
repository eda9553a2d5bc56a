package postgres

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/samber/lo"

	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// The server analyzes each partition or child of a table by itself, but the table as a whole only when someone asks. So
// the table's own statistics are missing or old, and this file makes them from those of its leaves.

const (
	mostSampledLeaves = 32
	histogramBuckets  = 100
)

// partitionKeySQL gives the column that alone decides a row's partition, if there is one.
const partitionKeySQL = `
SELECT coalesce(max(a.attname::text), '') FROM pg_catalog.pg_partitioned_table p
JOIN pg_catalog.pg_attribute a ON a.attrelid = p.partrelid AND a.attnum = p.partattrs[0]
WHERE p.partrelid = to_regclass($1) AND p.partnatts = 1`

// part is the statistics of a column in a leaf.
type part struct {
	platforms.ColumnStatistics
	rows  float64
	share float64 // of the table's rows, for which it stands
}

// mergeLeaves replaces the statistics of each column that some leaves have analyzed.
func mergeLeaves(ctx context.Context, c client, table *operators.Table, statistics *platforms.Statistics) error {
	leaves, err := leavesOf(ctx, c, table, false)
	if err != nil {
		return err
	}
	shares := sampleLeaves(leaves)
	leaves = slices.DeleteFunc(leaves, func(l leaf) bool { return shares[l.OID] == 0 })
	// A leaf may be in a schema in which the role cannot look up a name.
	samples, err := samplesOf(ctx, c, oidsOf(leaves), false)
	if err != nil {
		return err
	}
	var key string
	err = c.QueryRow(ctx, partitionKeySQL, pgx.QueryExecModeExec, qualifiedName(table.Schema, table.Name)).Scan(&key)
	for i, field := range table.Fields {
		var parts []part
		for _, l := range leaves {
			sample := samples[columnName{fmt.Sprint(l.OID), field.Name}]
			if sample.Width > 0 || sample.NullFraction > 0 {
				parts = append(parts, part{sample.summary(field.Type, l.Rows), l.Rows, shares[l.OID]})
			}
		}
		if len(parts) > 0 {
			statistics.Columns[i] = mergeParts(field.Type, parts, statistics.Rows, field.Name == key)
		}
	}
	return err
}

// sampleLeaves returns the share of the rows for which each of some leaves stands. Of many, it takes those at even
// steps through the rows, from the oldest leaf to the newest.
func sampleLeaves(leaves []leaf) map[uint32]float64 {
	leaves = lo.Filter(leaves, func(l leaf, _ int) bool { return l.Rows > 0 })
	total := lo.SumBy(leaves, func(l leaf) float64 { return l.Rows })
	shares, unassigned := map[uint32]float64{}, 0.0
	for i, l := range leaves {
		unassigned += l.Rows / total
		if len(leaves) <= mostSampledLeaves || i == 0 || i == len(leaves)-1 || unassigned >= 1.0/mostSampledLeaves {
			shares[l.OID], unassigned = unassigned, 0
		}
	}
	return shares
}

// mergeParts returns the statistics of a column in a table of so many rows.
func mergeParts(t operators.Type, parts []part, rows float64, isKey bool) platforms.ColumnStatistics {
	compare := func(a, b operators.Value) int { return eval.Compare(t, a, b) }
	total := lo.SumBy(parts, func(p part) float64 { return p.share })
	var merged platforms.ColumnStatistics
	var common, bounds []platforms.CommonValue
	var indexed float64
	for _, p := range parts {
		share := p.share / total
		merged.NullFraction += share * p.NullFraction
		merged.Width += share * p.Width
		merged.Correlation += share * p.Correlation
		if p.Indexed {
			indexed += share
		}
		rest := 1 - p.NullFraction
		for _, c := range p.Common {
			common = append(common, platforms.CommonValue{Value: c.Value, Fraction: share * c.Fraction})
			rest -= c.Fraction
		}
		for _, bound := range p.Histogram {
			bounds = append(bounds, platforms.CommonValue{Value: bound, Fraction: share * rest / float64(len(p.Histogram))})
		}
	}
	merged.Indexed = indexed > 0.5

	common = sumByValue(common, compare)
	slices.SortStableFunc(common, func(a, b platforms.CommonValue) int { return cmp.Compare(b.Fraction, a.Fraction) })
	kept := min(len(common), histogramBuckets)
	merged.Common = common[:kept:kept]
	merged.Histogram = quantiles(sumByValue(slices.Concat(bounds, common[kept:]), compare))
	setRange(t, &merged)

	merged.Distinct = mergedDistinct(parts, rows, isKey || areDisjoint(parts, compare))
	low, isCounted := merged.Min.(int64)
	if isCounted && (t.IsInteger() || t.Kind == operators.KindDate) {
		merged.Distinct = min(merged.Distinct, float64(merged.Max.(int64))-float64(low)+1)
	}
	merged.Distinct = max(merged.Distinct, float64(len(common)))
	return merged
}

// sumByValue returns each value once, in order, with the sum of its shares.
func sumByValue(values []platforms.CommonValue, compare func(a, b operators.Value) int) (sums []platforms.CommonValue) {
	slices.SortFunc(values, func(a, b platforms.CommonValue) int { return compare(a.Value, b.Value) })
	for _, v := range values {
		if last := len(sums) - 1; last >= 0 && compare(sums[last].Value, v.Value) == 0 {
			sums[last].Fraction += v.Fraction
		} else {
			sums = append(sums, v)
		}
	}
	return sums
}

// quantiles returns the bounds of equally full buckets of some ordered values.
func quantiles(values []platforms.CommonValue) []operators.Value {
	if len(values) == 0 {
		return nil
	}
	total := lo.SumBy(values, func(v platforms.CommonValue) float64 { return v.Fraction })
	bounds, below := []operators.Value{values[0].Value}, 0.0
	for _, v := range values {
		below += v.Fraction
		for len(bounds) < histogramBuckets && below >= total*float64(len(bounds))/histogramBuckets {
			bounds = append(bounds, v.Value)
		}
	}
	return append(bounds, values[len(values)-1].Value)
}

// areDisjoint reports whether no two parts have a value between each other's least and greatest.
func areDisjoint(parts []part, compare func(a, b operators.Value) int) bool {
	parts = lo.Filter(parts, func(p part, _ int) bool { return p.Min != nil })
	slices.SortFunc(parts, func(a, b part) int { return compare(a.Min, b.Min) })
	for i := 1; i < len(parts); i++ {
		if compare(parts[i-1].Max, parts[i].Min) >= 0 {
			return false
		}
	}
	return len(parts) > 1
}

// mergedDistinct estimates the different values of a whole table. Unless each leaf has values of its own, the rows are
// taken to be drawn at random from one domain, of the size that best explains the largest leaf.
func mergedDistinct(parts []part, rows float64, areOwn bool) float64 {
	if areOwn {
		distinct := lo.SumBy(parts, func(p part) float64 { return p.Distinct })
		return distinct * rows / lo.SumBy(parts, func(p part) float64 { return p.rows })
	}
	largest := lo.MaxBy(parts, func(a, b part) bool { return a.Distinct > b.Distinct })
	present := 1 - largest.NullFraction
	drawn := func(domain, rows float64) float64 { return -domain * math.Expm1(-rows*present/domain) }
	domain := max(largest.Distinct, 1)
	for domain < 1000*rows && drawn(domain, largest.rows) < 0.999*largest.Distinct {
		domain *= 1.05
	}
	return drawn(domain, rows)
}
