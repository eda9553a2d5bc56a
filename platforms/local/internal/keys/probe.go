package keys

import (
	"slices"

	"github.com/wayang/wayang/platforms/local/internal/store"
)

// probe looks for the keys of a scratch, and may insert those that it does not find.
func (t *Table) probe(s *Scratch, cold, insert bool) {
	s.ids, s.fresh = store.Sized(s.ids, len(s.hashes)), s.fresh[:0]
	if cold {
		s.warmed = t.warm(s)
	}
	switch {
	case t.single:
		t.probeCells(s, insert)
	case t.packed:
		t.probePacked(s, insert)
	default:
		t.probeFixed(s, insert)
	}
}

// warm reads each key's first slot, and then the key that it may lead to. The loops are short and have no branch that
// depends on what they read, so their cache misses overlap.
func (t *Table) warm(s *Scratch) (sum uint64) {
	cells, slots, words, shift := t.cells, t.slots, t.words, t.shift&63
	if t.single {
		for _, h := range s.hashes {
			sum += cells[h>>shift].key
		}
		return sum
	}
	for _, h := range s.hashes {
		sum += slots[h>>shift]
	}
	if len(words) == 0 {
		return sum
	}
	stride, back, last := uint64(t.fixed), uint64(t.fixed), uint64(len(words)-1)
	if t.packed {
		stride, back = 1, 0
	}
	s.column = store.Sized(s.column, len(s.hashes))
	starts := s.column
	for i, h := range s.hashes {
		slot := slots[h>>shift]
		matches := uint64(int64((slot^h)>>32-1) >> 63) // all ones, or zero
		starts[i] = (uint64(uint32(slot))*stride - back) & matches
	}
	for i, at := range s.spans {
		start := min(starts[i], last)
		rest := uint64(at.to-at.from) - 1
		sum += words[start] + words[min(start+rest/2, last)] + words[min(start+rest, last)]
	}
	return sum
}

func (t *Table) probeCells(s *Scratch, insert bool) {
	cells, mask, shift := t.cells, uint64(len(t.cells)-1), t.shift&63
	ids, hashes, valid := s.ids, s.hashes, s.valid
	for i, key := range s.words {
		if len(valid) > 0 && !valid.Has(i) {
			if t.nullID == 0 && insert {
				t.markNull(t.count)
				t.nullID = t.admit(s, i)
			}
			ids[i] = t.nullID - 1
			continue
		}
		at := hashes[i] >> shift
		for cells[at].key != key && cells[at].id != 0 {
			at = (at + 1) & mask
		}
		if insert && cells[at].id == 0 {
			cells[at] = cell{key, t.admit(s, i)}
		}
		ids[i] = cells[at].id - 1
	}
}

// admit stores row i's single key, and returns its id plus one.
func (t *Table) admit(s *Scratch, i int) int32 {
	t.count++
	t.words, s.fresh = append(t.words, s.words[i]), append(s.fresh, int32(i))
	return int32(t.count)
}

func (t *Table) probeFixed(s *Scratch, insert bool) {
	slots, mask, shift := t.slots, uint64(len(t.slots)-1), t.shift&63
	for i, h := range s.hashes {
		key, at := s.key(i), h>>shift
		for slots[at] != 0 && (slots[at]>>32 != h>>32 || !slices.Equal(key, t.key(int(uint32(slots[at]))-1))) {
			at = (at + 1) & mask
		}
		if insert && slots[at] == 0 {
			slots[at], s.fresh = h>>32<<32|t.store(key), append(s.fresh, int32(i))
		}
		s.ids[i] = int32(slots[at]) - 1
	}
}

func (t *Table) probePacked(s *Scratch, insert bool) {
	slots, mask, shift := t.slots, uint64(len(t.slots)-1), t.shift&63
	ids := s.ids
	for i, h := range s.hashes {
		key, id := s.key(i), int32(-1)
		for at := h >> shift; ; at = (at + 1) & mask {
			slot := slots[at]
			if slot == 0 {
				if insert {
					id = int32(t.count)
					slots[at], s.fresh = h>>32<<32|t.store(key), append(s.fresh, int32(i))
				}
				break
			}
			if (slot^h)>>32 == 0 && startsWith(t.words[uint32(slot):], key) {
				id = idIn(t.words[uint32(slot)])
				break
			}
		}
		ids[i] = id
	}
}

// startsWith reports whether stored starts with a packed key. No packed key is the start of another.
func startsWith(stored, key []uint64) bool {
	if len(stored) < len(key) {
		return false
	}
	difference := withoutID(stored[0] ^ key[0])
	for i := 1; i < len(key); i++ {
		difference |= stored[i] ^ key[i]
	}
	return difference == 0
}
