package sqlgen

import (
	"fmt"
	"os"
	"time"

	"github.com/wayang/wayang/internal/storage/disk"
	"github.com/wayang/wayang/platforms"
)

// FileStamp returns the stamp of any table in a database that is one file, or is in memory if the path is empty. The
// suffixes are those of the logs that may lie beside the file. It opens no file, which would drop this process's locks.
func FileStamp(path string, logSuffixes ...string) platforms.Stamp {
	// A file's time is that of a clock's last tick, so a second write may leave it as it is.
	const longestTick = 2 * time.Second
	stamp := platforms.Stamp{File: path}
	for _, suffix := range logSuffixes {
		log, err := os.Stat(path + suffix)
		if err == nil && log.Size() > 0 { // a transaction in it may commit without another write
			return stamp
		}
	}
	file, err := os.Stat(path)
	if err == nil && time.Since(file.ModTime()) > longestTick {
		stamp.State = fmt.Sprint(file.Size(), " ", file.ModTime().UnixNano(), " ", disk.Inode(path))
	}
	return stamp
}

// DropSQL returns the standard statement for [platforms.Keeper.DropTable].
func (g Generator) DropSQL(table platforms.TableName) string {
	return "DROP TABLE IF EXISTS " + g.tableName(table.Schema, table.Name)
}
