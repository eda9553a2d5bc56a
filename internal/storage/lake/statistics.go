package lake

import (
	"context"
	"slices"

	"github.com/wayang/wayang/internal/storage/table"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

const (
	// The footers of up to so many files are all read for estimates. Of more, only sampledFiles are.
	fewFiles     = 64
	sampledFiles = 8
	// Of a table with more files than this, even the list is only sampled.
	manyFiles = 2000
)

// Statistics implements [platforms.Source]. The metadata gives the rows and the partitions, and footers the rest.
func (s *Source) Statistics(ctx context.Context) (*platforms.Statistics, error) {
	s.mu.Lock()
	known := s.statistics
	s.mu.Unlock()
	if known != nil {
		return known, nil
	}
	stats, err := s.estimate(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.statistics = stats
	return stats, err
}

func (s *Source) estimate(ctx context.Context) (*platforms.Statistics, error) {
	sampled := s.Snapshot.FileCount > manyFiles && s.except == nil
	files, err := s.files(ctx, Filter{Sample: sampled})
	if err != nil {
		return nil, err
	}
	sample := sampleOf(files)
	stats := s.describe(ctx, sample, !sampled && len(sample) == len(files))
	sampleRows := stats.Rows
	stats.Rows, stats.Exact = countRows(files, sampleRows/max(sizeOf(sample), 1))
	if sampled && int64(len(files)) < s.Snapshot.FileCount {
		stats.Rows, stats.Exact = float64(s.Snapshot.RowCount), false
	}
	for i := range stats.Columns {
		column := &stats.Columns[i]
		const nearlyUnique = 0.1 // of the rows; the other files then have values of their own
		if len(sample) < len(files) && column.Distinct > sampleRows*nearlyUnique {
			column.Distinct *= stats.Rows / sampleRows
		}
		partition := partitionOf(files, &s.Snapshot.Fields[i])
		if partition != nil {
			*column = partition.Statistics(func(file int) int64 { return files[file].Size })
		}
	}
	return stats, context.Cause(ctx)
}

// sampleOf returns files from the first to the last, at even steps.
func sampleOf(files []*File) []*File {
	if len(files) <= fewFiles {
		return files
	}
	sample := make([]*File, sampledFiles)
	for i := range sample {
		sample[i] = files[i*(len(files)-1)/(sampledFiles-1)]
	}
	return sample
}

// describe returns what the footers of some files say. A damaged file is left for a scan to report, if any needs it.
func (s *Source) describe(ctx context.Context, files []*File, areAll bool) *platforms.Statistics {
	dataset, err := s.reader.dataset(ctx, files)
	if err != nil {
		return &platforms.Statistics{}
	}
	stats, err := dataset.Statistics(ctx)
	if err != nil {
		return &platforms.Statistics{}
	}
	if areAll && !slices.ContainsFunc(files, (*File).hasDeletes) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.footers, _ = dataset.(platforms.Summarizer)
	}
	return stats
}

// Summarize implements [platforms.Summarizer]. Only footers are exact: the metadata may round its bounds.
func (s *Source) Summarize(field int) platforms.Summary {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.footers == nil {
		return platforms.Summary{}
	}
	return s.footers.Summarize(field)
}

func sizeOf(files []*File) (size float64) {
	for _, file := range files {
		size += float64(file.Size)
	}
	return size
}

func countRows(files []*File, rowsPerByte float64) (rows float64, exact bool) {
	exact = true
	for _, file := range files {
		exact = exact && file.Rows != Unknown && !file.hasDeletes()
		live := float64(file.Rows)
		if file.Rows == Unknown {
			live = float64(file.Size) * rowsPerByte
		}
		for _, deletes := range file.PositionDeletes {
			live -= float64(max(deletes.Rows, 0))
		}
		rows += max(live, 0)
	}
	return rows, exact
}

// partitionOf returns a field's value in each file, or nil unless all of them are partitioned by it.
func partitionOf(files []*File, field *Field) *table.Partition {
	var values []operators.Value
	for _, file := range files {
		value, ok := file.constant(field)
		if !ok {
			return nil
		}
		values = append(values, value)
	}
	return &table.Partition{Field: field.Field(), Values: values}
}
