package window

import (
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/local/internal/order"
	"github.com/wayang/wayang/platforms/vector"
)

// extremeSigns says whether a function wants the least value of a frame, or the greatest.
var extremeSigns = map[operators.Func]int{operators.Min: -1, operators.AnyValue: -1, operators.Max: 1}

// extremeFinder finds the position of each frame's least or greatest text or list, and so copies no value but the
// results. Frames move forward, so it keeps a monotonic deque of the positions that can still win.
type extremeFinder struct {
	*framer
	call       *Call
	candidates []int32 // the best first
	start, end int     // the frame that they are for
	winners    []int32
}

func (s *stretch) extremes(call *Call) filler {
	f := &extremeFinder{framer: s.framer(call.Frame), call: call}
	gather := func(dst *vector.Vector, winners []int32) error { return s.gather(dst, call.Args[0], winners) }
	return perBatch(s, f.compute, gather)
}

// compute returns the winner of each frame of the batch.
func (f *extremeFinder) compute() ([]int32, error) {
	f.winners = f.winners[:0]
	for _, frame := range f.frames(f.batch) {
		err := f.moveTo(frame.start, frame.end)
		if err != nil {
			return nil, err
		}
		f.winners = append(f.winners, f.winner())
	}
	return f.winners, nil
}

func (f *extremeFinder) winner() int32 {
	if len(f.candidates) == 0 {
		return -1
	}
	return f.candidates[0]
}

func (f *extremeFinder) moveTo(start, end int) error {
	movesBack := start < f.start || end < f.end // adding months to timestamps can reverse their order
	if movesBack || start >= f.end {
		f.candidates, f.end = f.candidates[:0], start
	}
	f.start = start
	for ; f.end < end; f.end++ {
		err := f.ctx.Err()
		if err != nil {
			return err
		}
		f.offer(f.end)
	}
	for len(f.candidates) > 0 && int(f.candidates[0]) < start {
		f.candidates = f.candidates[1:]
	}
	return nil
}

func (f *extremeFinder) offer(position int) {
	column, sign := f.call.Args[0], extremeSigns[f.call.Func]
	if f.isNull(column, position) || !f.passesFilter(position) {
		return
	}
	for len(f.candidates) > 0 {
		last := len(f.candidates) - 1
		u, i := f.at(column, int(f.candidates[last]))
		v, j := f.at(column, position)
		if (order.Key{}).Compare(u, i, v, j)*sign > 0 {
			break
		}
		f.candidates = f.candidates[:last]
	}
	f.candidates = append(f.candidates, int32(position))
}

func (f *extremeFinder) passesFilter(position int) bool {
	if f.call.Filter < 0 {
		return true
	}
	truth, known := f.integer(f.call.Filter, position)
	return known && truth != 0
}
