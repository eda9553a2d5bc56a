// Package core is what a server does whatever protocol its clients speak.
//
// A [Server] owns sockets, a socket's handler owns its [Session] values, and a session owns its [Cursor] values, each
// of which is one job and the spool of its unread rows. Ending any of them ends all that it owns. Every error that
// a session or cursor returns is an [*Error], which is safe to show to the client.
//
// A protocol is a [Handler]. It authenticates its client, opens a session, and passes each statement to the session as
// a [Query], with its dialect, search path and system tables. It never changes the statement's text.
//
// Three files keep one client from stalling another: scheduler.go admits jobs, attempt.go paces a job against its
// reader, and spool.go holds the rows in between.
package core

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/internal/base/guard"
	"github.com/wayang/wayang/jdbc/internal/account"
)

// Server is the state that all listeners share.
type Server struct {
	wayang *wayang.Context
	config Config
	access
	strangers strangers
	throttle  *account.Throttle

	accepting, serving         context.Context // the first ends when a shutdown starts, the second when it has drained
	stopAccepting, stopServing context.CancelCauseFunc

	scheduler *scheduler
	space     *space
	counters  counters

	mu                         sync.Mutex // guards the quotas, and orders their use with the start of a shutdown
	sockets, sessions, cursors quota
}

// New returns a server of a context's tables.
func New(wc *wayang.Context, config Config) (*Server, error) {
	config, err := config.withDefaults()
	if err != nil {
		return nil, err
	}
	if wc == nil {
		return nil, errors.New("a server needs a context")
	}
	const mostCached, cachedShare = 256 << 20, 16
	wc = wc.With(wayang.WithPaths(false), wayang.WithMetadataCache(min(mostCached, wc.MemoryBudget()/cachedShare)))
	wc = wc.With(wayang.WithSampling(nil)) // so that each client is told by a warning
	s := &Server{
		wayang:    wc.With(wayang.WithWarnings(func(message string) { config.Logger.Warn(message) })),
		config:    config,
		throttle:  account.NewThrottle(max(config.MaxConnections/4, 1)),
		scheduler: newScheduler(config.MaxQueries, wc.Memory()),
		space:     newSpace(wc.Memory(), wc.SpillDir(), config.MaxSpool),
	}
	// The spare sockets let a client hear that there are too many sessions.
	const spareSockets = 64
	s.sockets.limit, s.sockets.what = config.MaxConnections+spareSockets, "sockets"
	s.sessions.limit, s.sessions.what = config.MaxConnections, "connections"
	s.cursors.limit, s.cursors.what = config.MaxCursors, "open results"
	s.accepting, s.stopAccepting = context.WithCancelCause(context.Background())
	s.serving, s.stopServing = context.WithCancelCause(context.Background())
	return s, s.loadAccess()
}

// Config returns the settings, with their defaults filled in.
func (s *Server) Config() Config { return s.config }

// quota counts things of which there may be only so many.
type quota struct {
	what        string
	used, limit int
	released    sync.WaitGroup
}

func (s *Server) take(q *quota) (release func(), err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.accepting.Err() != nil {
		return nil, errShutdown
	}
	if q.used >= q.limit {
		s.counters.refused.Add(1)
		return nil, Errorf(StateTooMany, "the server has reached its limit of %d %s", q.limit, q.what)
	}
	q.used++
	q.released.Add(1)
	return sync.OnceFunc(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		q.used--
		q.released.Done()
	}), nil
}

// checkAddress refuses an address at which strangers could read the tables, or the passwords.
func (s *Server) checkAddress(address net.Addr) error {
	tcp, isTCP := address.(*net.TCPAddr)
	switch {
	case !isTCP || tcp.IP.IsLoopback():
		return nil
	case s.accounts.Load() == nil && !s.config.AllowAnonymous:
		return fmt.Errorf("anyone who can reach %s could read every table: "+
			"give the server accounts (--accounts), or allow anonymous clients (--allow-anonymous)", address)
	case s.accounts.Load() != nil && s.config.TLS == nil && !s.config.AllowPlain:
		return fmt.Errorf("passwords would reach %s in the clear: give the server a TLS certificate "+
			"(--tls-cert and --tls-key), or allow clients without TLS (--allow-plain)", address)
	default:
		return nil
	}
}

// Handler speaks a protocol on one socket, which is closed when it returns. When ctx ends, it should finish the reply
// that it is writing and return: a moment later the socket is closed under it.
type Handler func(ctx context.Context, socket net.Conn) error

// Serve hands each of a listener's sockets to a handler, until a shutdown starts. It closes the listener.
func (s *Server) Serve(listener net.Listener, protocol string, handle Handler) error {
	defer listener.Close()
	if err := s.checkAddress(listener.Addr()); err != nil {
		return err
	}
	defer context.AfterFunc(s.accepting, func() { _ = listener.Close() })()
	s.config.Logger.Info("listening", "protocol", protocol, "address", listener.Addr().String(),
		"tls", s.config.TLS != nil, "accounts", s.accounts.Load().Len(), "grants", s.grants.Load() != nil)
	s.polling.Do(func() { go s.poll() })
	for {
		socket, err := listener.Accept()
		if err == nil {
			s.admit(socket, handle)
			continue
		}
		if s.accepting.Err() != nil {
			return nil
		}
		passing, ok := errors.AsType[temporaryError](err)
		if !ok || !passing.Temporary() {
			return err
		}
		s.config.Logger.Warn("cannot accept a connection", "error", err)
		time.Sleep(100 * time.Millisecond)
	}
}

// temporaryError may be a failure that passes, as running out of file descriptors does when clients leave.
type temporaryError interface {
	error
	Temporary() bool
}

func (s *Server) admit(socket net.Conn, handle Handler) {
	const lastReply = time.Second
	client := socket.RemoteAddr().String()
	release, err := s.take(&s.sockets)
	if err != nil && s.accepting.Err() == nil && s.strangers.makeWay() {
		release, err = s.take(&s.sockets)
	}
	if err != nil {
		s.config.Logger.Warn("socket refused", "client", client, "error", err)
		_ = socket.Close()
		return
	}
	ctx, cancel := context.WithCancelCause(s.serving)
	v := &visitor{socket: socket, hangUp: cancel, gone: make(chan struct{})}
	ctx = context.WithValue(ctx, visitorKey{}, v)
	if s.accounts.Load() != nil {
		s.strangers.add(v)
	}
	go func() {
		defer close(v.gone)
		defer release()
		defer s.strangers.remove(v)
		defer socket.Close()
		defer cancel(ErrDisconnected)
		defer context.AfterFunc(ctx, func() { time.AfterFunc(lastReply, func() { _ = socket.Close() }) })()
		if err := guard.Func(func() error { return handle(ctx, socket) })(); err != nil {
			s.config.Logger.Warn("socket dropped", "client", client, "error", err)
		}
	}()
}

// Shutdown refuses new connections and queries, and lets open results be read until ctx ends. It then cancels what is
// left, and returns once every job has cleaned up, with ctx's error if any had to be cancelled.
func (s *Server) Shutdown(ctx context.Context) (err error) {
	s.mu.Lock()
	s.stopAccepting(errShutdown)
	idle := s.cursors.used == 0
	s.mu.Unlock()

	stop := context.AfterFunc(ctx, func() { s.stopServing(errShutdown) })
	s.cursors.released.Wait()
	if !stop() && !idle {
		err = ctx.Err()
	}
	s.stopServing(errShutdown)
	s.sockets.released.Wait()
	return err
}
