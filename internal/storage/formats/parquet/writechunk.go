package parquet

import (
	"bytes"
	"hash/crc32"

	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/wayang/wayang/platforms/vector"
)

// A page ends with the row in which it reaches either limit.
const (
	pageEntries = 16 * vector.BatchRows
	pageBytes   = 512 << 10
)

// chunkEncoder turns one leaf of a row group into pages. It keeps its buffers from chunk to chunk.
type chunkEncoder struct {
	codec compress.Codec
	shredder
	dictionary                dictionaryBuilder
	body, encoded, compressed []byte
}

func (e *chunkEncoder) encode(leaf *leafWriter, column *vector.Vector) error {
	values, err := e.shred(leaf, column)
	if err == nil && leaf.oneByte {
		err = checkOneByte(values.Ints[:values.Len])
	}
	if err == nil && leaf.width > 0 {
		values, err = fixedBytes(values, leaf.width)
	}
	if err != nil {
		return err
	}
	leaf.pages = leaf.pages[:0]
	leaf.meta = format.ColumnMetaData{
		Type: leaf.physical, PathInSchema: leaf.names, Codec: e.codec.CompressionCodec(), NumValues: int64(len(e.defs)),
		Encoding:       []format.Encoding{format.Plain, format.RLE},
		Statistics:     format.Statistics{NullCount: int64(len(e.defs) - values.Len)},
		SizeStatistics: format.SizeStatistics{UnencodedByteArrayDataBytes: int64(len(values.Data))},
	}
	if leaf.width > 0 { // the format has these for byte arrays alone
		leaf.meta.SizeStatistics = format.SizeStatistics{}
	}
	encoding, distinct := format.Plain, values
	if leaf.physical != format.Boolean && e.dictionary.build(values) {
		encoding, distinct = format.RLEDictionary, e.dictionary.values
		if err := e.addDictionaryPage(leaf); err != nil {
			return err
		}
	}
	if checkText(distinct) != nil {
		return errWriteNotUTF8
	}
	for entry, value := 0, 0; entry < len(e.defs); {
		endEntry, endValue := e.pageEnd(leaf, values, entry, value)
		if err := e.addDataPage(leaf, encoding, values, span{entry, endEntry}, span{value, endValue}); err != nil {
			return err
		}
		entry, value = endEntry, endValue
	}
	leaf.meta.TotalCompressedSize = int64(len(leaf.pages))
	return setRange(&leaf.meta.Statistics, leaf.physical, distinct)
}

// span is the positions from one up to another.
type span struct{ from, to int }

// pageEnd returns the entry and the value that start the page after the one that starts at those given.
func (e *chunkEncoder) pageEnd(leaf *leafWriter, values *vector.Vector, entry, value int) (int, int) {
	end, defined := min(entry+pageEntries, len(e.defs)), uint8(leaf.defined)
	if len(values.Data) > pageBytes {
		meanBytes := len(values.Data)/len(e.defs) + 1
		end = min(end, entry+pageBytes/meanBytes+1)
	}
	for end < len(e.reps) && e.reps[end] > 0 {
		end++
	}
	return end, value + bytes.Count(e.defs[entry:end], []byte{defined})
}

func (e *chunkEncoder) addDictionaryPage(leaf *leafWriter) (err error) {
	values := e.dictionary.values
	if e.body, err = appendPlain(e.body[:0], leaf.physical, values, span{0, values.Len}); err != nil {
		return err
	}
	err = e.addPage(leaf, format.PageHeader{
		Type: format.DictionaryPage,
		DictionaryPageHeader: thrift.New(format.DictionaryPageHeader{
			NumValues: int32(values.Len), Encoding: format.Plain,
		}),
	})
	leaf.meta.DataPageOffset = int64(len(leaf.pages))
	leaf.meta.Encoding = append(leaf.meta.Encoding, format.RLEDictionary)
	leaf.meta.Statistics.DistinctCount = int64(values.Len)
	return err
}

func (e *chunkEncoder) addDataPage(
	leaf *leafWriter, encoding format.Encoding, values *vector.Vector, entries, present span,
) (err error) {
	e.body = e.body[:0]
	if err := e.addLevels(e.reps, entries, leaf.repeats); err != nil {
		return err
	}
	if err := e.addLevels(e.defs, entries, leaf.defined); err != nil {
		return err
	}
	if encoding == format.Plain {
		e.body, err = appendPlain(e.body, leaf.physical, values, present)
	} else {
		e.encoded, err = new(rle.DictionaryEncoding).EncodeInt32(e.encoded, e.dictionary.codes[present.from:present.to])
		e.body = append(e.body, e.encoded...)
	}
	if err != nil {
		return err
	}
	count := entries.to - entries.from
	return e.addPage(leaf, format.PageHeader{Type: format.DataPage, DataPageHeader: thrift.New(format.DataPageHeader{
		NumValues: int32(count), Encoding: encoding,
		DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
		Statistics: format.Statistics{NullCount: int64(count - (present.to - present.from))},
	})})
}

func (e *chunkEncoder) addLevels(all []uint8, entries span, greatest int32) (err error) {
	if greatest == 0 {
		return nil
	}
	encoding := rle.Encoding{BitWidth: levelWidth(greatest)}
	e.encoded, err = encoding.EncodeLevels(e.encoded, all[entries.from:entries.to])
	e.body = appendLengthPrefixed(e.body, e.encoded)
	return err
}

// addPage compresses e.body, and adds it to the leaf's chunk under a header that it completes.
func (e *chunkEncoder) addPage(leaf *leafWriter, header format.PageHeader) (err error) {
	if e.compressed, err = e.codec.Encode(e.compressed[:cap(e.compressed)], e.body); err != nil {
		return err
	}
	header.UncompressedPageSize, header.CompressedPageSize = int32(len(e.body)), int32(len(e.compressed))
	header.CRC = int32(crc32.ChecksumIEEE(e.compressed))
	encoded, err := thrift.Marshal(new(thrift.CompactProtocol), &header)
	leaf.pages = append(append(leaf.pages, encoded...), e.compressed...)
	leaf.meta.TotalUncompressedSize += int64(len(encoded) + len(e.body))
	return err
}
