package window

import (
	"math"
	"sort"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/local/internal/keys"
	"github.com/wayang/wayang/platforms/vector"
)

// framer finds the frames of one call.
type framer struct {
	*stretch
	operators.Frame
	latest [2]int // the start and the end that were last searched for

	starts, ends []int
	found        []span
	own, ahead   keyRange // at the rows of a batch, and at their frames' edge
}

func (s *stretch) framer(f operators.Frame) *framer { return &framer{stretch: s, Frame: f} }

// edge returns the first position at a bound if past is 0, and the first after it if past is 1. The bound is an offset
// in a RANGE or GROUPS frame.
func (s *framer) edge(bound operators.FrameBound, i, past int) int {
	peers := &s.peers
	switch {
	case s.Unit == operators.GroupsFrame:
		start, end := s.partitions.around(i)
		return peers.start(min(max(peers.of(i)+s.steps(bound)+past, peers.of(start)), peers.of(end)))
	case s.isNull(s.Order[0].Column, i):
		first, after := peers.around(i)
		return [2]int{first, after}[past]
	default:
		return s.search(bound, i, past)
	}
}

// signOf returns -1 if a bound's offset is taken from the key, and 1 if it is added.
func (s *framer) signOf(bound operators.FrameBound) int64 {
	if s.Order[0].Descending != (bound.Kind == operators.Preceding) {
		return -1
	}
	return 1
}

// search is edge for an offset from the value of the order's key.
func (s *framer) search(bound operators.FrameBound, i, past int) int {
	key, direction, sign := s.Order[0], 1, s.signOf(bound)
	if key.Descending {
		direction = -1
	}
	v, at := s.at(key.Column, i)
	var target scalar.Int128
	var numericTarget scalar.Number
	isNumeric := v.Type.Kind == operators.KindNumeric
	if isNumeric {
		numericTarget = movedNumber(v.Text(at), bound.Offset.Value.(string), sign)
	} else {
		target = moved(v, at, bound.Offset.Value, sign)
	}
	start, end := s.partitions.around(i)
	s.latest[past] = searchNear(start, end, s.latest[past], func(j int) bool {
		v, at := s.at(key.Column, j)
		if v.IsNull(at) {
			return !key.NullsFirst
		}
		if isNumeric {
			return scalar.ReadNumber(v.Text(at)).Cmp(numericTarget)*direction >= past
		}
		return place(v, at).Cmp(target)*direction >= past
	})
	return s.latest[past]
}

// searchNear is [sort.Search] in a range, for an answer that is likely to be close to a guess.
func searchNear(from, to, guess int, reached func(int) bool) int {
	low := min(max(guess, from), to)
	high := low
	for step := 1; low > from && reached(low-1); step *= 2 {
		low, high = max(low-step, from), low-1
	}
	for step := 1; high < to && !reached(high); step *= 2 {
		low, high = high+1, min(high+step, to)
	}
	return low + sort.Search(high-low, func(i int) bool { return reached(low + i) })
}

// place maps a value to a line on which it keeps its order, and which is long enough for any offset.
func place(v *vector.Vector, at int) scalar.Int128 {
	switch {
	case v.Layout == vector.Floats:
		return scalar.Int128{Lo: keys.FloatWord(v.Floats[at])}
	case v.Layout == vector.Spans:
		return v.Spans[at].Length()
	case v.Type.Kind == operators.KindDate:
		return scalar.Mul64(v.Ints[at], scalar.MicrosPerDay)
	default:
		return v.Decimal(at)
	}
}

// movedNumber returns a NUMERIC plus sign times an offset.
func movedNumber(value, offset string, sign int64) scalar.Number {
	from, distance := scalar.ReadNumber(value), scalar.ReadNumber(offset).Mul(scalar.WholeNumber(sign))
	if !distance.IsFinite() && !from.IsNaN() { // an infinite offset reaches everything
		return distance
	}
	return from.Add(distance)
}

// moved returns the place of a value plus sign times an offset.
func moved(v *vector.Vector, at int, offset operators.Value, sign int64) scalar.Int128 {
	var distance scalar.Int128
	switch offset := offset.(type) {
	case float64:
		target := v.Floats[at] + float64(sign)*offset
		if math.IsNaN(target) && !math.IsNaN(v.Floats[at]) { // an infinite offset reaches everything
			target = math.Inf(int(sign))
		}
		return scalar.Int128{Lo: keys.FloatWord(target)}
	case int64:
		distance = scalar.Widen(offset)
	case operators.Int128:
		distance = offset
	case operators.Span:
		if v.Type.IsTime() {
			return movedInstant(v, at, offset, sign)
		}
		if v.Type.Kind == operators.KindTime {
			offset.Months, offset.Days = 0, 0
		}
		distance = offset.Length()
	}
	if sign < 0 {
		distance = distance.Neg()
	}
	target, overflow := place(v, at).AddChecked(distance)
	if overflow {
		return beyond(sign)
	}
	return target
}

// beyond returns a place before or after that of any value.
func beyond(sign int64) scalar.Int128 { return scalar.Int128{Hi: sign * math.MaxInt64} }

func movedInstant(v *vector.Vector, at int, offset operators.Span, sign int64) scalar.Int128 {
	move := scalar.AddInterval
	if sign < 0 {
		move = scalar.SubtractInterval
	}
	if v.Type.IsInfinite(v.Ints[at]) {
		return place(v, at)
	}
	instant, fits := place(v, at).Narrow()
	unit, nanos := int64(1), int64(0)
	if v.Type.HasNanos() {
		unit = scalar.NanosPerMicro
		instant, nanos = scalar.SplitNanos(instant)
	}
	target, err := move(instant, offset)
	if !fits || err != nil {
		return beyond(sign)
	}
	exact := scalar.Mul64(target, unit).Add(scalar.Widen(nanos))
	if _, fits := exact.Narrow(); !fits { // past every finite value, but short of infinity
		return scalar.Widen(sign * (scalar.InfiniteTimestamp - 1))
	}
	return exact
}
