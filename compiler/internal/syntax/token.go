package syntax

import (
	"strings"
	"unicode/utf8"

	"github.com/wayang/wayang/compiler"
)

// TokenKind is the lexical class of a [Token].
type TokenKind uint8

// The kinds of token.
const (
	endToken       TokenKind = iota
	WordToken                // a keyword, or a name without quotes
	NameToken                // a name in quotes
	StringToken              // text in quotes
	NumberToken              // without a sign
	ParameterToken           // its Text is the name or number, and is empty for ?
	SymbolToken              // punctuation or an operator
)

// Token is a word, a literal or a symbol.
type Token struct {
	Kind       TokenKind
	opensQuery bool   // it is a parenthesis around a query
	Start, End int    // byte offsets
	Text       string // without quotes and escapes
	key        string // a word or symbol in lower case; empty for other tokens, so that they match no keyword
}

// Tokens returns the tokens of a statement, without its comments.
func Tokens(src compiler.Source) ([]Token, error) {
	if len(src.Text) > MaxBytes {
		return nil, src.Errorf(0, "the SQL is %d bytes long; the most is %d", len(src.Text), MaxBytes)
	}
	const typicalLength = 5
	l := lexer{src: src}
	tokens := make([]Token, 0, len(src.Text)/typicalLength+2)
	for {
		t, err := l.next()
		if err != nil {
			return nil, err
		}
		if t.Kind == endToken {
			return tokens, nil
		}
		if err := checkEncoding(src, t); err != nil {
			return nil, err
		}
		tokens = append(tokens, t)
	}
}

func checkEncoding(src compiler.Source, t Token) error {
	text := src.Text[t.Start:t.End]
	for at, r := range text {
		if r == 0 || r == utf8.RuneError && !strings.HasPrefix(text[at:], "\uFFFD") {
			return src.Errorf(t.Start+at, "%w: the byte %#02x is not UTF-8 text", ErrSyntax, text[at])
		}
	}
	return nil
}

// Split returns a script's statements, which keep their places in it.
func Split(src compiler.Source) ([]compiler.Source, error) {
	src = src.Indexed()
	var statements []compiler.Source
	for l := (lexer{src: src}); ; {
		if err := l.skipBlanks(); err != nil {
			return nil, err
		}
		if l.rest() == "" {
			return statements, nil
		}
		start := l.at
		end, err := l.skipStatement()
		if err != nil {
			return nil, err
		}
		if end > start {
			statements = append(statements, src.Slice(start, end))
		}
	}
}

// skipStatement reads up to and including a semicolon, and returns the end of the token before that. It reads no more
// than the longest statement, so that a longer one is refused quickly.
func (l *lexer) skipStatement() (end int, err error) {
	start, whole := l.at, l.src.Text
	l.src.Text = whole[:min(len(whole), start+MaxBytes+1)]
	defer func() { l.src.Text = whole }()
	for end = start; ; {
		t, err := l.next()
		switch {
		case t.key == ";":
			return end, nil
		case l.rest() == "" && l.at < len(whole):
			return 0, l.src.Errorf(start, "this statement is too long; the most is %d bytes", MaxBytes)
		case err != nil, t.Kind == endToken:
			return end, err
		}
		end = t.End
	}
}
