package parquet

import (
	"bytes"
	"errors"
	"math"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go/format"

	"github.com/wayang/wayang/internal/base/simd"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

var (
	errBadCode = corrupt("a value is not in its dictionary")
	errNotUTF8 = errors.New("its text is not UTF-8; read it as BYTES with the option types")
)

// valueReader decodes the values of a leaf's pages into a vector that it reuses.
type valueReader struct {
	leaf *leaf
	out  *vector.Vector

	dictionary     *vector.Vector
	dictionaryPage []byte           // that a dictionary of text was decoded from
	hasDictionary  bool             // in this chunk
	large          *largeDictionary // in place of dictionary, until a value repeats

	encoding   format.Encoding // of the page: PLAIN, RLE for booleans, or RLE_DICTIONARY
	plain      []byte
	stream     *pageStream // in place of plain, for a large page
	runs       runs
	codes      []int32
	picked     []byte
	transcoder transcoder
}

// comparedBytes is the largest dictionary page that is kept, to see whether the next row group has the same one.
const comparedBytes = 64 << 10

func (r *valueReader) startDictionary(size int) error {
	if size < 0 || r.hasDictionary || r.leaf.physical == format.Boolean {
		return corrupt("a dictionary page is not valid")
	}
	r.hasDictionary = true
	return nil
}

func (r *valueReader) setLargeDictionary(page largePage, size int) error {
	if err := r.startDictionary(size); err != nil {
		return err
	}
	stream, err := page.open()
	r.dictionary, r.dictionaryPage = nil, nil
	r.large = &largeDictionary{page: page, size: size, stream: stream}
	return err
}

func (r *valueReader) setDictionary(page []byte, size int) error {
	if err := r.startDictionary(size); err != nil {
		return err
	}
	if size == 0 {
		r.dictionary = vector.New(r.out.Type)
		return nil
	}
	switch isText := holdsBytes(r.out.Type); {
	case !isText && r.dictionary != nil:
		r.dictionary.Reset()
	case !isText:
		r.dictionary = vector.New(r.out.Type)
	case r.dictionary != nil && r.dictionary.Len == size && bytes.Equal(page, r.dictionaryPage):
		return nil // consumers keep what they have computed for this address
	default:
		r.dictionary = vector.New(r.out.Type) // consumers may still hold the last one
		r.dictionary.Data = make([]byte, 0, len(page))
		r.dictionaryPage = r.dictionaryPage[:0]
		if len(page) <= comparedBytes {
			r.dictionaryPage = append(r.dictionaryPage, page...)
		}
	}
	if _, err := r.leaf.decode(r.dictionary, page, size); err != nil {
		return err
	}
	return checkText(r.dictionary)
}

func (r *valueReader) setPage(page dataPage) (err error) {
	const maxCodeWidth = 32
	r.stream = page.stream
	switch {
	case len(page.values) > 0 && usesDictionary(page.encoding):
		if !r.hasDictionary || page.values[0] > maxCodeWidth {
			return errBadCode
		}
		r.encoding = format.RLEDictionary
		r.runs.reset(page.values[1:], int(page.values[0]))
	case page.encoding == format.RLE && r.leaf.physical == format.Boolean:
		bits, _, _ := cutLengthPrefixed(page.values) // without any, reading one fails
		r.encoding = format.RLE
		r.runs.reset(bits, 1)
	default:
		r.encoding = format.Plain
		r.plain, err = r.transcoder.plain(r.leaf, page)
	}
	return err
}

// thatFit lowers a number of texts to those that a stream has ready, or that a dictionary's average length allows.
func (r *valueReader) thatFit(n int) (int, error) {
	stream, coded := r.stream, r.encoding == format.RLEDictionary
	if coded && r.large != nil {
		stream = r.large.stream
	}
	switch {
	case stream != nil && stream.left > 0:
		return stream.ready(r.leaf, n)
	case coded && r.large != nil:
		return min(n, vector.RowsFor(int64(r.large.page.fullSize/max(r.large.size, 1)))), nil
	case coded:
		return min(n, vector.RowsFor(int64(len(r.dictionary.Data)/max(r.dictionary.Len, 1)))), nil
	default:
		return n, nil
	}
}

// read appends the page's next n values to r.out.
func (r *valueReader) read(n int) (err error) {
	v := r.out
	switch {
	case n == 0:
		return nil
	case r.stream != nil:
		r.spellOut()
		return r.stream.decode(r.leaf, v, n)
	case r.encoding == format.Plain:
		r.spellOut()
		r.plain, err = r.leaf.decode(v, r.plain, n)
		return err
	case r.keepsCodes():
		codes := r.addCodes(n)
		if err := r.runs.read(codes); err != nil {
			return err
		}
		return checkCodes(codes, r.dictionary.Len)
	}
	streamed, err := r.readCodes(n)
	if err != nil {
		return err
	}
	if streamed {
		return r.large.stream.decode(r.leaf, v, n)
	}
	return r.appendCodes()
}

// keepsCodes reports whether r.out can take codes in place of their texts.
func (r *valueReader) keepsCodes() bool {
	v := r.out
	return v.Layout == vector.Dictionary || v.Layout == vector.Strings && v.Len == 0 && r.large == nil
}

// addCodes adds n codes to r.out, for the caller to fill.
func (r *valueReader) addCodes(n int) (added []int32) {
	v := r.out
	v.Layout, v.Dict = vector.Dictionary, r.dictionary
	v.Codes, added = extend(v.Codes, n)
	v.Advance(n)
	return added
}

// readCodes reads n codes into r.codes. It reports whether their values are the next ones in the stream of a large
// dictionary. If they are not, it loads that dictionary.
func (r *valueReader) readCodes(n int) (streamed bool, err error) {
	r.codes, _ = extend(r.codes[:0], n)
	if err := r.runs.read(r.codes); err != nil {
		return false, err
	}
	large := r.large
	if large == nil || large.continuesWith(r.codes) {
		return large != nil, nil
	}
	r.dictionary, r.large = vector.New(r.out.Type), nil
	return false, large.load(r.leaf, r.dictionary)
}

// appendCodes appends the value of each of r.codes.
func (r *valueReader) appendCodes() error {
	v, dictionary := r.out, r.dictionary
	switch {
	case len(r.codes) == 0:
		return nil
	case r.encoding == format.RLE:
		return appendLookedUp(v, &v.Ints, []int64{0, 1}, r.codes)
	case v.Layout == vector.Ints && dictionary.Layout == vector.Ints:
		return appendLookedUp(v, &v.Ints, dictionary.Ints, r.codes)
	case v.Layout == vector.Floats:
		return appendLookedUp(v, &v.Floats, dictionary.Floats, r.codes)
	}
	if err := checkCodes(r.codes, dictionary.Len); err != nil {
		return err
	}
	if r.keepsCodes() {
		copy(r.addCodes(len(r.codes)), r.codes)
	} else {
		v.AppendRows(dictionary, r.codes)
	}
	return nil
}

// spellOut replaces codes by their text, for a batch in which the writer gave up its dictionary.
func (r *valueReader) spellOut() {
	if v := r.out; v.Layout == vector.Dictionary {
		codes := v.Codes
		v.Reset()
		v.AppendRows(r.dictionary, codes)
	}
}

func checkText(v *vector.Vector) error {
	switch {
	case len(v.Data) > math.MaxInt32:
		return errTooLarge
	case v.Type.Kind == operators.KindText && !utf8.Valid(v.Data):
		return errNotUTF8
	default:
		return nil
	}
}

func appendLookedUp[T int64 | float64](v *vector.Vector, values *[]T, dictionary []T, codes []int32) error {
	var out []T
	*values, out = extend(*values, len(codes))
	v.Advance(len(codes))
	if !lookUp(out, dictionary, codes) {
		return errBadCode
	}
	return nil
}

func lookUp[T int64 | float64](out, dictionary []T, codes []int32) bool {
	out = out[:len(codes)]
	for i, code := range codes {
		if uint(uint32(code)) >= uint(len(dictionary)) {
			return false
		}
		out[i] = dictionary[uint32(code)]
	}
	return true
}

// checkCodes takes at least one code.
func checkCodes(codes []int32, size int) error {
	if simd.MaxUnsigned(codes) >= uint32(size) {
		return errBadCode
	}
	return nil
}
