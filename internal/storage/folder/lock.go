package folder

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"slices"
	"sync"
	"time"

	"github.com/wayang/wayang/internal/base/guard"
	"github.com/wayang/wayang/internal/storage/disk"
	"github.com/wayang/wayang/internal/storage/place"
	"github.com/wayang/wayang/platforms"
)

const (
	lockName      = ".wayang.lock"
	beatsPerLease = 5

	longPatience  = 10 * time.Minute
	shortPatience = 30 * time.Second // where the other writer may be waiting for this one
	longestPause  = 500 * time.Millisecond
	quietWait     = 3 * time.Second // after which the user is told why the job waits
)

// lease is how long a writer's record may stay unchanged before another takes the writer for dead. Tests shorten it.
var lease = 15 * time.Second

var errLockLost = errors.New("another job took this one for dead, and has taken the folder over; run the job again")

// lock is a writer's hold on a folder, which the folder's record states. On disk the writer also locks a file, so the
// next one knows at once when it has died. Elsewhere it renews the record as a heartbeat, and the next writer takes
// over when its process is known to be gone, or when the record has not changed for the time of the lease.
type lock struct {
	place    place.Place // the folder
	id       string
	file     *disk.Lock // nil on a store without locks
	first    bool       // the folder had no record
	stopBeat func()

	mu      sync.Mutex
	record  record // as this writer last wrote it
	version string // of that record's file
}

// acquire waits for a folder's lock, and cleans up after any writer that was killed. patience says how long to wait.
func acquire(ctx context.Context, p place.Place, patience func() time.Duration) (*lock, error) {
	l := &lock{place: p, id: newCommitID(), stopBeat: func() {}}
	var watch watch
	start, pause, told := time.Now(), time.Millisecond, false
	for {
		dead, err := l.try(ctx, &watch)
		if err == nil {
			return l, l.recoverOrRelease(ctx, dead)
		}
		if !errors.Is(err, disk.ErrLocked) {
			return nil, err
		}
		waited := time.Since(start)
		if waited > patience() {
			return nil, p.Wrap(p.Path, fmt.Errorf("%w, and has not ended within %s", err, patience()))
		}
		if waited > quietWait && !told {
			platforms.Warn(ctx, p.Name(p.Path)+": waiting for another job that is writing it")
			told = true
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(pause/2 + rand.N(pause/2)):
			pause = min(2*pause, longestPause)
		}
	}
}

// watch times how long a record has stayed as it is, by this machine's clock alone.
type watch struct {
	version string
	since   time.Time
}

func (w *watch) expired(version string) bool {
	if version != w.version {
		w.version, w.since = version, time.Now()
	}
	return time.Since(w.since) > lease
}

// try takes the lock, or fails with [disk.ErrLocked]. It reports whether it took the lock from a dead writer.
func (l *lock) try(ctx context.Context, watch *watch) (dead bool, err error) {
	if err := l.lockFile(); err != nil {
		return false, err
	}
	defer func() {
		if err != nil {
			l.unlockFile()
		}
	}()
	l.record, l.version, err = readRecord(ctx, l.place, l.place.Path)
	if err != nil {
		return false, err
	}
	earlier := l.record.Writer
	if earlier != nil && earlier.ID != l.id && l.file == nil && !earlier.hasEnded() && !watch.expired(l.version) {
		return false, disk.ErrLocked
	}
	l.first = l.version == ""
	// A cancellation must not leave it unknown whether the lock was taken.
	err = l.swap(context.WithoutCancel(ctx), func(r *record) {
		if earlier != nil && earlier.ID != l.id {
			r.abandon(earlier.ID)
		}
		r.Writer = &holder{ID: l.id, Machine: machineID(), Process: os.Getpid()}
	})
	if errors.Is(err, errLockLost) {
		return false, disk.ErrLocked
	}
	if err == nil && l.first && l.place.Local() {
		disk.ShareWithFolder(l.recordPath())
	}
	return earlier != nil, err
}

func (l *lock) lockFile() (err error) {
	if !l.place.Local() {
		return nil
	}
	l.file, err = disk.TryLock(path.Join(l.place.Path, lockName))
	switch {
	case errors.Is(err, disk.ErrLocked):
		return disk.ErrLocked
	case errors.Is(err, errors.ErrUnsupported):
		return nil
	default:
		return l.place.Wrap(l.place.Path, err)
	}
}

