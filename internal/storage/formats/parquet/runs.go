package parquet

import (
	"encoding/binary"
	"math"

	"github.com/parquet-go/bitpack"

	"github.com/wayang/wayang/internal/base/simd"
)

// padding is the capacity that every buffer keeps past its end, for vector instructions to read into.
const padding = 64

// padded returns a buffer of n bytes, in buf's memory if that has room for them and the padding.
func padded(buf []byte, n int) []byte {
	if cap(buf) < n+padding {
		return make([]byte, n, n+n/8+padding)
	}
	return buf[:n]
}

// runs decodes the hybrid of run lengths and bit packing in which levels and dictionary codes are stored. It decodes
// only as much as it is asked for, so its output stays in the processor's cache.
type runs struct {
	src   []byte // padded
	width int    // of a value, in bits

	value    int32
	repeated int      // how many more times value comes
	packed   int      // how many packed values are at the start of src
	group    [8]int32 // values are packed in eights, so a read may end within one
	grouped  int      // how many at the end of group are unread
}

func (r *runs) reset(src []byte, width int) { *r = runs{src: src, width: width} }

// read fills dst with the next values.
func (r *runs) read(dst []int32) (err error) {
	for len(dst) > 0 && err == nil {
		n := 0
		switch {
		case r.grouped > 0:
			n = copy(dst, r.group[len(r.group)-r.grouped:])
			r.grouped -= n
		case r.repeated > 0:
			n = min(len(dst), r.repeated)
			simd.Fill(dst[:n], r.value)
			r.repeated -= n
		case r.packed >= len(r.group) && len(dst) >= len(r.group):
			n = min(len(dst), r.packed) &^ (len(r.group) - 1)
			r.unpack(dst[:n])
		case r.packed > 0:
			r.unpackGroup()
		default:
			n = r.readWholeRuns(dst)
			if n == 0 {
				err = r.nextRun()
			}
		}
		dst = dst[n:]
	}
	return err
}

// readWholeRuns decodes many short runs in one call, if the processor allows, and returns the number of their values.
func (r *runs) readWholeRuns(dst []int32) int {
	if !useAVX2 || r.width == 0 || r.width >= len(packings) || len(r.src) == 0 || cap(r.src)-len(r.src) < padding/2 {
		return 0
	}
	written, used := wholeRunsAVX2(&dst[0], len(dst), &r.src[0], len(r.src), &packings[r.width])
	r.src = r.src[used:]
	return written
}

// packing is how the assembly unpacks eight values of one width. Each half of a register takes four of them.
type packing struct {
	bytes        [8][4]byte // of its half, that hold each value
	shifts       [8]uint32
	width        int
	mask         uint32
	repeatedMask uint32 // a repeated value takes whole bytes
}

var packings = func() (all [26]packing) {
	for width := range all {
		p := &all[width]
		p.width, p.mask, p.repeatedMask = width, 1<<width-1, uint32(uint64(1)<<((width+7)&^7)-1)
		for i := range p.bytes {
			bit := i*width - i/4*(width/2*8)
			first := byte(bit / 8)
			p.bytes[i], p.shifts[i] = [4]byte{first, first + 1, first + 2, first + 3}, uint32(bit%8)
		}
	}
	return all
}()

// skip passes over the next n values.
func (r *runs) skip(n int) error {
	for n > 0 {
		passed := 0
		switch {
		case r.repeated > 0:
			passed = min(n, r.repeated)
			r.repeated -= passed
		case r.grouped == 0 && min(n, r.packed) >= len(r.group):
			passed = min(n, r.packed) &^ (len(r.group) - 1)
			r.src, r.packed = r.src[passed*r.width/8:], r.packed-passed
		case r.grouped > 0:
			passed = min(n, r.grouped)
			r.grouped -= passed
		case r.packed > 0:
			r.unpackGroup()
		default:
			if err := r.nextRun(); err != nil {
				return err
			}
		}
		n -= passed
	}
	return nil
}

// skipRun passes over the next n values if they are one run of value, and reports whether it did.
func (r *runs) skipRun(value int32, n int) bool {
	if r.grouped+r.repeated+r.packed == 0 && r.nextRun() != nil || r.repeated < n || r.value != value {
		return false
	}
	r.repeated -= n
	return true
}

func (r *runs) unpackGroup() {
	r.grouped = min(r.packed, len(r.group))
	r.unpack(r.group[len(r.group)-r.grouped:])
}

func (r *runs) unpack(dst []int32) {
	bitpack.Unpack(dst, r.src, uint(r.width))
	r.src = r.src[(len(dst)*r.width+7)/8:]
	r.packed -= len(dst)
}

func (r *runs) nextRun() error {
	header, size := binary.Uvarint(r.src)
	if size <= 0 || header > math.MaxUint32 {
		return errShortPage
	}
	src, count := r.src[size:], int(header>>1)
	switch valueBytes := (r.width + 7) / 8; {
	case header&1 == 1 && r.width == 0:
		r.value, r.repeated = 0, 8*count
	case header&1 == 1:
		r.packed = 8 * count
		if count*r.width > len(src) { // some writers leave out the unused end of the last run
			r.packed = 8 * len(src) / r.width
		}
	case valueBytes > len(src):
		return errShortPage
	default:
		r.value = int32(uint64(binary.LittleEndian.Uint32(src[:4])) & (1<<(8*valueBytes) - 1))
		r.repeated, src = count, src[valueBytes:]
	}
	r.src = src
	return nil
}

func fill[T any](dst []T, value T) {
	for i := range dst {
		dst[i] = value
	}
}
