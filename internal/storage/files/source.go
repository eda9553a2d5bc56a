package files

import (
	"context"
	"errors"
	"path"

	"github.com/wayang/wayang/internal/storage/folder"
	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/internal/storage/lake"
	"github.com/wayang/wayang/internal/storage/table"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// source is the Handle of a table of files.
type source struct {
	*table.Snapshot
	// restarts is how often the job had started again when it took the snapshot.
	restarts int
}

// Table describes the rows in a file, a folder or a glob. Its Handle is a [platforms.Source].
func (s *System) Table(ctx context.Context, text string, options operators.ReadOptions) (*operators.Table, error) {
	p, err := s.Resolve(ctx, text)
	if err != nil {
		return nil, err
	}
	t, err := s.lakeAt(ctx, p, options.Format)
	if err != nil {
		return nil, err
	}
	if t != nil {
		return s.LakeTable(ctx, t, options)
	}
	if options.Version != nil || options.Timestamp != "" || options.Ref != "" {
		return nil, p.Wrap(p.Path, errors.New("there is no Delta or Iceberg table, and only those have earlier versions"))
	}
	for {
		a := s.current()
		snapshot, err := a.format().Snapshot(ctx, p, options)
		if err == nil {
			a.used.Store(true)
			return describe(&source{snapshot, a.restarts}), nil
		}
		if a.used.Load() || !s.Restart(err) { // before the first table, nobody else has to start again
			return nil, err
		}
	}
}

func describe(s *source) *operators.Table {
	described := &operators.Table{Platform: platforms.Go, Name: s.Place.Name(s.Place.Path), Fields: s.Fields, Handle: s}
	if model, ok := s.Dataset.(formats.Model); ok {
		described.Model = model.Signature()
	}
	return described
}

// Key returns a text that stands for the rows of a table of plain files in any job, or "" if there is none.
func Key(t *operators.Table) string {
	s, ok := t.Handle.(*source)
	if !ok {
		return ""
	}
	return s.Stamp
}

// Guessed reports whether a table is of files that may contradict what was guessed from a sample of them.
func Guessed(t *operators.Table) bool {
	s, ok := t.Handle.(*source)
	if !ok {
		return false
	}
	guesser, ok := s.Dataset.(formats.Guesser)
	return ok && guesser.MayBeWrong()
}

// Parsed reports whether a table is in files of text, such as CSV, of which a scan must read all whatever it needs.
func Parsed(t *operators.Table) bool {
	s, ok := t.Handle.(*source)
	if !ok {
		return false
	}
	_, lacksTypes := s.Dataset.(formats.Guesser)
	return lacksTypes
}

// Folder returns the path of each table in a folder, by name: its subfolders, and its files of known formats, without
// their extensions. Where two would have one name, each keeps its extension. The paths keep any credentials of dir.
func (s *System) Folder(ctx context.Context, dir string) (map[string]string, error) {
	p, err := s.Resolve(ctx, dir)
	if err != nil {
		return nil, err
	}
	tables, err := folder.Tables(ctx, p)
	if err != nil && lake.Detect(ctx, p) != "" { // the folder is itself one table
		return map[string]string{path.Base(p.Identity(p.Path)): dir}, nil
	}
	return tables, err
}