func (l *lock) unlockFile() {
	if l.file != nil {
		l.file.Unlock()
		l.file = nil
	}
}

func (l *lock) recordPath() string { return path.Join(l.place.Path, recordName) }

// current returns the record as this writer last wrote it.
func (l *lock) current() record {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.record
}

// swap changes the record, unless another writer has. edit must not change what the record shares with its copies.
func (l *lock) swap(ctx context.Context, edit func(*record)) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	next := l.record
	edit(&next)
	next.Version = next.oldestVersion()
	writeErr := l.place.SwapFile(ctx, l.recordPath(), l.version, next.encode())
	if errors.Is(writeErr, platforms.ErrFileChanged) {
		writeErr = l.place.Wrap(l.place.Path, errLockLost)
	}
	return l.confirm(ctx, next, writeErr)
}

// confirm reads the record back after a write. That gives its new version, and shows whether a write that seemed to
// fail took effect, as when only the store's answer was lost.
func (l *lock) confirm(ctx context.Context, written record, writeErr error) error {
	stored, version, readErr := readRecord(ctx, l.place, l.place.Path)
	if readErr == nil && bytes.Equal(stored.encode(), written.encode()) {
		l.record, l.version = written, version
		return nil
	}
	// A write that frees the lock may already have been followed by the next writer's.
	committed := written.Commit == l.id && stored.Commit == l.id
	if written.Writer == nil && (writeErr == nil || committed) {
		l.record = written
		return nil
	}
	switch {
	case readErr != nil:
		return errors.Join(writeErr, readErr)
	case stored.Writer != nil && stored.Writer.ID == l.id: // the lock is still held, perhaps by an unconfirmed write
		l.version = version
		return writeErr
	case writeErr == nil || version != l.version:
		return l.place.Wrap(l.place.Path, errLockLost)
	default:
		return writeErr
	}
}

// renew shows that the writer is alive, and fails if it has lost the lock.
func (l *lock) renew(ctx context.Context) error {
	return l.swap(ctx, func(r *record) {
		renewed := *r.Writer
		renewed.Beat++
		r.Writer = &renewed
	})
}

func (l *lock) startBeat(ctx context.Context) {
	if l.file != nil {
		return
	}
	stop := make(chan struct{})
	var beating sync.WaitGroup
	beating.Go(func() {
		var err error // the commit meets any lasting fault itself
		defer guard.Recover(&err)
		for !errors.Is(err, errLockLost) {
			select {
			case <-stop:
				return
			case <-time.After(lease / beatsPerLease):
				err = l.renew(context.WithoutCancel(ctx))
			}
		}
	})
	l.stopBeat = sync.OnceFunc(func() {
		close(stop)
		beating.Wait()
	})
}

// release gives the lock up without a commit. abandon says that a reader may have listed files of this writer.
func (l *lock) release(ctx context.Context, abandon bool) error {
	defer l.unlockFile()
	l.stopBeat()
	if l.first && !abandon { // leave no trace
		if err := l.renew(ctx); err != nil {
			return err
		}
		return l.place.Remove(ctx, l.recordPath())
	}
	return l.swap(ctx, func(r *record) {
		r.Writer = nil
		if abandon {
			r.abandon(l.id)
		}
	})
}

// leave stops holding the lock but leaves the record as it is, so that the next writer cleans up as after a kill.
func (l *lock) leave() {
	l.stopBeat()
	l.unlockFile()
}

// heldLocks is the identities of the folders that a job has locked.
type heldLocks struct {
	mu      sync.Mutex
	folders []string
}

// patience returns how long to wait for a folder's lock. Jobs that take locks in the order of their identities cannot
// deadlock, so only a wait against that order is cut short.
func (h *heldLocks) patience(identity string) time.Duration {
	h.mu.Lock()
	defer h.mu.Unlock()
	if slices.ContainsFunc(h.folders, func(held string) bool { return held > identity }) {
		return shortPatience
	}
	return longPatience
}

func (h *heldLocks) add(identity string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.folders = append(h.folders, identity)
}
