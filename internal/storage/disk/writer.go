package disk

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/wayang/wayang/platforms"
)

// commitPatience bounds the wait for another job's commit of the same file, which takes one rename.
const commitPatience = time.Minute

// writer writes a hidden file beside its target, and renames it at the commit.
type writer struct {
	file    *os.File
	target  string
	folders newFolders
	shared  bool // other jobs may be writing the same target
	locked  bool // the hidden file is locked, which tells other jobs that its writer is alive
}

// Create implements [platforms.Store]. It also removes what killed jobs left of the same file.
func (Store) Create(_ context.Context, name string) (platforms.StoreWriter, error) {
	resolved, err := filepath.EvalSymlinks(name)
	if err == nil {
		name = resolved // so that a link stays one
	}
	removeAbandoned(name)
	return start(&writer{target: name, shared: true}, name)
}

// CreateLike implements [platforms.PermissionStore].
func (Store) CreateLike(_ context.Context, name, model string) (platforms.StoreWriter, error) {
	return start(&writer{target: name}, model)
}

func start(w *writer, model string) (platforms.StoreWriter, error) {
	if err := w.create(model); err != nil {
		return nil, errors.Join(cause(err), w.discard())
	}
	return w, nil
}

func (w *writer) create(model string) error {
	old, err := os.Stat(model)
	mode := fs.FileMode(0o600) // nobody else may open it before it has the model's owner and group
	switch {
	case errors.Is(err, fs.ErrNotExist):
		mode = 0o666
	case err != nil:
		return err
	case !old.Mode().IsRegular():
		return errNotRegular
	}
	err = w.folders.createIn(filepath.Dir(w.target), func() error { return w.openHidden(mode) })
	if err != nil || old == nil {
		return err
	}
	return copyPermissions(w.file, model, old)
}

func (w *writer) openHidden(mode fs.FileMode) error {
	for {
		name := platforms.StagingName(filepath.ToSlash(w.target))
		file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
		if err != nil {
			return err
		}
		if w.shared {
			err = lockNamed(file)
			w.locked = err == nil
		}
		if !errors.Is(err, ErrLocked) {
			w.file = file
			return nil
		}
		_ = file.Close() // another job took it for abandoned before it was locked, and removes it
	}
}

// hiddenPrefix returns what the names of a target's hidden files start with.
func hiddenPrefix(target string) string {
	example := platforms.StagingName(filepath.Base(target))
	return example[:strings.LastIndexByte(example, '-')+1]
}

// removeAbandoned removes the hidden files of a target that no live writer has locked.
func removeAbandoned(target string) {
	folder, err := os.Open(filepath.Dir(target))
	if err != nil {
		return
	}
	defer folder.Close()
	prefix, length := hiddenPrefix(target), len(platforms.StagingName(filepath.Base(target)))
	names, _ := folder.Readdirnames(-1) // what cannot be found or removed only takes room
	for _, name := range names {
		if len(name) != length || !strings.HasPrefix(name, prefix) {
			continue
		}
		file, err := openToLock(filepath.Join(folder.Name(), name), 0)
		if err != nil {
			continue
		}
		if lockNamed(file) == nil {
			_ = os.Remove(file.Name())
		}
		_ = file.Close()
	}
}

func (w *writer) Write(p []byte) (int, error) {
	n, err := w.file.Write(p)
	return n, cause(err)
}

func (w *writer) Prepare(context.Context) error {
	// The time is the file's version, and the kernel's own clock ticks too slowly to tell two quick writes apart.
	_ = os.Chtimes(w.file.Name(), time.Time{}, time.Now())
	err := cause(w.file.Sync())
	if w.locked {
		return err
	}
	return errors.Join(err, cause(w.file.Close()))
}

func (w *writer) Commit(context.Context) error {
	return w.commit(w.rename)
}

func (w *writer) CommitIf(ctx context.Context, version string) error {
	return w.commit(func() error {
		if version == "" && w.link() {
			return nil
		}
		current, err := Store{}.Stat(ctx, w.target)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if current.Version != version {
			return platforms.ErrFileChanged
		}
		return w.rename()
	})
}

// link gives the file its name if that is free, in one step even against programs that know nothing of our locks. It
// also fails on a file system without hard links.
func (w *writer) link() bool {
	if os.Link(w.file.Name(), w.target) != nil {
		return false
	}
	_ = os.Remove(w.file.Name()) // a hidden name that stays only takes room
	return true
}

func (w *writer) rename() error { return cause(os.Rename(w.file.Name(), w.target)) }

func (w *writer) commit(publish func() error) error {
	if err := w.alone(publish); err != nil {
		return err
	}
	if w.locked {
		_ = w.file.Close() // its bytes are synced
	}
	w.folders.sync()
	syncFolder(filepath.Dir(w.target))
	return nil
}

// alone lets no other job's commit come between a check and a rename.
func (w *writer) alone(publish func() error) error {
	if w.locked {
		lock, err := awaitCommitLock(w.target)
		if err != nil {
			return err
		}
		defer lock.Unlock()
	}
	return publish()
}

func awaitCommitLock(target string) (*Lock, error) {
	name := filepath.Join(filepath.Dir(target), hiddenPrefix(target)+"lock")
	deadline := time.Now().Add(commitPatience)
	for {
		lock, err := TryLock(name)
		if !errors.Is(err, ErrLocked) || time.Now().After(deadline) {
			return lock, err
		}
		time.Sleep(time.Millisecond)
	}
}

func (w *writer) Abort(context.Context) error { return w.discard() }

func (w *writer) discard() error {
	defer w.folders.removeEmpty()
	if w.file == nil {
		return nil
	}
	_ = w.file.Close() // Prepare may have closed it
	err := os.Remove(w.file.Name())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return cause(err)
}

// copyPermissions gives a file the owner, group, mode and access control list of another, as far as the user may.
func copyPermissions(file *os.File, model string, old fs.FileInfo) error {
	mode := old.Mode().Perm()
	if copyOwner(file, old) {
		copyAccessList(file, model)
	} else { // the rights of the old group must not pass to another
		const group, others = 0o070, 0o007
		mode = mode&^group | mode&others<<3
	}
	return file.Chmod(mode)
}

// ShareWithFolder lets everyone read a file who may enter its folder, whatever the umask.
func ShareWithFolder(name string) {
	_ = os.Chmod(name, 0o644) // not every file system has modes
}
