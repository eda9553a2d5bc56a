package eval

import (
	"crypto/md5"
	bin "encoding/binary"
	"encoding/hex"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/platforms/vector"
)

// Text functions count characters. A byte that is not UTF-8 counts as one, and is kept as it is.

func charLength(text string) int64 {
	if isASCII(text) {
		return int64(len(text))
	}
	return int64(utf8.RuneCountInString(text))
}

func octetLength(text string) int64 { return int64(len(text)) }

// prefix returns the first n characters.
func prefix(text string, n int64) string {
	if n >= int64(len(text)) {
		return text
	}
	n = max(n, 0)
	if isASCII(text[:n]) {
		return text[:n]
	}
	for at := range text {
		if n--; n < 0 {
			return text[:at]
		}
	}
	return text
}

func substring(r row) (string, error) { return substringBy(r, prefix) }

// substringBy counts in the units of prefix: characters or bytes.
func substringBy(r row, prefix func(string, int64) string) (string, error) {
	text, start := r.text(0), r.int(1)
	text = text[len(prefix(text, max(start, 1)-1)):]
	if r.count() == 2 {
		return text, nil
	}
	length := r.int(2)
	if length < 0 {
		return "", scalar.ErrInvalidArgument.Errorf("negative substring length not allowed")
	}
	return prefix(text, length+max(min(start, 1), -math.MaxInt64)-1), nil
}

func left(text string, n int64) (string, error) {
	if n < 0 {
		n += charLength(text)
	}
	return prefix(text, n), nil
}

func right(text string, n int64) (string, error) {
	skipped := -max(n, -math.MaxInt64)
	if n >= 0 {
		skipped += charLength(text)
	}
	return text[len(prefix(text, skipped)):], nil
}

func position(text, part string) (int64, error) {
	before, _, found := strings.Cut(text, part)
	if !found {
		return 0, nil
	}
	return charLength(before) + 1, nil
}

func startsWith(text, part string) (bool, error) { return strings.HasPrefix(text, part), nil }

func trimming(trim func(text, characters string) string) kernel {
	return nary(func(r row) (string, error) {
		if r.count() == 1 {
			return trim(r.text(0), " "), nil
		}
		return trim(r.text(0), r.text(1)), nil
	})
}

func splitPart(r row) (string, error) {
	text, separator, n := r.text(0), r.text(1), r.int(2)
	switch {
	case n == 0:
		return "", scalar.ErrInvalidArgument.Errorf("field position must not be zero")
	case separator == "" && (n == 1 || n == -1):
		return text, nil
	case separator == "":
		return "", nil
	case n < 0:
		n += int64(strings.Count(text, separator)) + 2
	}
	for ; n > 0 && text != ""; n-- {
		part, rest, _ := strings.Cut(text, separator)
		if text = rest; n == 1 {
			return part, nil
		}
	}
	return "", nil
}

func codePoint(text string) int64 {
	for _, c := range text {
		return int64(c)
	}
	return 0
}

func character(dst []byte, r row) ([]byte, error) {
	code := r.int(0)
	if code <= 0 || code > unicode.MaxRune || !utf8.ValidRune(rune(code)) {
		return nil, scalar.ErrInvalidArgument.Errorf("text cannot hold a character with the code %d", code)
	}
	return utf8.AppendRune(dst, rune(code)), nil
}

// appendMapped appends text with each character changed, or dropped if it changes to a negative number.
func appendMapped(dst []byte, text string, change func(rune) rune) []byte {
	for text != "" {
		c, size := utf8.DecodeRuneInString(text)
		if changed := change(c); changed == c && size == 1 {
			dst = append(dst, text[0])
		} else if changed >= 0 {
			dst = utf8.AppendRune(dst, changed)
		}
		text = text[size:]
	}
	return dst
}

// A letterCase changes ASCII text by flipping one bit of the 26 letters from first on, and other text by Unicode.
type letterCase struct {
	first  byte
	change func(rune) rune
}

var upperCase, lowerCase = letterCase{'a', unicode.ToUpper}, letterCase{'A', unicode.ToLower}

func (c letterCase) append(dst []byte, text string) []byte {
	start, union := len(dst), uint64(0)
	dst = append(slices.Grow(dst, len(text)+8), text...)
	changed := dst[start : len(dst)+8] // the last word goes past the end
	clear(changed[len(text):])
	toFirst, pastLast := eachByte*uint64(utf8.RuneSelf-c.first), eachByte*uint64(utf8.RuneSelf-c.first-26)
	for at := 0; at < len(text); at += 8 {
		word := bin.LittleEndian.Uint64(changed[at:])
		letters := (word + toFirst) &^ (word + pastLast) & highBits
		bin.LittleEndian.PutUint64(changed[at:], word^letters>>2)
		union |= word
	}
	if union&highBits != 0 {
		return appendMapped(dst[:start], text, c.change)
	}
	return dst
}

