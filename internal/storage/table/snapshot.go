package table

import (
	"context"
	"slices"
	"sync"

	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/internal/storage/filetype"
	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/internal/storage/place"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

// Snapshot is a table at one moment: its schema, its files and their statistics. It is a [platforms.Source].
type Snapshot struct {
	Place      place.Place
	Files      []File
	Dataset    formats.Dataset    // reads Files, by their positions
	Fields     []operators.Field  // the dataset's, and then the partition columns that it lacks
	Partitions map[int]*Partition // by position in Fields
	// Range, if not nil, encloses the values of a field in a file, except NULL. A nil end is unlimited.
	Range    func(file, field int) (least, greatest operators.Value)
	Warnings []string // for the user of a job that scans the table

	// Stored has the bytes of each file, and Type is their format. Only a plain folder sets them.
	Stored []formats.File
	Type   *filetype.Type
	// Stamp stands for the names and bytes of the files, and how they are read. It is empty unless the job has a cache.
	Stamp string

	mu         sync.Mutex
	statistics *platforms.Statistics // once asked for
}

// File is one of a table's data files.
type File struct {
	platforms.StoreEntry
	// Immutable says that the file's name is never used for other bytes.
	Immutable bool
	// Deleted has the positions of the rows that the table no longer holds. Rows past its end are not deleted.
	Deleted vector.Bitmap

	leftOut bool // of a subset
}

const wordBits = 64

func (f *File) deleteRow(row int) {
	missing := row/wordBits + 1 - len(f.Deleted)
	if missing > 0 {
		f.Deleted = append(f.Deleted, make(vector.Bitmap, missing)...)
	}
	f.Deleted.Set(row)
}

func (f *File) isDeleted(row int) bool { return row < len(f.Deleted)*wordBits && f.Deleted.Has(row) }

// Partition is a column that has one value in each file, which the table format keeps outside the file.
type Partition struct {
	operators.Field
	Values []operators.Value // for each file
}

// HasDeletedRows reports whether the files hold rows that the table does not.
func (s *Snapshot) HasDeletedRows() bool {
	return slices.ContainsFunc(s.Files, func(file File) bool { return len(file.Deleted) > 0 })
}

// Statistics implements [platforms.Source].
func (s *Snapshot) Statistics(ctx context.Context) (*platforms.Statistics, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.statistics != nil {
		return s.statistics, nil
	}
	stored, err := s.Dataset.Statistics(ctx)
	if err != nil {
		return nil, err
	}
	stats := *stored
	stats.Exact = stats.Exact && !s.HasDeletedRows()
	stats.Columns = make([]platforms.ColumnStatistics, len(s.Fields))
	copy(stats.Columns, stored.Columns)
	for at, partition := range s.Partitions {
		stats.Columns[at] = partition.Statistics(func(file int) int64 { return s.Files[file].Size })
	}
	s.statistics = &stats
	return &stats, nil
}

// Statistics takes each file's share of the bytes for its share of the rows.
func (p *Partition) Statistics(size func(file int) int64) platforms.ColumnStatistics {
	stats := platforms.ColumnStatistics{Width: 8}
	var total, nulls float64
	var values []operators.Value
	for i, value := range p.Values {
		total += float64(size(i))
		if value == nil {
			nulls += float64(size(i))
		} else {
			values = append(values, value)
		}
	}
	compare := func(a, b operators.Value) int { return eval.Compare(p.Type, a, b) }
	slices.SortFunc(values, compare)
	values = slices.CompactFunc(values, func(a, b operators.Value) bool { return compare(a, b) == 0 })
	if len(values) > 0 {
		stats.Distinct, stats.Min, stats.Max = float64(len(values)), values[0], values[len(values)-1]
	}
	stats.NullFraction = nulls / max(total, 1)
	return stats
}

// Verify fails with [platforms.ErrFileChanged] if another program, which was given the paths of the files, may not
// have read this snapshot. failed says whether that program failed, as it does for a file that has gone.
func (s *Snapshot) Verify(ctx context.Context, failed bool) error {
	return place.Each(ctx, s.Files, func(file File) error {
		if file.Immutable && !failed {
			return nil
		}
		return s.Place.CheckVersion(ctx, file.Path, file.Version)
	})
}
