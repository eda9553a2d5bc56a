package jsondoc

import (
	"bytes"
	"encoding/binary"
	"strings"
)

// AppendSortKey appends bytes that compare as PostgreSQL compares canonical documents under the C collation.
func AppendSortKey(dst []byte, doc string) []byte {
	if doc == "[]" { // which alone, and only as a whole document, sorts before the scalars
		return append(dst, 0)
	}
	return appendKey(dst, doc)
}

func appendKey(dst []byte, value string) []byte {
	kind := KindOf(value)
	dst = append(dst, 1+byte(kind))
	switch kind {
	case Null:
		return dst
	case Number:
		return appendNumberKey(dst, value)
	case String, Boolean:
		return append(append(dst, Text(value)...), 0)
	}
	countAt, count := len(dst), uint32(0)
	dst = binary.BigEndian.AppendUint32(dst, 0)
	for key, part := range Parts(value) {
		if kind == Object {
			dst = append(append(dst, key...), 0)
		}
		dst = appendKey(dst, part)
		count++
	}
	binary.BigEndian.PutUint32(dst[countAt:], count)
	return dst
}

// appendNumberKey appends the sign, the number of whole digits, and the digits without the zeros that end a fraction.
func appendNumberKey(dst []byte, number string) []byte {
	magnitude, negative := strings.CutPrefix(number, "-")
	whole, fraction, _ := strings.Cut(magnitude, ".")
	start := len(dst)
	dst = binary.BigEndian.AppendUint32(dst, 1<<31|uint32(len(whole)))
	dst = append(append(dst, whole...), strings.TrimRight(fraction, "0")...)
	dst = append(dst, 0)
	for i := start; negative && i < len(dst); i++ {
		dst[i] = ^dst[i]
	}
	return dst
}

// compareScalars orders two canonical scalars of one kind.
func compareScalars(a, b string) int {
	if KindOf(a) != Number {
		return strings.Compare(Text(a), Text(b))
	}
	var left, right [64]byte
	return bytes.Compare(appendNumberKey(left[:0], a), appendNumberKey(right[:0], b))
}

// Contains is the operator @> of canonical documents.
func Contains(doc, part string) bool {
	if KindOf(doc) == Array && KindOf(part).IsScalar() { // only at the top
		return hasElement(doc, part)
	}
	return contains(doc, part)
}

func contains(doc, part string) bool {
	kind := KindOf(doc)
	switch {
	case kind != KindOf(part):
		return false
	case kind.IsScalar():
		return doc == part || kind == Number && compareScalars(doc, part) == 0
	case kind == Array && len(doc) > shortDocument && len(part) > shortDocument:
		return containsElements(doc, part)
	case kind == Object && len(part) > shortDocument:
		return containsMembers(doc, part)
	}
	for key, wanted := range Parts(part) {
		if kind == Array && !hasElement(doc, wanted) {
			return false
		}
		if kind == Object && !hasValue(Field(doc, key, true), wanted) {
			return false
		}
	}
	return true
}

// shortDocument is the length up to which searching again for each part costs less than an index.
const shortDocument = 512

func hasValue(value, wanted string) bool { return value != "" && contains(value, wanted) }

func hasElement(array, wanted string) bool {
	for _, element := range Parts(array) {
		if contains(element, wanted) {
			return true
		}
	}
	return false
}

func containsElements(array, part string) bool {
	written := map[string]bool{}
	for _, element := range Parts(array) {
		written[element] = true
	}
	for _, wanted := range Parts(part) {
		if !written[wanted] && !hasElement(array, wanted) {
			return false
		}
	}
	return true
}

func containsMembers(object, part string) bool {
	values := map[string]string{}
	for key, value := range Parts(object) {
		values[key] = value
	}
	for key, wanted := range Parts(part) {
		if !hasValue(values[key], wanted) {
			return false
		}
	}
	return true
}

// Has is the operator ?. It reports whether a canonical document has the text as a key, has it as an element, or is it.
func Has(doc, text string) bool {
	switch KindOf(doc) {
	case Object:
		return Field(doc, text, true) != ""
	case Array:
		for _, element := range Parts(doc) {
			if isString(element, text) {
				return true
			}
		}
		return false
	default:
		return isString(doc, text)
	}
}

func isString(value, text string) bool { return KindOf(value) == String && Text(value) == text }

// Strings returns a few of the strings that a canonical document has as values, with their quotes. Every document that
// contains it has them too.
func Strings(doc string) []string {
	const most = 4
	if KindOf(doc) == String {
		return []string{doc}
	}
	var found []string
	for _, part := range Parts(doc) {
		found = append(found, Strings(part)...)
		if len(found) >= most {
			return found[:most]
		}
	}
	return found
}
