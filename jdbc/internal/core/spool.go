package core

import (
	"sync"

	"github.com/wayang/wayang/internal/compute/spill"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

const (
	// pageBytes bounds a page or a chunk of several rows. Even with every byte escaped, a page fits a frame.
	pageBytes = 2 << 20
	// smallBytes bounds them when the server is short of memory. Every result may hold this much.
	smallBytes = 8 << 10
	// spoolMemory is the most that one spool keeps in memory.
	spoolMemory = 4 * pageBytes
	// blockBytes bounds a chunk on disk. A block is read again for each page that takes rows from it, so that an idle
	// reader holds none.
	blockBytes = 128 << 10
	// segmentBytes is the size at which a spool starts another file. A file's space comes back once all of it is read.
	segmentBytes = 64 << 20
)

// spool is a queue of the rows that a job has produced and its client has not read. It keeps them in memory while the
// server has some to spare, and then on disk. One goroutine adds rows, and another takes them.
type spool struct {
	space   *space
	fields  []operators.Field
	batches sync.Pool     // to fill again; the collector empties the pool of an idle reader
	added   chan struct{} // signalled when rows are added
	taken   chan struct{} // signalled when a chunk has been read

	mu       sync.Mutex
	chunks   []chunk
	at       int // the rows of the first chunk that have been read
	bytes    int64
	inMemory int64
	segment  *segment // that takes the next block, or nil
	diskErr  error    // after which the spool writes no more blocks
	closed   bool
}

// chunk is a batch in memory, or else a block of a segment.
type chunk struct {
	batch   *vector.Batch
	segment *segment
	block   spill.Block
	bytes   int64
}

// segment is one file of a spool.
type segment struct {
	file   *spill.File
	bytes  int64
	unread int // blocks
}

func newSpool(space *space, fields []operators.Field) *spool {
	s := &spool{space: space, fields: fields, added: make(chan struct{}, 1), taken: make(chan struct{}, 1)}
	s.batches.New = func() any { return NewBatch(fields) }
	return s
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// unread returns how much the spool holds.
func (s *spool) unread() (chunks int, bytes int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.chunks), s.bytes
}

// add copies the first of some rows, and returns how many. It returns 0 if there is no room, which an empty spool
// always has. The spool uses the disk only while it holds less than diskUpTo bytes.
func (s *spool) add(rows rowRange, diskUpTo int64) int {
	page, bytes := rows.within(pageBytes)
	s.mu.Lock()
	empty := len(s.chunks) == 0
	memoryHasRoom := s.inMemory+bytes <= spoolMemory && s.space.spools.hasRoom(bytes)
	diskHasRoom := s.diskErr == nil && s.bytes < diskUpTo && s.space.diskHasRoom()
	s.mu.Unlock()

	if memoryHasRoom {
		return s.addToMemory(page, s.batches.Get().(*vector.Batch))
	}
	if diskHasRoom && (!empty || bytes > smallBytes) {
		if count := s.addToDisk(rows); count > 0 {
			return count
		}
	}
	if empty {
		small, _ := rows.within(smallBytes)
		return s.addToMemory(small, NewBatch(s.fields))
	}
	return 0
}

func (s *spool) addToMemory(rows rowRange, batch *vector.Batch) int {
	batch.Reset()
	rows.appendTo(batch)
	c := chunk{batch: batch, bytes: batch.Size()}

	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closed {
		s.inMemory += c.bytes
		s.space.spools.hold(c.bytes)
		s.push(c)
	}
	return rows.len()
}

func (s *spool) addToDisk(rows rowRange) int {
	rows, bytes := rows.within(blockBytes)
	batch := s.batches.Get().(*vector.Batch)
	defer s.batches.Put(batch)
	batch.Reset()
	rows.appendTo(batch)

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return rows.len()
	}
	if s.segment == nil || s.segment.bytes >= segmentBytes {
		s.segment = &segment{file: s.space.disk.NewFile()}
	}
	seg := s.segment
	seg.unread++
	block, err := seg.file.Write(batch)
	if err != nil {
		s.diskErr = err
		s.releaseBlock(seg)
		return 0
	}
	seg.bytes += int64(block.Bytes)
	s.space.diskUsed.Add(int64(block.Bytes))
	s.push(chunk{segment: seg, block: block, bytes: bytes})
	return rows.len()
}

func (s *spool) push(c chunk) {
	s.chunks = append(s.chunks, c)
	s.bytes += c.bytes
	signal(s.added)
}

// peek returns the next rows, which stay valid until skip or the next peek. There are none if the spool is empty.
// Rows on disk are read into scratch.
func (s *spool) peek(scratch *vector.Batch) (rowRange, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.chunks) == 0 {
		return rowRange{}, nil
	}
	first := s.chunks[0]
	if first.batch != nil {
		return rowRange{first.batch, s.at, first.batch.Len}, nil
	}
	err := first.segment.file.Read(first.block, scratch)
	return rowRange{scratch, s.at, scratch.Len}, err
}

// skip drops the first of the rows that peek returned.
func (s *spool) skip(rows rowRange) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.at = rows.to
	if s.closed || rows.to < rows.batch.Len {
		return
	}
	if batch := s.chunks[0].batch; batch != nil {
		s.batches.Put(batch)
	}
	s.dropFirst()
	signal(s.taken)
}

func (s *spool) dropFirst() {
	first := s.chunks[0]
	s.chunks[0] = chunk{}
	s.chunks, s.at = s.chunks[1:], 0
	s.bytes -= first.bytes
	if first.batch == nil {
		s.releaseBlock(first.segment)
		return
	}
	s.inMemory -= first.bytes
	s.space.spools.release(first.bytes)
}

func (s *spool) releaseBlock(seg *segment) {
	seg.unread--
	if seg.unread > 0 {
		return
	}
	seg.file.Close()
	s.space.diskUsed.Add(-seg.bytes)
	if s.segment == seg {
		s.segment = nil
	}
}

// diskFailure returns why the spool cannot write to disk, if it has tried and failed.
func (s *spool) diskFailure() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.diskErr
}

// close drops the rows, and any that are added later.
func (s *spool) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	for len(s.chunks) > 0 {
		s.dropFirst()
	}
}
