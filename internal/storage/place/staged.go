package place

import (
	"context"
	"errors"

	"github.com/wayang/wayang/platforms"
)

// Staged is a file that no reader sees yet. Whoever started it ends it with Commit, CommitIf or Abort.
type Staged struct {
	Place
	writer platforms.StoreWriter // nil once it is committed or aborted
	// cancel ends the store's writes. They outlive the stage that started the file, as the commit comes after it.
	cancel   context.CancelFunc
	prepared bool
}

// Stage starts a file that replaces any at path.
func (p Place) Stage(ctx context.Context, path string) (*Staged, error) {
	return p.stage(ctx, path, p.Store.Create)
}

// StageLike starts a file at a new path, with the owner, group and mode of the file model if that is not empty.
func (p Place) StageLike(ctx context.Context, path, model string) (*Staged, error) {
	store, ok := p.Store.(platforms.PermissionStore)
	if !ok {
		return p.Stage(ctx, path)
	}
	return p.stage(ctx, path, func(ctx context.Context, path string) (platforms.StoreWriter, error) {
		return store.CreateLike(ctx, path, model)
	})
}

func (p Place) stage(
	ctx context.Context, path string, create func(context.Context, string) (platforms.StoreWriter, error),
) (*Staged, error) {
	lasting, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, cancel)()
	writer, err := create(lasting, path)
	if err != nil {
		cancel()
		return nil, p.Wrap(path, err)
	}
	return &Staged{Place: p.At(path), writer: writer, cancel: cancel}, nil
}

// Write adds bytes to the file. Its errors do not name the file.
func (s *Staged) Write(p []byte) (int, error) { return s.writer.Write(p) }

// Cancel makes the writes that are under way, and all later ones, fail.
func (s *Staged) Cancel() { s.cancel() }

// Prepare ends the writing. Once it has succeeded, it does nothing.
func (s *Staged) Prepare(ctx context.Context) error {
	if s.prepared {
		return nil
	}
	defer context.AfterFunc(ctx, s.cancel)()
	err := s.writer.Prepare(ctx)
	s.prepared = err == nil
	return s.Wrap(s.Path, err)
}

// Commit makes the prepared file visible.
func (s *Staged) Commit(ctx context.Context) error { return s.committed(s.writer.Commit(ctx)) }

// CommitIf is Commit under the condition of [platforms.ConditionalWriter].
func (s *Staged) CommitIf(ctx context.Context, version string) error {
	if conditional, ok := s.writer.(platforms.ConditionalWriter); ok {
		return s.committed(conditional.CommitIf(ctx, version))
	}
	if err := s.CheckVersion(ctx, s.Path, version); err != nil {
		return err
	}
	return s.Commit(ctx)
}

// CommitBytes writes a small file and commits it as [Staged.CommitIf] does, or else aborts it.
func (s *Staged) CommitBytes(ctx context.Context, version string, data []byte) error {
	_, err := s.Write(data)
	err = s.Wrap(s.Path, err)
	if err == nil {
		err = s.Prepare(ctx)
	}
	if err == nil {
		err = s.CommitIf(ctx, version)
	}
	if err != nil {
		return errors.Join(err, s.Abort(context.WithoutCancel(ctx)))
	}
	return nil
}

func (s *Staged) committed(err error) error {
	if err == nil {
		s.writer = nil
		s.cancel()
	}
	return s.Wrap(s.Path, err)
}

// Abort discards the file, unless it was committed.
func (s *Staged) Abort(ctx context.Context) error {
	if s.writer == nil {
		return nil
	}
	s.cancel()
	err := s.writer.Abort(ctx)
	s.writer = nil
	return s.Wrap(s.Path, err)
}
