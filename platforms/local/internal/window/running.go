package window

import (
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// runs reports whether the call's frames all start with their partition, have no gap, and never shrink.
func (c *Call) runs() bool {
	bySearch := c.Frame.Unit == operators.RangeFrame && c.Frame.End.Offset != nil
	return c.Frame.Exclude == operators.ExcludeNone && c.Frame.Start.Kind == operators.UnboundedPreceding && !bySearch
}

// runner computes an aggregate whose call [Call.runs]. It takes a partition's rows one by one in their order, even
// those that other workers give the results for, so that a sum of floats is the one that PostgreSQL gives.
type runner struct {
	*framer
	current, earlier *states // of this batch and the one before
	covered          span    // the positions that latest has seen
	latest           int32
	picked           []int32
}

func (s *stretch) running(call *Call) (f filler, err error) {
	r := &runner{framer: s.framer(call.Frame), covered: span{start: -1}}
	for _, t := range []**states{&r.current, &r.earlier} {
		*t, err = s.newStates(call)
		if err != nil {
			return nil, err
		}
	}
	results := func(dst *vector.Vector, picked []int32) error { return r.current.results(dst, picked) }
	return perBatch(s, r.compute, results), nil
}

// compute returns the state of each frame of the batch.
func (r *runner) compute() ([]int32, error) {
	r.current, r.earlier = r.earlier, r.current
	r.current.reset()
	frames := r.frames(r.batch)
	if frames[0].start == r.covered.start {
		r.current.absorb(r.current.another(), r.earlier, r.latest)
		r.latest = 0
	}
	r.picked = r.picked[:0]
	for i, frame := range frames {
		switch {
		case frame.start != r.covered.start:
			r.latest = r.current.another()
			r.current.add(r.latest, frame.start, frame.end)
		case i == 0:
			r.current.add(r.latest, r.covered.end, frame.end)
		default:
			r.extend(frame.end)
		}
		r.covered, r.picked = frame, append(r.picked, r.latest)
	}
	return r.picked, r.current.flush()
}

// extend makes latest a state that has seen the rows up to end, and leaves the one before as it is.
func (r *runner) extend(end int) {
	const few = 64
	t := r.current
	if end-r.covered.end > few {
		longer := t.another()
		t.merge(longer, r.latest)
		t.err = t.flush()
		t.add(longer, r.covered.end, end)
		r.latest = longer
		return
	}
	for position := r.covered.end; position < end; position++ {
		longer := t.another()
		t.add(longer, position, position+1)
		t.merge(longer, r.latest)
		r.latest = longer
	}
}
