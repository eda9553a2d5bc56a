package parquet

import (
	"bufio"
	"errors"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"

	"github.com/wayang/wayang/platforms/vector"
)

// Most pages have about 1 MiB, and are decompressed whole. But DuckDB writes pages of up to 100 MB, and Arrow puts
// 1,024 values in a page however long they are. Such a page is streamed through a small window instead.

// Tests lower these.
var (
	largePageBytes = 4 << 20
	windowBytes    = 512 << 10
)

// largePage is where the part of a page lies that the codec covers.
type largePage struct {
	stored   chunkBytes // with nothing read
	codec    format.CompressionCodec
	fullSize int
	previous *pageStream // whose buffers it may take, or nil
}

// isLarge reports whether the page whose header was just read should be streamed. Only PLAIN values can be.
func (p *pages) isLarge(l *leaf) bool {
	if int(p.header.UncompressedPageSize) <= largePageBytes || l.physical == format.Boolean {
		return false
	}
	switch p.chunk.codec {
	case format.Uncompressed, format.Snappy, format.Gzip, format.Zstd:
		return p.header.Type == format.DictionaryPage ||
			p.header.Type == format.DataPage && p.header.DataPageHeader.V.Encoding == format.Plain ||
			p.header.Type == format.DataPageV2 && p.header.DataPageHeaderV2.V.Encoding == format.Plain
	default:
		return false
	}
}

// large passes the body of that page, and returns where it lies.
func (p *pages) large() (largePage, error) {
	start := p.bytes.next - int64(len(p.bytes.window))
	page := largePage{
		stored:   chunkBytes{file: p.bytes.file, next: start, end: start + int64(p.header.CompressedPageSize)},
		codec:    p.chunk.codec,
		fullSize: int(p.header.UncompressedPageSize),
	}
	page.stored.step = min(p.bytes.step, largePageBytes)
	if int64(page.fullSize) > max(p.chunk.uncompressed, trustedPageBytes) {
		return page, errLargePage
	}
	if err := p.pass(); err != nil || p.header.CRC == 0 {
		return page, err
	}
	sum := crc32.NewIEEE()
	if _, err := page.storedReader().WriteTo(sum); err != nil {
		return page, err
	}
	if sum.Sum32() != uint32(p.header.CRC) {
		return page, errChecksum
	}
	return page, nil
}

func (p largePage) storedReader() *bufio.Reader {
	return bufio.NewReaderSize(io.NewSectionReader(p.stored.file, p.stored.next, p.stored.left()), p.stored.step)
}

func (p largePage) open() (stream *pageStream, err error) {
	stream = &pageStream{left: p.fullSize}
	var spare snappyReader
	if previous := p.previous; previous != nil {
		stream.buf, p.previous = previous.buf, nil
		if source, ok := previous.source.(*snappyReader); ok {
			spare = *source
		}
	}
	switch p.codec {
	case format.Snappy:
		source := &snappyReader{page: p, stored: p.stored, decoded: spare.decoded[:0]}
		source.stored.buf, stream.source = spare.stored.buf, source
	case format.Gzip:
		stream.source, err = gzip.NewReader(p.storedReader())
	case format.Zstd:
		// With no concurrency the reader starts no goroutine, and need not be closed.
		stream.source, err = zstd.NewReader(p.storedReader(), zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true))
	default:
		stream.source = p.storedReader()
	}
	return stream, withoutEOF(err)
}

// withoutEOF keeps a scan's caller from taking a short page for the end of the rows.
func withoutEOF(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errShortPage
	}
	return err
}

// openData reads the levels of a data page, and returns the stream of its values.
func (p largePage) openData(header *format.PageHeader, at levels) (page dataPage, err error) {
	page.encoding = format.Plain
	if header.Type == format.DataPageV2 {
		return p.openDataV2(&header.DataPageHeaderV2.V)
	}
	v1 := &header.DataPageHeader.V
	page.entries = int(v1.NumValues)
	page.stream, err = p.open()
	if err != nil {
		return page, err
	}
	page.repetitions, err = page.stream.levels(at.repeats, v1.RepetitionLevelEncoding)
	if err != nil {
		return page, err
	}
	page.definitions, err = page.stream.levels(at.defined, v1.DefinitionLevelEncoding)
	return page, err
}

