package eval

import (
	"context"
	"strings"
	"unicode/utf8"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/internal/base/simd"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// A likePattern is the segments between a pattern's percent signs. The first must start the text and the last must
// end it. Each has a fixed number of characters, so the leftmost match of the others is the best.
type likePattern []segment

// A segment is the literal pieces between underscores.
type segment []string

func compileLike(text string) (likePattern, error) {
	pattern := likePattern{nil}
	var piece []byte
	for i := 0; i <= len(text); i++ {
		if i == len(text) || text[i] == '%' || text[i] == '_' {
			last := &pattern[len(pattern)-1]
			*last, piece = append(*last, string(piece)), piece[:0]
			if i < len(text) && text[i] == '%' {
				pattern = append(pattern, nil)
			}
			continue
		}
		if i += bit(text[i] == '\\'); i == len(text) {
			return nil, scalar.ErrInvalidPattern.Errorf("LIKE pattern must not end with escape character")
		}
		piece = append(piece, text[i])
	}
	return pattern, nil
}

// matches gives up, with any answer, if ctx ends.
func (p likePattern) matches(ctx context.Context, text string) bool {
	text, ok := p[0].cutPrefix(text)
	if !ok || len(p) == 1 {
		return ok && text == ""
	}
	text, ok = p[len(p)-1].cutSuffix(text)
	for i := 1; ok && i < len(p)-1; i++ {
		text, ok = p[i].after(ctx, text)
	}
	return ok
}

func (s segment) cutPrefix(text string) (rest string, ok bool) {
	text, ok = strings.CutPrefix(text, s[0])
	for i := 1; ok && i < len(s); i++ {
		_, size := utf8.DecodeRuneInString(text)
		text, ok = strings.CutPrefix(text[size:], s[i])
		ok = ok && size > 0
	}
	return text, ok
}

func (s segment) cutSuffix(text string) (rest string, ok bool) {
	text, ok = strings.CutSuffix(text, s[len(s)-1])
	for i := len(s) - 2; ok && i >= 0; i-- {
		_, size := utf8.DecodeLastRuneInString(text)
		text, ok = strings.CutSuffix(text[:len(text)-size], s[i])
		ok = ok && size > 0
	}
	return text, ok
}

// after returns what follows the segment's first match. Many underscores in a long text take quadratic time.
func (s segment) after(ctx context.Context, text string) (rest string, ok bool) {
	const checkEvery = 256
	for tries := 1; ; tries++ {
		at := strings.Index(text, s[0])
		if at < 0 || tries%checkEvery == 0 && ctx.Err() != nil {
			return "", false
		}
		if rest, ok = s.cutPrefix(text[at:]); ok || text == "" {
			return rest, ok
		}
		_, size := utf8.DecodeRuneInString(text[at:])
		text = text[at+size:]
	}
}

// A likeMatcher is a pattern, in lower case if case is ignored, and its longest piece.
type likeMatcher struct {
	pattern    likePattern
	ignoreCase bool
	longest    string
	needle     *simd.Needle // nil if the pattern has nothing to search for
}

func newLikeMatcher(text string, ignoreCase bool) (*likeMatcher, error) {
	if ignoreCase {
		text = string(lowerCase.append(nil, text))
	}
	pattern, err := compileLike(text)
	m := &likeMatcher{pattern: pattern, ignoreCase: ignoreCase}
	for _, s := range pattern {
		for _, piece := range s {
			if len(piece) > len(m.longest) {
				m.longest = piece
			}
		}
	}
	if m.longest != "" && (!ignoreCase || isASCII(m.longest) && len(m.longest) <= longestFolded) {
		m.needle = simd.NewNeedle(m.longest, ignoreCase)
	}
	return m, err
}

// longestFolded bounds the time of a search that ignores case, which may compare the whole needle at every place.
const longestFolded = 64

// candidates writes the rows that may match, or returns all if it cannot tell them more cheaply than matching does.
// It reports whether they are exactly those that match.
func (m *likeMatcher) candidates(texts *vector.Vector, rows, out []int32) (_ []int32, exact bool) {
	p := m.pattern
	switch {
	case !isSearchable(texts):
		return rows, false
	case p[0][0] != "" && !m.ignoreCase && (len(p) <= 2 || len(p[0][0]) == len(m.longest)):
		return mayStartWith(texts, p[0][0], rows, out), false
	case m.needle == nil || len(p) <= 2 && !m.ignoreCase || len(rows) < texts.Len/16:
		return rows, false
	case m.ignoreCase && strings.ContainsAny(m.longest, "ik") && !isASCII(borrowedText(texts.Data)):
		return rows, false // İ and the kelvin sign have those letters as their lower case
	}
	isEmpty := func(s segment) bool { return len(s) == 1 && s[0] == "" }
	exact = len(p) == 3 && isEmpty(p[0]) && len(p[1]) == 1 && isEmpty(p[2])
	return selectContaining(texts, m.needle, len(m.longest), rows, out), exact
}

func like(s *scope, call *operators.Call) test {
	ignoreCase := call.Func == operators.ILike
	compile := remembered(func(text string) (*likeMatcher, error) { return newLikeMatcher(text, ignoreCase) })
	var lowered []byte
	return func(args []*vector.Vector, rows, out []int32) ([]int32, error) {
		texts, patterns, mask, n := args[0], args[1], maskOf(args[0].Len), 0
		m, err := compile(patterns.Text(int(rows[0]) & maskOf(patterns.Len)))
		if err != nil {
			return nil, err
		}
		if patterns.Len == 1 {
			var exact bool
			rows, exact = m.candidates(texts, rows, out)
			if exact {
				return rows, nil
			}
		}
		for _, row := range rows {
			if patterns.Len > 1 {
				if m, err = compile(patterns.Text(int(row))); err != nil {
					return nil, err
				}
			}
			text := texts.Text(int(row) & mask)
			if ignoreCase {
				lowered = lowerCase.append(lowered[:0], text)
				text = borrowedText(lowered)
			}
			out[n] = row
			n += bit(m.pattern.matches(s.ctx, text))
		}
		return out[:n], s.ctx.Err()
	}
}
