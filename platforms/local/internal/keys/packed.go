package keys

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"sort"

	"golang.org/x/sys/cpu"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

// A packed key takes few bytes, since a large table's time goes into fetching memory. It starts with room for its id,
// and is padded with zeros to whole words. In between, each word of a value of fixed width and each other value is a
// byte that gives a length, and then so many bytes. A word is in zigzag form, without its high zeros.
const (
	idBytes     = 4
	lengthBytes = 4
	longLength  = 0xfe // the length follows, in lengthBytes
	nullLength  = 0xff

	// moveBytes is what one move copies. A write may go that far past the end of a value.
	moveBytes = 16
)

// idIn returns the id in the first word of a packed key.
func idIn(first uint64) int32 {
	if cpu.IsBigEndian {
		return int32(first >> 32)
	}
	return int32(first)
}

func withID(first uint64, id int32) uint64 {
	if cpu.IsBigEndian {
		return withoutID(first) | uint64(id)<<32
	}
	return withoutID(first) | uint64(id)
}

func withoutID(first uint64) uint64 {
	if cpu.IsBigEndian {
		return first & math.MaxUint32
	}
	return first &^ math.MaxUint32
}

// content returns the bytes of a key that tell it from others.
func (l *layout) content(key []uint64) []byte {
	if l.packed {
		return bytesOf(key)[idBytes:]
	}
	return bytesOf(key)
}

// pack encodes n keys a column at a time. Each key gets room for the most that it could take.
func (s *Scratch) pack(l *layout, columns []*vector.Vector, n int) error {
	err := s.allot(l, columns, n)
	if err != nil {
		return err
	}
	data := bytesOf(s.words)
	for c, key := range l.keys {
		v := columns[c]
		if width(key.Type) == 0 {
			packTexts(data, s.cursors, s.texts[c], v.Valid)
		}
		for part := range width(key.Type) {
			packWords(data, s.cursors, s.wordsOf(v, n, part), v.Valid)
		}
	}
	spans := s.spans
	for i, end := range s.cursors {
		binary.LittleEndian.PutUint64(data[end:], 0)
		spans[i].to = uint32((end + 7) >> 3)
	}
	return nil
}

// allot finds where each key starts, and points its cursor past the id.
func (s *Scratch) allot(l *layout, columns []*vector.Vector, n int) error {
	s.cursors, s.spans, s.texts = store.Sized(s.cursors, n), store.Sized(s.spans, n), store.Sized(s.texts, len(l.keys))
	sizes, spans := s.cursors, s.spans
	clear(sizes)
	common := idBytes + l.fixed*(1+8) + moveBytes
	for c, key := range l.keys {
		if width(key.Type) > 0 {
			continue
		}
		text := columns[c]
		if !Restores(key.Type) {
			text = flatten(text, n)
		}
		if store.Overfull(text) {
			return store.ErrTooLong
		}
		s.texts[c], common = text, common+1+lengthBytes
		addLengths(sizes, text)
	}
	words := 0
	for i, size := range sizes {
		spans[i].from, s.cursors[i] = uint32(words), 8*words+idBytes
		words += (common + size + 7) >> 3
	}
	if int64(words) > math.MaxUint32 {
		return store.ErrTooLong
	}
	s.buffer = store.Sized(s.buffer, words)
	s.words = s.buffer
	return nil
}

func addLengths(sizes []int, text *vector.Vector) {
	if text.Layout == vector.Dictionary {
		offsets := text.Dict.Offsets
		for i, code := range text.Codes[:len(sizes)] {
			sizes[i] += int(offsets[code+1] - offsets[code])
		}
		return
	}
	offsets := text.Offsets[:len(sizes)+1]
	for i := range sizes {
		sizes[i] += int(offsets[i+1] - offsets[i])
	}
}

func packWords(data []byte, cursors []int, words []uint64, valid vector.Bitmap) {
	for i, word := range words {
		at := cursors[i]
		if len(valid) > 0 && !valid.Has(i) {
			data[at], cursors[i] = nullLength, at+1
			continue
		}
		zigzag := word<<1 ^ uint64(int64(word)>>63)
		length, out := (bits.Len64(zigzag)+7)>>3, (*[9]byte)(data[at:])
		out[0] = byte(length)
		binary.LittleEndian.PutUint64(out[1:], zigzag)
		cursors[i] = at + 1 + length
	}
}

