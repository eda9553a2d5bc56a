package compiler

import (
	"fmt"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/wayang/wayang/compiler/internal/textfile"
)

// Dialect is a statement in another SQL than Wayang's, which that SQL's front end has parsed. It may hold values of the
// session that sent it, so its text alone does not say what it means.
type Dialect interface {
	// DialectName names the SQL, such as "MySQL".
	DialectName() string
}

// Source is text to compile, and where it came from.
type Source struct {
	Text string
	File string
	// Locate maps a byte offset in Text to its place, when Text is only a part of a file. It may be nil.
	Locate func(offset int) Position
	// Dialect is nil for Wayang's SQL. Otherwise it is what Text says.
	Dialect Dialect
}

// NewSource returns a file's content as text to compile.
func NewSource(file string, content []byte) (Source, error) {
	text, err := textfile.Decode(content)
	if err != nil {
		return Source{}, &Error{Position: Position{File: file}, Err: err}
	}
	return Source{Text: text, File: file}, nil
}

// Position returns the place of a byte offset in the text.
func (s Source) Position(offset int) Position {
	offset = min(max(offset, 0), len(s.Text))
	if s.Locate != nil {
		return s.Locate(offset)
	}
	return Position{s.File, 1, 1}.after(s.Text[:offset])
}

// after returns the place at the end of a text that starts at p. The text may start or end inside a character.
func (p Position) after(text string) Position {
	if last := strings.LastIndexByte(text, '\n'); last >= 0 {
		p.Line += strings.Count(text, "\n")
		p.Column, text = 1, text[last+1:]
	}
	for i := range len(text) {
		if utf8.RuneStart(text[i]) {
			p.Column++
		}
	}
	return p
}

// Indexed returns s for a caller that asks for many positions. Each then takes constant time.
func (s Source) Indexed() Source {
	const stride = 256
	if s.Locate != nil || len(s.Text) <= stride {
		return s
	}
	var mu sync.Mutex
	text, marks := s.Text, []Position{{s.File, 1, 1}} // the place of every stride-th byte, as far as is needed
	s.Locate = func(offset int) Position {
		mu.Lock()
		defer mu.Unlock()
		for n := len(marks); n <= offset/stride; n++ {
			marks = append(marks, marks[n-1].after(text[(n-1)*stride:n*stride]))
		}
		return marks[offset/stride].after(text[offset-offset%stride : offset])
	}
	return s
}

// Slice returns the part of s between two byte offsets. Its errors name their places in s.
func (s Source) Slice(start, end int) Source {
	part := s
	part.Text = s.Text[start:end]
	part.Locate = func(offset int) Position { return s.Position(start + offset) }
	return part
}

// Errorf returns an error at a byte offset in the text.
func (s Source) Errorf(offset int, format string, args ...any) error {
	return &Error{Position: s.Position(offset), Err: fmt.Errorf(format, args...)}
}
