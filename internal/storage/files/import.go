package files

import (
	"context"
	"crypto/rand"
	"errors"
	"path"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/wayang/wayang/internal/storage/filetype"
	"github.com/wayang/wayang/internal/storage/formats/parquet"
	"github.com/wayang/wayang/internal/storage/place"
	"github.com/wayang/wayang/internal/storage/table"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// FolderImport is a write to a folder of Parquet files, which an engine first puts in a hidden folder. Whoever has had
// the engine write calls Remove, and ends the write with Commit or Abort.
type FolderImport struct {
	*table.Import
	Address     string // of the hidden folder, which does not exist yet
	Compression string

	place  place.Place
	hidden string
	keys   []operators.Field
}

// IsFolder reports whether a target is certainly a folder.
func IsFolder(target *operators.Target) bool {
	s, ok := target.Handle.(*sink)
	return ok && s.folder
}

// ImportFolder plans a write to a target for which [IsFolder] holds, or says why an engine cannot make it. It changes
// nothing, and touches no file unless reach accepts the folder's address.
func ImportFolder(
	ctx context.Context, target *operators.Target, fields []operators.Field, reach func(address string) error,
) (*FolderImport, error) {
	s := target.Handle.(*sink)
	if s.fileType != filetype.Parquet {
		return nil, errors.New("the target's files are not Parquet")
	}
	i := &FolderImport{Compression: s.options.Compression, hidden: path.Join(s.location.Path, ".wayang-"+rand.Text())}
	var err error
	if i.Address, err = s.location.Address(i.hidden); err != nil {
		return nil, err
	}
	if err := reach(i.Address); err != nil {
		return nil, err
	}
	if i.place, err = s.system.open(ctx, s.location); err != nil {
		return nil, err
	}
	if _, err := i.place.Store.Stat(ctx, i.place.Path); err != nil { // a failed job must not leave the folder behind
		beside := path.Join(i.place.Parent(i.place.Path), path.Base(i.hidden))
		if address, err := i.place.Address(beside); err == nil && reach(address) == nil {
			i.hidden, i.Address = beside, address
		}
	}
	to := s.destination()
	to.Format, to.Place = s.system.current().format(), i.place
	if i.Import, err = table.NewImport(ctx, to, fields); err != nil {
		return nil, err
	}
	for _, at := range i.PartitionBy {
		i.keys = append(i.keys, fields[at])
	}
	if to.Options.Mode == operators.Replace {
		return i, nil
	}
	existing, err := s.columns(ctx)
	if err != nil {
		return nil, err
	}
	return i, i.Check(existing)
}

// Collect stages the engine's files, and returns how many rows they have. There is a level of folders for each
// partition column, and parse reads the part of a folder's name after its equals sign.
func (i *FolderImport) Collect(
	ctx context.Context, parse func(operators.Type, string) (operators.Value, error),
) (int64, error) {
	found, err := i.find(ctx, i.hidden, nil, parse)
	if err != nil {
		return 0, err
	}
	var rows atomic.Int64
	err = place.Each(ctx, found, func(file table.ImportedFile) error {
		count, err := parquet.CountRows(ctx, i.place.File(file.StoreEntry))
		rows.Add(count)
		return i.place.Wrap(file.Path, err)
	})
	if err != nil {
		return 0, err
	}
	return rows.Load(), i.Add(ctx, found)
}

func (i *FolderImport) find(
	ctx context.Context, folder string, partition []operators.Value,
	parse func(operators.Type, string) (operators.Value, error),
) (found []table.ImportedFile, err error) {
	entries, err := i.place.Store.List(ctx, folder)
	if err != nil {
		return nil, i.place.Wrap(folder, err)
	}
	slices.SortFunc(entries, func(a, b platforms.StoreEntry) int { return strings.Compare(a.Path, b.Path) })
	for _, entry := range entries {
		_, text, isPartition := strings.Cut(path.Base(entry.Path), "=")
		if len(partition) == len(i.keys) {
			if path.Ext(entry.Path) == ".parquet" {
				found = append(found, table.ImportedFile{StoreEntry: entry, Partition: partition})
			}
			continue
		}
		if !entry.Folder || !isPartition {
			continue
		}
		value, err := parse(i.keys[len(partition)].Type, text)
		if err != nil {
			return nil, i.place.Wrap(entry.Path, err)
		}
		below, err := i.find(ctx, entry.Path, append(slices.Clip(partition), value), parse)
		if err != nil {
			return nil, err
		}
		found = append(found, below...)
	}
	return found, nil
}

// Remove deletes the hidden folder, if there is one.
func (i *FolderImport) Remove(ctx context.Context) error {
	return i.place.Wrap(i.hidden, removeAll(ctx, i.place.Store, i.hidden))
}
