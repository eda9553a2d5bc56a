package lake

import (
	"context"
	"errors"
	"io"
	"sync"

	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

// windowScanner reads many files as a series of windows, each with as many files as all before it. A window's footers
// and deletes are read when the first worker reaches it, so a scan that a LIMIT ends early opens few files.
type windowScanner struct {
	reader  *reader
	files   []*File
	request platforms.ScanRequest

	mu      sync.Mutex
	windows map[int]platforms.Scanner // by the position of the first file
}

// windowEnd returns the position after the last file of the window that starts at another.
func (s *windowScanner) windowEnd(start int) int { return min(max(2*start, fewFiles), len(s.files)) }

func (s *windowScanner) window(ctx context.Context, start int) (platforms.Scanner, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.windows[start] != nil {
		return s.windows[start], nil
	}
	window, err := s.reader.scanAtOnce(ctx, s.files[start:s.windowEnd(start)], s.request)
	if err == nil {
		s.windows[start] = window
	}
	return window, err
}

func (s *windowScanner) NewWorker() platforms.MorselReader { return &windowWorker{scanner: s} }

func (s *windowScanner) Close() (err error) {
	for _, window := range s.windows {
		err = errors.Join(err, window.Close())
	}
	return err
}

// windowWorker implements [platforms.LazyReader].
type windowWorker struct {
	scanner *windowScanner
	start   int
	current platforms.LazyReader // nil between windows
}

func (w *windowWorker) Next(ctx context.Context) (*vector.Batch, int, error) {
	return w.next(ctx, platforms.LazyReader.Next)
}

func (w *windowWorker) NextLazy(ctx context.Context) (*vector.Batch, int, error) {
	return w.next(ctx, platforms.LazyReader.NextLazy)
}

func (w *windowWorker) Load(column int, rows []int32) (*vector.Vector, error) {
	return w.current.Load(column, rows)
}

// readFunc is one of the two methods that read the next batch.
type readFunc func(platforms.LazyReader, context.Context) (*vector.Batch, int, error)

func (w *windowWorker) next(ctx context.Context, read readFunc) (*vector.Batch, int, error) {
	for w.start < len(w.scanner.files) {
		if w.current == nil {
			window, err := w.scanner.window(ctx, w.start)
			if err != nil {
				return nil, 0, err
			}
			w.current = window.NewWorker().(platforms.LazyReader)
		}
		batch, morsel, err := read(w.current, ctx)
		if !errors.Is(err, io.EOF) {
			return batch, formats.Morsel(w.start, 0) + morsel, err
		}
		w.start, w.current = w.scanner.windowEnd(w.start), nil
	}
	return nil, 0, io.EOF
}
