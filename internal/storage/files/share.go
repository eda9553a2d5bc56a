package files

import (
	"context"
	"errors"
	"slices"

	"github.com/wayang/wayang/internal/storage/formats/parquet"
	"github.com/wayang/wayang/internal/storage/lake"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// NeedsShare reports whether a scan of plain files reads a column that [platforms.PortableFiles] cannot describe: a
// nested one, or one that comes from the names of folders.
func NeedsShare(scan *operators.Scan) bool {
	s, ok := scan.Table.Handle.(*source)
	return ok && slices.ContainsFunc(scan.Fields, func(field int) bool {
		return s.Partitions[field] != nil || s.Fields[field].Type.IsNested()
	})
}

// Share describes to another program the Parquet files that a request needs of a table, for which [NeedsShare] holds.
func Share(ctx context.Context, t *operators.Table, request platforms.ScanRequest) (*lake.Share, error) {
	s := t.Handle.(*source)
	share := &lake.Share{Columns: make([]parquet.StoredColumn, len(request.Fields))}
	var stored []int
	for i, field := range request.Fields {
		share.Columns[i].Type = s.Fields[field].Type
		if s.Partitions[field] == nil {
			share.Columns[i].Name, stored = s.Fields[field].Name, append(stored, field)
		}
	}
	portable, err := s.portableFiles(ctx, stored)
	if err != nil {
		return nil, err
	}
	if portable.Separator != 0 {
		return nil, errors.New("the partitions' files are not Parquet")
	}
	for _, file := range s.FilesWithin(request.Bounds) {
		constants := make([]operators.Value, len(request.Fields))
		for i, field := range request.Fields {
			if key := s.Partitions[field]; key != nil {
				constants[i] = key.Values[file]
			}
		}
		share.Files = append(share.Files, lake.SharedFile{Address: portable.Paths[file], Constants: constants})
	}
	return share, nil
}
