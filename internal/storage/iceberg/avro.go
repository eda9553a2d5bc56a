package iceberg

import (
	"bytes"
	"compress/flate"
	"encoding/json"
	"errors"
	"io"

	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"
)

// readAvro returns the records of an Avro file, and the properties in its header.
func readAvro[T any](data []byte) (records []*T, header map[string][]byte, err error) {
	options := []avro.SchemaOpt{avro.WithLaxNames(nil)}
	for _, logicalType := range []string{"date", "time-micros", "timestamp-micros", "timestamp-nanos", "decimal", "uuid"} {
		options = append(options, avro.CustomType{LogicalType: logicalType}) // keeps the value as it is stored
	}
	reader, err := ocf.NewReader(bytes.NewReader(data), ocf.WithSchemaOpts(options...), ocf.WithDecodeOpts(avro.SkipUnknown()))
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
	writer, err := ocf.NewWriter(&file, parsed, ocf.WithCodec(ocf.DeflateCodec(flate.BestSpeed)), ocf.WithMetadata(properties))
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
