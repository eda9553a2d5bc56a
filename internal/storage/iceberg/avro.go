package iceberg

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/flate"
	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"
)

// readAvro returns the records of an Avro file, and the properties in its header.
func readAvro[T any](data []byte) (records []*T, header map[string][]byte, err error) {
	options := []avro.SchemaOpt{avro.WithLaxNames(nil)}
	for _, logicalType := range []string{"date", "time-micros", "timestamp-micros", "timestamp-nanos", "decimal", "uuid"} {
		options = append(options, avro.CustomType{LogicalType: logicalType}) // keeps the value as it is stored
	}
	reader, err := ocf.NewReader(bytes.NewReader(data),
		ocf.WithSchemaOpts(options...), ocf.WithDecodeOpts(avro.SkipUnknown()), ocf.WithCodec(newInflater()))
	if err != nil {
		return nil, nil, err
	}
	defer reader.Close()
	for {
		record := new(T)
		err := reader.Decode(record)
		if errors.Is(err, io.EOF) {
			return records, reader.Metadata(), nil
		}
		if err != nil {
			return nil, nil, err
		}
		records = append(records, record)
	}
}

// inflater is the deflate codec with one decompressor for all blocks of a file. pyiceberg makes a block of each record,
// and a new decompressor for each would take most of a scan's time.
type inflater struct {
	ocf.Codec
	decompressor io.Reader
	source       bytes.Reader
	block        bytes.Buffer
}

func newInflater() *inflater {
	return &inflater{Codec: ocf.DeflateCodec(flate.BestSpeed), decompressor: flate.NewReader(nil)}
}

// DecompressBounded implements [ocf.BoundedDecompressor].
func (f *inflater) DecompressBounded(compressed []byte, most int64) ([]byte, error) {
	f.source.Reset(compressed)
	err := f.decompressor.(flate.Resetter).Reset(&f.source, nil)
	if err != nil {
		return nil, err
	}
	f.block.Reset()
	size, err := f.block.ReadFrom(io.LimitReader(f.decompressor, most+1))
	if size > most {
		return nil, fmt.Errorf("a block has more than %d bytes", most)
	}
	return bytes.Clone(f.block.Bytes()), err
}

// writeAvro returns an Avro file of records.
func writeAvro[T any](recordType object, header map[string]string, records []*T) ([]byte, error) {
	text, err := json.Marshal(recordType)
	if err != nil {
		return nil, err
	}
	parsed, err := avro.Parse(string(text))
	if err != nil {
		return nil, err
	}
	properties := map[string][]byte{}
	for key, value := range header {
		properties[key] = []byte(value)
	}
	var file bytes.Buffer
	writer, err := ocf.NewWriter(&file, parsed,
		ocf.WithCodec(ocf.DeflateCodec(flate.BestSpeed)), ocf.WithMetadata(properties))
	if err != nil {
		return nil, err
	}
	for _, record := range records {
		err = writer.Encode(record)
		if err != nil {
			return nil, errors.Join(err, writer.Close())
		}
	}
	err = writer.Close()
	return file.Bytes(), err
}

// The functions below build Avro types with the ids by which Iceberg's readers find the fields.

func avroRecord(name string, fields []object) object {
	return object{"type": "record", "name": name, "fields": fields}
}

func required(id int, name string, t any) object {
	return object{"field-id": id, "name": name, "type": t}
}

func optional(id int, name string, t any) object {
	return object{"field-id": id, "name": name, "type": []any{"null", t}, "default": nil}
}

func avroList(elementID int, element any) object {
	return object{"type": "array", "element-id": elementID, "items": element}
}

// avroMap is a map from a column's id.
func avroMap(name string, keyID int, value string) object {
	pair := avroRecord(name, []object{required(keyID, "key", "int"), required(keyID+1, "value", value)})
	return object{"type": "array", "logicalType": "map", "items": pair}
}
