package table

import (
	"context"
	"slices"
	"sort"

	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// filesOutsideKeys returns the files of the base whose range in some column of the key holds no new row's value. An
// upsert need not read those. fields has the positions of the key in the base.
func (m *matcher) filesOutsideKeys(ctx context.Context, fields []int) ([]bool, error) {
	outside := make([]bool, len(m.base.Files))
	if m.base.Range == nil || slices.Contains(m.asText, true) {
		return outside, nil
	}
	axes := make([]*axis, len(fields))
	for i, field := range fields {
		axes[i] = newAxis(m.base, field)
	}
	err := m.eachNewKey(ctx, func(key []*vector.Vector, row int, _ int64) error {
		for i, a := range axes {
			a.hits[a.cell(key[i], row)]++
		}
		return nil
	})
	for _, a := range axes {
		a.markMissed(outside)
	}
	return outside, err
}

// axis is the values of one column, cut into cells at the ends of the files' ranges. Cell 2i+1 is end i itself, and
// cell 2i is the values between that end and the one before it.
type axis struct {
	ends        *vector.Vector // ascending
	first, last []int          // the cells that each file covers
	hits        []int64        // the new keys in each cell
}

func newAxis(s *Snapshot, field int) *axis {
	t := s.Fields[field].Type
	ranges := vector.New(t) // each file's least and greatest
	var ends []operators.Value
	for file := range s.Files {
		least, greatest := s.Range(file, field)
		ranges.AppendValue(least)
		ranges.AppendValue(greatest)
		ends = append(ends, least, greatest)
	}
	ends = slices.DeleteFunc(ends, func(end operators.Value) bool { return end == nil })
	slices.SortFunc(ends, func(a, b operators.Value) int { return eval.Compare(t, a, b) })
	a := &axis{ends: vector.New(t), hits: make([]int64, 2*len(ends)+1)}
	for _, end := range ends {
		a.ends.AppendValue(end)
	}
	for file := range s.Files {
		first, last := 0, len(a.hits)-1
		if !ranges.IsNull(2 * file) {
			first = a.cell(ranges, 2*file)
		}
		if !ranges.IsNull(2*file + 1) {
			last = a.cell(ranges, 2*file+1)
		}
		a.first, a.last = append(a.first, first), append(a.last, last)
	}
	return a
}

func (a *axis) cell(v *vector.Vector, row int) int {
	end, found := sort.Find(a.ends.Len, func(end int) int { return eval.CompareAt(v, row, a.ends, end) })
	if found {
		return 2*end + 1
	}
	return 2 * end
}

// markMissed marks the files none of whose cells has a hit.
func (a *axis) markMissed(missed []bool) {
	before := make([]int64, len(a.hits)+1) // the hits in all earlier cells
	for cell, hits := range a.hits {
		before[cell+1] = before[cell] + hits
	}
	for file := range missed {
		if before[a.last[file]+1] == before[a.first[file]] {
			missed[file] = true
		}
	}
}
