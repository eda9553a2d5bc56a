package parquet

import (
	"cmp"
	"slices"

	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

// tailRows is how many of a row group's last rows are read ahead of its others.
const tailRows = 2 * vector.BatchRows

// prospect is how early in a top-n's order the rows of a zone can come.
type prospect struct {
	best operators.Value // no value but NULL and NaN comes before it; nil if it is unknown
	sure bool            // nor do those two
	last bool            // every value is NULL, and those come last
}

func (z zone) prospect(top *platforms.Top) prospect {
	if z.nulls == z.rows {
		return prospect{last: !top.NullsFirst}
	}
	values, known := z.valueRange(z.node, z.typ)
	if !known {
		return prospect{}
	}
	p := prospect{best: values.min, sure: !top.NullsFirst || z.nullsKnown && z.nulls == 0}
	if top.Descending {
		p.best, p.sure = values.max, p.sure && !z.mayHaveNaN()
	}
	return p
}

// compareKeys compares two values in the order of the scan's top-n.
func (s *scanner) compareKeys(a, b operators.Value) int {
	if s.top.Descending {
		a, b = b, a
	}
	return eval.Compare(s.dataset.fields[s.top.Field].Type, a, b)
}

// isBeaten reports whether the consumer already has enough rows that come before those of a zone.
func (s *scanner) isBeaten(p prospect) bool {
	if !p.sure && !p.last {
		return false
	}
	cutoff := s.top.Cutoff()
	if cutoff == nil || p.last {
		return cutoff != nil
	}
	order := s.compareKeys(p.best, cutoff)
	return order > 0 || order == 0 && s.top.Strict
}

// putBestFirst orders the morsels so that the cutoff tightens early, and spares the reading of most others.
func (s *scanner) putBestFirst() {
	for i, m := range s.morsels {
		s.morsels[i].prospect = s.dataset.zoneOf(m, s.top.Field).prospect(s.top)
	}
	slices.SortStableFunc(s.morsels, s.compareProspects)
	if len(s.morsels) > 0 && s.top.Descending {
		s.readTailFirst()
	}
}

// compareProspects takes rows to be stored in ascending order where the ranges cannot tell. Row groups whose ranges tie
// stay in their order, since the next key is then likely to be an ascending id.
func (s *scanner) compareProspects(a, b morsel) int {
	order := a.prospect.class() - b.prospect.class()
	if order == 0 && a.prospect.best != nil {
		order = cmp.Or(s.compareKeys(a.prospect.best, b.prospect.best), a.file-b.file, a.group-b.group)
	}
	if order == 0 && s.top.Descending {
		return b.number - a.number
	}
	return order
}

// class puts the zones about which nothing is known before those with a range, and those of NULLs after them.
func (p prospect) class() int {
	switch {
	case p.last:
		return 2
	case p.best != nil:
		return 1
	default:
		return 0
	}
}

// readTailFirst splits the first morsel if it ends its file. The keys then probably ascend, and read from the start,
// every row would beat the cutoff.
func (s *scanner) readTailFirst() {
	tail := s.morsels[0]
	f := s.dataset.files[tail.file]
	if f.Remote || tail.group < len(f.groups)-1 || tail.rows <= 2*tailRows {
		return
	}
	s.morsels[0].rows -= tailRows
	tail.from, tail.rows = tail.from+s.morsels[0].rows, tailRows
	s.morsels = slices.Insert(s.morsels, 0, tail)
}
