package mysql

import (
	"encoding/hex"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/internal/syntax"
)

type tokenKind uint8

const (
	endToken       tokenKind = iota
	wordToken                // a keyword, or a name without quotes
	nameToken                // a name in quotes
	stringToken              // text
	bytesToken               // _binary'…'
	hexToken                 // x'00ff', 0x00ff or b'01', which are bytes that can also stand for a number
	numberToken              // without a sign
	parameterToken           // its text is its number
	systemToken              // @@name; its text has any scope, as in session.name
	userToken                // @name
	symbolToken
)

type token struct {
	kind       tokenKind
	start, end int    // byte offsets in the client's text
	text       string // without quotes and escapes
	key        string // a word in lower case, or a symbol; empty for other tokens
}

// scanner splits a statement exactly as MySQL does. Drivers rely on that when they splice parameters into its text.
type scanner struct {
	src        compiler.Source
	mode       Mode
	at         int
	inCode     bool // of a comment that starts with /*!
	parameters int
	err        error
}

// scan returns a statement's tokens without its closing semicolons. The last is an endToken.
func scan(src compiler.Source, mode Mode) (all []token, parameters int, err error) {
	if len(src.Text) > syntax.MaxBytes {
		return nil, 0, src.Errorf(0, "a statement has at most %d bytes", syntax.MaxBytes)
	}
	s, hasEnded := &scanner{src: src, mode: mode}, false
	for s.skipSpace(); s.at < len(src.Text) && s.err == nil; s.skipSpace() {
		t := s.next()
		if hasEnded && t.key != ";" {
			s.fail(t.start, "a second statement starts here; send one at a time")
		}
		hasEnded = t.key == ";"
		if !hasEnded {
			all = append(all, t)
		}
	}
	if s.inCode {
		s.fail(s.at, "a comment is not closed")
	}
	return append(all, token{start: len(src.Text), end: len(src.Text)}), s.parameters, s.err
}

func (s *scanner) fail(at int, problem string) {
	if s.err == nil {
		s.err = s.src.Errorf(at, "%w: %s", syntax.ErrSyntax, problem)
	}
	s.at = len(s.src.Text)
}

func (s *scanner) rest() string { return s.src.Text[s.at:] }

// peek returns the byte so far ahead, or zero.
func (s *scanner) peek(ahead int) byte {
	if ahead >= len(s.rest()) {
		return 0
	}
	return s.rest()[ahead]
}

func (s *scanner) accept(prefix string) bool {
	found := strings.HasPrefix(s.rest(), prefix)
	if found {
		s.at += len(prefix)
	}
	return found
}

func (s *scanner) takeWhile(test func(byte) bool) string {
	start := s.at
	for s.at < len(s.src.Text) && test(s.src.Text[s.at]) {
		s.at++
	}
	return s.src.Text[start:s.at]
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }
func isSpace(c byte) bool { return c == ' ' || c >= '\t' && c <= '\r' }

func inWord(c byte) bool {
	return isDigit(c) || c|0x20 >= 'a' && c|0x20 <= 'z' || c == '_' || c == '$' || c >= utf8.RuneSelf
}

func (s *scanner) skipSpace() {
	for s.takeWhile(isSpace); s.err == nil; s.takeWhile(isSpace) {
		switch {
		case s.peek(0) == '#', strings.HasPrefix(s.rest(), "--") && s.peek(2) <= ' ': // 10--1 is a subtraction
			s.takeWhile(func(c byte) bool { return c != '\n' })
		case s.inCode && s.accept("*/"):
			s.inCode = false
		case s.accept("/*"):
			s.skipComment()
		default:
			return
		}
	}
}

// skipComment passes a block comment, unless it is code for this version of MySQL, as in /*!80000 … */.
func (s *scanner) skipComment() {
	const versionDigits = 5
	start := s.at - len("/*")
	if !s.inCode && s.accept("!") {
		digits := s.takeWhile(isDigit)
		if len(digits) < versionDigits {
			s.at, digits = s.at-len(digits), ""
		}
		s.inCode = len(digits) <= versionDigits && digits <= versionNumber
		if s.inCode {
			return
		}
	}
	length := strings.Index(s.rest(), "*/")
	if length < 0 {
		s.fail(start, "a comment is not closed")
		return
	}
	s.at += length + len("*/")
}

var longSymbols = strings.Fields("<=> ->> <= >= <> != << >> && || -> :=")

func (s *scanner) next() token {
	t := token{start: s.at}
	followsName := s.at > 0 && (inWord(s.src.Text[s.at-1]) || s.src.Text[s.at-1] == '`')
	switch c := s.peek(0); {
	case s.atString():
		t.kind, t.text = stringToken, s.strings()
	case c == '`', c == '"':
		t.kind, t.text = nameToken, s.quoted(false)
	case s.accept("@@"):
		t.kind, t.text = systemToken, s.variableName()
	case s.accept("@"):
		t.kind, t.text = userToken, s.variableName()
	case s.accept("?"):
		s.parameters++
		t.kind, t.text = parameterToken, strconv.Itoa(s.parameters)
	case (isDigit(c) || c == '.' && isDigit(s.peek(1)) && !followsName) && s.number():
		t.kind, t.text = numberToken, s.src.Text[t.start:s.at]
	case inWord(c):
		t.kind, t.text = s.word()
	default:
		t.kind, t.text = symbolToken, s.symbol()
	}
	if t.kind == wordToken || t.kind == symbolToken {
		t.key = strings.ToLower(t.text)
	}
	if t.kind == stringToken && !isText(t.text) {
		t.kind = bytesToken
	}
	if (t.kind == wordToken || t.kind == nameToken) && (t.text == "" || !isText(t.text)) {
		s.fail(t.start, "a name must be UTF-8 text, and cannot be empty")
	}
	t.end = s.at
	return t
}

