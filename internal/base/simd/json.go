package simd

import (
	"encoding/binary"
	"math/bits"
)

// PlainJSONEnd returns the first position from the given one on that has a byte which a JSON string must escape: a
// quote, a backslash or a control character. Without one it returns the length. Most strings are so short that eight
// bytes in a register beat a call of assembly.
func PlainJSONEnd(text string, at int) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for ; at+8 <= len(text); at += 8 {
		word := binary.LittleEndian.Uint64([]byte(text[at : at+8]))
		// Flipping one bit puts the quote right after the control characters. The lowest bit that is found is exact.
		low, backslashes := word^(ones*2), word^(ones*'\\')
		found := ((low - ones*(' '+1)) | (backslashes - ones)) &^ word & highs
		if found != 0 {
			return at + bits.TrailingZeros64(found)/8
		}
	}
	for at < len(text) && text[at] >= ' ' && text[at] != '"' && text[at] != '\\' {
		at++
	}
	return min(at, len(text))
}
