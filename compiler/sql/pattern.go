package sql

import (
	"errors"
	"regexp"
	regexpsyntax "regexp/syntax"
	"strings"
	"unicode/utf8"

	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/operators"
)

// escapeCharacter binds what follows ESCAPE. The result is empty or one character.
func (s *scope) escapeCharacter(e *syntax.Expr) string {
	escape, ok := s.constant(e, "ESCAPE", operators.Text).Value.(string)
	if !ok || utf8.RuneCountInString(escape) > 1 {
		s.errorf(e.At, "ESCAPE takes one character, or none")
	}
	return escape
}

// similar binds SIMILAR TO as a regular expression.
func (s *scope) similar(e *syntax.Expr) operators.Expr {
	escape := `\`
	if len(e.Args) > 2 {
		escape = s.escapeCharacter(e.Args[2])
	}
	pattern := s.constant(e.Args[1], "the pattern of SIMILAR TO", operators.Text)
	if written, ok := pattern.Value.(string); ok {
		translated := `(?s)^(?:` + similarBody(written, escape) + `)$`
		_, err := regexpsyntax.Parse(translated, regexpsyntax.Perl)
		if fault, ok := errors.AsType[*regexpsyntax.Error](err); ok {
			return s.errorf(e.Args[1].At, "this is not a pattern for SIMILAR TO: %s", fault.Code)
		}
		pattern = text(translated)
	}
	return s.apply(e.At, "regexp_like", s.expr(e.Args[0]), pattern, text(""))
}

// similarBody translates a pattern as PostgreSQL does. The escape character becomes a backslash, so \d is a digit.
func similarBody(pattern, escape string) string {
	var out strings.Builder
	quoting := false
	brackets, sinceBracket := 0, 0 // within [ ], in which %, _ and . are plain characters
	for _, r := range pattern {
		sinceBracket++
		switch {
		case quoting && r == '"' && brackets == 0: // it marks the part that substring returns
			quoting = false
		case quoting && r < utf8.RuneSelf:
			out.WriteString(`\` + string(r))
			quoting = false
		case quoting:
			out.WriteRune(r)
			quoting = false
		case string(r) == escape:
			quoting = true
		case r == '\\':
			out.WriteString(`\\`)
		case r == '[':
			out.WriteRune(r)
			brackets, sinceBracket = brackets+1, 0
		case brackets > 0:
			out.WriteRune(r)
			if r == '^' && sinceBracket == 1 {
				sinceBracket = 0
			} else if r == ']' && sinceBracket > 1 {
				brackets--
			}
		case r == '%':
			out.WriteString(".*")
		case r == '_':
			out.WriteByte('.')
		case r == '(':
			out.WriteString("(?:")
		case r == '.', r == '^', r == '$':
			out.WriteString(`\` + string(r))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// escaped restates a LIKE pattern that has its own escape character in terms of the backslash.
func (s *scope) escaped(patternSyntax, escapeSyntax *syntax.Expr) operators.Expr {
	escape := s.escapeCharacter(escapeSyntax)
	switch escape {
	case `\`:
		return s.expr(patternSyntax)
	case "":
		return s.apply(patternSyntax.At, "replace", s.expr(patternSyntax), text(`\`), text(`\\`))
	}
	pattern := s.expr(patternSyntax)
	original, isConstant := constantText(pattern)
	if !isConstant {
		quotedOrBackslash := `(?s)` + regexp.QuoteMeta(escape) + `(.?)|(\\)`
		return s.apply(patternSyntax.At, "regexp_replace", pattern, text(quotedOrBackslash), text(`\\\1\2`), text("g"))
	}
	var restated strings.Builder
	quoting := false
	for _, r := range original {
		if !quoting && string(r) == escape {
			quoting = true
			continue
		}
		if r == '\\' || quoting && (r == '%' || r == '_') {
			restated.WriteByte('\\')
		}
		restated.WriteRune(r)
		quoting = false
	}
	if quoting {
		return s.errorf(patternSyntax.At, "a LIKE pattern cannot end with its escape character")
	}
	return text(restated.String())
}
