package keys

import (
	"encoding/binary"
	"math"
	"math/bits"
	"unsafe"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

// Key describes one column of a key.
type Key struct {
	Type operators.Type
	// Strict says that a NULL here matches nothing, as under = in a join. Otherwise NULLs are equal.
	Strict bool
}

// width returns the words that a value of type t takes, or 0 if that varies.
func width(t operators.Type) int {
	switch layout := vector.LayoutOf(t); {
	case layout == vector.Spans, t.Kind == operators.KindDecimal && t.Precision > 18:
		return 2
	case layout == vector.Ints, layout == vector.Floats:
		return 1
	default:
		return 0
	}
}

// FloatWord returns a word that orders, unsigned, as SQL orders floats: -0 is 0, and NaN is one largest value.
func FloatWord(f float64) uint64 {
	switch {
	case math.IsNaN(f):
		return math.MaxUint64
	case f >= 0:
		return math.Float64bits(f) | 1<<63
	default:
		return ^math.Float64bits(f)
	}
}

// SpanWords returns the whole days of an interval, at 30 to the month, and the microseconds left over.
func SpanWords(s operators.Span) (days, micros int64) {
	const day = 24 * 60 * 60 * 1_000_000
	days, micros = int64(s.Months)*30+int64(s.Days)+s.Micros/day, s.Micros%day
	if micros < 0 {
		return days - 1, micros + day
	}
	return days, micros
}

// layout says how a key becomes words that are equal exactly when the keys are. One column of one word is that word.
// Strict columns of fixed widths are their words in turn. Any other key is packed.
type layout struct {
	keys           []Key
	single, packed bool
	fixed          int // the words of the columns of fixed width
}

func newLayout(keys []Key) layout {
	l := layout{keys: keys, single: len(keys) == 1 && width(keys[0].Type) == 1}
	for _, key := range keys {
		l.fixed += width(key.Type)
		l.packed = l.packed || !l.single && (!key.Strict || width(key.Type) == 0)
	}
	return l
}

// Scratch is one goroutine's working memory for a batch of keys. What a call returns is valid until the next.
type Scratch struct {
	words  []uint64      // the keys: in buffer, or where they already were
	spans  []span        // of each key in words, unless it is single
	valid  vector.Bitmap // of a single key
	hashes []uint64
	ids    []int32
	fresh  []int32

	buffer, column []uint64
	validBuffer    vector.Bitmap
	cursors        []int
	texts          []*vector.Vector
	combined       []*vector.Vector // see [composite]
	share          *Scratch         // see [shards]
	shared         []int32
	warmed         uint64 // keeps the loads that only warm the cache from being compiled away
}

type span struct{ from, to uint32 }

func (s *Scratch) key(row int) []uint64 { return s.words[s.spans[row].from:s.spans[row].to] }

func mix(h, word uint64) uint64 {
	hi, lo := bits.Mul64(h^word^0x2d358dccaa6c78a5, 0x9e3779b97f4a7c15)
	return hi ^ lo
}

func hashOf(key []uint64) (h uint64) {
	for _, word := range key {
		h = mix(h, word)
	}
	return h
}

func bytesOf(words []uint64) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), 8*len(words))
}

// encode makes words of n keys.
func (s *Scratch) encode(l *layout, columns []*vector.Vector, n int) error {
	switch {
	case l.packed:
		return s.pack(l, columns, n)
	case l.single:
		s.words, s.valid = s.wordsOf(columns[0], n, 0), columns[0].Valid
	default:
		s.encodeFixed(l, columns, n)
	}
	return nil
}

func (s *Scratch) encodeFixed(l *layout, columns []*vector.Vector, n int) {
	s.buffer, s.spans = store.Sized(s.buffer, n*l.fixed), store.Sized(s.spans, n)
	s.words = s.buffer
	for i := range s.spans {
		s.spans[i] = span{uint32(i * l.fixed), uint32((i + 1) * l.fixed)}
	}
	words, stride, at := s.words, l.fixed, 0
	for c, key := range l.keys {
		v := columns[c]
		for part := range width(key.Type) {
			for i, word := range s.wordsOf(v, n, part) {
				words[i*stride+at] = word
			}
			for i := 0; v.MayHaveNulls() && i < n; i++ {
				if v.IsNull(i) {
					words[i*stride+at] = 0
				}
			}
			at++
		}
	}
}

