package files

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"io"
	"path"
	"sync"

	"github.com/wayang/wayang/internal/storage/filetype"
	"github.com/wayang/wayang/internal/storage/place"
	"github.com/wayang/wayang/operators"
)

// Fingerprint is what a job keeps of a file that it has read, to tell later what is new in it. It is stored as JSON.
type Fingerprint struct {
	Size    int64  `json:"size"`
	Version string `json:"version"`
	// Hash is of the bytes. It is empty where the version alone has to tell.
	Hash string `json:"hash,omitempty"`
	// Rows is set for a file of text, which may grow.
	Rows int64 `json:"rows,omitempty"`
	// Committed says that Wayang wrote the file as part of a folder, and so will never use its name again.
	Committed bool `json:"committed,omitempty"`
}

// Listing is the files of a table that is a plain file, a folder or a glob.
type Listing struct {
	table  *operators.Table
	source *source
	// Addresses has the absolute path or the URL of each file, without credentials.
	Addresses []string
}

// List returns the files of a table, or nil if it is of another kind.
func List(table *operators.Table) (l *Listing, err error) {
	s, ok := table.Handle.(*source)
	if !ok {
		return nil, nil
	}
	l = &Listing{table: table, source: s, Addresses: make([]string, len(s.Files))}
	for i, file := range s.Files {
		l.Addresses[i], err = s.Place.Address(file.Path)
		if err != nil {
			return nil, err
		}
	}
	return l, nil
}

// Changes is how some files differ from their fingerprints.
type Changes struct {
	// Table has the rows of the new and the changed files. Of a file of text that has only grown, it has the new rows.
	Table *operators.Table
	// Now has each file's fingerprint.
	Now []Fingerprint
}

// Compare finds what is new in the files. before has a fingerprint, or nil, for each. With trustVersions, no file is
// read: any other version counts as changed, and the new fingerprints are not fit to keep.
func (l *Listing) Compare(ctx context.Context, before []*Fingerprint, trustVersions bool) (Changes, error) {
	changes := Changes{Now: make([]Fingerprint, len(before))}
	firstRows := map[int]int64{}
	var others []int
	for i, file := range l.source.Files {
		changes.Now[i] = Fingerprint{Size: file.Size, Version: file.Version, Committed: file.Immutable}
		hasVersion := file.Version != "" // which a web server may not give
		switch old := before[i]; {
		case old != nil && (file.Immutable || hasVersion && old.Size == file.Size && old.Version == file.Version):
			changes.Now[i] = *old
		case trustVersions || file.Immutable || hasVersion && !l.isText() && !l.source.Place.Local():
			firstRows[i] = 0
		default:
			others = append(others, i)
		}
	}
	var mu sync.Mutex
	err := place.Each(ctx, others, func(file int) error {
		first, isNew, err := l.inspect(ctx, file, before[file], &changes.Now[file])
		mu.Lock()
		defer mu.Unlock()
		if isNew {
			firstRows[file] = first
		}
		return err
	})
	part := *l.table
	part.Handle = l.source.Subset(firstRows)
	changes.Table = &part
	return changes, err
}

func (l *Listing) isText() bool {
	t := l.source.Type
	return t == filetype.CSV || t == filetype.TSV || t == filetype.JSONL || t == filetype.Text
}

// inspect reads a file to complete its fingerprint. It returns whether the file has new rows, and the first of them.
func (l *Listing) inspect(
	ctx context.Context, file int, before, now *Fingerprint,
) (first int64, isNew bool, err error) {
	var oldSize int64
	if before != nil && before.Size <= now.Size {
		oldSize = before.Size
	}
	read, err := l.digest(ctx, file, oldSize)
	if err != nil {
		return 0, false, l.source.Place.Wrap(l.source.Files[file].Path, err)
	}
	now.Hash = read.whole
	if before != nil && before.Hash == now.Hash { // it was only touched or copied
		now.Rows = before.Rows
		return 0, false, nil
	}
	if !l.isText() {
		return 0, true, nil
	}
	now.Rows, err = l.source.CountRows(ctx, file)
	if before == nil || before.Hash != read.prefix {
		return 0, true, err
	}
	if read.splitsLine { // the row that was last has changed
		return max(before.Rows-1, 0), true, err
	}
	return before.Rows, true, err
}

// digest describes the bytes of a file, and those of a prefix of it.
type digest struct {
	whole, prefix string
	splitsLine    bool // the prefix ends inside a line
}

func (l *Listing) digest(ctx context.Context, file int, prefixSize int64) (d digest, err error) {
	const keptBytes, blockBytes = 16, 1 << 20
	stored := l.source.Stored[file]
	contents, err := stored.Open(ctx)
	if err != nil {
		return d, err
	}
	defer contents.Close()
	hash, block := sha256.New(), make([]byte, min(blockBytes, stored.Size+1))
	hashUpTo := func(from, to int64) (string, error) {
		for ; from < to; from += blockBytes {
			if err := context.Cause(ctx); err != nil {
				return "", err
			}
			_, err := io.CopyBuffer(hash, io.NewSectionReader(contents, from, min(blockBytes, to-from)), block)
			if err != nil {
				return "", err
			}
		}
		return base64.RawStdEncoding.EncodeToString(hash.Sum(nil)[:keptBytes]), nil
	}
	d.prefix, err = hashUpTo(0, prefixSize)
	if err != nil {
		return d, err
	}
	d.whole, err = hashUpTo(prefixSize, stored.Size)
	compressed := filetype.Parse(path.Base(stored.Name)).Compression != ""
	if err != nil || prefixSize == 0 || compressed {
		return d, err
	}
	d.splitsLine, err = splitsLine(contents, prefixSize, stored.Size)
	return d, err
}

// splitsLine reports whether neither of the characters around an offset ends a line.
func splitsLine(contents io.ReaderAt, offset, size int64) (bool, error) {
	const widest = 2 // a line end in UTF-16, whose other byte is zero
	from, to := max(offset-widest, 0), min(offset+widest, size)
	around, err := io.ReadAll(io.NewSectionReader(contents, from, to-from))
	if err != nil || int64(len(around)) < to-from {
		return false, err
	}
	before, after := bytes.Trim(around[:offset-from], "\x00"), bytes.Trim(around[offset-from:], "\x00")
	endsLine := len(before) > 0 && isLineEnd(before[len(before)-1])
	startsWithEnd := len(after) == 0 || isLineEnd(after[0])
	return !endsLine && !startsWithEnd, nil
}

func isLineEnd(b byte) bool { return b == '\n' || b == '\r' }
