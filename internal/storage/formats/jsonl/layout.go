package jsonl

import (
	"bytes"
	"errors"

	"github.com/wayang/wayang/internal/storage/formats/textfile"
)

// layout is how a file divides into records.
type layout uint8

const (
	lined    layout = iota // an object on each line
	sequence               // objects one after another, with any line breaks in and between them
	elements               // one array of objects
)

// sniffedRecords is how many records must each have a line to themselves for a file to be taken for JSON Lines.
const sniffedRecords = 100

// sniff finds a file's layout from its head, and tells the file where its records end.
func sniff(head *textfile.Chunk) layout {
	found := layoutOf(head.Data[head.At:], head.File.EOL, head.Last)
	if found != lined {
		head.File.Unlined, head.File.Cut = true, found.cut
	}
	return found
}

func layoutOf(data []byte, eol byte, whole bool) layout {
	data = trimSpace(data)
	if bytes.HasPrefix(data, []byte("[")) {
		return elements
	}
	var r record
	for n := 0; n < sniffedRecords && len(data) > 0; n++ {
		end := objectEnd(data)
		if end < 0 {
			// Only a first line that is a lone brace tells a long indented object from a line that is malformed.
			line, _, _ := bytes.Cut(data, []byte{eol})
			if string(bytes.TrimSpace(line)) == "{" && (n == 0 || !whole) {
				return sequence
			}
			return lined
		}
		object, rest := data[:end], trimSpace(data[end:])
		spread := bytes.IndexByte(object, eol) >= 0
		if r.parse(object) != nil && !bytes.HasPrefix(bytes.TrimLeft(object, "{\r"), []byte("\n")) {
			return lined
		}
		sharesLine := bytes.HasPrefix(rest, []byte("{")) && bytes.IndexByte(data[end:len(data)-len(rest)], eol) < 0
		if spread || sharesLine {
			return sequence
		}
		data = rest
	}
	return lined
}

func trimSpace(data []byte) []byte { return bytes.TrimLeft(data, " \t\r\n") }

// recordEnd returns the length of the record that starts data, or -1 if data does not hold all of it. A record of an
// array starts with the bracket or comma before its element, and the last one is the closing bracket. So a file that
// is cut short between two elements still has a record to fail at.
func (l layout) recordEnd(data []byte) int {
	if l == sequence {
		return objectEnd(data)
	}
	afterLead := min(len(data)-len(trimSpace(data))+1, len(data))
	return findOutside(data, afterLead, func(c byte, depth int) bool { return depth == 0 && c == ',' || depth < 0 })
}

func objectEnd(data []byte) int {
	closing := findOutside(data, 0, func(c byte, depth int) bool { return depth <= 0 && c != ',' })
	if closing < 0 {
		return -1
	}
	return closing + 1
}

// findOutside returns the offset of the first comma or closing bracket outside strings that matches, or -1. The depth
// is how many brackets are open after it.
func findOutside(data []byte, at int, matches func(c byte, depth int) bool) int {
	for depth := 0; at < len(data); at++ {
		switch c := data[at]; c {
		case '"':
			for at++; at < len(data) && data[at] != '"'; at++ {
				if data[at] == '\\' {
					at++
				}
			}
		case '{', '[':
			depth++
		case '}', ']', ',':
			if c != ',' {
				depth--
			}
			if depth <= 0 && matches(c, depth) {
				return at
			}
		}
	}
	return -1
}

// cut returns the length of the whole records in data.
func (l layout) cut(data []byte) int {
	for end := 0; ; {
		size := l.recordEnd(data[end:])
		if size < 0 {
			return end
		}
		end += size
	}
}

// runawayError is a fault that may have swallowed other records, and so cannot be skipped.
type runawayError struct{ error }

// next passes a chunk's next record, and returns the text of its object and where that starts. The text is empty for
// a record that has no object, such as a blank line.
func (l layout) next(chunk *textfile.Chunk) (object []byte, start int, err error) {
	start = chunk.At
	if l == lined {
		line := chunk.NextLine()
		if len(line) > 0 && line[len(line)-1] <= ' ' {
			line = bytes.TrimRight(line, " \t\r\v\f")
		}
		return line, start, nil
	}
	size := l.recordEnd(chunk.Data[start:])
	ended := size >= 0 || !chunk.Last // the comma after an element may start the next chunk
	if size < 0 {
		size = len(chunk.Data) - start
	}
	chunk.At += size
	object = trimSpace(chunk.Data[start:chunk.At])
	if l == elements {
		object, err = element(object, ended, chunk.Data[chunk.At:])
	}
	start = chunk.At - len(object)
	if err != nil {
		return nil, start, runawayError{chunk.Errorf(start, "%w", err)}
	}
	return object, start, nil
}

// element drops the bracket or comma that starts a record of an array, and checks the array's own syntax.
func element(record []byte, ended bool, following []byte) ([]byte, error) {
	lead, object := record[0], trimSpace(record[1:])
	switch {
	case lead == ']' && (len(object) > 0 || ended):
		return object, errors.New("text follows the end of the array; a file holds one array of objects")
	case lead == ']':
		return nil, nil
	case lead == '}':
		return record, errors.New("found '}', but JSON needs a comma or ]")
	case !ended:
		return nil, errors.New("the file ends before its array is closed, so it may be cut short")
	case len(object) == 0 && (lead == ',' || bytes.HasPrefix(following, []byte(","))):
		return nil, errors.New("a comma in the array has no object beside it")
	default:
		return object, nil
	}
}
