package delta

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sort"
	"time"

	"github.com/wayang/wayang/internal/storage/lake"
	"github.com/wayang/wayang/internal/storage/place"
)

const inCommitTimestamp = "inCommitTimestamp"

// versions returns the versions that can be read and have a commit file, in order.
func (l *listing) versions() []int64 {
	oldest := l.oldest()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(l.commits)), func(version int64) bool { return version < oldest })
}

// commitTime returns when a version was made: the time in its commit if the table keeps one, and else its file's.
func (t *table) commitTime(ctx context.Context, l *listing, version int64) (time.Time, error) {
	file, listed := l.commits[version]
	if !listed {
		return time.Time{}, t.missingCommit(version)
	}
	commit, err := t.readJSON(ctx, file)
	if err != nil {
		return time.Time{}, err
	}
	info := infoOf(commit)
	if millis, kept := info.millis(inCommitTimestamp); kept {
		return time.UnixMilli(millis).UTC(), nil
	}
	// Some stores tell only whole seconds, or no time at all. The writer's own clock then fills in.
	millis, stated := info.millis("timestamp")
	if stated && (file.Modified.IsZero() || file.Modified.Equal(time.UnixMilli(millis).Truncate(time.Second))) {
		return time.UnixMilli(millis).UTC(), nil
	}
	return file.Modified.Truncate(time.Millisecond).UTC(), nil
}

// versionAt returns the version that was the latest at a time, or -1 if the log starts later.
func (t *table) versionAt(ctx context.Context, l *listing, at time.Time) (_ int64, failure error) {
	versions := l.versions()
	later := sort.Search(len(versions), func(i int) bool {
		made, err := t.commitTime(ctx, l, versions[i])
		if err != nil {
			failure = err
		}
		return made.After(at)
	})
	if later == 0 || failure != nil {
		return -1, failure
	}
	return versions[later-1], nil
}

func (t *table) requireVersionAt(ctx context.Context, l *listing, at time.Time) (int64, error) {
	version, err := t.versionAt(ctx, l, at)
	if version >= 0 || err != nil {
		return version, err
	}
	first, err := t.commitTime(ctx, l, l.oldest())
	if err != nil {
		return 0, err
	}
	const layout = "2006-01-02 15:04:05.999Z07"
	return 0, t.wrap(fmt.Errorf("there is no version at %s; the oldest is of %s", at.Format(layout), first.Format(layout)))
}

func (t *table) History(ctx context.Context) ([]lake.Version, error) {
	l, err := t.list(ctx)
	if err != nil {
		return nil, err
	}
	versions := l.versions()
	slices.Reverse(versions)
	history := make([]lake.Version, len(versions))
	err = place.EachOf(ctx, len(versions), func(i int) error {
		commit, err := t.readJSON(ctx, l.commits[versions[i]])
		if err != nil {
			return err
		}
		info := infoOf(commit)
		history[i] = lake.Version{Version: versions[i], Summary: info.summary()}
		history[i].Operation, _ = info["operation"].(string)
		history[i].Time, err = t.commitTime(ctx, l, versions[i])
		return err
	})
	return history, err
}
