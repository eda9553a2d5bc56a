//go:build unix && !aix

package disk

import (
	"fmt"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"github.com/wayang/wayang/platforms"
)

// Stamp returns a text that a file has only while it holds the same bytes, or "" if the file is no longer as listed. It
// also returns when the file last changed: another change in the same tick of the clock would leave the text as it is.
func Stamp(file platforms.StoreEntry) (string, time.Time) {
	var status unix.Stat_t
	if unix.Stat(file.Path, &status) != nil {
		return "", time.Time{}
	}
	return stampOf(file, &status)
}

// Stamp is [Stamp] for the pinned file.
func (p *Pin) Stamp() (string, time.Time) {
	var status unix.Stat_t
	if unix.Fstat(int(p.file.Fd()), &status) != nil {
		return "", time.Time{}
	}
	return stampOf(p.entry, &status)
}

// stampOf relies on the time of the last change of status, which no program can set back, as cp -p does the other.
func stampOf(file platforms.StoreEntry, status *unix.Stat_t) (string, time.Time) {
	if status.Size != file.Size || strconv.FormatInt(status.Mtim.Nano(), 10) != file.Version {
		return "", time.Time{}
	}
	return fmt.Sprint(status.Dev, status.Ino, status.Ctim.Nano()), time.Unix(status.Ctim.Unix())
}
