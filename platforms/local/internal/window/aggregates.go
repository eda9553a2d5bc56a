package window

import (
	"slices"

	"github.com/wayang/wayang/platforms/local/internal/reduce"
	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

// listed computes a function that needs all of a frame's rows, afresh for each frame that differs from the last.
func (s *stretch) listed(call *Call) filler {
	value, framer, last := vector.New(call.Result), s.framer(call.Frame), spans{{start: -1}}
	read := append(slices.Clone(call.Args), call.Filter)
	list := func(t *store.Table, rows []int32) error {
		return reduce.AppendList(s.ctx, s.Env, &call.Call, t, last.keep(rows), value)
	}
	return func(dst *vector.Vector, from, to int) error {
		frames := framer.frames(span{from, to})
		for i := from; i < to && s.ctx.Err() == nil; i++ {
			if frame := framer.exclude(i, frames[i-from]); frame != last {
				last = frame
				value.Reset()
				if err := s.within(frame[0].start, frame[2].end, read, list); err != nil {
					return err
				}
			}
			if err := appendBounded(dst, value, store.All(1)); err != nil {
				return err
			}
		}
		return s.ctx.Err()
	}
}

// counted is count(*) without a filter.
func (s *stretch) counted(call *Call) filler {
	framer := s.framer(call.Frame)
	return func(dst *vector.Vector, from, to int) error {
		for _, frame := range framer.frames(span{from, to}) {
			dst.Ints = append(dst.Ints, int64(frame.end-frame.start))
		}
		dst.Advance(to - from)
		return nil
	}
}
