package parquet

import (
	"io"

	"github.com/parquet-go/parquet-go/format"

	"github.com/wayang/wayang/platforms/vector"
)

// leafReader reads the levels and values of one leaf, a batch of rows at a time. It does nothing about the rows that
// nobody asks for until somebody asks for a later one, so a page without a wanted row is never decompressed.
type leafReader struct {
	node   *node
	pages  pages
	values valueReader

	row      int64 // of the row group, which the next read starts with
	behind   int64 // how many rows before it the pages have yet to skip
	entries  int   // left in the current page
	unopened bool  // only the header of that page has been read

	repetitions, definitions runs
	presence                 pagePresence // in place of definitions, where there is only one level
	ahead, aheadBuf          []int32      // repetition levels that were decoded while looking for the end of a row

	// A batch of a leaf in a list has reps and defs. That of a flat leaf, which is in no list, has valid, and also
	// defs if they say more than valid does.
	reps, defs []int32
	valid      vector.Bitmap // empty if every row has a value
	sparse     bool          // only some of the values were read
	placed     []int32       // the rows of those values

	picks []int32
	masks [3]vector.Bitmap
}

// start moves to the leaf's chunk in a row group.
func (r *leafReader) start(file io.ReaderAt, group *rowGroup, step int) {
	r.pages.chunk = &group.chunks[r.node.leaf.index]
	r.pages.bytes.reset(file, r.pages.chunk, step)
	r.row, r.behind, r.entries, r.unopened = 0, 0, 0, false
	r.ahead, r.values.hasDictionary, r.values.large = nil, false, nil
}

// moveTo passes over the rows before the given one.
func (r *leafReader) moveTo(row int64) {
	r.behind += row - r.row
	r.row = row
}

// smallChunkBytes is the size of a chunk that may as well end up in one batch.
const smallChunkBytes = 8 << 20

// rowsThatFit lowers a number of rows, so that their texts stay near the bound of a batch even where a few are far
// longer than the average. A page is small unless it is streamed, so the rows end with the page or the window.
// If the rows may never be read, it opens no page for that, and goes by the page's average.
func (r *leafReader) rowsThatFit(rows int, lazy bool) (int, error) {
	chunk := r.pages.chunk
	size := max(chunk.uncompressed, chunk.textBytes)
	if r.node.repeats > 0 || r.node.leaf.width > 0 || size <= vector.BatchBytes {
		return rows, nil
	}
	idle := lazy && (r.behind > 0 || r.row == 0)
	if idle && chunk.uncompressed <= smallChunkBytes {
		return rows, nil
	}
	if err := r.seek(); err != nil {
		return 0, err
	}
	rows = min(rows, r.entries-int(r.behind))
	if idle {
		return min(rows, vector.RowsFor(int64(r.pages.header.UncompressedPageSize)/r.pages.entries())), nil
	}
	if err := r.catchUp(); err != nil {
		return 0, err
	}
	return r.values.thatFit(rows)
}

// read takes the levels of the next rows, and those of their values that are not NULL. Unless wanted is nil, it may
// leave out the values of the rows that are not wanted.
func (r *leafReader) read(rows int, wanted []int32) (err error) {
	r.values.out.Reset()
	if r.node.repeats == 0 {
		err = r.readFlat(rows, wanted)
	} else {
		err = r.readRepeated(rows)
	}
	if err != nil {
		return err
	}
	r.row += int64(rows)
	return checkText(r.values.out)
}

// nextPage reads a page. Only a data page leaves any entries.
func (r *leafReader) nextPage() error {
	if err := r.pages.readHeader(); err != nil {
		return err
	}
	return r.openPage()
}

func (r *leafReader) openPage() error {
	if r.pages.isLarge(r.node.leaf) {
		return r.openLargePage()
	}
	defer r.pages.release()
	body, err := r.pages.body()
	if err != nil {
		return err
	}
	var page dataPage
	switch header := &r.pages.header; header.Type {
	case format.DictionaryPage:
		if body, err = r.pages.expand(body, 0); err != nil {
			return err
		}
		return r.values.setDictionary(body, int(header.DictionaryPageHeader.V.NumValues))
	case format.DataPage:
		page, err = r.pages.dataV1(body, r.node.levels)
	case format.DataPageV2:
		page, err = r.pages.dataV2(body)
	default:
		return nil
	}
	if err != nil {
		return err
	}
	return r.setPage(page)
}

func (r *leafReader) openLargePage() error {
	large, err := r.pages.large()
	if err != nil {
		return err
	}
	header := &r.pages.header
	if header.Type == format.DictionaryPage {
		return r.values.setLargeDictionary(large, int(header.DictionaryPageHeader.V.NumValues))
	}
	large.previous = r.values.stream
	page, err := large.openData(header, r.node.levels)
	if err != nil {
		return err
	}
	return r.setPage(page)
}

func (r *leafReader) setPage(page dataPage) error {
	if page.entries < 0 {
		return errShortPage
	}
	r.entries = page.entries
	if r.node.repeats == 0 && r.node.defined == 1 {
		if err := r.presence.reset(page.definitions, page.entries); err != nil {
			return err
		}
	}
	r.repetitions.reset(page.repetitions, levelWidth(r.node.repeats))
	r.definitions.reset(page.definitions, levelWidth(r.node.defined))
	return r.values.setPage(page)
}
