package window

import (
	"cmp"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/local/internal/store"
)

// blockRows is how many positions a leaf of a partition's tree covers.
const blockRows = 512

// slider computes an aggregate over any frames, with a few merges for each. It never takes a row back out of a state,
// which floats could not bear.
//
// Consecutive frames that move forward and all reach one position, the pivot, are each a suffix of the rows before it
// and a prefix of those after it. Each suffix is the next one and a few more rows, and each prefix is the last one and
// a few more.
type slider struct {
	*framer
	states *states

	// A segment tree over the blocks of a partition, for long ranges: state i covers states 2i and 2i+1.
	tree   *states
	treeOf span

	parts          [len(spans{})][]span
	nodes          []int32
	picked, united []int32
}

func (s *stretch) sliding(call *Call) (f filler, err error) {
	l := &slider{framer: s.framer(call.Frame)}
	l.states, err = s.newStates(call)
	if err != nil {
		return nil, err
	}
	l.tree, err = s.newStates(call)
	if err != nil {
		return nil, err
	}
	return perBatch(s, l.compute, l.states.results), nil
}

// compute returns the state of each frame of the batch.
func (l *slider) compute() ([]int32, error) {
	t := l.states
	t.reset()
	t.another() // state 0 stays empty
	around := span{max(l.batch.start-1, 0), min(l.batch.end+1, l.len)}
	frames := l.frames(around)
	if l.Exclude == operators.ExcludeNone {
		return l.aggregate(frames, around), cmp.Or(l.tree.err, t.flush())
	}
	for part := range l.parts {
		l.parts[part] = l.parts[part][:0]
	}
	for i, frame := range frames {
		for part, left := range l.exclude(around.start+i, frame) {
			l.parts[part] = append(l.parts[part], left)
		}
	}
	l.united = l.united[:0]
	for range l.batch.end - l.batch.start {
		l.united = append(l.united, t.another())
	}
	for _, part := range l.parts {
		for i, state := range l.aggregate(part, around) {
			t.merge(l.united[i], state)
		}
	}
	return l.united, cmp.Or(l.tree.err, t.flush())
}

// aggregate returns a state for each position of the batch, given the frames of some positions around it. Rows with
// the same frame must get the same sum of floats, so a frame that goes on in another batch is computed by itself.
func (l *slider) aggregate(all []span, around span) []int32 {
	frames := all[l.batch.start-around.start : l.batch.end-around.start]
	l.picked = store.Sized(l.picked, len(frames))
	before, after := span{}, span{}
	if around.start < l.batch.start {
		before = all[0]
	}
	if around.end > l.batch.end {
		after = all[len(all)-1]
	}
	for from, to := 0, 1; from < len(frames); to++ {
		if to < len(frames) {
			next, last := frames[to], frames[to-1]
			forward := next.start >= last.start && next.end >= last.end && next.start < frames[from].end
			if next == last || forward && last != before && next != after {
				continue
			}
		}
		l.aggregateAround(frames[from:to], l.picked[from:to])
		from = to
	}
	return l.picked
}

// aggregateAround picks a state for each of some frames that have the end of the first as their pivot.
func (l *slider) aggregateAround(frames []span, picked []int32) {
	t, pivot := l.states, frames[0].end
	if frames[0].start == pivot {
		clear(picked)
		return
	}
	var suffix, prefix int32
	for i, end := len(frames)-1, pivot; i >= 0; i-- {
		if i == len(frames)-1 || frames[i] != frames[i+1] {
			suffix = l.extended(suffix, frames[i].start, end)
		}
		picked[i], end = suffix, frames[i].start
	}
	for i := 1; i < len(frames); i++ {
		if frames[i].end > frames[i-1].end {
			prefix = l.extended(prefix, frames[i-1].end, frames[i].end)
		}
		if prefix != 0 && picked[i] != picked[i-1] {
			t.merge(picked[i], prefix)
		}
	}
}

// extended returns a new state with the rows of another, and those at a range of positions within one partition.
func (l *slider) extended(other int32, from, to int) int32 {
	const long = 4 * blockRows
	t := l.states
	state := t.another()
	if to-from < long {
		t.add(state, from, to)
	} else {
		l.addLong(state, from, to)
	}
	if other != 0 {
		t.merge(state, other)
	}
	return state
}

// addLong takes the whole blocks in a range from the tree.
func (l *slider) addLong(state int32, from, to int) {
	base, end := l.partitions.around(from)
	leaves := (end - base) / blockRows
	if l.treeOf != (span{base, end}) {
		l.treeOf = span{base, end}
		l.plant(base, leaves)
	}
	first, after := (from-base+blockRows-1)/blockRows, (to-base)/blockRows
	l.nodes = l.nodes[:0]
	for low, high := first+leaves, after+leaves; low < high; low, high = (low+1)/2, high/2 {
		if low%2 == 1 {
			l.nodes = append(l.nodes, int32(low))
		}
		if high%2 == 1 {
			l.nodes = append(l.nodes, int32(high-1))
		}
	}
	if l.tree.err == nil {
		l.states.absorb(state, l.tree, l.nodes...)
	}
	l.states.add(state, from, base+first*blockRows)
	l.states.add(state, base+after*blockRows, to)
}

// plant makes the tree over so many blocks from a position on. The leaves are the second half of its states.
func (l *slider) plant(base, leaves int) {
	t := l.tree
	t.reset()
	t.count = int32(2 * leaves)
	for leaf := range leaves {
		t.add(int32(leaves+leaf), base+leaf*blockRows, base+(leaf+1)*blockRows)
	}
	for node := int32(leaves) - 1; node > 0; node-- {
		t.merge(node, 2*node)
		t.merge(node, 2*node+1)
	}
	t.err = t.flush()
}
