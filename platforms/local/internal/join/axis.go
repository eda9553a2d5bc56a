package join

import (
	"context"
	"math"
	"sort"

	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/local/internal/flow"
	"github.com/wayang/wayang/platforms/local/internal/keys"
	"github.com/wayang/wayang/platforms/local/internal/order"
	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

const signBit = 1 << 63

// axis turns values into words that compare with the words of a build column as the values do. A number is its own
// word. Any other value's word is its rank in the column: odd if the column has the value, and even if it falls between.
type axis struct {
	column *store.Column
	sorted []int32 // the column's rows that are not NULL; nil for numbers
}

// newAxis also returns the word of each of the table's rows. That of a NULL means nothing.
func newAxis(ctx context.Context, env flow.Env, t *store.Table, column int, account *store.Account) (
	axis, []uint64, error,
) {
	a, words := axis{column: t.Column(column)}, make([]uint64, t.Len())
	if isOwnWord(t, column) {
		for i, segment := range t.Segments() {
			a.encode(words[t.Start(i):][:segment.Len], segment.Columns[column])
		}
		return a, words, nil
	}
	sorted, err := order.Sort(ctx, env, t, []order.Key{{Column: column}}, account)
	if err != nil {
		return axis{}, nil, err
	}
	a.sorted = sorted[:sort.Search(len(sorted), func(i int) bool { return a.column.IsNull(sorted[i]) })]
	first := 0
	for rank, row := range a.sorted {
		if rank%vector.BatchRows == 0 && ctx.Err() != nil {
			return axis{}, nil, ctx.Err()
		}
		if a.compare(first, row) != 0 {
			first = rank
		}
		words[row] = 2*uint64(first) + 1
	}
	return a, words, nil
}

func (a axis) compare(rank int, row int32) int {
	v, at := a.column.At(row)
	return a.compareWith(rank, v, at)
}

func (a axis) compareWith(rank int, v *vector.Vector, i int) int {
	own, at := a.column.At(a.sorted[rank])
	return eval.CompareAt(own, at, v, i)
}

// isOwnWord reports whether a column holds numbers of one word. Decimals must leave the least and the greatest word
// for the wide values of the other side.
func isOwnWord(t *store.Table, column int) bool {
	layout := vector.LayoutOf(t.Types[column])
	if layout != vector.Ints || t.Column(column).Wide {
		return layout == vector.Floats
	}
	if t.Types[column].Kind != operators.KindDecimal {
		return true
	}
	for _, segment := range t.Segments() {
		for _, value := range segment.Columns[column].Ints {
			if value == math.MinInt64 || value == math.MaxInt64 {
				return false
			}
		}
	}
	return true
}

// encode writes the word of each value.
func (a axis) encode(words []uint64, v *vector.Vector) {
	switch {
	case a.sorted != nil:
		for i := range words {
			words[i] = a.rankOf(v, i)
		}
	case v.Layout == vector.Floats:
		for i := range words {
			words[i] = keys.FloatWord(v.Floats[i])
		}
	case v.Layout == vector.Wides:
		for i := range words {
			words[i] = clamped(v.Wides[i])
		}
	default:
		for i := range words {
			words[i] = uint64(v.Ints[i]) ^ signBit
		}
	}
}

func (a axis) rankOf(v *vector.Vector, i int) uint64 {
	rank, found := sort.Find(len(a.sorted), func(rank int) int { return -a.compareWith(rank, v, i) })
	if found {
		return 2*uint64(rank) + 1
	}
	return 2 * uint64(rank)
}

func clamped(value operators.Int128) uint64 {
	narrow, fits := value.Narrow()
	switch {
	case fits:
		return uint64(narrow) ^ signBit
	case value.Sign() < 0:
		return 0
	default:
		return math.MaxUint64
	}
}
