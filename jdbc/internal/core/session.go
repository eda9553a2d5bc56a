package core

import (
	"context"
	"log/slog"
	"sync/atomic"
)

// Client says who is at the other end of a socket.
type Client struct {
	Protocol, Address, User string
}

// Session is one client's connection. Its methods may be called concurrently.
type Session struct {
	server  *Server
	user    string
	log     *slog.Logger
	ctx     context.Context
	close   context.CancelCauseFunc
	release func()
	cursors atomic.Int64

	settings atomic.Pointer[Settings]
}

// Open starts the session of a client who has been authenticated. It lasts until it is closed or ctx ends.
func (s *Server) Open(ctx context.Context, client Client) (*Session, error) {
	log := s.config.Logger.With("protocol", client.Protocol, "client", client.Address, "user", client.User)
	release, err := s.take(&s.sessions)
	if err != nil {
		log.Warn("connection refused", "error", err)
		return nil, err
	}
	session := &Session{server: s, user: client.User, log: log.With("session", s.counters.sessions.Add(1)), release: release}
	session.ctx, session.close = context.WithCancelCause(ctx)
	stop := context.AfterFunc(s.serving, func() { session.close(errShutdown) })
	session.log.Info("connection opened")
	context.AfterFunc(session.ctx, func() {
		stop()
		session.log.Info("connection closed")
		release()
	})
	s.enrol(session)
	return session, nil
}

// Close ends the session and its cursors. Their jobs clean up in the background.
func (s *Session) Close() {
	s.close(ErrDisconnected)
	s.release()
}
