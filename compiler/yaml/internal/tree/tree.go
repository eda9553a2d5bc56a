// Package tree reads YAML into scalars, lists and mappings that know their place in the file. Aliases and merges
// are resolved. A scalar stays the text that was written: whoever reads it knows what type it should be, so NO is
// never false and 010 never eight.
package tree

import (
	"fmt"
	"slices"
	"sync"

	"github.com/wayang/wayang/compiler"
)

// The limits on a file.
const (
	MaxBytes  = 1 << 20
	MaxTokens = 50_000 // keys, values and punctuation
	MaxDepth  = 64
	MaxNodes  = 100_000 // with aliases expanded
	MaxText   = 4 << 20 // bytes of scalars, with aliases expanded
)

// Kind says what a [Node] is.
type Kind uint8

// The kinds of node.
const (
	Empty Kind = iota // nothing was written
	Scalar
	List
	Mapping
	Invalid // its error has been reported
)

// Style says how a scalar was written.
type Style uint8

// The styles of scalar.
const (
	Plain Style = iota
	SingleQuoted
	DoubleQuoted
	Block
)

// Node is a value in a file.
type Node struct {
	Kind  Kind
	Text  string
	Style Style
	Items []*Node
	Pairs []Pair // each key once

	file *file
	span span

	original *Node // if the node is [Node.Edited]
	edits    []Edit
}

// Pair is an entry of a mapping. Its key is a scalar.
type Pair struct{ Key, Value *Node }

// Get returns a mapping's entry for a key.
func (n *Node) Get(key string) (Pair, bool) {
	at := slices.IndexFunc(n.Pairs, func(p Pair) bool { return p.Key.Text == key })
	if at < 0 {
		return Pair{}, false
	}
	return n.Pairs[at], true
}

// IsNull reports whether n is empty, or one of YAML's words for null.
func (n *Node) IsNull() bool {
	return n.Kind == Empty ||
		n.Kind == Scalar && n.Style == Plain && slices.Contains([]string{"~", "null", "Null", "NULL"}, n.Text)
}

// Position returns where n starts.
func (n *Node) Position() compiler.Position { return n.file.position(n.span.start) }

// Errorf returns an error at the start of n.
func (n *Node) Errorf(format string, args ...any) error {
	return n.file.errorf(n.span.start, format, args...)
}

// Source returns a scalar's text, with the way from each of its bytes back to the file.
func (n *Node) Source() compiler.Source {
	if n.original != nil {
		written := n.original.Source()
		return compiler.Source{Text: n.Text, File: n.file.name, Locate: func(offset int) compiler.Position {
			return written.Position(n.originalOffset(offset))
		}}
	}
	places := sync.OnceValue(n.places)
	return compiler.Source{Text: n.Text, File: n.file.name, Locate: func(offset int) compiler.Position {
		return n.file.position(int(places()[min(offset, len(n.Text))]))
	}}
}

// span is the bytes of a file from start up to end.
type span struct{ start, end int }

type file struct {
	name, text string
	lineStarts []int
	indexed    compiler.Source
}

func newFile(name, text string) *file {
	f := &file{name: name, text: text, lineStarts: []int{0}}
	f.indexed = compiler.Source{Text: text, File: name}.Indexed()
	for i := range len(text) {
		if text[i] == '\n' {
			f.lineStarts = append(f.lineStarts, i+1)
		}
	}
	return f
}

func (f *file) position(offset int) compiler.Position { return f.indexed.Position(offset) }

func (f *file) errorf(offset int, format string, args ...any) error {
	return &compiler.Error{Position: f.position(offset), Err: fmt.Errorf(format, args...)}
}
