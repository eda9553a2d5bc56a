package window

import (
	"cmp"
	"slices"

	"github.com/wayang/wayang/internal/compute/pieces"
	"github.com/wayang/wayang/platforms/local/internal/reduce"
	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

// states is numbered states of one aggregate. It batches the work that is asked of them: a flush adds the rows, and
// then makes the merges in the order asked for.
type states struct {
	*stretch
	set   *reduce.Set
	count int32
	err   error // the first; nothing is done after it

	columns           []int // that the call reads
	rows              *vector.Batch
	cutter            pieces.Cutter
	positions, owners [vector.BatchRows]int32
	waiting           uint // how many of those are in use
	into, from        []int32
}

func (s *stretch) newStates(call *Call) (*states, error) {
	set, err := reduce.NewSet(reduce.Env{Env: s.Env, Context: s.ctx, Holder: holder}, []reduce.Call{call.Call}, s.Types)
	if err != nil {
		return nil, err
	}
	s.states = append(s.states, set)
	t := &states{stretch: s, set: set, columns: slices.Clone(call.Args), rows: store.NewBatch(s.Types)}
	if call.Filter >= 0 {
		t.columns = append(t.columns, call.Filter)
	}
	return t, nil
}

// reset drops all the states.
func (t *states) reset() { t.count, t.err = 0, cmp.Or(t.err, t.set.Resize(0)) }

// another returns a state that has seen no row.
func (t *states) another() int32 {
	t.count++
	return t.count - 1
}

// add gives a state the rows at a range of positions.
func (t *states) add(state int32, from, to int) {
	for position := from; position < to; position++ {
		t.positions[t.waiting%vector.BatchRows], t.owners[t.waiting%vector.BatchRows] = int32(position), state
		t.waiting++
		if t.waiting == vector.BatchRows && !t.addRows() {
			return
		}
	}
}

func (t *states) merge(into, from int32) {
	t.into = append(t.into, into)
	t.from = append(t.from, from)
}

// absorb merges some states of another set into one, at once.
func (t *states) absorb(state int32, other *states, from ...int32) {
	t.grow()
	if t.err == nil {
		t.err = t.set.Merge(slices.Repeat([]int32{state}, len(from)), other.set, from)
	}
}

func (t *states) grow() {
	if t.count > 0 {
		t.err = cmp.Or(t.err, t.set.Resize(int(t.count)))
	}
}

func (t *states) flush() error {
	if t.addRows() && len(t.into) > 0 {
		t.err = t.set.Merge(t.into, t.set, t.from)
	}
	t.into, t.from = t.into[:0], t.from[:0]
	return t.err
}

// addRows adds the rows that are waiting, and reports whether all is well.
func (t *states) addRows() bool {
	var owners []int32
	gather := func(from, to int) (size int64, err error) {
		t.rows.Len, owners = to-from, t.owners[from:to]
		for _, column := range t.columns {
			v := t.rows.Columns[column]
			err = t.gather(v, column, t.positions[from:to])
			if err != nil {
				return 0, err
			}
			size += v.RangeSize(0, v.Len)
		}
		return size, nil
	}
	t.grow()
	if t.err == nil {
		t.err = t.inPieces(&t.cutter, span{0, int(t.waiting)}, gather, func() error { return t.set.Add(owners, t.rows) })
	}
	t.waiting = 0
	return t.err == nil
}

// results fills a vector with the values of some states.
func (t *states) results(dst *vector.Vector, picked []int32) error {
	return t.set.Result([]*vector.Vector{dst}, picked)
}
