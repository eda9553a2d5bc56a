package flow

import (
	"context"
	"fmt"
	"slices"

	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

// WithIDs says that the scan's last column is the id of each row. Its source must be a [platforms.Fetcher].
func (s *Scan) WithIDs() { s.request.WithIDs = true }

// Fetch returns the rows of the scan whose ids another flow gives, in that flow's order. The ids are few, and differ.
func (s *Scan) Fetch(idFlow Flow) Flow {
	types := store.Types(s.columns)
	return func(ctx context.Context, push Push) error {
		ids, err := collectIDs(ctx, idFlow)
		if err != nil || len(ids) == 0 {
			return err
		}
		only := *s
		only.request.IDs = slices.Sorted(slices.Values(ids))
		table := store.NewTable(types, s.env.Account("a sort"))
		defer table.Release()
		err = InOrder(only.Run)(ctx, func(_ *Worker, b *vector.Batch, rows []int32) error {
			return table.Append(b.Columns, store.Selected(b, rows))
		})
		if err != nil {
			return err
		}
		if table.Len() != len(ids) {
			return fmt.Errorf("a source gave %d rows for %d ids", table.Len(), len(ids))
		}
		order := make([]int32, len(ids))
		for i, id := range ids {
			position, _ := slices.BinarySearch(only.request.IDs, id)
			order[i] = int32(position)
		}
		return s.env.Gather(ctx, table, types, order, push)
	}
}

func collectIDs(ctx context.Context, idFlow Flow) (ids []int64, err error) {
	err = InOrder(idFlow)(ctx, func(_ *Worker, b *vector.Batch, rows []int32) error {
		for _, row := range store.Selected(b, rows) {
			ids = append(ids, b.Columns[0].Ints[row])
		}
		return nil
	})
	return ids, err
}
