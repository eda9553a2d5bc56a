package iceberg

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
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
	needed, err := t.filesOf(ctx, latest, latest.Snapshots)
	if err != nil {
		return nil, err
	}
	given, err := t.filesOf(ctx, old, expired)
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

// fileSet has the files that some snapshots need, by their names.
type fileSet struct{ rows, metadata map[string]place.Place }

func (t *table) filesOf(ctx context.Context, v *version, snapshots []*snapshot) (fileSet, error) {
	var metadataURIs, rowURIs []string
	manifests := map[string]*manifest{}
	for _, s := range snapshots {
		list, err := t.manifestsOf(ctx, v, s)
		if err != nil {
			return fileSet{}, err
		}
		for _, m := range list {
			manifests[m.Path] = m
		}
		if s.ManifestList != "" {
			metadataURIs = append(metadataURIs, s.ManifestList)
		}
		for _, file := range slices.Concat(v.Statistics, v.PartitionStatistics) {
			if file.SnapshotID == s.ID {
				metadataURIs = append(metadataURIs, file.Path)
			}
		}
	}
	entries, err := t.entriesOf(ctx, v, slices.Collect(maps.Values(manifests)))
	if err != nil {
		return fileSet{}, err
	}
	for _, e := range entries {
		rowURIs = append(rowURIs, e.File.Path)
	}
	var set fileSet
	set.rows, err = v.findAll(ctx, rowURIs)
	if err != nil {
		return set, err
	}
	set.metadata, err = v.findAll(ctx, slices.AppendSeq(metadataURIs, maps.Keys(manifests)))
	return set, err
}

func (l *locations) findAll(ctx context.Context, uris []string) (map[string]place.Place, error) {
	files := map[string]place.Place{}
	for _, uri := range uris {
		file, err := l.find(ctx, uri)
		if err != nil {
			return nil, err
		}
		files[file.Name(file.Path)] = file
	}
	return files, nil
}

// ownFiles returns those of some files that are not needed, and lie in the table's own folders. Any other file was
// imported, or belongs to the table of which this one is a copy.
func (v *version) ownFiles(ctx context.Context, files, needed map[string]place.Place) []place.Place {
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
