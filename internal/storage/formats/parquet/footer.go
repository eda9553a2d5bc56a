package parquet

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go/format"

	"github.com/wayang/wayang/internal/base/memo"
	"github.com/wayang/wayang/internal/storage/formats"
)

const (
	magic           = "PAR1"
	encryptedMagic  = "PARE"
	createdBy       = "wayang"
	trailerBytes    = 8         // the footer's length, and the magic
	remoteTailBytes = 128 << 10 // most footers fit, and then take one request
	localTailBytes  = 8 << 10
)

var errEncrypted = errors.New("the file is encrypted, which is not supported")

// file is what a footer says.
type file struct {
	formats.File
	root    *node
	columns []*node // for each field of the dataset, or nil where the file lacks it
	groups  []rowGroup
}

type rowGroup struct {
	first  int64 // the position of its first row in the file
	rows   int64
	chunks []chunk // one for each leaf
}

// chunk is the pages of one leaf in one row group.
type chunk struct {
	start, end   int64
	uncompressed int64
	values       int64 // with the NULLs
	codec        format.CompressionCodec

	stats
	distinct      int64 // zero if unknown
	textBytes     int64 // zero if unknown
	hasDictionary bool
	fellBack      bool // some pages are known not to use the dictionary

	columnIndex, offsetIndex extent
	bloomFilter              int64 // where it starts, or zero
}

// stats is what a writer says about the values of a chunk or a page.
type stats struct {
	min, max           []byte // nil unless they can be trusted
	minExact, maxExact bool   // they are among the values, and not only bounds
	nulls              int64  // zero if unknown
	nullsKnown         bool
	noNaN              bool // NaN, which min and max leave out, is known not to occur
}

// extent is some bytes of a file.
type extent struct {
	offset int64
	size   int32
}

// footer is the part of a [file] that jobs can share. Each job makes its own nodes of the schema, since it changes them.
type footer struct {
	schema []format.SchemaElement
	notes  writerNotes
	groups []rowGroup
}

func readFooter(ctx context.Context, source formats.File) (*file, error) {
	f := &file{File: source}
	shared, err := memo.Keep(ctx, "footer", source.Stamp(ctx), func() (footer, int64, error) { return f.decodeFooter(ctx) })
	if err == nil && f.root == nil {
		f.root, _, err = readSchema(shared.schema, shared.notes)
	}
	f.groups = shared.groups
	return f, err
}

// decodeFooter also sets the file's root, and returns about how many bytes the footer takes in memory.
func (f *file) decodeFooter(ctx context.Context) (_ footer, size int64, err error) {
	encoded, err := footerBytes(ctx, f.File)
	if err != nil {
		return footer{}, 0, err
	}
	meta := new(fileMetaData)
	if _, err := decodeThrift(encoded, meta); err != nil {
		return footer{}, 0, corrupt("%w", err)
	}
	if meta.EncryptionAlgorithm.Value != nil {
		return footer{}, 0, errEncrypted
	}
	decoded := footer{schema: meta.Schema, notes: readNotes(meta)}
	var leaves []*node
	f.root, leaves, err = readSchema(decoded.schema, decoded.notes)
	if err != nil {
		return footer{}, 0, err
	}
	rows := int64(0)
	for i := range meta.RowGroups {
		if meta.RowGroups[i].NumRows == 0 {
			continue
		}
		group, err := f.readRowGroup(meta, &meta.RowGroups[i], leaves)
		if err != nil {
			return footer{}, 0, err
		}
		group.first, rows = rows, rows+group.rows
		decoded.groups = append(decoded.groups, group)
	}
	const bytesOfAPart = 192 // a chunk, or an element of the schema
	parts := len(decoded.groups)*len(leaves) + len(decoded.schema)
	return decoded, int64(len(encoded) + parts*bytesOfAPart), nil
}

func footerBytes(ctx context.Context, source formats.File) ([]byte, error) {
	if source.Size < int64(len(magic)+trailerBytes) {
		return nil, fmt.Errorf("not a Parquet file: it has only %d bytes", source.Size)
	}
	contents, err := source.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer contents.Close()
	guess := int64(localTailBytes)
	if source.Remote {
		guess = remoteTailBytes
	}
	tail := make([]byte, min(source.Size, guess))
	if err := readFull(contents, tail, source.Size-int64(len(tail))); err != nil {
		return nil, err
	}
	tail, trailer := tail[:len(tail)-trailerBytes], tail[len(tail)-trailerBytes:]
	size := int64(binary.LittleEndian.Uint32(trailer))
	switch end := string(trailer[4:]); {
	case end == encryptedMagic:
		return nil, errEncrypted
	case end != magic:
		return nil, errors.New("not a Parquet file, or cut short: it does not end with " + magic)
	case size > source.Size-trailerBytes:
		return nil, corrupt("the footer is longer than the file")
	case size <= int64(len(tail)):
		return bytes.Clone(tail[int64(len(tail))-size:]), nil // the statistics keep it in memory
	}
	footer := make([]byte, size)
	rest := len(footer) - len(tail)
	copy(footer[rest:], tail)
	return footer, readFull(contents, footer[:rest], source.Size-trailerBytes-size)
}

