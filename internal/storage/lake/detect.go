package lake

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/wayang/wayang/internal/storage/filetype"
	"github.com/wayang/wayang/internal/storage/place"
	"github.com/wayang/wayang/platforms"
)

const (
	// DeltaLog is the folder in which a Delta table keeps its metadata.
	DeltaLog = "_delta_log"
	// IcebergMetadata is that of an Iceberg table.
	IcebergMetadata = "metadata"
	// UnbornMarker is a file that lies among the data files of a table until its first commit, so that nobody takes
	// them for a plain folder's.
	UnbornMarker = "_wayang_uncommitted"
)

// Detect returns the name of the format whose table is at a place, or the empty text. It needs no [Format]. A place
// that cannot be read has no table: reading it as plain files reports the cause.
func Detect(ctx context.Context, p place.Place) string {
	if isIcebergMetadata(p.Path) {
		return Iceberg
	}
	log, err := p.Store.Stat(ctx, path.Join(p.Path, DeltaLog))
	switch {
	case err == nil && log.Folder:
		return Delta
	case HoldsIcebergMetadata(ctx, p.At(path.Join(p.Path, IcebergMetadata))):
		return Iceberg
	default:
		return ""
	}
}

// Describe names a format's tables in a message.
func Describe(format string) string {
	if format == Delta {
		return "a Delta Lake table"
	}
	return "an Iceberg table"
}

// HoldsIcebergMetadata reports whether a folder has a metadata file of an Iceberg table.
func HoldsIcebergMetadata(ctx context.Context, folder place.Place) bool {
	entries, _ := folder.Store.List(ctx, folder.Path) // a search that needs this folder reports the error
	return slices.ContainsFunc(entries, func(entry platforms.StoreEntry) bool { return isIcebergMetadata(entry.Path) })
}

func isIcebergMetadata(file string) bool {
	return strings.HasSuffix(strings.TrimSuffix(file, ".gz"), ".metadata.json")
}

// CheckFree refuses to make a table at a place that has other data, which the table would hide.
func CheckFree(ctx context.Context, p place.Place) error {
	entry, err := p.Store.Stat(ctx, p.Path)
	if err != nil {
		return p.Wrap(p.Path, place.IgnoreMissing(err))
	}
	if !entry.Folder {
		return p.Wrap(p.Path, errors.New("it is a file, but a Delta or Iceberg table is a folder"))
	}
	other, err := findOtherData(ctx, p)
	if err != nil || other == "" || Detect(ctx, p) != "" { // another writer may just have made the table
		return err
	}
	return p.Wrap(p.Path, errors.New("it is no Delta or Iceberg table, but holds "+p.Name(other)+"; choose another folder"))
}

// findOtherData returns a file below a folder that no write of a lake table has left, or the empty text.
func findOtherData(ctx context.Context, p place.Place) (string, error) {
	entries, err := p.Store.List(ctx, p.Path)
	if err != nil {
		return "", p.Wrap(p.Path, place.IgnoreMissing(err))
	}
	for _, entry := range entries {
		name := path.Base(entry.Path)
		switch {
		case filetype.Hidden(name), isDataFileName(name), name == IcebergMetadata:
		case !entry.Folder:
			return entry.Path, nil
		default:
			other, err := findOtherData(ctx, p.At(entry.Path))
			if err != nil || other != "" {
				return other, err
			}
		}
	}
	return "", nil
}
