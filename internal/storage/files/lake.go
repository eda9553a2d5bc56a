package files

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/wayang/wayang/internal/storage/filetype"
	"github.com/wayang/wayang/internal/storage/lake"
	"github.com/wayang/wayang/internal/storage/place"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// isLake reports whether the option format names a lake format.
func isLake(format string) bool {
	return strings.EqualFold(format, lake.Delta) || strings.EqualFold(format, lake.Iceberg)
}

// lakeAt returns the lake table that is at a place, or that the option format asks for there. It returns nil for plain
// files, whose reader refuses a lake's folder that is not detected here.
func (s *System) lakeAt(ctx context.Context, p place.Place, format string) (lake.Table, error) {
	name := filetype.Parse(p.Path)
	isData := name.Type != nil && !name.MayBeNotes && !p.Local() // which spares a remote file the requests
	if format == "" && !isData {
		format = lake.Detect(ctx, p)
	}
	if !isLake(format) {
		return nil, nil
	}
	format = strings.ToLower(format)
	linked, ok := s.Lakes[format]
	if !ok {
		return nil, fmt.Errorf("%s is %s, which this program can open only with the option WithTableFormat(%s.Format)",
			p.Name(p.Path), lake.Describe(format), format)
	}
	return linked.Open(p, s.Resolve), nil
}

// Lake returns the Delta or Iceberg table at a path or URL.
func (s *System) Lake(ctx context.Context, path string) (lake.Table, error) {
	p, err := s.Resolve(ctx, path)
	if err != nil {
		return nil, err
	}
	t, err := s.lakeAt(ctx, p, lake.Detect(ctx, p))
	if t == nil && err == nil {
		return nil, p.Wrap(p.Path, errors.New("it is no Delta or Iceberg table"))
	}
	return t, err
}

// LakeTable is [System.Table] for a lake table. Its Handle is a [*lake.Source].
func (s *System) LakeTable(ctx context.Context, t lake.Table, options operators.ReadOptions) (*operators.Table, error) {
	a := s.current()
	a.used.Store(true)
	return a.lakes.Read(ctx, t, options)
}

// LakeTarget is [System.Target] for a table of a catalog. With the mode Create, the table must not exist.
func (s *System) LakeTarget(t lake.Table, options operators.WriteOptions) *operators.Target {
	out := &sink{system: s, table: t, fileType: filetype.Parquet, options: options, folder: true}
	out.target = &operators.Target{
		Platform: platforms.Go, Name: t.Name(), Mode: options.Mode, Key: options.Key, Handle: out,
	}
	return out.target
}

// LakeSink returns the write to a target that is a lake table, as the job has settled it so far, or else nil.
func LakeSink(ctx context.Context, target *operators.Target) (*lake.Sink, error) {
	s, ok := target.Handle.(*sink)
	if !ok {
		return nil, nil
	}
	return s.lakeSink(ctx)
}

func (s *sink) lakeSink(ctx context.Context) (_ *lake.Sink, err error) {
	t := s.table
	if t == nil && s.folder && s.fileType == filetype.Parquet {
		t, err = s.findLake(ctx)
	}
	if t == nil || err != nil {
		return nil, err
	}
	return &lake.Sink{Session: &s.system.current().lakes, Table: t, Destination: s.destination()}, nil
}

func (s *sink) findLake(ctx context.Context) (lake.Table, error) {
	p, err := s.system.open(ctx, s.location)
	if err != nil {
		return nil, err
	}
	wanted := strings.ToLower(s.options.Format)
	if isLake(wanted) {
		switch found := lake.Detect(ctx, p); found {
		case wanted:
		case "":
			err = lake.CheckFree(ctx, p)
		default:
			err = fmt.Errorf("%s is %s, but the option format says %s", p.Name(p.Path), lake.Describe(found), wanted)
		}
	}
	if err != nil {
		return nil, err
	}
	return s.system.lakeAt(ctx, p, wanted)
}

// storedInLake returns the rows that a lake table has before a write, or nil if it is new.
func (s *sink) storedInLake(ctx context.Context, to *lake.Sink) (*operators.Table, error) {
	snapshot, err := to.Snapshot(ctx)
	if snapshot == nil {
		return nil, err
	}
	return s.system.LakeTable(ctx, to.Table, operators.ReadOptions{})
}
