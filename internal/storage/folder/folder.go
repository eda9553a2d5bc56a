package folder

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/wayang/wayang/internal/storage/filetype"
	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/internal/storage/place"
	"github.com/wayang/wayang/internal/storage/table"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// Format is the [table.Format] of plain files, for one job. It lists each folder once.
type Format struct {
	versions *place.Versions
	locks    heldLocks

	mu   sync.Mutex
	seen moment
}

// New returns the format for a job that keeps the versions of its files in the given place.
func New(versions *place.Versions) *Format {
	return &Format{versions: versions, seen: newMoment()}
}

// Snapshot implements [table.Format].
func (f *Format) Snapshot(ctx context.Context, p place.Place, options operators.ReadOptions) (*table.Snapshot, error) {
	f.mu.Lock()
	found, err := f.seen.find(ctx, p)
	f.mu.Unlock()
	if err != nil {
		return nil, err
	}
	if err := found.choose(p, options.Format); err != nil {
		return nil, p.Wrap(p.Path, err)
	}
	files, err := f.versions.Hold(p, found.start, found.files)
	if err != nil {
		return nil, err
	}
	return found.open(ctx, p, files, options)
}

// Columns implements [table.Format]. Only Parquet stores types.
func (*Format) Columns(ctx context.Context, p place.Place) ([]operators.Field, error) {
	now := newMoment()
	found, err := now.find(ctx, p)
	if err == nil {
		err = found.choose(p, "")
	}
	if err != nil || found.fileType != filetype.Parquet {
		return nil, err
	}
	found.keepNewest()
	sample, err := found.open(ctx, p, p.Files(found.files), operators.ReadOptions{})
	if err != nil {
		return nil, err
	}
	return sample.Fields, nil
}

// The errors for a path that stands for no file.
var (
	ErrNoFiles = errors.New("the folder has no files to read")
	ErrNoMatch = errors.New("no file matches")
)

// listing is the files that a path stands for.
type listing struct {
	files    []platforms.StoreEntry // in the order of their paths
	start    string                 // the file, or the folder in which the search started
	root     string                 // the folder below which key=value folders are columns
	glob     bool
	fileType *filetype.Type // once it is chosen
	warnings []string

	// What commit records say of the files.
	writtenType *filetype.Type
	keyTypes    map[string]operators.Type // by name in lower case
}

// choose settles the format, and leaves out the files that lie beside the table's, such as a README.
func (l *listing) choose(p place.Place, option string) (err error) {
	l.fileType, err = filetype.Named(option)
	switch {
	case err != nil:
		return err
	case len(l.files) == 0 && l.glob:
		return ErrNoMatch
	case len(l.files) == 0:
		return ErrNoFiles
	case l.fileType != nil && l.glob:
		return nil
	}
	skipNotes := option == "" && slices.ContainsFunc(l.files, func(file platforms.StoreEntry) bool {
		return l.writtenType != nil && filetype.Parse(file.Path).Type == l.writtenType
	})
	var chosen, others []platforms.StoreEntry
	for _, file := range l.files {
		name := filetype.Parse(file.Path)
		switch {
		case name.Type == nil, skipNotes && name.MayBeNotes && name.Type != l.writtenType:
			others = append(others, file)
		case l.fileType == nil || name.Type == l.fileType:
			l.fileType, chosen = name.Type, append(chosen, file)
		case option == "":
			return fmt.Errorf("%s is %s, but %s is %s; choose with a glob or the option format",
				p.Name(chosen[0].Path), l.fileType.Name, p.Name(file.Path), name.Type.Name)
		default:
			others = append(others, file)
		}
	}
	if l.fileType == nil {
		return filetype.ErrUnknown
	}
	if len(chosen) > 0 && len(others) > 0 {
		l.warnings = append(l.warnings, fmt.Sprintf("%s: left out %d of %d files for their extensions, such as %s",
			p.Name(p.Path), len(others), len(l.files), p.Name(others[0].Path)))
		l.files = chosen
	}
	return nil
}

// keepNewest leaves only enough files to tell the table's columns, so that an append need not open them all.
func (l *listing) keepNewest() {
	const sampledFiles = 16
	if len(l.files) <= sampledFiles {
		return
	}
	commits := map[string]string{}
	for _, file := range l.files {
		commits[file.Path] = commitOf(file.Path)
	}
	slices.SortStableFunc(l.files, func(a, b platforms.StoreEntry) int { return cmp.Compare(commits[a.Path], commits[b.Path]) })
	l.files = l.files[len(l.files)-sampledFiles:]
}

