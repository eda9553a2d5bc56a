package lake

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/wayang/wayang/internal/base/memo"
	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/internal/storage/formats/parquet"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// Source is the rows of one version of a table. It is the Handle of that table's description.
type Source struct {
	Table    Table
	Snapshot *Snapshot

	session *Session
	except  *Snapshot // whose files are left out; may be nil
	reader  *reader
	stored  memo.Map[[]parquet.StoredColumn] // by path

	mu         sync.Mutex
	all        []*File // once every file has been listed
	listed     bool
	statistics *platforms.Statistics
	footers    platforms.Summarizer // set if the estimates have opened every file, and no row is deleted
}

// Read describes the version of a table that the options choose. Its Handle is a [*Source].
func (s *Session) Read(ctx context.Context, t Table, options operators.ReadOptions) (*operators.Table, error) {
	at, err := asOf(options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", t.Name(), err)
	}
	known := s.see(t)
	source := &Source{Table: known.Table, session: s}
	if at == (AsOf{}) {
		source.Snapshot, err = known.current(ctx)
	} else {
		source.Snapshot, err = known.Snapshot(ctx, at)
	}
	if err == nil && options.Except != nil {
		source.except, err = known.Snapshot(ctx, AsOf{Version: options.Except})
	}
	if err != nil {
		return nil, err
	}
	source.reader = newReader(t.Name(), source.Snapshot, source.Snapshot.Fields)
	fields := formats.FieldsOf(source.Snapshot.Fields)
	return &operators.Table{Platform: platforms.Go, Name: t.Name(), Fields: fields, Handle: source}, nil
}

// asOf returns the version that some options choose, and refuses those that concern plain files.
func asOf(options operators.ReadOptions) (AsOf, error) {
	chosen := 0
	for field, value := range reflect.ValueOf(options).Fields() {
		switch name := field.Tag.Get("yaml"); {
		case value.IsZero(), name == "format", name == "-":
		case name == "version", name == "timestamp", name == "ref":
			chosen++
		default:
			return AsOf{}, fmt.Errorf("the option %s does not apply to a Delta or Iceberg table", name)
		}
	}
	if chosen > 1 {
		return AsOf{}, errors.New("give only one of the options version, timestamp and ref")
	}
	at := AsOf{Version: options.Version, Ref: options.Ref}
	if options.Timestamp != "" {
		micros, err := operators.ParseValue(operators.TimestampTZ, options.Timestamp)
		if err != nil {
			return AsOf{}, fmt.Errorf("the option timestamp: %w", err)
		}
		at.Timestamp = time.UnixMicro(micros.(int64)).UTC()
	}
	return at, nil
}

// AsOf implements [platforms.Versioned].
func (s *Source) AsOf(ctx context.Context, options operators.ReadOptions) (*operators.Table, error) {
	return s.session.Read(ctx, s.Table, options)
}

// Version implements [platforms.Versioned].
func (s *Source) Version() int64 { return s.Snapshot.Version }

// ID implements [platforms.Versioned].
func (s *Source) ID() string { return s.Snapshot.TableID }

// IsWhole reports whether the source has all rows of its snapshot, and not only those that another version lacks.
func (s *Source) IsWhole() bool { return s.except == nil }

// files lists at least the files that a filter needs. The caller must not change the list.
func (s *Source) files(ctx context.Context, filter Filter) ([]*File, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.listed {
		return s.all, nil
	}
	if s.except != nil {
		filter = Filter{}
	}
	files, err := s.Table.Files(ctx, s.Snapshot, filter)
	if err != nil {
		return nil, err
	}
	if s.except != nil {
		others, err := s.Table.Files(ctx, s.except, filter)
		if err != nil {
			return nil, err
		}
		files = without(files, others)
	}
	if len(filter.Bounds) == 0 && !filter.Sample {
		s.all, s.listed = files, true
	}
	return files, nil
}

// Scan implements [platforms.Source].
func (s *Source) Scan(ctx context.Context, request platforms.ScanRequest) (platforms.Scanner, error) {
	files, err := s.prunedFiles(ctx, request.Bounds)
	if err != nil {
		return nil, err
	}
	return s.reader.scan(ctx, files, request)
}

// prunedFiles returns the files that may have rows within a scan's bounds.
func (s *Source) prunedFiles(ctx context.Context, ofScan []platforms.Bound) ([]*File, error) {
	var bounds []Bound
	for _, bound := range ofScan {
		bounds = append(bounds, Bound{&s.Snapshot.Fields[bound.Field], Range{bound.Min, bound.Max}})
	}
	files, err := s.files(ctx, Filter{Bounds: bounds})
	if err != nil {
		return nil, err
	}
	return matching(ctx, files, bounds)
}

// Address implements [platforms.FileSource]. It is that of the folder for new files.
func (s *Source) Address() (string, error) {
	return s.Snapshot.DataFolder.Address(s.Snapshot.DataFolder.Path)
}

// Local implements [platforms.FileSource].
func (s *Source) Local() bool { return s.Snapshot.DataFolder.Local() }

// PortableFiles implements [platforms.FileSource].
func (s *Source) PortableFiles(ctx context.Context, fields []int) (*platforms.PortableFiles, error) {
	files, err := s.files(ctx, Filter{})
	switch {
	case err != nil:
		return nil, err
	case len(files) == 0:
		return nil, errors.New("the table has no files")
	case slices.ContainsFunc(files, (*File).hasDeletes):
		return nil, errors.New("the files hold rows that were deleted")
	case slices.ContainsFunc(files, func(file *File) bool { return len(file.Partition) > 0 }):
		return nil, errors.New("the table is partitioned") // a reader of all its files would not prune them
	case slices.ContainsFunc(fields, func(at int) bool { return s.Snapshot.Fields[at].Type.IsNested() }):
		return nil, errors.New("a column is nested")
	}
	portable := &platforms.PortableFiles{Fields: formats.FieldsOf(s.Snapshot.Fields)}
	for _, file := range files {
		if file.Place.Local() != s.Local() {
			return nil, errors.New("the files are in several stores")
		}
		address, err := file.Place.Address(file.Place.Path)
		if err != nil {
			return nil, err
		}
		portable.Paths = append(portable.Paths, address)
	}
	dataset, err := s.reader.dataset(ctx, files)
	if err != nil {
		return nil, err
	}
	_, err = dataset.(formats.Portable).Layout(ctx, fields)
	return portable, err
}
