package jdbc

import (
	"crypto/tls"
	"log/slog"
	"time"
)

// Config is a server's settings. A zero field takes its default, so the zero value serves loopback alone, with no
// password.
type Config struct {
	// Accounts holds each user's password hash. With none, anyone who can connect is let in.
	Accounts map[string]string
	// AccountsFile, in place of Accounts, names a file of accounts. The server follows its changes.
	AccountsFile string
	// Grants holds what each user may read, as [wayang.WithGrants] takes it. The user "*" is every account. If it is
	// nil, every account reads everything.
	Grants map[string][]string
	// GrantsFile, in place of Grants, names a file of grants. The server follows its changes.
	GrantsFile string
	// AllowAnonymous lets a server without accounts listen beyond loopback.
	AllowAnonymous bool
	// TLS, if set, is required of clients. A server with accounts needs it to listen beyond loopback.
	TLS *tls.Config
	// CertFile and KeyFile name a certificate chain and its key, as PEM files. They imply TLS, and replace its
	// certificates. The server follows their changes.
	CertFile, KeyFile string
	// AllowPlain takes clients without TLS at any address. Their passwords cross the network in the clear.
	AllowPlain bool
	// Logger gets a record of each connection, query and refusal. By default there is none.
	Logger *slog.Logger

	// MaxConnections is the most sockets, and the most sessions: 1,024.
	MaxConnections int
	// MaxCursors is the most results that are open at once: 1,024.
	MaxCursors int
	// MaxQueries is the most queries that work on their first rows at once: 16. Others wait their turn, except that
	// as many again may run if the optimizer expects them to be quick.
	MaxQueries int
	// MaxSpool is the most bytes of unread rows that are kept on disk. By default it is half of the space that is free
	// in the folder for spilling when the server starts.
	MaxSpool int64

	// QueryTimeout is the longest that a query's job may last. By default there is no limit.
	QueryTimeout time.Duration
	// CursorTimeout ends a result that is not read for this long: 10 minutes.
	CursorTimeout time.Duration
	// IdleTimeout ends a connection that asks nothing, or takes no reply, for this long: an hour.
	IdleTimeout time.Duration
}
