package flow

import (
	"context"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

// Number adds a BIGINT column that counts the input's rows from 1, in their order. It holds none of them.
func Number(input Flow) Flow {
	input = InOrder(input)
	return func(ctx context.Context, push Push) error {
		numbers, last := vector.New(operators.BigInt), int64(0)
		var out vector.Batch
		return input(ctx, func(w *Worker, b *vector.Batch, rows []int32) error {
			numbers.Reset()
			numbers.Ints = append(numbers.Ints, make([]int64, b.Len)...)
			numbers.Advance(b.Len)
			for _, row := range store.Selected(b, rows) {
				last++
				numbers.Ints[row] = last
			}
			out.Columns, out.Len = append(append(out.Columns[:0], b.Columns...), numbers), b.Len
			return push(w, &out, rows)
		})
	}
}
