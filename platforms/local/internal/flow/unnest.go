package flow

import (
	"cmp"
	"slices"

	"github.com/wayang/wayang/internal/compute/pieces"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

// Unnest repeats each row for each element of its last column, a list, which it replaces with the element and its
// position. With outer, a row without elements is kept once, with NULLs.
func Unnest(env Env, input Flow, output []operators.Type, outer bool) Flow {
	create := func() (*unnester, error) { return &unnester{out: store.NewBatch(output), outer: outer}, nil }
	return Step(env, input, create, (*unnester).apply)
}

type unnester struct {
	outer    bool
	out      *vector.Batch
	parents  []int32
	elements []int32 // -1 for a row that has none
}

func (u *unnester) apply(w *Worker, b *vector.Batch, rows []int32, push Push) error {
	lists := b.Columns[len(b.Columns)-1]
	u.parents, u.elements = u.parents[:0], u.elements[:0]
	for _, row := range store.Selected(b, rows) {
		var from, to int32
		if !lists.IsNull(int(row)) {
			from, to = lists.Offsets[row], lists.Offsets[row+1]
		}
		if from == to && u.outer {
			from, to = -1, 0
		}
		for element := from; element < to; element++ {
			u.parents, u.elements = append(u.parents, row), append(u.elements, element)
			if len(u.parents) < vector.BatchRows {
				continue
			}
			if err := u.flush(w, b, push); err != nil {
				return err
			}
		}
	}
	return u.flush(w, b, push)
}

func (u *unnester) flush(w *Worker, b *vector.Batch, push Push) error {
	parents, elements := u.parents, u.elements
	u.parents, u.elements = parents[:0], elements[:0]
	for len(parents) > 0 {
		n := u.fit(b, parents, elements)
		err := cmp.Or(w.ctx.Err(), u.fill(b, parents[:n], elements[:n]))
		if err != nil {
			return err
		}
		err = push(w, u.out, nil)
		if err != nil {
			return err
		}
		parents, elements = parents[n:], elements[n:]
	}
	return nil
}

// fit returns how many of the waiting rows make one batch.
func (u *unnester) fit(b *vector.Batch, parents, elements []int32) int {
	kept := len(b.Columns) - 1
	n := store.Fit(b.Columns[:kept], parents)
	values := b.Columns[kept].Children[0]
	if !pieces.Varies(values.Layout) {
		return n
	}
	return pieces.Fit(n, func(n int) int64 {
		first := slices.IndexFunc(elements[:n], func(element int32) bool { return element >= 0 })
		if first < 0 {
			return 0
		}
		return values.RangeSize(int(elements[first]), int(slices.Max(elements[:n]))+1) // the elements ascend
	})
}

func (u *unnester) fill(b *vector.Batch, parents, elements []int32) error {
	kept := len(b.Columns) - 1
	for i, v := range b.Columns[:kept] {
		err := store.Take(u.out.Columns[i], v, parents)
		if err != nil {
			return err
		}
	}
	lists, values, positions := b.Columns[kept], u.out.Columns[kept], u.out.Columns[kept+1]
	u.out.Len = len(parents)
	positions.Reset()
	positions.Ints = store.Sized(positions.Ints, len(elements))
	for i, element := range elements {
		positions.Ints[i] = int64(element-lists.Offsets[parents[i]]) + 1
	}
	positions.Advance(len(elements))
	if !u.outer {
		return store.Take(values, lists.Children[0], elements)
	}
	values.Reset()
	for from := 0; from < len(elements); {
		if elements[from] < 0 {
			values.AppendNull()
			positions.SetNull(from)
			from++
			continue
		}
		to := from
		for to < len(elements) && elements[to] >= 0 {
			to++
		}
		err := store.Append(values, lists.Children[0], elements[from:to])
		if err != nil {
			return err
		}
		from = to
	}
	return nil
}
