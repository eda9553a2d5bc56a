package table

import (
	"context"
	"slices"

	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

// subset shows only the methods of a source, since the dataset's other abilities speak of all of its files.
type subset struct {
	whole, part *Snapshot
	share       float64 // of the bytes
}

// Subset returns some of the snapshot's rows. firstRows has the files to read, by their positions, and for each the
// row at which to start.
func (s *Snapshot) Subset(firstRows map[int]int64) platforms.Source {
	part := &Snapshot{
		Place: s.Place, Files: slices.Clone(s.Files), Dataset: s.Dataset, Fields: s.Fields, Partitions: s.Partitions,
		Warnings: s.Warnings,
	}
	var keptBytes, allBytes float64
	for i := range part.Files {
		file := &part.Files[i]
		first, kept := firstRows[i]
		file.leftOut, file.Deleted = !kept, slices.Clone(file.Deleted)
		for row := range int(first) {
			file.deleteRow(row)
		}
		allBytes += float64(file.Size)
		if kept {
			keptBytes += float64(file.Size)
		}
	}
	return subset{whole: s, part: part, share: keptBytes / max(allBytes, 1)}
}

func (s subset) Scan(ctx context.Context, request platforms.ScanRequest) (platforms.Scanner, error) {
	return s.part.Scan(ctx, request)
}

func (s subset) Statistics(ctx context.Context) (*platforms.Statistics, error) {
	all, err := s.whole.Statistics(ctx)
	if err != nil {
		return nil, err
	}
	return &platforms.Statistics{Rows: all.Rows * s.share, Columns: all.Columns}, nil
}

// CountRows reads a file to count its rows.
func (s *Snapshot) CountRows(ctx context.Context, file int) (rows int64, err error) {
	err = s.read(ctx, file, nil, func(batch *vector.Batch) error {
		rows += int64(batch.Len)
		return nil
	})
	return rows, err
}
