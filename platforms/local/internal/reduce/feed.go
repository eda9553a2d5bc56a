package reduce

import (
	"math/bits"
	"slices"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

// feed gives some kernels the rows that their calls do not skip. The calls skip the same rows.
type feed struct {
	filter   int
	required []int
	columns  []int // that any of the kernels takes
	takers   []taker

	*selection
	values []*vector.Vector // of each of columns, in the batch or in copies
	copies []*vector.Vector
}

// selection is the rows of a batch that a feed passes on. The feeds of a set use one in turn.
type selection struct {
	mask         vector.Bitmap
	rows, groups []int32
}

type taker struct {
	kernel
	positions []int // of its arguments in the feed's columns
	args      []*vector.Vector
}

// attach makes the feed serve a kernel that takes some columns of the input.
func (f *feed) attach(k kernel, columns []int, types []operators.Type) {
	t := taker{kernel: k, args: make([]*vector.Vector, len(columns))}
	for _, column := range columns {
		if !slices.Contains(f.columns, column) {
			f.columns, f.copies = append(f.columns, column), append(f.copies, vector.New(types[column]))
		}
		t.positions = append(t.positions, slices.Index(f.columns, column))
	}
	f.takers, f.values = append(f.takers, t), make([]*vector.Vector, len(f.columns))
}

func (f *feed) add(groups []int32, b *vector.Batch) error {
	rows := f.unskipped(b)
	if len(rows) == 0 {
		return nil
	}
	for i, column := range f.columns {
		f.values[i] = b.Columns[column]
	}
	if len(rows) < b.Len {
		err := f.narrow(groups, rows)
		if err != nil {
			return err
		}
		groups = f.groups
	}
	for _, t := range f.takers {
		for i, position := range t.positions {
			t.args[i] = f.values[position]
		}
		err := t.add(groups, t.args)
		if err != nil {
			return err
		}
	}
	return nil
}

// narrow copies the groups and the values of some rows together.
func (f *feed) narrow(groups, rows []int32) error {
	f.groups = store.Sized(f.groups, len(rows))
	kept := f.groups
	for i, row := range rows {
		kept[i] = groups[row]
	}
	for i, column := range f.columns {
		source := *f.values[i]
		if slices.Contains(f.required, column) { // none of the rows is NULL
			source.Valid = nil
		}
		err := store.Take(f.copies[i], &source, rows)
		if err != nil {
			return err
		}
		f.values[i] = f.copies[i]
	}
	return nil
}

// unskipped returns the rows that pass the filter, and have a value in each required column.
func (f *feed) unskipped(b *vector.Batch) []int32 {
	hasNulls := func(column int) bool { return b.Columns[column].MayHaveNulls() }
	if f.filter < 0 && !slices.ContainsFunc(f.required, hasNulls) {
		return store.All(b.Len)
	}
	f.mask = f.mask[:0].Cover(b.Len)
	if b.Len%64 != 0 {
		f.mask[len(f.mask)-1] >>= 64 - b.Len%64
	}
	for _, column := range f.required {
		f.requireValue(b.Columns[column])
	}
	if f.filter >= 0 {
		f.requireValue(b.Columns[f.filter])
		f.requireTruth(b.Columns[f.filter].Ints[:b.Len])
	}
	f.rows = store.Sized(f.rows, b.Len)
	rows, n := f.rows, 0
	for i, word := range f.mask {
		for ; word != 0; word &= word - 1 {
			rows[n] = int32(64*i + bits.TrailingZeros64(word))
			n++
		}
	}
	return rows[:n]
}

func (s *selection) requireValue(v *vector.Vector) {
	for i := 0; v.MayHaveNulls() && i < len(s.mask); i++ {
		s.mask[i] &= v.Valid[i]
	}
}

func (s *selection) requireTruth(truths []int64) {
	for i, wanted := range s.mask {
		if wanted == 0 {
			continue
		}
		var word uint64
		for bit, truth := range truths[64*i : min(64*i+64, len(truths))] {
			word |= uint64(truth&1) << (bit & 63)
		}
		s.mask[i] &= word
	}
}
