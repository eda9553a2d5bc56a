package folder

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/wayang/wayang/internal/storage/place"
	"github.com/wayang/wayang/platforms"
)

// maxListings is how often a search lists a folder while commits keep overtaking it.
const maxListings = 50

// releasedMarker is in a partition's folder if the first release was stopped while it replaced the partition's files.
const releasedMarker = "_wayang_replacing"

var errHalfReplaced = errors.New("a write was stopped halfway through this partition; run that write again, " +
	"or remove " + releasedMarker + " to read the files as they are")

// moment is what a job has seen of folders. A second path to a folder finds what the first found.
type moment struct {
	// folders has the entries that count, under their base names, by the identity of their folder.
	folders map[string][]platforms.StoreEntry
	// commits has the last commit of each table, by the identity of its folder.
	commits map[string]string
}

func newMoment() moment {
	return moment{folders: map[string][]platforms.StoreEntry{}, commits: map[string]string{}}
}

// search finds the files below start that match a pattern, as they were at one commit of each table.
func (m *moment) search(ctx context.Context, p place.Place, start string, pattern []string) (*listing, error) {
	if err := refuseForeignOwner(ctx, p, start); err != nil {
		return nil, err
	}
	identityOf := p.Identities(start)
	recall := func(folder string) ([]platforms.StoreEntry, bool) {
		entries, known := m.folders[identityOf(folder)]
		return renamed(entries, func(name string) string { return path.Join(folder, name) }), known
	}
	logs := newLogs(p, start)
	for range maxListings {
		if err := logs.readBefore(ctx); err != nil {
			return nil, err
		}
		visits, err := walk(ctx, p, start, pattern, recall)
		if err != nil {
			return nil, err
		}
		if logs.discover(visits) {
			continue
		}
		overtaken, err := logs.readAfter(ctx)
		if err != nil {
			return nil, err
		}
		if overtaken {
			continue
		}
		found := &listing{start: start, root: abovePartitions(p, start)}
		if err := logs.apply(visits, found); err != nil {
			return nil, err
		}
		found.files = matches(visits, pattern)
		return found, m.remember(p, logs, visits, identityOf)
	}
	return nil, p.Wrap(p.Path, platforms.ErrFileChanged)
}

// remember keeps the folders that a search listed. It fails if the job saw other parts of a table at another commit.
func (m *moment) remember(p place.Place, logs *logs, visits []*visit, identityOf func(string) string) error {
	visits = slices.DeleteFunc(slices.Clone(visits), func(v *visit) bool { return v.known })
	if len(visits) == 0 {
		return nil
	}
	for _, l := range logs.all {
		if err := m.rememberCommit(p, l.folder, l.before.Commit); err != nil {
			return err
		}
	}
	for _, v := range visits {
		if holds(v.entries, releasedMarker) {
			return p.Wrap(v.folder, errHalfReplaced)
		}
		m.folders[identityOf(v.folder)] = renamed(v.entries, path.Base)
	}
	return nil
}

// rememberCommit notes a folder's last commit. It fails if the job has seen another.
func (m *moment) rememberCommit(p place.Place, folder, commit string) error {
	identity := p.Identity(folder)
	earlier, known := m.commits[identity]
	if known && earlier != commit {
		return p.Wrap(folder, platforms.ErrFileChanged)
	}
	m.commits[identity] = commit
	return nil
}

func renamed(entries []platforms.StoreEntry, rename func(string) string) []platforms.StoreEntry {
	entries = slices.Clone(entries)
	for i := range entries {
		entries[i].Path = rename(entries[i].Path)
	}
	return entries
}

// differs reports whether the job saw other files in a folder than it has now.
func (m *moment) differs(identity string, now []platforms.StoreEntry) bool {
	then, listed := m.folders[identity]
	if !listed && !m.sawMissing(identity) {
		return false
	}
	return !maps.Equal(visibleFiles(then), visibleFiles(now))
}

// sawMissing reports whether a folder did not exist when the job listed the nearest folder above it.
func (m *moment) sawMissing(identity string) bool {
	for {
		slash := strings.LastIndexByte(identity, '/')
		if slash < 0 {
			return false
		}
		name := identity[slash+1:]
		identity = identity[:slash]
		entries, listed := m.folders[identity]
		if listed {
			return !holds(entries, name)
		}
	}
}

// visibleFiles returns the version of each file among some entries that is not hidden, by its name.
func visibleFiles(entries []platforms.StoreEntry) map[string]string {
	versions := map[string]string{}
	for _, entry := range entries {
		if !entry.Folder && !hidden(entry) {
			versions[path.Base(entry.Path)] = entry.Version
		}
	}
	return versions
}
