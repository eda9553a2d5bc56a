package kernel

import "strings"

const spaces = " \t\n\v\f\r"

func isDigit(c byte) bool  { return c >= '0' && c <= '9' }
func isSpace(c byte) bool  { return strings.IndexByte(spaces, c) >= 0 }
func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }

func isPunctuation(c byte) bool { return c > ' ' && c < 0x7f && !isDigit(c) && !isLetter(c) }

// reader is the part of a text that has not been read.
type reader string

// peek returns the byte so far ahead, or zero.
func (r reader) peek(ahead int) byte {
	if ahead >= len(r) {
		return 0
	}
	return r[ahead]
}

func (r *reader) accept(prefix string) bool {
	rest, found := strings.CutPrefix(string(*r), prefix)
	*r = reader(rest)
	return found
}

// take reads the bytes that pass a test, up to a count.
func (r *reader) take(most int, test func(byte) bool) string {
	n := 0
	for n < min(most, len(*r)) && test((*r)[n]) {
		n++
	}
	taken := string((*r)[:n])
	*r = (*r)[n:]
	return taken
}

func (r *reader) takeAll(test func(byte) bool) string { return r.take(len(*r), test) }

// sign reads a sign, if there is one, and reports whether it is a minus.
func (r *reader) sign() (isNegative bool) { return !r.accept("+") && r.accept("-") }

// number returns the value of some digits. Past 17 digits, it is only known to be large.
func number(digits string) int64 {
	const large = 1e17
	var n int64
	for i := 0; i < len(digits) && n < large; i++ {
		n = n*10 + int64(digits[i]-'0')
	}
	return n
}

// fractionMicros returns the digits after a point as microseconds, rounded.
func fractionMicros(digits string) int64 { return (number((digits + "0000000")[:7]) + 5) / 10 }
