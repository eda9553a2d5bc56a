package keys

import (
	"cmp"
	"math/bits"

	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

// shards is a table of keys of varying length, split by hash so that a worker can fill each part. A key's id is its id
// in its part, after those of the earlier parts.
type shards struct {
	parts  []*Table // a power of two
	firsts []int32  // the first id of each
}

// numberInShards has the worker of each part read every key, as a [filler] does.
func (x *Index) numberInShards(crew Crew, t *store.Table, columns []int, ids []int32) (count int, err error) {
	parts := 1 << (bits.Len(uint(min(crew.Workers, mostRegions))) - 1)
	x.shards = &shards{parts: make([]*Table, parts), firsts: make([]int32, parts)}
	for i := range parts {
		x.shards.parts[i] = NewTable(crew.Context, x.keys, x.account.Another())
	}
	homes := make([]uint8, t.Len())
	err = crew.Each(parts, func(part int) error {
		table, rows := x.shards.parts[part], t.Len()/parts*9/8
		err := cmp.Or(table.Reserve(rows), table.reserveLongKeys(rows, keyBytes(t, columns)/int64(parts)*9/8))
		if err != nil {
			return err
		}
		return crew.serial().eachSegment(t, columns, func(s *Scratch, key []*vector.Vector, first, n int) error {
			err := table.prepare(s, key, n)
			if err != nil {
				return err
			}
			clear(s.ids)
			x.dropNulls(s.ids, key)
			own := x.shards.share(s, part)
			err = table.insert(own, true)
			for i := 0; err == nil && i < len(s.shared); i++ {
				row := s.shared[i]
				ids[first+int(row)], homes[first+int(row)] = own.ids[i]|s.ids[row], uint8(part)
			}
			return err
		})
	})
	for i, part := range x.shards.parts {
		x.shards.firsts[i] = int32(count)
		count += part.Len()
	}
	for row, id := range ids {
		if id >= 0 {
			ids[row] += x.shards.firsts[homes[row]]
		}
	}
	return count, err
}

// share returns those of the prepared keys that belong to a part, and lists their rows in s.shared. It goes by bits of
// the hash that neither a table nor a spill uses.
func (h *shards) share(s *Scratch, part int) *Scratch {
	if s.share == nil {
		s.share = &Scratch{}
	}
	own, rows, n := s.share, store.Sized(s.shared, len(s.hashes)), 0
	for row, hash := range s.hashes {
		rows[n] = int32(row)
		if int(hash>>29)&(len(h.parts)-1) == part {
			n++
		}
	}
	s.shared = rows[:n]
	own.words, own.spans, own.hashes, own.ids = s.words, own.spans[:0], own.hashes[:0], store.Sized(own.ids, n)
	for _, row := range s.shared {
		own.spans, own.hashes = append(own.spans, s.spans[row]), append(own.hashes, s.hashes[row])
	}
	return own
}

// find is [Table.Find], with the ids left in s.
func (h *shards) find(s *Scratch, columns []*vector.Vector, n int) error {
	err := h.parts[0].prepare(s, columns, n)
	if err != nil {
		return err
	}
	for part, table := range h.parts {
		own := h.share(s, part)
		table.probe(own, true, false)
		for i, row := range s.shared {
			id := own.ids[i]
			s.ids[row] = (id + h.firsts[part]) | id>>31
		}
	}
	return nil
}
