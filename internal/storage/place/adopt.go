package place

import (
	"context"
	"io"

	"github.com/wayang/wayang/platforms"
)

// Adopter is a store that can stage a file from another, whose bytes then need not pass through this process.
type Adopter interface {
	// Adopt is [platforms.PermissionStore.CreateLike] for a file that already has all the bytes of the file from.
	Adopt(ctx context.Context, from platforms.StoreEntry, path, model string) (platforms.StoreWriter, error)
}

// StageFrom is [Place.StageLike] for a file with the bytes of another, which it may move. It prepares the file.
// Unless the result is nil, the caller ends it, even after an error.
func (p Place) StageFrom(ctx context.Context, from platforms.StoreEntry, path, model string) (*Staged, error) {
	if store, ok := p.Store.(Adopter); ok {
		staged, err := p.stage(ctx, path, func(ctx context.Context, path string) (platforms.StoreWriter, error) {
			return store.Adopt(ctx, from, path, model)
		})
		if err == nil { // otherwise the file may be on another disk, or another user's
			return staged, staged.Prepare(ctx)
		}
	}
	source, err := p.Store.Open(ctx, from)
	if err != nil {
		return nil, p.Wrap(from.Path, err)
	}
	defer source.Close()
	staged, err := p.StageLike(ctx, path, model)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, staged.Cancel)()
	const requestBytes = 8 << 20
	buffer := make([]byte, min(from.Size+1, requestBytes))
	if _, err := io.CopyBuffer(staged, io.NewSectionReader(source, 0, from.Size), buffer); err != nil {
		return staged, p.Wrap(path, err)
	}
	return staged, staged.Prepare(ctx)
}
