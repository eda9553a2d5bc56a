package parquet

import (
	"fmt"
	"hash/crc32"
	"math/bits"
	"sync"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

const (
	headerGuess    = 512 // most page headers are shorter
	maxHeaderBytes = 64 << 20
	// A page may be this large even if the footer says that its whole chunk is smaller, as some writers miscount.
	trustedPageBytes = 16 << 20
)

var (
	errLargePage = corrupt("a page is larger than its column")
	errChecksum  = corrupt("a page does not match its checksum")
)

// pages reads the pages of a column chunk. A page's bytes are padded, and valid until the next page is read.
type pages struct {
	bytes  chunkBytes
	chunk  *chunk
	header format.PageHeader

	thrift       thrift.BytesReader
	decoder      *thrift.Decoder
	decompressed []byte
	borrowed     []*[]byte // from transientBuffers
}

// transientBuffers holds the bytes that are needed only while a page is opened: those that are still compressed, and
// those of a dictionary. Sharing them keeps a scan that waits for its consumer small.
var transientBuffers = sync.Pool{New: func() any { return new([]byte) }}

func (p *pages) borrow(size int) []byte {
	buf := transientBuffers.Get().(*[]byte)
	*buf = padded(*buf, size)
	p.borrowed = append(p.borrowed, buf)
	return *buf
}

// release ends the life of the borrowed bytes.
func (p *pages) release() {
	for _, buf := range p.borrowed {
		transientBuffers.Put(buf)
	}
	clear(p.borrowed)
	p.borrowed = p.borrowed[:0]
}

// readHeader reads the next page's header, whose length is only known once it has been decoded.
func (p *pages) readHeader() error {
	if p.decoder == nil {
		p.thrift = new(thrift.CompactProtocol).NewReaderFromBytes(nil)
		p.decoder = thrift.NewDecoder(p.thrift)
	}
	if p.bytes.left() == 0 {
		return corrupt("it has fewer values than rows")
	}
	for size := headerGuess; ; size *= 16 {
		if err := p.bytes.need(size); err != nil {
			return err
		}
		p.header = format.PageHeader{}
		p.thrift.ResetBytes(p.bytes.window)
		err := p.decoder.Decode(&p.header)
		if err == nil {
			p.bytes.window = p.bytes.window[p.thrift.BytesRead():]
			return nil
		}
		if p.bytes.next == p.bytes.end || size > maxHeaderBytes {
			return corrupt("a page header: %s", err.Error()) // not wrapped, since it may be io.EOF
		}
	}
}

// entries returns how many values the page has whose header was just read, if it is a data page.
func (p *pages) entries() int64 {
	switch p.header.Type {
	case format.DataPage:
		return int64(p.header.DataPageHeader.V.NumValues)
	case format.DataPageV2:
		return int64(p.header.DataPageHeaderV2.V.NumValues)
	default:
		return 0
	}
}

// pass leaves the body of that page unread.
func (p *pages) pass() error {
	size := int64(p.header.CompressedPageSize)
	if size < 0 || size > p.bytes.left() {
		return errLargePage
	}
	read := min(size, int64(len(p.bytes.window)))
	p.bytes.window, p.bytes.next = p.bytes.window[read:], p.bytes.next+size-read
	p.bytes.jumped = read < size
	return nil
}

// body returns the body of that page, as it is stored.
func (p *pages) body() ([]byte, error) {
	size, full := int(p.header.CompressedPageSize), int64(p.header.UncompressedPageSize)
	if size < 0 || int64(size) > p.bytes.left() || full < 0 || full > max(p.chunk.uncompressed, trustedPageBytes) {
		return nil, errLargePage
	}
	body, err := p.take(size)
	if err != nil {
		return nil, err
	}
	if p.header.CRC != 0 && crc32.ChecksumIEEE(body) != uint32(p.header.CRC) {
		return nil, errChecksum
	}
	return body, nil
}

// take consumes so many bytes. It spares the window from growing for bytes that are soon decoded into another place.
func (p *pages) take(size int) ([]byte, error) {
	transient := p.header.Type == format.DictionaryPage ||
		p.header.Type == format.DataPage && p.chunk.codec != format.Uncompressed
	if transient && size > max(len(p.bytes.window), p.bytes.step) {
		body := p.borrow(size)
		rest := body[copy(body, p.bytes.window):]
		err := readFull(p.bytes.file, rest, p.bytes.next)
		p.bytes.window, p.bytes.next = nil, p.bytes.next+int64(len(rest))
		return body, err
	}
	if err := p.bytes.need(size); err != nil {
		return nil, err
	}
	body := p.bytes.window[:size]
	p.bytes.window = p.bytes.window[size:]
	return body, nil
}

// expand decompresses the part of a page's body that follows the given number of bytes.
func (p *pages) expand(body []byte, from int) ([]byte, error) {
	if p.chunk.codec == format.Uncompressed || from == len(body) {
		return body[from:], nil
	}
	size := int(p.header.UncompressedPageSize) - from
	if p.header.Type == format.DictionaryPage {
		full := p.borrow(size)
		return full, decompress(p.chunk.codec, full, body)
	}
	p.decompressed = padded(p.decompressed, size)
	return p.decompressed, decompress(p.chunk.codec, p.decompressed, body[from:])
}

// dataPage is a data page of either version, taken apart.
type dataPage struct {
	entries                          int
	encoding                         format.Encoding
	repetitions, definitions, values []byte
	stream                           *pageStream // in place of values, for a large page
}

func (p *pages) dataV1(body []byte, at levels) (page dataPage, err error) {
	header := &p.header.DataPageHeader.V
	page = dataPage{entries: int(header.NumValues), encoding: header.Encoding}
	if body, err = p.expand(body, 0); err != nil {
		return page, err
	}
	if page.repetitions, body, err = cutLevels(body, at.repeats, header.RepetitionLevelEncoding); err != nil {
		return page, err
	}
	page.definitions, page.values, err = cutLevels(body, at.defined, header.DefinitionLevelEncoding)
	return page, err
}

func cutLevels(body []byte, greatest int32, e format.Encoding) (encoded, rest []byte, err error) {
	if greatest == 0 {
		return nil, body, nil
	}
	if e != format.RLE {
		return nil, nil, fmt.Errorf("levels in the encoding %s are not supported", e)
	}
	encoded, rest, ok := cutLengthPrefixed(body)
	if !ok {
		return nil, nil, errShortPage
	}
	return encoded, rest, nil
}

func (p *pages) dataV2(body []byte) (page dataPage, err error) {
	header := &p.header.DataPageHeaderV2.V
	middle, end, ok := levelBounds(header, min(len(body), int(p.header.UncompressedPageSize)))
	if !ok {
		return page, errShortPage
	}
	page = dataPage{
		entries: int(header.NumValues), encoding: header.Encoding,
		repetitions: body[:middle], definitions: body[middle:end], values: body[end:],
	}
	if isCompressed(header) {
		page.values, err = p.expand(body, end)
	}
	return page, err
}

// levelBounds returns where the two kinds of level end in a page of the second version, if that is within its size.
func levelBounds(header *format.DataPageHeaderV2, size int) (middle, end int, ok bool) {
	middle = int(header.RepetitionLevelsByteLength)
	end = middle + int(header.DefinitionLevelsByteLength)
	return middle, end, 0 <= middle && middle <= end && end <= size
}

func isCompressed(header *format.DataPageHeaderV2) bool {
	return header.IsCompressed.V || !header.IsCompressed.Valid
}

func levelWidth(greatest int32) int { return bits.Len32(uint32(greatest)) }
