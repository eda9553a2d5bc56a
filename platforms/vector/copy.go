package vector

import "slices"

// AppendRows adds copies of the given values of src, in that order. A dictionary's values are spelled out.
func (v *Vector) AppendRows(src *Vector, rows []int32) {
	start := v.Len
	if src.Layout == Wides {
		v.Widen()
	}
	switch v.Layout {
	case Wides:
		for _, row := range rows {
			v.Wides = append(v.Wides, src.Decimal(int(row)))
		}
	case Floats:
		v.Floats = gather(v.Floats, src.Floats, rows)
	case Spans:
		v.Spans = gather(v.Spans, src.Spans, rows)
	case Strings:
		v.appendTexts(src, rows)
	case Lists:
		v.appendLists(src, rows)
	case Structs:
		for i, child := range v.Children {
			child.AppendRows(src.Children[i], rows)
		}
	case Objects:
		if len(rows) > 0 {
			v.objectsLike(src).appendRows(src.objects, rows)
		}
	default:
		v.Ints = gather(v.Ints, src.Ints, rows)
	}
	v.Advance(len(rows))
	v.CopyNulls(start, src, rows)
}

// CopyNulls makes value start+i of v NULL if value rows[i] of src is.
func (v *Vector) CopyNulls(start int, src *Vector, rows []int32) {
	for valid := src.Valid; len(valid) > 0 && len(rows) > 0; {
		n, nulls := min(len(rows), 64-start&63), uint64(0)
		for i, row := range rows[:n] {
			nulls |= (^valid[row>>6] >> (row & 63) & 1) << (i & 63)
		}
		v.setNulls(start, nulls)
		start, rows = start+n, rows[n:]
	}
}

// setNulls makes value start+i NULL for each bit i. They must lie within one word of the bitmap.
func (v *Vector) setNulls(start int, nulls uint64) {
	if nulls != 0 {
		v.Valid = v.Valid.Cover(v.Len)
		v.Valid[start>>6] &^= nulls << (start & 63)
	}
}

// appendLists copies the elements of adjacent lists together.
func (v *Vector) appendLists(src *Vector, rows []int32) {
	elements := v.Children[0]
	var from, to int32 // the elements that wait to be copied
	for _, row := range rows {
		if src.Offsets[row] != to {
			elements.AppendRange(src.Children[0], int(from), int(to))
			from = src.Offsets[row]
		}
		to = src.Offsets[row+1]
		v.Offsets = append(v.Offsets, int32(elements.Len)+to-from)
	}
	elements.AppendRange(src.Children[0], int(from), int(to))
}

func (v *Vector) appendTexts(src *Vector, rows []int32) {
	start := len(v.Offsets)
	if src.Layout == Dictionary {
		v.Offsets, src = gather(v.Offsets, src.Codes, rows), src.Dict
	} else {
		v.Offsets = append(v.Offsets, rows...)
	}
	v.spellOut(src, v.Offsets[start:])
}

// spellOut appends the texts at some positions of src to Data, and replaces each position with where its text ends.
func (v *Vector) spellOut(src *Vector, ends []int32) {
	type block [32]byte // a short text takes one move of this, and no call
	offsets, texts, data := src.Offsets, src.Data, v.Data
	for i, at := range ends {
		from, to, end := int(offsets[at]), int(offsets[at+1]), len(data)
		if to-from <= len(block{}) && from+len(block{}) <= len(texts) && end+len(block{}) <= cap(data) {
			moved := *(*block)(texts[from:])
			*(*block)(data[end:cap(data)]) = moved
			data = data[:end+to-from]
		} else {
			data = append(data, texts[from:to]...)
		}
		ends[i] = int32(len(data))
	}
	v.Data = data
}

func gather[T any](dst, src []T, rows []int32) []T {
	start := len(dst)
	dst = slices.Grow(dst, len(rows))[:start+len(rows)]
	out := dst[start:]
	for i, row := range rows {
		out[i] = src[row]
	}
	return dst
}

// AppendRange adds copies of src's values from up to to.
func (v *Vector) AppendRange(src *Vector, from, to int) {
	start := v.Len
	switch {
	case from == to:
		return
	case v.Layout == Ints && src.Layout == Ints:
		v.Ints = append(v.Ints, src.Ints[from:to]...)
	case src.Layout == Floats:
		v.Floats = append(v.Floats, src.Floats[from:to]...)
	case src.Layout == Objects:
		v.objectsLike(src).appendRange(src.objects, from, to)
	case src.Layout == Strings:
		v.appendOffsets(src.Offsets[from:to+1], len(v.Data))
		v.Data = append(v.Data, src.Data[src.Offsets[from]:src.Offsets[to]]...)
	case src.Layout == Dictionary:
		v.Offsets = append(v.Offsets, src.Codes[from:to]...)
		v.spellOut(src.Dict, v.Offsets[len(v.Offsets)-(to-from):])
	case src.Layout == Lists:
		v.appendOffsets(src.Offsets[from:to+1], v.Children[0].Len)
		v.Children[0].AppendRange(src.Children[0], int(src.Offsets[from]), int(src.Offsets[to]))
	case src.Layout == Structs:
		for i, child := range v.Children {
			child.AppendRange(src.Children[i], from, to)
		}
	default:
		rows := make([]int32, to-from)
		for i := range rows {
			rows[i] = int32(from + i)
		}
		v.AppendRows(src, rows)
		return
	}
	v.Advance(to - from)
	for src.MayHaveNulls() && from < to {
		n := min(to-from, 64-start&63, 64-from&63)
		v.setNulls(start, ^src.Valid[from>>6]>>(from&63)&(1<<n-1))
		start, from = start+n, from+n
	}
}

// appendOffsets appends all but the first of some offsets, moved so that the first would be at start.
func (v *Vector) appendOffsets(offsets []int32, start int) {
	shift, first := int32(start)-offsets[0], len(v.Offsets)
	v.Offsets = append(v.Offsets, offsets[1:]...)
	added := v.Offsets[first:]
	for i := range added {
		added[i] += shift
	}
}

// Clone returns a copy that stays valid when v's memory is reused.
func (v *Vector) Clone() *Vector {
	clone := New(v.Type)
	clone.AppendRange(v, 0, v.Len)
	return clone
}
