package iceberg

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/twmb/avro"
)

// The status of an entry: what the snapshot that wrote its manifest did with the file.
const (
	existing = 0
	added    = 1
	deleted  = 2
)

// What a file holds.
const (
	dataContent     = 0
	positionContent = 1
	equalityContent = 2
)

var errEncrypted = errors.New("encrypted Iceberg tables are not supported")

// entry is a line of a manifest.
type entry struct {
	Status             int         `avro:"status"`
	SnapshotID         *int64      `avro:"snapshot_id"`
	SequenceNumber     *int64      `avro:"sequence_number"`
	FileSequenceNumber *int64      `avro:"file_sequence_number"`
	File               contentFile `avro:"data_file"`

	manifest *manifest // from which it was read
}

// contentFile is a data file, a delete file, or one deletion vector of a Puffin file.
type contentFile struct {
	Content        int              `avro:"content"`
	Path           string           `avro:"file_path"`
	Format         string           `avro:"file_format"`
	Partition      avro.ArrayRecord `avro:"partition"`
	Rows           int64            `avro:"record_count"`
	Size           int64            `avro:"file_size_in_bytes"`
	BlockSize      int64            `avro:"block_size_in_bytes"` // only version 1 has it, and no reader uses it
	ColumnSizes    byColumn[int64]  `avro:"column_sizes"`
	ValueCounts    byColumn[int64]  `avro:"value_counts"`
	NullCounts     byColumn[int64]  `avro:"null_value_counts"`
	NaNCounts      byColumn[int64]  `avro:"nan_value_counts"`
	LowerBounds    byColumn[string] `avro:"lower_bounds"`
	UpperBounds    byColumn[string] `avro:"upper_bounds"`
	KeyMetadata    []byte           `avro:"key_metadata"`
	SplitOffsets   []int64          `avro:"split_offsets"`
	EqualityIDs    []int            `avro:"equality_ids"`
	SortOrderID    *int             `avro:"sort_order_id"`
	FirstRowID     *int64           `avro:"first_row_id"`
	ReferencedFile *string          `avro:"referenced_data_file"`
	ContentOffset  *int64           `avro:"content_offset"`
	ContentSize    *int64           `avro:"content_size_in_bytes"`
}

// byColumn has a value for some columns.
type byColumn[V any] []columnValue[V]

type columnValue[V any] struct {
	ID    int `avro:"key"`
	Value V   `avro:"value"`
}

func (b byColumn[V]) get(id int) (value V, found bool) {
	for i := range b {
		if b[i].ID == id {
			return b[i].Value, true
		}
	}
	return value, false
}

func (f *contentFile) isVector() bool { return strings.EqualFold(f.Format, "puffin") }

// key tells a file or a deletion vector from all others.
func (f *contentFile) key() string {
	if f.ContentOffset == nil {
		return f.Path
	}
	return f.Path + "@" + strconv.FormatInt(*f.ContentOffset, 10)
}

// checkReadable fails for a file that is not of a kind that can be read.
func (f *contentFile) checkReadable() error {
	isVector := f.isVector() && f.Content == positionContent
	switch {
	case len(f.KeyMetadata) > 0:
		return errEncrypted
	case !isVector && !strings.EqualFold(f.Format, "parquet"):
		return fmt.Errorf("Iceberg's files in the format %s are not supported, only those in Parquet", f.Format)
	default:
		return nil
	}
}

// liveEntries returns the entries of the files that the table holds, with what they inherit from the manifest.
func liveEntries(m *manifest, entries []*entry) ([]*entry, error) {
	nextRowID := m.FirstRowID
	var live []*entry
	for _, e := range entries {
		isData := e.File.Content == dataContent
		switch {
		case e.Status == deleted:
			continue
		case e.Status != added && e.Status != existing, e.File.Path == "", e.File.Size < 0,
			isData != (m.Content == dataManifest), e.File.Content < 0 || e.File.Content > equalityContent:
			return nil, errors.New("an entry is not that of a data file or a delete file")
		}
		e.manifest = m
		e.SnapshotID = cmp.Or(e.SnapshotID, &m.AddedSnapshotID)
		e.SequenceNumber = cmp.Or(e.SequenceNumber, &m.SequenceNumber)
		if e.Status == added {
			e.FileSequenceNumber = cmp.Or(e.FileSequenceNumber, &m.SequenceNumber)
		}
		if isData && e.File.FirstRowID == nil && nextRowID != nil {
			e.File.FirstRowID, nextRowID = nextRowID, new(*nextRowID+e.File.Rows)
		}
		live = append(live, e)
	}
	// An Avro file that was cut off between two blocks looks whole.
	if m.isCounted() && len(live) < m.liveFiles() {
		return nil, fmt.Errorf("it has %d files, but the manifest list says %d", len(live), m.liveFiles())
	}
	return live, nil
}

