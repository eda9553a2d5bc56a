package lake

import (
	"context"
	"errors"
	"path"
	"strings"
	"sync/atomic"
	"time"

	"github.com/samber/lo"

	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/internal/storage/place"
	"github.com/wayang/wayang/internal/storage/table"
	"github.com/wayang/wayang/platforms"
)

// Compaction is the outcome of [CompactTable], in files.
type Compaction struct{ Removed, Added int }

// CompactTable merges the small files of each partition, and rewrites those that have deleted rows or are in an
// earlier partitioning. It makes one commit, which changes no row, or none if there is nothing to do. The budget and
// the spill folder need not be set.
func CompactTable(ctx context.Context, t Table, memory *platforms.Budget, spillDir string) (Compaction, error) {
	const attempts = 5
	for attempt := 1; ; attempt++ {
		done, err := compact(ctx, t, table.Destination{Memory: memory, SpillDir: spillDir})
		if !errors.Is(err, place.ErrConflict) || attempt == attempts {
			return done, err
		}
	}
}

func compact(ctx context.Context, t Table, resources table.Destination) (Compaction, error) {
	base, err := t.Snapshot(ctx, AsOf{})
	if err != nil {
		return Compaction{}, err
	}
	tx := &Transaction{table: t, operation: Compact, base: base, given: formats.FieldsOf(base.Fields), resources: resources}
	if err := tx.begin(ctx); err != nil {
		return Compaction{}, err
	}
	files, err := tx.files(ctx)
	if err == nil {
		err = tx.rewrite(ctx, tx.worthRewriting(files))
	}
	if err == nil {
		err = tx.Commit(ctx)
	}
	if err != nil {
		return Compaction{}, errors.Join(err, tx.Abort(context.WithoutCancel(ctx)))
	}
	return Compaction{Removed: len(tx.removed), Added: len(tx.added)}, nil
}

// worthRewriting returns the files to compact, those of each partition together.
func (t *Transaction) worthRewriting(files []*File) (chosen []*File) {
	isOutdated := func(file *File) bool {
		return file.hasDeletes() || file.Partitioning.ID != t.Definition.Partitioning.ID
	}
	var byPartition [][]*File
	for _, file := range files {
		if !isOutdated(file) && file.Size >= fairFileBytes*3/4 {
			continue
		}
		number := int(t.numbering.ofFile(file))
		if number == len(byPartition) {
			byPartition = append(byPartition, nil)
		}
		byPartition[number] = append(byPartition[number], file)
	}
	for _, group := range byPartition {
		if len(group) > 1 || isOutdated(group[0]) {
			chosen = append(chosen, group...)
		}
	}
	return chosen
}

// Expiration is the outcome of [ExpireTable].
type Expiration struct{ Versions, Files int }

// orphanAge is how old a file that no version names must be before it is deleted. It is well above [longestWrite], so
// that no running commit needs the file, even if clocks differ.
const orphanAge = longestWrite + 24*time.Hour

// ExpireTable gives up the versions that were replaced before a time, and deletes the files that only they need. It
// also deletes the data files that our killed jobs left. Any other file that no version names stays, since it may be
// part of another program's running commit.
func ExpireTable(ctx context.Context, t Table, before time.Time) (Expiration, error) {
	latest, err := t.Snapshot(ctx, AsOf{})
	if err != nil {
		return Expiration{}, err
	}
	// Files are listed first, so that any which is committed meanwhile is known to be needed.
	orphans, err := oldDataFiles(ctx, latest.DataFolder, time.Now().Add(-orphanAge))
	if err != nil {
		return Expiration{}, err
	}
	expiry, err := t.Expire(ctx, before)
	if err != nil {
		return Expiration{}, err
	}
	unused := lo.KeyBy(append(expiry.Unused, orphans...), identify)
	for _, file := range expiry.Needed {
		delete(unused, identify(file))
	}
	var deleted atomic.Int64
	err = place.Each(ctx, lo.Values(unused), func(file place.Place) error {
		_, err := file.Store.Stat(ctx, file.Path) // some stores do not tell whether there was a file to delete
		if err != nil {
			return file.Wrap(file.Path, place.IgnoreMissing(err))
		}
		deleted.Add(1)
		return file.Remove(ctx, file.Path)
	})
	return Expiration{expiry.Versions, int(deleted.Load())}, err
}

// identify returns a text that all spellings of a file share.
func identify(file place.Place) string {
	switch name := path.Base(file.Path); {
	case isDataFileName(name): // which is unique, wherever the table has been moved
		return name
	case file.Local():
		return file.Identity(file.Path)
	default:
		return file.Key()
	}
}

// oldDataFiles returns our data files in a folder and its partitions that were written before a time.
func oldDataFiles(ctx context.Context, folder place.Place, before time.Time) (old []place.Place, err error) {
	entries, err := folder.Store.List(ctx, folder.Path)
	if err != nil {
		return nil, folder.Wrap(folder.Path, place.IgnoreMissing(err))
	}
	for _, entry := range entries {
		name, p := path.Base(entry.Path), folder.At(entry.Path)
		isOurs := isDataFileName(name) || strings.HasPrefix(name, ".wayang-"+dataPrefix) || isDelegated(folder.Path)
		switch {
		case entry.Folder && (strings.Contains(name, "=") || isDataFileName(name)) && Detect(ctx, p) == "":
			below, err := oldDataFiles(ctx, p, before)
			if err != nil {
				return nil, err
			}
			old = append(old, below...)
		case !entry.Folder && isOurs && !entry.Modified.IsZero() && entry.Modified.Before(before):
			old = append(old, p)
		}
	}
	return old, nil
}
