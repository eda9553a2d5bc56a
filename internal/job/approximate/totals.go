package approximate

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/wayang/wayang/internal/job/sample"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// A total is a count or a sum to which each unit adds its own part, whatever the other units are.
type total struct {
	call operators.AggregateCall
	// arg is what a sum adds up, over the leaves' columns. It is nil for a count.
	arg operators.Expr
	// reach is the most that one unit can add, and neverNull says that each row of a group adds something.
	reach     float64
	neverNull bool
}

// A group is what has been read of the rows that have the same keys.
type group struct {
	keys []operators.Value
	// found says that the group certainly exists, and open that it may have rows outside the whole part.
	found, open bool
	sampled     bool // some of those rows have been read
	tallies     []tally
	histograms  []histogram
	constants   map[operators.Expr]operators.Value // of the query's expressions that read only keys
}

// A tally is what has been read of one total in one group.
type tally struct {
	whole      float64
	replicates []float64 // nil until the first is known
	hasValue   bool      // it is not NULL
}

// groups holds each group that has been found, or that may exist.
type groups struct {
	keys                           []operators.Column
	totals, histograms, replicates int
	listed                         bool // the open groups are known. Until then, only those that have been sampled count as open.
	all                            []*group
	byKey                          map[string]*group
	encoded                        []byte
}

func newGroups(keys []operators.Column, m *measures) *groups {
	gs := &groups{
		keys: keys, totals: len(m.totals), histograms: len(m.quantities), replicates: m.sample.Replicates,
		byKey: map[string]*group{},
	}
	if len(keys) == 0 {
		gs.of(nil).found = true
	}
	return gs
}

// open takes the keys of all groups that the rows outside the whole part could have.
func (gs *groups) open(possible [][]operators.Value) error {
	for _, g := range gs.all {
		g.open = false
	}
	for _, keys := range possible {
		gs.of(keys).open = true
	}
	gs.listed = true
	return gs.check()
}

func (gs *groups) countOpen() (count int) {
	for _, g := range gs.all {
		if g.open {
			count++
		}
	}
	return count
}

// most returns how many groups there may be. Each total of each has a float for every replicate.
func (gs *groups) most() int { return mostGroups / gs.totals }

func (gs *groups) check() error {
	if len(gs.all) > gs.most() {
		return tooManyGroups
	}
	if slices.ContainsFunc(gs.all, func(g *group) bool { return g.sampled && !g.open }) {
		return refusal("the sample has a group that its lists of values lack")
	}
	return nil
}

// add takes what a round has read: its totals, and each of its histograms.
func (gs *groups) add(totals []*vector.Batch, histograms [][]*vector.Batch) error {
	for _, batch := range totals {
		gs.addTotals(batch)
		if err := gs.check(); err != nil {
			return err
		}
	}
	for quantity, batches := range histograms {
		for _, batch := range batches {
			gs.addBuckets(batch, quantity)
		}
	}
	return nil
}

// canGroupBy reports whether [appendKey] gives equal values of a type the same bytes.
func canGroupBy(t operators.Type) bool { return t.IsFloat() || !t.HasDistinguishableEquals() }

func appendKey(dst []byte, t operators.Type, value operators.Value) []byte {
	switch value := value.(type) {
	case int64:
		return binary.AppendVarint(append(dst, 'i'), value)
	case float64:
		if value == 0 {
			value = 0 // and not -0
		}
		return fmt.Append(dst, "f", value, ";")
	case string:
		if t.Kind == operators.KindNumeric && strings.Contains(value, ".") {
			value = strings.TrimSuffix(strings.TrimRight(value, "0"), ".")
		}
		return append(binary.AppendVarint(append(dst, 's'), int64(len(value))), value...)
	default:
		return fmt.Appendf(dst, "v%v;", value)
	}
}

// of returns the group that has some keys, which it does not keep.
func (gs *groups) of(keys []operators.Value) *group {
	gs.encoded = gs.encoded[:0]
	for i, key := range keys {
		gs.encoded = appendKey(gs.encoded, gs.keys[i].Type, key)
	}
	g := gs.byKey[string(gs.encoded)]
	if g == nil {
		g = &group{
			keys: slices.Clone(keys), tallies: make([]tally, gs.totals), histograms: make([]histogram, gs.histograms),
		}
		gs.byKey[string(gs.encoded)], gs.all = g, append(gs.all, g)
	}
	return g
}

func (gs *groups) anySampled() bool {
	return slices.ContainsFunc(gs.all, func(g *group) bool { return g.sampled })
}

// each calls use with the group and the replicate of each row of a batch, which starts with those columns.
func (gs *groups) each(batch *vector.Batch, use func(g *group, replicate, row int)) {
	keys := make([]operators.Value, len(gs.keys))
	for row := range batch.Len {
		for i := range keys {
			keys[i] = batch.Columns[i].Value(row)
		}
		g, replicate := gs.of(keys), int(batch.Columns[len(keys)].Value(row).(int64))
		g.found = true
		g.sampled = g.sampled || replicate != sample.InWhole
		g.open = g.open || g.sampled && !gs.listed
		use(g, replicate, row)
	}
}

// addTotals takes rows of keys, a replicate, and each total.
func (gs *groups) addTotals(batch *vector.Batch) {
	totals := batch.Columns[len(gs.keys)+1:]
	gs.each(batch, func(g *group, replicate, row int) {
		for i, column := range totals {
			if !column.IsNull(row) {
				g.tallies[i].add(floatOf(column.Type, column.Value(row)), replicate, gs.replicates)
			}
		}
	})
}

func (t *tally) add(value float64, replicate, replicates int) {
	t.hasValue = true
	if replicate == sample.InWhole {
		t.whole += value
		return
	}
	if t.replicates == nil {
		t.replicates = make([]float64, replicates)
	}
	t.replicates[replicate] += value
}

// seen returns the total over the rows that have been read.
func (t tally) seen() float64 { return t.whole + sumOf(t.replicates) }

// bound works out how much one unit can add to the total.
func (t *total) bound(l *limits) error {
	t.reach = l.unitRows
	if t.call.Distinct {
		t.reach = 1
	}
	if t.arg == nil {
		return nil
	}
	if len(l.unmeasured(t.arg)) > 0 {
		t.reach = 0
		return nil
	}
	values := l.valuesOf(t.arg)
	t.reach *= values.magnitude()
	t.neverNull = values.null == no && t.call.Filter == nil
	if math.IsInf(t.reach, 0) {
		return refusal("nothing limits how large a value in the unread rows could be")
	}
	return nil
}
