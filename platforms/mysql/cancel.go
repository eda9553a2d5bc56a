package mysql

import (
	"context"
	"time"
)

const (
	// cancelTimeout is how long the server may take to act on a cancellation before its connection is dropped.
	cancelTimeout = 3 * time.Second
	// cancelEvery is how often the request is repeated: the server forgets one that comes before the statement starts.
	cancelEvery = 40 * time.Millisecond
)

// cancellable runs statements, and has the server stop them if ctx ends. The driver would only close the connection,
// which loses the job's snapshot and leaves the server working.
func (p *platform) cancellable(ctx context.Context, w *wire, statements func(context.Context, *wire) error) (err error) {
	patient, hangUp := context.WithCancel(context.WithoutCancel(ctx))
	defer hangUp()
	finished, gone := make(chan struct{}), make(chan struct{})
	spare := context.AfterFunc(ctx, func() {
		defer close(gone)
		if !p.killUntil(patient, w, finished) {
			hangUp()
		}
	})
	defer func() {
		close(finished)
		if spare() {
			return
		}
		<-gone
		// A request that came too late for its statement would stop the next one.
		absorbing, cancel := context.WithTimeout(patient, cancelTimeout)
		defer cancel()
		_, _ = w.ExecContext(absorbing, "DO 0", nil)
		if patient.Err() != nil {
			_ = w.Close() // a request may still be under way
		}
		if err != nil {
			err = context.Cause(ctx)
		}
	}()
	return statements(patient, w)
}

// killUntil asks the server to stop a connection's statement, and reports whether that has finished in time.
func (p *platform) killUntil(ctx context.Context, victim *wire, finished <-chan struct{}) bool {
	ctx, cancel := context.WithTimeout(ctx, cancelTimeout)
	defer cancel()
	pause := time.Millisecond // a short statement ends sooner than another connection is made
	for {
		select {
		case <-finished:
			return true
		case <-ctx.Done():
			return false
		case <-time.After(pause):
		}
		if p.kill(ctx, victim) != nil && ctx.Err() != nil {
			return false
		}
		pause = cancelEvery
	}
}

func (p *platform) kill(ctx context.Context, victim *wire) error {
	pooled, err := p.pool.Conn(ctx)
	if err != nil {
		return err
	}
	defer pooled.Close()
	return pooled.Raw(func(raw any) error {
		killer := raw.(*wire)
		if killer.identity != victim.identity { // the id is another session's there
			return nil
		}
		_, err := killer.ExecContext(ctx, "KILL QUERY "+victim.id, nil)
		return err
	})
}
