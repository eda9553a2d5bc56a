package core

import (
	"context"
	"strings"
	"time"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/operators"
)

// Settings are what a client has chosen for all of its session's queries. Each protocol has its own commands to change
// them. A zero field leaves the server's default.
type Settings struct {
	TimeZone   string
	SearchPath []string
	// Timeout is the longest that a statement may take. See [Session.WithTimeout].
	Timeout time.Duration
	// ErrorWithin is a bound for every query, as [operators.ParseErrorSetting] has accepted it.
	ErrorWithin string
}

func (s Settings) options() []wayang.Option {
	var options []wayang.Option
	if s.TimeZone != "" {
		options = append(options, wayang.WithTimeZone(s.TimeZone))
	}
	if s.SearchPath != nil {
		options = append(options, wayang.WithSearchPath(s.SearchPath...))
	}
	if s.ErrorWithin != "" {
		bound, _ := operators.ParseErrorSetting(s.ErrorWithin) // one that is not valid gives no bound
		options = append(options, wayang.WithErrorBound(bound.Error, bound.Confidence))
	}
	return options
}

// Settings returns the session's settings.
func (s *Session) Settings() Settings {
	if settings := s.settings.Load(); settings != nil {
		return *settings
	}
	return Settings{}
}

// Configure replaces the session's settings, for the queries that start afterwards.
func (s *Session) Configure(settings Settings) { s.settings.Store(&settings) }

// WithTimeout returns the context of one statement, which ends at the session's time-out. As in PostgreSQL, the time
// between two fetches from a cursor does not count.
func (s *Session) WithTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	timeout := s.Settings().Timeout
	if timeout == 0 {
		return ctx, func() {}
	}
	cause := Errorf(StateTimeout, "the query took longer than the session's statement timeout of %s", timeout)
	return context.WithTimeoutCause(ctx, timeout, cause)
}

// TimeZone returns the zone of a session that has chosen none.
func (s *Server) TimeZone() string { return s.wayang.TimeZone() }

// contextFor returns the context in which a query of the session has its meaning.
func (s *Session) contextFor(q Query) *wayang.Context {
	options := append(s.Settings().options(), wayang.WithSession(wayang.Session{User: s.user}))
	return s.granted().With(append(options, q.Options...)...)
}

// CheckIsolation refuses an isolation level that the server cannot give. Each query reads one snapshot of each source,
// and the queries of a transaction share none. The level is spelled as in SQL, in any letter case.
func CheckIsolation(level string) error {
	switch level := strings.ToUpper(level); level {
	case "READ COMMITTED", "READ UNCOMMITTED":
		return nil
	case "REPEATABLE READ", "SERIALIZABLE":
		return Errorf(StateUnsupported, "the isolation level %s is not supported, because each query of a transaction "+
			"reads the tables as they are when it starts; use READ COMMITTED", level)
	default:
		return Errorf(StateBadSetting, "unknown isolation level %q", level)
	}
}
