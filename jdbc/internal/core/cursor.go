package core

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/platforms/vector"
)

// linger is how long a page that has a row waits for more.
const linger = 500 * time.Millisecond

// Cursor is the result of a query, whose job may still be running. Cancel and Close may be called at any time, and
// Next by one goroutine at a time.
type Cursor struct {
	server *Server
	ctx    context.Context
	cancel context.CancelCauseFunc
	leave  func() // frees the cursor's place in its session
	isPlan bool

	warnings warnings

	spool     *spool // is set before published is closed
	published chan struct{}
	failure   error // is set before ended is closed
	ended     chan struct{}

	expiry    *time.Timer
	idleSince atomic.Pointer[time.Time] // nil while the client waits for rows
	pages     sync.Pool                 // to fill again; the collector empties the pool of an idle reader
}

// start starts a new cursor's job, which calls record when it ends.
func (s *Session) start(c *Cursor, table *wayang.Table, record func(rows int64, err error)) error {
	if s.cursors.Add(1) > MaxSessionCursors {
		s.cursors.Add(-1)
		return Errorf(StateTooMany, "a connection cannot have more than %d open results", MaxSessionCursors)
	}
	release, err := s.server.take(&s.server.cursors)
	if err != nil {
		s.cursors.Add(-1)
		return err
	}
	c.leave = sync.OnceFunc(func() { s.cursors.Add(-1) })
	c.published, c.ended = make(chan struct{}), make(chan struct{})
	c.ctx, c.cancel = context.WithCancelCause(s.ctx)
	timeout := s.server.config.CursorTimeout
	c.expiry = time.AfterFunc(timeout, func() {
		c.cancel(Errorf(StateTimeout, "the result was closed because it was not read for %s", timeout))
	})
	c.expiry.Stop()
	s.server.counters.jobs.Add(1)
	go func() {
		var rows int64
		rows, c.failure = c.run(table)
		record(rows, c.failure)
		s.server.counters.jobs.Add(-1)
		close(c.ended)
		// The cursor counts against the server's limit until its job has cleaned up and its reader has done.
		context.AfterFunc(c.ctx, func() {
			c.expiry.Stop()
			if c.isPublished() {
				c.spool.close()
			}
			release()
		})
	}()
	return nil
}

// publish gives the client the spool of the attempt that will not be restarted.
func (c *Cursor) publish(s *spool) {
	if !c.isPublished() {
		c.spool = s
		close(c.published)
	}
}

func (c *Cursor) isPublished() bool { return isClosed(c.published) }

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// awaitFirstRows waits until the job has rows or has ended.
func (c *Cursor) awaitFirstRows(ctx context.Context) error {
	select {
	case <-c.published:
	case <-c.ended:
	case <-ctx.Done():
	case <-c.ctx.Done():
	}
	var failure error
	if isClosed(c.ended) && !c.hasRows() {
		failure = c.failure
	}
	if err := c.check(ctx, failure); err != nil {
		return err
	}
	c.rest()
	return nil
}

func (c *Cursor) hasRows() bool {
	if !c.isPublished() {
		return false
	}
	chunks, _ := c.spool.unread()
	return chunks > 0
}

// check returns the error for the client, and closes the cursor, if ctx or the cursor has ended or there is a failure.
func (c *Cursor) check(ctx context.Context, failure error) error {
	switch {
	case ctx.Err() != nil:
		c.closeWith(context.Cause(ctx))
	case failure != nil || c.ctx.Err() != nil:
		c.closeWith(failure)
	default:
		return nil
	}
	return c.server.public(c.ctx, c.ctx.Err())
}

// rest starts the time in which the client does not read.
func (c *Cursor) rest() {
	c.idleSince.Store(new(time.Now()))
	c.expiry.Reset(c.server.config.CursorTimeout)
}

func (c *Cursor) idleTime() time.Duration {
	if since := c.idleSince.Load(); since != nil {
		return time.Since(*since)
	}
	return 0
}

// Fields returns the result's columns.
func (c *Cursor) Fields() []wayang.Field { return c.spool.fields }

// Cancel stops the job. The pending or next call of Next fails.
func (c *Cursor) Cancel() { c.cancel(ErrCancelled) }

// Close stops the job, which cleans up in the background.
func (c *Cursor) Close() { c.closeWith(errClosed) }

func (c *Cursor) closeWith(cause error) {
	c.cancel(cause)
	c.leave()
}

// Page is some rows of a result. It counts against the server's memory until it is released.
type Page struct {
	*vector.Batch
	More   bool   // rows may follow; such a page is never empty
	Buffer []byte // for the listener to encode the rows in; it is reused with the page

	cursor *Cursor
	held   int64
}

// Release ends the use of the page and its buffer. A listener calls it once the client has been sent the rows.
func (p *Page) Release() {
	p.cursor.server.space.pages.release(p.held)
	p.held = 0
	p.cursor.pages.Put(p)
}

// Next returns a page of at most so many rows. The last page closes the cursor, and so does an error, or the end of
// ctx.
func (c *Cursor) Next(ctx context.Context, rows int) (*Page, error) {
	c.expiry.Stop()
	c.idleSince.Store(nil)
	page, room := c.newPage()
	if err := c.fill(ctx, page, max(rows, 1), room); err != nil {
		return nil, err
	}
	page.held = 2 * page.Size() // with the buffer
	c.server.space.pages.hold(page.held)
	c.server.counters.rows.Add(int64(page.Len))
	if page.More {
		c.rest()
	} else {
		c.Close()
	}
	return page, nil
}

// newPage returns an empty page, and the bytes that it may take. A client that stops reading its socket holds a page,
// so pages are small while the server is short of memory.
func (c *Cursor) newPage() (page *Page, room int64) {
	room = smallBytes
	if c.server.space.pages.hasRoom(0) {
		room = pageBytes
		page, _ = c.pages.Get().(*Page)
	}
	if page == nil {
		page = &Page{Batch: NewBatch(c.Fields()), cursor: c}
	}
	page.Reset()
	return page, room
}

// fill also looks past the page's last row, so that a client seldom has to fetch an empty page.
func (c *Cursor) fill(ctx context.Context, page *Page, most int, room int64) error {
	scratch := c.spool.batches.Get().(*vector.Batch)
	defer c.spool.batches.Put(scratch)
	var impatience <-chan time.Time
	for {
		ready, ended, err := c.await(ctx, impatience)
		page.More = !ended
		if err != nil || !ready || page.Len == most {
			return err
		}
		rows, err := c.spool.peek(scratch)
		if err := c.check(ctx, err); err != nil {
			return err
		}
		rows.to = min(rows.to, rows.from+most-page.Len)
		rows, bytes := rows.within(room)
		if bytes > room && page.Len > 0 {
			return nil
		}
		rows.appendTo(page.Batch)
		c.spool.skip(rows)
		room -= bytes
		if impatience == nil {
			impatience = time.After(linger)
		}
	}
}

// await waits until the spool has rows ready, the rows have ended, or impatience comes.
func (c *Cursor) await(ctx context.Context, impatience <-chan time.Time) (ready, ended bool, err error) {
	for {
		jobEnded := isClosed(c.ended) // comes first, since the job adds rows before it ends
		if c.hasRows() {
			return true, false, c.check(ctx, nil)
		}
		if jobEnded {
			return false, true, c.check(ctx, c.failure)
		}
		select {
		case <-c.spool.added:
			continue
		case <-c.ended:
			continue
		case <-impatience:
		case <-ctx.Done():
		case <-c.ctx.Done():
		}
		return false, false, c.check(ctx, nil)
	}
}
