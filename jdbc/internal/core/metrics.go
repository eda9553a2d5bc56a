package core

import (
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"runtime/metrics"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/wayang/wayang/internal/base/redact"
)

var durationBounds = [...]time.Duration{
	5 * time.Millisecond, 25 * time.Millisecond, 100 * time.Millisecond, 500 * time.Millisecond,
	2500 * time.Millisecond, 10 * time.Second, time.Minute, 10 * time.Minute,
}

type counters struct {
	sessions, refused, failedLogins atomic.Int64
	running, waiting, jobs, rows    atomic.Int64
	succeeded, failed, cancelled    atomic.Int64
	within                          [len(durationBounds)]atomic.Int64
	elapsed                         atomic.Int64
}

// record counts and logs a query that has ended. Its text is logged only when debugging, and its parameters never.
func (s *Session) record(q Query, started time.Time, rows int64, err error) {
	counters, elapsed := &s.server.counters, time.Since(started)
	attributes := []any{"rows", rows, "elapsed", elapsed}
	if s.log.Enabled(s.ctx, slog.LevelDebug) {
		attributes = append(attributes, "sql", redact.Text(q.SQL))
	}
	switch {
	case err == nil:
		counters.succeeded.Add(1)
		s.log.Info("query succeeded", attributes...)
	case errors.Is(err, errClosed), errors.Is(err, ErrDisconnected), stateOf(err) == StateCancelled:
		counters.cancelled.Add(1)
		s.log.Info("query cancelled", append(attributes, "cause", err.Error())...)
	default:
		counters.failed.Add(1)
		s.log.Warn("query failed", append(attributes, "sqlstate", stateOf(err), "error", redact.Text(err.Error()))...)
	}
	counters.observe(elapsed)
}

// observe adds a query's time to the histogram.
func (c *counters) observe(elapsed time.Duration) {
	c.elapsed.Add(int64(elapsed))
	for i, bound := range durationBounds {
		if elapsed <= bound {
			c.within[i].Add(1)
		}
	}
}

// Metrics returns the server's figures in Prometheus's text format.
func (s *Server) Metrics() []byte {
	var out []byte
	declare := func(name, kind, help string) {
		out = fmt.Appendf(out, "# HELP %s %s\n# TYPE %[1]s %[3]s\n", name, help, kind)
	}
	sample := func(name string, value any) { out = fmt.Appendf(out, "%s %v\n", name, value) }
	single := func(name, kind, help string, value any) {
		declare(name, kind, help)
		sample(name, value)
	}
	cached, hits, misses := s.wayang.MetadataCacheUse()
	single("wayang_cache_bytes", "gauge", "Bytes of footers, schemas, statistics and plans that are kept.", cached)
	single("wayang_cache_hits_total", "counter", "Those that were found kept.", hits)
	single("wayang_cache_misses_total", "counter", "Those that had to be worked out.", misses)
	c := &s.counters
	s.mu.Lock()
	single("wayang_sockets", "gauge", "Open sockets.", s.sockets.used)
	single("wayang_connections", "gauge", "Open connections.", s.sessions.used)
	single("wayang_cursors", "gauge", "Results that are open or being cleaned up.", s.cursors.used)
	s.mu.Unlock()
	single("wayang_queries_running", "gauge", "Queries that work on their first rows.", c.running.Load())
	single("wayang_queries_waiting", "gauge", "Queries that wait for a turn, memory or a connection.", c.waiting.Load())
	single("wayang_jobs", "gauge", "Queries whose jobs have not ended.", c.jobs.Load())
	single("wayang_spool_memory_bytes", "gauge", "Bytes of unread rows in memory.",
		s.space.spools.share.Used()+s.space.pages.share.Used())
	single("wayang_spool_disk_bytes", "gauge", "Bytes of unread rows on disk.", s.space.diskUsed.Load())
	single("wayang_connections_total", "counter", "Connections opened.", c.sessions.Load())
	single("wayang_failed_logins_total", "counter", "Logins refused for a wrong user or password.",
		c.failedLogins.Load())
	single("wayang_refusals_total", "counter", "Connections and queries refused at a limit.", c.refused.Load())
	single("wayang_rows_total", "counter", "Rows sent to clients.", c.rows.Load())

	var within [len(durationBounds)]int64 // read before the totals, which must not be lower
	for i := range within {
		within[i] = c.within[i].Load()
	}
	succeeded, failed, cancelled := c.succeeded.Load(), c.failed.Load(), c.cancelled.Load()
	declare("wayang_queries_total", "counter", "Queries that have ended.")
	sample(`wayang_queries_total{outcome="succeeded"}`, succeeded)
	sample(`wayang_queries_total{outcome="failed"}`, failed)
	sample(`wayang_queries_total{outcome="cancelled"}`, cancelled)
	declare("wayang_query_seconds", "histogram", "Time from a query's arrival to the end of its job.")
	for i, bound := range durationBounds {
		sample(`wayang_query_seconds_bucket{le="`+strconv.FormatFloat(bound.Seconds(), 'f', -1, 64)+`"}`, within[i])
	}
	sample(`wayang_query_seconds_bucket{le="+Inf"}`, succeeded+failed+cancelled)
	sample("wayang_query_seconds_sum", time.Duration(c.elapsed.Load()).Seconds())
	sample("wayang_query_seconds_count", succeeded+failed+cancelled)

	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(heap)
	single("go_memstats_heap_alloc_bytes", "gauge", "Bytes of objects on the heap.", heap[0].Value.Uint64())
	single("go_goroutines", "gauge", "Goroutines that exist.", runtime.NumGoroutine())
	return out
}
