package sqlgen

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/wayang/wayang/internal/storage/disk"
	"github.com/wayang/wayang/internal/storage/place"
	"github.com/wayang/wayang/platforms"
)

// FileStamp returns the stamp of any table in a database that is one file, or is in memory if the path is empty. The
// suffixes are those of the logs that may lie beside the file. It opens no file, which would drop this process's locks.
func FileStamp(ctx context.Context, path string, logSuffixes ...string) platforms.Stamp {
	var stamp platforms.Stamp
	for _, suffix := range logSuffixes {
		log, err := os.Stat(path + suffix)
		if err == nil && log.Size() > 0 { // a transaction in it may commit without another write
			return stamp
		}
	}
	file, err := disk.Store{}.Stat(ctx, path)
	if err == nil && time.Since(file.Modified) > place.SettleTime {
		inode, _ := disk.Stamp(file)
		stamp.State = fmt.Sprint(file.Size, " ", file.Version, " ", inode)
	}
	return stamp
}

// DropSQL returns the standard statement for [platforms.Keeper.DropTable].
func (g Generator) DropSQL(table platforms.TableName) string {
	return "DROP TABLE IF EXISTS " + g.tableName(table.Schema, table.Name)
}