func (c letterCase) write(dst []byte, r row) ([]byte, error) { return c.append(dst, r.text(0)), nil }

func capitalize(dst []byte, r row) ([]byte, error) { return appendCapitalized(dst, r.text(0)), nil }

func appendCapitalized(dst []byte, text string) []byte {
	inWord := false
	return appendMapped(dst, text, func(c rune) rune {
		follows := inWord
		if inWord = unicode.IsLetter(c) || unicode.IsDigit(c); follows {
			return unicode.ToLower(c)
		}
		return unicode.ToUpper(c)
	})
}

func translate(dst []byte, r row) ([]byte, error) {
	const shortList = 64 // which is quicker to search than to put in a map
	from, to := r.text(1), r.text(2)
	if len(from) > shortList && len(r.text(0)) > shortList {
		return appendMapped(dst, r.text(0), translation(from, to)), nil
	}
	return appendMapped(dst, r.text(0), func(c rune) rune {
		at := strings.IndexRune(from, c)
		if at < 0 {
			return c
		}
		for _, replacement := range to[len(prefix(to, charLength(from[:at]))):] {
			return replacement
		}
		return -1
	}), nil
}

// translation returns what changes each character of from to the one at its first position in to, or drops it.
func translation(from, to string) func(rune) rune {
	changes, replacements := map[rune]rune{}, []rune(to)
	for i, c := range slices.Backward([]rune(from)) {
		changes[c] = -1
		if i < len(replacements) {
			changes[c] = replacements[i]
		}
	}
	return func(c rune) rune {
		changed, listed := changes[c]
		if !listed {
			return c
		}
		return changed
	}
}

func reverse(dst []byte, r row) ([]byte, error) {
	for text := r.text(0); text != ""; {
		_, size := utf8.DecodeLastRuneInString(text)
		dst, text = append(dst, text[len(text)-size:]...), text[:len(text)-size]
	}
	return dst, nil
}

func digest(dst []byte, r row) ([]byte, error) {
	sum := md5.Sum(r.bytes(0))
	return hex.AppendEncode(dst, sum[:]), nil
}

func concatenate(dst []byte, r row) ([]byte, error) {
	return append(append(dst, r.text(0)...), r.text(1)...), nil
}

// A joiner appends the texts that are not NULL, with a separator between them.
type joiner struct {
	dst       []byte
	start     int
	separator string
	started   bool
}

func (j *joiner) add(v *vector.Vector, i int) {
	if v.IsNull(i) || len(j.dst)-j.start > maxTextBytes {
		return
	}
	if j.started {
		j.dst = append(j.dst, j.separator...)
	}
	j.dst, j.started = append(j.dst, v.Text(i)...), true
}

func concatenateWith(dst []byte, r row) ([]byte, error) {
	if r.isNull(0) {
		return nil, errNull
	}
	j := joiner{dst: dst, start: len(dst), separator: r.text(0)}
	for i := 1; i < r.count(); i++ {
		j.add(r.at(i))
	}
	return j.dst, nil
}

func replace(dst []byte, r row) ([]byte, error) {
	text, old, replacement := r.text(0), r.text(1), r.text(2)
	for limit := len(dst) + maxTextBytes; old != "" && len(dst) <= limit; {
		before, after, found := strings.Cut(text, old)
		if !found {
			break
		}
		dst, text = append(append(dst, before...), replacement...), after
	}
	return append(dst, text...), nil
}

func repeat(dst []byte, r row) ([]byte, error) { return appendRepeated(dst, r, r.text(0), r.int(1)) }

func appendRepeated(dst []byte, r row, text string, count int64) ([]byte, error) {
	if text == "" || count <= 0 {
		return dst, nil
	}
	if count > int64(maxTextBytes/len(text)) {
		return nil, errTextTooLong
	}
	start, end := len(dst), len(dst)+int(count)*len(text)
	err := r.frame.scope.check(int64(end))
	if err != nil {
		return nil, err
	}
	dst = slices.Grow(dst, end-start)
	for dst = append(dst, text...); len(dst) < end; {
		dst = append(dst, dst[start:min(len(dst), start+end-len(dst))]...)
	}
	return dst, nil
}

func padding(atStart bool) kernel {
	return writes(func(dst []byte, r row) (_ []byte, err error) {
		length, fill := max(r.int(1), 0), r.text(2)
		text := prefix(r.text(0), length)
		if !atStart {
			dst = append(dst, text...)
		}
		if missing, step := length-charLength(text), charLength(fill); step > 0 {
			if dst, err = appendRepeated(dst, r, fill, missing/step); err != nil {
				return nil, err
			}
			dst = append(dst, prefix(fill, missing%step)...)
		}
		if atStart {
			dst = append(dst, text...)
		}
		return dst, nil
	})
}
