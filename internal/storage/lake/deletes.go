package lake

import (
	"context"
	"fmt"
	"slices"

	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/internal/storage/formats/parquet"
	"github.com/wayang/wayang/internal/storage/place"
	"github.com/wayang/wayang/internal/storage/table"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

// deletedRows returns the deleted positions of each file, or nil if no file has deletes. Deletes of every kind become
// positions before the scan starts, so the scan itself reads only the columns and pages that it would without them.
func (r *reader) deletedRows(ctx context.Context, files []*File) ([]vector.Bitmap, error) {
	if !slices.ContainsFunc(files, (*File).hasDeletes) {
		return nil, nil
	}
	deleted := make([]vector.Bitmap, len(files))
	err := place.EachOf(ctx, len(files), func(i int) (err error) {
		if files[i].hasDeletes() {
			deleted[i], err = r.deleted.Get(files[i].key(), func() (vector.Bitmap, error) { return r.mark(ctx, files[i]) })
		}
		return err
	})
	return deleted, err
}

func (r *reader) mark(ctx context.Context, file *File) (vector.Bitmap, error) {
	footer, err := r.footer(ctx, file)
	if err != nil {
		return nil, err
	}
	const wordBits = 64
	deleted := make(vector.Bitmap, footer.Rows()/wordBits+1)
	for _, deletes := range file.PositionDeletes {
		if err := deletes.Mark(ctx, deleted, footer.Rows()); err != nil {
			return nil, err
		}
	}
	alike := map[string][]*EqualityDeletes{} // by the columns that they compare
	for _, deletes := range file.EqualityDeletes {
		columns := fmt.Sprint(idsOf(deletes.Fields))
		alike[columns] = append(alike[columns], deletes)
	}
	for _, deletes := range alike {
		if err := r.markEqual(ctx, file, deletes, deleted); err != nil {
			return nil, err
		}
	}
	return deleted, nil
}

func idsOf(fields []Field) (ids []int) {
	for _, field := range fields {
		ids = append(append(ids, field.ID), idsOf(field.Children)...)
	}
	return ids
}

// markEqual marks the rows of a file that are in any of some deletes, which compare the same columns.
func (r *reader) markEqual(ctx context.Context, file *File, deletes []*EqualityDeletes, deleted vector.Bitmap) error {
	mapping := parquet.Mapping{Columns: deletes[0].Fields}
	sets := make([]map[string]bool, len(deletes))
	for i, d := range deletes {
		var err error
		sets[i], err = r.equality.Get(d.Place.Key(), func() (map[string]bool, error) {
			set := map[string]bool{}
			return set, eachKey(ctx, mapping, &File{Place: d.Place}, func(key []byte) { set[string(key)] = true })
		})
		if err != nil {
			return err
		}
	}
	position := 0
	return eachKey(ctx, mapping, file, func(key []byte) {
		if slices.ContainsFunc(sets, func(set map[string]bool) bool { return set[string(key)] }) {
			deleted.Set(position)
		}
		position++
	})
}

// eachKey calls use with bytes that stand for each row of a file in turn.
func eachKey(ctx context.Context, m parquet.Mapping, file *File, use func(key []byte)) error {
	var key []byte
	return readRows(ctx, m, file.Place, file.constants(m.Columns), func(batch *vector.Batch) error {
		for row := range batch.Len {
			key = appendLeaves(key[:0], batch.Columns, row)
			use(key)
		}
		return nil
	})
}

// appendLeaves takes a NULL struct for one whose members are NULL.
func appendLeaves(key []byte, columns []*vector.Vector, row int) []byte {
	for _, v := range columns {
		if v.Layout == vector.Structs {
			key = appendLeaves(key, v.Children, row)
		} else {
			key = table.AppendKey(key, v, row)
		}
	}
	return key
}

// liveScanner leaves the deleted rows out of a scan of Parquet files.
type liveScanner struct {
	platforms.Scanner
	deleted []vector.Bitmap // for each file; nil for one without deletes
}

// positioned is a reader of Parquet files.
type positioned interface {
	platforms.LazyReader
	// Position returns where the latest batch starts in its file.
	Position() int64
}

func (s liveScanner) NewWorker() platforms.MorselReader {
	return &liveWorker{positioned: s.Scanner.NewWorker().(positioned), deleted: s.deleted}
}

// liveWorker implements [platforms.LazyReader]. A batch from which it removes rows has all of its columns.
type liveWorker struct {
	positioned
	deleted      []vector.Bitmap
	rows         []int32
	loaded, live vector.Batch
}

func (w *liveWorker) Next(ctx context.Context) (*vector.Batch, int, error) {
	return w.next(ctx, platforms.LazyReader.Next)
}

func (w *liveWorker) NextLazy(ctx context.Context) (*vector.Batch, int, error) {
	return w.next(ctx, platforms.LazyReader.NextLazy)
}

func (w *liveWorker) next(ctx context.Context, read readFunc) (*vector.Batch, int, error) {
	for {
		batch, morsel, err := read(w.positioned, ctx)
		if err != nil || w.deleted[formats.FileOf(morsel)] == nil {
			return batch, morsel, err
		}
		w.findLiveRows(batch.Len, w.deleted[formats.FileOf(morsel)])
		if len(w.rows) == batch.Len {
			return batch, morsel, nil
		}
		if len(w.rows) > 0 {
			return &w.live, morsel, w.gather(batch)
		}
	}
}

func (w *liveWorker) findLiveRows(rows int, deleted vector.Bitmap) {
	start := int(w.Position())
	w.rows = w.rows[:0]
	for row := range rows {
		if !deleted.Has(start + row) {
			w.rows = append(w.rows, int32(row))
		}
	}
}

// gather copies the live rows of a batch.
func (w *liveWorker) gather(batch *vector.Batch) (err error) {
	w.loaded.Columns = append(w.loaded.Columns[:0], batch.Columns...)
	for i, v := range w.loaded.Columns {
		if v == nil {
			w.loaded.Columns[i], err = w.Load(i, w.rows)
		}
		if err != nil {
			return err
		}
		if i == len(w.live.Columns) {
			w.live.Columns = append(w.live.Columns, vector.New(w.loaded.Columns[i].Type))
		}
	}
	table.Gather(&w.live, &w.loaded, w.rows)
	return nil
}
