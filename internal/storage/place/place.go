// Package place names files in any store, and does the small things with them that every table format needs: it reads
// and swaps a small file, stages a large one, and holds a job to the versions that it first saw.
package place

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"path"
	"path/filepath"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/wayang/wayang/internal/base/guard"
	"github.com/wayang/wayang/internal/base/redact"
	"github.com/wayang/wayang/internal/storage/disk"
	"github.com/wayang/wayang/platforms"
)

// concurrentRequests is how many small requests one task has in flight, to hide a store's latency.
const concurrentRequests = 16

// Location is a path or a pattern in some store.
type Location struct {
	Root *url.URL // nil for local files
	Path string
}

// Local reports whether the location is on this machine's file system.
func (l Location) Local() bool { return l.Root == nil }

// Name returns a path in the same store as it is shown in messages: without the user and the query.
func (l Location) Name(path string) string {
	if l.Local() {
		return path
	}
	return redact.Text(l.Root.Scheme + "://" + l.Root.Host + "/" + path) // a slash may have split a password
}

// Spell returns a path in the same store as a user would give it, credentials included.
func (l Location) Spell(path string) string {
	if l.Local() {
		return path
	}
	authority, query, _ := strings.Cut(l.Root.String(), "?")
	return strings.TrimSuffix(authority+"/"+path+"?"+query, "?")
}

// Address returns a path in the same store as another program takes it: an absolute path, or a URL without its user
// and query. Nothing in it is escaped.
func (l Location) Address(path string) (string, error) {
	if l.Local() {
		return filepath.Abs(path)
	}
	return l.Root.Scheme + "://" + l.Root.Host + "/" + path, nil
}

// Identity returns a text that every spelling of a path in the same store shares. The identity of a file is that of
// its folder, a slash and its name.
func (l Location) Identity(path string) string {
	if l.Local() {
		return strings.TrimSuffix(disk.RealPath(path), "/")
	}
	// The query may name another server.
	return strings.TrimSuffix(l.Root.Scheme+"://"+l.Root.Host+"?"+l.Root.RawQuery+"/"+path, "/")
}

// Key tells apart the files of one table, at less cost than [Location.Identity]. It leaves out a store's options,
// since a catalog may renew the credentials among them.
func (l Location) Key() string {
	if l.Local() {
		return l.Path
	}
	return l.Root.Host + "/" + l.Path
}

// Identities returns [Location.Identity] for the paths below one folder, at less cost.
func (l Location) Identities(folder string) func(path string) string {
	identity := l.Identity(folder)
	return func(path string) string {
		if path == folder {
			return identity
		}
		return identity + "/" + Below(folder, path)
	}
}

// Wrap puts a path's name before an error, which may be nil.
func (l Location) Wrap(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", l.Name(path), err)
}

// Parent returns the folder that holds a path. The top folder is its own parent.
func (l Location) Parent(child string) string {
	folder := path.Dir(child)
	if folder == "." && !l.Local() {
		return ""
	}
	return folder
}

// Below returns the part of a path that is inside a folder.
func Below(folder, name string) string {
	if folder == "." {
		return name
	}
	return strings.TrimPrefix(name[len(folder):], "/")
}

// Place is a location with its store open.
type Place struct {
	Location
	Store platforms.Store
}

// At returns another path of the same store.
func (p Place) At(path string) Place {
	p.Path = path
	return p
}

// Open opens a file that was listed. One that has gone since counts as changed.
func (p Place) Open(ctx context.Context, file platforms.StoreEntry) (platforms.StoreReader, error) {
	reader, err := p.Store.Open(ctx, file)
	if vanished(file, err) {
		return nil, platforms.ErrFileChanged
	}
	return reader, err
}

// vanished tells a file that has gone from a link that never led anywhere, which is listed without a version.
func vanished(file platforms.StoreEntry, err error) bool {
	return errors.Is(err, fs.ErrNotExist) && file.Version != ""
}

// ReadFile returns the bytes and the version of a small file, which others may replace at any time.
func (p Place) ReadFile(ctx context.Context, path string) (data []byte, version string, err error) {
	const attempts = 100
	for range attempts {
		data, version, err = p.readOnce(ctx, path)
		if !errors.Is(err, platforms.ErrFileChanged) {
			break
		}
	}
	return data, version, p.Wrap(path, err)
}

func (p Place) readOnce(ctx context.Context, path string) ([]byte, string, error) {
	entry, err := p.Store.Stat(ctx, path)
	if err != nil {
		return nil, "", err
	}
	data, err := p.readEntry(ctx, entry)
	return data, entry.Version, err
}

// ReadEntry returns the bytes of a small file that was listed.
func (p Place) ReadEntry(ctx context.Context, entry platforms.StoreEntry) ([]byte, error) {
	data, err := p.readEntry(ctx, entry)
	return data, p.Wrap(entry.Path, err)
}

func (p Place) readEntry(ctx context.Context, entry platforms.StoreEntry) ([]byte, error) {
	const most = 1 << 30
	if entry.Size > most {
		return nil, errors.New("the file is larger than 1 GiB")
	}
	reader, err := p.Open(ctx, entry)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	data := make([]byte, entry.Size)
	_, err = io.ReadFull(io.NewSectionReader(reader, 0, entry.Size), data)
	return data, err
}

// Names is the store's List for a caller that needs only paths, and which of them are folders. It costs less.
func (p Place) Names(ctx context.Context, folder string) ([]platforms.StoreEntry, error) {
	if _, isDisk := p.Store.(disk.Store); isDisk {
		return disk.Names(folder)
	}
	return p.Store.List(ctx, folder)
}

// SwapFile replaces the given version of a small file, or with an empty version creates the file if it is absent.
// Otherwise it fails with [platforms.ErrFileChanged].
func (p Place) SwapFile(ctx context.Context, path, version string, data []byte) error {
	file, err := p.Stage(ctx, path)
	if err != nil {
		return err
	}
	return file.CommitBytes(ctx, version, data)
}

// CheckVersion fails with [platforms.ErrFileChanged] unless a file has the given version, or is absent and the
// version is empty.
func (p Place) CheckVersion(ctx context.Context, path, version string) error {
	current, err := p.Store.Stat(ctx, path)
	if IgnoreMissing(err) == nil && current.Version != version {
		err = platforms.ErrFileChanged
	}
	return p.Wrap(path, IgnoreMissing(err))
}

// Remove deletes a file, if it is there.
func (p Place) Remove(ctx context.Context, path string) error {
	return p.Wrap(path, IgnoreMissing(p.Store.Remove(ctx, path)))
}

// IgnoreMissing drops the error that something does not exist.
func IgnoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// Each calls a function for all items, several at a time, and starts no more calls after an error.
func Each[T any](ctx context.Context, items []T, request func(T) error) error {
	return EachOf(ctx, len(items), func(i int) error { return request(items[i]) })
}

// EachOf is [Each] for the numbers from 0 up to n.
func EachOf(ctx context.Context, n int, request func(i int) error) error {
	group, failed := errgroup.WithContext(ctx)
	var taken atomic.Int64
	for range min(n, concurrentRequests) {
		group.Go(guard.Func(func() error {
			for i := int(taken.Add(1)) - 1; i < n && failed.Err() == nil; i = int(taken.Add(1)) - 1 {
				if err := request(i); err != nil {
					return err
				}
			}
			return nil
		}))
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return context.Cause(ctx)
}
