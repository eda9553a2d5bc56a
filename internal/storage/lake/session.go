package lake

import (
	"context"
	"errors"
	"io/fs"
	"sync"
)

// Session is the lake tables as one attempt of a job sees them: each at the version that was its latest when the job
// first asked. The zero value is ready, and safe for concurrent use.
type Session struct {
	mu     sync.Mutex
	tables map[string]*seen // by identity
}

// seen is a table with the job's snapshot of it.
type seen struct {
	Table
	mu       sync.Mutex
	snapshot *Snapshot
	missing  error // why there is no snapshot
}

// see returns the session's one Table for all spellings of t.
func (s *Session) see(t Table) *seen {
	identity := t.Format() + " " + t.Identity()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.tables == nil {
		s.tables = map[string]*seen{}
	}
	if s.tables[identity] == nil {
		s.tables[identity] = &seen{Table: t}
	}
	return s.tables[identity]
}

// current returns the job's snapshot. A table that was missing stays so.
func (t *seen) current(ctx context.Context) (*Snapshot, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.snapshot != nil || t.missing != nil {
		return t.snapshot, t.missing
	}
	snapshot, err := t.Snapshot(ctx, AsOf{})
	if errors.Is(err, fs.ErrNotExist) {
		t.missing = err
	}
	t.snapshot = snapshot
	return snapshot, err
}

// orNone takes a missing table for a nil snapshot.
func orNone(s *Snapshot, err error) (*Snapshot, error) {
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return s, err
}
