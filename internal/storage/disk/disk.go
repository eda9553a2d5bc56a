// Package disk is the store of this machine's own files. Beyond what every store does, it has locks that end with
// their process, and it can keep a file readable after another program has replaced or removed it.
package disk

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"

	"github.com/wayang/wayang/platforms"
)

// Store is the file system of this machine. Its paths are absolute, or relative to the working directory.
type Store struct{}

var errNotRegular = errors.New("it is a folder, a pipe or a device, not a regular file")

// cause strips the operation and the path from an error, since the caller names the file as the user did.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		return linkErr.Err
	}
	return err
}

func describe(name string, info fs.FileInfo) platforms.StoreEntry {
	version := strconv.FormatInt(info.ModTime().UnixNano(), 10)
	return platforms.StoreEntry{Path: name, Folder: info.IsDir(), Size: info.Size(), Version: version, Modified: info.ModTime()}
}

// Stat implements [platforms.Store].
func (Store) Stat(_ context.Context, name string) (platforms.StoreEntry, error) {
	info, err := os.Stat(name)
	if err != nil {
		return platforms.StoreEntry{}, cause(err)
	}
	if !info.IsDir() && !info.Mode().IsRegular() {
		return platforms.StoreEntry{}, errNotRegular
	}
	return describe(name, info), nil
}

// List follows symbolic links. A link that leads nowhere is listed as a file, which fails if it is read.
func (Store) List(_ context.Context, folder string) ([]platforms.StoreEntry, error) {
	return list(folder, true)
}

// Names is [Store.List] that may leave out sizes and versions, which cost a system call for each file.
func Names(folder string) ([]platforms.StoreEntry, error) { return list(folder, false) }

func list(folder string, described bool) ([]platforms.StoreEntry, error) {
	children, err := os.ReadDir(folder)
	if err != nil {
		return nil, cause(err)
	}
	entries := make([]platforms.StoreEntry, 0, len(children))
	for _, child := range children {
		name := path.Join(folder, child.Name())
		if !described && (child.IsDir() || child.Type().IsRegular()) {
			entries = append(entries, platforms.StoreEntry{Path: name, Folder: child.IsDir()})
			continue
		}
		info, err := os.Stat(name)
		switch {
		case err == nil:
			entries = append(entries, describe(name, info))
		case errors.Is(err, fs.ErrNotExist) && child.Type() != fs.ModeSymlink: // it was removed a moment ago
		case errors.Is(err, fs.ErrNotExist), errors.Is(err, fs.ErrPermission):
			entries = append(entries, platforms.StoreEntry{Path: name, Folder: child.IsDir()})
		default:
			return nil, cause(err)
		}
	}
	return entries, nil
}

// Open implements [platforms.Store].
func (Store) Open(_ context.Context, file platforms.StoreEntry) (platforms.StoreReader, error) {
	opened, info, err := open(file.Path)
	if err != nil {
		return nil, err
	}
	current := describe(file.Path, info)
	if current.Size != file.Size || current.Version != file.Version {
		return nil, errors.Join(platforms.ErrFileChanged, opened.Close())
	}
	return opened, nil
}

// open opens a regular file for reading.
func open(name string) (*os.File, fs.FileInfo, error) {
	opened, err := os.OpenFile(name, os.O_RDONLY|withoutWaiting, 0)
	if err != nil {
		return nil, nil, cause(err)
	}
	info, err := opened.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = errNotRegular
	}
	if err != nil {
		return nil, nil, errors.Join(cause(err), opened.Close())
	}
	return opened, info, nil
}

// Remove deletes a file or an empty folder.
func (Store) Remove(_ context.Context, name string) error { return cause(os.Remove(name)) }

// Close implements [platforms.Store].
func (Store) Close() error { return nil }

// RealPath returns the absolute path of a file, with the symbolic links followed in as much of it as exists.
func RealPath(name string) string {
	absolute, err := filepath.Abs(name)
	if err != nil {
		return name
	}
	return filepath.ToSlash(withoutLinks(absolute))
}

func withoutLinks(name string) string {
	resolved, err := filepath.EvalSymlinks(name)
	if err == nil {
		return resolved
	}
	folder := filepath.Dir(name)
	if folder == name {
		return name
	}
	return filepath.Join(withoutLinks(folder), filepath.Base(name))
}

// newFolders is the folders that were made for a file, innermost first.
type newFolders []string

// createIn makes a folder and those above it, and calls create. Another job may remove the folder while it is empty,
// so that is tried more than once.
func (made *newFolders) createIn(folder string, create func() error) (err error) {
	const attempts = 10
	for range attempts {
		for dir := folder; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
				break
			}
			*made = append(*made, dir)
		}
		err = os.MkdirAll(folder, 0o777)
		if err == nil {
			err = create()
		}
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return err
}

// removeEmpty removes the folders in which nobody has put a file.
func (made newFolders) removeEmpty() {
	for _, folder := range made {
		_ = os.Remove(folder)
	}
}

func (made newFolders) sync() {
	for _, folder := range made {
		syncFolder(filepath.Dir(folder))
	}
}

// syncFolder makes a change of names outlast a power cut. The change stands either way, and not every system can do
// this.
func syncFolder(name string) {
	folder, err := os.Open(name)
	if err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
}
