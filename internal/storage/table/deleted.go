package table

import (
	"context"
	"errors"
	"io"
	"sync"

	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

// deletingScanner reads files without their deleted rows. Each file is one morsel and is read from its start, since
// only counting tells a row's position.
type deletingScanner struct {
	snapshot *Snapshot
	fields   []int

	mu      sync.Mutex
	files   []int // those that no worker has taken
	workers []*deletingWorker
}

func (s *deletingScanner) NewWorker() platforms.MorselReader {
	s.mu.Lock()
	defer s.mu.Unlock()
	w := &deletingWorker{scanner: s}
	for _, field := range s.fields {
		w.kept.Columns = append(w.kept.Columns, vector.New(s.snapshot.Fields[field].Type))
	}
	s.workers = append(s.workers, w)
	return w
}

func (s *deletingScanner) takeFile() (file int, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.files) == 0 {
		return 0, false
	}
	file, s.files = s.files[0], s.files[1:]
	return file, true
}

func (s *deletingScanner) Close() (err error) {
	for _, w := range s.workers {
		err = errors.Join(err, w.endFile())
	}
	return err
}

type deletingWorker struct {
	scanner  *deletingScanner
	file     int
	pass     platforms.Scanner // over file; nil between files
	reader   platforms.MorselReader
	position int // of the next row in file
	rows     []int32
	kept     vector.Batch
}

func (w *deletingWorker) Next(ctx context.Context) (*vector.Batch, int, error) {
	for {
		if err := w.startFile(ctx); err != nil {
			return nil, 0, err
		}
		batch, _, err := w.reader.Next(ctx)
		if errors.Is(err, io.EOF) {
			err = w.endFile()
		} else if err == nil {
			batch = w.withoutDeleted(batch)
			if batch.Len > 0 {
				return batch, formats.Morsel(w.file, 0), nil
			}
		}
		if err != nil {
			return nil, 0, err
		}
	}
}

// startFile takes the next file, unless one is being read. After the last it returns io.EOF.
func (w *deletingWorker) startFile(ctx context.Context) error {
	if w.pass != nil {
		return nil
	}
	file, ok := w.scanner.takeFile()
	if !ok {
		return io.EOF
	}
	pass, err := w.scanner.snapshot.scanStored(ctx, []int{file}, platforms.ScanRequest{Fields: w.scanner.fields})
	if err != nil {
		return err
	}
	w.file, w.pass, w.reader, w.position = file, pass, pass.NewWorker(), 0
	return nil
}

func (w *deletingWorker) endFile() error {
	if w.pass == nil {
		return nil
	}
	err := w.pass.Close()
	w.pass = nil
	return err
}

func (w *deletingWorker) withoutDeleted(batch *vector.Batch) *vector.Batch {
	file := &w.scanner.snapshot.Files[w.file]
	w.rows = w.rows[:0]
	for row := range batch.Len {
		if !file.isDeleted(w.position + row) {
			w.rows = append(w.rows, int32(row))
		}
	}
	w.position += batch.Len
	if len(w.rows) == batch.Len {
		return batch
	}
	Gather(&w.kept, batch, w.rows)
	return &w.kept
}

// Gather replaces the rows of into with some rows of from, which ascend.
func Gather(into, from *vector.Batch, rows []int32) {
	into.Reset()
	into.Len = len(rows)
	adjacent := len(rows) > 0 && int(rows[len(rows)-1]-rows[0]) == len(rows)-1
	for i, v := range into.Columns {
		if adjacent {
			v.AppendRange(from.Columns[i], int(rows[0]), int(rows[0])+len(rows))
		} else {
			v.AppendRows(from.Columns[i], rows)
		}
	}
}

// read hands some fields of a file's rows to use, in their order, without the deleted ones.
func (s *Snapshot) read(ctx context.Context, file int, fields []int, use func(*vector.Batch) error) error {
	scanner := &deletingScanner{snapshot: s, files: []int{file}, fields: fields}
	worker := scanner.NewWorker()
	for {
		batch, _, err := worker.Next(ctx)
		if errors.Is(err, io.EOF) {
			return scanner.Close()
		}
		if err == nil {
			err = use(batch)
		}
		if err != nil {
			return errors.Join(err, scanner.Close())
		}
	}
}
