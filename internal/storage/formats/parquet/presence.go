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
	if entries == 0 || whole.skipRun(1, entries) {
		return nil
	}
	// Short runs of both kinds come in no pattern, so masks choose between them, and not branches.
	bitmap, word, size := p.bits[:cap(p.bits)], uint64(0), 0
	for at := 0; size < entries; {
		if at+1 >= len(src) {
			return errShortPage
		}
		header := uint64(src[at])
		at++
		if header >= 0x80 {
			var length int
			header, length = binary.Uvarint(src[at-1 : len(src)-1])
			if length <= 0 || header>>32 != 0 {
				return errShortPage
			}
			at += length - 1
		}
		packed, count := -int(header&1), int(header>>1)
		stored := min(count, len(src)-at) // some writers leave out the unused end of the last run
		end := min(size+(8*stored&packed|count&^packed), entries)
		repeated := -uint64(min(src[at], 1)) &^ uint64(packed)
		if end>>6+2 > len(bitmap) {
			bitmap, _ = extend(bitmap, end>>6+2)
		}
		for from := at; size < end; from += 8 & packed {
			n, filled := min(end-size, 64), size&63
			piece := binary.LittleEndian.Uint64(src[from:from+8])&uint64(packed) | repeated
			piece &= ^uint64(0) >> ((64 - n) & 63)
			word |= piece << filled
			bitmap[size>>6] = word
			full := -uint64((filled + n) >> 6)
			word, size = word&^full|piece>>1>>(63-filled), size+n
		}
		at += stored&packed | 1&^packed
	}
	bitmap[size>>6] = word
	p.bits = bitmap[:size>>6+2]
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
