package keys

import (
	"context"
	"math"

	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

const (
	freeCells = 256 // a grid this small is always worth clearing
	// cellsPerRow is how many cells each row that passes pays for, so that clearing never costs more than hashing.
	cellsPerRow = 16
	longestRest = 64 // batches
)

// Grid numbers keys without hashing them, in an array that has a cell for each combination of their columns' values.
// It takes dictionary codes, and integers that are close together or few. When a value falls outside the array, the
// grid starts afresh with another, so a key may get several ids.
type Grid struct {
	axes      []axis
	cells     []int32 // ids, plus one
	mostCells int
	credit    int
	// After a batch that cannot fit, the grid declines so many more without a look.
	rest, nextRest int
	account        store.Account

	scratch    Scratch
	ids, fresh []int32
}

// axis is one column of the key. Its first position is for NULL, and the others are for the numbers from low to high.
type axis struct {
	low, high int64
	numbers   []int64 // of the latest batch's rows: the integers themselves, or their ids
	valid     vector.Bitmap

	coded  bool   // whether the numbers are ids
	values *Table // gives ids to texts, and to integers that are far apart
	ids    []int64
	// The id of each entry of the latest dictionary, plus one; 0 until a row has it.
	dict    *vector.Vector
	entries []int32
}

// NewGrid returns a grid of at most about so many bytes.
func NewGrid(ctx context.Context, keys []Key, bytes int64, account store.Account) *Grid {
	g := &Grid{axes: make([]axis, len(keys)), mostCells: int(bytes / 4), account: account}
	for c, key := range keys {
		g.axes[c] = axis{values: NewTable(ctx, keys[c:c+1], account.Another())}
		g.axes[c].coded = vector.LayoutOf(key.Type) != vector.Ints
	}
	g.Forget()
	return g
}

// Release gives the grid's memory back to the budget.
func (g *Grid) Release() {
	g.account.Release()
	for _, a := range g.axes {
		a.values.Release()
	}
}

// Forget drops all the ids.
func (g *Grid) Forget() {
	g.cells = g.cells[:0]
	for c := range g.axes {
		g.axes[c].low, g.axes[c].high = math.MaxInt64, math.MinInt64
	}
}

// Numbering is a grid's ids for the keys of a batch.
type Numbering struct {
	IDs       []int32 // nil if the grid declines the batch
	Fresh     []int32 // the rows that brought a new id
	Restarted bool    // whether the grid has forgotten the earlier ones
}

// Number gives ids to n keys, and to the new ones those from next on.
func (g *Grid) Number(columns []*vector.Vector, n, next int) (Numbering, error) {
	g.credit = min(g.credit+cellsPerRow*n, 4*g.mostCells)
	if g.rest > 0 {
		g.rest--
		return Numbering{}, nil
	}
	for _, v := range columns {
		if v.Layout != vector.Dictionary && v.Layout != vector.Ints {
			return Numbering{}, nil
		}
	}
	for c := range g.axes {
		ok, err := g.load(&g.axes[c], columns[c], n)
		if !ok || err != nil {
			return Numbering{}, err
		}
	}
	restarted := !g.locate(n)
	if restarted && !(g.rebuild() && g.locate(n)) {
		return Numbering{}, g.charge()
	}
	g.nextRest = 0
	g.fresh = store.Sized(g.fresh, n)
	ids, cells, fresh, count := g.ids, g.cells, g.fresh, 0
	for i, at := range ids {
		id := cells[at]
		if id == 0 {
			fresh[count] = int32(i)
			count++
			id = int32(next + count)
			cells[at] = id
		}
		ids[i] = id - 1
	}
	return Numbering{ids, fresh[:count], restarted}, g.charge()
}

func (g *Grid) charge() error {
	size := cap(g.cells)
	for c := range g.axes {
		size += cap(g.axes[c].entries)
	}
	return g.account.Set(4 * int64(size))
}

// pay reports whether the rows so far have paid for clearing so many cells.
func (g *Grid) pay(cells int) bool {
	if cells > g.credit+freeCells {
		return false
	}
	g.credit = max(g.credit-cells, 0)
	return true
}

// load gives an axis the numbers of n values, if it can.
func (g *Grid) load(a *axis, v *vector.Vector, n int) (bool, error) {
	a.valid = v.Valid
	if !a.coded {
		a.numbers = v.Ints[:n]
		return true, nil
	}
	if a.values.Bytes() > 4*int64(g.mostCells) {
		a.values.Release()
		a.values, a.dict = NewTable(a.values.ctx, a.values.keys, g.account.Another()), nil
		g.Forget()
	}
	a.ids = store.Sized(a.ids, n)
	a.numbers = a.ids
	if v.Layout == vector.Ints {
		ids, _, err := a.values.Insert(&g.scratch, []*vector.Vector{v}, n)
		for i := 0; err == nil && i < n; i++ {
			a.ids[i] = int64(ids[i])
		}
		return true, err
	}
	if v.Dict != a.dict {
		if !g.pay(v.Dict.Len) {
			return false, nil
		}
		a.dict, a.entries = v.Dict, store.Extended(a.entries[:0], v.Dict.Len)
	}
	if a.translate(v.Codes[:n]) {
		return true, nil
	}
	err := g.learnEntries(a, v.Codes[:n])
	a.translate(v.Codes[:n])
	return true, err
}

// translate looks up the ids of some dictionary entries, and reports whether all have one.
func (a *axis) translate(codes []int32) bool {
	ids, entries := a.ids[:len(codes)], a.entries
	var all int64
	for i, code := range codes {
		ids[i] = int64(entries[code]) - 1
		all |= ids[i]
	}
	return all >= 0
}

// learnEntries gives ids to those of some dictionary entries that have none.
func (g *Grid) learnEntries(a *axis, codes []int32) error {
	unknown := g.fresh[:0]
	for _, code := range codes {
		if a.entries[code] == 0 {
			unknown, a.entries[code] = append(unknown, code), -1
		}
	}
	g.fresh = unknown
	v := &vector.Vector{Type: a.values.keys[0].Type, Layout: vector.Dictionary, Len: len(unknown)}
	v.Dict, v.Codes = a.dict, unknown
	ids, _, err := a.values.Insert(&g.scratch, []*vector.Vector{v}, v.Len)
	if err != nil {
		return err
	}
	for i, code := range unknown {
		a.entries[code] = ids[i] + 1
	}
	return nil
}

// locate puts each row's cell in ids, if all have one.
func (g *Grid) locate(n int) bool {
	if len(g.cells) == 0 {
		return false
	}
	g.ids = store.Sized(g.ids, n)
	clear(g.ids)
	for c := range g.axes {
		if !g.axes[c].locate(g.ids) {
			return false
		}
	}
	return true
}

func (a *axis) locate(at []int32) bool {
	low, span, valid := a.low, uint64(a.high-a.low), a.valid
	size, numbers := int32(span)+2, a.numbers[:len(at)]
	if len(valid) == 0 {
		for i, number := range numbers {
			if uint64(number-low) > span {
				return false
			}
			at[i] = at[i]*size + int32(number-low) + 1
		}
		return true
	}
	for i, number := range numbers {
		present := -(valid[i>>6] >> (i & 63) & 1) // all ones, or zero
		offset := uint64(number-low) & present
		if offset > span {
			return false
		}
		at[i] = at[i]*size + int32((offset+1)&present)
	}
	return true
}

// extent is the numbers from low to high.
type extent struct{ low, high int64 }

// rebuild makes an empty grid that covers the batch, if it can pay for one. It prefers one that covers the earlier
// batches too, and has room to spare where those have been exceeded.
func (g *Grid) rebuild() bool {
	roomy, whole, own := make([]extent, len(g.axes)), make([]extent, len(g.axes)), make([]extent, len(g.axes))
	for c := range g.axes {
		a := &g.axes[c]
		own[c] = a.extent()
		whole[c] = extent{min(own[c].low, a.low), max(own[c].high, a.high)}
		roomy[c] = a.withRoom(whole[c])
	}
	for _, extents := range [][]extent{roomy, whole, own} {
		cells := g.cellsFor(extents)
		if cells > g.mostCells {
			continue
		}
		if !g.pay(cells) {
			return false
		}
		for c, e := range extents {
			g.axes[c].low, g.axes[c].high = e.low, e.high
		}
		g.cells = store.Extended(g.cells[:0], cells)
		return true
	}
	g.giveWay(own)
	return false
}

// giveWay is for a batch that cannot fit. Its widest integers may yet be few; otherwise the grid rests.
func (g *Grid) giveWay(own []extent) {
	widest, most := -1, uint64(vector.BatchRows)
	for c, e := range own {
		if span := uint64(e.high - e.low); !g.axes[c].coded && span > most {
			widest, most = c, span
		}
	}
	if widest >= 0 && len(g.axes) > 1 {
		g.axes[widest].coded = true
		g.Forget()
		return
	}
	g.nextRest = min(2*g.nextRest+1, longestRest)
	g.rest = g.nextRest
}

// cellsFor returns the size of a grid, or a number above the most.
func (g *Grid) cellsFor(extents []extent) int {
	cells, limit := uint64(1), uint64(g.mostCells)+1
	for _, e := range extents {
		cells = min(cells*(min(uint64(e.high-e.low), limit)+2), limit)
	}
	return int(cells)
}

// extent returns the range of the latest numbers.
func (a *axis) extent() extent {
	if a.coded {
		return extent{0, int64(max(a.values.Len()-1, 0))}
	}
	e := extent{math.MaxInt64, math.MinInt64}
	for i, number := range a.numbers {
		if len(a.valid) == 0 || a.valid.Has(i) {
			e = extent{min(e.low, number), max(e.high, number)}
		}
	}
	switch {
	case e.low <= e.high:
		return e
	case a.low <= a.high: // all are NULL
		return extent{a.low, a.low}
	default:
		return extent{}
	}
}

// withRoom widens a range by half at each end that the axis does not reach.
func (a *axis) withRoom(e extent) extent {
	room := int64(min(uint64(e.high-e.low)/2+1, math.MaxInt32))
	if a.low > a.high {
		return e
	}
	if e.low < a.low && e.low > math.MinInt64+room {
		e.low -= room
	}
	if e.high > a.high && e.high < math.MaxInt64-room {
		e.high += room
	}
	return e
}
