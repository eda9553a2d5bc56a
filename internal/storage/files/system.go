// Package files turns paths and URLs into tables to scan and targets to write. It is the one way into storage for the
// layers above: it opens the store that a URL names, and hands the path to a table format. The other packages are:
//
//	table     what a table format provides: snapshots and commits; and the writer that all formats share
//	folder    the table format of plain files and Hive-style folders
//	lake      the reading and writing of Delta and Iceberg tables, whose metadata packages of those names keep
//	formats   the bytes in a file: Parquet, CSV, JSON Lines, text
//	filetype  which of those a file's name stands for
//	place     paths in any store, and the versions of files that a job has seen
//	disk      the store of local files
package files

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/wayang/wayang/internal/storage/disk"
	"github.com/wayang/wayang/internal/storage/lake"
	"github.com/wayang/wayang/internal/storage/place"
	"github.com/wayang/wayang/platforms"
)

// System reads and writes files in any store, for one job: all of its reads of a table see the same moment. The zero
// value knows local files. It is safe for concurrent use.
type System struct {
	// Memory and SpillDir are where rows wait before they are written to a folder. Neither need be set.
	Memory   *platforms.Budget
	SpillDir string
	// Lakes has the lake formats that the program links, by name.
	Lakes map[string]lake.Format

	mu      sync.Mutex
	openers map[string]platforms.StoreOpener
	stores  map[string]platforms.Store // by URL, opened at first use
	attempt *attempt                   // nil until first use
}

// AddStore makes URLs of the given scheme readable and writable.
func (s *System) AddStore(scheme string, open platforms.StoreOpener) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.openers == nil {
		s.openers, s.stores = map[string]platforms.StoreOpener{}, map[string]platforms.Store{}
	}
	s.openers[strings.ToLower(scheme)] = open
}

// Close closes the stores and the files that were used.
func (s *System) Close() (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, store := range s.stores {
		err = errors.Join(err, store.Close())
	}
	clear(s.stores)
	if s.attempt != nil {
		s.attempt.versions.Release()
		s.attempt = nil
	}
	return err
}

var urlParts = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)^([a-zA-Z][a-zA-Z0-9+.-]+)://([^/?]*)([^?]*)(.*)$`)
})

// locate parses a path or URL. Its errors do not repeat a URL, which may hold a password anywhere if it is malformed.
func (s *System) locate(text string) (place.Location, error) {
	if text == "" {
		return place.Location{}, errors.New("the path is empty")
	}
	if !strings.Contains(text, "://") || !urlParts().MatchString(text) {
		return place.Location{Path: filepath.ToSlash(filepath.Clean(text))}, nil
	}
	parts := urlParts().FindStringSubmatch(text)
	scheme, authority, rest, query := strings.ToLower(parts[1]), parts[2], parts[3], parts[4]
	if scheme == "file" {
		return place.Location{Path: path.Clean(authority + rest + query)}, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.openers[scheme] == nil {
		known := append(slices.Sorted(maps.Keys(s.openers)), "file")
		return place.Location{}, fmt.Errorf("no store is registered for %s:// URLs, only for %s",
			scheme, strings.Join(known, ", "))
	}
	root, err := url.Parse(scheme + "://" + authority + query)
	if err != nil {
		return place.Location{}, fmt.Errorf("the %s:// URL is malformed; percent-encode any / ? # or %% in its password",
			scheme)
	}
	return place.Location{Root: root, Path: strings.Trim(rest, "/")}, nil
}

func (s *System) open(ctx context.Context, l place.Location) (place.Place, error) {
	if l.Local() {
		return place.Place{Location: l, Store: disk.Store{}}, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	key := l.Root.String()
	if s.stores[key] == nil {
		store, err := s.openers[l.Root.Scheme](ctx, l.Root)
		if err != nil {
			return place.Place{}, l.Wrap(l.Path, err)
		}
		s.stores[key] = store
	}
	return place.Place{Location: l, Store: s.stores[key]}, nil
}

// Resolve opens the store of a path or URL. It is a [lake.Resolver].
func (s *System) Resolve(ctx context.Context, text string) (place.Place, error) {
	l, err := s.locate(text)
	if err != nil {
		return place.Place{}, err
	}
	return s.open(ctx, l)
}
