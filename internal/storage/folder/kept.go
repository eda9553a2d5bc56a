package folder

import (
	"context"
	"sync"

	"github.com/wayang/wayang/internal/base/memo"
	"github.com/wayang/wayang/internal/compute/digest"
	"github.com/wayang/wayang/internal/storage/filetype"
	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// stampOf returns a text that stands for some files as they are read with some options, or "" if there is none or
// nothing is kept.
func stampOf(ctx context.Context, t *filetype.Type, files []formats.File, options operators.ReadOptions) string {
	stamps := make([]string, len(files))
	for i, file := range files {
		stamps[i] = file.Stamp(ctx)
		if stamps[i] == "" {
			return ""
		}
	}
	return digest.Of(t.Name, options, stamps)
}

// sampled is what opening some files of text has found.
type sampled struct {
	dataset  formats.Dataset
	warnings []string
}

// openDataset opens files, with what an earlier job has guessed from them if they have a stamp.
func openDataset(
	ctx context.Context, t *filetype.Type, files []formats.File, options operators.ReadOptions, stamp string,
) (formats.Dataset, error) {
	if t.Reopen == nil || stamp == "" {
		return t.Open(ctx, files, options)
	}
	kept, err := memo.Keep(ctx, "sample", stamp, func() (found sampled, bytes int64, err error) {
		var mu sync.Mutex
		listening := platforms.WithWarnings(ctx, func(message string) {
			mu.Lock()
			defer mu.Unlock()
			found.warnings = append(found.warnings, message)
		})
		found.dataset, err = t.Open(listening, files, options)
		if err != nil {
			return found, 0, err
		}
		const bytesOfAFile, bytesOfAColumn, bytesOfAColumnInAFile = 1024, 256, 48
		columns := len(found.dataset.Fields())
		return found, int64(columns*bytesOfAColumn + len(files)*(bytesOfAFile+columns*bytesOfAColumnInAFile)), nil
	})
	for _, message := range kept.warnings {
		platforms.Warn(ctx, message)
	}
	if err != nil {
		return nil, err
	}
	return t.Reopen(kept.dataset, files), nil
}
