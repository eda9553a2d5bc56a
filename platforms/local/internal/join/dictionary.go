package join

import (
	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

// entryIDs remembers the id of each entry of the dictionary that the probe side's only key has.
type entryIDs struct {
	dict   *vector.Vector
	rows   int     // that have come with it
	byCode []int32 // empty until enough rows have
	ids    []int32
}

// findByCodes is [prober.find] with one search for each entry of a dictionary. It returns nil if that does not pay.
func (p *prober) findByCodes(v *vector.Vector, rows []int32) ([]int32, error) {
	const mostEntries = 1 << 20
	e := &p.entries
	if e.dict != v.Dict {
		e.dict, e.rows, e.byCode = v.Dict, 0, e.byCode[:0]
	}
	e.rows += len(rows)
	if e.rows < v.Dict.Len || v.Dict.Len > mostEntries || v.MayHaveNulls() && !p.Keys[0].Strict {
		return nil, nil
	}
	for len(e.byCode) < v.Dict.Len {
		from := len(e.byCode)
		entries := vector.Vector{Type: v.Type, Layout: vector.Strings, Len: min(v.Dict.Len-from, vector.BatchRows)}
		entries.Offsets, entries.Data = v.Dict.Offsets[from:][:entries.Len+1], v.Dict.Data
		ids, err := p.index.Find(&p.scratch, []*vector.Vector{&entries}, entries.Len)
		if err != nil {
			return nil, err
		}
		e.byCode = append(e.byCode, ids...)
	}
	if v.Dict.Len == 0 {
		return nil, nil
	}
	e.ids = store.Sized(e.ids, len(rows))
	ids, codes, byCode := e.ids, v.Codes, e.byCode
	for i, row := range rows {
		ids[i] = byCode[codes[row]]
	}
	for i := 0; v.MayHaveNulls() && i < len(rows); i++ {
		ids[i] |= int32(v.Valid[rows[i]>>6]>>(rows[i]&63)&1) - 1
	}
	return ids, nil
}
