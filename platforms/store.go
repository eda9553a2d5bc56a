package platforms

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net/url"
	"path"
	"strings"
	"time"
)

// ErrFileChanged is wrapped by the error for a file that is no longer the version that a job saw. A job that meets it
// before any row has reached its caller starts again.
var ErrFileChanged = errors.New("the file changed while it was being read")

// Store holds files: a disk, a bucket, a cluster's file system. Its methods may be called concurrently.
//
// A path is the part of a URL after the host and its slash, with nothing unescaped and no slash at its end; the
// empty path is the top folder. An error wraps [io/fs.ErrNotExist] if the path names nothing. It holds no
// credentials, and need not repeat the path.
type Store interface {
	// Stat describes a file or a folder. Where folders are only prefixes, one exists if a file is below it.
	Stat(ctx context.Context, path string) (StoreEntry, error)
	// List describes what is directly in a folder, in any order.
	List(ctx context.Context, folder string) ([]StoreEntry, error)
	// Open prepares to read a file that Stat or List described. Its reads last as long as ctx. Where the store can
	// tell, Open or a read fails with [ErrFileChanged] rather than give the bytes of another version.
	Open(ctx context.Context, file StoreEntry) (StoreReader, error)
	// Create starts a file that, when it is committed, replaces any at path. It makes folders as needed. Until then
	// it may show only under a name that starts with a dot, such as [StagingName] gives. Its writes last as long
	// as ctx.
	Create(ctx context.Context, path string) (StoreWriter, error)
	// Remove deletes a file.
	Remove(ctx context.Context, path string) error
	// Close releases the store's connections.
	Close() error
}

// StoreOpener makes the store for a URL, which has no path but may have a user and a query. The store outlives ctx.
// Its errors hold no credentials.
type StoreOpener func(ctx context.Context, root *url.URL) (Store, error)

// StoreEntry is a file or a folder in a [Store].
type StoreEntry struct {
	Path     string
	Folder   bool
	Size     int64
	Version  string    // changes whenever the file does, as an ETag or the time of the last write
	Modified time.Time // when the file was written; zero if the store does not tell
}

// StoreReader is an open file. ReadAt may be called concurrently, and on a remote store each call is a request.
type StoreReader interface {
	io.ReaderAt
	io.Closer
}

// StoreWriter is a file that no reader sees yet. Prepare ends the writing and frees what that needed, since many
// prepared files may wait for their commit. Abort may come at any point before a successful Commit.
type StoreWriter interface {
	io.Writer
	Pending
}

// ConditionalWriter is a [StoreWriter] that can create a file if it is absent, or replace one version of it. Jobs that
// write one folder or file at the same time rely on it. On a store without it, Wayang compares the version and then
// commits, so a writer that comes between those two steps goes unnoticed.
type ConditionalWriter interface {
	StoreWriter
	// CommitIf is Commit, provided that the file has the given version, or with an empty version, that there is no
	// file. Otherwise it fails with [ErrFileChanged]. The test and the commit are one atomic step.
	CommitIf(ctx context.Context, version string) error
}

// PermissionStore is a [Store] whose files have an owner, a group and a mode. Its Create keeps those of the file that
// it replaces, as far as the user may set them.
type PermissionStore interface {
	Store
	// CreateLike is Create for a new path that no other writer uses. The file gets the owner, group and mode of the
	// file model, or the usual ones if model is empty.
	CreateLike(ctx context.Context, path, model string) (StoreWriter, error)
}

// UploadStore is a [Store] that keeps the bytes of uncommitted files where List does not show them.
type UploadStore interface {
	Store
	// DropUploads discards the uncommitted files below a folder whose paths dead accepts.
	DropUploads(ctx context.Context, folder string, dead func(path string) bool) error
}

// StagingName returns a new hidden path beside a file's, under which a store can keep the file until its commit. The
// name starts with the file's own, by which a later job recognizes what a killed one left.
func StagingName(file string) string {
	folder, name := path.Split(file)
	const kept = 48 // bytes, so that the name is never too long for a file system
	name = strings.ToValidUTF8(name[:min(len(name), kept)], "")
	return folder + ".wayang-" + name + "-" + rand.Text() + ".tmp"
}
