package folder

import (
	"context"
	"maps"

	"github.com/wayang/wayang/internal/storage/place"
	"github.com/wayang/wayang/platforms"
)

// State returns the entries that were stored with a folder's commits, at the moment at which the job reads it.
func (f *Format) State(ctx context.Context, p place.Place) (map[string]string, error) {
	r, _, err := readRecord(ctx, p, p.Path)
	if err != nil {
		return nil, err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	return r.State, f.seen.rememberCommit(p, p.Path, r.Commit)
}

// checkState fails if another writer has changed an entry that the commit changes. The commit holds the lock.
func (c *commit) checkState() error {
	stored := c.lock.current().State
	for _, change := range c.change.State {
		if stored[change.Key] != change.Old {
			return c.Wrap(c.Path, platforms.ErrStateChanged)
		}
	}
	return nil
}

// changedState returns a copy of the state as it is after the commit.
func (c *commit) changedState(before map[string]string) map[string]string {
	after := map[string]string{}
	maps.Copy(after, before)
	for _, change := range c.change.State {
		after[change.Key] = change.New
		if change.New == "" {
			delete(after, change.Key)
		}
	}
	return after
}
