package sqlgen

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// snapshot is a job's connections to an engine. If the job reads in more than one statement, each connection is in a
// transaction, and all of those see the same state. The set is fixed when the job starts: most engines cannot show a
// new connection an old state, and a job that waited for more connections while it held some could deadlock.
type snapshot struct {
	generator Generator
	links     []*link
	tables    []*operators.Table // all that the job reads on the platform
	continues bool               // the job holds rows that an earlier session read
}

// NewSnapshot returns a snapshot on one connection or more, which it releases when it is closed. Each connection must
// be an [Isolator].
func NewSnapshot(g Generator, job platforms.Job, conns []Conn) platforms.Snapshot {
	return newSnapshot(g, job, conns)
}

func newSnapshot(g Generator, job platforms.Job, conns []Conn) *snapshot {
	s := &snapshot{generator: g}
	for _, conn := range conns {
		s.links = append(s.links, &link{Conn: conn})
	}
	for _, stage := range job.Stages {
		for _, table := range s.tablesOf(stage.Root) {
			if !slices.ContainsFunc(s.tables, func(known *operators.Table) bool { return sameTable(known, table) }) {
				s.tables = append(s.tables, table)
			}
		}
	}
	return s
}

// Connect is [NewSnapshot] for an engine in this process, on as many new connections as the job can use, up to most.
func Connect(
	ctx context.Context, g Generator, job platforms.Job, most int, connect func() (Conn, error),
) (platforms.Snapshot, error) {
	var conns []Conn
	for range min(Connections(job), most) {
		conn, err := connect()
		if err != nil {
			for _, c := range conns {
				c.Release(ctx, true)
			}
			return nil, err
		}
		conns = append(conns, conn)
	}
	return NewSnapshot(g, job, conns), nil
}

// Begin is [platforms.Platform.Begin] for a [platforms.Snapshotter]: it returns a session with a snapshot of its own.
func Begin(ctx context.Context, platform platforms.Snapshotter, job platforms.Job) (platforms.Session, error) {
	shared, err := platform.Snapshot(ctx, job)
	if err != nil {
		return nil, err
	}
	job.Sequel = platforms.NoSequel
	session, err := shared.Begin(ctx, job)
	if err != nil {
		return nil, errors.Join(err, shared.Close(context.WithoutCancel(ctx)))
	}
	return soleSession{session, shared}, nil
}

// soleSession is the only session of a snapshot.
type soleSession struct {
	platforms.Session
	snapshot platforms.Snapshot
}

func (s soleSession) Close(ctx context.Context) error {
	return errors.Join(s.Session.Close(ctx), s.snapshot.Close(ctx))
}

func sameTable(a, b *operators.Table) bool { return a.Schema == b.Schema && a.Name == b.Name }

// tablesOf returns the platform's tables that a graph reads. The body of a loop reads tables only through its inputs.
func (s *snapshot) tablesOf(root operators.Node) (tables []*operators.Table) {
	for _, n := range operators.PostOrder(root) {
		if scan, ok := n.(*operators.Scan); ok && scan.Table.Platform == s.generator.Platform {
			tables = append(tables, scan.Table)
		}
	}
	return tables
}

// isNeededBy reports whether a stage reads tables, or notes the state of the rows that it will overwrite.
func (s *snapshot) isNeededBy(stage *platforms.Stage) bool {
	return len(s.tables) > 0 && (overwrites(stage) || len(s.tablesOf(stage.Root)) > 0)
}

func overwrites(stage *platforms.Stage) bool {
	write, ok := stage.Root.(*operators.Write)
	return ok && (write.Target.Mode == operators.Replace || write.Target.Mode == operators.Upsert)
}

// readsOnce reports whether the stages read tables in at most one statement, which needs no transaction.
func (s *snapshot) readsOnce(ctx context.Context, stages []*platforms.Stage) bool {
	readers := 0
	for _, stage := range stages {
		if !s.isNeededBy(stage) {
			continue
		}
		readers++
		if readers > 1 || s.mayOverwriteRead(ctx, stage) || s.generator.unfoldsTooFar(stage.Root) {
			return false
		}
	}
	return true
}

// mayOverwriteRead reports whether a stage may overwrite rows that the job reads. Only a [Stager], on which a snapshot
// makes the rows of a write travel, is worth asking.
func (s *snapshot) mayOverwriteRead(ctx context.Context, stage *platforms.Stage) bool {
	l := s.links[0]
	if !overwrites(stage) || !l.isStager() {
		return overwrites(stage)
	}
	table, err := l.Target(ctx, stage.Root.(*operators.Write).Target)
	if table == nil || err != nil {
		return err != nil
	}
	overlaps, err := l.Conn.(Isolator).Overlaps(ctx, table, s.tables)
	return overlaps || err != nil
}

// Begin implements [platforms.Snapshot].
func (s *snapshot) Begin(ctx context.Context, job platforms.Job) (platforms.Session, error) {
	outlives, err := s.outlivesSession(ctx, job.Sequel)
	if err != nil {
		return nil, err
	}
	for _, l := range s.links {
		l.lost = nil // such a link is no longer reading, and the engine has made it fit for a new snapshot
	}
	links := s.reading()
	switch {
	case len(links) > 0:
	case s.continues:
		return nil, fmt.Errorf("the job's snapshot of %s was lost; run the job again", s.generator.Platform)
	case outlives || !s.readsOnce(ctx, job.Stages):
		links, err = s.beginReads(ctx)
	default:
		links = s.links
	}
	if err != nil {
		return nil, err
	}
	s.continues = outlives && job.Sequel == platforms.Continues
	session := s.newSession(job, links)
	session.outlives = outlives
	return session, nil
}

// outlivesSession reports whether the snapshot is to be kept after a session. A restart discards all that was read,
// so it is not worth holding up other programs for.
func (s *snapshot) outlivesSession(ctx context.Context, sequel platforms.Sequel) (bool, error) {
	isolator, ok := s.links[0].Conn.(Isolator)
	switch {
	case !ok:
		return false, fmt.Errorf("the connections to %s cannot share a snapshot", s.generator.Platform)
	case len(s.tables) == 0 || sequel == platforms.NoSequel:
		return false, nil
	default:
		return sequel == platforms.Continues || !isolator.ReadsBlockWriters(ctx), nil
	}
}

// reading returns the links that are in the snapshot's transactions.
func (s *snapshot) reading() []*link {
	return slices.DeleteFunc(slices.Clone(s.links), func(l *link) bool { return !l.reading })
}

// beginReads fixes the state that the job reads, and returns the links that see it.
func (s *snapshot) beginReads(ctx context.Context) ([]*link, error) {
	first := s.links[0]
	var others []Conn
	for _, l := range s.links[1:] {
		others = append(others, l.Conn)
	}
	joined, err := first.Conn.(Isolator).BeginReads(ctx, s.tables, others)
	for _, l := range s.links {
		l.dirty = l.dirty || err != nil
		l.reading = err == nil && (l == first || slices.Contains(joined, l.Conn))
	}
	return s.reading(), err
}

// endReads ends every transaction that reads. No stage may be running.
func (s *snapshot) endReads(ctx context.Context) {
	for _, l := range s.links {
		l.endReads(ctx)
	}
}

// Close implements [platforms.Snapshot]. It reports no error: a connection that could not be cleaned is given up, and
// its temporary data goes with it.
func (s *snapshot) Close(ctx context.Context) error {
	s.endReads(ctx)
	for _, l := range s.links {
		l.dropTables(ctx)
		l.Release(ctx, !l.dirty)
	}
	s.links = nil
	return nil
}
