package mysql

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/sqlgen"
)

// The server knows only how many values its indexes have, so the rest comes from a sample: runs of rows from places
// that are spread evenly over the primary key.
const (
	sampleRuns, runRows = 32, 16
	sampleRows          = sampleRuns * runRows
	sampledLength       = 100 // of a text
	// sampleTime bounds the wait for a table that is locked. Every job needs the catalog's connection.
	sampleTime = 2 * time.Second

	// viewRows is the estimate for a view, which might be costly to look into.
	viewRows         = 1000
	histogramBuckets = 32
	// commonShare is the share of the sample from which a value counts as common.
	commonShare = 0.01
)

// Statistics implements [platforms.Catalog].
func (p *platform) Statistics(ctx context.Context, table *operators.Table) (*platforms.Statistics, error) {
	stored := relationOf(table)
	if stored.isView() {
		return &platforms.Statistics{Rows: viewRows}, nil
	}
	return consult(ctx, p, func(c *conn) (*platforms.Statistics, error) {
		indexes, err := c.indexesOf(ctx, table)
		if err != nil {
			return nil, err
		}
		hurried, cancel := context.WithTimeout(ctx, sampleTime)
		defer cancel()
		sample, isWhole := c.sample(hurried, table, indexes)
		statistics := &platforms.Statistics{Rows: max(stored.rows, float64(len(sample))), Exact: isWhole}
		if isWhole {
			statistics.Rows = float64(len(sample))
		}
		for field, f := range table.Fields {
			texts := lo.Map(sample, func(row []string, _ int) string { return row[field] })
			summary := summarize(f.Type, texts, statistics.Rows)
			applyIndexes(&summary, field, indexes, statistics)
			statistics.Columns = append(statistics.Columns, summary)
		}
		return statistics, nil
	})
}

// sample returns some rows as text, in the order in which they are stored, and whether those are all. It gives none if
// the table cannot be read, which then fails the job that reads it.
func (c *conn) sample(ctx context.Context, table *operators.Table, indexes []index) (rows [][]string, isWhole bool) {
	query := "SELECT " + sampledColumns(table) + " FROM " + nameOf(table)
	primary, hasPrimary := lo.Find(indexes, func(i index) bool { return i.name == "PRIMARY" })
	hasNumberedRows := hasPrimary && primary.fields[0] >= 0 && columnOf(table, primary.fields[0]).isInteger()
	if !hasNumberedRows || relationOf(table).rows < 2*sampleRows {
		rows, err := c.texts(ctx, fmt.Sprintf("%s LIMIT %d", query, 2*sampleRows))
		return rows, err == nil && len(rows) < 2*sampleRows
	}
	key := quoteName(table.Fields[primary.fields[0]].Name)
	ends, err := c.texts(ctx, fmt.Sprintf("SELECT min(%s), max(%[1]s) FROM %s", key, nameOf(table)))
	if err != nil {
		return nil, false
	}
	low, high := number(ends[0][0]), number(ends[0][1])
	runs := make([]string, sampleRuns)
	for i := range runs {
		from := low + (high-low)*float64(i)/sampleRuns
		runs[i] = fmt.Sprintf("(%s WHERE %s >= %.0f ORDER BY %[2]s LIMIT %[4]d)", query, key, from, runRows)
	}
	runs[sampleRuns-1] = fmt.Sprintf("(%s ORDER BY %s DESC LIMIT %d)", query, key, runRows)
	rows, _ = c.texts(ctx, strings.Join(runs, " UNION ALL "))
	return rows, false
}

func sampledColumns(table *operators.Table) string {
	values := make([]string, len(table.Fields))
	for field, f := range table.Fields {
		values[field], _ = read(table, field, quoteName(f.Name))
		if isString(f.Type) {
			values[field] = fmt.Sprintf("left(%s, %d)", quoteName(f.Name), sampledLength)
		} else if f.Type.Kind == operators.KindUnsupported {
			values[field] = "NULL"
		}
	}
	return strings.Join(values, ", ")
}

// summarize describes a column by a sample of its values.
func summarize(t operators.Type, sample []string, rows float64) (summary platforms.ColumnStatistics) {
	texts := lo.Without(sample, null)
	if len(texts) == 0 {
		return summary
	}
	share := float64(len(texts)) / float64(len(sample))
	summary.NullFraction, summary.Distinct = 1-share, sqlgen.EstimateDistinct(texts, rows*share)
	if isString(t) {
		summary.Width = lo.MeanBy(texts, func(text string) float64 { return float64(len(text)) })
	}
	counts := lo.CountValues(texts)
	parsed := map[string]operators.Value{}
	for _, text := range slices.Sorted(maps.Keys(counts)) {
		value, err := operators.ParseValue(t, text)
		if err != nil {
			continue // such as a zero date
		}
		parsed[text] = value
		// Equal values in one run may be neighbours rather than common.
		fraction := float64(counts[text]) / float64(len(sample))
		if fraction >= commonShare && (counts[text] > runRows || len(counts) <= len(texts)/8) {
			summary.Common = append(summary.Common, platforms.CommonValue{Value: value, Fraction: fraction})
			delete(counts, text)
		}
	}
	var values, others []operators.Value
	for _, text := range texts {
		value, isValue := parsed[text]
		if isValue {
			values = append(values, value)
		}
		if isValue && counts[text] > 0 {
			others = append(others, value)
		}
	}
	if len(values) == 0 {
		return summary
	}
	compare := func(a, b operators.Value) int { return eval.Compare(t, a, b) }
	summary.Min, summary.Max = slices.MinFunc(values, compare), slices.MaxFunc(values, compare)
	summary.Histogram, summary.Correlation = histogram(others, compare), correlation(values, compare)
	return summary
}

func histogram(values []operators.Value, compare func(a, b operators.Value) int) (bounds []operators.Value) {
	buckets := min(histogramBuckets, len(values)-1)
	if buckets < 1 {
		return nil
	}
	slices.SortFunc(values, compare)
	for i := range buckets + 1 {
		bounds = append(bounds, values[i*(len(values)-1)/buckets])
	}
	return bounds
}

// correlation is Spearman's, of some values with their positions.
func correlation(values []operators.Value, compare func(a, b operators.Value) int) float64 {
	positions := lo.Range(len(values))
	slices.SortStableFunc(positions, func(a, b int) int { return compare(values[a], values[b]) })
	var squares float64
	for rank, position := range positions {
		squares += float64((rank - position) * (rank - position))
	}
	n := float64(len(values))
	return 1 - 6*squares/max(n*(n*n-1), 1)
}

// applyIndexes corrects what a sample says of a field by the indexes that start with it.
func applyIndexes(summary *platforms.ColumnStatistics, field int, indexes []index, table *platforms.Statistics) {
	for _, i := range indexes {
		if i.fields[0] != field {
			continue
		}
		summary.Indexed = true
		switch {
		case i.isUnique && len(i.fields) == 1:
			summary.Distinct = table.Rows * (1 - summary.NullFraction)
			return
		case i.distinct > 0 && !table.Exact:
			summary.Distinct = min(i.distinct, table.Rows)
		}
	}
}
