package syntax

import (
	"bytes"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/wayang/wayang/compiler"
)

const (
	operatorCharacters = "+-*/<>=~!@#%^&|"
	byteOrderMark      = '\uFEFF'
)

// lexer reads one token at a time.
type lexer struct {
	src compiler.Source
	at  int
}

func (l *lexer) rest() string { return l.src.Text[l.at:] }

func (l *lexer) take(n int) string {
	l.at += n
	return l.src.Text[l.at-n : l.at]
}

func (l *lexer) takeWhile(test func(rune) bool) string {
	return l.take(len(l.rest()) - len(strings.TrimLeftFunc(l.rest(), test)))
}

func isSpace(r rune) bool { return unicode.IsSpace(r) || r == byteOrderMark }
func isDigit(r rune) bool { return r >= '0' && r <= '9' }

func startsWord(r rune) bool {
	return r == '_' || r|0x20 >= 'a' && r|0x20 <= 'z' || r >= utf8.RuneSelf && !isSpace(r)
}

func continuesTag(r rune) bool  { return startsWord(r) || isDigit(r) }
func continuesWord(r rune) bool { return continuesTag(r) || r == '$' }

// peek returns the character that starts n bytes ahead, or zero.
func (l *lexer) peek(n int) rune {
	if n >= len(l.rest()) {
		return 0
	}
	r, _ := utf8.DecodeRuneInString(l.rest()[n:])
	return r
}

func (l *lexer) next() (Token, error) {
	if err := l.skipBlanks(); err != nil {
		return Token{}, err
	}
	t := Token{Start: l.at}
	var err error
	switch first, second := l.peek(0), l.peek(1); {
	case l.rest() == "":
	case first|0x20 == 'n' && second == '\'': // text in the national character set, which is UTF-8 too
		l.at++
		fallthrough
	case first == '\'', first|0x20 == 'e' && second == '\'':
		t.Kind = StringToken
		t.Text, err = l.quoted()
	case first == '"':
		t.Kind = NameToken
		t.Text, err = l.quoted()
	case first == '`':
		err = l.src.Errorf(l.at, "%w: a name is quoted with \", not with `", ErrSyntax)
	case startsWord(first):
		t.Kind, t.Text = WordToken, l.takeWhile(continuesWord)
		t.key = strings.ToLower(t.Text)
	case isDigit(first), first == '.' && isDigit(second):
		t.Kind = NumberToken
		t.Text, err = l.number()
	case first == '?':
		t.Kind = ParameterToken
		l.at++
	case first == ':' && startsWord(second), first == '$' && isDigit(second):
		l.at++
		t.Kind, t.Text = ParameterToken, l.takeWhile(continuesTag)
	case first == '$':
		t.Kind = StringToken
		t.Text, err = l.dollarQuoted()
	default:
		t.Kind, t.Text = SymbolToken, l.symbol()
		t.key = t.Text
	}
	t.End = l.at
	return t, err
}

// notClosed reports a quote or a comment that takes the rest of the text.
func (l *lexer) notClosed(start int, what string) error {
	l.at = len(l.src.Text)
	return l.src.Errorf(start, "%w: this %s is not closed", ErrSyntax, what)
}

func (l *lexer) skipBlanks() error {
	for {
		l.takeWhile(isSpace)
		switch {
		case strings.HasPrefix(l.rest(), "--"):
			l.takeWhile(func(r rune) bool { return r != '\n' && r != '\r' })
		case strings.HasPrefix(l.rest(), "/*"):
			if err := l.skipComment(); err != nil {
				return err
			}
		default:
			return nil
		}
	}
}

// skipComment passes a block comment, which may hold others.
func (l *lexer) skipComment() error {
	start := l.at
	l.at += len("/*")
	for depth := 1; depth > 0; {
		switch rest := l.rest(); {
		case len(rest) < 2:
			return l.notClosed(start, "comment")
		case rest[:2] == "*/":
			depth--
			l.at += 2
		case rest[:2] == "/*":
			depth++
			l.at += 2
		default:
			l.at++
		}
	}
	return nil
}

// quoted reads 'text', E'text' or "name".
func (l *lexer) quoted() (string, error) {
	start := l.at
	text, err := l.quotedBytes()
	if err == nil && (!utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0) {
		err = l.src.Errorf(start, "%w: this is not UTF-8 text", ErrSyntax)
	}
	return string(text), err
}

