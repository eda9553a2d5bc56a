package postgres

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"os"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/wayang/wayang/internal/base/guard"
	"github.com/wayang/wayang/jdbc/internal/core"
)

const (
	maxMessage      = 16 << 20
	maxLoginMessage = 64 << 10
	// headerBytes are a message's type and its length. The length counts itself.
	headerBytes = 5
	bufferBytes = 16 << 10
	// watchAfter is how long a statement runs before a goroutine starts to look out for a disconnect.
	watchAfter = 100 * time.Millisecond
)

var (
	network = binary.BigEndian
	longAgo = time.Unix(1, 0) // as a deadline, it interrupts a read
)

// socket reads and writes messages.
type socket struct {
	conn   net.Conn
	config core.Config
	hangUp context.CancelCauseFunc

	in *bufio.Reader
	// The decoder is given one message at a time, so all that the client has sent ahead stays in the reader.
	message io.LimitedReader
	decoder *pgproto3.Backend

	out    []byte
	broken error // why nothing more can be written

	watcher *time.Timer   // nil unless a statement is running
	watched chan struct{} // is sent to when a watcher that has started is done
}

func newSocket(conn net.Conn, config core.Config, hangUp context.CancelCauseFunc) *socket {
	s := &socket{config: config, hangUp: hangUp, watched: make(chan struct{}, 1)}
	s.decoder = pgproto3.NewBackend(&s.message, io.Discard)
	s.use(conn)
	return s
}

func (s *socket) use(conn net.Conn) { s.conn, s.in = conn, bufio.NewReaderSize(conn, bufferBytes) }

// await waits until the client sends something.
func (s *socket) await(ctx context.Context, patience time.Duration) error {
	_ = s.conn.SetReadDeadline(time.Now().Add(patience))
	if ctx.Err() != nil { // the deadline that was to interrupt this read has just been replaced
		return context.Cause(ctx)
	}
	_, err := s.in.Peek(1)
	return err
}

// expect starts the time in which the client must send some bytes, unless they are here.
func (s *socket) expect(bytes int) {
	if s.in.Buffered() < bytes {
		_ = s.conn.SetReadDeadline(time.Now().Add(s.config.StallTimeout()))
	}
}

func (s *socket) peek(bytes int) ([]byte, error) {
	s.expect(bytes)
	return s.in.Peek(bytes)
}

// nextIs reports whether the client has already sent a message of the given type.
func (s *socket) nextIs(messageType byte) bool {
	s.stopWatching()
	next, _ := s.in.Peek(min(s.in.Buffered(), 1)) // it cannot fail for what is buffered
	return len(next) == 1 && next[0] == messageType
}

// receive reads a message, which is valid until the next.
func (s *socket) receive(limit int) (pgproto3.FrontendMessage, error) {
	header, err := s.peek(headerBytes)
	if err != nil {
		return nil, err
	}
	length := int64(network.Uint32(header[1:]))
	if length > int64(limit) {
		return nil, core.Errorf(core.StateTooLarge, "a message has %d bytes; the most is %d", length, limit)
	}
	return s.decode(max(1+int(length), headerBytes), s.decoder.Receive)
}

// decode lets one of the decoder's methods read so many bytes.
func (s *socket) decode(bytes int, read func() (pgproto3.FrontendMessage, error)) (m pgproto3.FrontendMessage, _ error) {
	s.expect(bytes)
	s.message = io.LimitedReader{R: s.in, N: int64(bytes)}
	err := guard.Func(func() (err error) {
		m, err = read()
		return err
	})()
	if err != nil {
		return nil, core.Errorf(stateProtocol, "cannot read the client's message: %v", err)
	}
	return m, nil
}

// send buffers a message.
func (s *socket) send(message pgproto3.BackendMessage) {
	out, err := message.Encode(s.out)
	if err != nil {
		s.broken = err
		return
	}
	s.out = out
	if len(s.out) >= bufferBytes {
		_ = s.flush() // the failure is kept in broken
	}
}

// sendEncoded sends whole messages. It does not copy a long run of them.
func (s *socket) sendEncoded(messages []byte) error {
	if len(s.out)+len(messages) < bufferBytes {
		s.out = append(s.out, messages...)
		return s.broken
	}
	_ = s.flush() // write returns its failure
	return s.write(messages)
}

func (s *socket) flush() error {
	err := s.write(s.out)
	s.out = s.out[:0]
	if cap(s.out) > 4*bufferBytes {
		s.out = nil
	}
	return err
}

func (s *socket) write(data []byte) error {
	if s.broken == nil && len(data) > 0 {
		_ = s.conn.SetWriteDeadline(time.Now().Add(s.config.IdleTimeout))
		_, s.broken = s.conn.Write(data)
	}
	return s.broken
}

// watch hangs up if the client leaves before stopWatching is called. Meanwhile nothing else may read.
func (s *socket) watch() {
	if s.watcher != nil {
		return
	}
	_ = s.conn.SetReadDeadline(time.Time{})
	s.watcher = time.AfterFunc(watchAfter, func() {
		var err error
		for err == nil {
			_, err = s.in.Peek(s.in.Buffered() + 1)
		}
		if !errors.Is(err, os.ErrDeadlineExceeded) && !errors.Is(err, bufio.ErrBufferFull) {
			s.hangUp(core.ErrDisconnected)
		}
		s.watched <- struct{}{}
	})
}

func (s *socket) stopWatching() {
	if s.watcher != nil && !s.watcher.Stop() {
		_ = s.conn.SetReadDeadline(longAgo)
		<-s.watched
	}
	s.watcher = nil
}
