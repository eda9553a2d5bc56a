package files

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/wayang/wayang/internal/storage/filetype"
	"github.com/wayang/wayang/internal/storage/folder"
	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/internal/storage/table"
	"github.com/wayang/wayang/operators"
)

// State returns the entries that were stored with a target's commits. kept is false for a target that cannot hold
// any, such as a single file.
func State(ctx context.Context, target *operators.Target) (entries map[string]string, kept bool, err error) {
	s, ok := target.Handle.(*sink)
	if !ok {
		return nil, false, nil
	}
	inLake, err := s.lakeSink(ctx)
	if err != nil {
		return nil, false, err
	}
	if inLake != nil {
		snapshot, err := inLake.Snapshot(ctx)
		if snapshot == nil {
			return nil, true, err
		}
		return snapshot.State, true, nil
	}
	p, err := s.system.open(ctx, s.location)
	if err != nil || !s.isFolder(ctx, p) {
		return nil, false, err
	}
	entries, err = s.system.current().folders.State(ctx, p)
	return entries, true, err
}

// Clear makes a write to a folder or a table take the place of all of its rows, whatever its mode.
func Clear(target *operators.Target) {
	if s, ok := target.Handle.(*sink); ok {
		s.clear = true
	}
}

// Stored returns the rows that a folder or a table has before a write of the given fields, or nil if it is new.
func Stored(ctx context.Context, target *operators.Target, written []operators.Field) (*operators.Table, error) {
	s, ok := target.Handle.(*sink)
	if !ok {
		return nil, nil
	}
	inLake, err := s.lakeSink(ctx)
	if err != nil {
		return nil, err
	}
	if inLake != nil {
		return s.storedInLake(ctx, inLake)
	}
	path := s.location.Spell(s.location.Path)
	inFiles := slices.DeleteFunc(slices.Clone(written), func(f operators.Field) bool {
		return slices.Contains(s.options.PartitionBy, f.Name)
	})
	options := table.ReadOptions(s.fileType, s.options, inFiles)
	options.Format = s.options.Format
	stored, err := s.system.Table(ctx, path, options)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, folder.ErrNoFiles) {
		return nil, nil
	}
	if err != nil || s.fileType == filetype.Parquet {
		return stored, err
	}
	// Files of text keep no types, and a guess could take the text 1.10 for a number.
	options.SampleRows, options.Types = -1, map[string]operators.Type{}
	for _, field := range inFiles {
		at := formats.FieldNamed(stored.Fields, field.Name)
		if at >= 0 && !field.Type.IsNumeric() && field.Type.Kind != operators.KindNull {
			options.Types[stored.Fields[at].Name] = field.Type
		}
	}
	return s.system.Table(ctx, path, options)
}

// Within reports whether a path or a pattern names a target, or files inside it.
func (s *System) Within(path string, target *operators.Target) bool {
	out, ok := target.Handle.(*sink)
	l, err := s.locate(path)
	if !ok || err != nil || out.table != nil {
		return false
	}
	return strings.HasPrefix(l.Identity(l.Path)+"/", out.location.Identity(out.location.Path)+"/")
}
