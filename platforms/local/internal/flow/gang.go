package flow

import (
	"context"
	"io"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/wayang/wayang/internal/base/guard"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/local/internal/keys"
	"github.com/wayang/wayang/platforms/vector"
)

const (
	soloTime = 200 * time.Microsecond // how long a scan of few rows runs before it gets more workers
	finished = math.MaxInt            // the morsel of a worker that has stopped, or not started
)

// gang is the workers of one pass over some morsels. The first is the calling goroutine.
type gang struct {
	ctx     context.Context
	cancel  context.CancelFunc
	work    func(*Worker) error
	helpers sync.WaitGroup

	mu      sync.Mutex
	changed sync.Cond
	err     error // the first
	morsels []int // for each worker, the lowest morsel that it can still push rows of
	backlog
}

func (e Env) runGang(ctx context.Context, size int, work func(*Worker) error) error {
	g := &gang{work: work, morsels: make([]int, size)}
	g.ctx, g.cancel = context.WithCancel(ctx)
	defer g.cancel()
	g.changed.L, g.account, g.serial.ctx = &g.mu, e.Account("an ordered output"), g.ctx
	g.limit = min(backlogBytes*int64(size), e.Memory.Limit()/backlogShare)
	defer g.account.Release()
	for i := 1; i < size; i++ {
		g.morsels[i] = finished
	}
	func() {
		defer g.helpers.Wait()
		g.run(&Worker{ctx: g.ctx, gang: g})
	}()
	return g.err
}

// recruit starts the other workers. The first worker calls it, once.
func (g *gang) recruit() {
	g.mu.Lock()
	defer g.mu.Unlock()
	for id := 1; id < len(g.morsels); id++ {
		g.morsels[id] = g.morsels[0]
		w := &Worker{ctx: g.ctx, id: id, morsel: g.morsels[0], gang: g}
		g.helpers.Go(func() { g.run(w) })
	}
}

func (g *gang) run(w *Worker) {
	err := guard.ErrExited
	defer func() { g.end(err) }()
	err = guard.Func(func() error {
		if err := g.work(w); err != nil {
			return err
		}
		return w.begin(finished)
	})()
}

// end stops the other workers if one has failed.
func (g *gang) end(err error) {
	if err == nil {
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.err == nil {
		g.err = err
	}
	g.cancel()
	g.changed.Broadcast()
}

// begin says which morsel the worker's next rows belong to.
func (w *Worker) begin(morsel int) error {
	if err := w.Check(); err != nil || morsel == w.morsel {
		return err
	}
	g := w.gang
	g.mu.Lock()
	defer g.mu.Unlock()
	w.morsel, g.morsels[w.id] = morsel, morsel
	g.changed.Broadcast()
	return g.drain()
}

// Each runs task for the morsels from 0 up to n, and returns the first error. One morsel needs no goroutine.
func (e Env) Each(ctx context.Context, n int, task func(w *Worker, morsel int) error) error {
	if err := ctx.Err(); err != nil || n == 0 {
		return err
	}
	if n == 1 {
		return task(&Worker{ctx: ctx}, 0)
	}
	var taken atomic.Int64
	return e.runGang(ctx, min(n, e.Workers), func(w *Worker) error {
		if w.id == 0 {
			w.gang.recruit()
		}
		for morsel := int(taken.Add(1)) - 1; morsel < n; morsel = int(taken.Add(1)) - 1 {
			if err := w.begin(morsel); err != nil {
				return err
			}
			if err := task(w, morsel); err != nil {
				return err
			}
		}
		return nil
	})
}

// Read pushes the batches of a reader for each worker. It stays on the calling goroutine while the input is small.
func (e Env) Read(ctx context.Context, newReader func() platforms.MorselReader, push Push) error {
	return e.pull(ctx, push, func(*Worker) (feeder, error) { return &wholeFeeder{MorselReader: newReader()}, nil })
}

// feeder is a worker's share of an input, and what it does with each batch.
type feeder interface {
	platforms.MorselReader
	deliver(w *Worker, batch *vector.Batch, push Push) error
}

// wholeFeeder passes on every row.
type wholeFeeder struct {
	platforms.MorselReader
	cutter inputCutter
}

func (f *wholeFeeder) deliver(w *Worker, batch *vector.Batch, push Push) error {
	return f.cutter.push(w, batch, nil, push)
}

func (e Env) pull(ctx context.Context, push Push, newFeeder func(*Worker) (feeder, error)) error {
	start := time.Now()
	return e.runGang(ctx, e.Workers, func(w *Worker) error {
		reader, err := newFeeder(w)
		if err != nil {
			return err
		}
		alone, rows := w.id == 0, 0
		for {
			batch, morsel, err := reader.Next(w.ctx)
			if err == io.EOF { //nolint:errorlint // an error that wraps EOF is a failure, such as a lost connection
				return nil
			}
			if err != nil {
				return err
			}
			if err := w.begin(morsel); err != nil {
				return err
			}
			if alone && (rows+batch.Len >= vector.BatchRows || rows > 0 && time.Since(start) > soloTime) {
				alone = false
				w.gang.recruit()
			}
			if rows += batch.Len; batch.Len == 0 {
				continue
			}
			if err := reader.deliver(w, batch, push); err != nil {
				return err
			}
		}
	})
}

// Crew returns the workers in the form that an index wants.
func (e Env) Crew(ctx context.Context) keys.Crew {
	return keys.Crew{Context: ctx, Workers: e.Workers, Each: func(n int, task func(int) error) error {
		return e.Each(ctx, n, func(_ *Worker, i int) error { return task(i) })
	}}
}
