package parquet

import (
	"encoding/binary"

	"github.com/wayang/wayang/internal/base/simd"
	"github.com/wayang/wayang/platforms/vector"
)

// pagePresence is the definition levels of a page in which each takes one bit. Their packed runs are a bitmap already.
type pagePresence struct {
	bits vector.Bitmap // with a spare word at the end; empty if every entry has a value
	next int
}

// reset decodes the levels of a page, which are padded.
func (p *pagePresence) reset(src []byte, entries int) error {
	p.bits, p.next = p.bits[:0], 0
	whole := runs{src: src, width: 1}
	if whole.skipRun(1, entries) {
		return nil
	}
	bitmap, word, filled := p.bits, uint64(0), 0
	for entries > 0 {
		header, size := binary.Uvarint(src)
		if size <= 0 || size == len(src) || header>>32 != 0 {
			return errShortPage
		}
		src = src[size:]
		packed := header&1 == 1
		count, run, source := int(header>>1), src, uint64(0)
		if packed {
			count = min(count, len(src)) // some writers leave out the unused end of the last run
			src, count = src[count:], 8*count
		} else {
			src, source = src[1:], -uint64(min(src[0], 1))
		}
		count = min(count, entries)
		entries -= count
		for at := 0; count > 0; at, count = at+8, count-64 {
			n := min(count, 64)
			if packed {
				source = binary.LittleEndian.Uint64(run[at : at+8])
			}
			piece := source & (^uint64(0) >> ((64 - n) & 63))
			word |= piece << (filled & 63)
			filled += n
			if filled >= 64 {
				filled -= 64
				bitmap, word = append(bitmap, word), piece>>1>>((n-filled-1)&63)
			}
		}
	}
	p.bits = append(bitmap, word, 0)
	return nil
}

// take returns the next n bits in the given mask, or nil if the whole page has values.
func (p *pagePresence) take(n int, mask *vector.Bitmap) vector.Bitmap {
	if len(p.bits) == 0 {
		return nil
	}
	*mask, _ = extend((*mask)[:0], (n+63)/64)
	src, shift := p.bits[p.next>>6:], uint(p.next&63)
	for i := range *mask {
		(*mask)[i] = src[i]>>shift | src[i+1]<<(64-shift)
	}
	p.next += n
	return *mask
}

// atLeast returns which of the levels are at least the given one, in the given mask.
func atLeast(mask *vector.Bitmap, values []int32, least int32) vector.Bitmap {
	*mask, _ = extend((*mask)[:0], (len(values)+63)/64)
	simd.Above(*mask, values, least-1)
	return *mask
}

// clearMissing clears the bits of valid, from the given one on, that are clear among the first n of a mask.
func clearMissing(valid vector.Bitmap, from int, mask vector.Bitmap, n int) {
	valid, shift := valid[from>>6:], uint(from&63)
	for i, word := range mask {
		missing := ^word &^ (^uint64(0) << uint(n-64*i))
		valid[i] &^= missing << shift
		if carried := missing >> (64 - shift); carried != 0 {
			valid[i+1] &^= carried
		}
	}
}
