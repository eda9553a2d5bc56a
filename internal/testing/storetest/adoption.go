package storetest

import (
	"errors"
	"io/fs"

	"github.com/wayang/wayang/internal/storage/place"
)

// checkAdoption stages a file from another, which is gone by the commit.
func checkAdoption(f fixture) {
	store, ok := f.store.(place.Adopter)
	if !ok {
		return
	}
	from, path := f.put(".hidden/a=b %41+.txt", []byte("adopted")), f.folder+"/new/file"
	staged, err := store.Adopt(f.Context(), from, path, "")
	if errors.Is(err, errors.ErrUnsupported) {
		return
	}
	must(f, err)
	must(f, staged.Prepare(f.Context()))
	must(f, place.IgnoreMissing(f.store.Remove(f.Context(), from.Path)))
	if _, err := f.store.Stat(f.Context(), path); !errors.Is(err, fs.ErrNotExist) {
		f.Errorf("before the commit, got %v", err)
	}
	must(f, staged.Commit(f.Context()))
	if entry, err := f.store.Stat(f.Context(), path); err != nil || entry.Size != from.Size {
		f.Errorf("got %+v, %v", entry, err)
	}
}
