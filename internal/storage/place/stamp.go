package place

import (
	"fmt"
	"time"

	"github.com/wayang/wayang/internal/storage/disk"
	"github.com/wayang/wayang/platforms"
)

// SettleTime is longer than the tick of any store's clock. A file that changed more recently may change again, and
// keep its size and its times.
const SettleTime = 2 * time.Second

// stamp returns a text that stands for a listed file's name and bytes in any job, or "" if there is none yet. The pin
// may be nil.
func (p Place) stamp(entry platforms.StoreEntry, pin *disk.Pin) string {
	var source string
	changed := entry.Modified
	switch {
	case pin != nil:
		source, changed = pin.Stamp()
	case p.Local():
		source, changed = disk.Stamp(entry)
	case entry.Version != "":
		source = p.Root.String()
	}
	if source == "" || changed.IsZero() || time.Since(changed) < SettleTime {
		return ""
	}
	return fmt.Sprint(source, "\x00", entry.Path, "\x00", entry.Version, "\x00", entry.Size)
}
