package table

import (
	"context"
	"errors"
	"slices"

	"github.com/wayang/wayang/internal/compute/bounds"
	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

// Scan implements [platforms.Source].
func (s *Snapshot) Scan(ctx context.Context, request platforms.ScanRequest) (platforms.Scanner, error) {
	for _, warning := range s.Warnings {
		platforms.Warn(ctx, warning)
	}
	files := s.FilesWithin(request.Bounds)
	if s.HasDeletedRows() {
		return &deletingScanner{snapshot: s, files: files, fields: request.Fields}, nil
	}
	return s.scanStored(ctx, files, request)
}

// FilesWithin returns the positions of the files whose partitions may have rows within some bounds.
func (s *Snapshot) FilesWithin(limits []platforms.Bound) (files []int) {
	for i := range s.Files {
		excluded := slices.ContainsFunc(limits, func(b platforms.Bound) bool { return s.excludes(i, b) })
		if !excluded && !s.Files[i].leftOut {
			files = append(files, i)
		}
	}
	return files
}

// scanStored reads some of the files, with their deleted rows.
func (s *Snapshot) scanStored(ctx context.Context, files []int, request platforms.ScanRequest) (platforms.Scanner, error) {
	isKey := func(field int) bool { return s.Partitions[field] != nil }
	stored := platforms.ScanRequest{
		Fields: slices.DeleteFunc(slices.Clone(request.Fields), isKey),
		Bounds: slices.DeleteFunc(slices.Clone(request.Bounds), func(b platforms.Bound) bool { return isKey(b.Field) }),
	}
	stored.Members, stored.WithIDs, stored.IDs = request.Members, request.WithIDs, request.IDs
	if request.Top != nil && !isKey(request.Top.Field) {
		stored.Top = request.Top
	}
	scanner, err := s.Dataset.Scan(ctx, files, stored)
	if err != nil {
		return nil, err
	}
	keyed := &keyedScanner{Scanner: scanner, table: s.Place.Name(s.Place.Path)}
	for _, field := range request.Fields {
		keyed.keys = append(keyed.keys, s.Partitions[field])
	}
	if request.WithIDs {
		keyed.keys = append(keyed.keys, nil)
	}
	return keyed, nil
}

// CanFetch implements [platforms.Fetcher].
func (s *Snapshot) CanFetch() bool {
	stored, ok := s.Dataset.(platforms.Fetcher)
	return ok && stored.CanFetch() && !s.HasDeletedRows() && len(s.Warnings) == 0 // which a second scan would repeat
}

// Summarize implements [platforms.Summarizer].
func (s *Snapshot) Summarize(field int) platforms.Summary {
	stored, ok := s.Dataset.(platforms.Summarizer)
	if !ok || s.Partitions[field] != nil || s.HasDeletedRows() || len(s.Warnings) > 0 { // which only a scan gives
		return platforms.Summary{}
	}
	return stored.Summarize(field)
}

// excludes reports whether a file's partition puts all of its rows outside a bound.
func (s *Snapshot) excludes(file int, bound platforms.Bound) bool {
	key := s.Partitions[bound.Field]
	if key == nil {
		return false
	}
	value := key.Values[file]
	return value == nil || !bounds.Overlaps(bound, key.Type, value, value)
}

// keyedScanner puts the partition columns among those that come from files.
type keyedScanner struct {
	platforms.Scanner
	table string
	keys  []*Partition // for each column, or nil
}

func (s *keyedScanner) NewWorker() platforms.MorselReader {
	w := &keyedWorker{stored: s.Scanner.NewWorker(), table: s.table, keys: s.keys, file: -1}
	w.batch.Columns = make([]*vector.Vector, len(s.keys))
	lazy, ok := w.stored.(platforms.LazyReader)
	if !ok {
		return w
	}
	positions, next := make([]int, len(s.keys)), 0
	for i, key := range s.keys {
		if key == nil {
			positions[i] = next
			next++
		}
	}
	return &lazyKeyedWorker{w, lazy, positions}
}

// lazyKeyedWorker is a [platforms.LazyReader], for files that can be read so.
type lazyKeyedWorker struct {
	*keyedWorker
	lazy      platforms.LazyReader
	positions []int // of each stored column, among those
}

func (w *lazyKeyedWorker) NextLazy(ctx context.Context) (*vector.Batch, int, error) {
	return w.withKeys(w.lazy.NextLazy(ctx))
}

// Range implements [platforms.RangeReader].
func (w *lazyKeyedWorker) Range(column int) (least, greatest operators.Value) {
	ranged, ok := w.lazy.(platforms.RangeReader)
	if !ok || w.keys[column] != nil {
		return nil, nil
	}
	return ranged.Range(w.positions[column])
}

func (w *lazyKeyedWorker) Load(column int, rows []int32) (*vector.Vector, error) {
	return w.lazy.Load(w.positions[column], rows)
}

type keyedWorker struct {
	stored platforms.MorselReader
	table  string
	keys   []*Partition
	file   int
	batch  vector.Batch
}

func (w *keyedWorker) Next(ctx context.Context) (*vector.Batch, int, error) {
	return w.withKeys(w.stored.Next(ctx))
}

func (w *keyedWorker) withKeys(batch *vector.Batch, morsel int, err error) (*vector.Batch, int, error) {
	if err != nil {
		if wrong, ok := errors.AsType[*platforms.WrongGuessError](err); ok {
			wrong.Table = w.table
		}
		return nil, 0, err
	}
	file, stored := formats.FileOf(morsel), batch.Columns
	for i, key := range w.keys {
		switch {
		case key == nil:
			w.batch.Columns[i], stored = stored[0], stored[1:]
		case file != w.file || batch.Len != w.batch.Len:
			w.batch.Columns[i] = Repeat(key.Type, key.Values[file], batch.Len)
		}
	}
	w.file, w.batch.Len = file, batch.Len
	return &w.batch, morsel, nil
}

// Repeat returns a vector that holds one value n times.
func Repeat(t operators.Type, value operators.Value, n int) *vector.Vector {
	one, zeros := vector.New(t), make([]int32, n)
	one.AppendValue(value)
	if one.Layout == vector.Strings && value != nil {
		return &vector.Vector{Type: t, Layout: vector.Dictionary, Len: n, Codes: zeros, Dict: one}
	}
	v := vector.New(t)
	v.AppendRows(one, zeros)
	return v
}