func (p largePage) openDataV2(header *format.DataPageHeaderV2) (page dataPage, err error) {
	middle, end, ok := levelBounds(header, min(int(p.stored.left()), p.fullSize))
	if !ok {
		return page, errShortPage
	}
	encoded := padded(nil, end)
	if err := readFull(p.stored.file, encoded, p.stored.next); err != nil {
		return page, err
	}
	p.stored.next, p.fullSize = p.stored.next+int64(end), p.fullSize-end
	if !isCompressed(header) || p.stored.left() == 0 {
		p.codec = format.Uncompressed
	}
	page = dataPage{
		entries: int(header.NumValues), encoding: format.Plain,
		repetitions: encoded[:middle], definitions: encoded[middle:],
	}
	page.stream, err = p.open()
	return page, err
}

// pageStream is a window that slides over the decompressed bytes of a large page.
type pageStream struct {
	source      io.Reader
	left        int    // how many bytes are not yet in the window
	window, buf []byte // padded
}

// refill adds to the window. It at least doubles it, so that one long value takes few steps.
func (s *pageStream) refill() error {
	if s.left == 0 {
		return errShortPage
	}
	kept := len(s.window)
	size := min(max(windowBytes, kept), s.left)
	s.buf = padded(s.buf, kept+size)
	copy(s.buf, s.window)
	s.window, s.left = s.buf, s.left-size
	_, err := io.ReadFull(s.source, s.buf[kept:])
	return withoutEOF(err)
}

// levels returns a copy of the levels that start the stream.
func (s *pageStream) levels(greatest int32, e format.Encoding) ([]byte, error) {
	for {
		encoded, rest, err := cutLevels(s.window, greatest, e)
		if err == nil {
			s.window = rest
			return append(padded(nil, len(encoded))[:0], encoded...), nil
		}
		if errors.Is(err, errShortPage) {
			err = s.refill()
		}
		if err != nil {
			return nil, err
		}
	}
}

// ready returns how many whole values the window holds: at least one, and no more than most.
func (s *pageStream) ready(l *leaf, most int) (int, error) {
	for {
		var count int
		if l.width > 0 {
			count = min(len(s.window)/l.width, most)
		} else {
			count, _ = countByteArrays(s.window, most)
		}
		if count > 0 {
			return count, nil
		}
		if err := s.refill(); err != nil {
			return 0, err
		}
	}
}

// decode appends the next n values to v.
func (s *pageStream) decode(l *leaf, v *vector.Vector, n int) error {
	for n > 0 {
		count, err := s.ready(l, n)
		if err != nil {
			return err
		}
		s.window, err = l.decode(v, s.window, count)
		if err != nil {
			return err
		}
		n -= count
	}
	return nil
}

// largeDictionary is a dictionary that has not been loaded. Writers number values in the order in which they first
// appear, so until a value repeats, the codes count up and the values can be streamed.
type largeDictionary struct {
	page   largePage
	size   int
	stream *pageStream
	next   int // the code of the stream's next value
}

// continuesWith reports whether the codes name the stream's next values, and if so counts them as read.
func (d *largeDictionary) continuesWith(codes []int32) bool {
	for i, code := range codes {
		if int(code) != d.next+i || int(code) >= d.size {
			return false
		}
	}
	d.next += len(codes)
	return true
}

func (d *largeDictionary) load(l *leaf, into *vector.Vector) error {
	stream, err := d.page.open()
	if err != nil {
		return err
	}
	if into.Layout == vector.Strings {
		into.Data = make([]byte, 0, d.page.fullSize)
	}
	if err := stream.decode(l, into, d.size); err != nil {
		return err
	}
	return checkText(into)
}
