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
	longestRest = 64      // batches
	mostValues  = 1 << 14 // that an axis gives ids to
)

// Grid numbers keys without hashing them, in an array that has a cell for each combination of their columns' values.
// It takes dictionary codes, integers that are close together, and a few other numbers. When a value falls outside the
// array, the grid starts afresh with another, so a key may get several ids.
type Grid struct {
	axes      []axis
	cells     []int32 // ids, plus one
	mostCells int
	credit    int
	// After a batch that cannot fit, the grid declines so many more without a look.
	rest, nextRest int
	account        store.Account

	scratch        Scratch
	at, ids, fresh []int32
}

// axis is one column of the key. Its first position is for NULL, and the others are for the numbers from low to high.
type axis struct {
	low, high int64
	numbers   []int64 // of the latest batch's rows: the integers themselves, or their ids
	valid     vector.Bitmap

	// If the axis is coded, values gives ids to its texts or floats, or to its integers since they are far apart. Once
	// those prove many, it is nil, and the numbers are the integers again, or the codes of one dictionary at a time.
	coded  bool
	values *Table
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
		if a.values != nil {
			a.values.Release()
		}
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
	for c, v := range columns {
		fewFloats := v.Layout == vector.Floats && g.axes[c].coded && len(columns) > 1
		if v.Layout != vector.Dictionary && v.Layout != vector.Ints && !fewFloats {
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
	if restarted && (!g.rebuild() || !g.locate(n)) {
		return Numbering{}, g.charge()
	}
	g.nextRest = 0
	g.lookUp(next)
	return Numbering{g.ids, g.fresh, restarted}, g.charge()
}

// lookUp reads the located cells, and then fills those that are empty. The reading has no branch, so that cache misses
// overlap.
func (g *Grid) lookUp(next int) {
	g.ids, g.fresh = store.Sized(g.ids, len(g.at)), g.fresh[:0]
	ids, cells := g.ids[:len(g.at)], g.cells
	var all int32
	for i, at := range g.at {
		ids[i] = cells[at] - 1
		all |= ids[i]
	}
	if all >= 0 {
		return
	}
	fresh := g.fresh
	for i, at := range g.at {
		if ids[i] >= 0 {
			continue
		}
		if cells[at] == 0 {
			fresh = append(fresh, int32(i))
			cells[at] = int32(next + len(fresh))
		}
		ids[i] = cells[at] - 1
	}
	g.fresh = fresh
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
	if a.coded && (a.values.Len() > mostValues || a.values.Bytes() > 4*int64(g.mostCells)) {
		a.values.Release()
		a.coded, a.values, a.dict, a.entries = false, nil, nil, nil
		g.Forget()
		return false, nil
	}
	if !a.coded && v.Layout == vector.Ints {
		a.numbers = v.Ints[:n]
		return true, nil
	}
	a.ids = store.Sized(a.ids, n)
	a.numbers = a.ids
	if v.Layout != vector.Dictionary {
		ids, _, err := a.values.Insert(&g.scratch, []*vector.Vector{v}, n)
		for i := 0; err == nil && i < n; i++ {
			a.ids[i] = int64(ids[i])
		}
		return true, err
	}
	if !a.coded {
		if v.Dict != a.dict {
			a.dict = v.Dict
			g.Forget()
		}
		for i, code := range v.Codes[:n] {
			a.ids[i] = int64(code)
		}
		return true, nil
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

// locate puts each row's cell in at, if all have one.
func (g *Grid) locate(n int) bool {
	if len(g.cells) == 0 {
		return false
	}
	g.at = store.Sized(g.at, n)
	clear(g.at)
	for c := range g.axes {
		if !g.axes[c].locate(g.at) {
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
		if span := uint64(e.high - e.low); g.axes[c].values != nil && !g.axes[c].coded && span > most {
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
	if a.dict != nil {
		return extent{0, int64(a.dict.Len)}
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
