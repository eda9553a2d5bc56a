package place

import (
	"context"
	"sync"

	"github.com/wayang/wayang/internal/storage/disk"
	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/platforms"
)

// ErrConflict is the error for a write that would undo what another writer has committed since the job read the
// target. It counts as [platforms.ErrFileChanged].
var ErrConflict error = conflictError{}

type conflictError struct{}

func (conflictError) Error() string {
	return "another writer changed it after this job had read it; run the job again"
}

func (conflictError) Unwrap() error { return platforms.ErrFileChanged }

// Versions is the version of each file that a job reads: the first one that it saw, by whatever path. It keeps local
// files open, so that the job can read that version to its end. The zero value is ready, and safe for concurrent use.
type Versions struct {
	mu    sync.Mutex
	files map[string]heldFile // by identity
}

type heldFile struct {
	size    int64
	version string
	pin     *disk.Pin // nil if the file is not kept open
}

// Hold settles the versions of some files, which lie below the folder base or are base itself. It changes each entry
// to the job's version, and returns the files for a format to read.
func (v *Versions) Hold(p Place, base string, entries []platforms.StoreEntry) ([]formats.File, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.files == nil {
		v.files = map[string]heldFile{}
	}
	if p.Local() {
		disk.ExpectPins(len(v.files) + len(entries))
	}
	identityOf := p.Identities(base)
	files := make([]formats.File, len(entries))
	for i, entry := range entries {
		held, err := v.hold(p, identityOf(entry.Path), entry)
		if err != nil {
			return nil, p.Wrap(entry.Path, err)
		}
		entries[i].Size, entries[i].Version = held.size, held.version
		files[i] = p.File(entries[i])
		if held.pin != nil {
			files[i].Open = func(context.Context) (formats.Contents, error) { return held.pin.Open() }
			pinned := entries[i]
			files[i].Stamper = sync.OnceValue(func() string { return p.stamp(pinned, held.pin) })
		}
	}
	return files, nil
}

func (v *Versions) hold(p Place, identity string, entry platforms.StoreEntry) (heldFile, error) {
	held, known := v.files[identity]
	if known {
		return held, nil
	}
	held = heldFile{size: entry.Size, version: entry.Version}
	if p.Local() {
		pin, err := disk.NewPin(entry.Path)
		// Other errors wait until the file is read, which a filter on its partition may spare it.
		if vanished(entry, err) {
			return held, platforms.ErrFileChanged
		}
		if pin != nil { // a log may have grown since it was listed
			held = heldFile{size: pin.Entry().Size, version: pin.Entry().Version, pin: pin}
		}
	}
	v.files[identity] = held
	return held, nil
}

// Of returns the job's version of a file, and whether the job reads that file.
func (v *Versions) Of(l Location) (version string, read bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	held, read := v.files[l.Identity(l.Path)]
	return held.version, read
}

// Release forgets all versions, and closes the files that were kept open.
func (v *Versions) Release() {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, held := range v.files {
		if held.pin != nil {
			held.pin.Close()
		}
	}
	v.files = nil
}

// Files is [Place.File] for several.
func (p Place) Files(entries []platforms.StoreEntry) []formats.File {
	files := make([]formats.File, len(entries))
	for i, entry := range entries {
		files[i] = p.File(entry)
	}
	return files
}

// File returns a listed file for a format to read.
func (p Place) File(entry platforms.StoreEntry) formats.File {
	return formats.File{
		Name: p.Name(entry.Path), Size: entry.Size, Remote: !p.Local(),
		Open:    func(ctx context.Context) (formats.Contents, error) { return p.Open(ctx, entry) },
		Stamper: func() string { return p.stamp(entry, nil) },
	}
}
