package parquet

import (
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// These are the parts of a footer that the reader uses. The library's structures have many more, which take time to
// decode, and they cannot tell whether a count or a bound is exact.

type fileMetaData struct {
	Schema              thrift.Slice[format.SchemaElement] `thrift:"2,required"`
	RowGroups           thrift.Slice[rowGroupMetaData]     `thrift:"4,required"`
	KeyValueMetadata    thrift.Slice[format.KeyValue]      `thrift:"5,optional"`
	CreatedBy           string                             `thrift:"6,optional"`
	ColumnOrders        thrift.Slice[format.ColumnOrder]   `thrift:"7,optional"`
	EncryptionAlgorithm format.EncryptionAlgorithm         `thrift:"8,optional"`
}

type rowGroupMetaData struct {
	Columns thrift.Slice[columnChunk] `thrift:"1,required"`
	NumRows int64                     `thrift:"3,required"`
}

type columnChunk struct {
	FilePath          string         `thrift:"1,optional"`
	MetaData          columnMetaData `thrift:"3,optional"`
	OffsetIndexOffset int64          `thrift:"4,optional"`
	OffsetIndexLength int32          `thrift:"5,optional"`
	ColumnIndexOffset int64          `thrift:"6,optional"`
	ColumnIndexLength int32          `thrift:"7,optional"`
}

type columnMetaData struct {
	Encoding              thrift.Slice[format.Encoding]          `thrift:"2,required"`
	Codec                 format.CompressionCodec                `thrift:"4,required"`
	NumValues             int64                                  `thrift:"5,required"`
	TotalUncompressedSize int64                                  `thrift:"6,required"`
	TotalCompressedSize   int64                                  `thrift:"7,required"`
	DataPageOffset        int64                                  `thrift:"9,required"`
	DictionaryPageOffset  int64                                  `thrift:"11,optional"`
	Statistics            statistics                             `thrift:"12,optional"`
	EncodingStats         thrift.Slice[format.PageEncodingStats] `thrift:"13,optional"`
	BloomFilterOffset     int64                                  `thrift:"14,optional"`
	SizeStatistics        sizeStatistics                         `thrift:"16,optional"`
}

type statistics struct {
	Max             []byte             `thrift:"1,optional"`
	Min             []byte             `thrift:"2,optional"`
	NullCount       thrift.Null[int64] `thrift:"3,optional"`
	DistinctCount   int64              `thrift:"4,optional"`
	MaxValue        []byte             `thrift:"5,optional"`
	MinValue        []byte             `thrift:"6,optional"`
	IsMaxValueExact *bool              `thrift:"7,optional"`
	IsMinValueExact *bool              `thrift:"8,optional"`
	NaNCount        thrift.Null[int64] `thrift:"9,optional"`
}

type sizeStatistics struct {
	UnencodedByteArrayDataBytes int64 `thrift:"1,optional"`
}

// decodeThrift fills a structure from the start of src, whose memory it may share, and returns the bytes that it took.
func decodeThrift(src []byte, structure any) (int, error) {
	reader := new(thrift.CompactProtocol).NewReaderFromBytes(src)
	err := thrift.NewDecoder(reader).Decode(structure)
	return reader.BytesRead(), err
}
