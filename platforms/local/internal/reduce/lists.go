package reduce

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/wayang/wayang/internal/compute/pieces"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/local/internal/flow"
	"github.com/wayang/wayang/platforms/local/internal/order"
	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

// lister is a function that needs all of a group's rows at once.
type lister struct {
	ranked bool // whether it wants them by value; if not, it wants the call's order
	// value appends the result for one or more rows, given the columns of the arguments.
	value func(call *Call, args []*store.Column, rows []int32, dst *vector.Vector) error
	// streamed does the same for so many rows on disk.
	streamed func(call *Call, count int, dst *vector.Vector, each batches) error
}

var listers = map[operators.Func]lister{
	"percentile_cont": {true, nil, streamInterpolated}, // floats are selected
	"percentile_disc": {true, percentile, streamPercentile},
	"mode":            {true, mode, nil}, // only for windows
	"string_agg":      {false, joinedText, streamJoinedText},
	"array_agg":       {false, list, streamList},
}

// Lists reports whether f needs all of a group's rows at once.
func Lists(f operators.Func) bool {
	_, lists := listers[f]
	return lists
}

// ShowsOrder reports whether the result of f depends on the order of its rows.
func ShowsOrder(f operators.Func) bool { return Lists(f) && !listers[f].ranked }

// AppendList appends the result of a call that [Lists], over some rows of a table. It overwrites rows.
func AppendList(ctx context.Context, env flow.Env, call *Call, t *store.Table, rows []int32, dst *vector.Vector,
) error {
	rows = slices.DeleteFunc(rows, func(row int32) bool {
		if call.Filter >= 0 {
			if v, at := t.Column(call.Filter).At(row); v.IsNull(at) || v.Ints[at] == 0 {
				return true
			}
		}
		return slices.ContainsFunc(call.required(), func(column int) bool { return t.Column(column).IsNull(row) })
	})
	args := columnsOf(t, call.Args)
	if selects(call, t.Types[call.Args[0]]) {
		values := vector.New(t.Types[call.Args[0]])
		err := t.Gather(values, call.Args[0], rows)
		if err != nil {
			return err
		}
		appendSelected(ctx, call, ordinalsOf(values, make([]int64, len(rows))), dst)
		return ctx.Err()
	}
	if listers[call.Func].ranked {
		compare := func(a, b int32) int { return order.CompareRows(args[0], a, b) }
		slices.SortFunc(rows, pieces.Interruptible(ctx, compare))
	}
	return cmp.Or(ctx.Err(), appendListed(env, call, args, rows, dst))
}

func columnsOf(t *store.Table, positions []int) []*store.Column {
	columns := make([]*store.Column, len(positions))
	for i, position := range positions {
		columns[i] = t.Column(position)
	}
	return columns
}

func appendListed(env flow.Env, call *Call, args []*store.Column, rows []int32, dst *vector.Vector) error {
	if len(rows) == 0 {
		dst.AppendNull()
		return nil
	}
	lister := listers[call.Func]
	if !lister.ranked && sumOver(args, rows, (*store.Column).Size) > pieces.MaxBytes {
		err := makeRoom(env, call, dst, len(rows), sumOver(args, rows, (*store.Column).ExactSize))
		if err != nil {
			return err
		}
	}
	return lister.value(call, args, rows, dst)
}

func sumOver(args []*store.Column, rows []int32, size func(*store.Column, []int32) int64) int64 {
	var total int64
	for _, arg := range args {
		total += size(arg, rows)
	}
	return total
}

// makeRoom prepares dst for one text or list made of count rows, whose arguments take size bytes. It allocates at
// once, since a value that grew step by step would take over twice its size.
func makeRoom(env flow.Env, call *Call, dst *vector.Vector, count int, size int64) error {
	const offsetSize = 4
	text := size - offsetSize*int64(count*len(call.Args))
	values := dst
	if dst.Layout == vector.Lists {
		values = dst.Children[0]
	} else {
		size = text
	}
	if count > math.MaxInt32 || pieces.Varies(values.Layout) && int64(len(values.Data))+text > math.MaxInt32 {
		return store.ErrTooLong
	}
	err := env.Admit("the result of "+string(call.Func), size)
	if err != nil {
		return err
	}
	switch values.Layout {
	case vector.Strings:
		values.Data = slices.Grow(values.Data, int(text))
	case vector.Ints:
		values.Ints = slices.Grow(values.Ints, count)
	case vector.Floats:
		values.Floats = slices.Grow(values.Floats, count)
	}
	return nil
}

// continuousPosition returns the row at or before a fraction of count rows, and how far the fraction lies towards the
// next row.
func continuousPosition(fraction float64, count int) (position int, part float64) {
	whole, part := math.Modf(fraction * float64(count-1))
	return int(whole), part
}

func interpolate(low, high, part float64) float64 {
	if part == 0 { // high may be infinite
		return low
	}
	return low + float64(part*(high-low))
}

func discretePosition(fraction float64, count int) int {
	return max(int(math.Ceil(fraction*float64(count)))-1, 0)
}

func percentile(call *Call, args []*store.Column, rows []int32, dst *vector.Vector) error {
	fraction, ok := call.Fraction.(float64)
	if !ok {
		dst.AppendNull()
		return nil
	}
	at := discretePosition(fraction, len(rows))
	return args[0].AppendTo(dst, rows[at:at+1])
}

func mode(_ *Call, args []*store.Column, rows []int32, dst *vector.Vector) error {
	best, most := 0, 0
	for from, to := 0, 1; from < len(rows); to++ {
		if to < len(rows) && order.CompareRows(args[0], rows[from], rows[to]) == 0 {
			continue
		}
		if to-from > most {
			best, most = from, to-from
		}
		from = to
	}
	return args[0].AppendTo(dst, rows[best:best+1])
}

func joinedText(_ *Call, args []*store.Column, rows []int32, dst *vector.Vector) error {
	for i, row := range rows {
		if v, at := args[1].At(row); i > 0 && !v.IsNull(at) {
			dst.Data = append(dst.Data, v.Bytes(at)...)
		}
		v, at := args[0].At(row)
		if dst.Data = append(dst.Data, v.Bytes(at)...); store.Overfull(dst) {
			return store.ErrTooLong
		}
	}
	dst.EndValue()
	return nil
}

func list(_ *Call, args []*store.Column, rows []int32, dst *vector.Vector) error {
	if err := args[0].AppendTo(dst.Children[0], rows); err != nil {
		return err
	}
	dst.EndValue()
	return nil
}
