package tree

import "strings"

// Edit replaces the bytes of a scalar's text from Start up to End.
type Edit struct {
	Start, End int
	Text       string
}

// Edited returns a copy of a scalar with edits, which are in order and do not overlap. The rest of the text keeps its
// places, and each replacement has the place of what it replaces.
func (n *Node) Edited(edits []Edit) *Node {
	if len(edits) == 0 {
		return n
	}
	var text strings.Builder
	done := 0
	for _, edit := range edits {
		text.WriteString(n.Text[done:edit.Start] + edit.Text)
		done = edit.End
	}
	edited := *n
	edited.Text, edited.original, edited.edits = text.String()+n.Text[done:], n, edits
	return &edited
}

// Original returns the node as it was written.
func (n *Node) Original() *Node {
	if n.original == nil {
		return n
	}
	return n.original
}

// originalOffset returns the offset in the original's text that an offset in n's text stands for.
func (n *Node) originalOffset(offset int) int {
	for _, edit := range n.edits {
		if offset < edit.Start+len(edit.Text) {
			return min(offset, edit.Start)
		}
		offset += edit.End - edit.Start - len(edit.Text)
	}
	return offset
}
