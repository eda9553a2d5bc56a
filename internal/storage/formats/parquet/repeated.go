package parquet

import (
	"math/bits"

	"github.com/wayang/wayang/internal/base/simd"
	"github.com/wayang/wayang/platforms/vector"
)

// This file reads the leaves that are in a list. It turns their levels into bitmaps, so that the work after that is
// for each list and each NULL, and not for each element.

var errBadLevels = corrupt("its levels do not describe whole rows")

func (r *leafReader) readRepeated(rows int) error {
	if r.behind > 0 {
		skip := func(present int) error {
			r.reps, r.defs = r.reps[:0], r.defs[:0]
			return r.values.pick(present, nil)
		}
		if err := r.readRows(int(r.behind), skip); err != nil {
			return err
		}
	}
	r.reps, r.defs, r.behind, r.sparse = r.reps[:0], r.defs[:0], 0, false
	return r.readRows(rows, r.values.read)
}

// readRows reads levels up to the entry that starts the row after the last, since a row may go on in the next page.
// It has take consume the values that they call for.
func (r *leafReader) readRows(rows int, take func(present int) error) error {
	for {
		if len(r.ahead) == 0 {
			if r.entries == 0 && rows == 0 && r.pages.bytes.left() == 0 {
				return nil
			}
			if err := r.lookAhead(); err != nil {
				return err
			}
		}
		n, started := r.entriesOf(rows)
		rows -= started
		r.reps, r.ahead = append(r.reps, r.ahead[:n]...), r.ahead[n:]
		var defs []int32
		r.defs, defs = extend(r.defs, n)
		if err := r.definitions.read(defs); err != nil {
			return err
		}
		present := simd.Count(atLeast(&r.masks[0], defs, r.node.defined), n)
		if err := take(present); err != nil || len(r.ahead) > 0 {
			return err
		}
	}
}

// entriesOf returns how many of the entries ahead come before the end of so many more rows, and how many rows they
// start.
func (r *leafReader) entriesOf(rows int) (entries, started int) {
	continuing := atLeast(&r.masks[0], r.ahead, 1)
	started = len(r.ahead) - simd.Count(continuing, len(r.ahead))
	if started <= rows {
		return len(r.ahead), started
	}
	word, left := 0, rows
	for ; bits.OnesCount64(^continuing[word]) <= left; word++ {
		left -= bits.OnesCount64(^continuing[word])
	}
	starts := ^continuing[word]
	for range left {
		starts &= starts - 1
	}
	return word<<6 + bits.TrailingZeros64(starts), rows
}

func (r *leafReader) lookAhead() error {
	if r.entries == 0 {
		if err := r.nextPage(); err != nil {
			return err
		}
	}
	r.aheadBuf, r.ahead = extend(r.aheadBuf[:0], min(r.entries, vector.BatchRows))
	r.entries -= len(r.ahead)
	return r.repetitions.read(r.ahead)
}

// starts returns which of the batch's entries start a value of a node, in the given mask.
func (r *leafReader) starts(mask *vector.Bitmap, at levels) vector.Bitmap {
	starts := atLeast(mask, r.defs, at.exists)
	for i, deeper := range atLeast(&r.masks[2], r.reps, at.repeats+1) {
		starts[i] &^= deeper
	}
	return starts
}

// markRepeatedNulls gives v the NULLs of a node above or at the leaf.
func (r *leafReader) markRepeatedNulls(v *vector.Vector, at levels) error {
	starts := r.starts(&r.masks[0], at)
	if simd.Count(starts, len(r.defs)) != v.Len {
		return errBadLevels
	}
	before := 0
	for i, defined := range atLeast(&r.masks[1], r.defs, at.defined) {
		for nulls := starts[i] &^ defined; nulls != 0; nulls &= nulls - 1 {
			v.SetNull(before + countBelowLowest(starts[i], nulls))
		}
		before += bits.OnesCount64(starts[i])
	}
	return nil
}

// fillOffsets writes where each list of a node starts among its elements, and where the last one ends.
func (r *leafReader) fillOffsets(offsets []int32, list levels) {
	lists, elements := r.starts(&r.masks[0], list), r.starts(&r.masks[1], list.element())
	n, before := 0, 0
	for i, word := range elements {
		for starts := lists[i]; starts != 0; starts &= starts - 1 {
			offsets[n] = int32(before + countBelowLowest(word, starts))
			n++
		}
		before += bits.OnesCount64(word)
	}
	offsets[n] = int32(before)
}

// countBelowLowest counts the bits of a word that lie below the lowest bit of another.
func countBelowLowest(word, other uint64) int { return bits.OnesCount64(word & (other - 1) &^ other) }