// manifestHeader returns the properties that the header of a manifest must have.
func manifestHeader(formatVersion, content int, s *schema, p *partitioning) (map[string]string, error) {
	schemaText, err := json.Marshal(s)
	if err != nil {
		return nil, err
	}
	specText, err := json.Marshal(p.stored)
	if err != nil {
		return nil, err
	}
	return map[string]string{
		"schema": string(schemaText), "schema-id": strconv.Itoa(s.ID),
		"partition-spec": string(specText), "partition-spec-id": strconv.Itoa(p.ID),
		"format-version": strconv.Itoa(formatVersion), "content": []string{"data", "deletes"}[content],
	}, nil
}

func entryType(formatVersion int, p *partitioning) object {
	fields := []object{required(0, "status", "int")}
	if formatVersion == 1 {
		fields = append(fields, required(1, "snapshot_id", "long"))
	} else {
		fields = append(fields,
			optional(1, "snapshot_id", "long"), optional(3, "sequence_number", "long"),
			optional(4, "file_sequence_number", "long"))
	}
	fields = append(fields, required(2, "data_file", contentFileType(formatVersion, p)))
	return avroRecord("manifest_entry", fields)
}

func contentFileType(formatVersion int, p *partitioning) object {
	var fields []object
	if formatVersion >= 2 {
		fields = append(fields, required(134, "content", "int"))
	}
	fields = append(fields,
		required(100, "file_path", "string"), required(101, "file_format", "string"),
		required(102, "partition", partitionType(p)), required(103, "record_count", "long"),
		required(104, "file_size_in_bytes", "long"))
	if formatVersion == 1 {
		fields = append(fields, required(105, "block_size_in_bytes", "long"))
	}
	fields = append(fields,
		optional(108, "column_sizes", avroMap("k117_v118", 117, "long")),
		optional(109, "value_counts", avroMap("k119_v120", 119, "long")),
		optional(110, "null_value_counts", avroMap("k121_v122", 121, "long")),
		optional(137, "nan_value_counts", avroMap("k138_v139", 138, "long")),
		optional(125, "lower_bounds", avroMap("k126_v127", 126, "bytes")),
		optional(128, "upper_bounds", avroMap("k129_v130", 129, "bytes")),
		optional(131, "key_metadata", "bytes"), optional(132, "split_offsets", avroList(133, "long")),
		optional(140, "sort_order_id", "int"))
	if formatVersion >= 2 {
		fields = append(fields,
			optional(135, "equality_ids", avroList(136, "int")), optional(143, "referenced_data_file", "string"))
	}
	if formatVersion >= 3 {
		fields = append(fields,
			optional(142, "first_row_id", "long"), optional(144, "content_offset", "long"),
			optional(145, "content_size_in_bytes", "long"))
	}
	return avroRecord("r2", fields)
}

func partitionType(p *partitioning) object {
	fields := make([]object, len(p.Fields))
	for i, field := range p.Fields {
		id := p.stored[i].ID
		t := avroTypeOf(field.Type, p.lengths[i], "fixed_"+strconv.Itoa(id))
		fields[i] = optional(id, avroName(field.Name), t)
	}
	return avroRecord("r102", fields)
}

// avroName replaces the characters that Avro does not allow in a name, as Iceberg's own library does.
func avroName(name string) string {
	var valid strings.Builder
	for i, c := range name {
		isDigit := '0' <= c && c <= '9'
		switch {
		case isDigit && i == 0:
			valid.WriteString("_" + string(c))
		case isDigit, c == '_', 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z':
			valid.WriteRune(c)
		default:
			fmt.Fprintf(&valid, "_x%X", c)
		}
	}
	return valid.String()
}
