package flow

import (
	"cmp"

	"github.com/wayang/wayang/internal/compute/pieces"
	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

// inputCutter bounds the batches that enter the platform, since a source may give batches of any size.
type inputCutter struct {
	dictionaries []dictionary // the latest of each column
	piece        *vector.Batch
}

type dictionary struct {
	entries *vector.Vector
	widest  int64
}

// push passes some rows of a batch on as they are, or as smaller copies if the batch is too large.
func (c *inputCutter) push(w *Worker, b *vector.Batch, rows []int32, push Push) error {
	if b.Len == 1 || c.bound(b) <= pieces.MaxBytes {
		return push(w, b, rows)
	}
	if c.piece == nil {
		c.piece = store.NewBatchLike(b)
	}
	for rows = store.Selected(b, rows); len(rows) > 0; {
		n := store.Fit(b.Columns, rows)
		err := cmp.Or(w.ctx.Err(), store.TakeBatch(c.piece, b, rows[:n]))
		if err != nil {
			return err
		}
		err = push(w, c.piece, nil)
		if err != nil {
			return err
		}
		rows = rows[n:]
	}
	return nil
}

// bound returns at least the bytes that a copy of a batch would take. It reads a dictionary's codes only if the
// dictionary has long entries.
func (c *inputCutter) bound(b *vector.Batch) int64 {
	c.dictionaries = store.Extended(c.dictionaries, len(b.Columns))
	var size int64
	for i, v := range b.Columns {
		switch v.Layout {
		case vector.Objects: // a copy shares what the values refer to
		case vector.Dictionary:
			size += c.dictionaries[i].bound(v)
		default:
			size += v.RangeSize(0, b.Len)
		}
	}
	return size
}

func (d *dictionary) bound(v *vector.Vector) int64 {
	const short = 128
	if d.entries != v.Dict {
		*d = dictionary{v.Dict, pieces.Widest(v.Dict, 0, v.Dict.Len)}
	}
	if d.widest <= short {
		return d.widest * int64(v.Len)
	}
	return v.RangeSize(0, v.Len)
}
