package sqlgen

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/samber/lo"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

// Connections returns how many connections a job can use: one for each stage, except that all writes share one.
// They share its transaction too, so that they cannot wait for each other's locks.
func Connections(job platforms.Job) int {
	writes := lo.CountBy(job.Stages, IsWrite)
	return max(len(job.Stages)-writes+min(writes, 1), 1)
}

// IsWrite reports whether a stage changes a table.
func IsWrite(stage *platforms.Stage) bool {
	_, ok := stage.Root.(*operators.Write)
	return ok
}

// session runs stages on the connections of a snapshot.
type session struct {
	*snapshot
	readers, writers    chan *link // the free links; the same channel if there is only one link
	concurrency, stages int
	transaction         transaction
	memory              *platforms.Budget
	spillDir            string

	outlives bool         // the snapshot is kept for a later session
	awaited  atomic.Int64 // the stages that need the snapshot and have no link yet
	usable   atomic.Int64 // the links in readers, or in use by its stages, that have not lost the snapshot
}

// NewSession returns a session that runs a job on one connection or more, and releases them when it is closed. Each
// statement reads its own state of the tables; [NewSnapshot] gives them all one.
func NewSession(g Generator, job platforms.Job, conns []Conn) platforms.Session {
	shared := newSnapshot(g, job, conns)
	return soleSession{shared.newSession(job, shared.links), shared}
}

func (s *snapshot) newSession(job platforms.Job, links []*link) *session {
	all := &session{snapshot: s, concurrency: len(links), stages: len(job.Stages), memory: job.Memory.Share()}
	all.spillDir = job.SpillDir
	all.transaction = transaction{link: links[0], expected: lo.CountBy(job.Stages, IsWrite)}
	all.readers = make(chan *link, len(links))
	all.writers = all.readers
	if len(links) > 1 && slices.ContainsFunc(job.Stages, IsWrite) {
		all.writers = make(chan *link, 1)
	}
	all.writers <- links[0]
	for _, l := range links[1:] {
		all.readers <- l
	}
	all.usable.Store(int64(len(all.readers)))
	all.awaited.Store(int64(lo.CountBy(job.Stages, s.isNeededBy)))
	return all
}

func (s *session) Concurrency() int { return s.concurrency }

func (s *session) Run(
	ctx context.Context, stage *platforms.Stage, inputs []platforms.Reader, emit platforms.Emit,
) (platforms.Pending, error) {
	free := s.readers
	if IsWrite(stage) {
		free = s.writers
	}
	var l *link
	select {
	case l = <-free:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if s.isNeededBy(stage) {
		s.awaited.Add(-1)
	}
	if l.lost != nil {
		free <- l
		return nil, l.lost
	}
	failed := true // unless run returns: emit may panic
	defer func() { s.giveBack(ctx, l, free, IsWrite(stage), failed) }()
	pending, err := s.run(ctx, l, stage, inputs, emit)
	failed = err != nil
	return pending, err
}

// giveBack frees a link after a stage, and ends the snapshot's transactions as soon as no stage needs them.
func (s *session) giveBack(ctx context.Context, l *link, free chan *link, isWrite, failed bool) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanUpTime)
	defer cancel()
	isNeeded := s.outlives || s.awaited.Load() > 0
	if isNeeded || failed {
		l.endStage(ctx, isWrite && !failed)
	}
	// A link that has lost the snapshot is left out, unless it is the last: a stage then gets it, and fails.
	if l.lost == nil || free != s.readers || s.usable.Add(-1) <= 0 {
		free <- l
	}
	if !isNeeded {
		endIdleReads(ctx, s.readers)
		endIdleReads(ctx, s.writers)
	}
}

func endIdleReads(ctx context.Context, free chan *link) {
	for range len(free) {
		select {
		case l := <-free:
			l.endReads(ctx)
			free <- l
		default:
		}
	}
}

