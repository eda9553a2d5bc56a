package jsonl

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"

	"github.com/wayang/wayang/internal/base/simd"
)

const maxDepth = 100

type kind uint8

const (
	null kind = iota
	boolean
	number
	text
	array
	object
)

func (k kind) String() string {
	return [...]string{"null", "a boolean", "a number", "a string", "an array", "an object"}[k]
}

// token is one value or key. An array's elements follow it, as do an object's keys and values by turns.
type token struct {
	kind       kind
	escaped    bool  // whether a string has a backslash
	start, end int32 // in the record
	next       int32 // the token after this one and its parts
}

// Error is a fault in one record.
type Error struct {
	Offset int // in bytes from the record's start
	Err    error
}

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// record is one JSON object, checked and divided into tokens.
type record struct {
	data    []byte
	tokens  []token
	scratch []byte
}

func (r *record) parse(data []byte) error {
	r.data, r.tokens = data, r.tokens[:0]
	start := r.skipSpace(0)
	if r.peek(start) != '{' {
		return r.fail(start, "an object for each row")
	}
	end, err := r.value(start, 0)
	if err == nil && r.skipSpace(end) < len(data) {
		return r.fail(r.skipSpace(end), "the end of the record")
	}
	return err
}

// syntaxError is a fault in JSON itself, as opposed to a value that does not fit its column.
type syntaxError struct{ error }

func (r *record) fail(at int, expected string) error {
	if at >= len(r.data) {
		return &Error{len(r.data), syntaxError{fmt.Errorf("the record ends where JSON needs %s", expected)}}
	}
	found, _ := utf8.DecodeRune(r.data[at:])
	return &Error{at, syntaxError{fmt.Errorf("found %q, but JSON needs %s", found, expected)}}
}

func (r *record) peek(at int) byte {
	if at < len(r.data) {
		return r.data[at]
	}
	return 0
}

func (r *record) skipSpace(at int) int {
	for at < len(r.data) && isSpace(r.data[at]) {
		at++
	}
	return at
}

func isSpace(c byte) bool { return c <= ' ' && (c == ' ' || c == '\t' || c == '\r' || c == '\n') }

// value reads the value at an offset, and returns its end.
func (r *record) value(at, depth int) (end int, err error) {
	index := len(r.tokens)
	r.tokens = append(r.tokens, token{})
	var k kind
	var escaped bool
	switch c := r.peek(at); c {
	case '"':
		k = text
		end, escaped, err = r.stringEnd(at + 1)
	case '{', '[':
		if depth == maxDepth {
			return at, &Error{at, fmt.Errorf("the record is nested deeper than the limit of %d", maxDepth)}
		}
		k = array
		if c == '{' {
			k = object
		}
		end, err = r.parts(at+1, k, depth+1)
	default:
		k, end, err = r.scalar(at)
	}
	r.finish(index, k, escaped, at, end)
	return end, err
}

// finish fills a token in place, once its parts have theirs.
func (r *record) finish(index int, k kind, escaped bool, start, end int) {
	t := &r.tokens[index]
	t.kind, t.escaped, t.start, t.end, t.next = k, escaped, int32(start), int32(end), int32(len(r.tokens))
}

func (r *record) parts(at int, k kind, depth int) (_ int, err error) {
	closing := byte(']')
	if k == object {
		closing = '}'
	}
	at = r.skipSpace(at)
	if r.peek(at) == closing {
		return at + 1, nil
	}
	for {
		if k == object {
			if at, err = r.key(at); err != nil {
				return at, err
			}
		}
		if at, err = r.value(at, depth); err != nil {
			return at, err
		}
		switch at = r.skipSpace(at); r.peek(at) {
		case closing:
			return at + 1, nil
		case ',':
			at = r.skipSpace(at + 1)
		default:
			return at, r.fail(at, "a comma or "+string(closing))
		}
	}
}

