package lake

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/wayang/wayang/internal/storage/filetype"
	"github.com/wayang/wayang/internal/storage/formats/parquet"
	"github.com/wayang/wayang/internal/storage/place"
	"github.com/wayang/wayang/operators"
)

// Delegation is a write whose data files an engine makes. The engine puts them in Folder, below one key=value folder
// for each field of the partitioning. Whoever starts it ends it with Commit or Abort.
type Delegation struct {
	*Transaction
	// Folder is new, and stays as a part of the table.
	Folder place.Place
}

// Delegate starts a write that only adds or replaces files. A trial only shows how the write would go, and is not ended.
func (s *Sink) Delegate(ctx context.Context, fields []operators.Field, trial bool) (*Delegation, error) {
	if s.Options.Mode.HasKey() {
		return nil, errors.New("an upsert into a lake table compares its keys in this process")
	}
	t, err := s.begin(ctx, fields, trial)
	if err != nil {
		return nil, err
	}
	if t.Definition.Rewrite && t.operation != Overwrite {
		return nil, errors.New("the table's earlier files must be rewritten")
	}
	data := t.Definition.DataFolder
	return &Delegation{t, data.At(path.Join(data.Path, dataPrefix+uuid.NewString()))}, nil
}

// isDelegated reports whether a folder is that of a [Delegation], or one of its partitions.
func isDelegated(folder string) bool {
	for strings.Contains(path.Base(folder), "=") {
		folder = path.Dir(folder)
	}
	return isDataFileName(path.Base(folder))
}

// Fields returns the table's fields that rows can have, including any that the files do not hold.
func (d *Delegation) Fields() []Field { return d.fields }

// PartitionParser reads the value in the name of a partition's folder.
type PartitionParser func(field PartitionField, text string) (operators.Value, error)

// Collect adds the files that the engine has written, and returns how many rows they have.
func (d *Delegation) Collect(ctx context.Context, parse PartitionParser) (rows int64, err error) {
	files, folders, err := d.contents(ctx)
	if err != nil {
		return 0, err
	}
	err = place.Each(ctx, files, func(file place.Place) error {
		name := place.Below(d.Folder.Path, file.Path)
		if slices.ContainsFunc(strings.Split(name, "/"), filetype.Hidden) { // a checksum, or a mark of success
			return file.Remove(ctx, file.Path)
		}
		values, err := d.partitionOf(name, parse)
		if err != nil {
			return file.Wrap(file.Path, err)
		}
		err = d.checkColumns(ctx, file)
		if err != nil {
			return err
		}
		return d.Adopt(ctx, file, values)
	})
	if err != nil {
		return 0, err
	}
	removeEmpty(ctx, folders)
	for _, file := range d.added {
		rows += file.Rows
		err = d.checkValues(file)
		if err != nil {
			return 0, fmt.Errorf("%s: %w", d.table.Name(), err)
		}
	}
	return rows, nil
}

// contents lists the files in the folder at any depth, and the folders from the top down.
func (d *Delegation) contents(ctx context.Context) (files, folders []place.Place, err error) {
	folders = []place.Place{d.Folder}
	for i := 0; i < len(folders); i++ {
		entries, err := d.Folder.Store.List(ctx, folders[i].Path)
		if place.IgnoreMissing(err) != nil {
			return nil, nil, d.Folder.Wrap(folders[i].Path, err)
		}
		for _, entry := range entries {
			if entry.Folder {
				folders = append(folders, d.Folder.At(entry.Path))
			} else {
				files = append(files, d.Folder.At(entry.Path))
			}
		}
	}
	return files, folders, nil
}

func removeEmpty(ctx context.Context, folders []place.Place) {
	for _, folder := range slices.Backward(folders) {
		entries, err := folder.Store.List(ctx, folder.Path)
		if err == nil && len(entries) == 0 {
			_ = folder.Store.Remove(ctx, folder.Path) // an empty folder does no harm
		}
	}
}

func (d *Delegation) partitionOf(name string, parse PartitionParser) ([]operators.Value, error) {
	by, parts := d.Definition.Partitioning.Fields, strings.Split(name, "/")
	if len(parts) != len(by)+1 {
		return nil, errors.New("the file is not in the folder of a partition")
	}
	values := make([]operators.Value, len(by))
	for i := range by {
		_, text, _ := strings.Cut(parts[i], "=")
		var err error
		values[i], err = parse(by[i], text)
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}

// checkColumns fails for a file in which the table would not find a column, and would take it for NULL.
func (d *Delegation) checkColumns(ctx context.Context, file place.Place) error {
	fields := d.StoredFields()
	stored, err := storedColumns(ctx, parquet.Mapping{Columns: fields, ByName: d.Definition.MatchByName}, file)
	for i, column := range stored {
		if column.Name == "" {
			return file.Wrap(file.Path, fmt.Errorf("the file was written without the id of the column %q", fields[i].Name))
		}
	}
	return err
}

// checkValues refuses what a [dataWriter] refuses.
func (d *Delegation) checkValues(file *File) error {
	for i := range d.fields {
		field := &d.fields[i]
		value, isConstant := file.constant(field)
		hasNull := isConstant && value == nil || !isConstant && file.Stats.Column(field).Nulls != 0
		if field.NotNull && hasNull {
			return nullError(field)
		}
	}
	return nil
}

// Abort also deletes the files that were not collected.
func (d *Delegation) Abort(ctx context.Context) error {
	if d.ended {
		return nil
	}
	files, folders, err := d.contents(ctx)
	if err == nil {
		err = place.Each(ctx, files, func(file place.Place) error { return file.Remove(ctx, file.Path) })
	}
	removeEmpty(ctx, folders)
	return errors.Join(err, d.Transaction.Abort(ctx))
}
