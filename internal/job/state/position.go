// Package state is the stored form of an incremental load's position: how far it has read its source.
//
// A position is one JSON object. It is stored under the load's name with each output that can hold it, in the commit
// of the rows, and otherwise in a [File]. docs/incremental.md describes its fields.
package state

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/wayang/wayang/internal/storage/files"
)

const version = 1

// Position is how far a load has got in one output.
type Position struct {
	Version int `json:"version"`
	// Run rises whenever the position moves, and Time is when it last did.
	Run  int64     `json:"run"`
	Time time.Time `json:"time"`
	// Source describes what the load reads, and Named says that its author chose its name.
	Source string `json:"source,omitempty"`
	Named  bool   `json:"named,omitempty"`
	// Columns are those that the load last wrote to the output.
	Columns []Column `json:"columns,omitempty"`
	Progress
}

// Column is a name and a type, as SQL spells it.
type Column struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

// Progress has one field for each kind of source. At most one is set.
type Progress struct {
	Cursor   *Cursor   `json:"cursor,omitempty"`
	Files    *Files    `json:"files,omitempty"`
	Snapshot *Snapshot `json:"snapshot,omitempty"`
	Offsets  *Offsets  `json:"offsets,omitempty"`
}

// Cursor is the progress of a load by a column. Values of the cursor are text, and nil if there is none.
type Cursor struct {
	// Watermark is the value below which every row has been read, and no row can appear. The other rows, with those
	// whose cursor is NULL, are the window. Mark or else Seen tells which rows of the window have been read.
	Watermark *string `json:"watermark,omitempty"`
	// Latest is the greatest value that has been read.
	Latest *string `json:"latest,omitempty"`
	// Mark is what platforms.Tracker gave.
	Mark string `json:"mark,omitempty"`
	// Seen has eight bytes for each row, which are a hash of the columns named in Hashed.
	Seen   []byte   `json:"seen,omitempty"`
	Hashed []string `json:"hashed,omitempty"`
	// Next becomes the watermark once the transactions in Awaited have ended.
	Next    *string  `json:"next,omitempty"`
	Awaited []string `json:"awaited,omitempty"`
}

// Files is the progress of a load by new and changed files.
type Files struct {
	// Home is the folder of the pipeline, by which the files are found again if both have moved.
	Home string `json:"home"`
	// Read has the files by their absolute paths or URLs, percent-encoded.
	Read map[string]files.Fingerprint `json:"read"`
}

// Snapshot is the progress of a load from a lake table.
type Snapshot struct {
	Table   string `json:"table"` // its id
	Version int64  `json:"version"`
}

// Offsets is the progress of a load from a topic.
type Offsets struct {
	Log  string          `json:"log"`  // its id
	Next map[int32]int64 `json:"next"` // by partition
}

// ErrCorrupt is the error for a stored position that cannot be read.
var ErrCorrupt = errors.New("the stored state is corrupt")

// Decode reads a stored position. The empty text stands for none, and gives nil.
func Decode(text string) (*Position, error) {
	if text == "" {
		return nil, nil
	}
	p := new(Position)
	err := json.Unmarshal([]byte(text), p)
	switch {
	case p.Version > version:
		return nil, fmt.Errorf("a later release of Wayang stored the state, in format %d; this release reads format %d",
			p.Version, version)
	case err != nil || p.Version < 1 || p.Cursor != nil && len(p.Cursor.Seen)%HashBytes != 0:
		return nil, ErrCorrupt
	}
	return p, nil
}

// HashBytes is the length of each hash in [Cursor.Seen].
const HashBytes = 8

// Encode returns the text to store.
func (p Position) Encode() string {
	p.Version = version
	text, _ := json.Marshal(p) // it has only text, integers and a time of this era
	return string(text)
}

// Equal reports whether two are stored alike.
func (p Progress) Equal(other Progress) bool {
	return Position{Progress: p}.Encode() == Position{Progress: other}.Encode()
}

// String says for people how far the load has got.
func (p Progress) String() string {
	switch {
	case p.Cursor != nil && p.Cursor.Latest != nil:
		return "up to " + *p.Cursor.Latest
	case p.Files != nil:
		return english.Plural(len(p.Files.Read), "file", "")
	case p.Snapshot != nil:
		return fmt.Sprint("version ", p.Snapshot.Version)
	case p.Offsets != nil:
		var offsets []string
		for _, partition := range slices.Sorted(maps.Keys(p.Offsets.Next)) {
			offsets = append(offsets, fmt.Sprint(partition, ":", p.Offsets.Next[partition]))
		}
		return "offsets " + strings.Join(offsets, ",")
	default:
		return "no value yet"
	}
}
