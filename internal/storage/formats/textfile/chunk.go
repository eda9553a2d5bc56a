package textfile

import (
	"bytes"
	"fmt"
	"unicode/utf8"
)

// Chunk is a run of whole records.
type Chunk struct {
	File     *File
	Position int // of the file in its dataset
	Data     []byte
	At       int  // how much of Data has been read
	Last     bool // whether the file ends with Data

	column        int // the characters before Data on its first line
	counted, line int // an offset, and its line
	morsel        int
	valid         bool // whether Data is all UTF-8
	skips         *skips
}

func (f *File) newChunk(data []byte, line int) *Chunk {
	return &Chunk{File: f, Data: data, line: line, valid: utf8.Valid(data)}
}

// Done reports whether every record has been read.
func (c *Chunk) Done() bool { return c.At >= len(c.Data) }

// NextLine reads a line, and returns it without its ending.
func (c *Chunk) NextLine() []byte {
	line := c.Data[c.At:]
	if end := bytes.IndexByte(line, c.File.EOL); end >= 0 {
		line = line[:end]
		c.At++
	}
	c.At += len(line)
	if n := len(line); n > 0 && line[n-1] == '\r' {
		return line[:n-1]
	}
	return line
}

// CheckText returns an error if the bytes from one offset to another are not UTF-8.
func (c *Chunk) CheckText(from, to int) error {
	if c.valid {
		return nil
	}
	return c.findBadByte(from, to)
}

func (c *Chunk) findBadByte(from, to int) error {
	for from < to {
		r, size := utf8.DecodeRune(c.Data[from:to])
		if r == utf8.RuneError && size == 1 {
			return c.Errorf(from, "the byte 0x%02X is not UTF-8; "+
				"name the file's encoding with an option such as encoding: windows-1252", c.Data[from])
		}
		from += size
	}
	return nil
}

// lineAt counts on from the last offset that it was given, which keeps a chunk full of malformed rows cheap.
func (c *Chunk) lineAt(offset int) int {
	eol := []byte{c.File.EOL}
	if offset < c.counted {
		c.line -= bytes.Count(c.Data[offset:c.counted], eol)
	} else {
		c.line += bytes.Count(c.Data[c.counted:offset], eol)
	}
	c.counted = offset
	return c.line
}

// Place returns file:line:column for an offset in Data. Columns count characters.
func (c *Chunk) Place(offset int) string {
	column := columnAfter(c.Data[:offset], c.column, c.File.EOL)
	return fmt.Sprintf("%s:%d:%d", c.File.Name, c.lineAt(offset), column+1)
}

// columnAfter returns the characters on the last line of a text that starts after so many.
func columnAfter(text []byte, column int, eol byte) int {
	if last := bytes.LastIndexByte(text, eol); last >= 0 {
		text, column = text[last+1:], 0
	}
	return column + utf8.RuneCount(text)
}

// Errorf returns an error at an offset in Data.
func (c *Chunk) Errorf(offset int, format string, args ...any) error {
	return ContentError{fmt.Errorf("%s: %w", c.Place(offset), fmt.Errorf(format, args...))}
}

// ContentError is a fault in what a file holds, as opposed to one in getting at it.
type ContentError struct{ error }

// Unwrap returns the fault.
func (e ContentError) Unwrap() error { return e.error }

// Reject is told of a malformed row. It returns nil if the scan skips such rows, and otherwise the error to stop with.
func (c *Chunk) Reject(cause error) error {
	if !c.File.lenient {
		return cause
	}
	c.skips.add(c, cause)
	return nil
}

// Excerpt returns as much of a value as suits a message.
func Excerpt(value []byte) string {
	const most = 60
	if len(value) > most {
		return string(bytes.ToValidUTF8(value[:most], nil)) + "…"
	}
	return string(value)
}