// open finds the columns of the chosen files.
func (l *listing) open(
	ctx context.Context, p place.Place, files []formats.File, options operators.ReadOptions,
) (*table.Snapshot, error) {
	keys, err := l.partitionKeys(p)
	if err != nil {
		return nil, err
	}
	isKey := func(name string) bool {
		return slices.ContainsFunc(keys, func(key *partitionKey) bool { return strings.EqualFold(key.name, name) })
	}
	inFiles := options
	inFiles.Types = maps.Clone(options.Types)
	maps.DeleteFunc(inFiles.Types, func(name string, _ operators.Type) bool { return isKey(name) })
	inFiles.Copies = slices.DeleteFunc(slices.Clone(options.Copies), func(c operators.ColumnCopy) bool { return isKey(c.Of) })
	stamp := stampOf(ctx, l.fileType, files, inFiles)
	dataset, err := openDataset(ctx, l.fileType, files, inFiles, stamp)
	if err != nil {
		return nil, err
	}
	s := &table.Snapshot{
		Place: p, Dataset: dataset, Fields: slices.Clone(dataset.Fields()),
		Partitions: map[int]*table.Partition{}, Warnings: l.warnings, Stored: files, Type: l.fileType, Stamp: stamp,
	}
	for _, file := range l.files {
		s.Files = append(s.Files, table.File{StoreEntry: file, Immutable: commitOf(file.Path) != ""})
	}
	if ranged, ok := dataset.(formats.Ranged); ok {
		s.Range = func(file, field int) (least, greatest operators.Value) {
			if s.Partitions[field] != nil {
				return nil, nil
			}
			return ranged.Range(file, field)
		}
	}
	for _, key := range keys {
		if err := l.addPartition(s, key, options.Types); err != nil {
			return nil, err
		}
		l.addCopies(s, key, options.Copies)
	}
	return s, nil
}

// addPartition makes a key a field. Its type is the first of these that there is: the type that the user asked for,
// that of the same column in the files, the type that it was written with, and a guess.
func (l *listing) addPartition(s *table.Snapshot, key *partitionKey, askedTypes map[string]operators.Type) error {
	var stored, asked *operators.Type
	at := slices.IndexFunc(s.Fields, func(f operators.Field) bool { return strings.EqualFold(f.Name, key.name) })
	if at >= 0 {
		key.name, stored = s.Fields[at].Name, &s.Fields[at].Type
	}
	for name, t := range askedTypes {
		if strings.EqualFold(name, key.name) {
			asked = &t
		}
	}
	var partition *table.Partition
	if t := cmp.Or(asked, stored); t != nil {
		var file int
		var err error
		partition, file, err = key.parse(*t)
		if err != nil && asked != nil {
			return s.Place.Wrap(s.Files[file].Path, fmt.Errorf("partition %q: %w", key.name, err))
		}
	}
	if partition == nil {
		partition = key.infer(l.keyTypes[strings.ToLower(key.name)])
	}
	if at < 0 {
		at = len(s.Fields)
		s.Fields = append(s.Fields, operators.Field{})
	}
	s.Fields[at], s.Partitions[at] = partition.Field, partition
	return nil
}

// addCopies adds a field for each further type in which a key with a guessed type is to be read, so that month=01
// reaches a text column as 01.
func (l *listing) addCopies(s *table.Snapshot, key *partitionKey, copies []operators.ColumnCopy) {
	if l.keyTypes[strings.ToLower(key.name)].Kind != operators.KindNull {
		return
	}
	for _, wanted := range copies {
		if wanted.Of != key.name {
			continue
		}
		partition, _, err := key.parse(wanted.Type)
		if err != nil { // the key itself is then written, and converted like any other value
			continue
		}
		partition.Name = wanted.Name
		s.Partitions[len(s.Fields)] = partition
		s.Fields = append(s.Fields, partition.Field)
	}
}

// Tables returns the path of each table in a folder, by name: its subfolders, and its files of known formats, without
// their extensions. Where two would have one name, each keeps its extension. The paths keep any credentials.
func Tables(ctx context.Context, p place.Place) (map[string]string, error) {
	entries, err := p.Names(ctx, p.Path)
	if err != nil {
		return nil, explain(ctx, p, p.Path, err)
	}
	if err := refuseForeignOwner(ctx, p, p.Path); err != nil {
		return nil, err
	}
	if err := refuseForeignTable(ctx, p, p.Path, entries); err != nil {
		return nil, err
	}
	byStem := map[string][]string{}
	for _, entry := range entries {
		name := filetype.Parse(entry.Path)
		if !hidden(entry) && (entry.Folder || name.Type != nil) {
			byStem[name.Stem] = append(byStem[name.Stem], entry.Path)
		}
	}
	tables := map[string]string{}
	for name, paths := range byStem {
		for _, file := range paths {
			if len(paths) > 1 {
				name = path.Base(file)
			}
			tables[name] = p.Spell(file)
		}
	}
	return tables, nil
}

func hidden(entry platforms.StoreEntry) bool { return filetype.Hidden(path.Base(entry.Path)) }

// holds reports whether a folder's entries have one of the given name.
func holds(entries []platforms.StoreEntry, name string) bool {
	return slices.ContainsFunc(entries, func(entry platforms.StoreEntry) bool { return path.Base(entry.Path) == name })
}
