// Package jdbc serves a [wayang.Context]'s tables to SQL clients, read-only, over Apache Wayang's JDBC protocol.
//
//	server, err := jdbc.NewServer(wc, jdbc.Config{})
//	listener, err := net.Listen("tcp", "127.0.0.1:9999")
//	go server.Serve(listener)
//	defer server.Shutdown(ctx)
//
// Package sqldriver is its client for Go.
package jdbc

import (
	"context"
	"net"
	"net/http"
	"os"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/jdbc/internal/account"
	"github.com/wayang/wayang/jdbc/internal/core"
	"github.com/wayang/wayang/jdbc/internal/listener"
	"github.com/wayang/wayang/jdbc/internal/mysql"
	"github.com/wayang/wayang/jdbc/internal/postgres"
)

// Server answers queries. All of its listeners share its accounts and limits.
type Server struct{ core *core.Server }

// NewServer returns a server of a context's tables. The caller closes the context, after [Server.Shutdown].
// No query can name a path, even if the context has [wayang.WithPaths].
func NewServer(wc *wayang.Context, config Config) (*Server, error) {
	server, err := core.New(wc, core.Config(config))
	if err != nil {
		return nil, err
	}
	return &Server{server}, nil
}

// Serve answers a listener's clients, and returns nil when a shutdown starts. It closes the listener. Beyond
// loopback, the server needs Accounts or AllowAnonymous, and with Accounts it needs TLS or AllowPlain.
func (s *Server) Serve(l net.Listener) error {
	return s.core.Serve(l, "jdbc", listener.Handler(s.core))
}

// ServeMySQL is [Server.Serve] for clients of MySQL's protocol.
func (s *Server) ServeMySQL(l net.Listener) error {
	return s.core.Serve(l, "mysql", mysql.Handler(s.core))
}

// ServePostgres is [Server.Serve] for clients of PostgreSQL's protocol. Their one database is named wayang.
func (s *Server) ServePostgres(l net.Listener) error {
	return s.core.Serve(l, "postgres", postgres.Handler(s.core))
}

// Shutdown refuses new connections and queries, and lets open results be read until ctx ends. It then cancels what is
// left, and returns once every job has cleaned up, with ctx's error if any had to be cancelled.
func (s *Server) Shutdown(ctx context.Context) error { return s.core.Shutdown(ctx) }

// Metrics returns a handler that gives the server's figures in Prometheus's text format.
func (s *Server) Metrics() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
		_, _ = w.Write(s.core.Metrics()) // a scraper that has left needs no answer
	})
}

// HashPassword returns a value for the Accounts of a [Config].
func HashPassword(password string) (string, error) { return account.Hash(password, false) }

// AccountLine returns a user's line for a file of accounts. With mysqlNative set, the user can also log in with
// mysql_native_password, whose hash has no salt and is far quicker to guess a password from.
func AccountLine(user, password string, mysqlNative bool) (string, error) {
	return account.Line(user, password, mysqlNative)
}

// WriteAccount adds a user to a file of accounts, or changes the user's password there. If it has to make the file,
// only the file's owner can read it. For mysqlNative, see [AccountLine].
func WriteAccount(path, user, password string, mysqlNative bool) error {
	return account.Write(path, user, password, mysqlNative)
}

// RemoveAccount takes a user out of a file of accounts.
func RemoveAccount(path, user string) error { return account.Remove(path, user) }

// Grant lets a user read more, in a file of grants that it makes if need be. The names are as for [wayang.WithGrants].
func Grant(path, user string, names ...string) error { return account.Grant(path, user, names) }

// Revoke takes back names that [Grant] gave. If the user was not given one of them, it fails and changes nothing.
func Revoke(path, user string, names ...string) error { return account.Revoke(path, user, names) }

// ReadGrants reads a file of grants as the Grants of a [Config].
func ReadGrants(path string) (map[string][]string, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return account.ParseGrants(path, string(text))
}

// ReadAccounts reads a file of USER:HASH lines as the Accounts of a [Config].
func ReadAccounts(path string) (map[string]string, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return account.Parse(path, string(text))
}
