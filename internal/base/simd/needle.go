package simd

import (
	"strings"
	"unsafe"
)

const (
	searchBlock = 32
	caseBit     = 'a' - 'A'
)

// Needle is a text to search for.
type Needle struct {
	text       string
	ignoreCase bool
	ends       endBytes
}

// endBytes is the first and the last byte of a needle, which the assembly looks for together.
type endBytes struct {
	first, firstFold byte // a byte matches if it equals first once the bits of firstFold are set
	last, lastFold   byte
}

// NewNeedle prepares a text, which must not be empty. With ignoreCase, its ASCII letters match in either case.
func NewNeedle(text string, ignoreCase bool) *Needle {
	n := &Needle{text: text, ignoreCase: ignoreCase}
	first, last := text[0], text[len(text)-1]
	n.ends = endBytes{first | n.fold(first), n.fold(first), last | n.fold(last), n.fold(last)}
	return n
}

// fold returns the bit that does not count in a byte of the needle.
func (n *Needle) fold(b byte) byte {
	if n.ignoreCase && (b|caseBit)-'a' < 26 {
		return caseBit
	}
	return 0
}

// Index returns where the needle first starts in a text, or -1.
func (n *Needle) Index(text string) int {
	gap, at := len(n.text)-1, 0
	for misses := 0; n.ignoreCase || misses <= 16+at/16; misses++ { // with more, the library's search is faster
		count := vectorized(len(text)-gap-at, searchBlock)
		if count <= 0 {
			break
		}
		skipped := findEndsAVX2(unsafe.StringData(text[at:]), count, gap, &n.ends)
		at += skipped
		if skipped == count {
			break
		}
		if n.starts(text[at:]) {
			return at
		}
		at++
	}
	if !n.ignoreCase {
		found := strings.Index(text[at:], n.text)
		return found + at*bit(found >= 0)
	}
	for ; at+gap < len(text); at++ {
		if text[at]|n.ends.firstFold == n.ends.first && n.starts(text[at:]) {
			return at
		}
	}
	return -1
}

// starts reports whether a text, which is no shorter than the needle, starts with it.
func (n *Needle) starts(text string) bool {
	text = text[:len(n.text)]
	if !n.ignoreCase {
		return text == n.text
	}
	for i := range len(text) {
		if (text[i]^n.text[i])&^n.fold(n.text[i]) != 0 {
			return false
		}
	}
	return true
}
