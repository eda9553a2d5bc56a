package kernel

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
)

func regexpKernels() map[string]kernel {
	return map[string]kernel{
		"regexp_like":    failing(operators.Boolean, regexpLike),
		"regexp_substr":  failing(operators.Text, regexpSubstring),
		"regexp_instr":   failing(operators.BigInt, regexpPosition),
		"regexp_replace": failing(operators.Text, regexpReplace),
	}
}

// MySQL's patterns are ICU's. They are restated for RE2, whose classes are only of ASCII.
const (
	lineEnds  = "\n\v\f\r\u0085\u2028\u2029"
	wordClass = `\p{L}\p{M}\p{Nd}\p{Nl}\p{Pc}`
	// spaceClass is for use inside brackets, as wordClass is.
	spaceClass = `\t-\r\x{85}\p{Z}`
)

var classes = map[string]string{
	`\d`: `\p{Nd}`, `\w`: wordClass, `\s`: spaceClass, `\D`: `\P{Nd}`,
	"[:digit:]": `\p{Nd}`, "[:alpha:]": `\p{L}\p{Nl}`, "[:alnum:]": `\p{L}\p{Nl}\p{Nd}`, "[:space:]": spaceClass,
	"[:upper:]": `\p{Lu}`, "[:lower:]": `\p{Ll}`, "[:punct:]": `\p{P}`, "[:blank:]": `\t\p{Zs}`,
}

// pattern is a compiled pattern, and what it can match exactly as ICU does.
type pattern struct {
	*regexp.Regexp
	hasStart, hasEnd, hasWordBoundary, isMultiline bool
}

func errPattern(what string) error {
	return scalar.ErrInvalidPattern.Errorf("%s in a regular expression is not supported", what)
}

// compilePattern takes MySQL's flags, a slash, and the pattern. With onlyTests, the end of a match does not matter.
func compilePattern(text string, onlyTests bool) (*pattern, error) {
	flags, source, _ := strings.Cut(text, "/")
	if source == "" || strings.Trim(flags, "cimn") != "" {
		return nil, errPattern("an empty pattern, or a flag other than c, i, m and n,")
	}
	p := &pattern{isMultiline: strings.Contains(flags, "m")}
	var out strings.Builder
	if strings.LastIndexByte(flags, 'i') > strings.LastIndexByte(flags, 'c') {
		out.WriteString("(?i)")
	}
	if p.isMultiline {
		out.WriteString("(?m)")
	}
	for r := reader(source); r != ""; {
		part, err := p.translate(&r, strings.Contains(flags, "n"), onlyTests)
		if err != nil {
			return nil, err
		}
		out.WriteString(part)
	}
	compiled, err := regexp.Compile(out.String())
	if err != nil {
		return nil, scalar.ErrInvalidPattern.Errorf("the pattern %s is wrong or not supported", scalar.Quote(source))
	}
	p.Regexp = compiled
	return p, nil
}

// translate restates the next element of a pattern.
func (p *pattern) translate(r *reader, dotIsAny, onlyTests bool) (string, error) {
	switch {
	case r.peek(0) == '[':
		return translateSet(r)
	case r.accept(`\W`):
		return "[^" + wordClass + "]", nil
	case r.accept(`\S`):
		return "[^" + spaceClass + "]", nil
	case r.accept("(?:"):
		return "(?:", nil
	case r.accept("(?i)"):
		return "(?i)", nil
	case r.accept("(?"):
		return "", errPattern("this kind of group")
	case r.peek(0) == '.' && dotIsAny:
		return "(?s:" + r.next() + ")", nil
	case r.accept("."):
		return "[^" + lineEnds + "]", nil
	case onlyTests && !p.isMultiline && r.accept("$"):
		return "(?:\r\n|[" + lineEnds + "])?$", nil
	}
	element := r.next()
	p.hasStart = p.hasStart || element == "^" || element == `\A`
	p.hasEnd = p.hasEnd || element == "$"
	p.hasWordBoundary = p.hasWordBoundary || element == `\b` || element == `\B`
	if class, ok := classes[element]; ok {
		return "[" + class + "]", nil
	}
	return element, checkEscape(element, "bBAz")
}

// next reads a byte, with the backslash that quotes it.
func (r *reader) next() string {
	size := 1
	if r.peek(0) == '\\' {
		size = 2
	}
	return r.take(size, func(byte) bool { return true })
}

// checkEscape refuses the escapes that the two syntaxes do not share.
func checkEscape(element, alsoAllowed string) error {
	if len(element) < 2 || isPunctuation(element[1]) || strings.Contains("afnrtxpP "+alsoAllowed, element[1:]) {
		return nil
	}
	return errPattern(scalar.Quote(element))
}

func translateSet(r *reader) (string, error) {
	var out strings.Builder
	out.WriteString(r.next())
	if r.accept("^") {
		out.WriteByte('^')
	}
	for isFirst := true; *r != "" && (isFirst || r.peek(0) != ']'); isFirst = false {
		if r.accept("&&") || r.accept("--") || isFirst && r.peek(0) == ':' {
			return "", errPattern("this kind of set")
		}
		element := r.next()
		if element == "[" {
			element += r.takeAll(func(c byte) bool { return c == ':' || isLetter(c) }) + r.next()
		}
		if class, ok := classes[element]; ok {
			out.WriteString(class)
			continue
		}
		if element[0] == '[' {
			return "", errPattern("a set inside a set")
		}
		if err := checkEscape(element, ""); err != nil {
			return "", err
		}
		out.WriteString(element)
	}
	return out.String() + r.next(), nil
}

