package regex

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/wayang/wayang/internal/base/simd"
)

// literals is what every text with a match contains. Looking for it is far quicker than matching.
type literals struct {
	suffix string
	needle *simd.Needle // may be nil
}

func (l *literals) areIn(text string) bool {
	return strings.HasSuffix(text, l.suffix) && (l.needle == nil || l.needle.Index(text) >= 0)
}

func requiredIn(tree *syntax.Regexp) (required literals) {
	const shortest = 3 // anything shorter is in most texts
	parts, longest := appendSequence(nil, tree), shortest-1
	for i, part := range parts {
		folds := part.Flags&syntax.FoldCase != 0
		if part.Op != syntax.OpLiteral || slices.ContainsFunc(part.Rune, isNotPlain) {
			continue
		}
		text := string(part.Rune)
		if !folds && i+1 < len(parts) && parts[i+1].Op == syntax.OpEndText {
			required.suffix = text
			continue
		}
		// The needle folds only ASCII, and K and S also have cases outside it.
		unfoldable := func(c rune) bool { return folds && (c >= utf8.RuneSelf || strings.ContainsRune("KSks", c)) }
		for piece := range strings.FieldsFuncSeq(text, unfoldable) {
			if len(piece) > longest {
				required.needle, longest = simd.NewNeedle(piece, folds), len(piece)
			}
		}
	}
	return required
}

// isNotPlain reports whether a character of a pattern matches anything but its own encoding.
func isNotPlain(c rune) bool { return c == utf8.RuneError || !utf8.ValidRune(c) }

// appendSequence appends the parts of a pattern that follow each other in every match.
func appendSequence(parts []*syntax.Regexp, tree *syntax.Regexp) []*syntax.Regexp {
	if tree.Op != syntax.OpConcat && tree.Op != syntax.OpCapture {
		return append(parts, tree)
	}
	for _, part := range tree.Sub {
		parts = appendSequence(parts, part)
	}
	return parts
}
