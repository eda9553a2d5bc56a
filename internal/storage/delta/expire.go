package delta

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/wayang/wayang/internal/storage/lake"
	"github.com/wayang/wayang/internal/storage/place"
	"github.com/wayang/wayang/platforms"
)

func (t *table) Expire(ctx context.Context, before time.Time) (*lake.Expiry, error) {
	latest, err := t.Snapshot(ctx, lake.AsOf{})
	if err != nil {
		return nil, err
	}
	s := stateOf(latest)
	if err := s.checkFeatures(); err != nil {
		return nil, t.wrap(err)
	}
	l := s.listing
	firstKept, err := t.versionAt(ctx, l, before)
	if err != nil {
		return nil, err
	}
	expiry := &lake.Expiry{Versions: int(max(firstKept-l.oldest(), 0))}
	expiry.Needed, err = t.neededFrom(ctx, l, max(firstKept, l.oldest()))
	if err != nil || firstKept < 0 {
		return expiry, err
	}
	expiry.Unused, err = t.removedUntil(ctx, l, firstKept)
	if err != nil {
		return nil, err
	}
	// A slow writer that found a commit file absent would make that version again, so the log stays for days.
	retention := max(s.metadata.duration("delta.logRetentionDuration", 30*day), 3*day)
	firstLogged, err := t.versionAt(ctx, l, time.Now().Add(-retention))
	if err != nil || s.metadata.Configuration["delta.enableExpiredLogCleanup"] == "false" {
		return expiry, err
	}
	return expiry, t.cleanLog(ctx, l, l.checkpointAt(min(firstKept, firstLogged)))
}

// commitsBetween returns the actions of those commits in a range of versions that the log has.
func (t *table) commitsBetween(ctx context.Context, l *listing, first, last int64) ([]action, error) {
	var files []platforms.StoreEntry
	for _, version := range slices.Sorted(maps.Keys(l.commits)) {
		if first <= version && version <= last {
			files = append(files, l.commits[version])
		}
	}
	log, err := readEach(ctx, files, t.readJSON)
	return slices.Concat(log...), err
}

// neededFrom returns the files of a version and of all later ones.
func (t *table) neededFrom(ctx context.Context, l *listing, version int64) (needed []place.Place, _ error) {
	// A checkpoint may stand in for commits that are gone, so the latest version is read by itself too.
	var actions []action
	for _, end := range []int64{version, l.latest} {
		s, err := t.segment(l, end)
		if err != nil {
			return nil, err
		}
		files, err := t.liveFiles(ctx, s)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			actions = append(actions, action{Add: file.add})
		}
	}
	later, err := t.commitsBetween(ctx, l, version+1, l.latest)
	if err != nil {
		return nil, err
	}
	for _, a := range append(actions, later...) {
		if a.Add == nil {
			continue
		}
		needed, err = t.appendFiles(ctx, needed, a.Add.Path, a.Add.DeletionVector)
		if err != nil {
			return nil, err
		}
	}
	return needed, nil
}

// removedUntil returns the table's own files that were removed at or before a version, and the change data before it.
func (t *table) removedUntil(ctx context.Context, l *listing, version int64) (removed []place.Place, _ error) {
	tombstones, err := t.readCheckpoint(ctx, l.checkpoints[l.oldest()], tombstonesPart)
	if err != nil {
		return nil, err
	}
	earlier, err := t.commitsBetween(ctx, l, 0, version-1)
	if err != nil {
		return nil, err
	}
	own, err := t.commitsBetween(ctx, l, version, version)
	if err != nil {
		return nil, err
	}
	own = slices.DeleteFunc(own, func(a action) bool { return a.CDC != nil })
	for _, a := range slices.Concat(append(tombstones, earlier, own)...) {
		switch {
		case a.Remove != nil:
			removed, err = t.appendFiles(ctx, removed, a.Remove.Path, a.Remove.DeletionVector)
		case a.CDC != nil:
			removed, err = t.appendFiles(ctx, removed, a.CDC.Path, nil)
		}
		if err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(removed, func(file place.Place) bool { return !t.holds(file) }), nil
}

// appendFiles appends a data file, and that of its deletion vector if it has one.
func (t *table) appendFiles(
	ctx context.Context, files []place.Place, uri string, d *deletionVector,
) ([]place.Place, error) {
	data, err := t.locate(ctx, uri)
	if err != nil || d == nil || d.StorageType == storedInline {
		return append(files, data), err
	}
	vector, err := t.locateVector(ctx, d)
	return append(files, data, vector), err
}

// cleanLog deletes the files of the log before a version that has a checkpoint. It goes from the oldest on, so that a
// kill leaves no gap.
func (t *table) cleanLog(ctx context.Context, l *listing, checkpoint int64) error {
	byPath := func(a, b platforms.StoreEntry) int { return cmp.Compare(a.Path, b.Path) }
	for _, entry := range slices.SortedFunc(slices.Values(l.entries), byPath) {
		version, _, ok := splitLogName(entry.Path)
		if !ok || version >= checkpoint {
			continue
		}
		if err := t.root.Remove(ctx, entry.Path); err != nil {
			return err
		}
	}
	return nil
}
