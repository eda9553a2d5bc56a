//go:build !unix || aix

package disk

import (
	"time"

	"github.com/wayang/wayang/platforms"
)

// Stamp returns "", since this system has no time that tells of every change to a file.
func Stamp(platforms.StoreEntry) (string, time.Time) { return "", time.Time{} }

// Stamp is [Stamp] for the pinned file.
func (*Pin) Stamp() (string, time.Time) { return "", time.Time{} }
