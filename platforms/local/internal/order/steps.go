package order

import (
	"context"
	"math"
	"math/bits"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/local/internal/flow"
	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

// step says what a digit is made of: some fields, bytes of a long text, or the rank of a list or a struct.
type step struct {
	fields []field // the highest first
	text   *textKey
	nested bool
	free   int        // the low bits that are left
	keyAt  [64]uint16 // the key that each bit belongs to
}

// field is some bits of the distance from a key's least word to a row's. It is zero for NULL.
type field struct {
	word
	ranks       []int32 // of each row, in place of a word
	least       uint64
	from, width int // the bits that it takes
	at          int // where they go in the digit
}

// stepsFor plans the digits of a table's keys. It charges account for the texts that it makes.
func stepsFor(ctx context.Context, env flow.Env, t *store.Table, keys []Key, account *store.Account) ([]step, error) {
	var steps []step
	for k, key := range keys {
		words := wordsOf(t, key)
		if words == nil {
			var err error
			steps, err = appendLong(ctx, env, t, steps, k, key, account)
			if err != nil {
				return nil, err
			}
		}
		for _, w := range words {
			e, err := extentOf(ctx, env, t, w)
			if err != nil {
				return nil, err
			}
			steps = appendField(steps, k, field{word: w, least: e.least}, e)
		}
	}
	return steps, nil
}

// keyOf returns the first key in which two digits differ, given the bits that do.
func (s *step) keyOf(difference uint64) uint16 { return s.keyAt[(bits.Len64(difference|1)-1)&63] }

// appendLong adds a key that has no words. A text is worth ranking only if the keys before it leave many ties.
func appendLong(ctx context.Context, env flow.Env, t *store.Table, steps []step, k int, key Key, account *store.Account,
) ([]step, error) {
	leavesTies := len(steps) == 0 || len(steps) == 1 && 64-steps[0].free < bits.Len(uint(t.Len()/repeatsEach))
	if leavesTies && vector.LayoutOf(t.Types[key.Column]) == vector.Strings {
		ranks, greatest, err := ranksOf(ctx, env, t, key, account)
		if ranks != nil || err != nil {
			return appendField(steps, k, field{ranks: ranks}, extent{greatest: uint64(greatest), ones: 1, zeros: 1}), err
		}
	}
	own, err := ownStep(ctx, env, t, key, account)
	own.claim(k, 0, 64)
	return append(steps, own), err
}

func (s *step) claim(key, at, width int) {
	for bit := range width {
		s.keyAt[at+bit] = uint16(key)
	}
}

// appendField adds the bits of a word that vary, to the last step as far as they fit.
func appendField(steps []step, key int, f field, e extent) []step {
	lowest, end := bits.TrailingZeros64(e.ones&e.zeros), bits.Len64(e.greatest-e.least)
	for end > lowest {
		if len(steps) == 0 || steps[len(steps)-1].free == 0 {
			steps = append(steps, step{free: 64})
		}
		s := &steps[len(steps)-1]
		f.width = min(end-lowest, s.free)
		end, s.free = end-f.width, s.free-f.width
		f.from, f.at = end, s.free
		s.fields = append(s.fields, f)
		s.claim(key, f.at, f.width)
	}
	return steps
}

// extent describes the words of a column.
type extent struct {
	least, greatest uint64
	ones, zeros     uint64 // the bits that are 1 in some word, and those that are 0 in some word
}

func (e *extent) add(words []uint64, valid vector.Bitmap) {
	least, greatest, ones, zeros := e.least, e.greatest, e.ones, e.zeros
	for i, word := range words {
		if len(valid) == 0 || valid.Has(i) {
			least, greatest, ones, zeros = min(least, word), max(greatest, word), ones|word, zeros|^word
		}
	}
	*e = extent{least, greatest, ones, zeros}
}

func extentOf(ctx context.Context, env flow.Env, t *store.Table, w word) (extent, error) {
	const taskSegments = stepRows / store.SegmentRows
	segments, all := t.Segments(), extent{least: math.MaxUint64}
	extents := make([]extent, (len(segments)+taskSegments-1)/taskSegments)
	err := env.Each(ctx, len(extents), func(_ *flow.Worker, task int) error {
		e := all
		var words []uint64
		for _, b := range segments[task*taskSegments : min((task+1)*taskSegments, len(segments))] {
			words = store.Sized(words, b.Len)
			e.add(words, w.read(words, b.Columns[w.Column]))
		}
		extents[task] = e
		return nil
	})
	for _, e := range extents {
		all = extent{min(all.least, e.least), max(all.greatest, e.greatest), all.ones | e.ones, all.zeros | e.zeros}
	}
	return all, err
}

// ownStep is for a key that shares its digits with no other.
func ownStep(ctx context.Context, env flow.Env, t *store.Table, key Key, account *store.Account) (step, error) {
	keyType := t.Types[key.Column]
	switch {
	case vector.LayoutOf(keyType) != vector.Strings:
		return step{nested: true}, nil
	case !keyType.SortsByKey():
		return step{text: &textKey{key, t.Column(key.Column)}}, nil
	}
	sortKeys := store.NewTable([]operators.Type{operators.Bytes}, store.Account{})
	compute := func(ctx context.Context, push flow.Push) error {
		return env.Batches(ctx, t.Segments(), func(w *flow.Worker, b *vector.Batch, _ []int32) error {
			v := sortKeysOf(keyType, b.Columns[key.Column])
			return push(w, &vector.Batch{Len: b.Len, Columns: []*vector.Vector{v}}, nil)
		})
	}
	err := flow.InOrder(compute)(ctx, func(_ *flow.Worker, b *vector.Batch, _ []int32) error {
		return sortKeys.Append(b.Columns, store.All(b.Len))
	})
	if err != nil {
		return step{}, err
	}
	return step{text: &textKey{key, sortKeys.Column(0)}}, account.Add(sortKeys.Bytes())
}

func sortKeysOf(t operators.Type, v *vector.Vector) *vector.Vector {
	sortKeys := vector.New(operators.Bytes)
	for i := range v.Len {
		if v.IsNull(i) {
			sortKeys.AppendNull()
			continue
		}
		sortKeys.Data = t.SortKey(sortKeys.Data, v.Text(i))
		sortKeys.EndValue()
	}
	return sortKeys
}
