package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgconn/ctxwatch"
)

const (
	// cancelTimeout is how long the server may take to act on a cancellation before its connection is dropped.
	cancelTimeout = 3 * time.Second
	// cancelEvery is how often the request is repeated: the server ignores one that comes before the statement starts.
	cancelEvery = 40 * time.Millisecond
)

// canceller stops a connection's statement on the server when its context ends.
//
// A request that is still under way could cancel the next statement. The driver's own handler guards against that
// with a pause of 100 ms. This one waits, as libpq does, for the server to close the request's connection, which the
// server does after it has signalled the session.
type canceller struct {
	conn           *pgconn.PgConn
	finished, gone chan struct{}
}

type waitingKey struct{}

// forWaiting marks the context of a request that may be waiting in a pooler's queue, from which only closing the
// connection takes it.
func forWaiting(ctx context.Context) context.Context {
	return context.WithValue(ctx, waitingKey{}, true)
}

func newCanceller(conn *pgconn.PgConn) ctxwatch.Handler { return &canceller{conn: conn} }

// HandleCancel implements [ctxwatch.Handler].
func (c *canceller) HandleCancel(ctx context.Context) {
	c.finished, c.gone = make(chan struct{}), make(chan struct{})
	if ctx.Value(waitingKey{}) != nil {
		_ = c.conn.Conn().Close()
		close(c.gone)
		return
	}
	deadline := time.Now().Add(cancelTimeout)
	_ = c.conn.Conn().SetDeadline(deadline) // if the connection is closed, the statement fails anyway
	go func() {
		defer close(c.gone)
		ctx, cancel := context.WithDeadline(context.WithoutCancel(ctx), deadline)
		defer cancel()
		for {
			_ = c.conn.CancelRequest(ctx) // if none gets through, the deadline ends the statement
			select {
			case <-c.finished:
				return
			case <-time.After(cancelEvery):
			}
		}
	}()
}

// HandleUnwatchAfterCancel implements [ctxwatch.Handler].
func (c *canceller) HandleUnwatchAfterCancel() {
	close(c.finished)
	<-c.gone
	_ = c.conn.Conn().SetDeadline(time.Time{})
}
