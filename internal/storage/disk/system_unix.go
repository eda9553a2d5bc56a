//go:build unix && !aix

package disk

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// withoutWaiting keeps the opening of a pipe from blocking.
const withoutWaiting = unix.O_NONBLOCK

func tryLock(file *os.File) error {
	err := unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, unix.EWOULDBLOCK):
		return ErrLocked
	default:
		return errors.ErrUnsupported
	}
}

// maxPins leaves more than half of the process's open files for other uses.
func maxPins() int64 {
	const reserved, most = 128, 1 << 17
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) != nil {
		return 0
	}
	return max(0, int64(min(limit.Cur/2, most))-reserved)
}

// ExpectPins makes room for so many open files at once. Linux pauses for milliseconds whenever it doubles that room.
func ExpectPins(n int) {
	const alwaysThere = 32
	if n <= alwaysThere {
		return
	}
	highest := min(int64(n), maxPins()) + alwaysThere
	spare, err := unix.FcntlInt(uintptr(unix.Stderr), unix.F_DUPFD_CLOEXEC, int(highest))
	if err == nil {
		_ = unix.Close(spare)
	}
}

// copyOwner gives a file the owner and group of another, and reports whether it could at least set the group.
func copyOwner(file *os.File, old fs.FileInfo) bool {
	owner := old.Sys().(*syscall.Stat_t)
	return file.Chown(int(owner.Uid), int(owner.Gid)) == nil || file.Chown(-1, int(owner.Gid)) == nil
}
