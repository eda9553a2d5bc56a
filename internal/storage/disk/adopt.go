package disk

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/wayang/wayang/platforms"
)

// Adopt stages a file as a second name of another.
func (Store) Adopt(_ context.Context, from platforms.StoreEntry, name, model string) (platforms.StoreWriter, error) {
	w := &writer{target: name}
	if err := w.adopt(from.Path, model); err != nil {
		return nil, errors.Join(cause(err), w.discard())
	}
	return w, nil
}

// adopt links the file under a hidden name.
func (w *writer) adopt(from, model string) error {
	hidden := platforms.StagingName(filepath.ToSlash(w.target))
	err := w.folders.createIn(filepath.Dir(w.target), func() error { return os.Link(from, hidden) })
	if err != nil {
		return err
	}
	if w.file, err = os.OpenFile(hidden, os.O_WRONLY, 0); err != nil {
		return errors.Join(err, os.Remove(hidden))
	}
	if model == "" {
		return nil
	}
	old, err := os.Stat(model)
	if err != nil {
		return err
	}
	return copyPermissions(w.file, model, old)
}
