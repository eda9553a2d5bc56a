package local_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	op "github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/local/internal/flow"
	"github.com/wayang/wayang/platforms/local/internal/order"
	"github.com/wayang/wayang/platforms/local/internal/store"
)

var (
	code = domain{"code", op.Text, oneOf("", "a", "a\x00", "\x00", "ab", "é", "B")}
	path = domain{"path", op.Text, func(r *rand.Rand) op.Value {
		return fmt.Sprint("https://example.com/", r.IntN(2), strings.Repeat("/folder", r.IntN(4)), r.IntN(300))
	}}
	anyInteger = domain{"any", op.BigInt, func(r *rand.Rand) op.Value { return int64(r.Uint64()) >> r.IntN(64) << 3 }}
)

// The tables are long enough for workers to share the passes over them.
func TestSortTellsTies(t *testing.T) {
	choices := append([]domain{code, path, path, anyInteger, skewed}, domains...)
	for seed := range 32 {
		g := seeded(seed)
		scan := g.table(pick(g, 300, 300, 40000, 70000), pick(g, choices...), pick(g, choices...), pick(g, choices...))
		table := store.NewTable(store.Types(scan.Cols), store.Account{})
		for _, b := range slices.Concat(sourceOf(scan).morsels...) {
			must(0, table.Append(b.Columns, store.All(b.Len)))
		}
		var keys []order.Key
		for column := range 1 + g.IntN(3) {
			keys = append(keys, order.Key{Column: 1 + column, Descending: g.chance(), NullsFirst: g.chance()})
		}
		got := must(order.SortWithTies(t.Context(), flow.Env{Workers: 2}, table, keys, &store.Account{}))
		if !slices.Equal(slices.Sorted(slices.Values(got.Rows)), store.All(table.Len())) {
			t.Fatalf("seed %d: rows are lost", seed)
		}
		for i := 1; i < len(got.Rows); i++ {
			a, b, tied := got.Rows[i-1], got.Rows[i], int(got.Ties[i])
			inOrder := tied == len(keys) && a < b || order.CompareIn(keys[tied:min(tied+1, len(keys))], table, a, b) < 0
			if !inOrder || order.CompareIn(keys[:tied], table, a, b) != 0 {
				rows := sourceOf(scan).rows
				t.Fatalf("seed %d, by %v: %v comes before %v, with %d ties", seed, keys, rows[a], rows[b], tied)
			}
		}
	}
}
