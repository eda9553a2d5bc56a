package parquet

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"

	"github.com/parquet-go/parquet-go/format"
	"golang.org/x/sync/errgroup"

	"github.com/wayang/wayang/internal/base/guard"
	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// A row group ends at whichever limit it reaches first.
const (
	groupRows   = 60 * vector.BatchRows
	groupBytes  = 32 << 20
	columnBytes = groupBytes / 2 // for one column, whose buffers grow by copying
)

var codecsByName = map[string]format.CompressionCodec{
	"": format.Snappy, "snappy": format.Snappy, "none": format.Uncompressed, "gzip": format.Gzip, "zstd": format.Zstd,
}

// encoder writes a file. It holds two row groups: one that is being collected, and one that is being written.
type encoder struct {
	collected, spare *vector.Batch
	everyRow         []int32 // 0, 1, 2…
	writing          errgroup.Group

	// While a row group is being written, the rest belongs to that goroutine.
	w       io.Writer
	offset  int64
	leaves  []*leafWriter
	scratch chan *chunkEncoder // one for each leaf that may be encoded at once
	footer  format.FileMetaData
}

func newEncoder(w io.Writer, fields []operators.Field, options operators.WriteOptions) (formats.Encoder, error) {
	if options.EscapeFormulas || options.RawFormulas {
		return nil, errors.New("the option escape_formulas does not apply to Parquet")
	}
	if err := refuseOptions(options, "format", "compression", "partition_by"); err != nil {
		return nil, err
	}
	return NewEncoder(w, formats.ColumnsOf(fields), options.Compression)
}

// NewEncoder starts a file whose columns have their stored names and their ids.
func NewEncoder(w io.Writer, columns []formats.Column, compression string) (formats.Encoder, error) {
	codec, ok := codecsByName[compression]
	if !ok {
		return nil, fmt.Errorf("unknown compression %q; use none, snappy, gzip or zstd", compression)
	}
	schema, leaves, err := writeSchema(columns)
	if err != nil {
		return nil, err
	}
	fields := formats.FieldsOf(columns)
	e := &encoder{w: w, leaves: leaves, collected: newBatch(fields), spare: newBatch(fields)}
	e.footer = format.FileMetaData{
		Version: 1, Schema: schema, CreatedBy: createdBy, RowGroups: []format.RowGroup{},
		ColumnOrders: slices.Repeat([]format.ColumnOrder{{Value: &format.TypeDefinedOrder{}}}, len(leaves)),
	}
	e.scratch = make(chan *chunkEncoder, min(runtime.GOMAXPROCS(0), len(leaves)))
	for range cap(e.scratch) {
		e.scratch <- &chunkEncoder{codec: codecs[codec]}
	}
	return e, e.write([]byte(magic))
}

func newBatch(fields []operators.Field) *vector.Batch {
	batch := &vector.Batch{}
	for _, field := range fields {
		batch.Columns = append(batch.Columns, vector.New(field.Type))
	}
	return batch
}

func (e *encoder) Encode(batch *vector.Batch) error {
	for from := 0; from < batch.Len; {
		to := min(batch.Cut(from), from+groupRows-e.collected.Len)
		for len(e.everyRow) < to {
			e.everyRow = append(e.everyRow, int32(len(e.everyRow)))
		}
		for i, v := range e.collected.Columns {
			if src := batch.Columns[i]; src.Layout == vector.Dictionary {
				v.AppendRows(src, e.everyRow[from:to])
			} else {
				v.AppendRange(src, from, to)
			}
		}
		e.collected.Len, from = e.collected.Len+to-from, to
		if e.groupIsFull() {
			if err := e.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *encoder) groupIsFull() bool {
	var total, largest int64
	for _, v := range e.collected.Columns {
		size := v.RangeSize(0, v.Len)
		total, largest = total+size, max(largest, size)
	}
	return e.collected.Len == groupRows || total >= groupBytes || largest >= columnBytes
}

// flush starts to write the collected rows, once those before them are written.
func (e *encoder) flush() error {
	if err := e.writing.Wait(); err != nil || e.collected.Len == 0 {
		return err
	}
	rows := e.collected
	e.collected, e.spare = e.spare, rows
	e.collected.Reset()
	e.writing.Go(guard.Func(func() error { return e.writeGroup(rows) }))
	return nil
}

func (e *encoder) writeGroup(rows *vector.Batch) error {
	// The leaves that were largest in the last row group go first, so that none is left to be encoded alone.
	largestFirst := slices.SortedFunc(slices.Values(e.leaves), func(a, b *leafWriter) int {
		return cmp.Compare(b.meta.TotalUncompressedSize, a.meta.TotalUncompressedSize)
	})
	var encoding errgroup.Group
	for _, leaf := range largestFirst {
		scratch := <-e.scratch
		encoding.Go(guard.Func(func() error {
			defer func() { e.scratch <- scratch }()
			if err := scratch.encode(leaf, rows.Columns[leaf.column]); err != nil {
				return fmt.Errorf("column %q: %w", leaf.names[0], err)
			}
			return nil
		}))
	}
	if err := encoding.Wait(); err != nil {
		return err
	}
	group := format.RowGroup{NumRows: int64(rows.Len), FileOffset: e.offset, Ordinal: int16(len(e.footer.RowGroups))}
	for _, leaf := range e.leaves {
		meta := leaf.meta
		if meta.DataPageOffset > 0 {
			meta.DictionaryPageOffset = e.offset
		}
		meta.DataPageOffset += e.offset
		group.Columns = append(group.Columns, format.ColumnChunk{MetaData: meta})
		group.TotalByteSize += meta.TotalUncompressedSize
		group.TotalCompressedSize += meta.TotalCompressedSize
		if err := e.write(leaf.pages); err != nil {
			return err
		}
	}
	e.footer.RowGroups = append(e.footer.RowGroups, group)
	e.footer.NumRows += group.NumRows
	return nil
}

func (e *encoder) write(p []byte) error {
	n, err := e.w.Write(p)
	e.offset += int64(n)
	return err
}

func (e *encoder) Close() error {
	if err := e.flush(); err != nil {
		return err
	}
	if err := e.writing.Wait(); err != nil {
		return err
	}
	return writeFooter(e.w, &e.footer)
}
