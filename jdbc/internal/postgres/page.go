package postgres

import (
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/wayang/wayang/internal/base/guard"
	"github.com/wayang/wayang/jdbc/internal/core"
	"github.com/wayang/wayang/platforms/vector"
)

// page is some rows of a result, and their messages.
type page struct {
	source *core.Page // which holds the rows, if they come from a job
	rows   *vector.Batch
	more   bool // other pages follow
	err    error

	next    int      // the first row that has not been read
	encoder *encoder // that has made the parts; nil if there are none
	parts   []*part
}

// part is the messages of a run of rows. Each part of a page is encoded by a goroutine of its own.
type part struct {
	write    rowWriter
	first    int // row
	messages []byte
	starts   []int // of each row's message, and then the end of the last
}

func (p *page) unread() int { return p.rows.Len - p.next }

// encode makes the messages of the unread rows, unless the encoder is nil or has made them already.
func (p *page) encode(e *encoder) error {
	const leastRows = 1024 // that repay a goroutine
	if e == nil || e == p.encoder {
		return nil
	}
	p.dropParts()
	p.encoder = e
	// One processor is left to the job and the socket.
	count := max(min(p.unread()/leastRows, runtime.GOMAXPROCS(0)-1), 1)
	var others errgroup.Group
	var err error
	for i := range count {
		from, to := p.next+i*p.unread()/count, p.next+(i+1)*p.unread()/count
		part := e.newPart()
		p.parts = append(p.parts, part)
		fill := guard.Func(func() error { return e.encode(part, p.rows, from, to) })
		if i < count-1 {
			others.Go(fill)
		} else {
			err = fill()
		}
	}
	if earlier := others.Wait(); earlier != nil {
		return earlier
	}
	return err
}

// take sends the next rows to an output, or skips them if that is nil.
func (p *page) take(rows int, out *output) error {
	if out == nil {
		p.next += rows
		return nil
	}
	if err := p.encode(out.encoder); err != nil {
		return err
	}
	for _, part := range p.parts {
		from, to := max(p.next-part.first, 0), min(p.next+rows-part.first, len(part.starts)-1)
		if from >= to {
			continue
		}
		if err := out.send(part.messages[part.starts[from]:part.starts[to]]); err != nil {
			return err
		}
	}
	p.next += rows
	return nil
}

func (p *page) dropParts() {
	for _, part := range p.parts {
		p.encoder.spare.Put(part)
	}
	p.parts, p.encoder = nil, nil
}

// release ends the use of a page, which may be nil.
func (p *page) release() {
	if p == nil {
		return
	}
	p.dropParts()
	if p.source != nil {
		p.source.Release()
	}
}
