package table

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/wayang/wayang/internal/storage/place"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// Adopter is a [Commit] that takes finished files.
type Adopter interface {
	// Adopt is [Commit.Add] for a file of the table's store, which it may move.
	Adopt(ctx context.Context, partition []operators.Value, file platforms.StoreEntry) error
}

// Import is an append or a replace whose files another program encodes. Whoever started it ends it with Commit or Abort.
type Import struct {
	// PartitionBy and Stored are the positions, among the fields, of those that name folders and of those in the files.
	PartitionBy, Stored []int

	writer *writer
}

// ImportedFile is a finished file, and the values of its partition.
type ImportedFile struct {
	platforms.StoreEntry
	Partition []operators.Value
}

// NewImport checks a write of rows with the given fields. It changes nothing.
func NewImport(ctx context.Context, to Destination, fields []operators.Field) (*Import, error) {
	if to.Options.Mode.HasKey() || to.DeleteMarker != "" {
		return nil, errors.New("a write by key merges its rows with the folder's files")
	}
	opened, err := NewWriter(ctx, to, fields)
	if err != nil {
		return nil, err
	}
	w := opened.(*writer)
	w.rows.close()
	return &Import{PartitionBy: w.partitionBy, Stored: w.stored, writer: w}, nil
}

// Check fails unless the files would have the columns of a table's, with no need for a cast.
func (i *Import) Check(existing []operators.Field) error {
	if i.writer.change.Mode == operators.Replace || i.writer.Clear {
		return nil
	}
	for _, field := range existing {
		isSame := func(given operators.Field) bool { return given.Name == field.Name && given.Type.Equal(field.Type) }
		isKey := func(given operators.Field) bool { return given.Name == field.Name }
		if !slices.ContainsFunc(i.writer.fields, isSame) && !slices.ContainsFunc(i.writer.change.PartitionBy, isKey) {
			return fmt.Errorf("the rows have no column %q of the folder's type, %s", field.Name, field.Type)
		}
	}
	return nil
}

// Add stages all of the files. It is called once.
func (i *Import) Add(ctx context.Context, files []ImportedFile) error {
	w := i.writer
	w.hasValues = slices.Repeat([]bool{true}, len(w.fields))
	if err := w.begin(ctx); err != nil {
		return err
	}
	if err := i.Check(w.schema.written); err != nil {
		return w.wrap(err)
	}
	return place.Each(ctx, files, func(file ImportedFile) error {
		if w.change.Mode == operators.Replace {
			if err := w.commit.Clear(ctx, file.Partition); err != nil {
				return err
			}
		}
		return w.commit.(Adopter).Adopt(ctx, file.Partition, file.StoreEntry)
	})
}

// Prepare implements [platforms.Pending]. Add has done all that can fail.
func (i *Import) Prepare(context.Context) error { return nil }

// Commit implements [platforms.Pending].
func (i *Import) Commit(ctx context.Context) error { return i.writer.commit.Commit(ctx) }

// Abort implements [platforms.Pending].
func (i *Import) Abort(ctx context.Context) error { return i.writer.Abort(ctx) }
