package window

import (
	"cmp"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/internal/compute/pieces"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/local/internal/reduce"
	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

func (s *stretch) newFiller(call *Call, among *candidates) (filler, error) {
	switch call.Func {
	case operators.RowNumber:
		return s.numbering, nil
	case "rank", "dense_rank", "percent_rank", "cume_dist":
		return s.ranking(call.Func), nil
	case "ntile":
		return s.tiles(call), nil
	case "lag":
		return s.shifted(call, among, -1), nil
	case "lead":
		return s.shifted(call, among, 1), nil
	case "first_value", "last_value", "nth_value":
		return s.picked(call, among), nil
	}
	isUnbroken := call.Frame.Exclude == operators.ExcludeNone
	switch {
	case reduce.Lists(call.Func):
		return s.listed(call), nil
	case isUnbroken && extremeSigns[call.Func] != 0 && pieces.Varies(vector.LayoutOf(call.Result)):
		return s.extremes(call), nil
	case isUnbroken && len(call.Args) == 0 && call.Filter < 0:
		return s.counted(call), nil
	case call.runs():
		return s.running(call)
	default:
		return s.sliding(call)
	}
}

func (s *stretch) numbering(dst *vector.Vector, from, to int) error {
	dst.Ints = store.Sized(dst.Ints, to-from)
	for i := range dst.Ints {
		start, _ := s.partitions.around(from + i)
		dst.Ints[i] = int64(from + i - start + 1)
	}
	dst.Advance(to - from)
	return nil
}

func (s *stretch) ranking(f operators.Func) filler {
	return func(dst *vector.Vector, from, to int) error {
		for i := from; i < to; i++ {
			start, end := s.partitions.around(i)
			switch firstPeer, peersEnd := s.peers.around(i); f {
			case "rank":
				dst.AppendInt(int64(firstPeer - start + 1))
			case "dense_rank":
				dst.AppendInt(int64(s.peers.of(i) - s.peers.of(start) + 1))
			case "percent_rank":
				dst.AppendFloat(float64(firstPeer-start) / float64(max(end-start-1, 1)))
			default:
				dst.AppendFloat(float64(peersEnd-start) / float64(end-start))
			}
		}
		return nil
	}
}

// integer returns a column's value at a position, unless it is NULL.
func (s *stretch) integer(column, position int) (value int64, ok bool) {
	v, at := s.at(column, position)
	return v.Ints[at], !v.IsNull(at)
}

// number returns a call's number of tiles or rows for a position, unless it is NULL.
func (s *stretch) number(call *Call, arg, position int) (value int64, ok bool) {
	if call.Args[arg] == Constant {
		return call.Number, true
	}
	return s.integer(call.Args[arg], position)
}

func (s *stretch) isNull(column, position int) bool {
	v, at := s.at(column, position)
	return v.IsNull(at)
}

func notPositive(call *Call, argument int64) error {
	return scalar.ErrInvalidArgument.Errorf("the argument of %s must be greater than zero, not %d", call.Func, argument)
}

// tiles reads the number of tiles at a partition's first row. The first tiles are the larger ones.
func (s *stretch) tiles(call *Call) filler {
	return func(dst *vector.Vector, from, to int) error {
		for i := from; i < to; i++ {
			start, end := s.partitions.around(i)
			count, ok := s.number(call, 0, start)
			if !ok {
				dst.AppendNull()
				continue
			}
			if count <= 0 {
				return notPositive(call, count)
			}
			row, size, larger := int64(i-start), int64(end-start)/count, int64(end-start)%count
			if row < larger*(size+1) {
				dst.AppendInt(row/(size+1) + 1)
			} else {
				dst.AppendInt((row-larger)/size + 1)
			}
		}
		return nil
	}
}

func (s *stretch) shifted(call *Call, among *candidates, direction int64) filler {
	values, defaults := vector.New(call.Result), vector.New(call.Result)
	var rows, defaulted []int32 // defaulted has the positions whose default is wanted
	return func(dst *vector.Vector, from, to int) error {
		rows, defaulted = store.Sized(rows, to-from), defaulted[:0]
		if call.Args[1] == Constant && !among.ignoresNulls {
			s.shift(rows, from, int(direction*clamp(call.Number, s.len)))
		} else {
			s.shiftEach(rows, from, call, among, direction)
		}
		for i := from; call.Args[2] != Constant && i < to; i++ {
			if rows[i-from] == outside {
				defaulted = append(defaulted, int32(i))
			}
		}
		if len(defaulted) == 0 {
			return s.gather(dst, call.Args[0], rows)
		}
		err := cmp.Or(s.gather(values, call.Args[0], rows), s.gather(defaults, call.Args[2], defaulted))
		if err != nil {
			return err
		}
		for i, position := range defaulted {
			dst.AppendRange(values, dst.Len, int(position)-from)
			dst.AppendRange(defaults, i, i+1)
		}
		dst.AppendRange(values, dst.Len, to-from)
		return nil
	}
}

// The positions of no row, for which gathering gives NULL.
const (
	outside = -1 // of the partition
	unknown = -2 // since the offset is NULL
)

// shift fills rows with the positions so many steps from those from first on.
func (s *stretch) shift(rows []int32, first, steps int) {
	for i := range rows {
		start, end := s.partitions.around(first + i)
		at := first + i + steps
		if uint(at-start) >= uint(end-start) {
			at = outside
		}
		rows[i] = int32(at)
	}
}

// shiftEach is shift for offsets that vary, or that pass over NULLs.
func (s *stretch) shiftEach(rows []int32, first int, call *Call, among *candidates, direction int64) {
	for i := range rows {
		start, end := s.partitions.around(first + i)
		offset, ok := s.number(call, 1, first+i)
		rows[i] = unknown
		if ok {
			rows[i] = among.shifted(span{start, end}, first+i, int(direction*clamp(offset, s.len)))
		}
	}
}

// clamp brings an offset that reaches past all of n rows close enough for sums not to overflow.
func clamp(offset int64, n int) int64 { return min(max(offset, -int64(n)-1), int64(n)+1) }

func (s *stretch) picked(call *Call, among *candidates) filler {
	framer := s.framer(call.Frame)
	var rows []int32
	return func(dst *vector.Vector, from, to int) error {
		rows = rows[:0]
		frames := framer.frames(span{from, to})
		for i := from; i < to; i++ {
			frame := framer.exclude(i, frames[i-from])
			nth, ok := int64(1), true
			switch call.Func {
			case "last_value":
				nth = int64(max(among.count(frame), 1))
			case "nth_value":
				if nth, ok = s.number(call, 1, i); ok && nth <= 0 {
					return notPositive(call, nth)
				}
			}
			if ok {
				rows = append(rows, among.nth(frame, nth))
			} else {
				rows = append(rows, -1)
			}
		}
		return s.gather(dst, call.Args[0], rows)
	}
}
