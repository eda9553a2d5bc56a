// Package jsondoc reads, compares and changes JSON documents as PostgreSQL does.
//
// A document is a string of valid JSON, and so is each of its parts. Nothing builds a tree: a function skips over the
// parts that it does not need. A document is canonical if it is written as PostgreSQL prints a jsonb, which has each
// key once, shorter keys first, and numbers without exponents.
package jsondoc

import (
	"encoding/hex"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// Kind is the type of a JSON value.
type Kind uint8

// The kinds, in the order in which they sort.
const (
	Null Kind = iota
	String
	Number
	Boolean
	Array
	Object
)

// String returns the name that json_typeof gives.
func (k Kind) String() string {
	return [...]string{"null", "string", "number", "boolean", "array", "object"}[k]
}

// IsScalar reports whether values of the kind have no parts.
func (k Kind) IsScalar() bool { return k < Array }

// KindOf returns the kind of a document.
func KindOf(doc string) Kind {
	for i := range len(doc) {
		switch doc[i] {
		case ' ', '\t', '\n', '\r':
		case '{':
			return Object
		case '[':
			return Array
		case '"':
			return String
		case 't', 'f':
			return Boolean
		case 'n':
			return Null
		default:
			return Number
		}
	}
	return Null
}

// Trim returns a document without the white space around it.
func Trim(doc string) string { return strings.TrimSpace(doc) }

// MaxDepth is how deeply the arrays and objects of a document may nest.
const MaxDepth = 1000

// Len returns the number of a document's parts.
func Len(doc string) int {
	n := 0
	for range Parts(doc) {
		n++
	}
	return n
}

// Text returns what a string says, and any other value as it is written.
func Text(value string) string {
	switch {
	case KindOf(value) != String:
		return value
	case value[0] == '"' && value[len(value)-1] == '"' && strings.IndexByte(value, '\\') < 0:
		return value[1 : len(value)-1]
	default:
		return gjson.Parse(value).Str
	}
}

// AppendString appends a text as a JSON string, with the escapes that PostgreSQL uses.
func AppendString(dst []byte, text string) []byte {
	dst = append(dst, '"')
	start := 0
	for i := range len(text) {
		c := text[i]
		if c >= ' ' && c != '"' && c != '\\' {
			continue
		}
		dst = append(append(dst, text[start:i]...), '\\')
		start = i + 1
		if short := strings.IndexByte("\"\\\b\f\n\r\t", c); short >= 0 {
			dst = append(dst, `"\bfnrt`[short])
		} else {
			dst = hex.AppendEncode(append(dst, "u00"...), []byte{c})
		}
	}
	return append(append(dst, text[start:]...), '"')
}

// Field returns the value under an object's key, or "". If a key repeats its last value counts, so the search stops
// early only in a canonical document.
func Field(doc, key string, canonical bool) string {
	if KindOf(doc) != Object {
		return ""
	}
	found := ""
	for name, value := range Parts(doc) {
		if name == key {
			found = value
		}
		if canonical && (found != "" || len(name) > len(key)) {
			break
		}
	}
	return found
}

// Element returns an array's element, or "". Positions count from 0, and negative ones from the end.
func Element(doc string, position int64) string {
	if KindOf(doc) != Array {
		return ""
	}
	if position < 0 {
		position += int64(Len(doc))
	}
	for _, value := range Parts(doc) {
		if position == 0 {
			return value
		}
		position--
	}
	return ""
}

// At returns the value at a path of keys and positions, or "".
func At(doc string, path []string, canonical bool) string {
	switch {
	case len(path) == 0 || doc == "":
		return Trim(doc)
	case KindOf(doc) == Array:
		position, ok := positionOf(path[0])
		if !ok {
			return ""
		}
		return At(Element(doc, position), path[1:], canonical)
	case canonical:
		return At(Field(doc, path[0], true), path[1:], true)
	}
	found := ""
	for name, value := range Parts(doc) { // a repeated key leads on even if its last value does not
		if name != path[0] {
			continue
		}
		if inner := At(value, path[1:], false); inner != "" {
			found = inner
		}
	}
	return found
}

// positionOf reads a step of a path as a position in an array.
func positionOf(step string) (int64, bool) {
	step = strings.TrimLeft(step, " \t\n\r\v\f")
	if step == "" || step[len(step)-1] > '9' { // most keys, for which an error would be allocated
		return 0, false
	}
	position, err := strconv.ParseInt(step, 10, 32)
	return position, err == nil
}
