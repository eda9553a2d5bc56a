package order

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/wayang/wayang/platforms/local/internal/keys"
	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

const (
	signBit = 1 << 63
	// A digit of a long text is seven bytes, and then one more than the number left. That is moreText if there is
	// another digit. The digit of NULL is all zeros or all ones.
	textBytes = 7
	moreText  = textBytes + 2
)

// word is a part of a key of a fixed width, which orders as an unsigned integer.
type word struct {
	Key
	part    part
	longest int // the bytes of the longest short text
}

type part uint8

const (
	nullPart  part = iota // tells NULLs from values
	wholePart             // an integer or a float
	highPart              // of a wide decimal or an interval
	lowPart
	textPart // a short text, and then its length
)

// wordsOf returns the parts of a key, or nil if it has no fixed width.
func wordsOf(t *store.Table, key Key) []word {
	const offsetBytes = 4
	c, keyType := t.Column(key.Column), t.Types[key.Column]
	longest := int(max(c.Widest()-offsetBytes, 0))
	var parts []part
	switch layout := vector.LayoutOf(keyType); {
	case layout == vector.Spans, c.Wide:
		parts = []part{highPart, lowPart}
	case layout == vector.Ints, layout == vector.Floats:
		parts = []part{wholePart}
	case layout == vector.Strings && !keyType.SortsByKey() && longest <= textBytes:
		parts = []part{textPart}
	default:
		return nil
	}
	var words []word
	if c.Nulls {
		words = append(words, word{Key: key, part: nullPart})
	}
	for _, p := range parts {
		words = append(words, word{key, p, longest})
	}
	return words
}

// read fills dst with the words of v's first values, and returns which of them mean anything.
func (w word) read(dst []uint64, v *vector.Vector) vector.Bitmap {
	switch w.part {
	case nullPart:
		for i := range dst {
			dst[i] = 0
			if v.IsNull(i) != w.NullsFirst {
				dst[i] = 1
			}
		}
		return nil
	case wholePart:
		ascendingPrefixes(dst, v)
	case textPart:
		const lengthBits = 3
		shift := 8 * uint(8-w.longest)
		for i := range dst {
			text := v.Bytes(i)
			dst[i] = firstBytes(text)>>shift<<lengthBits | uint64(len(text))
		}
	default:
		for i := range dst {
			dst[i] = halves(v, i)[w.part-highPart]
		}
	}
	for i := 0; w.Descending && i < len(dst); i++ {
		dst[i] = ^dst[i]
	}
	return v.Valid
}

func halves(v *vector.Vector, i int) [2]uint64 {
	if v.Layout == vector.Spans {
		days, micros := keys.SpanWords(v.Spans[i])
		return [2]uint64{uint64(days) ^ signBit, uint64(micros)}
	}
	d := v.Decimal(i)
	return [2]uint64{uint64(d.Hi) ^ signBit, d.Lo}
}

// loader is one worker's memory for computing digits.
type loader struct {
	words, packed []uint64
	rows          []int32
	columns       []*vector.Vector // as in the table, for those that were wanted
	texts         [][]byte
	warmed        byte // keeps the loads that only warm the cache from being compiled away
}

// packFields fills digits for some rows, which are the first of some columns.
func (l *loader) packFields(digits []uint64, s *step, columns []*vector.Vector, rows []int32) {
	clear(digits)
	l.words = store.Sized(l.words, len(digits))
	words := l.words[:len(digits)]
	for _, f := range s.fields {
		var valid vector.Bitmap
		if f.ranks == nil {
			valid = f.read(words, columns[f.Column])
		}
		for i := 0; f.ranks != nil && i < len(rows); i++ {
			words[i] = uint64(f.ranks[rows[i]])
		}
		for i := 0; len(valid) > 0 && i < len(words); i++ {
			if !valid.Has(i) {
				words[i] = f.least
			}
		}
		least, mask, from, at := f.least, uint64(math.MaxUint64)>>(64-f.width), uint(f.from)&63, uint(f.at)&63
		for i, word := range words {
			digits[i] |= (word - least) >> from & mask << at
		}
	}
}

// gatherFields fills digits for some rows of a table.
func (l *loader) gatherFields(digits []uint64, s *step, t *store.Table, rows []int32) error {
	l.columns = store.Extended(l.columns, len(t.Types))
	for from := 0; from < len(rows); from += vector.BatchRows {
		to := min(from+vector.BatchRows, len(rows))
		gathered := -1
		for _, f := range s.fields {
			if f.ranks != nil || f.Column == gathered {
				continue
			}
			gathered = f.Column
			if l.columns[f.Column] == nil {
				l.columns[f.Column] = vector.New(t.Types[f.Column])
			}
			err := t.Gather(l.columns[f.Column], f.Column, rows[from:to])
			if err != nil {
				return err
			}
		}
		l.packFields(digits[from:to], s, l.columns, rows[from:to])
	}
	return nil
}

// textKey is a key of long texts.
type textKey struct {
	Key
	column *store.Column
}

var emptyText = []byte{}

// textsOf returns the values of some rows, without a copy. Only a NULL is nil.
func (l *loader) textsOf(key *textKey, rows []int32) [][]byte {
	l.texts = store.Sized(l.texts, len(rows))
	texts := l.texts
	for i, row := range rows {
		v, at := key.column.At(row)
		texts[i] = v.Data[v.Offsets[at]:v.Offsets[at+1]]
	}
	for i, text := range texts {
		if len(text) > 0 {
			l.warmed += text[0] + text[len(text)-1]
		} else {
			texts[i] = emptyText
		}
	}
	for i := 0; key.column.Nulls && i < len(rows); i++ {
		if key.column.IsNull(rows[i]) {
			texts[i] = nil
		}
	}
	return texts
}

// commonLength returns how many bytes after an offset some texts all have in common with another. It gives 0 rather
// than a few, so that texts that differ early cost next to nothing.
func commonLength(texts [][]byte, other []byte, offset int) int {
	const few = 4
	common := other[offset:]
	for _, text := range texts {
		text = text[offset:]
		same, most := 0, min(len(text), len(common))
		for ; same+8 <= most; same += 8 {
			difference := binary.LittleEndian.Uint64(text[same:]) ^ binary.LittleEndian.Uint64(common[same:])
			if difference != 0 {
				most = same + bits.TrailingZeros64(difference)/8
				same = most
				break
			}
		}
		for same < most && text[same] == common[same] {
			same++
		}
		if same < few {
			return 0
		}
		common = common[:same]
	}
	return len(common)
}

// load fills digits from the first texts, at an offset.
func (k *textKey) load(digits []uint64, texts [][]byte, offset int) {
	var flip, null uint64
	if k.Descending {
		flip = math.MaxUint64
	}
	if !k.NullsFirst {
		null = math.MaxUint64
	}
	for i, text := range texts[:len(digits)] {
		if text == nil {
			digits[i] = null
			continue
		}
		rest := text[offset:]
		digits[i] = (firstBytes(rest)&^0xff | uint64(min(len(rest)+1, moreText))) ^ flip
	}
}

// goesOn reports whether the text that has a digit has another.
func (k *textKey) goesOn(digit uint64) bool {
	if k.Descending {
		digit = ^digit
	}
	return uint8(digit) == moreText
}