// isText reports whether a TEXT can hold a string.
func isText(value string) bool { return utf8.ValidString(value) && !strings.Contains(value, "\x00") }

func (s *scanner) symbol() string {
	for _, symbol := range longSymbols {
		if s.accept(symbol) {
			return symbol
		}
	}
	s.at++
	return s.src.Text[s.at-1 : s.at]
}

func (s *scanner) variableName() string {
	name := s.takeWhile(func(c byte) bool { return inWord(c) || c == '.' })
	if strings.IndexByte("`'\"", s.peek(0)) >= 0 && (name == "" || strings.HasSuffix(name, ".")) {
		name += s.quoted(false)
	}
	return strings.ToLower(name)
}

// number reads a number, unless its digits only start a word, as those of 1st do.
func (s *scanner) number() bool {
	start := s.at
	s.takeWhile(isDigit)
	isWhole := !s.accept(".")
	s.takeWhile(isDigit)
	hasSign := s.peek(1) == '+' || s.peek(1) == '-'
	if s.peek(0)|0x20 == 'e' && (isDigit(s.peek(1)) || hasSign && isDigit(s.peek(2))) {
		s.at, isWhole = s.at+2, false
		s.takeWhile(isDigit)
	}
	if isWhole && inWord(s.peek(0)) {
		s.at = start
	}
	return s.at > start
}

// word reads a word, or a literal that starts like one.
func (s *scanner) word() (tokenKind, string) {
	start := s.at
	word := s.takeWhile(inWord)
	prefix := strings.ToLower(word)
	switch isQuoted := s.peek(0) == '\''; {
	case isQuoted && prefix == "n":
		return stringToken, s.strings()
	case isQuoted && (prefix == "x" || prefix == "b"):
		digits := s.quoted(false)
		value, ok := decodeDigits(prefix, digits)
		if !ok || prefix == "x" && len(digits)%2 == 1 {
			s.fail(start, "these are not the digits of bytes")
		}
		return hexToken, value
	case len(word) > 2 && (word[:2] == "0x" || word[:2] == "0b"):
		if value, ok := decodeDigits(word[1:2], word[2:]); ok {
			return hexToken, value
		}
	case prefix == "_binary" || word[0] == '_' && isUTF8(prefix[1:]):
		end := s.at
		s.skipSpace()
		if s.atString() && prefix == "_binary" {
			return bytesToken, s.strings()
		}
		if s.atString() {
			return stringToken, s.strings()
		}
		s.at = end
	}
	return wordToken, word
}

// decodeDigits reads hexadecimal digits if the base is "x", and otherwise binary ones.
func decodeDigits(base, digits string) (value string, ok bool) {
	if base == "x" {
		decoded, err := hex.DecodeString(strings.Repeat("0", len(digits)%2) + digits)
		return string(decoded), err == nil
	}
	n, ok := new(big.Int).SetString("0"+digits, 2)
	if !ok {
		return "", false
	}
	return string(n.FillBytes(make([]byte, (len(digits)+7)/8))), true
}

func (s *scanner) atString() bool {
	return s.peek(0) == '\'' || s.peek(0) == '"' && !s.mode.ansiQuotes
}

// strings reads a string, and those that follow it with only spaces between.
func (s *scanner) strings() string {
	var value strings.Builder
	end := s.at
	for s.atString() {
		value.WriteString(s.quoted(!s.mode.NoBackslashEscapes))
		end = s.at
		s.takeWhile(isSpace)
	}
	s.at = end
	return value.String()
}

func (s *scanner) quoted(hasEscapes bool) string {
	start, quote := s.at, s.peek(0)
	var value []byte
	for s.at++; s.at < len(s.src.Text); s.at++ {
		switch c := s.peek(0); {
		case c == '\\' && hasEscapes:
			value = appendEscape(value, s.peek(1))
			s.at++
		case c != quote:
			value = append(value, c)
		case s.peek(1) == quote:
			value = append(value, c)
			s.at++
		default:
			s.at++
			return string(value)
		}
	}
	s.fail(start, "a quote is not closed")
	return ""
}

// appendEscape appends what a backslash and c stand for. Before % and _ the backslash stays, for LIKE.
func appendEscape(text []byte, c byte) []byte {
	if c == '%' || c == '_' {
		return append(text, '\\', c)
	}
	if i := strings.IndexByte("0bnrtZ", c); i >= 0 {
		c = "\x00\b\n\r\t\x1a"[i]
	}
	return append(text, c)
}
