package hdfs

import (
	"context"
	"errors"
	"io/fs"
	"math/rand/v2"
	"path"
	"strings"
	"time"

	"github.com/colinmarc/hdfs/v2"

	"github.com/wayang/wayang/platforms"
)

const (
	replicationPause  = 50 * time.Millisecond
	longestClaimPause = 20 * time.Millisecond
	claimSuffix       = ".claim"
)

// writer writes a hidden file beside its target, and renames it at the commit.
type writer struct {
	*store
	ctx            context.Context
	file           *hdfs.FileWriter // nil once it is closed
	hidden, target string
	folders        []string // made for this file, innermost first
}

func (s *store) Create(ctx context.Context, name string) (platforms.StoreWriter, error) {
	return s.CreateLike(ctx, name, name)
}

func (s *store) CreateLike(ctx context.Context, name, model string) (platforms.StoreWriter, error) {
	w := &writer{store: s, ctx: ctx, target: "/" + name}
	w.hidden = platforms.StagingName(w.target)
	old, err := s.describeModel(model)
	if err != nil {
		return nil, cause(err)
	}
	err = w.create(old)
	if err == nil && old != nil {
		err = w.copyPermissions(old)
	}
	if err != nil {
		_ = w.Abort(ctx) // there may be no file to remove
		return nil, cause(err)
	}
	return w, nil
}

// Adopt stages a file by renaming another.
func (s *store) Adopt(ctx context.Context, from platforms.StoreEntry, name, model string) (platforms.StoreWriter, error) {
	w := &writer{store: s, ctx: ctx, hidden: "/" + from.Path, target: "/" + name}
	old, err := s.describeModel(model)
	if old != nil {
		err = w.copyPermissions(old)
	}
	if err == nil {
		err = w.makeFolders()
	}
	w.hidden = platforms.StagingName(w.target)
	if err == nil {
		err = s.client.Rename("/"+from.Path, w.hidden)
	}
	if err != nil {
		w.removeFolders()
		return nil, cause(err)
	}
	return w, nil
}

// describeModel returns nil if there is no such file.
func (s *store) describeModel(name string) (*hdfs.FileInfo, error) {
	if name == "" {
		return nil, nil
	}
	info, err := s.client.Stat("/" + name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errors.New("it is a folder")
	default:
		return info.(*hdfs.FileInfo), nil
	}
}

// copyPermissions gives the file the owner, group and mode of another, as far as the user may.
func (w *writer) copyPermissions(old *hdfs.FileInfo) error {
	mode := old.Mode().Perm()
	if w.client.Chown(w.hidden, "", old.OwnerGroup()) != nil { // the rights of the old group must not pass to another
		const group, others = 0o070, 0o007
		mode = mode&^group | mode&others<<3
	}
	if err := w.client.Chmod(w.hidden, mode); err != nil {
		return err
	}
	if old.Owner() != w.client.User() {
		_ = w.client.Chown(w.hidden, old.Owner(), "") // only the superuser may
	}
	return nil
}

func (w *writer) create(old *hdfs.FileInfo) error {
	mode := fs.FileMode(0o644)
	if old != nil {
		mode = 0o600 // until it has the old file's group
	}
	if err := w.makeFolders(); err != nil {
		return err
	}
	defaults, err := w.client.ServerDefaults()
	if err == nil {
		w.file, err = w.client.CreateFile(w.hidden, defaults.Replication, defaults.BlockSize, mode)
	}
	return err
}

func (w *writer) makeFolders() error {
	for folder := path.Dir(w.target); folder != "/"; folder = path.Dir(folder) {
		if _, err := w.client.Stat(folder); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		w.folders = append(w.folders, folder)
	}
	return w.client.MkdirAll(path.Dir(w.target), 0o755)
}

func (w *writer) Write(p []byte) (int, error) {
	// An empty write would start a block that is never completed.
	if err := w.ctx.Err(); err != nil || len(p) == 0 {
		return 0, err
	}
	n, err := w.file.Write(p)
	return n, cause(err)
}

// Prepare waits until the name node has heard of the last block, before which the file's length is wrong.
func (w *writer) Prepare(ctx context.Context) error {
	if w.file == nil { // it was adopted
		return nil
	}
	file, deadline := w.file, time.Now().Add(nameNodeTime)
	for w.file = nil; ; time.Sleep(replicationPause) {
		if err := file.Close(); !hdfs.IsErrReplicating(err) || ctx.Err() != nil || time.Now().After(deadline) {
			return cause(err)
		}
	}
}

func (w *writer) Commit(context.Context) error { return cause(w.client.Rename(w.hidden, w.target)) }

// CommitIf works without a conditional rename, which HDFS lacks. The writer first renames its file to a claim, and
// revokes the claims of all others by renaming them back. Of two writers, one thus revokes the other's claim before
// that is committed, or else sees the other's commit in the target's version. A writer whose claim is revoked tries
// again, since its rival may not commit at all.
func (w *writer) CommitIf(ctx context.Context, version string) error {
	for {
		err := w.claimAndCommit(ctx, version)
		if !errors.Is(err, errRevoked) {
			return err
		}
		time.Sleep(rand.N(longestClaimPause)) // so that two writers do not go on revoking each other's
	}
}

var errRevoked = errors.New("the claim was revoked")

func (w *writer) claimAndCommit(ctx context.Context, version string) error {
	claim := w.hidden + claimSuffix
	if err := w.client.Rename(w.hidden, claim); err != nil {
		return cause(err)
	}
	if err := w.revokeClaimsBeside(claim); err != nil {
		return cause(err)
	}
	current, err := w.Stat(ctx, w.target[1:])
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if current.Version != version {
		return platforms.ErrFileChanged
	}
	err = cause(w.client.Rename(claim, w.target))
	if errors.Is(err, fs.ErrNotExist) {
		return errRevoked
	}
	return err
}

func (w *writer) revokeClaimsBeside(claim string) error {
	folder, own := path.Split(claim)
	prefix := own[:strings.LastIndexByte(own, '-')+1]
	entries, err := w.client.ReadDir(folder)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := entry.Name()
		if name == own || len(name) != len(own) || !strings.HasPrefix(name, prefix) || !strings.HasSuffix(name, claimSuffix) {
			continue
		}
		err := w.client.Rename(folder+name, folder+strings.TrimSuffix(name, claimSuffix))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func (w *writer) Abort(context.Context) error {
	if w.file != nil {
		_ = w.file.Close() // only to end its connection
	}
	defer w.removeFolders()
	for _, name := range []string{w.hidden + claimSuffix, w.hidden} { // in this order, as a rival may revoke the claim
		if err := w.client.Remove(name); !errors.Is(err, fs.ErrNotExist) {
			return cause(err)
		}
	}
	return nil
}

func (w *writer) removeFolders() {
	for _, folder := range w.folders {
		_ = w.client.Remove(folder) // one that others have put files in stays
	}
}
