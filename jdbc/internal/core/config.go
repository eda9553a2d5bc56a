package core

import (
	"cmp"
	"crypto/tls"
	"errors"
	"log/slog"
	"time"
)

// Config has the fields of jdbc.Config, which documents them.
type Config struct {
	Accounts          map[string]string
	AccountsFile      string
	Grants            map[string][]string
	GrantsFile        string
	AllowAnonymous    bool
	TLS               *tls.Config
	CertFile, KeyFile string
	AllowPlain        bool
	Logger            *slog.Logger

	MaxConnections int
	MaxCursors     int
	MaxQueries     int
	MaxSpool       int64

	QueryTimeout  time.Duration
	CursorTimeout time.Duration
	IdleTimeout   time.Duration
}

// MaxSessionCursors is the most results that one session has open.
const MaxSessionCursors = 64

func (c Config) withDefaults() (Config, error) {
	if min(c.MaxConnections, c.MaxCursors, c.MaxQueries) < 0 || c.MaxSpool < 0 ||
		min(c.QueryTimeout, c.CursorTimeout, c.IdleTimeout) < 0 {
		return c, errors.New("a server's limits and time-outs cannot be negative")
	}
	c.Logger = cmp.Or(c.Logger, slog.New(slog.DiscardHandler))
	c.MaxConnections = cmp.Or(c.MaxConnections, 1024)
	c.MaxCursors = cmp.Or(c.MaxCursors, 1024)
	c.MaxQueries = cmp.Or(c.MaxQueries, 16)
	c.CursorTimeout = cmp.Or(c.CursorTimeout, 10*time.Minute)
	c.IdleTimeout = cmp.Or(c.IdleTimeout, time.Hour)
	return c, nil
}

// StallTimeout is the longest that a client may take to log in, or to send the rest of a message.
func (c Config) StallTimeout() time.Duration { return min(30*time.Second, c.IdleTimeout) }