// patternFor returns the pattern in the second argument, if RE2 matches it in the first as ICU would.
func patternFor(r row, flags string, onlyTests bool) (*pattern, error) {
	p, err := remembered(r.memo, flags+"/"+r.text(1), func(text string) (*pattern, error) {
		return compilePattern(text, onlyTests)
	})
	if err != nil {
		return nil, err
	}
	text := r.text(0)
	endsLine := strings.TrimRight(text, lineEnds) != text
	switch {
	case p.hasWordBoundary && utf8.RuneCountInString(text) != len(text):
		return nil, errPattern(`\b, for text that is not ASCII,`)
	case p.isMultiline && (endsLine || strings.ContainsAny(text, lineEnds[1:])), p.hasEnd && endsLine:
		return nil, errPattern("matching the ends of these lines")
	default:
		return p, nil
	}
}

func regexpLike(r row) (operators.Value, error) {
	p, err := patternFor(r, r.textOr(2, ""), true)
	if err != nil {
		return nil, err
	}
	return p.MatchString(r.text(0)), nil
}

// matches returns the byte offsets of the matches that start at or after a character, and of their groups.
func matches(r row, position int64, flags string) ([][]int, error) {
	p, err := patternFor(r, flags, false)
	if err != nil {
		return nil, err
	}
	characters := []rune(r.text(0))
	if position < 1 || position > int64(len(characters))+1 {
		return nil, scalar.ErrInvalidArgument.Errorf("the position %d is outside the text", position)
	}
	if position > 1 && (p.hasStart || p.hasWordBoundary) {
		return nil, errPattern(`^ or \b, with a position,`)
	}
	skipped := len(string(characters[:position-1]))
	rest := r.text(0)[skipped:]
	var all [][]int
	for _, match := range p.FindAllStringSubmatchIndex(rest, -1) {
		all = append(all, match)
		// Unlike RE2, ICU also finds an empty match right after another.
		if end := match[1]; end > match[0] && !p.hasStart {
			if next := p.FindStringSubmatchIndex(rest[end:]); next != nil && next[1] == 0 {
				all = append(all, shifted(next, end))
			}
		}
	}
	for _, match := range all {
		shifted(match, skipped)
	}
	return all, nil
}

func shifted(offsets []int, by int) []int {
	for i, offset := range offsets {
		if offset >= 0 {
			offsets[i] += by
		}
	}
	return offsets
}

// nthMatch reads a position and an occurrence from the third and fourth arguments.
func nthMatch(r row, flags string) ([]int, error) {
	all, err := matches(r, r.intOr(2, 1), flags)
	occurrence := max(r.intOr(3, 1), 1)
	if err != nil || occurrence > int64(len(all)) {
		return nil, err
	}
	return all[occurrence-1], nil
}

func regexpSubstring(r row) (operators.Value, error) {
	match, err := nthMatch(r, r.textOr(4, ""))
	if match == nil {
		return nil, err
	}
	return r.text(0)[match[0]:match[1]], nil
}

func regexpPosition(r row) (operators.Value, error) {
	side := r.intOr(4, 0)
	if side != 0 && side != 1 {
		return nil, scalar.ErrInvalidArgument.Errorf("the fifth argument must be 0 or 1, not %d", side)
	}
	match, err := nthMatch(r, r.textOr(5, ""))
	if match == nil {
		return int64(0), err
	}
	return int64(utf8.RuneCountInString(r.text(0)[:match[side]]) + 1), nil
}

func regexpReplace(r row) (operators.Value, error) {
	all, err := matches(r, r.intOr(3, 1), r.textOr(5, ""))
	if err != nil || r.text(0) == "" {
		return "", err
	}
	var out []byte
	text, occurrence, copied := r.text(0), r.intOr(4, 0), 0
	for i, match := range all {
		if occurrence != 0 && max(occurrence, 1) != int64(i+1) {
			continue
		}
		out, err = appendReplacement(append(out, text[copied:match[0]]...), reader(r.text(2)), text, match)
		if err != nil {
			return nil, err
		}
		copied = match[1]
	}
	return string(out) + text[copied:], nil
}

// appendReplacement writes a replacement, in which $1 is a group and a backslash quotes the next character.
func appendReplacement(dst []byte, replacement reader, text string, match []int) ([]byte, error) {
	for replacement != "" {
		if len(dst) > maxText {
			return nil, errTooLong
		}
		if !replacement.accept("$") {
			dst = append(dst, strings.TrimPrefix(replacement.next(), `\`)...)
			continue
		}
		groups := len(match) / 2
		group, err := strconv.Atoi(replacement.take(len(strconv.Itoa(groups-1)), isDigit))
		if err != nil || group >= groups {
			return nil, scalar.ErrInvalidArgument.Errorf("a $ in the replacement names no group")
		}
		if match[2*group] >= 0 {
			dst = append(dst, text[match[2*group]:match[2*group+1]]...)
		}
	}
	return dst, nil
}