func (r *record) key(at int) (int, error) {
	if r.peek(at) != '"' {
		return at, r.fail(at, "a key in double quotes")
	}
	end, escaped, err := r.stringEnd(at + 1)
	if err != nil {
		return at, err
	}
	r.tokens = append(r.tokens, token{})
	r.finish(len(r.tokens)-1, text, escaped, at, end)
	end = r.skipSpace(end)
	if r.peek(end) != ':' {
		return end, r.fail(end, "a colon")
	}
	return r.skipSpace(end + 1), nil
}

const (
	escapes   = `"\/bfnrt`
	unescaped = "\"\\/\b\f\n\r\t"
)

func (r *record) stringEnd(at int) (end int, escaped bool, err error) {
	data := r.data
	chars := unsafe.String(unsafe.SliceData(data), len(data))
	for at = simd.PlainJSONEnd(chars, at); at < len(data); at = simd.PlainJSONEnd(chars, at+1) {
		switch data[at] {
		case '"':
			return at + 1, escaped, nil
		case '\\':
			if _, ok := codeUnit(data[at:]); !ok && strings.IndexByte(escapes, r.peek(at+1)) < 0 {
				return at, true, r.fail(at+1, `an escape such as \\, \n or \u00e9 after a backslash`)
			}
			at, escaped = at+1, true
		}
	}
	return at, escaped, r.fail(at, "a closing quote")
}

// codeUnit reads an escape such as \u00e9.
func codeUnit(data []byte) (rune, bool) {
	if len(data) < len(`\u0000`) || data[0] != '\\' || data[1] != 'u' {
		return 0, false
	}
	unit, err := strconv.ParseUint(string(data[2:6]), 16, 16)
	return rune(unit), err == nil
}

// words has NaN and the infinities because Python writes them.
var words = [...]struct {
	text string
	kind kind
}{{"null", null}, {"true", boolean}, {"false", boolean}, {"NaN", number}, {"Infinity", number}, {"-Infinity", number}}

func (r *record) scalar(start int) (kind, int, error) {
	at := start
	if r.peek(at) == '-' {
		at++
	}
	end := r.skipDigits(at)
	if end == at {
		for _, word := range words {
			if bytes.HasPrefix(r.data[start:], []byte(word.text)) {
				return word.kind, start + len(word.text), nil
			}
		}
		return null, start, r.fail(start, "a value")
	}
	if r.data[at] == '0' && end > at+1 {
		return null, at, r.fail(at, "a number with no leading zero, or a string")
	}
	if r.peek(end) == '.' {
		at, end = end+1, r.skipDigits(end+1)
	}
	if end > at && r.peek(end)|' ' == 'e' {
		at = end + 1
		if r.peek(at) == '+' || r.peek(at) == '-' {
			at++
		}
		end = r.skipDigits(at)
	}
	if end == at {
		return null, at, r.fail(at, "a digit")
	}
	return number, end, nil
}

func (r *record) skipDigits(at int) int {
	for at < len(r.data) && r.data[at]-'0' <= 9 {
		at++
	}
	return at
}

// text returns what a string says, and any other value as it is written. The result is valid until the next call.
func (r *record) text(t token) []byte {
	if t.kind != text {
		return r.data[t.start:t.end]
	}
	rest := r.data[t.start+1 : t.end-1]
	if !t.escaped {
		return rest
	}
	r.scratch = r.scratch[:0]
	for {
		at := bytes.IndexByte(rest, '\\')
		if at < 0 {
			r.scratch = append(r.scratch, rest...)
			return r.scratch
		}
		r.scratch = append(r.scratch, rest[:at]...)
		c, size := unescape(rest[at:])
		r.scratch, rest = utf8.AppendRune(r.scratch, c), rest[at+size:]
	}
}

func unescape(data []byte) (c rune, size int) {
	const unitSize = len(`\u0000`)
	c, ok := codeUnit(data)
	if !ok {
		return rune(unescaped[strings.IndexByte(escapes, data[1])]), 2
	}
	if low, ok := codeUnit(data[unitSize:]); ok && utf16.DecodeRune(c, low) != utf8.RuneError {
		return utf16.DecodeRune(c, low), 2 * unitSize
	}
	return c, unitSize
}
