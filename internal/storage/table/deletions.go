package table

import (
	"context"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// deletions holds the keys of the rows that an upsert marks for deletion. A nil one holds none.
type deletions struct {
	key  []int // positions among the writer's fields
	keys *buckets

	marked, unmarked []int32 // scratch
	markedKeys, kept *vector.Batch
}

func (w *writer) newDeletions() *deletions {
	fields := pick(w.fields, w.upsertKey)
	return &deletions{
		key: w.upsertKey, keys: newBuckets(fields, w.Memory, w.heldBytes(), w.disk),
		markedKeys: newBatch(fields), kept: newBatch(w.fields),
	}
}

// take keeps the keys of the marked rows, and returns the other rows without the marker, which is the last column.
func (d *deletions) take(ctx context.Context, batch *vector.Batch) (*vector.Batch, error) {
	if d == nil {
		return batch, nil
	}
	last := len(batch.Columns) - 1
	marker, rows := batch.Columns[last], &vector.Batch{Len: batch.Len, Columns: batch.Columns[:last]}
	d.marked, d.unmarked = d.marked[:0], d.unmarked[:0]
	for row := range batch.Len {
		if marker.Value(row) == true {
			d.marked = append(d.marked, int32(row))
		} else {
			d.unmarked = append(d.unmarked, int32(row))
		}
	}
	if len(d.marked) == 0 {
		return rows, nil
	}
	Gather(d.kept, rows, d.unmarked)
	Gather(d.markedKeys, &vector.Batch{Len: rows.Len, Columns: pick(rows.Columns, d.key)}, d.marked)
	err := d.keys.add(d.markedKeys.Columns, make([]int32, len(d.marked)))
	if err != nil || !d.keys.full() {
		return d.kept, err
	}
	d.keys.sort()
	return d.kept, d.keys.spill(ctx)
}

func (d *deletions) count() int64 {
	if d == nil {
		return 0
	}
	return d.keys.count
}

// read hands the keys to use, in the types of the given fields.
func (d *deletions) read(
	ctx context.Context, fields []operators.Field, use func(key []*vector.Vector, rows int) error,
) (err error) {
	if d.count() == 0 {
		return nil
	}
	casts := make([]*Cast, len(fields))
	for i, field := range fields {
		casts[i], err = NewCast(field.Name, d.keys.fields[i].Type, field.Type)
		if err != nil {
			return err
		}
	}
	key := make([]*vector.Vector, len(fields))
	d.keys.sort()
	return d.keys.read(ctx, 0, func(batch *vector.Batch) error {
		for i, cast := range casts {
			key[i], err = cast.Apply(batch.Columns[i])
			if err != nil {
				return err
			}
		}
		return use(key, batch.Len)
	})
}

func (d *deletions) close() {
	if d != nil {
		d.keys.close()
	}
}
