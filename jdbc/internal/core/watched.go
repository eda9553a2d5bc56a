package core

import (
	"log/slog"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/wayang/wayang/internal/storage/place"
)

// watched is some files that are read again when they change. If they are broken, what they last said stays in force.
type watched struct {
	what  string
	paths []string
	apply func(texts []string) error
	log   *slog.Logger

	mu      sync.Mutex
	settled []os.FileInfo // of the files as they were read; nil if these could hide a change
	texts   []string      // as last read, even if they were broken
	failure string        // as last logged
}

// load reads the files, and applies them unless they are as they were.
func (w *watched) load() (changed bool, err error) {
	var infos []os.FileInfo
	var texts []string
	w.settled = nil
	for _, path := range w.paths {
		info, err := os.Stat(path)
		if err != nil {
			return false, err
		}
		if time.Since(info.ModTime()) > place.SettleTime {
			infos = append(infos, info)
		}
		text, err := os.ReadFile(path)
		if err != nil {
			return false, err
		}
		texts = append(texts, string(text))
	}
	if len(infos) == len(w.paths) {
		w.settled = infos
	}
	if slices.Equal(texts, w.texts) {
		return false, nil
	}
	w.texts = texts
	return true, w.apply(texts)
}

// refresh applies any change that a glance at the files shows, or with thorough set, any change at all.
func (w *watched) refresh(thorough bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !thorough && slices.EqualFunc(w.paths, w.settled, isUnchanged) {
		return
	}
	changed, err := w.load()
	if err != nil {
		if err.Error() != w.failure {
			w.log.Warn("cannot reload; the last good state stays", "what", w.what, "error", err)
		}
		w.failure = err.Error()
		return
	}
	w.failure = ""
	if changed {
		w.log.Info("reloaded", "what", w.what, "file", w.paths[0])
	}
}

func isUnchanged(path string, was os.FileInfo) bool {
	is, err := os.Stat(path)
	return err == nil && os.SameFile(is, was) && is.Size() == was.Size() && is.ModTime().Equal(was.ModTime())
}
