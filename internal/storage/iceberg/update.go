package iceberg

import (
	"context"
	"errors"
	"time"

	"github.com/wayang/wayang/internal/storage/lake"
)

// errRefused is wrapped by the error of a catalog that has certainly not applied an update.
var errRefused = errors.New("the commit was refused")

// inquiryTime is given to finding out whether a commit was made, even if its job was cancelled.
const inquiryTime = time.Minute

// update is a change to a table's metadata. It adds a snapshot, or expires some.
type update struct {
	snapshot     *snapshot // the new head of the main branch
	schema       *schema   // the current one afterwards, which may be new
	lastColumnID int
	properties   map[string]string // to set

	expired []int64
}

// mainAfter returns the main branch with the update's snapshot as its head.
func (u *update) mainAfter(base *version) ref {
	main := base.Refs[mainBranch] // it keeps its settings
	main.SnapshotID, main.Type = u.snapshot.ID, branchRef
	return main
}

// isIn reports whether a version shows that the update was applied.
func (u *update) isIn(v *version) bool {
	if u.snapshot != nil {
		return v.snapshotsByID[u.snapshot.ID] != nil
	}
	for _, id := range u.expired {
		if v.snapshotsByID[id] != nil {
			return false
		}
	}
	return true
}

// apply commits an update. A failure may be reported for an update that was applied, as when an answer is lost and the
// request is repeated. So it looks at the table before it says [lake.ErrStale], after which rows are committed again.
func (t *table) apply(ctx context.Context, base *version, u *update) error {
	failure := t.catalog.swap(ctx, base, u)
	if failure == nil {
		return nil
	}
	lasting, cancel := context.WithTimeout(context.WithoutCancel(ctx), inquiryTime)
	defer cancel()
	latest, err := t.catalog.load(lasting)
	refused := errors.Is(failure, errRefused)
	switch {
	case err != nil:
	case u.isIn(latest):
		return nil
	case errors.Is(failure, lake.ErrStale),
		refused && latest.LastUpdatedMS != base.LastUpdatedMS,
		latest.CurrentSnapshotID != base.CurrentSnapshotID: // a request that is still under way can only fail
		return t.wrap(lake.ErrStale)
	}
	if refused {
		return failure
	}
	// The cause is not wrapped, since it may be one for which a job is run again.
	return t.wrap(errors.New("the commit may or may not have been made, so check the table's history: " + failure.Error()))
}
