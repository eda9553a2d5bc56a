package parquet

import (
	"encoding/binary"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go/format"

	"github.com/wayang/wayang/internal/storage/formats/snappy"
)

// snappyFragment is how many bytes the reference compressor takes at a time. None of its elements is longer, or refers
// further back.
const snappyFragment = 64 << 10

// snappyReader streams a page that is one Snappy block, keeping only the last fragment of what it has decoded. A block
// from another compressor may need more; that one is decompressed whole.
type snappyReader struct {
	page   largePage
	stored chunkBytes

	decoded  []byte // the latest bytes of the page
	unread   []byte // the end of decoded
	produced int    // bytes of the page, up to the end of decoded
}

func (r *snappyReader) Read(p []byte) (int, error) {
	if len(r.unread) == 0 {
		if r.produced >= r.page.fullSize {
			return 0, io.EOF
		}
		err := r.decodePiece()
		if err == nil && len(r.unread) == 0 {
			err = r.decodeWhole()
		}
		if err != nil {
			return 0, err
		}
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

func (r *snappyReader) decodePiece() error {
	const room = 4 * snappyFragment
	if err := r.stored.need(snappyFragment + 2*binary.MaxVarintLen32); err != nil {
		return err
	}
	if r.produced == 0 {
		size, header := binary.Uvarint(r.stored.window)
		if header <= 0 || size != uint64(r.page.fullSize) {
			return errPageSize
		}
		r.stored.window, r.decoded = r.stored.window[header:], slices.Grow(r.decoded, snappyFragment+room)
	}
	history := r.decoded[max(len(r.decoded)-snappyFragment, 0):]
	buf := r.decoded[:len(history)+min(room, r.page.fullSize-r.produced)]
	start := copy(buf, history)
	end, rest := snappy.DecodeElements(buf, start, r.stored.window)
	r.stored.window, r.decoded, r.unread = rest, buf[:end], buf[start:end]
	r.produced += end - start
	return nil
}

func (r *snappyReader) decodeWhole() error {
	stored := make([]byte, r.page.stored.left())
	if err := readFull(r.page.stored.file, stored, r.page.stored.next); err != nil {
		return err
	}
	whole := make([]byte, r.page.fullSize)
	r.unread, r.produced = whole[r.produced:], len(whole)
	return decompress(format.Snappy, whole, stored)
}
