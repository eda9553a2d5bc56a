package files

import (
	"context"

	"github.com/wayang/wayang/internal/storage/disk"
	"github.com/wayang/wayang/internal/storage/filetype"
	"github.com/wayang/wayang/internal/storage/place"
	"github.com/wayang/wayang/internal/storage/table"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// Stamp is what shows that a file has changed, without a read of it.
type Stamp struct {
	Size    int64
	Version string
	Inode   string // of a local file: see [disk.Stamp]
}

// Place returns the table's file, folder or glob.
func (l *Listing) Place() place.Place { return l.source.Place }

// Stamps describes each file.
func (l *Listing) Stamps() []Stamp {
	stamps := make([]Stamp, len(l.source.Files))
	for i, file := range l.source.Files {
		stamps[i] = Stamp{Size: file.Size, Version: file.Version}
		if l.source.Place.Local() {
			stamps[i].Inode, _ = disk.Stamp(file.StoreEntry)
		}
	}
	return stamps
}

// Hash reads a file for the hash of its [Fingerprint].
func (l *Listing) Hash(ctx context.Context, file int) (string, error) {
	read, err := l.digest(ctx, file, 0)
	return read.whole, l.source.Place.Wrap(l.source.Files[file].Path, err)
}

// Parquet describes the rows in some Parquet files below a folder, which never change. It lists no folder.
func (s *System) Parquet(ctx context.Context, folder place.Place, paths []string) (*operators.Table, error) {
	entries := make([]platforms.StoreEntry, len(paths))
	err := place.EachOf(ctx, len(paths), func(i int) (err error) {
		entries[i], err = folder.Store.Stat(ctx, paths[i])
		return folder.Wrap(paths[i], err)
	})
	if err != nil {
		return nil, err
	}
	a := s.current()
	a.used.Store(true)
	stored, err := a.versions.Hold(folder, folder.Path, entries)
	if err != nil {
		return nil, err
	}
	dataset, err := filetype.Parquet.Open(ctx, stored, operators.ReadOptions{})
	if err != nil {
		return nil, err
	}
	snapshot := &table.Snapshot{
		Place: folder, Dataset: dataset, Fields: dataset.Fields(), Stored: stored, Type: filetype.Parquet,
	}
	for _, entry := range entries {
		snapshot.Files = append(snapshot.Files, table.File{StoreEntry: entry, Immutable: true})
	}
	return describe(&source{snapshot, a.restarts}), nil
}
