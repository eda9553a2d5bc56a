// Package deletionvector decodes the positions of a file's deleted rows, which Delta and Iceberg store alike: a magic
// number and then a 64-bit Roaring bitmap in its portable form.
package deletionvector

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/wayang/wayang/internal/base/guard"
	"github.com/wayang/wayang/platforms/vector"
)

const (
	magic     = 1681511377
	wordBytes = 4
	// FrameBytes is how much longer a framed vector is than a bare one.
	FrameBytes = 2 * wordBytes
)

var errCutShort = errors.New("the deletion vector is corrupt: it is cut short")

// MarkFramed is [Mark] for a vector as files hold it: after its length, and before its checksum.
func MarkFramed(framed []byte, deleted vector.Bitmap, rows int64) error {
	if len(framed) < FrameBytes {
		return errCutShort
	}
	data, checksum := framed[wordBytes:len(framed)-wordBytes], framed[len(framed)-wordBytes:]
	if int64(binary.BigEndian.Uint32(framed)) != int64(len(data)) {
		return errors.New("the deletion vector is corrupt: its length is not the recorded one")
	}
	if binary.BigEndian.Uint32(checksum) != crc32.ChecksumIEEE(data) {
		return errors.New("the deletion vector is corrupt: its checksum does not match")
	}
	return Mark(data, deleted, rows)
}

// Mark sets the bit of each position in a vector. The bitmap covers the given number of rows.
func Mark(data []byte, deleted vector.Bitmap, rows int64) (err error) {
	defer guard.Recover(&err) // roaring trusts what it has decoded
	r := bytes.NewReader(data)
	var header struct {
		Magic   uint32
		Buckets uint64
	}
	if binary.Read(r, binary.LittleEndian, &header) != nil {
		return errCutShort
	}
	if header.Magic != magic {
		return errors.New("the deletion vector is corrupt: it does not start with the magic number")
	}
	for range header.Buckets {
		if err := markBucket(r, deleted, rows); err != nil {
			return err
		}
	}
	return nil
}

// markBucket reads the positions that share their upper 32 bits.
func markBucket(r *bytes.Reader, deleted vector.Bitmap, rows int64) error {
	var upper uint32
	if binary.Read(r, binary.LittleEndian, &upper) != nil {
		return errCutShort
	}
	var lower roaring.Bitmap
	if _, err := lower.ReadFrom(r); err != nil {
		return fmt.Errorf("the deletion vector is corrupt: %w", err)
	}
	for positions := lower.Iterator(); positions.HasNext(); {
		position := uint64(upper)<<32 | uint64(positions.Next())
		if position >= uint64(rows) {
			return fmt.Errorf("the deletion vector names row %d of a file with %d rows", position, rows)
		}
		deleted.Set(int(position))
	}
	return nil
}
