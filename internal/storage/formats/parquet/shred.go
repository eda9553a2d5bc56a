package parquet

import (
	"errors"

	"github.com/wayang/wayang/platforms/vector"
)

var errRequired = errors.New("it holds a NULL where none is allowed, such as a key of a map")

// shredder finds the levels of one leaf of a column, and which of the leaf's values are present.
type shredder struct {
	reps, defs []uint8
	present    []int32
	gathered   *vector.Vector
	failed     bool
}

// shred returns the leaf's values that are not NULL, and leaves the levels in s.
func (s *shredder) shred(leaf *leafWriter, column *vector.Vector) (*vector.Vector, error) {
	s.reps, s.defs, s.present, s.failed = s.reps[:0], s.defs[:0], s.present[:0], false
	if len(leaf.steps) == 1 && !column.MayHaveNulls() {
		s.defs, _ = extend(s.defs, column.Len)
		fill(s.defs, uint8(leaf.defined))
		return column, nil
	}
	if len(leaf.steps) == 1 {
		s.shredFlat(leaf.steps[0], column)
	} else {
		for row := range column.Len {
			s.walk(leaf.steps, column, row, 0)
		}
	}
	if s.failed {
		return nil, errRequired
	}
	for _, step := range leaf.steps[:len(leaf.steps)-1] {
		column = column.Children[step.child]
	}
	if s.gathered == nil {
		s.gathered = vector.New(column.Type)
	}
	s.gathered.Type = column.Type
	s.gathered.Reset()
	s.gathered.AppendRows(column, s.present)
	return s.gathered, nil
}

// shredFlat is [shredder.walk] for all of a column that has NULLs and is not nested.
func (s *shredder) shredFlat(at step, v *vector.Vector) {
	s.defs, _ = extend(s.defs, v.Len)
	present, _ := extend(s.present, v.Len)
	n := 0
	for row := range s.defs {
		has := v.Valid[row>>6] >> (row & 63) & 1
		s.defs[row], present[n] = uint8(at.defined-1)+uint8(has), int32(row)
		n += int(has)
	}
	s.present, s.failed = present[:n], at.required && n < v.Len
}

// walk adds the entries for value i of v, the first of them with the given repetition level.
func (s *shredder) walk(steps []step, v *vector.Vector, i int, rep int32) {
	switch at := steps[0]; {
	case v.IsNull(i):
		s.failed = s.failed || at.required
		s.add(rep, at.defined-1)
	case len(steps) == 1:
		s.add(rep, at.defined)
		s.present = append(s.present, int32(i))
	case v.Layout == vector.Structs:
		s.walk(steps[1:], v.Children[at.child], i, rep)
	case v.Offsets[i] == v.Offsets[i+1]:
		s.add(rep, at.defined)
	default:
		for element := v.Offsets[i]; element < v.Offsets[i+1]; element++ {
			s.walk(steps[1:], v.Children[0], int(element), rep)
			rep = at.repeats + 1
		}
	}
}

func (s *shredder) add(rep, def int32) {
	s.reps, s.defs = append(s.reps, uint8(rep)), append(s.defs, uint8(def))
}
