package parquet

import (
	"cmp"
	"io"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/wayang/wayang/internal/base/guard"
)

const (
	localReadBytes  = 128 << 10 // small enough to be still in cache when it is decoded
	remoteReadBytes = 16 << 20
	remoteGapBytes  = 512 << 10 // reading this much for nothing is cheaper than another request
)

// remoteStep returns the most to request at once for each of so many chunks, which a worker reads side by side.
func remoteStep(chunks int) int {
	const together, least = 2 * remoteReadBytes, 1 << 20
	return min(max(together/max(chunks, 1), least), remoteReadBytes)
}

// chunkBytes is a window that slides over a column chunk, so that memory does not grow with the row group.
type chunkBytes struct {
	file      io.ReaderAt
	next, end int64  // the part of the chunk that is not yet read
	step      int    // the least that is worth a read
	jumped    bool   // over bytes that were never read, so more may soon be skipped
	window    []byte // read but not consumed; padded
	buf       []byte
}

func (b *chunkBytes) reset(file io.ReaderAt, c *chunk, step int) {
	*b = chunkBytes{file: file, next: c.start, end: c.end, step: step, buf: b.buf}
}

// left returns how many bytes of the chunk are not consumed.
func (b *chunkBytes) left() int64 { return int64(len(b.window)) + b.end - b.next }

func (b *chunkBytes) stepEnd() int64 { return min(b.end, b.next+int64(b.step)) }

// need makes the window hold n bytes, or all that are left. It ends the life of those already consumed.
func (b *chunkBytes) need(n int) error {
	if n <= len(b.window) || b.next == b.end {
		return nil
	}
	step := b.step
	if b.jumped {
		step, b.jumped = step/32, false
	}
	b.buf = padded(b.buf, int(min(int64(max(n+headerGuess, step)), b.left())))
	fresh := b.buf[copy(b.buf, b.window):]
	err := readFull(b.file, fresh, b.next)
	b.window, b.next = b.buf, b.next+int64(len(fresh))
	return err
}

// prefetcher starts the chunks of a row group on a remote store, with one request for each run of neighbours and
// the requests in parallel.
type prefetcher struct{ bufs [][]byte }

func (p *prefetcher) fetch(chunks []*chunkBytes) error {
	slices.SortFunc(chunks, func(a, b *chunkBytes) int { return cmp.Compare(a.next, b.next) })
	if len(p.bufs) < len(chunks) {
		p.bufs = make([][]byte, len(chunks))
	}
	var group errgroup.Group
	group.SetLimit(concurrentReads)
	for i := 0; len(chunks) > 0; i++ {
		start, end, n := chunks[0].next, chunks[0].stepEnd(), 1
		for ; n < len(chunks) && chunks[n].next-end <= remoteGapBytes && chunks[n].stepEnd()-start <= remoteReadBytes; n++ {
			end = max(end, chunks[n].stepEnd())
		}
		p.bufs[i] = padded(p.bufs[i], int(end-start))
		file, buf := chunks[0].file, p.bufs[i]
		group.Go(guard.Func(func() error { return readFull(file, buf, start) }))
		for _, c := range chunks[:n] {
			stop := min(c.end, end)
			c.window, c.next = buf[c.next-start:stop-start], stop
		}
		chunks = chunks[n:]
	}
	return group.Wait()
}
