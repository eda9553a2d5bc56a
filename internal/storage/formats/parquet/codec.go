package parquet

import (
	"encoding/binary"
	"fmt"

	"github.com/klauspost/compress/s2"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/compress/brotli"
	"github.com/parquet-go/parquet-go/compress/gzip"
	"github.com/parquet-go/parquet-go/compress/lz4"
	parquetsnappy "github.com/parquet-go/parquet-go/compress/snappy"
	"github.com/parquet-go/parquet-go/compress/uncompressed"
	"github.com/parquet-go/parquet-go/compress/zstd"
	"github.com/parquet-go/parquet-go/format"

	"github.com/wayang/wayang/internal/storage/formats/snappy"
)

var codecs = map[format.CompressionCodec]compress.Codec{
	format.Uncompressed: &uncompressed.Codec{},
	format.Snappy:       &fastSnappy{},
	format.Gzip:         &gzip.Codec{Level: gzip.DefaultCompression},
	format.Brotli:       &brotli.Codec{},
	format.Zstd:         &zstd.Codec{},
	format.Lz4Raw:       &lz4.Codec{},
	format.Lz4:          &hadoopLZ4{},
}

var errPageSize = corrupt("a page does not have the size that it declares")

// decompress fills dst, which has the length that the page declares, from src.
func decompress(id format.CompressionCodec, dst, src []byte) error {
	codec, ok := codecs[id]
	if !ok {
		return fmt.Errorf("the codec %s is not supported", id)
	}
	out, err := codec.Decode(dst, src)
	switch {
	case err != nil:
		return corrupt("%s: %s", id, err.Error()) // not wrapped, since it may be io.EOF
	case len(out) != len(dst):
		return errPageSize
	case len(out) > 0 && &out[0] != &dst[0]:
		copy(dst, out)
	}
	return nil
}

// fastSnappy gives up a little size for much speed, which is what Snappy is chosen for.
type fastSnappy struct{ parquetsnappy.Codec }

func (*fastSnappy) Decode(dst, src []byte) ([]byte, error) { return dst, snappy.Decode(dst, src) }

func (*fastSnappy) Encode(dst, src []byte) ([]byte, error) { return s2.EncodeSnappy(dst, src), nil }

// hadoopLZ4 reads the older of the two LZ4 codecs. Hadoop puts two sizes before each block; others wrote one bare
// block under the same name.
type hadoopLZ4 struct{ lz4.Codec }

func (c *hadoopLZ4) Decode(dst, src []byte) ([]byte, error) {
	const headerBytes = 8
	out, rest := dst[:0], src
	for len(rest) >= headerBytes {
		end := headerBytes + int64(binary.BigEndian.Uint32(rest[4:]))
		if end > int64(len(rest)) {
			break
		}
		block, err := c.Codec.Decode(out[len(out):], rest[headerBytes:end])
		if err != nil || len(block) != int(binary.BigEndian.Uint32(rest)) {
			break
		}
		out, rest = append(out, block...), rest[end:]
	}
	if len(rest) > 0 {
		return c.Codec.Decode(dst, src)
	}
	return out, nil
}
