package iceberg

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/wayang/wayang/internal/storage/lake"
	"github.com/wayang/wayang/internal/storage/lake/deletionvector"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// positionFields are the columns of a file of position deletes.
var positionFields = []lake.Field{
	{ID: 2147483546, Name: "file_path", Type: operators.Text, StoredNames: []string{"file_path"}},
	{ID: 2147483545, Name: "pos", Type: operators.BigInt, StoredNames: []string{"pos"}},
}

// markPositions marks the rows that a file of position deletes takes from one data file.
func (d *deleteFile) markPositions(ctx context.Context, dataPath string, deleted vector.Bitmap, rows int64) error {
	positions, err := d.table.positions.Get(d.File.Path, func() (map[string][]int64, error) {
		return d.readPositions(ctx)
	})
	if err != nil {
		return err
	}
	for _, position := range positions[dataPath] {
		if position < 0 || position >= rows {
			return d.wrap(fmt.Errorf("it deletes row %d of %s, which has %d", position, dataPath, rows))
		}
		deleted.Set(int(position))
	}
	return nil
}

func (d *deleteFile) wrap(err error) error { return d.file.Place.Wrap(d.file.Place.Path, err) }

func (d *deleteFile) readPositions(ctx context.Context) (map[string][]int64, error) {
	byPath := map[string][]int64{}
	var path string
	err := lake.ReadFile(ctx, d.file.Place, positionFields, func(batch *vector.Batch) error {
		paths, positions := batch.Columns[0], batch.Columns[1]
		for row := range batch.Len {
			if paths.IsNull(row) || positions.IsNull(row) {
				return d.wrap(errors.New("a position delete lacks its file or its position"))
			}
			if paths.Text(row) != path {
				path = strings.Clone(paths.Text(row))
			}
			byPath[path] = append(byPath[path], positions.Ints[row])
		}
		return nil
	})
	return byPath, err
}

// markVector marks the rows of a deletion vector, which is a part of a Puffin file.
func (d *deleteFile) markVector(ctx context.Context, deleted vector.Bitmap, rows int64) error {
	file, err := lake.OpenFile(ctx, d.file.Place)
	if err != nil {
		return err
	}
	blob, err := readPart(ctx, file, *d.File.ContentOffset, *d.File.ContentSize)
	if err != nil {
		return err
	}
	return d.wrap(deletionvector.MarkFramed(blob, deleted, rows))
}
