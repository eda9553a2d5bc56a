package core

import (
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// NewBatch returns an empty batch with a vector for each field.
func NewBatch(fields []operators.Field) *vector.Batch {
	batch := new(vector.Batch)
	for _, field := range fields {
		batch.Columns = append(batch.Columns, vector.New(field.Type))
	}
	return batch
}

// rowRange is the rows of a batch from from up to to.
type rowRange struct {
	batch    *vector.Batch
	from, to int
}

func (r rowRange) len() int { return r.to - r.from }

func (r rowRange) appendTo(dst *vector.Batch) {
	for i, v := range dst.Columns {
		v.AppendRange(r.batch.Columns[i], r.from, r.to)
	}
	dst.Len += r.len()
}

// within returns the first rows that fit in room, but at least one, and their bytes.
func (r rowRange) within(room int64) (rowRange, int64) {
	for {
		bytes := r.batch.RangeSize(r.from, r.to)
		for _, v := range r.batch.Columns {
			bytes += memberNameBytes(v, r.from, r.to)
		}
		if bytes <= room || r.len() == 1 {
			return r, bytes
		}
		r.to = r.from + r.len()/2
	}
}

// memberNameBytes returns what the names of structs' members add to some values, which clients get as JSON.
func memberNameBytes(v *vector.Vector, from, to int) (bytes int64) {
	switch v.Layout {
	case vector.Lists:
		return memberNameBytes(v.Children[0], int(v.Offsets[from]), int(v.Offsets[to]))
	case vector.Structs:
		for i, member := range v.Type.Members() {
			bytes += int64(len(member.Name)*(to-from)) + memberNameBytes(v.Children[i], from, to)
		}
	}
	return bytes
}
