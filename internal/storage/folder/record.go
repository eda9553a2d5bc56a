package folder

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/wayang/wayang/internal/storage/place"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

const (
	// recordName starts with an underscore and has no extension, so that other programs do not take it for data.
	recordName    = "_wayang_commit"
	recordVersion = 2 // which added the state
	maxAbandoned  = 32

	dataPrefix = "part-"
)

// record is a folder's commit record, which is stored as JSON. The zero record is that of a folder without one.
type record struct {
	Version int `json:"version"`
	// Commit is the id of the last commit, and Format and PartitionBy describe what it wrote.
	Commit      string        `json:"commit,omitempty"`
	Format      string        `json:"format,omitempty"`
	PartitionBy []recordedKey `json:"partition_by,omitempty"`
	// Removed has the files that the last commit took out and that may still be there, by [removalKey].
	Removed map[string]removal `json:"removed,omitempty"`
	// Writer holds the lock. Its files do not count yet.
	Writer *holder `json:"writer,omitempty"`
	// Abandoned has the ids of the latest writers that will never commit. Their files do not count.
	Abandoned []string `json:"abandoned,omitempty"`
	// State holds the positions of the incremental loads into the folder, by their names.
	State map[string]string `json:"state,omitempty"`
}

type recordedKey struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

// removal tells a removed file from one that another program has put under its name since.
type removal struct {
	Version string `json:"version,omitempty"` // empty for a name that is never used again
}

type holder struct {
	ID      string `json:"id"`
	Beat    int    `json:"beat"`              // rises while the writer lives
	Machine string `json:"machine,omitempty"` // see [machineID]
	Process int    `json:"process"`
}

// readRecord returns a folder's record and the version of its file, which is empty if there is none.
func readRecord(ctx context.Context, p place.Place, folder string) (r record, version string, err error) {
	name := path.Join(folder, recordName)
	data, version, err := p.ReadFile(ctx, name)
	if err != nil {
		return record{}, "", place.IgnoreMissing(err)
	}
	err = json.Unmarshal(data, &r)
	switch {
	case r.Version > recordVersion:
		err = fmt.Errorf("a later release of Wayang wrote it, in format %d; this release reads format %d",
			r.Version, recordVersion)
	case err != nil || r.Version < 1 || !r.pathsAreInside():
		err = errCorruptRecord
	}
	return r, version, p.Wrap(name, err)
}

// oldestVersion returns the first format that can hold the record. Older releases can read a folder without state,
// and cannot drop the state of one that has it.
func (r record) oldestVersion() int {
	if len(r.State) == 0 {
		return 1
	}
	return recordVersion
}

func (r record) encode() []byte {
	data, _ := json.Marshal(r) // it has only text and integers
	return append(data, '\n')
}

var errCorruptRecord = errors.New("the commit record is corrupt; remove it to read the files as they are")

// pathsAreInside reports whether the files that a writer would delete are in the record's folder.
func (r record) pathsAreInside() bool {
	for key := range r.Removed {
		if !filepath.IsLocal(unescape(key)) {
			return false
		}
	}
	return true
}

// removalKey escapes a file's path below the record's folder, since JSON holds only valid UTF-8.
func removalKey(relative string) string { return (&url.URL{Path: relative}).EscapedPath() }

// removes reports whether the last commit took a file out, given its path below the record's folder.
func (r record) removes(relative string, file platforms.StoreEntry) bool {
	if len(r.Removed) == 0 {
		return false
	}
	removed, ok := r.Removed[removalKey(relative)]
	return ok && (removed.Version == "" || removed.Version == file.Version)
}

// lacks reports whether the writer with an id has not committed.
func (r record) lacks(id string) bool {
	return r.Writer != nil && r.Writer.ID == id || slices.Contains(r.Abandoned, id)
}

// settled reports whether no commit is under way, or was stopped halfway.
func (r record) settled() bool { return r.Writer == nil && len(r.Removed) == 0 }

func (r *record) abandon(id string) {
	kept := r.Abandoned[max(0, len(r.Abandoned)+1-maxAbandoned):]
	r.Abandoned = append(slices.Clone(kept), id)
}

// keyTypes returns the types of the partition columns, by their names in lower case.
func (r record) keyTypes() map[string]operators.Type {
	types := map[string]operators.Type{}
	for _, key := range r.PartitionBy {
		types[strings.ToLower(key.Name)] = typeNamed(key.Type)
	}
	return types
}

// typeNamed returns the zero type for a name that it does not know.
func typeNamed(name string) operators.Type {
	var precision, scale int
	_, err := fmt.Sscanf(name, "DECIMAL(%d,%d)", &precision, &scale)
	if err == nil && 0 <= scale && scale <= precision && 0 < precision && precision <= operators.MaxPrecision {
		return operators.Decimal(precision, scale)
	}
	for kind := range operators.KindList {
		if kind != operators.KindDecimal && kind.String() == name {
			return operators.Type{Kind: kind}
		}
	}
	return operators.Type{}
}

// newCommitID returns an id that sorts by time, so that a folder's rows are read in the order of their commits.
func newCommitID() string {
	now := strings.Replace(time.Now().UTC().Format("20060102T150405.000000"), ".", "", 1)
	return now + "-" + strings.ToLower(rand.Text()[:8])
}

var dataName = lazyPattern(`^(?:\.wayang-)?` + dataPrefix + `(\d{8}T\d{12}-[a-z2-7]{8})-\d`)

// commitOf returns the id of the commit that wrote a file or staged it, or else the empty text.
func commitOf(file string) string {
	name := path.Base(file)
	if !strings.Contains(name, dataPrefix+"2") { // which spares most jobs the pattern
		return ""
	}
	match := dataName().FindStringSubmatch(name)
	if match == nil {
		return ""
	}
	return match[1]
}