// wordsOf returns the first word (part 0) or the second of each of n values of a fixed width.
func (s *Scratch) wordsOf(v *vector.Vector, n, part int) []uint64 {
	if v.Layout == vector.Ints && part == 0 {
		return unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(v.Ints[:n]))), n)
	}
	s.column = store.Sized(s.column, n)
	words := s.column
	switch v.Layout {
	case vector.Floats:
		for i, f := range v.Floats[:n] {
			words[i] = FloatWord(f)
		}
	case vector.Spans:
		for i, value := range v.Spans[:n] {
			days, micros := SpanWords(value)
			words[i] = uint64([2]int64{days, micros}[part])
		}
	default:
		for i := range words {
			d := v.Decimal(i)
			words[i] = [2]uint64{d.Lo, uint64(d.Hi)}[part]
		}
	}
	return words
}

// hash hashes the keys that were encoded. The hash of a single NULL is 0.
func (s *Scratch) hash(l *layout) {
	if l.single {
		s.hashWords()
		return
	}
	s.hashes = store.Sized(s.hashes, len(s.spans))
	hashes, words := s.hashes, s.words
	if l.packed {
		for i, at := range s.spans {
			hashes[i] = hashPacked(words[at.from:at.to])
		}
		return
	}
	for i, at := range s.spans {
		hashes[i] = hashOf(words[at.from:at.to])
	}
}

func (s *Scratch) hashWords() {
	s.hashes = store.Sized(s.hashes, len(s.words))
	hashes := s.hashes
	for i, word := range s.words {
		hashes[i] = mix(0, word)
	}
	for i := 0; len(s.valid) > 0 && i < len(hashes); i++ {
		if !s.valid.Has(i) {
			hashes[i] = 0
		}
	}
}

func (l *layout) hashOf(key []uint64) uint64 {
	if !l.packed {
		return hashOf(key)
	}
	return hashPacked(key)
}

func hashPacked(key []uint64) uint64 {
	h := mix(0, withoutID(key[0]))
	for key = key[1:]; len(key) >= 2; key = key[2:] { // two words for each multiplication
		hi, lo := bits.Mul64(key[0]^0x8bb84b93962eacc9, key[1]^h)
		h = hi ^ lo ^ h
	}
	if len(key) > 0 {
		h = mix(h, key[0])
	}
	return h
}

// flatten turns values into bytes that are equal exactly when the values are.
func flatten(v *vector.Vector, n int) *vector.Vector {
	flat := vector.New(operators.Bytes)
	for i := range n {
		flat.Data = appendValue(flat.Data, v, i)
		flat.EndValue()
	}
	return flat
}

func appendValue(out []byte, v *vector.Vector, i int) []byte {
	if v.IsNull(i) {
		return append(out, 0)
	}
	out = append(out, 1)
	switch v.Layout {
	case vector.Floats:
		return binary.LittleEndian.AppendUint64(out, FloatWord(v.Floats[i]))
	case vector.Spans:
		days, micros := SpanWords(v.Spans[i])
		return binary.AppendVarint(binary.AppendVarint(out, days), micros)
	case vector.Strings, vector.Dictionary:
		if v.Type.EqualsByKey() {
			start := len(out)
			out = v.Type.SortKey(append(out, make([]byte, lengthBytes)...), v.Text(i))
			binary.LittleEndian.PutUint32(out[start:], uint32(len(out)-start))
			return out
		}
		return append(binary.AppendUvarint(out, uint64(len(v.Bytes(i)))), v.Bytes(i)...)
	case vector.Lists:
		out = binary.AppendUvarint(out, uint64(v.Offsets[i+1]-v.Offsets[i]))
		for j := v.Offsets[i]; j < v.Offsets[i+1]; j++ {
			out = appendValue(out, v.Children[0], int(j))
		}
		return out
	case vector.Structs:
		for _, member := range v.Children {
			out = appendValue(out, member, i)
		}
		return out
	default:
		d := v.Decimal(i)
		return binary.AppendVarint(binary.AppendVarint(out, int64(d.Lo)), d.Hi)
	}
}
