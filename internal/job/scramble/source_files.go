package scramble

import (
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/wayang/wayang/internal/storage/files"
	"github.com/wayang/wayang/operators"
)

// fileProof describes one of a table's files. A file with the same size, version and inode is unchanged. One that
// differs in only the last two, as a copy does, is compared by the hash of its bytes.
type fileProof struct {
	files.Fingerprint
	Inode string `json:"inode,omitempty"`
}

type fileSource struct {
	job     Job
	table   *operators.Table
	listing *files.Listing
	names   []string // of the files, from the table's folder
	stamps  []files.Stamp
}

func newFileSource(job Job, table *operators.Table, listing *files.Listing) (source, error) {
	s := fileSource{job: job, table: table, listing: listing, stamps: listing.Stamps()}
	at := listing.Place()
	home, err := at.Address(homeOf(at))
	for i, address := range listing.Addresses {
		// JSON holds only valid UTF-8.
		name := strings.TrimPrefix(strings.TrimPrefix(address, home), "/")
		s.names = append(s.names, (&url.URL{Path: name}).EscapedPath())
		if s.stamps[i].Version == "" {
			return nil, unusable("its store does not tell when %s changes", path.Base(address))
		}
	}
	return s, err
}

func (s fileSource) version() string { return fmt.Sprint(s.listing.Addresses, s.stamps) }

// model returns a local file of the table, or "".
func (s fileSource) model() string {
	if !s.listing.Place().Local() {
		return ""
	}
	return s.listing.Addresses[0]
}

func (s fileSource) isUntouched(file int, then fileProof) bool {
	return s.stamps[file] == files.Stamp{Size: then.Size, Version: then.Version, Inode: then.Inode}
}

// checkNoneIsGone fails if the table lacks a file that it had.
func (s fileSource) checkNoneIsGone(m *manifest) error {
	gone := maps.Clone(m.Source.Files)
	for _, name := range s.names {
		delete(gone, name)
	}
	if len(gone) > 0 {
		return unusable("the file %s is gone", slices.Min(slices.Collect(maps.Keys(gone))))
	}
	return nil
}

func (s fileSource) changed(file int) error {
	return unusable("the file %s has changed", s.names[file])
}

func (s fileSource) check(m *manifest, remember func(func() error) error) error {
	if err := s.checkNoneIsGone(m); err != nil {
		return err
	}
	var touched []int
	for file, name := range s.names {
		then, known := m.Source.Files[name]
		switch {
		case !known:
			return unusable("the file %s is new", name)
		case s.isUntouched(file, then):
		case then.Size != s.stamps[file].Size || then.Hash == "":
			return s.changed(file)
		default:
			touched = append(touched, file)
		}
	}
	if len(touched) == 0 {
		return nil
	}
	return remember(func() error {
		for _, file := range touched {
			if err := s.compareBytes(file, m.Source.Files[s.names[file]]); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s fileSource) compareBytes(file int, then fileProof) error {
	if then.Hash == "" {
		return s.changed(file)
	}
	hash, err := s.listing.Hash(s.job.Context(), file)
	if err == nil && hash != then.Hash {
		return s.changed(file)
	}
	return err
}

// fingerprints returns what [files.Listing.Compare] is to compare each file with, or nil for a new one.
func (s fileSource) fingerprints(m *manifest) ([]*files.Fingerprint, error) {
	before := make([]*files.Fingerprint, len(s.names))
	if m == nil {
		return before, nil
	}
	for file, name := range s.names {
		then, known := m.Source.Files[name]
		switch {
		case !known:
			continue
		case s.isUntouched(file, then):
		case then.Committed || then.Hash == "": // which Compare would not read
			if err := s.compareBytes(file, then); err != nil {
				return nil, err
			}
			then.Version = s.stamps[file].Version
		default:
			then.Version = "" // so that it is read
		}
		before[file] = &then.Fingerprint
	}
	return before, s.checkNoneIsGone(m)
}

func (s fileSource) advance(m *manifest) (progress, error) {
	before, err := s.fingerprints(m)
	if err != nil {
		return progress{}, err
	}
	changes, err := s.listing.Compare(s.job.Context(), before, false)
	if err != nil {
		return progress{}, err
	}
	now := progress{proof: proof{Files: map[string]fileProof{}}, all: allOf(s.table), gained: allOf(changes.Table)}
	if m == nil {
		now.gained = now.all // of which more is known
	}
	for file, name := range s.names {
		described := fileProof{changes.Now[file], s.stamps[file].Inode}
		if described.Hash == "" && s.listing.Place().Local() { // its inode may change with no more than a new mount
			described.Hash, err = s.listing.Hash(s.job.Context(), file)
			if err != nil {
				return progress{}, err
			}
		}
		now.proof.Files[name] = described
	}
	return now, nil
}

// confirm has nothing to do, since a job reads one version of each file.
func (fileSource) confirm(*manifest) error { return nil }
