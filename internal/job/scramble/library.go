package scramble

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/wayang/wayang/internal/job/sample"
	"github.com/wayang/wayang/internal/storage/disk"
	"github.com/wayang/wayang/internal/storage/files"
	"github.com/wayang/wayang/internal/storage/place"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// DefaultFolder holds the scrambles of the files beside it. No listing of tables shows a name that starts with a dot.
const DefaultFolder = ".wayang-scrambles"

// Job is what scrambles need of the job that makes or uses them.
type Job interface {
	Context() context.Context
	Files() *files.System
	// Platforms returns the name of each platform, and Platform the platform of a name, or nil.
	Platforms() []string
	Platform(name string) platforms.Platform
	// Origin returns the path and the options with which a table of files was opened, if it was.
	Origin(table *operators.Table) (path string, options operators.ReadOptions, known bool)
	// IsGuess reports whether a column's type was guessed from some rows, and has not been corrected since.
	IsGuess(table *operators.Table, column string) bool
	IsResident(table *operators.Table) (bool, error)
	// Query runs a graph ahead of the job, and Write commits one.
	Query(rows operators.Projection, emit platforms.Emit) error
	Write(write *operators.Write) error
}

// Library is the scrambles that one job can reach. It is not safe for concurrent use.
type Library struct {
	Job Job
	// Place is a folder, a store's URL, a platform or platform.schema. If it is empty, each table's scrambles are kept
	// beside it.
	Place string
	Cache *Cache

	offered map[string][]name // the listing of each shelf, as [Library.Offer] first saw it
}

// fileOf returns the file that holds a platform's tables, or "".
func (l *Library) fileOf(platform string) string {
	if database, ok := l.Job.Platform(platform).(platforms.FileDatabase); ok {
		return database.File()
	}
	return ""
}

// Cache spares jobs the reading of manifests, and of tables that were already compared with theirs. The zero value is
// ready, and safe for concurrent use.
type Cache struct {
	once      sync.Once
	manifests *lru.Cache[name, *loaded]
	verdicts  *lru.Cache[string, error]
	footers   *lru.Cache[string, []sample.Column]
}

func (c *Cache) ready() *Cache {
	const manifests, verdicts = 256, 1024
	c.once.Do(func() { // these fail only for a size below one
		c.manifests, _ = lru.New[name, *loaded](manifests)
		c.verdicts, _ = lru.New[string, error](verdicts)
		c.footers, _ = lru.New[string, []sample.Column](manifests)
	})
	return c
}

// shelf is a folder or a schema that holds scrambles.
type shelf interface {
	fmt.Stringer
	// platform names the platform that holds the rows.
	platform() string
	// list returns nothing if the shelf does not exist.
	list() ([]name, error)
	readManifest(n name) ([]byte, error)
	// writeManifest and writePart are atomic. A file gets the permissions of the local file model, if there is one.
	writeManifest(n name, data []byte, model string) error
	// writePart takes rows whose last column is the block. The blocks before front have few rows.
	writePart(n name, rows operators.Projection, front int, model string) (part, error)
	// open returns tables that have at least the rows of some parts from one block up to another.
	open(lineage name, parts []part, from, to int) ([]*operators.Table, error)
	remove(n name) error
}

// shelved is a table with the shelf for its scrambles.
type shelved struct {
	*Library
	table  *operators.Table
	source source
	shelf  shelf
	key    string // for the names of its scrambles
}

func (l *Library) shelve(table *operators.Table) (*shelved, error) {
	source, err := l.sourceOf(table)
	if err != nil {
		return nil, err
	}
	s := &shelved{Library: l, table: table, source: source}
	if l.Place != "" {
		s.shelf, err = l.shelfAt(l.Place)
	} else {
		s.shelf, err = s.defaultShelf()
	}
	if err != nil {
		return nil, err
	}
	s.key, err = s.tableKey()
	return s, err
}

