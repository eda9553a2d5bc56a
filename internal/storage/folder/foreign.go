package folder

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"

	"github.com/wayang/wayang/internal/storage/lake"
	"github.com/wayang/wayang/internal/storage/place"
	"github.com/wayang/wayang/platforms"
)

// refuseForeignTable fails for the folder of another table format, whose log says which of its files count.
func refuseForeignTable(ctx context.Context, p place.Place, folder string, entries []platforms.StoreEntry) error {
	for _, entry := range entries {
		var format string
		name := path.Base(entry.Path)
		switch {
		case !entry.Folder:
		case name == ".hoodie":
			return fmt.Errorf("%s is a Hudi table, which is not supported: its plain files include rows that were deleted",
				p.Name(folder))
		case name == lake.DeltaLog:
			format = lake.Delta
		case name == lake.IcebergMetadata && lake.HoldsIcebergMetadata(ctx, p.At(entry.Path)):
			format = lake.Iceberg
		}
		if format != "" {
			return fmt.Errorf("%s is %s, whose plain files include rows that were deleted; name the table's own folder, "+
				"and no other format", p.Name(folder), lake.Describe(format))
		}
	}
	if holds(entries, lake.UnbornMarker) {
		return p.Wrap(folder, fmt.Errorf("it holds the files of a table whose first write has not been committed: %w",
			fs.ErrNotExist))
	}
	return nil
}

// refuseForeignOwner fails for a partition or the data folder of a table that refuseForeignTable refuses.
func refuseForeignOwner(ctx context.Context, p place.Place, folder string) error {
	if p.Local() { // the working directory may be inside such a table
		absolute, err := filepath.Abs(folder)
		if err == nil {
			folder = filepath.ToSlash(absolute)
		}
	}
	owner := abovePartitions(p, folder)
	if path.Base(owner) == "data" {
		owner = p.Parent(owner)
	}
	if owner == folder {
		return nil
	}
	entries, _ := p.Names(ctx, owner) // the user may have no right to it
	return refuseForeignTable(ctx, p, owner, entries)
}
