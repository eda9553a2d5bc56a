package parquet

import (
	"context"
	"fmt"
	"io"

	"github.com/wayang/wayang/internal/base/guard"
	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

const (
	wordBytes = 8                    // of most values in a vector, however well the file packs them
	countRows = 4 * vector.BatchRows // in a batch without columns
)

// worker reads one morsel after another. It is a [platforms.LazyReader].
type worker struct {
	scanner    *scanner
	columns    []columnReader
	leaves     []*leafReader
	prefetcher prefetcher
	batch      vector.Batch
	ids        *vector.Vector // nil unless the scan wants them

	file      *file
	contents  formats.Contents
	group     *rowGroup
	excluded  []rowRange // of the row group, from the batch on
	batchRows int64
	morsel    morsel
	row, end  int64 // in the row group: the first of the batch, and the end of the morsel
}

func (w *worker) Next(ctx context.Context) (*vector.Batch, int, error) {
	batch, morsel, err := w.advance(ctx, false)
	for i := 0; i < len(w.batch.Columns) && err == nil; i++ {
		batch.Columns[i], err = w.Load(i, nil)
	}
	if err != nil {
		return nil, 0, err
	}
	return batch, morsel, nil
}

func (w *worker) NextLazy(ctx context.Context) (*vector.Batch, int, error) {
	clear(w.batch.Columns)
	return w.advance(ctx, true)
}

func (w *worker) Load(column int, rows []int32) (*vector.Vector, error) {
	if column == len(w.columns) {
		return w.batchIDs(), nil
	}
	v, err := w.load(column, rows)
	if err != nil {
		field := w.scanner.dataset.fields[w.scanner.fields[column]]
		return nil, fmt.Errorf("%s: column %q: %w", w.file.Name, field.Name, err)
	}
	return v, nil
}

func (w *worker) load(column int, rows []int32) (_ *vector.Vector, err error) {
	defer guard.Recover(&err)
	return w.columns[column].read(w.row, w.batch.Len, rows)
}

// Range implements [platforms.RangeReader].
func (w *worker) Range(column int) (least, greatest operators.Value) {
	z := w.scanner.dataset.zoneOf(w.morsel, w.scanner.fields[column])
	values, known := z.valueRange(z.node, z.typ)
	if !known || !z.nullsKnown || z.nulls > 0 || z.mayHaveNaN() {
		return nil, nil
	}
	return values.min, values.max
}

// Position returns the position in its file of the first row of the latest batch. A batch's rows are adjacent.
func (w *worker) Position() int64 { return w.group.first + w.row }

// advance moves on to the next batch, and decides its length.
func (w *worker) advance(ctx context.Context, lazy bool) (*vector.Batch, int, error) {
	for {
		if err := ctx.Err(); err != nil {
			return nil, 0, err
		}
		w.row += int64(w.batch.Len)
		w.batch.Len = 0
		var err error
		if rows := w.nextRows(); rows > 0 {
			err = w.fitBatch(rows, lazy)
		} else if next, ok := w.scanner.take(); ok {
			err = w.startMorsel(ctx, next)
		} else {
			return nil, 0, io.EOF
		}
		if err != nil {
			return nil, 0, fmt.Errorf("%s: %w", w.scanner.dataset.files[w.morsel.file].Name, err)
		}
		if w.batch.Len > 0 {
			return &w.batch, formats.Morsel(w.morsel.file, w.morsel.number), nil
		}
	}
}

// nextRows passes over the rows that are ruled out, and returns how many of the morsel's follow that are not.
func (w *worker) nextRows() int64 {
	if w.row >= w.end || w.scanner.isBeaten(w.morsel.prospect) {
		return 0
	}
	row := w.row
	for ; len(w.excluded) > 0 && w.excluded[0].from <= row; w.excluded = w.excluded[1:] {
		row = max(row, w.excluded[0].to)
	}
	w.row = row
	if len(w.excluded) > 0 {
		return min(w.end, w.excluded[0].from) - row
	}
	return w.end - row
}

func (w *worker) fitBatch(rows int64, lazy bool) (err error) {
	defer guard.Recover(&err)
	n := int(min(rows, w.batchRows))
	for _, leaf := range w.leaves {
		leaf.moveTo(w.row)
		n, err = leaf.rowsThatFit(n, lazy)
		if err != nil {
			return fmt.Errorf("column %q: %w", leaf.node.name, err)
		}
	}
	w.batch.Len = n
	return nil
}

func (w *worker) startMorsel(ctx context.Context, m morsel) (err error) {
	defer guard.Recover(&err)
	if w.scanner.isBeaten(m.prospect) {
		w.end = w.row
		return nil
	}
	f := w.scanner.dataset.files[m.file]
	goesOn := w.group == &f.groups[m.group] && m.from >= w.end
	w.morsel, w.group, w.end = m, &f.groups[m.group], m.from+m.rows
	if goesOn {
		w.row = max(w.row, m.from) // it is past the start if the rows there are excluded
		return nil
	}
	w.row = m.from
	if len(w.batch.Columns) == 0 {
		w.batchRows = countRows
		return nil
	}
	if f != w.file {
		if err := w.openFile(ctx, f); err != nil {
			return err
		}
	}
	w.excluded = w.excludedRows()
	return w.startChunks()
}

func (w *worker) startChunks() error {
	step, size := localReadBytes, int64(0)
	if w.file.Remote {
		step = remoteStep(len(w.leaves))
	}
	for _, leaf := range w.leaves {
		leaf.start(w.contents, w.group, step)
		chunk := leaf.pages.chunk
		size += max(chunk.uncompressed, chunk.textBytes, chunk.values*wordBytes)
	}
	w.batchRows = int64(vector.RowsFor(size / w.group.rows))
	if !w.file.Remote || w.nextRows() <= 0 {
		return nil
	}
	chunks := make([]*chunkBytes, len(w.leaves))
	for i, leaf := range w.leaves {
		chunks[i] = &leaf.pages.bytes
	}
	return w.prefetcher.fetch(chunks)
}

func (w *worker) openFile(ctx context.Context, f *file) error {
	if err := w.closeFile(); err != nil {
		return err
	}
	contents, err := f.Open(ctx)
	if err != nil {
		return err
	}
	w.file, w.contents, w.leaves = f, contents, w.leaves[:0]
	for i, field := range w.scanner.fields {
		column := &w.columns[i]
		source := f.columns[field]
		if column.isOnlyTestedForNull() && f.hasNoNulls(source) {
			source = &node{typ: column.typ, constant: anyValueOf(column.typ)}
		}
		column.leaves = column.bind(source, column.leaves[:0])
		w.leaves = append(w.leaves, column.leaves...)
	}
	return nil
}

func (w *worker) closeFile() error {
	if w.file == nil {
		return nil
	}
	w.file = nil
	return w.contents.Close()
}
