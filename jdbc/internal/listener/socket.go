// Package listener answers clients of Apache Wayang's JDBC protocol: it reads their requests, runs each on a session
// of package core, and sends the replies that package wire encodes.
package listener

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/wayang/wayang/internal/base/guard"
	"github.com/wayang/wayang/jdbc/internal/core"
	"github.com/wayang/wayang/jdbc/internal/wire"
)

const (
	maxPipelined   = 4        // requests that may wait behind the one being answered
	maxConnections = 16       // on one socket
	maxFirstFrame  = 64 << 10 // until a client has logged in
)

// socket is one client. One goroutine reads its requests, and so notices a disconnect or an interrupt while the
// other answers them in order.
type socket struct {
	server   *core.Server
	config   core.Config
	conn     net.Conn
	in       *bufio.Reader
	secure   bool
	loggedIn atomic.Bool
	refused  bool // a login has failed, so the next reply is the last

	// Only the answering goroutine changes the maps of connections and their results, and does so under mu.
	mu          sync.Mutex
	connections map[string]*connection
	unanswered  map[*call]bool
}

// call is a request and its life until it is answered.
type call struct {
	wire.Message
	ctx    context.Context
	cancel context.CancelCauseFunc
}

// Handler returns what speaks the protocol for a server.
func Handler(server *core.Server) core.Handler {
	return func(ctx context.Context, conn net.Conn) error {
		s := &socket{
			server: server, config: server.Config(), conn: conn, in: bufio.NewReader(acknowledging(conn)),
			connections: map[string]*connection{}, unanswered: map[*call]bool{},
		}
		switch err := s.serve(ctx); {
		case errors.Is(err, io.EOF), errors.Is(err, net.ErrClosed), errors.Is(err, context.Canceled):
			return nil
		case errors.Is(err, os.ErrDeadlineExceeded):
			return errors.New("the client stalled")
		default:
			return err
		}
	}
}

func (s *socket) serve(ctx context.Context) error {
	if err := s.negotiateTLS(ctx); err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	calls := make(chan *call, maxPipelined)
	var reader sync.WaitGroup
	var readErr error
	reader.Go(func() {
		readErr = guard.Func(func() error { return s.read(ctx, calls) })()
		cancel(core.ErrDisconnected)
	})
	err := guard.Func(func() error { return s.answerAll(ctx, calls) })()
	cancel(core.ErrDisconnected)
	_ = s.conn.Close()
	reader.Wait()
	if err == nil && !errors.Is(readErr, net.ErrClosed) {
		return readErr
	}
	return err
}

func (s *socket) negotiateTLS(ctx context.Context) error {
	_ = s.conn.SetDeadline(time.Now().Add(s.config.StallTimeout()))
	first, err := s.in.Peek(1)
	if err != nil || first[0] != core.TLSHandshake {
		return err
	}
	if s.config.TLS == nil {
		return errors.New("the client wants TLS, for which the server has no certificate")
	}
	secured := tls.Server(core.Peeked{Conn: s.conn, Buffered: s.in}, s.config.TLS)
	s.conn, s.in, s.secure = secured, bufio.NewReader(secured), true
	return secured.HandshakeContext(ctx)
}

func (s *socket) read(ctx context.Context, calls chan<- *call) error {
	for {
		message, err := s.readMessage()
		if err != nil {
			return err
		}
		if message.Type == wire.Interrupt && s.interrupt(message) {
			continue
		}
		c := &call{Message: message}
		c.ctx, c.cancel = context.WithCancelCause(ctx)
		s.locked(func() { s.unanswered[c] = true })
		select {
		case calls <- c:
		case <-ctx.Done():
			return nil
		}
	}
}

func (s *socket) readMessage() (wire.Message, error) {
	_ = s.conn.SetReadDeadline(time.Time{})
	if _, err := s.in.Peek(1); err != nil {
		return wire.Message{}, err
	}
	_ = s.conn.SetReadDeadline(time.Now().Add(s.config.StallTimeout()))
	limit := maxFirstFrame
	if s.loggedIn.Load() {
		limit = wire.MaxFrame
	}
	frame, err := wire.ReadFrame(s.in, nil, limit)
	if err != nil {
		return wire.Message{}, err
	}
	return wire.ParseMessage(frame)
}

// interrupt stops what a request started, and reports whether the message was valid. If not, it gets a reply.
func (s *socket) interrupt(message wire.Message) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	request, err := message.Request(s.extensionsOf)
	if err != nil {
		return false
	}
	for c := range s.unanswered {
		if c.RequestID == message.RequestID {
			c.cancel(core.ErrCancelled)
		}
	}
	for _, r := range s.connections[request.ConnectionID].results {
		if r.requestID == message.RequestID {
			r.Cancel()
		}
	}
	return true
}

func (s *socket) extensionsOf(connectionID string) wire.Extensions {
	if c := s.connections[connectionID]; c != nil {
		return c.extensions
	}
	return nil
}

func (s *socket) locked(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

func (s *socket) answerAll(ctx context.Context, calls <-chan *call) error {
	patience := time.NewTimer(s.config.StallTimeout())
	defer patience.Stop()
	for !s.refused {
		select {
		case <-ctx.Done():
			return nil
		case <-patience.C:
			return errors.New("the client was idle for too long")
		case c := <-calls:
			if err := s.answer(ctx, c); err != nil {
				return err
			}
			if s.loggedIn.Load() {
				patience.Reset(s.config.IdleTimeout)
			}
		}
	}
	return nil
}

func (s *socket) answer(ctx context.Context, c *call) error {
	defer c.cancel(nil)
	defer s.locked(func() { delete(s.unanswered, c) })
	return s.dispatch(ctx, c)
}

func (s *socket) send(frames []byte) error {
	timeout := s.config.IdleTimeout
	if !s.loggedIn.Load() {
		timeout = s.config.StallTimeout()
	}
	_ = s.conn.SetWriteDeadline(time.Now().Add(timeout))
	_, err := s.conn.Write(frames)
	return err
}