// SplitPlace returns the platform and the schema that a place names. The platform is empty for a folder.
func SplitPlace(text string, platformNames []string) (platform, schema string) {
	head, schema, _ := strings.Cut(text, ".")
	for _, name := range platformNames {
		if strings.EqualFold(name, head) && name != platforms.Go && !strings.ContainsAny(text, `/\`) {
			return name, schema
		}
	}
	return "", ""
}

func (l *Library) shelfAt(text string) (shelf, error) {
	if platform, schema := SplitPlace(text, l.Job.Platforms()); platform != "" {
		return newSchemaShelf(l.Job, platform, schema)
	}
	at, err := l.Job.Files().Resolve(l.Job.Context(), text)
	return folderShelf{l.Job, at}, err
}

func (s *shelved) defaultShelf() (shelf, error) {
	if s.table.Platform != platforms.Go {
		resident, err := s.Job.IsResident(s.table)
		if err != nil {
			return nil, err
		}
		// In a database that is one file, a scramble would change the stamp of its own table.
		if file := s.fileOf(s.table.Platform); file != "" && !resident {
			return s.shelfAt(filepath.Join(filepath.Dir(file), DefaultFolder))
		}
		return newSchemaShelf(s.Job, s.table.Platform, s.table.Schema)
	}
	at, known, err := s.placeOfFiles()
	if err == nil && !known {
		err = unusable("a table of a catalog has no folder for scrambles beside it; give one with --scrambles")
	}
	return folderShelf{s.Job, at.At(path.Join(homeOf(at), DefaultFolder))}, err
}

func (s *shelved) placeOfFiles() (at place.Place, known bool, err error) {
	text, _, known := s.Job.Origin(s.table)
	if known {
		at, err = s.Job.Files().Resolve(s.Job.Context(), text)
	}
	return at, known, err
}

// homeOf returns the folder that holds a file or a folder, or in which a glob starts.
func homeOf(at place.Place) string {
	if wildcard := strings.IndexAny(at.Path, "*?["); wildcard >= 0 {
		return at.Parent(at.Path[:wildcard+1])
	}
	if at.Local() {
		return path.Join(at.Path, "..")
	}
	return at.Parent(at.Path)
}

// tableKey is the same for every spelling of a table, and stays so if files move together with their shelf.
func (s *shelved) tableKey() (string, error) {
	at, known, err := s.placeOfFiles()
	if err != nil {
		return "", err
	}
	if !known {
		holder := s.table.Platform
		if holder == s.shelf.platform() {
			holder = ""
		} else if file := s.fileOf(holder); file != "" {
			holder = s.relative(file)
		}
		return digest(tableDigits, holder, s.table.Schema, s.table.Name), nil
	}
	address := at.Name(at.Path)
	if at.Local() {
		address = s.relative(at.Path)
	}
	_, options, _ := s.Job.Origin(s.table)
	return digest(tableDigits, address, describeOptions(options)), nil
}

// relative returns the path of a local file from the shelf, if that is local too.
func (s *shelved) relative(file string) string {
	file = disk.RealPath(file)
	folder, ok := s.shelf.(folderShelf)
	if !ok || !folder.at.Local() {
		return file
	}
	relative, err := filepath.Rel(disk.RealPath(folder.at.Path), file)
	if err != nil { // it is on another drive
		return file
	}
	return filepath.ToSlash(relative)
}

// names lists the shelf's items for the table.
func (s *shelved) names() ([]name, error) {
	all, err := s.shelf.list()
	return s.own(all), err
}

func (s *shelved) own(names []name) []name {
	return slices.DeleteFunc(slices.Clone(names), func(n name) bool { return n.table != s.key })
}

// checkResidency refuses a shelf on another platform than a resident table's.
func (s *shelved) checkResidency() error {
	resident, err := s.Job.IsResident(s.table)
	if resident && s.shelf.platform() != s.table.Platform {
		return unusable("the table is resident, so its scrambles must be kept on %s, and not in %s", s.table.Platform, s.shelf)
	}
	return err
}

// unusableError says why a table has no scramble that can be used or extended. Any other error is a failure.
type unusableError struct{ reason string }

func (e *unusableError) Error() string { return e.reason }

func unusable(format string, args ...any) error { return &unusableError{fmt.Sprintf(format, args...)} }

func isUnusable(err error) bool {
	_, is := errors.AsType[*unusableError](err)
	return is
}
