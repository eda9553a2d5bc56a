//go:build !unix || aix

package disk

import (
	"errors"
	"io/fs"
	"os"
)

const withoutWaiting = 0

func tryLock(*os.File) error { return errors.ErrUnsupported }

// maxPins is zero, since on Windows an open file keeps writers from replacing it.
func maxPins() int64 { return 0 }

// ExpectPins makes room for so many open files at once.
func ExpectPins(int) {}

func copyOwner(*os.File, fs.FileInfo) bool { return true }
