package iceberg

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/wayang/wayang/internal/storage/lake"
	"github.com/wayang/wayang/internal/storage/place"
)

func (t *table) Expire(ctx context.Context, before time.Time) (*lake.Expiry, error) {
	old, err := t.removeSnapshots(ctx, before)
	if err != nil {
		return nil, err
	}
	// What is needed follows from the table as it is now, since a rival may have built on any snapshot until then.
	latest, err := t.catalog.load(ctx)
	if err != nil {
		return nil, err
	}
	if latest.UUID != old.UUID {
		return nil, t.wrap(errors.New("the table was dropped and created again meanwhile"))
	}
	expired := slices.DeleteFunc(slices.Clone(old.Snapshots), func(s *snapshot) bool {
		return latest.snapshotsByID[s.ID] != nil
	})
	needed, err := t.usageOf(ctx, latest, latest.Snapshots)
	if err != nil {
		return nil, err
	}
	given, err := t.usageOf(ctx, old, expired)
	if err != nil {
		return nil, err
	}
	expiry := &lake.Expiry{Versions: len(expired), Needed: slices.Collect(maps.Values(needed.rows))}
	expiry.Unused = latest.ownFiles(ctx, given.rows, needed.rows)
	err = place.Each(ctx, latest.ownFiles(ctx, given.metadata, needed.metadata), func(file place.Place) error {
		return file.Remove(ctx, file.Path)
	})
	if err != nil {
		return nil, err
	}
	if f, isFolder := t.catalog.(*folder); isFolder {
		err = f.removeOldVersions(ctx, latest, before)
	}
	return expiry, err
}

// removeSnapshots takes the snapshots that may expire out of the metadata, and returns the version that last had them.
func (t *table) removeSnapshots(ctx context.Context, before time.Time) (*version, error) {
	const attempts = 20
	for attempt := 1; ; attempt++ {
		v, err := t.catalog.load(ctx)
		switch {
		case err != nil:
			return nil, err
		case v.readOnly != nil:
			return nil, t.wrap(v.readOnly)
		case strings.EqualFold(v.Properties["gc.enabled"], "false"):
			return nil, t.wrap(errors.New("the table's property gc.enabled is false, since other tables may use its files"))
		}
		expired := v.expirable(before)
		if len(expired) == 0 {
			return v, nil
		}
		err = t.apply(ctx, v, &update{expired: expired})
		if !errors.Is(err, lake.ErrStale) || attempt == attempts {
			return v, err
		}
	}
}

// expirable returns the snapshots that were last in use before a time, and that no branch or tag keeps.
func (m *metadata) expirable(before time.Time) []int64 {
	lastUse := map[int64]int64{}
	use := func(id, at int64) { lastUse[id] = max(lastUse[id], at) }
	for _, s := range m.Snapshots {
		use(s.ID, s.TimestampMS)
		if s.ParentID != nil {
			use(*s.ParentID, s.TimestampMS)
		}
	}
	for i := 1; i < len(m.SnapshotLog); i++ {
		use(m.SnapshotLog[i-1].SnapshotID, m.SnapshotLog[i].TimestampMS)
	}
	kept := m.retained()
	var expired []int64
	for _, s := range m.Snapshots {
		if !kept[s.ID] && lastUse[s.ID] <= before.UnixMilli() {
			expired = append(expired, s.ID)
		}
	}
	return expired
}

// retained returns the snapshots that branches and tags point to, and the ancestors that branches ask to keep.
func (m *metadata) retained() map[int64]bool {
	kept := map[int64]bool{}
	for _, r := range m.Refs {
		kept[r.SnapshotID] = true
		if r.Type != branchRef {
			continue
		}
		wanted := m.number("history.expire.min-snapshots-to-keep", 1)
		if r.MinSnapshots != nil {
			wanted = *r.MinSnapshots
		}
		for s := range m.lineage(m.snapshotsByID[r.SnapshotID]) {
			isYoung := r.MaxSnapshotAgeMS != nil && time.Now().UnixMilli()-s.TimestampMS <= *r.MaxSnapshotAgeMS
			if wanted <= 0 && !isYoung {
				break
			}
			kept[s.ID] = true
			wanted--
		}
	}
	return kept
}

// fileSet has files by their keys.
type fileSet map[string]place.Place

// usage is the files that some snapshots use. It is safe for concurrent use.
type usage struct {
	mu             sync.Mutex
	rows, metadata fileSet
}

// add reports whether a file is new to one of the two sets.
func (u *usage) add(ctx context.Context, v *version, set fileSet, uri string) (bool, error) {
	file, err := v.find(ctx, uri)
	if err != nil {
		return false, err
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	_, known := set[file.Key()]
	if !known {
		set[file.Key()] = file
	}
	return !known, nil
}

// usageOf keeps only the names of files, since the manifests of a long history do not fit in memory together.
func (t *table) usageOf(ctx context.Context, v *version, snapshots []*snapshot) (*usage, error) {
	u := &usage{rows: fileSet{}, metadata: fileSet{}}
	return u, place.Each(ctx, snapshots, func(s *snapshot) error {
		for _, uri := range v.ownMetadata(s) {
			_, err := u.add(ctx, v, u.metadata, uri)
			if err != nil {
				return err
			}
		}
		manifests, err := t.readList(ctx, v, s)
		for i := 0; i < len(manifests) && err == nil; i++ {
			err = t.addManifest(ctx, v, u, manifests[i])
		}
		return err
	})
}

// ownMetadata returns the URIs of a snapshot's manifest list and statistics.
func (m *metadata) ownMetadata(s *snapshot) (uris []string) {
	if s.ManifestList != "" {
		uris = append(uris, s.ManifestList)
	}
	for _, file := range slices.Concat(m.Statistics, m.PartitionStatistics) {
		if file.SnapshotID == s.ID {
			uris = append(uris, file.Path)
		}
	}
	return uris
}

func (t *table) addManifest(ctx context.Context, v *version, u *usage, m *manifest) error {
	isNew, err := u.add(ctx, v, u.metadata, m.Path)
	if !isNew || m.isEmpty() {
		return err
	}
	entries, err := t.readManifest(ctx, v, m)
	for i := 0; i < len(entries) && err == nil; i++ {
		_, err = u.add(ctx, v, u.rows, entries[i].File.Path)
	}
	return err
}

// ownFiles returns those of some files that are not needed, and lie in the table's own folders. Any other file was
// imported, or belongs to the table of which this one is a copy.
func (v *version) ownFiles(ctx context.Context, files, needed fileSet) []place.Place {
	folders := []place.Place{v.folder}
	for _, property := range []string{"write.data.path", "write.metadata.path"} {
		folder, err := v.subfolder(ctx, v.Properties[property], metadataFolder)
		if err == nil && v.uri == v.Location {
			folders = append(folders, folder)
		}
	}
	var own []place.Place
	for name, file := range files {
		_, isNeeded := needed[name]
		isOwn := slices.ContainsFunc(folders, func(folder place.Place) bool {
			below, isBelow := inFolder(folder, file)
			return isBelow && !slices.Contains(strings.Split(below, "/"), "..")
		})
		if isOwn && !isNeeded {
			own = append(own, file)
		}
	}
	return own
}
