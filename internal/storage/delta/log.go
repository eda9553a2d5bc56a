package delta

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/wayang/wayang/internal/storage/place"
	"github.com/wayang/wayang/platforms"
)

const versionDigits = 20

func logName(version int64, extension string) string {
	return fmt.Sprintf("%0*d.%s", versionDigits, version, extension)
}

// splitLogName returns the version with which a file's name starts, and what follows its dot.
func splitLogName(file string) (version int64, extension string, ok bool) {
	digits, extension, _ := strings.Cut(path.Base(file), ".")
	number, err := strconv.ParseUint(digits, 10, 63)
	return int64(number), extension, err == nil && len(digits) == versionDigits
}

// listing is the files of the log at one moment.
type listing struct {
	entries     []platforms.StoreEntry
	commits     map[int64]platforms.StoreEntry
	checkpoints map[int64][]platforms.StoreEntry // for each version, all parts of one
	latest      int64
}

// list fails with fs.ErrNotExist if there is no table.
func (t *table) list(ctx context.Context) (*listing, error) {
	entries, err := t.root.Store.List(ctx, t.inLog(""))
	if place.IgnoreMissing(err) != nil {
		return nil, t.root.Wrap(t.inLog(""), err)
	}
	l := newListing(entries)
	if l.latest < 0 {
		return nil, t.wrap(noTableError{})
	}
	// A listing that runs while others commit may show a version, and miss the one before it.
	for version := l.latest - 1; version >= 0 && l.checkpoints[version+1] == nil; version-- {
		if _, listed := l.commits[version]; listed {
			continue
		}
		entry, err := t.root.Store.Stat(ctx, t.inLog(logName(version, "json")))
		if err != nil {
			return l, t.root.Wrap(t.inLog(logName(version, "json")), place.IgnoreMissing(err))
		}
		l.commits[version] = entry
	}
	return l, nil
}

type noTableError struct{}

func (noTableError) Error() string { return "there is no Delta table" }
func (noTableError) Unwrap() error { return fs.ErrNotExist }

func newListing(entries []platforms.StoreEntry) *listing {
	l := &listing{
		entries: entries, latest: -1,
		commits: map[int64]platforms.StoreEntry{}, checkpoints: map[int64][]platforms.StoreEntry{},
	}
	type partSet struct{ version, parts int64 }
	found := map[partSet][]platforms.StoreEntry{}
	for _, entry := range entries {
		version, extension, ok := splitLogName(entry.Path)
		parts := checkpointParts(extension)
		switch {
		case !ok || entry.Folder:
			continue
		case extension == "json":
			l.commits[version] = entry
		case parts > 0 && entry.Size > 0: // an empty one is a failed write
			set := partSet{version, parts}
			found[set] = append(found[set], entry)
			if int64(len(found[set])) != parts {
				continue
			}
			l.checkpoints[version] = found[set]
		default:
			continue
		}
		l.latest = max(l.latest, version)
	}
	for _, parts := range l.checkpoints {
		slices.SortFunc(parts, func(a, b platforms.StoreEntry) int { return cmp.Compare(a.Path, b.Path) })
	}
	return l
}

// checkpointParts returns how many files a checkpoint has, given the end of one's name, or zero for any other file.
// The ends are checkpoint.parquet, checkpoint.UUID.json, checkpoint.UUID.parquet and checkpoint.PART.PARTS.parquet.
func checkpointParts(extension string) int64 {
	words := strings.Split(extension, ".")
	last := words[len(words)-1]
	switch {
	case words[0] != "checkpoint":
		return 0
	case len(words) == 2 && last == "parquet", len(words) == 3 && (last == "parquet" || last == "json"):
		return 1
	case len(words) == 4 && last == "parquet":
		parts, _ := strconv.ParseInt(words[2], 10, 32)
		return parts
	default:
		return 0
	}
}

// oldest returns the first version that can still be read.
func (l *listing) oldest() int64 {
	if _, whole := l.commits[0]; whole || len(l.checkpoints) == 0 {
		return 0
	}
	return slices.Min(slices.Collect(maps.Keys(l.checkpoints)))
}

// checkpointAt returns the newest version at or before another that has a checkpoint, or -1.
func (l *listing) checkpointAt(version int64) int64 {
	newest := int64(-1)
	for at := range l.checkpoints {
		if at <= version {
			newest = max(newest, at)
		}
	}
	return newest
}

// segment is the files of the log that make up one version.
type segment struct {
	checkpoint []platforms.StoreEntry // may be empty
	commits    []platforms.StoreEntry // in order
}

func (t *table) segment(l *listing, version int64) (segment, error) {
	if version > l.latest || version < l.oldest() {
		return segment{}, t.wrap(fmt.Errorf("there is no version %d; the table has the versions %d to %d",
			version, l.oldest(), l.latest))
	}
	start := l.checkpointAt(version)
	s := segment{checkpoint: l.checkpoints[start]}
	for next := start + 1; next <= version; next++ {
		commit, listed := l.commits[next]
		if !listed {
			return segment{}, t.missingCommit(next)
		}
		s.commits = append(s.commits, commit)
	}
	return s, nil
}

func (t *table) missingCommit(version int64) error {
	return t.root.Wrap(t.inLog(logName(version, "json")), errors.New("the log is corrupt: this file is missing"))
}

// readEach returns the actions of each file, which it reads several at a time.
func readEach(
	ctx context.Context, files []platforms.StoreEntry, read func(context.Context, platforms.StoreEntry) ([]action, error),
) ([][]action, error) {
	actions := make([][]action, len(files))
	err := place.EachOf(ctx, len(files), func(i int) (err error) {
		actions[i], err = read(ctx, files[i])
		return err
	})
	return actions, err
}

// read returns the actions of each file of a segment, in order. Of a checkpoint it may leave out all but one part.
func (t *table) read(ctx context.Context, s segment, wanted part) ([][]action, error) {
	checkpoint, err := t.readCheckpoint(ctx, s.checkpoint, wanted)
	if err != nil {
		return nil, err
	}
	commits, err := readEach(ctx, s.commits, t.readJSON)
	return append(checkpoint, commits...), err
}
