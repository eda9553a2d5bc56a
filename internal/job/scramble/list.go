package scramble

import (
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/wayang/wayang/internal/storage/place"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// Info describes a scramble.
type Info struct {
	// ID is the name of its manifest in its place. Each create and append gives it another.
	ID string
	// Table is the name that it was made under, and Place is the folder or the schema that holds it.
	Table, Place string
	// Kind is uniform, stratified or hashed, and Columns has the strata or the key.
	Kind    string
	Columns []string
	Seed    int64
	// Rows is how many the table had. The scramble holds StoredRows of those, of which every query reads WholeRows.
	Rows, StoredRows, WholeRows int64
	// Updated is when it was made, or last appended to.
	Updated time.Time
	// Stale says why queries do not use the scramble. It is empty if they may.
	Stale string
}

func describe(on shelf, n name, m *manifest, stale error) Info {
	info := Info{
		ID: n.String(), Table: m.Table, Place: on.String(), Kind: m.Kind, Columns: m.keyNames(), Seed: m.Seed,
		Rows: m.Rows, StoredRows: m.storedRows(), WholeRows: m.WholeRows, Updated: m.Updated,
	}
	if stale != nil {
		info.Stale = stale.Error()
	}
	return info
}

// List describes a table's scrambles, and compares each with the table. It takes the table's name for messages.
func (l *Library) List(tableName string, table *operators.Table) ([]Info, error) {
	s, err := l.shelve(table)
	if isUnusable(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	names, err := s.names()
	if err != nil {
		return nil, err
	}
	var all []Info
	for _, n := range current(names) {
		_, stale := s.loadFresh(n, names)
		if stale != nil && !isUnusable(stale) {
			return nil, stale
		}
		m, err := s.load(s.shelf, n)
		if err != nil { // which stale repeats
			m = &loaded{manifest: &manifest{Table: tableName}}
		}
		all = append(all, describe(s.shelf, n, m.manifest, stale))
	}
	return all, nil
}

// Drop removes a table's scrambles, and whatever killed commands have left of them. It returns how many there were.
func (l *Library) Drop(table *operators.Table) (int, error) {
	s, err := l.shelve(table)
	if err != nil {
		return 0, err
	}
	names, err := s.names()
	if err != nil {
		return 0, err
	}
	return len(current(names)), removeAll(s.shelf, names)
}

// Found is a scramble that was found without its table, which may be gone.
type Found struct {
	Info
	shelf shelf
	items []name
}

// Drop removes the scramble.
func (f Found) Drop() error { return removeAll(f.shelf, f.items) }

// Find returns the scrambles in the library's place or, if it has none, those in the platforms and beside some folders.
func (l *Library) Find(folders []string) ([]Found, error) {
	shelves, err := l.shelves(folders)
	if err != nil {
		return nil, err
	}
	var all []Found
	for _, on := range shelves {
		names, err := on.list()
		if err != nil {
			return nil, err
		}
		for _, n := range current(names) {
			m, err := l.load(on, n)
			if isUnusable(err) {
				platforms.Warn(l.Job.Context(), fmt.Sprintf("%s in %s is left out, since %v", n, on, err))
				continue
			}
			if err != nil {
				return nil, err
			}
			items := slices.DeleteFunc(slices.Clone(names), func(other name) bool { return !n.sameScramble(other) })
			all = append(all, Found{describe(on, n, m.manifest, nil), on, items})
		}
	}
	slices.SortStableFunc(all, func(a, b Found) int { return strings.Compare(a.Table, b.Table) })
	return all, nil
}

func (l *Library) shelves(folders []string) ([]shelf, error) {
	if l.Place != "" {
		only, err := l.shelfAt(l.Place)
		return []shelf{only}, err
	}
	shelves := map[string]shelf{}
	for _, platform := range l.Job.Platforms() {
		schemas, err := l.schemasOf(platform)
		if err != nil {
			return nil, err
		}
		for _, schema := range schemas {
			shelves["schema "+schema.String()] = schema
		}
		if file := l.fileOf(platform); file != "" {
			folders = append(slices.Clip(folders), filepath.Dir(file))
		}
	}
	for _, folder := range folders {
		at, err := l.Job.Files().Resolve(l.Job.Context(), folder)
		if err != nil {
			return nil, err
		}
		at.Path = path.Join(at.Path, DefaultFolder)
		shelves[at.Identity(at.Path)] = folderShelf{l.Job, at}
	}
	var all []shelf
	for _, key := range slices.Sorted(maps.Keys(shelves)) {
		all = append(all, shelves[key])
	}
	return all, nil
}

// schemasOf returns the schemas of a platform that hold scrambles.
func (l *Library) schemasOf(platform string) ([]shelf, error) {
	keeper, ok := l.Job.Platform(platform).(database)
	if !ok {
		return nil, nil
	}
	tables, err := keeper.Tables(l.Job.Context())
	var schemas []shelf
	for _, table := range tables {
		if IsStored(table.Name) {
			schemas = append(schemas, schemaShelf{l.Job, keeper, platform, table.Schema})
		}
	}
	return schemas, place.IgnoreMissing(err)
}
