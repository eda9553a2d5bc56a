package parquet

import (
	"math/bits"
	"slices"

	"github.com/wayang/wayang/internal/base/simd"
	"github.com/wayang/wayang/platforms/vector"
)

// This file reads the leaves that are in no list, and so have one entry for each row.

// If fewer than one row in sparseOneIn is wanted, picking out those values is quicker than decoding all.
const sparseOneIn = 5

func (r *leafReader) readFlat(rows int, wanted []int32) error {
	if err := r.catchUp(); err != nil {
		return err
	}
	r.defs, r.valid, r.placed = r.defs[:0], r.valid[:0], r.placed[:0]
	r.sparse = wanted != nil && len(wanted)*sparseOneIn < rows
	for done := 0; done < rows; {
		if err := r.catchUp(); err != nil {
			return err
		}
		n := min(rows-done, r.entries)
		mask, present, err := r.readPresence(done, n)
		if err != nil {
			return err
		}
		if present < n {
			r.valid = r.valid.Cover(rows)
			clearMissing(r.valid, done, mask, n)
		}
		if r.sparse {
			count, _ := slices.BinarySearch(wanted, int32(done+n))
			r.findPicks(wanted[:count], done, mask)
			wanted = wanted[count:]
			err = r.values.pick(present, r.picks)
		} else {
			err = r.values.read(present)
		}
		if err != nil {
			return err
		}
		done += n
	}
	return nil
}

// readPresence consumes the levels of n rows of the page, which follow so many of the batch. It returns which of the
// rows have a value, or nil if all do, and their number.
func (r *leafReader) readPresence(done, n int) (mask vector.Bitmap, present int, err error) {
	r.entries -= n
	switch defined := r.node.defined; {
	case defined == 0:
	case defined == 1:
		mask = r.presence.take(n, &r.masks[0])
	case len(r.defs) > 0 || !r.definitions.skipRun(defined, n):
		var skipped, defs []int32
		r.defs, skipped = extend(r.defs, done-len(r.defs))
		simd.Fill(skipped, defined)
		r.defs, defs = extend(r.defs, n)
		err = r.definitions.read(defs)
		mask = atLeast(&r.masks[0], defs, defined)
	}
	if mask == nil {
		return nil, n, nil
	}
	return mask, simd.Count(mask, n), err
}

// findPicks notes where the values of some rows lie among those that a mask, which starts at a row, calls for.
func (r *leafReader) findPicks(rows []int32, first int, mask vector.Bitmap) {
	picks, placed := r.picks[:0], r.placed // in variables, since each store to a field would pass a write barrier
	word, before := 0, 0
	for _, row := range rows {
		at := int(row) - first
		if mask != nil {
			if !mask.Has(at) {
				continue
			}
			for ; word < at>>6; word++ {
				before += bits.OnesCount64(mask[word])
			}
			at = before + bits.OnesCount64(mask[word]&(1<<(at&63)-1))
		}
		picks, placed = append(picks, int32(at)), append(placed, row)
	}
	r.picks, r.placed = picks, placed
}

// seek moves to the page that has the next row, by the headers alone.
func (r *leafReader) seek() error {
	for r.behind >= int64(r.entries) {
		r.behind, r.entries = r.behind-int64(r.entries), 0
		if r.unopened {
			if err := r.pages.pass(); err != nil {
				return err
			}
		}
		if err := r.pages.readHeader(); err != nil {
			return err
		}
		r.unopened = r.pages.entries() > 0
		if r.unopened {
			r.entries = int(r.pages.entries())
		} else if err := r.openPage(); err != nil {
			return err
		}
	}
	return nil
}

// catchUp opens the page that has the next row, and skips the entries before it.
func (r *leafReader) catchUp() error {
	if err := r.seek(); err != nil {
		return err
	}
	if r.unopened {
		r.unopened = false
		if err := r.openPage(); err != nil {
			return err
		}
	}
	for r.behind > 0 {
		n := int(min(r.behind, 4*vector.BatchRows))
		r.defs, r.behind = r.defs[:0], r.behind-int64(n)
		_, present, err := r.readPresence(0, n)
		if err != nil {
			return err
		}
		if err := r.values.pick(present, nil); err != nil {
			return err
		}
	}
	return nil
}

// markFlatNulls gives v the NULLs of a node above or at the leaf.
func (r *leafReader) markFlatNulls(v *vector.Vector, at levels) {
	switch {
	case len(r.valid) == 0 || at.defined == 0:
	case at.defined == r.node.defined:
		v.Valid = append(v.Valid, r.valid...)
	default:
		mask := atLeast(&r.masks[0], r.defs, at.defined)
		if simd.Count(mask, v.Len) < v.Len {
			v.Valid = v.Valid.Cover(v.Len)
			clearMissing(v.Valid, 0, mask, v.Len)
		}
	}
}
