package postgres

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// This file begins and ends transactions, which takes care behind a pooler in transaction mode, such as PgBouncer.
//
// Such a pooler gives a session of the server to its next client as soon as the session is outside a transaction. So a
// connection through one is always inside a transaction, from when it leaves our pool until it has dropped its temporary
// tables. Where a direct connection would leave a transaction, this one chains another, which only holds the session.
// Its settings are local to each transaction. If this process dies, PgBouncer finds the session inside a transaction,
// and closes it.

const (
	readCommitted  = "ISOLATION LEVEL READ COMMITTED"
	repeatableRead = "ISOLATION LEVEL REPEATABLE READ"
	// A job's transactions idle while it works elsewhere, so the server must not end them for that.
	mayIdleSQL = "SET LOCAL idle_in_transaction_session_timeout = 0; "
)

// pooler is how transactions start behind one.
type pooler struct {
	settings    map[string]string
	settingsSQL string
}

// newPooler combines the settings of the URL with those that [setUpSQL] has applied.
func newPooler(fromURL, applied map[string]string) *pooler {
	p := &pooler{settings: maps.Clone(fromURL)}
	for name, value := range applied {
		_, isChosen := fromURL[name]
		if !isChosen || name != "jit" && name != "client_connection_check_interval" {
			p.settings[name] = value
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.settings)) {
		p.settingsSQL += setLocalSQL(name, p.settings[name])
	}
	return p
}

// restoreSQL returns the statement that undoes a SET LOCAL.
func (c *conn) restoreSQL(name string) string {
	if c.behind != nil && c.behind.settings[name] != "" {
		return setLocalSQL(name, c.behind.settings[name])
	}
	return "SET LOCAL " + name + " TO DEFAULT; "
}

// hold waits for a pooler to give the connection a session of the server, and keeps that.
func (c *conn) hold(ctx context.Context) error {
	if c.behind == nil {
		return nil
	}
	sql := "BEGIN " + readCommitted + "; " + c.behind.settingsSQL + mayIdleSQL + "SELECT " + mustCarrySQL
	results, err := c.wire.Exec(forWaiting(ctx), sql).ReadAll()
	if err != nil || ctx.Err() != nil { // a late end of the context closes the connection too
		return cmp.Or(context.Cause(ctx), explain(ctx, err))
	}
	c.wire.CustomData()[mustCarryKey] = string(results[len(results)-1].Rows[0][0]) == "t"
	c.holding = true
	return nil
}

// begin starts a transaction, and runs some statements in it.
func (c *conn) begin(ctx context.Context, isolation, sql string) ([]*pgconn.Result, error) {
	if c.behind == nil {
		return c.wire.Exec(ctx, "BEGIN "+isolation+"; "+mayIdleSQL+sql).ReadAll()
	}
	c.holding = false
	err := c.chain(ctx, "COMMIT", isolation)
	if err != nil || sql == "" {
		return nil, err
	}
	return c.wire.Exec(ctx, sql).ReadAll()
}

// end ends a transaction, with the verb COMMIT or ROLLBACK.
func (c *conn) end(ctx context.Context, verb string) error {
	if c.behind == nil {
		return c.wire.Exec(ctx, verb).Close()
	}
	if verb == "COMMIT" && ctx.Err() != nil {
		return ctx.Err()
	}
	c.holding = true
	return c.chain(ctx, verb, readCommitted)
}

// chain ends a transaction and starts the next in one step. A cancelled commit would start none, so the server gets
// some time to finish first.
func (c *conn) chain(ctx context.Context, verb, isolation string) error {
	lingering, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(cancelTimeout, cancel) })
	defer stop()
	sql := verb + " AND CHAIN; SET LOCAL TRANSACTION " + isolation + "; " + c.behind.settingsSQL + mayIdleSQL
	err := c.wire.Exec(lingering, sql).Close()
	if err != nil { // the next statement might reach another session
		return errors.Join(err, c.wire.Close(lingering))
	}
	return nil
}

// autocommit ends the work of a statement that a direct connection would have run outside any transaction.
func (c *conn) autocommit(ctx context.Context) {
	if c.holding {
		_ = c.chain(ctx, "COMMIT", readCommitted) // a failure closes the connection, so the next statement fails
	}
}

func (c *conn) inTransaction() bool {
	const idle = 'I'
	return c.wire.TxStatus() != idle && !c.holding
}

// endTransaction leaves the connection outside any transaction, or else closed.
func (c *conn) endTransaction(ctx context.Context) {
	if !c.inTransaction() {
		return
	}
	ctx, cancel := forCleaningUp(ctx)
	defer cancel()
	if c.end(ctx, "ROLLBACK") != nil {
		_ = c.wire.Close(ctx)
	}
}

func forCleaningUp(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), cancelTimeout)
}
