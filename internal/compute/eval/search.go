package eval

import (
	bin "encoding/binary"
	"unicode/utf8"

	"github.com/wayang/wayang/internal/base/simd"
	"github.com/wayang/wayang/platforms/vector"
)

// The filters here rule out most rows of a vector of text, many bytes at a time.

// isSearchable reports whether v holds a text for each row, end to end.
func isSearchable(v *vector.Vector) bool { return v.Layout == vector.Strings && v.Len > 1 }

func wordOf(data []byte) uint64 {
	var word [8]byte
	copy(word[:], data)
	return bin.LittleEndian.Uint64(word[:])
}

// mayStartWith compares the first eight bytes, even if some of them belong to the next text.
func mayStartWith(v *vector.Vector, prefix string, rows, out []int32) []int32 {
	mask := ^uint64(0) >> (64 - 8*min(len(prefix), 8))
	want, data, offsets, n := wordOf([]byte(prefix[:min(len(prefix), 8)])), v.Data, v.Offsets, 0
	for _, row := range rows {
		out[n] = row
		if rest := data[offsets[row]:]; len(rest) >= 8 {
			n += bit(bin.LittleEndian.Uint64(rest)&mask == want)
		} else {
			n++
		}
	}
	return out[:n]
}

// selectContaining searches all the texts as one, so that a row without the needle costs no call of its own.
func selectContaining(v *vector.Vector, needle *simd.Needle, length int, rows, out []int32) []int32 {
	data, next, n := borrowedText(v.Data[:v.Offsets[v.Len]]), -1, 0
	for _, row := range rows {
		if start := int(v.Offsets[row]); next < start {
			found := needle.Index(data[start:])
			if found < 0 {
				break
			}
			next = start + found
		}
		out[n] = row
		n += bit(next+length <= int(v.Offsets[row+1]))
	}
	return out[:n]
}

const (
	eachByte = 0x0101010101010101
	highBits = eachByte * utf8.RuneSelf
)

func isASCII(text string) bool {
	var union uint64
	for ; len(text) >= 8; text = text[8:] {
		union |= bin.LittleEndian.Uint64([]byte(text[:8]))
	}
	for i := range len(text) {
		union |= uint64(text[i])
	}
	return union&highBits == 0
}
