// Package mysql serves sessions over MySQL's protocol, so that tools with no driver of ours can connect.
//
// Statements are in MySQL's SQL, which package compiler/mysql reads. This package runs them, lists the catalog for SHOW
// and information_schema, and writes the replies.
//
// The framing is written here, since the listener of github.com/dolthub/vitess is no faster: streaming a million rows
// through it took the server 0.95 times the CPU time for 16 columns, and 1.4 times for two.
package mysql

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/rsa"
	"errors"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/compiler/mysql"
	"github.com/wayang/wayang/internal/base/guard"
	"github.com/wayang/wayang/jdbc/internal/core"
)

// listener is what the connections of one address share.
type listener struct {
	server      *core.Server
	passwordKey func() (*rsa.PrivateKey, error)
	lastID      atomic.Uint32
	loggedIn    sync.Map // *connection by id
}

// connection is one client. One goroutine reads its commands, and so notices a disconnect while the other answers.
type connection struct {
	*listener
	packets
	id         uint32
	client     core.Client
	secure     bool
	endsWithOK bool // the client wants no mark after columns, and the longer one after rows
	session    *core.Session
	running    atomic.Pointer[context.CancelCauseFunc]
	hangUp     func()

	informationSchema wayang.Option

	state        mysql.Session
	manualCommit bool // only reported back: there are no transactions
	maxRows      int
	warnings     []string // of the latest query

	statements    map[uint32]*statement
	lastStatement uint32
}

// Handler returns what speaks the protocol for a server.
func Handler(server *core.Server) core.Handler {
	l := &listener{server: server, passwordKey: sync.OnceValues(func() (*rsa.PrivateKey, error) {
		return rsa.GenerateKey(rand.Reader, passwordKeyBits)
	})}
	return func(ctx context.Context, socket net.Conn) error {
		c := &connection{
			listener: l, packets: packets{conn: socket, config: server.Config()}, id: l.lastID.Add(1),
			client:     core.Client{Protocol: "mysql", Address: socket.RemoteAddr().String()},
			hangUp:     func() { _ = socket.Close() },
			statements: map[uint32]*statement{},
		}
		c.out = bufio.NewWriter(&c.packets)
		if err := c.serve(ctx); !errors.Is(err, io.EOF) && !errors.Is(err, net.ErrClosed) && ctx.Err() == nil {
			return err
		}
		return nil
	}
}

func (c *connection) serve(ctx context.Context) error {
	if err := c.open(ctx); err != nil {
		c.writeError(err)
		_ = c.out.Flush()
		return err
	}
	defer c.session.Close()
	c.loggedIn.Store(c.id, c)
	defer c.loggedIn.Delete(c.id)
	c.writeOK()

	ctx, cancel := context.WithCancelCause(ctx)
	commands := make(chan packet)
	var reader sync.WaitGroup
	var readErr error
	reader.Go(func() {
		readErr = guard.Func(func() error { return c.readCommands(ctx, commands) })()
		cancel(core.ErrDisconnected)
	})
	err := guard.Func(func() error { return c.answerAll(ctx, commands) })()
	cancel(core.ErrDisconnected)
	c.hangUp()
	reader.Wait()
	if err != nil {
		return err
	}
	return readErr
}

// open logs the client in, and starts its session.
func (c *connection) open(ctx context.Context) error {
	database, err := c.logIn(ctx)
	if err != nil {
		return err
	}
	c.session, err = c.server.Open(ctx, c.client)
	if err != nil {
		return err
	}
	c.informationSchema, c.state = withInformationSchema(c.session), c.startingState(database)
	if err := c.use(ctx, cmp.Or(database, core.DefaultSchema)); err != nil {
		c.session.Close()
		return err
	}
	return nil
}

func (c *connection) readCommands(ctx context.Context, commands chan<- packet) error {
	for {
		_ = c.conn.SetReadDeadline(time.Time{})
		command, err := c.read(maxPayload)
		if err != nil {
			return err
		}
		select {
		case commands <- command:
		case <-ctx.Done():
			return nil
		}
	}
}

func (c *connection) answerAll(ctx context.Context, commands <-chan packet) error {
	for {
		if err := c.out.Flush(); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(c.config.IdleTimeout):
			return errors.New("the client was idle for too long")
		case command := <-commands:
			if len(command.payload) == 0 {
				return errMalformed
			}
			if command.payload[0] == quit {
				return io.EOF
			}
			c.sequence = command.sequence + 1
			ctx, cancel := context.WithCancelCause(ctx)
			c.running.Store(&cancel)
			if err := c.answer(ctx, command.payload[0], command.payload[1:]); err != nil {
				c.writeError(err)
			}
			cancel(nil)
		}
	}
}

// The commands.
const (
	quit            = 0x01
	useDatabase     = 0x02
	runQuery        = 0x03
	ping            = 0x0e
	prepare         = 0x16
	execute         = 0x17
	sendLongData    = 0x18
	closeStatement  = 0x19
	resetStatement  = 0x1a
	resetConnection = 0x1f
)

func (c *connection) answer(ctx context.Context, command byte, body []byte) error {
	switch command {
	case runQuery:
		return c.run(ctx, string(body), c.state.Mode(), nil, textRow)
	case prepare:
		return c.prepare(ctx, string(body))
	case execute, sendLongData, closeStatement, resetStatement:
		return c.answerStatement(ctx, command, &cursor{rest: body})
	case useDatabase:
		if err := c.use(ctx, string(body)); err != nil {
			return err
		}
	case resetConnection:
		clear(c.statements)
		if err := c.adopt(c.startingState(c.state.Database)); err != nil {
			return err
		}
	case ping:
	default:
		return core.Errorf(core.StateUnsupported, "command %#x of MySQL's protocol is not supported", command)
	}
	c.writeOK()
	return nil
}

// kill stops the query, or ends the connection, of the same user that has the given id.
func (c *connection) kill(id uint32, onlyQuery bool) error {
	found, _ := c.loggedIn.Load(id)
	other, ok := found.(*connection)
	if !ok || other.client.User != c.client.User {
		return core.Errorf(core.StateGeneral, "this user has no connection %d", id)
	}
	if !onlyQuery {
		other.hangUp()
	} else if cancel := other.running.Load(); cancel != nil {
		(*cancel)(core.ErrCancelled)
	}
	return nil
}