func (l *lexer) quotedBytes() ([]byte, error) {
	start, escapes := l.at, l.peek(0)|0x20 == 'e'
	if escapes {
		l.at++
	}
	quote := l.take(1)[0]
	var text []byte
	for l.rest() != "" {
		switch c := l.take(1)[0]; {
		case c == '\\' && escapes && l.rest() != "":
			text = l.appendEscape(text)
		case c != quote:
			text = append(text, c)
		case l.peek(0) == rune(quote):
			text = append(text, l.take(1)...)
		case quote == '\'' && l.acceptContinuation():
		case quote != '\'' && len(text) == 0:
			return nil, l.src.Errorf(start, `%w: a name cannot be empty; empty text is ''`, ErrSyntax)
		default:
			return text, nil
		}
	}
	return nil, l.notClosed(start, string(quote))
}

// acceptContinuation passes a line break and an opening quote. As in standard SQL, they continue the text before them.
func (l *lexer) acceptContinuation() bool {
	end := l.at
	blanks := l.takeWhile(isSpace)
	if l.peek(0) == '\'' && strings.ContainsAny(blanks, "\n\r") {
		l.at++
		return true
	}
	l.at = end
	return false
}

// appendEscape reads what follows a backslash. A bad code point gives a zero byte, which no text may hold.
func (l *lexer) appendEscape(text []byte) []byte {
	digits := func(base, most int) (value uint64, count int) {
		for ; count < most; count++ {
			digit, err := strconv.ParseUint(string(l.peek(0)), base, 8)
			if err != nil {
				break
			}
			value = value*uint64(base) + digit
			l.at++
		}
		return value, count
	}
	if value, count := digits(8, 3); count > 0 {
		return append(text, byte(value))
	}
	c := l.take(1)[0]
	switch c {
	case 'x':
		if value, count := digits(16, 2); count > 0 {
			c = byte(value)
		}
	case 'u', 'U':
		width := map[byte]int{'u': 4, 'U': 8}[c]
		if value, count := digits(16, width); count == width && utf8.ValidRune(rune(value)) {
			return utf8.AppendRune(text, rune(value))
		}
		c = 0
	case 'b', 'f', 'n', 'r', 't':
		c = "\b\f\n\r\t"[strings.IndexByte("bfnrt", c)]
	}
	return append(text, c)
}

// dollarQuoted reads $tag$text$tag$.
func (l *lexer) dollarQuoted() (string, error) {
	start := l.at
	tag := l.take(1) + l.takeWhile(continuesTag) + "$"
	if l.peek(0) != '$' {
		return "", l.src.Errorf(start, "%w: a parameter is written :name, $1 or ?", ErrSyntax)
	}
	l.at++
	text, _, closed := strings.Cut(l.rest(), tag)
	if !closed {
		return "", l.notClosed(start, "dollar quote")
	}
	l.at += len(text) + len(tag)
	return text, nil
}

func (l *lexer) number() (string, error) {
	start := l.at
	l.takeWhile(isDigit)
	if l.peek(0) == '.' {
		l.at++
		l.takeWhile(isDigit)
	}
	signed := (l.peek(1) == '+' || l.peek(1) == '-') && isDigit(l.peek(2))
	if l.peek(0)|0x20 == 'e' && (signed || isDigit(l.peek(1))) {
		l.at += 2
		l.takeWhile(isDigit)
	}
	if startsWord(l.peek(0)) {
		return "", l.src.Errorf(start, "%w: a letter follows this number", ErrSyntax)
	}
	return l.src.Text[start:l.at], nil
}

// symbol reads punctuation or an operator. A sign or a comment that follows an operator is no part of it.
func (l *lexer) symbol() string {
	const longest = 4
	rest := l.rest()
	if strings.HasPrefix(rest, "::") {
		return l.take(2)
	}
	n := 0
	for n < min(len(rest), longest) && strings.IndexByte(operatorCharacters, rest[n]) >= 0 &&
		!strings.HasPrefix(rest[n:], "--") && !strings.HasPrefix(rest[n:], "/*") {
		n++
	}
	if n >= 2 && strings.HasPrefix(rest, "#-") || strings.HasPrefix(rest, "@?") { // operators of JSON
		return l.take(2)
	}
	return l.take(max(len(strings.TrimRight(rest[:n], "+-")), 1))
}
