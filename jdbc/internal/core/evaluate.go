package core

import (
	"context"
	"time"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/platforms/vector"
)

// Evaluate answers a parsed query without a job, a turn or a spool, if [wayang.Context.Evaluate] can. Otherwise it
// returns no rows, and the caller uses [Session.Query].
func (s *Session) Evaluate(ctx context.Context, q Query, parsed *sql.Statement) ([]wayang.Field, *vector.Batch) {
	started := time.Now()
	fields, row, ok := s.contextFor(q).Evaluate(ctx, parsed, q.Params)
	if !ok || s.ctx.Err() != nil || s.server.accepting.Err() != nil {
		return nil, nil
	}
	rows := NewBatch(fields)
	rows.AppendRow(row)
	s.server.counters.rows.Add(1)
	s.record(q, started, 1, nil)
	return fields, rows
}