func (s *session) run(
	ctx context.Context, l *link, stage *platforms.Stage, inputs []platforms.Reader, emit platforms.Emit,
) (_ platforms.Pending, err error) {
	if splitter, ok := l.Conn.(Splitter); ok {
		split, err := splitter.Split(ctx, stage, emit)
		if split || err != nil {
			return nil, err
		}
	}
	if pending, err := s.fillNewTable(ctx, l, stage, inputs, emit); pending != nil || err != nil {
		return pending, err
	}
	if stage, inputs, err = s.withKeysListed(ctx, stage, inputs); err != nil {
		return nil, err
	}
	loaded := make([]held, len(inputs))
	for i, input := range stage.Inputs {
		if loaded[i], err = s.load(ctx, l, input.Cols, input.Ordered, inputs[i]); err != nil {
			return nil, err
		}
	}
	if stage, loaded, err = s.keepShared(ctx, l, stage, loaded); err != nil {
		return nil, err
	}
	if err := s.copyForEachUse(ctx, l, stage, loaded); err != nil {
		return nil, err
	}
	statement, err := s.generator.statement(stage, loaded)
	if err != nil {
		return nil, err
	}
	write, ok := stage.Root.(*operators.Write)
	if !ok {
		return nil, l.Query(ctx, statement, stage.Root.Columns(), emit)
	}
	pending := &pendingWrite{session: s, target: write.Target}
	if input, ok := write.Input.(*operators.Placeholder); ok {
		pending.rows, pending.source = loaded[0], input
		pending.setColumns(write.Cols)
	} else if err := s.stageRows(ctx, l, stage, statement, pending); err != nil {
		return nil, err
	}
	if err := s.count(ctx, l, pending, emit); err != nil {
		return nil, err
	}
	if err := pending.recordRead(ctx, l); err != nil {
		return nil, writeError(write.Target, err)
	}
	s.transaction.writes = append(s.transaction.writes, pending)
	return pending, nil
}

// stageRows computes the rows of a write, and holds them until it is prepared.
func (s *session) stageRows(
	ctx context.Context, l *link, stage *platforms.Stage, query Statement, pending *pendingWrite,
) (err error) {
	write := stage.Root.(*operators.Write)
	if reason := l.whyRowsLeave(); reason != "" && stage.Resident {
		return fmt.Errorf("cannot write %s: its rows are resident, and %s %s", write.Target, s.generator.Platform, reason)
	}
	pending.source = &operators.Placeholder{}
	for _, c := range write.Cols {
		pending.source.Cols = append(pending.source.Cols, operators.NewColumn(c.Name, c.Type))
	}
	pending.setColumns(pending.source.Cols)
	pending.rows, err = s.keep(ctx, l, query, write.Cols)
	return err
}

// count reports how many rows wait to be written.
func (s *session) count(ctx context.Context, l *link, pending *pendingWrite, emit platforms.Emit) error {
	root := &operators.Aggregate{Input: pending.source, Calls: []operators.AggregateCall{operators.CountRows()}}
	stage := &platforms.Stage{Root: root, Inputs: []*operators.Placeholder{pending.source}}
	statement, err := s.generator.statement(stage, []held{pending.rows})
	if err != nil {
		return err
	}
	return l.Query(ctx, statement, root.Columns(), func(batch *vector.Batch) error {
		if batch.Len == 0 {
			return nil
		}
		return emit(&vector.Batch{Len: int(batch.Columns[0].Ints[0])})
	})
}

// load moves rows into the engine.
func (s *session) load(
	ctx context.Context, l *link, columns []operators.Column, ordered bool, rows platforms.Reader,
) (held, error) {
	view := View{Columns: columns, Ordered: ordered}
	stored, rows := view.Fields(), view.Filling(rows)
	if carrier, ok := l.carrier(); ok {
		carried, err := carrier.Carry(ctx, stored, rows, s.memory)
		return held{carried: carried}, err
	}
	table, err := s.createTemporary(ctx, l, stored)
	if err == nil {
		err = l.Load(ctx, table, stored, rows)
	}
	return held{table: table}, err
}

func (s *session) Close(ctx context.Context) error {
	s.transaction.rollBack(ctx)
	if !s.outlives {
		s.endReads(ctx)
	}
	s.memory.ReleaseAll()
	return nil
}
