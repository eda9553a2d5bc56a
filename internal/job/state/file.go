package state

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"

	"github.com/wayang/wayang/internal/storage/disk"
	"github.com/wayang/wayang/internal/storage/place"
)

// File holds a load's position for the outputs that cannot hold it themselves.
type File struct {
	place   place.Place
	lock    *disk.Lock
	version string
}

// FileOf returns the file of the named load, for a pipeline in a folder. It need not exist.
func FileOf(dir, load string) *File {
	path := filepath.ToSlash(filepath.Join(dir, ".wayang", "state", url.QueryEscape(load)+".json"))
	return &File{place: place.Place{Location: place.Location{Path: path}, Store: disk.Store{}}}
}

// Path returns where the file is.
func (f *File) Path() string { return f.place.Path }

// Lock keeps other runs from starting until Unlock. Without it, two could write an output in one order and the
// position in the other.
func (f *File) Lock() (err error) {
	f.lock, err = disk.TryLock(f.Path() + ".lock")
	switch {
	case errors.Is(err, disk.ErrLocked):
		return fmt.Errorf("%s: another run of this load is under way", f.Path())
	case errors.Is(err, errors.ErrUnsupported): // Write still fails for the later of two runs
		return nil
	default:
		return f.place.Wrap(f.Path(), err)
	}
}

// Unlock undoes Lock, if that succeeded.
func (f *File) Unlock() {
	if f.lock != nil {
		f.lock.Unlock()
		f.lock = nil
	}
}

// Read returns the stored text, which is empty if there is no file.
func (f *File) Read(ctx context.Context) (string, error) {
	data, version, err := f.place.ReadFile(ctx, f.Path())
	f.version = version
	if err == nil && len(data) == 0 {
		return "", f.place.Wrap(f.Path(), ErrCorrupt)
	}
	return string(data), place.IgnoreMissing(err)
}

// Write replaces the text that Read returned, in one step.
func (f *File) Write(ctx context.Context, text string) error {
	return f.place.SwapFile(ctx, f.Path(), f.version, []byte(text+"\n"))
}

// Remove deletes the file, if it is there.
func (f *File) Remove(ctx context.Context) error { return f.place.Remove(ctx, f.Path()) }
