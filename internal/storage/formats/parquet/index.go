package parquet

import (
	"cmp"
	"encoding/binary"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go/bloom"
	"github.com/parquet-go/parquet-go/format"

	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// Bloom filters and page indexes rule out rows that a footer cannot. They only save work, so one that cannot be read
// is ignored.

// rowRange is the rows of a row group from one up to another.
type rowRange struct{ from, to int64 }

// excludedRows returns rows of the worker's row group that the consumer would drop, in order of their starts.
func (w *worker) excludedRows() []rowRange {
	s, whole := w.scanner, []rowRange{{0, w.group.rows}}
	if s.ids != nil {
		return s.unwantedRows(w.morsel)
	}
	var excluded []rowRange
	for _, bound := range s.bounds {
		z := s.dataset.zoneOf(w.morsel, bound.Field)
		if w.bloomFilterLacks(z, bound) {
			return whole
		}
		if !z.liesWithin(bound) {
			excluded = w.appendPages(excluded, z, func(page zone) bool { return !page.mayMatch(bound) })
		}
	}
	if s.top != nil && s.top.Cutoff() != nil {
		z := s.dataset.zoneOf(w.morsel, s.top.Field)
		excluded = w.appendPages(excluded, z, func(page zone) bool { return s.isBeaten(page.prospect(s.top)) })
	}
	slices.SortFunc(excluded, func(a, b rowRange) int { return cmp.Compare(a.from, b.from) })
	return excluded
}

// liesWithin reports whether the zone's whole range is within a bound, so that no part of it can be outside.
func (z zone) liesWithin(bound platforms.Bound) bool {
	values, known := z.valueRange(z.node, z.typ)
	return known && bound.Values == nil &&
		(bound.Min == nil || eval.Compare(z.typ, values.min, bound.Min) >= 0) &&
		(bound.Max == nil || eval.Compare(z.typ, values.max, bound.Max) <= 0)
}

// appendPages appends the rows of those of a chunk's pages that are useless. On a remote store, the index would take
// longer to fetch than the pages take to decode.
func (w *worker) appendPages(excluded []rowRange, z zone, useless func(page zone) bool) []rowRange {
	if z.min == nil || w.file.Remote { // without a range, the writer's order is not to be trusted
		return excluded
	}
	c := &w.group.chunks[z.node.leaf.index]
	var values format.ColumnIndex
	var places format.OffsetIndex
	if !w.decodeAt(c.columnIndex, &values) || !w.decodeAt(c.offsetIndex, &places) {
		return excluded
	}
	ranges := pageRows(places.PageLocations, z.rows)
	if len(values.MinValues) != len(ranges) || len(values.MaxValues) != len(ranges) ||
		len(values.NullPages) != len(ranges) {
		return excluded
	}
	for i, rows := range ranges {
		page := z
		page.rows, page.min, page.max = rows.to-rows.from, values.MinValues[i], values.MaxValues[i]
		page.nulls, page.nullsKnown = 0, z.nullsKnown && z.nulls == 0
		if values.NullPages[i] {
			page.min, page.max = nil, nil
		}
		if len(values.NullCounts) == len(ranges) && values.NullCounts[i] > 0 {
			page.nulls = values.NullCounts[i]
		}
		if useless(page) {
			excluded = append(excluded, rows)
		}
	}
	return excluded
}

// pageRows returns the rows of each page, or nil unless the pages divide so many rows among them.
func pageRows(pages []format.PageLocation, rows int64) []rowRange {
	ranges := make([]rowRange, len(pages))
	for i, page := range slices.Backward(pages) {
		if page.FirstRowIndex >= rows {
			return nil
		}
		ranges[i], rows = rowRange{page.FirstRowIndex, rows}, page.FirstRowIndex
	}
	if rows != 0 {
		return nil
	}
	return ranges
}

func (w *worker) decodeAt(at extent, structure any) bool {
	encoded := w.bytesAt(at)
	if encoded == nil {
		return false
	}
	_, err := decodeThrift(encoded, structure)
	return err == nil
}

// bytesAt returns some bytes of the worker's file, or nil.
func (w *worker) bytesAt(at extent) []byte {
	if at.offset <= 0 || at.size <= 0 || at.offset > w.file.Size-int64(at.size) {
		return nil
	}
	encoded := make([]byte, at.size)
	if readFull(w.contents, encoded, at.offset) != nil {
		return nil
	}
	return encoded
}

// bloomFilterLacks reports whether a bound allows only a few values, which the chunk's Bloom filter rules out.
func (w *worker) bloomFilterLacks(z zone, bound platforms.Bound) bool {
	const headerBytes, mostProbes = 32, 32
	if z.node == nil || z.node.leaf == nil {
		return false
	}
	values := bound.Values
	if bound.Min != nil && bound.Min == bound.Max {
		values = []operators.Value{bound.Min}
	}
	if len(values) == 0 || len(values) > mostProbes || len(values) > 1 && w.file.Remote {
		return false
	}
	start := w.group.chunks[z.node.leaf.index].bloomFilter
	var header format.BloomFilterHeader
	used, err := decodeThrift(w.bytesAt(extent{start, headerBytes}), &header)
	if err != nil || !isSplitBlock(&header) {
		return false
	}
	size := int64(header.NumBytes)
	filter := io.NewSectionReader(w.contents, start+int64(used), size)
	return !slices.ContainsFunc(values, func(value operators.Value) bool {
		stored := z.storedForm(value)
		if stored == nil {
			return true
		}
		mayHave, err := bloom.CheckSplitBlock(filter, size, bloom.XXH64{}.Sum64(stored))
		return mayHave || err != nil
	})
}

// isSplitBlock reports whether a header describes the one kind of Bloom filter that the format has.
func isSplitBlock(header *format.BloomFilterHeader) bool {
	_, plain := header.Compression.Value.(*format.BloomFilterUncompressed)
	return plain && header.Algorithm.Value != nil && header.Hash.Value != nil &&
		header.NumBytes > 0 && header.NumBytes%bloom.BlockSize == 0
}

// storedForm returns the only bytes that the leaf reads as the value, or nil if it cannot tell.
func (z zone) storedForm(value operators.Value) []byte {
	l := z.node.leaf
	if !l.portable || !z.node.typ.Equal(z.typ) {
		return nil
	}
	var stored []byte
	isInteger := l.physical == format.Int32 || l.physical == format.Int64
	switch value := value.(type) {
	case string:
		if l.physical == format.ByteArray {
			stored = []byte(value)
		}
	case int64:
		if isInteger {
			stored = binary.LittleEndian.AppendUint64(nil, uint64(value))[:l.width]
		}
	}
	only := stats{min: stored, max: stored}
	read, known := only.valueRange(z.node, z.typ)
	if !known || read.min != value {
		return nil
	}
	return stored
}
