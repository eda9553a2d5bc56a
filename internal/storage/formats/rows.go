package formats

import (
	"context"
	"io"
	"iter"
	"sync"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

// RowReader appends the rows of one file to a batch. After each row it calls next, and stops if that returns false.
type RowReader func(ctx context.Context, file int, batch *vector.Batch, next func() bool) error

// ScanRows is the scan of a format whose files can only be read from the top. Each file is one morsel.
func ScanRows(ctx context.Context, fields []operators.Field, files []int, read RowReader) platforms.Scanner {
	return &rowScanner{ctx: ctx, fields: fields, files: files, read: read}
}

type rowScanner struct {
	ctx    context.Context
	fields []operators.Field
	read   RowReader

	mu    sync.Mutex
	files []int // those that no worker has taken
	stops []func()
}

func (s *rowScanner) NewWorker() platforms.MorselReader {
	w := &rowWorker{scanner: s}
	next, stop := iter.Pull2(w.batches)
	w.next = next
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stops = append(s.stops, stop)
	return w
}

func (s *rowScanner) take() (file int, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.files) == 0 {
		return 0, false
	}
	file, s.files = s.files[0], s.files[1:]
	return file, true
}

func (s *rowScanner) Close() error {
	for _, stop := range s.stops {
		stop()
	}
	return nil
}

type rowWorker struct {
	scanner *rowScanner
	next    func() (*vector.Batch, error, bool)
	file    int
}

func (w *rowWorker) Next(ctx context.Context) (*vector.Batch, int, error) {
	if ctx.Err() != nil {
		return nil, 0, context.Cause(ctx)
	}
	batch, err, ok := w.next()
	if !ok {
		err = io.EOF
	}
	return batch, Morsel(w.file, 0), err
}

func (w *rowWorker) batches(yield func(*vector.Batch, error) bool) {
	batch := &vector.Batch{}
	for _, field := range w.scanner.fields {
		batch.Columns = append(batch.Columns, vector.New(field.Type))
	}
	wanted := true
	flush := func() {
		wanted = yield(batch, nil)
		batch.Reset()
	}
	for wanted {
		w.file, wanted = w.scanner.take()
		if !wanted {
			return
		}
		err := w.scanner.read(w.scanner.ctx, w.file, batch, func() bool {
			batch.Len++
			if batch.Full() {
				flush()
			}
			return wanted
		})
		switch {
		case !wanted:
		case err != nil:
			yield(nil, err)
			return
		case batch.Len > 0:
			flush()
		}
	}
}
