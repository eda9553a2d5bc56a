package syntax

import (
	"encoding/hex"
	"slices"
	"strings"

	"github.com/wayang/wayang/operators"
)

// sessionFunctions are MySQL's functions whose values only the server's session knows.
var sessionFunctions = setOf("connection_id current_user database schema user version")

func (p *parser) isMySQL() bool { return p.src.Dialect != nil }

func (p *parser) mentionsInformationSchema() bool {
	return slices.ContainsFunc(p.tokens, func(t Token) bool {
		return t.Kind != StringToken && strings.EqualFold(t.Text, "information_schema")
	})
}

// mysqlPrimary reads one of the following, or else returns nil:
//
//	@@variable | sessionFunction ( ) | bytes | (_utf8 | _utf8mb4) 'text' | -number
func (p *parser) mysqlPrimary() *Expr {
	switch t, second := p.peek(), p.ahead(1); {
	case t.Kind == ParameterToken && strings.HasPrefix(t.Text, "@@"):
		p.take()
		return p.sessionValue(t.Start, strings.ToLower(t.Text))
	case sessionFunctions[t.key] && p.accept(t.key, "(", ")"):
		return p.sessionValue(t.Start, t.key+"()")
	case t.isBytes:
		text := &Expr{Kind: String, At: t.Start, Text: `\x` + hex.EncodeToString([]byte(p.take().Text))}
		return &Expr{Kind: Cast, At: t.Start, Type: &Type{Type: operators.Bytes, Label: "bytea"}, Args: []*Expr{text}}
	case (t.key == "_utf8" || t.key == "_utf8mb4") && second.Kind == StringToken:
		p.next += 2
		return &Expr{Kind: String, At: t.Start, Text: second.Text}
	case p.atMySQLNegative():
		p.next += 2
		return &Expr{Kind: Number, At: t.Start, Text: "-" + second.Text}
	default:
		return nil
	}
}

// atMySQLNegative reports whether a negative number comes next. A driver splices one in for a parameter, so its sign
// must bind more tightly than the :: of ?::text.
func (p *parser) atMySQLNegative() bool {
	return p.isMySQL() && p.at("-") && p.ahead(1).Kind == NumberToken && p.ahead(1).Start == p.peek().End
}

// sessionValue returns the parameter through which the server gives one of its session's values.
func (p *parser) sessionValue(at int, name string) *Expr {
	p.params.add(name)
	return &Expr{Kind: Parameter, At: at, Text: name}
}

func isSessionValue(e *Expr) bool {
	return e.Kind == Parameter && (strings.HasPrefix(e.Text, "@@") || strings.HasSuffix(e.Text, "()"))
}

// adaptMySQLCall restates the calls that MySQL's drivers make when they read information_schema.
func adaptMySQLCall(e *Expr) {
	switch {
	case e.Text == "locate" && len(e.Args) == 2:
		e.Text = "position"
	case e.Text == "upper" && len(e.Args) == 1: // MySQL takes a number for text
		arg := e.Args[0]
		e.Args[0] = &Expr{Kind: Cast, At: arg.At, Type: &Type{Type: operators.Text}, Args: []*Expr{arg}}
		e.Args[0].include(arg)
	}
}

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}

func (l *lexer) atMySQLBytes() bool {
	if hasPrefixFold(l.rest(), "_binary") {
		return strings.HasPrefix(strings.TrimLeftFunc(l.rest()[len("_binary"):], isSpace), "'")
	}
	return hasPrefixFold(l.rest(), "x'") || strings.HasPrefix(l.rest(), "0x")
}

// mysqlBytes reads _binary'raw bytes', x'00ff' or 0x00ff.
func (l *lexer) mysqlBytes() (string, error) {
	start := l.at
	prefix := l.takeWhile(continuesTag)
	digits, isNumber := strings.CutPrefix(prefix, "0x")
	if isNumber {
		digits = strings.Repeat("0", len(digits)%2) + digits
	} else {
		l.takeWhile(isSpace)
		raw, err := l.quotedBytes()
		if err != nil || prefix[0] == '_' {
			return string(raw), err
		}
		digits = string(raw)
	}
	decoded, err := hex.DecodeString(digits)
	if err != nil {
		return "", l.src.Errorf(start, "%w: these are not pairs of hexadecimal digits", ErrSyntax)
	}
	return string(decoded), nil
}

// appendMySQLEscape appends what a backslash and c stand for. Before % and _ the backslash stays, for LIKE.
func appendMySQLEscape(text []byte, c byte) []byte {
	if c == '%' || c == '_' {
		return append(text, '\\', c)
	}
	if i := strings.IndexByte("0bnrtZ", c); i >= 0 {
		c = "\x00\b\n\r\t\x1a"[i]
	}
	return append(text, c)
}
