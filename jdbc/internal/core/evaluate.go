package core

import (
	"context"
	"log/slog"
	"time"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/internal/base/redact"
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
	s.server.counters.succeeded.Add(1)
	s.server.counters.observe(time.Since(started))
	if s.log.Enabled(ctx, slog.LevelDebug) { // pools send such queries all the time
		s.log.Debug("query succeeded", "rows", 1, "elapsed", time.Since(started), "sql", redact.Text(q.SQL))
	}
	return fields, rows
}
