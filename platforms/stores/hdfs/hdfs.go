// Package hdfs keeps files in the Hadoop Distributed File System. It speaks to the nodes directly, and needs no Java.
//
//	wayang.New(wayang.WithStore(hdfs.Open, "hdfs"))
package hdfs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/colinmarc/hdfs/v2"

	"github.com/wayang/wayang/platforms"
)

type store struct{ client *hdfs.Client }

// cause strips the operation and the path from an error, and the Java stack from a name node's.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	var remote hdfs.Error
	if errors.As(err, &remote) {
		message, _, _ := strings.Cut(remote.Message(), "\n")
		return fmt.Errorf("the name node answered: %s", message)
	}
	return err
}

func describe(name string, info fs.FileInfo) platforms.StoreEntry {
	// A rename keeps the time of the last write, so the version has the file's id too.
	version := fmt.Sprint(info.Sys().(*hdfs.FileStatus).GetFileId(), "-", info.ModTime().UnixMilli())
	return platforms.StoreEntry{Path: name, Folder: info.IsDir(), Size: info.Size(), Version: version, Modified: info.ModTime()}
}

func (s *store) Stat(ctx context.Context, name string) (platforms.StoreEntry, error) {
	if err := ctx.Err(); err != nil {
		return platforms.StoreEntry{}, err
	}
	info, err := s.client.Stat("/" + name)
	if err != nil {
		return platforms.StoreEntry{}, cause(err)
	}
	return describe(name, info), nil
}

func (s *store) List(ctx context.Context, folder string) ([]platforms.StoreEntry, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	children, err := s.client.ReadDir("/" + folder)
	if err != nil {
		return nil, cause(err)
	}
	entries := make([]platforms.StoreEntry, len(children))
	for i, child := range children {
		entries[i] = describe(path.Join(folder, child.Name()), child)
	}
	return entries, nil
}

func (s *store) Open(ctx context.Context, file platforms.StoreEntry) (platforms.StoreReader, error) {
	return &reader{s, ctx, file}, nil
}

func (s *store) Remove(_ context.Context, name string) error {
	return cause(s.client.Remove("/" + name))
}

func (s *store) Close() error { return s.client.Close() }

type reader struct {
	store *store
	ctx   context.Context
	file  platforms.StoreEntry
}

// ReadAt opens the file for each range, since the client's reader serves one goroutine. That finds the blocks by the
// file's name, so only a look afterwards shows that they were the right ones.
func (r *reader) ReadAt(p []byte, offset int64) (int, error) {
	n, err := r.read(p, offset)
	now, statErr := r.store.Stat(r.ctx, r.file.Path)
	switch {
	case errors.Is(statErr, fs.ErrNotExist), statErr == nil && now.Version != r.file.Version:
		return 0, platforms.ErrFileChanged
	case statErr != nil:
		return 0, statErr
	default:
		return n, cause(err)
	}
}

func (r *reader) read(p []byte, offset int64) (int, error) {
	file, err := r.store.client.Open("/" + r.file.Path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return file.ReadAt(p, min(offset, r.file.Size))
}

func (r *reader) Close() error { return nil }
