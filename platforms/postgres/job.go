package postgres

import (
	"context"
	"slices"
	"sync"

	"github.com/samber/lo"

	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/sqlgen"
)

// jobSnapshot is a job's connections. Its sessions take more for large reads, if they are free at once.
type jobSnapshot struct {
	platform *platform
	job      platforms.Job
	reserved platforms.Reservation
	own      []*conn
	shared   platforms.Snapshot // on own; nil after an eviction
	helpers  helpers            // shared with own
}

// helpers is the extra connections of each of a session's stages.
type helpers map[*platforms.Stage][]sqlgen.Conn

// Snapshot implements [platforms.Snapshotter].
func (p *platform) Snapshot(ctx context.Context, job platforms.Job) (platforms.Snapshot, error) {
	reserved, err := p.forJobs.Reserve(ctx, min(sqlgen.Connections(job), p.connections))
	if err != nil {
		return nil, err
	}
	s := &jobSnapshot{platform: p, job: job, reserved: reserved, helpers: helpers{}}
	if err := s.open(ctx); err != nil {
		reserved.Release(reserved.Count())
		return nil, err
	}
	return s, nil
}

func (s *jobSnapshot) open(ctx context.Context) (err error) {
	if s.own, err = s.platform.dial(ctx, s.reserved.Count()); err != nil {
		return err
	}
	conns := make([]sqlgen.Conn, len(s.own))
	for i, c := range s.own {
		c.helpers, conns[i] = s.helpers, c
	}
	s.shared = sqlgen.NewSnapshot(s.platform.Generator, s.job, conns)
	return nil
}

// Begin implements [platforms.Snapshot].
func (s *jobSnapshot) Begin(ctx context.Context, job platforms.Job) (platforms.Session, error) {
	s.platform.yielded.remove(s)
	if s.shared == nil {
		if err := s.open(ctx); err != nil {
			return nil, err
		}
	}
	for _, c := range s.own {
		if err := c.reconnect(ctx); err != nil {
			return nil, err
		}
	}
	var helped []*platforms.Stage
	for _, stage := range job.Stages {
		wanted := min(s.platform.helpersWanted(stage), s.platform.connections-s.reserved.Count()-len(helped))
		helped = append(helped, slices.Repeat([]*platforms.Stage{stage}, wanted)...)
	}
	session, err := s.shared.Begin(ctx, job)
	if len(helped) == 0 || err != nil {
		return session, err
	}
	reserved, ok := s.platform.forJobs.TryReserve(ctx, len(helped))
	if !ok {
		return session, nil
	}
	extra := s.platform.dialSpare(ctx, len(helped))
	for i, c := range extra {
		s.helpers[helped[i]] = append(s.helpers[helped[i]], c)
	}
	return helpedSession{session, s.helpers, extra, reserved}, nil
}

// Yield implements [platforms.Yielder]. Behind a pooler, the job may hold every connection to the server.
func (s *jobSnapshot) Yield(context.Context) {
	if s.platform.pooler.Load() != nil {
		s.platform.yielded.add(s)
	}
}

// yielded is the snapshots of jobs that may be about to start again.
type yielded struct {
	mu        sync.Mutex
	snapshots []*jobSnapshot
}

func (y *yielded) add(s *jobSnapshot) {
	y.mu.Lock()
	defer y.mu.Unlock()
	y.snapshots = append(y.snapshots, s)
}

func (y *yielded) remove(s *jobSnapshot) {
	y.mu.Lock()
	defer y.mu.Unlock()
	y.snapshots = lo.Without(y.snapshots, s)
}

// evict takes their connections, for a catalog that finds none. Those jobs then start again at a newer state.
func (y *yielded) evict() {
	y.mu.Lock()
	defer y.mu.Unlock()
	ctx, cancel := forCleaningUp(context.Background())
	defer cancel()
	for _, s := range y.snapshots {
		if s.shared != nil {
			_ = s.shared.Close(ctx) // a connection that cannot be cleaned is given up
			s.shared = nil
		}
	}
}

// Close implements [platforms.Snapshot].
func (s *jobSnapshot) Close(ctx context.Context) error {
	s.platform.yielded.remove(s)
	defer s.reserved.Release(s.reserved.Count())
	if s.shared == nil {
		return nil
	}
	return s.shared.Close(ctx)
}

// helpedSession is a session that gives back its helpers too.
type helpedSession struct {
	platforms.Session
	helpers  helpers
	extra    []*conn
	reserved platforms.Reservation
}

func (s helpedSession) Close(ctx context.Context) error {
	releaseAll(ctx, s.extra)
	clear(s.helpers)
	s.reserved.Release(s.reserved.Count())
	return s.Session.Close(ctx)
}
