package files

import (
	"errors"
	"sync/atomic"
	"time"

	"github.com/wayang/wayang/internal/storage/folder"
	"github.com/wayang/wayang/internal/storage/lake"
	"github.com/wayang/wayang/internal/storage/place"
	"github.com/wayang/wayang/internal/storage/table"
	"github.com/wayang/wayang/platforms"
)

// A job starts again at most so often because its files have changed. A quick job may do so more often, since that
// costs little and a busy writer may overtake it many times.
const (
	maxRestarts      = 3
	maxQuickRestarts = 100
	quickJob         = time.Minute
)

// attempt is the moment at which a job reads its files, until it has to start again.
type attempt struct {
	versions place.Versions
	folders  *folder.Format
	lakes    lake.Session
	used     atomic.Bool // the job has a table of this moment
	restarts int
	jobStart time.Time
}

func newAttempt(restarts int, jobStart time.Time) *attempt {
	a := &attempt{restarts: restarts, jobStart: jobStart}
	a.folders = folder.New(&a.versions)
	return a
}

func (s *System) current() *attempt {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.attempt == nil {
		s.attempt = newAttempt(0, time.Now())
	}
	return s.attempt
}

// format returns the table format of plain files. It refuses the folders of the others.
func (a *attempt) format() table.Format { return a.folders }

// Restart reports whether a job that failed with an error should start again, because a file changed under it. If
// so, the system forgets what it has seen, and tables that it returned earlier can no longer be read.
func (s *System) Restart(err error) bool {
	if !errors.Is(err, platforms.ErrFileChanged) {
		return false
	}
	last := s.current()
	quick := time.Since(last.jobStart) < quickJob
	if last.restarts >= maxQuickRestarts || last.restarts >= maxRestarts && !quick {
		return false
	}
	last.versions.Release()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.attempt = newAttempt(last.restarts+1, last.jobStart)
	return true
}
