package iceberg

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/wayang/wayang/internal/storage/place"
	"github.com/wayang/wayang/platforms"
)

// numberedFile is a metadata file in a table's folder.
type numberedFile struct {
	platforms.StoreEntry
	number int64
	// ofCatalog says that the name is like 00003-UUID.metadata.json. Such a file counts only once a catalog points to
	// it, which the folder does not show.
	ofCatalog bool
}

// metadataStem returns the name of a metadata file without its extensions, and whether it is one.
func metadataStem(name string) (string, bool) {
	stem, isMetadata := strings.CutSuffix(strings.TrimSuffix(name, ".gz"), ".metadata.json")
	return strings.TrimSuffix(stem, ".gz"), isMetadata
}

func parseFileName(file platforms.StoreEntry) (numberedFile, bool) {
	stem, isMetadata := metadataStem(path.Base(file.Path))
	if !isMetadata || uuid.Validate(stem) == nil { // Spark stages a commit under a bare UUID
		return numberedFile{}, false
	}
	digits, isOwn := strings.CutPrefix(stem, "v")
	if !isOwn {
		digits, _, _ = strings.Cut(stem, "-")
	}
	number, err := strconv.ParseInt(digits, 10, 64)
	return numberedFile{StoreEntry: file, number: number, ofCatalog: !isOwn}, err == nil
}

// list returns the folder's metadata files, the highest number first.
func (f *folder) list(ctx context.Context) ([]numberedFile, error) {
	folder := child(f.place, metadataFolder)
	entries, err := folder.Store.List(ctx, folder.Path)
	if place.IgnoreMissing(err) != nil {
		return nil, folder.Wrap(folder.Path, err)
	}
	var files []numberedFile
	for _, entry := range entries {
		file, isNumbered := parseFileName(entry)
		if isNumbered {
			files = append(files, file)
		}
	}
	slices.SortFunc(files, func(a, b numberedFile) int {
		return cmp.Or(cmp.Compare(b.number, a.number), strings.Compare(a.Path, b.Path))
	})
	return files, nil
}

// newest returns the version that no other in the folder supersedes. It does not go by version-hint.text, which may
// lag. Usually that is the file with the highest number. But a catalog may have taken the table over, a commit to a
// catalog may have lost a race and left its file, and a table may have been dropped and created again.
func (f *folder) newest(ctx context.Context) (*version, error) {
	files, err := f.list(ctx)
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s: there is no Iceberg table: %w", f.place.Name(f.place.Path), fs.ErrNotExist)
	}
	var heads []*version
	for _, file := range contenders(files) {
		if slices.ContainsFunc(heads, func(head *version) bool { return head.logs(file) }) {
			continue
		}
		v, err := readVersion(ctx, f.place.At(file.Path))
		if err != nil {
			return nil, err
		}
		v.file = file
		if !slices.ContainsFunc(heads, func(head *version) bool { return head.supersedes(v) }) {
			heads = append(slices.DeleteFunc(heads, v.supersedes), v)
		}
	}
	if len(heads) > 1 {
		return nil, fmt.Errorf("%s: only the table's catalog knows whether %s or %s is current; "+
			"read the table through that, or name the metadata file",
			f.place.Name(f.place.Path), path.Base(heads[0].file.Path), path.Base(heads[1].file.Path))
	}
	return heads[0], nil
}

// contenders returns the files that may be the newest: the first of each kind of name, and those that share a number.
func contenders(files []numberedFile) []numberedFile {
	type name struct {
		number    int64
		ofCatalog bool
	}
	counts, highest := map[name]int{}, map[bool]int64{}
	for _, file := range files {
		counts[name{file.number, file.ofCatalog}]++
		highest[file.ofCatalog] = max(highest[file.ofCatalog], file.number)
	}
	return slices.DeleteFunc(files, func(file numberedFile) bool {
		return file.number < highest[file.ofCatalog] && counts[name{file.number, file.ofCatalog}] == 1
	})
}

// logs reports whether a file is among the version's predecessors.
func (v *version) logs(file numberedFile) bool {
	name := path.Base(file.Path)
	return slices.ContainsFunc(v.MetadataLog, func(line metadataLogLine) bool { return path.Base(line.File) == name })
}

// supersedes reports whether another version of the same folder is certainly not the current one.
func (v *version) supersedes(other *version) bool {
	switch {
	case v.UUID != other.UUID:
		return v.LastUpdatedMS > other.LastUpdatedMS
	case v.logs(other.file):
		return true
	case bytes.Equal(v.text, other.text): // the user has copied it, to take the table out of its catalog
		return !v.file.ofCatalog
	}
	// Otherwise the table has moved on since the other was written, and not from there.
	return slices.ContainsFunc(v.MetadataLog, func(line metadataLogLine) bool {
		return line.TimestampMS >= other.LastUpdatedMS
	}) || v.file.ofCatalog == other.file.ofCatalog && v.file.number > other.file.number &&
		v.LastUpdatedMS >= other.LastUpdatedMS
}

// readVersion reads a metadata file, and leaves its locations to the caller.
func readVersion(ctx context.Context, file place.Place) (*version, error) {
	text, err := readFile(ctx, file)
	if err != nil {
		return nil, err
	}
	if strings.Contains(path.Base(file.Path), ".gz") {
		text, err = gunzip(text)
		if err != nil {
			return nil, file.Wrap(file.Path, fmt.Errorf("the table's metadata is corrupt: %w", err))
		}
	}
	parsed, err := parseMetadata(text)
	return &version{metadata: parsed, text: text}, file.Wrap(file.Path, err)
}

func gunzip(packed []byte) ([]byte, error) {
	const most = 1 << 30
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(io.LimitReader(reader, most))
	if len(text) == most {
		return nil, errors.New("it is larger than 1 GiB")
	}
	return text, err
}
