// Package postgres serves sessions over PostgreSQL's protocol, for which every BI tool and language has a driver.
//
// One goroutine reads a connection's messages and answers them, so a small query costs no hand-over. A message's text
// becomes a statement, a statement and its parameters become a portal, and a portal that has rows reads them from a
// result. The simple protocol takes the same steps, with a statement and a portal that have no names.
//
// The server only reads, so a transaction holds just settings, savepoints and cursors.
package postgres

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/wayang/wayang/internal/base/guard"
	"github.com/wayang/wayang/jdbc/internal/core"
)

// listener is what the connections of one address share.
type listener struct {
	server   *core.Server
	lastID   atomic.Uint32
	loggedIn sync.Map // *connection by id
}

// connection is one client. Other goroutines use only its id, user, secret and running statement, and may hang up.
type connection struct {
	*listener
	*socket
	ctx     context.Context
	id      uint32
	secret  []byte // that a request to cancel must know
	client  core.Client
	session *core.Session

	running  atomic.Pointer[work]
	skipping bool // an extended query has failed, so messages are ignored up to the next Sync

	settings    *settings
	reported    *settings // as the client knows them
	transaction transaction
	statements  named[*statement]
	portals     named[*portal]
	portalCount int // of those ever made
}

// Handler returns what speaks the protocol for a server.
func Handler(server *core.Server) core.Handler {
	l := &listener{server: server}
	return func(ctx context.Context, conn net.Conn) error {
		ctx, hangUp := context.WithCancelCause(ctx)
		defer hangUp(core.ErrDisconnected)
		c := &connection{
			listener: l, socket: newSocket(conn, server.Config(), hangUp), ctx: ctx, id: l.lastID.Add(1),
			client: core.Client{Protocol: "postgres", Address: conn.RemoteAddr().String()},
		}
		defer context.AfterFunc(ctx, func() { _ = conn.SetReadDeadline(longAgo) })()
		return c.farewell(guard.Func(c.serve)())
	}
}

// farewell tells the client why its connection ends, and returns the error that is worth logging.
func (c *connection) farewell(err error) error {
	hasLeft := err == nil || errors.Is(err, io.EOF) || errors.Is(err, net.ErrClosed)
	if c.ctx.Err() != nil {
		err = context.Cause(c.ctx)
	} else if hasLeft {
		return nil
	}
	c.send(responseTo(err, "FATAL"))
	_ = c.flush() // the client may have left
	if c.ctx.Err() != nil {
		return nil //nolint:nilerr // the server ended the connection itself
	}
	return err
}

func (c *connection) serve() error {
	startup, err := c.negotiate()
	if err != nil || startup == nil {
		return err
	}
	if err := c.logIn(startup); err != nil {
		return err
	}
	c.session, err = c.server.Open(c.ctx, c.client)
	if err != nil {
		return err
	}
	defer c.session.Close()
	defer c.closePortals(func(*portal) bool { return true })
	defer c.endWork()
	if err := c.start(startup); err != nil {
		return err
	}
	defer c.loggedIn.Delete(c.id)
	for c.ctx.Err() == nil && c.broken == nil {
		message, err := c.next()
		if err != nil {
			return err
		}
		if _, isLast := message.(*pgproto3.Terminate); isLast {
			return nil
		}
		if err := c.answer(message); err != nil {
			return err
		}
	}
	return c.broken
}

// next returns the client's next message.
func (c *connection) next() (pgproto3.FrontendMessage, error) {
	if c.in.Buffered() == 0 {
		c.endWork()
		patience, timedOut := c.idleLimit()
		err := c.await(c.ctx, patience)
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return nil, timedOut
		}
		if err != nil {
			return nil, err
		}
	}
	return c.receive(maxMessage)
}

// answer returns an error only if the connection cannot go on.
func (c *connection) answer(message pgproto3.FrontendMessage) error {
	defer c.stopWatching()
	if _, isSync := message.(*pgproto3.Sync); c.skipping && !isSync {
		return nil
	}
	var err error
	switch m := message.(type) {
	case *pgproto3.Query:
		c.fail(c.simpleQuery(m.String))
		return c.ready()
	case *pgproto3.FunctionCall:
		c.fail(core.Errorf(core.StateUnsupported, "the protocol's function calls are not supported; use SELECT"))
		return c.ready()
	case *pgproto3.Sync:
		return c.ready()
	case *pgproto3.Flush:
		return c.flush()
	case *pgproto3.Parse:
		err = c.onParse(m)
	case *pgproto3.Bind:
		err = c.onBind(m)
	case *pgproto3.Describe:
		err = c.onDescribe(m)
	case *pgproto3.Execute:
		err = c.onExecute(m)
	case *pgproto3.Close:
		err = c.onClose(m)
	case *pgproto3.CopyData, *pgproto3.CopyDone, *pgproto3.CopyFail:
		// A client may have sent these before it heard that its COPY FROM was refused.
	default:
		return core.Errorf(stateProtocol, "a password was sent after the login")
	}
	if err == nil {
		return nil
	}
	c.fail(err)
	c.skipping = true
	return c.flush()
}

// fail reports an error, if there is one, and fails the transaction.
func (c *connection) fail(err error) {
	if err == nil || c.ctx.Err() != nil {
		return
	}
	c.send(responseTo(err, "ERROR"))
	c.abort()
}

// ready ends a simple query, or a run of extended ones, and tells the client to send more.
func (c *connection) ready() error {
	if c.ctx.Err() != nil {
		return context.Cause(c.ctx)
	}
	c.endWork()
	c.skipping = false
	if !c.transaction.isBlock {
		c.endTransaction(true)
	}
	c.reportSettings()
	c.send(&pgproto3.ReadyForQuery{TxStatus: c.transaction.status()})
	return c.flush()
}

// work is the time in which one statement runs.
type work struct {
	ctx       context.Context
	cancel    context.CancelCauseFunc
	stopTimer context.CancelFunc
}

// workContext returns the context for a step that may take long. It ends if the client cancels the statement or
// leaves, or at the session's time-out.
func (c *connection) workContext() context.Context {
	c.watch()
	return c.briefContext()
}

// briefContext is workContext for a step that is nearly always brief. It spares the step the look-out for a disconnect.
func (c *connection) briefContext() context.Context {
	w := c.running.Load()
	if w == nil {
		w = new(work)
		w.ctx, w.cancel = context.WithCancelCause(c.ctx)
		w.ctx, w.stopTimer = c.session.WithTimeout(w.ctx)
		c.running.Store(w)
	}
	return w.ctx
}

func (c *connection) endWork() {
	if w := c.running.Swap(nil); w != nil {
		w.stopTimer()
		w.cancel(nil)
	}
}
