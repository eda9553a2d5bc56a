package lake

import (
	"context"
	"slices"
	"strings"

	"github.com/wayang/wayang/internal/storage/place"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// Unknown stands for a count that the metadata lacks.
const Unknown = -1

// File is a Parquet file of a table's rows.
type File struct {
	Place place.Place
	Size  int64
	Rows  int64 // with the deleted ones; or Unknown

	// Partitioning is never nil, and Partition has a value for each of its fields. The value for a column that is
	// partitioned by [Identity] is of that column's type in the snapshot, and is what a scan gives for every row.
	Partitioning *Partitioning
	Partition    []operators.Value

	Stats Stats // may be nil

	PositionDeletes []*PositionDeletes
	EqualityDeletes []*EqualityDeletes

	// Private belongs to the format.
	Private any
}

// Stats is what the metadata says about the columns of a file. A format decodes only the columns that are asked for. It
// is safe for concurrent use.
type Stats interface {
	// Column describes one of the snapshot's top-level fields that is not nested.
	Column(field *Field) ColumnStats
}

// ColumnStats describes one column of a file, with its deleted rows.
type ColumnStats struct {
	// Min and Max enclose all values but NULL and NaN, and have the field's type. A nil one is unknown.
	Min, Max    operators.Value
	Nulls, NaNs int64 // or Unknown
}

// NoStats describes a column of which nothing is known.
var NoStats = ColumnStats{Nulls: Unknown, NaNs: Unknown}

// StatsByID is the [Stats] of a new file, by field id. Its bounds are the least and the greatest value.
type StatsByID map[int]ColumnStats

// Column implements [Stats].
func (s StatsByID) Column(field *Field) ColumnStats {
	stats, known := s[field.ID]
	if !known {
		return NoStats
	}
	return stats
}

// PositionDeletes is rows of one data file that the table no longer holds.
type PositionDeletes struct {
	// Key tells these deletes from any others of the same data file, in any version.
	Key string
	// Rows is how many there are, or Unknown.
	Rows int64
	// Mark sets the bit of each row. The bitmap covers the given number of rows, and a position past them is an error.
	Mark func(ctx context.Context, deleted vector.Bitmap, rows int64) error
}

// EqualityDeletes is a Parquet file whose rows delete those that have the same values. NULL equals NULL. The data
// files to which it applies share one pointer, so that it is read once.
type EqualityDeletes struct {
	Place place.Place
	// Fields are the top-level columns to compare, which the table may have dropped since. A struct among them has
	// only the members to compare.
	Fields []Field
}

func (f *File) hasDeletes() bool { return len(f.PositionDeletes) > 0 || len(f.EqualityDeletes) > 0 }

// key is the same for two files exactly if they give the same rows.
func (f *File) key() string {
	if !f.hasDeletes() {
		return f.Place.Key()
	}
	var deletes []string
	for _, d := range f.PositionDeletes {
		deletes = append(deletes, d.Key)
	}
	for _, d := range f.EqualityDeletes {
		deletes = append(deletes, d.Place.Key())
	}
	slices.Sort(deletes)
	return f.Place.Key() + "\x00" + strings.Join(deletes, "\x00")
}

func byKey(files []*File) map[string]*File {
	keyed := make(map[string]*File, len(files))
	for _, file := range files {
		keyed[file.key()] = file
	}
	return keyed
}

// without returns the files that are not among others, or have other deletes there.
func without(files, others []*File) []*File {
	known := byKey(others)
	return slices.DeleteFunc(slices.Clone(files), func(file *File) bool { return known[file.key()] != nil })
}
