package postgres

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/samber/lo"
	"golang.org/x/sync/errgroup"

	"github.com/wayang/wayang/internal/base/guard"
)

// defaultPatience is about what a pooler needs to open a few more connections to its server.
const defaultPatience = 300 * time.Millisecond

// dial returns count connections. Behind a pooler it waits for the first, and goes without any others that are not free
// soon: waiting for those while it holds one could deadlock.
func (p *platform) dial(ctx context.Context, count int) ([]*conn, error) {
	conns, err := keepThose(ctx, p.newConns(count), (*conn).acquire)
	if err == nil {
		err = conns[0].hold(ctx)
	}
	if err != nil {
		releaseAll(ctx, conns)
		return nil, err
	}
	if conns[0].behind == nil {
		return conns, nil
	}
	brief, cancel := context.WithTimeout(ctx, p.patience)
	defer cancel()
	others, _ := keepThose(brief, conns[1:], (*conn).hold)
	return append(conns[:1], others...), nil
}

// dialSpare returns up to count connections, for a job that can do without them.
func (p *platform) dialSpare(ctx context.Context, count int) []*conn {
	if p.pooler.Load() != nil {
		brief, cancel := context.WithTimeout(ctx, p.patience)
		defer cancel()
		ctx = brief
	}
	conns, _ := keepThose(ctx, p.newConns(count), (*conn).acquire)
	conns, _ = keepThose(ctx, conns, (*conn).hold)
	return conns
}

func (p *platform) newConns(count int) []*conn {
	return lo.Times(count, func(int) *conn { return &conn{platform: p} })
}

// keepThose takes a step on all connections at once. It returns those on which the step succeeded, and releases the rest.
func keepThose(ctx context.Context, conns []*conn, step func(*conn, context.Context) error) ([]*conn, error) {
	kept := make([]*conn, len(conns))
	var group errgroup.Group
	for i, c := range conns {
		group.Go(guard.Func(func() error {
			if err := step(c, ctx); err != nil {
				c.Release(ctx, false)
				return err
			}
			kept[i] = c
			return nil
		}))
	}
	err := group.Wait()
	return slices.DeleteFunc(kept, func(c *conn) bool { return c == nil }), err
}

// acquire takes a connection from the pool.
func (c *conn) acquire(ctx context.Context) error {
	pooled, err := c.pool.Acquire(forWaiting(ctx))
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && strings.Contains(refusal.Message, "unsupported startup") {
		c.refusesSettings.Store(true)
		pooled, err = c.pool.Acquire(forWaiting(ctx))
	}
	if err != nil {
		return explain(ctx, err)
	}
	c.pooled, c.wire, c.behind, c.holding = pooled, pooled.Conn().PgConn(), c.pooler.Load(), false
	return context.Cause(ctx) // a late end of the context may have closed the connection
}

// reconnect replaces a connection that an earlier session of the job has lost, as cancelling a statement may do.
func (c *conn) reconnect(ctx context.Context) error {
	if !c.wire.IsClosed() {
		return nil
	}
	c.pooled.Release()
	if err := c.acquire(ctx); err != nil {
		return err
	}
	return c.hold(ctx)
}

// Release implements [sqlgen.Conn].
func (c *conn) Release(ctx context.Context, clean bool) {
	if c.pooled == nil {
		return
	}
	ctx, cancel := forCleaningUp(ctx)
	defer cancel()
	if clean && c.holding {
		clean = c.wire.Exec(ctx, "ROLLBACK").Close() == nil
	}
	if !clean {
		_ = c.wire.Close(ctx) // the server rolls back and drops temporary tables, and the pool forgets the connection
	}
	c.pooled.Release()
}

func releaseAll(ctx context.Context, conns []*conn) {
	for _, c := range conns {
		c.Release(ctx, true)
	}
}