func packTexts(data []byte, cursors []int, text *vector.Vector, valid vector.Bitmap) {
	entries := store.All(len(cursors))
	if text.Layout == vector.Dictionary {
		entries, text = text.Codes[:len(cursors)], text.Dict
	}
	offsets, source := text.Offsets, text.Data
	for i, entry := range entries {
		at := cursors[i]
		if len(valid) > 0 && !valid.Has(i) {
			data[at], cursors[i] = nullLength, at+1
			continue
		}
		from, to := int(offsets[entry]), int(offsets[entry+1])
		length := to - from
		data[at] = byte(min(length, longLength))
		at++
		switch {
		case length <= moveBytes && from+moveBytes <= len(source):
			*(*[moveBytes]byte)(data[at:]) = [moveBytes]byte(source[from:])
		case length < longLength:
			copy(data[at:], source[from:to])
		default:
			binary.LittleEndian.PutUint32(data[at:], uint32(length))
			at += lengthBytes
			copy(data[at:], source[from:to])
		}
		cursors[i] = at + length
	}
}

// Restores reports whether a table can give back its keys' values of type t. It cannot if equal values may differ,
// as 0 and -0 do.
func Restores(t operators.Type) bool {
	layout := vector.LayoutOf(t)
	return layout == vector.Ints || layout == vector.Strings && !t.EqualsByKey()
}

// Fit returns how many of the keys from id from up to to make one batch: at least one.
func (t *Table) Fit(from, to int) int {
	if !t.packed {
		return to - from
	}
	tooLarge := func(i int) bool { return t.starts[from+i+1]-t.starts[from] > vector.BatchBytes/8 }
	return max(sort.Search(to-from, tooLarge), 1)
}

// Values replaces the values of a vector for each column with those of some keys. It skips a column whose type the
// table cannot restore. The key must be one for [Grouping].
func (t *Table) Values(s *Scratch, dst []*vector.Vector, ids []int32) {
	t.refer(s, ids)
	data := bytesOf(s.words)
	if t.packed {
		s.cursors = store.Sized(s.cursors, len(ids))
		for i, at := range s.spans {
			s.cursors[i] = 8*int(at.from) + idBytes
		}
	}
	for c, key := range t.keys {
		if !Restores(key.Type) {
			for parts := max(width(key.Type), 1); t.packed && parts > 0; parts-- {
				skip(data, s.cursors)
			}
			continue
		}
		v := dst[c]
		v.Reset()
		v.Len = len(ids)
		switch {
		case t.single:
			v.Ints, v.Valid = store.Sized(v.Ints, len(ids)), append(v.Valid, s.valid...)
			copy(s.wordsOf(v, len(ids), 0), s.words)
		case width(key.Type) == 0:
			unpackTexts(v, data, s.cursors)
		case width(key.Type) == 1:
			unpackWords(v, data, s.cursors)
		default:
			unpackWides(v, data, s.cursors)
		}
	}
}

// valueAt returns where the bytes of the value at a cursor are. A NULL has none.
func valueAt(data []byte, at int) (from, to int) {
	switch length := int(data[at]); length {
	case nullLength:
		return at + 1, at + 1
	case longLength:
		from = at + 1 + lengthBytes
		return from, from + int(binary.LittleEndian.Uint32(data[at+1:]))
	default:
		return at + 1, at + 1 + length
	}
}

func skip(data []byte, cursors []int) {
	for i, at := range cursors {
		_, cursors[i] = valueAt(data, at)
	}
}

func unpackTexts(v *vector.Vector, data []byte, cursors []int) {
	v.Offsets = slices.Grow(v.Offsets, len(cursors))
	out := v.Data
	for i, at := range cursors {
		if data[at] == nullLength {
			v.SetNull(i)
		}
		from, to := valueAt(data, at)
		end := len(out)
		if to-from <= moveBytes && from+moveBytes <= len(data) && end+moveBytes <= cap(out) {
			*(*[moveBytes]byte)(out[end : end+moveBytes]) = [moveBytes]byte(data[from:])
			out = out[:end+to-from]
		} else {
			out = append(out, data[from:to]...)
		}
		v.Offsets, cursors[i] = append(v.Offsets, int32(len(out))), to
	}
	v.Data = out
}

func unpackWords(v *vector.Vector, data []byte, cursors []int) {
	v.Ints = store.Sized(v.Ints, len(cursors))
	for i, at := range cursors {
		length := int(data[at])
		if length == nullLength {
			v.SetNull(i)
			length = 0
		}
		rest := data[at+1:]
		if len(rest) < 8 {
			rest = append(make([]byte, 0, 8), rest...)[:8]
		}
		zigzag := binary.LittleEndian.Uint64(rest) & (1<<(8*uint(length)) - 1)
		v.Ints[i], cursors[i] = int64(zigzag>>1)^-int64(zigzag&1), at+1+length
	}
}

// unpackWides reads decimals of two words. It leaves them narrow if they all are.
func unpackWides(v *vector.Vector, data []byte, cursors []int) {
	unpackWords(v, data, cursors)
	highs := &vector.Vector{Len: v.Len}
	unpackWords(highs, data, cursors)
	if slices.EqualFunc(v.Ints, highs.Ints, func(low, high int64) bool { return high == low>>63 }) {
		return
	}
	v.Widen()
	for i, high := range highs.Ints {
		v.Wides[i].Hi = high
	}
}
