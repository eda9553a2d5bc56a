package postgres

import (
	"context"
	"slices"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/internal/base/guard"
	"github.com/wayang/wayang/jdbc/internal/core"
)

// pageRows is the most rows that are taken from a job at once.
const pageRows = 16 << 10

// result is a query's rows, which are read in order. While the client is sent one page, a goroutine fetches and encodes
// the next. So a client that asks for a few rows at a time finds them ready too.
type result struct {
	fields []wayang.Field
	cursor *core.Cursor // nil if all the rows are in the page
	view   *sessionView // nil unless the rows are a query's

	page  *page      // nil before the first
	ahead chan *page // the next page, if it is on its way
	err   error      // that has ended the rows

	position  int64 // the rows that have been read, and one more once a read has found the end
	isPastEnd bool

	// The encoder of the last read, which is kept for as long as the client asks for the same form.
	encoder  *encoder
	formats  formats
	settings *settings
}

// dataRows returns the encoder of the result's rows as the answer to a query.
func (r *result) dataRows(formats formats, s *settings) *encoder {
	if r.encoder == nil || r.settings != s || !slices.Equal(r.formats, formats) {
		r.encoder, r.formats, r.settings = newDataRows(r.fields, formats, s), formats, s
	}
	return r.encoder
}

// output is where rows go, and in what form.
type output struct {
	encoder *encoder
	send    func(messages []byte) error
}

// read sends at most so many rows to an output, or skips them if that is nil. It returns how many there were.
func (c *connection) read(r *result, most int64, out *output) (count int64, err error) {
	var encoder *encoder
	if out != nil {
		encoder = out.encoder
	}
	for count < most && r.err == nil && !r.isPastEnd {
		switch {
		case r.page != nil && r.page.unread() > 0:
			if most-count > int64(r.page.unread()) {
				r.readAhead(c.ctx, encoder)
			}
			rows := int(min(int64(r.page.unread()), most-count))
			r.err = r.page.take(rows, out)
			count += int64(rows)
		case r.page != nil && !r.page.more:
			r.isPastEnd = true
			r.position++
		default:
			r.err = r.turnPage(c.workContext(), int(min(most-count, pageRows)), encoder)
			for _, warning := range r.cursor.Warnings() {
				c.warn(stateWarning, warning)
			}
		}
	}
	r.position += count
	if r.err == nil {
		r.err = c.applyChanges(r.view)
	}
	if r.err != nil || r.isPastEnd {
		r.release()
	}
	r.readAhead(c.ctx, encoder) // while the client is busy with these rows
	return count, r.err
}

// turnPage replaces the page that has been read. It waits for no more of the first rows than are wanted.
func (r *result) turnPage(ctx context.Context, wanted int, encoder *encoder) error {
	r.page.release()
	r.page = nil
	if r.ahead == nil {
		r.page = fetchPage(ctx, r.cursor, wanted, encoder)
	} else {
		select {
		case r.page = <-r.ahead:
			r.ahead = nil
		case <-ctx.Done():
		}
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return r.page.err
}

// readAhead starts on the next page, if there is one. That work outlives the statement, and ends with the cursor.
func (r *result) readAhead(ctx context.Context, encoder *encoder) {
	if r.ahead == nil && r.page != nil && r.page.more {
		ahead, cursor := make(chan *page, 1), r.cursor
		r.ahead = ahead
		go func() { ahead <- fetchPage(ctx, cursor, pageRows, encoder) }()
	}
}

// fetchPage returns a cursor's next rows, encoded unless the encoder is nil.
func fetchPage(ctx context.Context, cursor *core.Cursor, rows int, encoder *encoder) *page {
	p := new(page)
	p.err = guard.Func(func() error {
		source, err := cursor.Next(ctx, rows)
		if err != nil {
			return err
		}
		p.source, p.rows, p.more = source, source.Batch, source.More
		return p.encode(encoder)
	})()
	return p
}

var errClosedResult = core.Errorf(stateUnknownCursor, "the cursor is closed")

// close stops the job. A FETCH that has not finished then fails.
func (r *result) close() {
	r.release()
	r.err = errClosedResult
}

func (r *result) release() {
	if r.cursor != nil {
		r.cursor.Close()
	}
	if r.ahead != nil {
		(<-r.ahead).release()
	}
	r.page.release()
	r.page, r.ahead = nil, nil
}
