package window

import (
	"math"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

// frames returns the positions that each of some rows sees, which are valid until the next call. A frame's start is
// never after its end.
func (s *framer) frames(rows span) []span {
	n := rows.end - rows.start
	s.starts, s.ends, s.found = store.Sized(s.starts, n), store.Sized(s.ends, n), store.Sized(s.found, n)
	s.edges(s.starts, s.Start, rows.start, 0)
	s.edges(s.ends, s.End, rows.start, 1)
	for i, start := range s.starts {
		s.found[i] = span{start, max(start, s.ends[i])}
	}
	return s.found
}

// edges fills dst, for the rows from first on, with the first position at a bound if past is 0, and with the first
// after it if past is 1.
func (s *framer) edges(dst []int, bound operators.FrameBound, first, past int) {
	isUnbounded := bound.Kind == operators.UnboundedPreceding || bound.Kind == operators.UnboundedFollowing
	switch {
	case isUnbounded || s.Unit == operators.RowsFrame:
		steps := s.steps(bound) + past
		for i := range dst {
			start, end := s.partitions.around(first + i)
			dst[i] = min(max(first+i+steps, start), end)
		}
	case bound.Kind == operators.CurrentRow:
		for i := range dst {
			start, end := s.peers.around(first + i)
			dst[i] = start + past*(end-start)
		}
	case s.Unit != operators.RangeFrame || !s.sweep(dst, bound, first, past):
		for i := range dst {
			dst[i] = s.edge(bound, first+i, past)
		}
	}
}

// steps returns how many rows or groups a bound is after the current one.
func (s *framer) steps(bound operators.FrameBound) int {
	var steps int64
	switch bound.Kind {
	case operators.UnboundedPreceding:
		steps = math.MinInt64
	case operators.Preceding:
		steps = -bound.Offset.Value.(int64)
	case operators.Following:
		steps = bound.Offset.Value.(int64)
	case operators.UnboundedFollowing:
		steps = math.MaxInt64
	}
	return int(clamp(steps, s.len))
}

// sweep is edges for an offset that adds the same to each of the key's integers, so that the edge only moves forward.
// It reports false for any other offset or key.
func (s *framer) sweep(dst []int, bound operators.FrameBound, first, past int) bool {
	key := s.Order[0]
	interval, isInterval := bound.Offset.Value.(operators.Span)
	if vector.LayoutOf(s.Types[key.Column]) != vector.Ints || isInterval && interval.Months != 0 {
		return false
	}
	own, ahead := &s.own, &s.ahead
	if !own.load(s.stretch, span{first, first + len(dst)}) {
		return false
	}
	distance, ok := uniformDistance(own.values, bound.Offset.Value, s.signOf(bound))
	if !ok {
		return false
	}
	var flip int64 // the complement reverses the order of integers
	if key.Descending {
		flip = -1
	}
	edge := s.edge(bound, first, past)
	for i, value := range own.values.Ints {
		start, end := s.partitions.around(first + i)
		if own.values.IsNull(i) {
			dst[i] = s.edge(bound, first+i, past)
			edge = dst[i]
			continue
		}
		target := ((value + distance) ^ flip) + int64(past)
		for edge = max(edge, start); edge < end; edge++ {
			if !ahead.has(edge) && !ahead.load(s.stretch, span{edge, min(edge+len(dst), s.len)}) {
				return false
			}
			at := edge - ahead.start
			isNull := ahead.values.IsNull(at)
			if isNull && !key.NullsFirst || !isNull && ahead.values.Ints[at]^flip >= target {
				break
			}
		}
		dst[i] = edge
	}
	return true
}

// uniformDistance returns what an offset adds to each of some values, if it is the same and far from overflowing.
func uniformDistance(v *vector.Vector, offset operators.Value, sign int64) (distance int64, ok bool) {
	least, greatest := -1, -1
	for i, value := range v.Ints {
		switch {
		case v.IsNull(i):
		case least < 0:
			least, greatest = i, i
		case value < v.Ints[least]:
			least = i
		case value > v.Ints[greatest]:
			greatest = i
		}
	}
	if least < 0 {
		return 0, false
	}
	modest := func(x scalar.Int128) (int64, bool) {
		narrow, fits := x.Narrow()
		return narrow, fits && narrow > math.MinInt64/2 && narrow < math.MaxInt64/2
	}
	var distances [2]int64
	for i, at := range [2]int{least, greatest} {
		from, fromFits := modest(place(v, at))
		to, toFits := modest(moved(v, at, offset, sign))
		if !fromFits || !toFits {
			return 0, false
		}
		distances[i] = to - from
	}
	unit := int64(1)
	if v.Type.Kind == operators.KindDate {
		unit = scalar.MicrosPerDay
	}
	return distances[0] / unit, distances[0] == distances[1] && distances[0]%unit == 0
}

// keyRange is the order's key at a range of positions.
type keyRange struct {
	span
	values    *vector.Vector
	positions []int32
}

func (k *keyRange) has(position int) bool { return position >= k.start && position < k.end }

// load reports whether the values are integers. If they cannot be read, the caller's other way will say why.
func (k *keyRange) load(s *stretch, positions span) bool {
	column := s.Order[0].Column
	if k.values == nil {
		k.values = vector.New(s.Types[column])
	}
	k.span, k.positions = span{}, store.Span(k.positions, positions.start, positions.end)
	if s.ctx.Err() != nil || s.gather(k.values, column, k.positions) != nil || k.values.Layout != vector.Ints {
		return false
	}
	k.span = positions
	return true
}