func readFull(r io.ReaderAt, p []byte, offset int64) error {
	n, err := r.ReadAt(p, offset)
	switch {
	case n == len(p):
		return nil
	case errors.Is(err, io.EOF): // which a scan's caller would take for the end of the rows
		return io.ErrUnexpectedEOF
	default:
		return err
	}
}

func (f *file) readRowGroup(meta *fileMetaData, source *rowGroupMetaData, leaves []*node) (rowGroup, error) {
	group := rowGroup{rows: source.NumRows, chunks: make([]chunk, len(leaves))}
	if group.rows < 0 || len(source.Columns) != len(leaves) {
		return group, corrupt("a row group does not match the schema")
	}
	for i, leaf := range leaves {
		if source.Columns[i].FilePath != "" {
			return group, errors.New("the file only refers to other files; read those instead")
		}
		column := &source.Columns[i].MetaData
		c := readChunk(&source.Columns[i])
		if c.start < 0 || c.end < c.start || c.end > f.Size {
			return group, corrupt("column %q lies outside the file", leaf.name)
		}
		if column.NumValues < group.rows || leaf.repeats == 0 && column.NumValues != group.rows {
			return group, corrupt("column %q has %d values for %d rows", leaf.name, column.NumValues, group.rows)
		}
		c.stats = readStats(meta, leaf, &column.Statistics, group.rows)
		group.chunks[i] = c
	}
	return group, nil
}

func readChunk(source *columnChunk) chunk {
	column := &source.MetaData
	start := column.DataPageOffset
	if offset := column.DictionaryPageOffset; offset >= int64(len(magic)) && offset < start {
		start = offset
	}
	return chunk{
		start:         start,
		end:           start + column.TotalCompressedSize,
		uncompressed:  column.TotalUncompressedSize,
		values:        column.NumValues,
		codec:         column.Codec,
		columnIndex:   extent{source.ColumnIndexOffset, source.ColumnIndexLength},
		offsetIndex:   extent{source.OffsetIndexOffset, source.OffsetIndexLength},
		bloomFilter:   column.BloomFilterOffset,
		distinct:      column.Statistics.DistinctCount,
		textBytes:     column.SizeStatistics.UnencodedByteArrayDataBytes,
		hasDictionary: slices.ContainsFunc(column.Encoding, usesDictionary),
		fellBack: slices.ContainsFunc(column.EncodingStats, func(pages format.PageEncodingStats) bool {
			return pages.PageType != format.DictionaryPage && !usesDictionary(pages.Encoding)
		}),
	}
}

func usesDictionary(e format.Encoding) bool {
	return e == format.RLEDictionary || e == format.PlainDictionary //nolint:staticcheck // older files have it
}

func readStats(meta *fileMetaData, n *node, source *statistics, rows int64) stats {
	s := stats{nulls: source.NullCount.V, noNaN: source.NaNCount.Valid && source.NaNCount.V == 0}
	s.min, s.max = trustedRange(meta, n.leaf, source)
	// A writer that computes no statistics may still write a count of zero.
	s.nullsKnown = source.NullCount.Valid && s.nulls >= 0 && (s.min != nil || s.nulls == rows)
	isExact := func(declared *bool) bool {
		if declared != nil {
			return *declared
		}
		return n.leaf.width > 0 && !holdsBytes(n.typ) || meta.CreatedBy == createdBy // others may cut texts short
	}
	s.minExact, s.maxExact = isExact(source.IsMinValueExact), isExact(source.IsMaxValueExact)
	s.noNaN = s.noNaN || s.min != nil && n.typ.IsFloat() && omitsRangeWithNaN(meta.CreatedBy)
	return s
}

// omitsRangeWithNaN reports whether a writer is known to give no range for a chunk that has a NaN.
func omitsRangeWithNaN(writer string) bool {
	version, isDuckDB := strings.CutPrefix(writer, "DuckDB version v")
	return writer == createdBy || isDuckDB && version >= "1.5" // as text, which errs only on the safe side
}

// trustedRange returns a chunk's least and greatest values, if they were chosen in the order of the leaf's type.
// Writers that declare no order compared everything as signed, bytes and unsigned integers included.
func trustedRange(meta *fileMetaData, l *leaf, stats *statistics) (least, greatest []byte) {
	declared := l.index < len(meta.ColumnOrders) && meta.ColumnOrders[l.index].Value != nil
	switch {
	case l.order == unordered, l.order != signedOrder && !declared:
		return nil, nil
	case l.order == bigEndianOrder && strings.HasPrefix(meta.CreatedBy, "parquet-cpp version"):
		return nil, nil // before it became parquet-cpp-arrow, it compared each byte of a decimal as signed
	case stats.MinValue != nil && stats.MaxValue != nil:
		return stats.MinValue, stats.MaxValue
	case l.order == signedOrder && stats.Min != nil && stats.Max != nil:
		return stats.Min, stats.Max
	default:
		return nil, nil
	}
}
