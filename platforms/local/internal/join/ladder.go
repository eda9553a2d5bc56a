package join

// ladder finds the nearest position, at or before a given one, whose height reaches some level. Each position has a
// parent, the nearest higher one before it, and a jump to a further ancestor. The lengths of the jumps are those of a
// skew-binary numbering (Myers, 1983), so a climb takes a logarithmic number of steps.
type ladder []rung

type rung struct {
	height       uint64
	parent, jump int32 // -1 for none
}

// newLadder takes the heights of several runs, and where each run starts and the last one ends. A climb stays in its run.
func newLadder(heights []uint64, starts []int32) ladder {
	l := make(ladder, len(heights))
	depths := make([]int32, len(heights)+1) // by position plus one
	length := func(at int32) int32 { return depths[at+1] - depths[l[at].jump+1] }
	for run, end := range starts[1:] {
		last := int32(-1)
		for at := starts[run]; at < end; at++ {
			parent := last
			for parent >= 0 && l[parent].height <= heights[at] {
				parent = l[parent].parent
			}
			l[at], depths[at+1], last = rung{heights[at], parent, parent}, depths[parent+1]+1, at
			if parent >= 0 && l[parent].jump >= 0 && length(parent) == length(l[parent].jump) {
				l[at].jump = l[l[parent].jump].jump
			}
		}
	}
	return l
}

// climb returns -1 if no position reaches the level.
func (l ladder) climb(at int32, level uint64) int32 {
	for at >= 0 && l[at].height < level {
		jump := l[at].jump
		if jump >= 0 && l[jump].height < level {
			at = jump
		} else {
			at = l[at].parent
		}
	}
	return at
}
