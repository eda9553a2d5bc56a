package incremental

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"path"
	"path/filepath"

	"github.com/wayang/wayang/internal/job/state"
	"github.com/wayang/wayang/internal/storage/files"
	"github.com/wayang/wayang/operators"
)

// fileSource gives the rows of new and changed files. It remembers a file even when the path no longer matches it,
// since a later run's path may.
type fileSource struct {
	scan *operators.Scan
	dir  string
	dry  bool
}

func (*fileSource) describe() string { return "files" }

func (s *fileSource) advance(ctx context.Context, from []progress) (progress, []increment, error) {
	listing, err := files.List(s.scan.Table)
	if err != nil {
		return progress{}, nil, err
	}
	home, err := filepath.Abs(s.dir)
	if err != nil {
		return progress{}, nil, err
	}
	next := &state.Files{Home: home, Read: map[string]files.Fingerprint{}}
	increments := make([]increment, len(from))
	for i, start := range from {
		known, unlisted := match(listing.Addresses, start.Files, home)
		changes, err := listing.Compare(ctx, known, s.dry)
		if err != nil {
			return progress{}, nil, err
		}
		scan := *s.scan
		scan.Table = changes.Table
		increments[i].rows = operators.Projection{Node: &scan, Cols: scan.Cols}
		increments[i].repeats = dropRewritten(unlisted, listing.Addresses, known)
		maps.Copy(next.Read, unlisted)
		for file, address := range listing.Addresses {
			next.Read[keyOf(address)] = changes.Now[file]
		}
	}
	return progress{Files: next}, increments, nil
}

// keyOf escapes an address, since JSON holds only valid UTF-8.
func keyOf(address string) string { return (&url.URL{Path: address}).EscapedPath() }

// match returns the stored fingerprint of each file, or nil, and the fingerprints that are left over. If the pipeline
// has moved, a file may be stored under the path that it would have had before.
func match(addresses []string, stored *state.Files, home string) ([]*files.Fingerprint, map[string]files.Fingerprint) {
	known := make([]*files.Fingerprint, len(addresses))
	if stored == nil {
		return known, nil
	}
	unlisted := maps.Clone(stored.Read)
	for i, address := range addresses {
		key := keyOf(address)
		_, found := unlisted[key]
		relative, err := filepath.Rel(home, address)
		if !found && err == nil {
			key = keyOf(filepath.Join(stored.Home, relative))
		}
		if fingerprint, found := unlisted[key]; found {
			known[i] = &fingerprint
			delete(unlisted, key)
		}
	}
	return known, unlisted
}

// dropRewritten forgets the files of Wayang's own that have gone from a folder which has new ones. It returns an error
// if there are any, because an upsert moves the rows that it does not change to the new files.
func dropRewritten(unlisted map[string]files.Fingerprint, addresses []string, known []*files.Fingerprint) (err error) {
	grown := map[string]string{}
	for i, address := range addresses {
		if known[i] == nil {
			grown[path.Dir(keyOf(address))] = address
		}
	}
	for key, fingerprint := range unlisted {
		if address := grown[path.Dir(key)]; address != "" && fingerprint.Committed {
			delete(unlisted, key)
			err = fmt.Errorf("%s has taken the place of files that were loaded before", address)
		}
	}
	return err
}
