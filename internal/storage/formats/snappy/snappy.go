// Package snappy decompresses blocks in the Snappy format, whole or in parts.
//
// A block is its decoded length and then a series of elements. Each is a literal, or a copy of bytes that were decoded
// before. Columns of numbers and short texts give elements of a few bytes in no pattern, so a decoder that branches on
// their kind spends its time on wrong guesses. With AVX2, the common elements are decoded here without such a branch,
// which the libraries do not offer; nor can they decode a part of a block.
package snappy

import (
	"encoding/binary"
	"errors"

	"github.com/klauspost/compress/snappy"
)

// ErrCorrupt is the error for a block that breaks the format's rules.
var ErrCorrupt = errors.New("the block is not valid")

// Decode fills dst, which must have the length that the block declares.
func Decode(dst, block []byte) error {
	size, header := binary.Uvarint(block)
	if header <= 0 || size != uint64(len(dst)) {
		return ErrCorrupt
	}
	if !useAVX2 {
		_, err := snappy.DecodeStrict(dst, block)
		return err
	}
	end, rest := DecodeElements(dst, 0, block[header:])
	if end < len(dst) || len(rest) > 0 {
		return ErrCorrupt
	}
	return nil
}

// slack is how many bytes the assembly may touch from the start of an element on, in both buffers.
const slack = 80

// DecodeElements decodes the elements that start src into dst[at:], and returns where they end and what is left of
// src. It stops at one that is cut short, does not fit, or copies from outside dst. It may overwrite all of dst[at:].
func DecodeElements(dst []byte, at int, src []byte) (end int, rest []byte) {
	for {
		if useAVX2 && len(src) > slack && len(dst)-at > slack {
			var used int
			at, used = decodeAVX2(&dst[0], at, len(dst)-slack, &src[0], len(src)-slack, &tables)
			src = src[used:]
		}
		e, ok := readElement(src)
		if !ok || e.length > len(dst)-at || e.offset > at {
			return at, src
		}
		out := dst[at : at+e.length]
		if e.offset == 0 {
			copy(out, src[e.size-e.length:])
		}
		for done := 0; e.offset > 0 && done < len(out); { // a copy that overlaps itself repeats a pattern
			done += copy(out[done:], dst[at-e.offset:at+done])
		}
		at, src = at+e.length, src[e.size:]
	}
}

// The kinds of element, in the low two bits of its first byte, the tag.
const (
	literal = iota
	copy1   // with the offset in 3 bits of the tag and one byte
	copy2
	copy4
)

const longLiteral = 60 // in a tag's upper bits, this and more say that the length follows in 1 to 4 bytes

type element struct {
	size   int // as it is stored
	length int
	offset int // how far back a copy starts; zero for a literal
}

// readElement describes the element that starts src, if that is whole and valid.
func readElement(src []byte) (e element, ok bool) {
	var head [8]byte
	copy(head[:], src)
	tag, after := int64(head[0]), int64(binary.LittleEndian.Uint32(head[1:]))
	size, length, offset := int64(0), tag>>2+1, int64(0)
	switch tag & 3 {
	case literal:
		width := max(length-longLiteral, 0)
		if width > 0 {
			length = after&(1<<(8*width)-1) + 1
		}
		size = 1 + width + length
	case copy1:
		size, length, offset = 2, tag>>2&7+4, tag>>5<<8|after&0xff
	case copy2:
		size, offset = 3, after&0xffff
	case copy4:
		size, offset = 5, after
	}
	valid := tag&3 == literal || offset > 0 && offset == int64(int(offset))
	return element{int(size), int(length), int(offset)}, valid && size <= int64(len(src))
}

// lookups is what the assembly looks up, at fixed offsets.
type lookups struct {
	tags [256]struct {
		length     uint16
		offsetHigh uint16 // the offset is this, and the two bytes after the tag under the mask
		offsetMask uint16
		_          uint16
	}
	patterns [16][16]byte // for each offset, the shuffle that repeats so many bytes
	steps    [16]byte     // and the length of the whole repeats in the result
}

var tables = newLookups()

// newLookups gives a short literal an offset that passes the checks on a copy, and a rare element one that fails them.
func newLookups() (t lookups) {
	for tag := range t.tags {
		entry := &t.tags[tag]
		entry.length = uint16(tag>>2 + 1)
		switch {
		case tag&3 == literal && tag>>2 < longLiteral:
			entry.offsetHigh = entry.length
		case tag&3 == copy1:
			entry.length, entry.offsetHigh, entry.offsetMask = uint16(tag>>2&7+4), uint16(tag>>5<<8), 0xff
		case tag&3 == copy2:
			entry.offsetMask = 0xffff
		}
	}
	for offset := 1; offset < len(t.patterns); offset++ {
		for i := range t.patterns[offset] {
			t.patterns[offset][i] = byte(i % offset)
		}
		t.steps[offset] = byte(16 - 16%offset)
	}
	return t
}
