package folder

import (
	"context"

	"github.com/wayang/wayang/internal/storage/table"
	"github.com/wayang/wayang/platforms/vector"
)

// upsertFileRows is about the most rows in a file that an upsert writes. The next upsert rewrites whole files, so larger
// ones would make its time follow the size of the folder.
const upsertFileRows = 500_000

// rollingWriter goes on in another file when one is full.
type rollingWriter struct {
	table.RowWriter
	rows int
	next func(context.Context) (table.RowWriter, error)
}

func (w *rollingWriter) Write(ctx context.Context, batch *vector.Batch) error {
	if w.rows >= upsertFileRows {
		if err := w.Prepare(ctx); err != nil {
			return err
		}
		file, err := w.next(ctx)
		if err != nil {
			return err
		}
		w.RowWriter, w.rows = file, 0
	}
	w.rows += batch.Len
	return w.RowWriter.Write(ctx, batch)
}
