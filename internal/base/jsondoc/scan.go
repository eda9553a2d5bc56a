package jsondoc

import (
	"iter"
	"strings"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/internal/base/simd"
)

// Every function of a document starts by checking it or by skipping over its parts, so these loops set the speed of
// all. They pass over strings eight bytes at a time, which the libraries do not.

// In place of the end of a value, a check returns one of these.
const (
	invalid = -1
	tooDeep = -2
)

// Check returns an error unless the text is a document.
func Check(text string) error {
	switch end := checkValue(text, skipSpace(text, 0), 0); {
	case end == tooDeep:
		return scalar.ErrTooLarge.Errorf("the JSON is nested deeper than the limit of %d", MaxDepth)
	case end == invalid || skipSpace(text, end) < len(text):
		return scalar.ErrInvalidText.Errorf("%s is not valid JSON", scalar.Quote(text))
	default:
		return nil
	}
}

func peek(text string, at int) byte {
	if uint(at) < uint(len(text)) {
		return text[at]
	}
	return 0
}

func skipSpace(text string, at int) int {
	for at < len(text) && text[at] <= ' ' && (1<<' '|1<<'\t'|1<<'\n'|1<<'\r')&(uint64(1)<<text[at]) != 0 {
		at++
	}
	return at
}

func checkValue(text string, at, depth int) int {
	word := "null"
	switch peek(text, at) {
	case '"':
		return checkString(text, at)
	case '{':
		return checkParts(text, at, '}', depth+1)
	case '[':
		return checkParts(text, at, ']', depth+1)
	case 't':
		word = "true"
	case 'f':
		word = "false"
	case 'n':
	default:
		return checkNumber(text, at)
	}
	if !strings.HasPrefix(text[at:], word) {
		return invalid
	}
	return at + len(word)
}

func checkParts(text string, at int, closing byte, depth int) int {
	if depth > MaxDepth {
		return tooDeep
	}
	at = skipSpace(text, at+1)
	if peek(text, at) == closing {
		return at + 1
	}
	for {
		if closing == '}' {
			at = checkKey(text, at)
		}
		if at >= 0 {
			at = checkValue(text, at, depth)
		}
		if at < 0 {
			return at
		}
		at = skipSpace(text, at)
		switch peek(text, at) {
		case closing:
			return at + 1
		case ',':
			at = skipSpace(text, at+1)
		default:
			return invalid
		}
	}
}

// checkKey returns where the value after a key starts.
func checkKey(text string, at int) int {
	if peek(text, at) != '"' {
		return invalid
	}
	at = checkString(text, at)
	if at < 0 {
		return at
	}
	at = skipSpace(text, at)
	if peek(text, at) != ':' {
		return invalid
	}
	return skipSpace(text, at+1)
}

func checkString(text string, at int) int {
	const unicodeEscape = len(`\u0000`)
	for at++; ; {
		at = simd.PlainJSONEnd(text, at)
		switch escape := text[at:min(at+unicodeEscape, len(text))]; {
		case peek(text, at) == '"':
			return at + 1
		case len(escape) < 2 || escape[0] != '\\':
			return invalid
		case strings.IndexByte(`"\/bfnrt`, escape[1]) >= 0:
			at += 2
		case escape[1] == 'u' && len(escape) == unicodeEscape && strings.Trim(escape[2:], "0123456789abcdefABCDEF") == "":
			at += unicodeEscape
		default:
			return invalid
		}
	}
}

func checkNumber(text string, at int) int {
	if peek(text, at) == '-' {
		at++
	}
	if peek(text, at) == '0' {
		at++
	} else {
		at = checkDigits(text, at)
	}
	if peek(text, at) == '.' {
		at = checkDigits(text, at+1)
	}
	if peek(text, at) != 'e' && peek(text, at) != 'E' {
		return at
	}
	if sign := peek(text, at+1); sign == '+' || sign == '-' {
		at++
	}
	return checkDigits(text, at+1)
}

func checkDigits(text string, start int) int {
	at := start
	for peek(text, at)-'0' <= 9 {
		at++
	}
	if at == start {
		return invalid
	}
	return at
}

// Parts yields the keys and values of an object, or the elements of an array with empty keys. A scalar has no parts.
func Parts(doc string) iter.Seq2[string, string] {
	return func(yield func(key, value string) bool) {
		at := skipSpace(doc, 0)
		opening := peek(doc, at)
		for more := opening == '{' || opening == '['; more; more = peek(doc, at) == ',' {
			at = skipSpace(doc, at+1)
			if at == len(doc) || doc[at] == '}' || doc[at] == ']' {
				return
			}
			key := ""
			if opening == '{' {
				end, escaped := skipString(doc, at)
				key = doc[at+1 : max(end-1, at+1)]
				if escaped {
					key = Text(doc[at:end])
				}
				at = min(skipSpace(doc, skipSpace(doc, end)+1), len(doc))
			}
			end := skipValue(doc, at)
			if !yield(key, doc[at:end]) {
				return
			}
			at = skipSpace(doc, end)
		}
	}
}

// skipString returns the end of the string that starts at an offset, and whether it has a backslash.
func skipString(doc string, at int) (end int, escaped bool) {
	for at = simd.PlainJSONEnd(doc, at+1); at < len(doc); at = simd.PlainJSONEnd(doc, at+1) {
		if doc[at] == '"' {
			return at + 1, escaped
		}
		if doc[at] == '\\' {
			at, escaped = at+1, true
		}
	}
	return len(doc), escaped
}

// skipValue returns the end of the value that starts at an offset.
func skipValue(doc string, at int) int {
	for depth := 0; at < len(doc); {
		switch c := doc[at]; {
		case c == '"':
			at, _ = skipString(doc, at)
		case c == '{' || c == '[':
			at, depth = at+1, depth+1
		case depth > 0 && (c == '}' || c == ']'):
			at, depth = at+1, depth-1
		case depth == 0 && (c == '}' || c == ']' || c == ',' || c <= ' '):
			return at
		default:
			at++
			continue
		}
		if depth == 0 {
			return at
		}
	}
	return at
}
