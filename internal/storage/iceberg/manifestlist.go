package iceberg

import (
	"cmp"
	"slices"

	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/internal/storage/lake"
	"github.com/wayang/wayang/operators"
)

// What a manifest lists.
const (
	dataManifest   = 0
	deleteManifest = 1
)

// manifest is a line of a manifest list. In version 1, its counts may be nil.
type manifest struct {
	Path              string    `avro:"manifest_path"`
	Length            int64     `avro:"manifest_length"`
	SpecID            int       `avro:"partition_spec_id"`
	Content           int       `avro:"content"`
	SequenceNumber    int64     `avro:"sequence_number"`
	MinSequenceNumber int64     `avro:"min_sequence_number"`
	AddedSnapshotID   int64     `avro:"added_snapshot_id"`
	AddedFiles        *int      `avro:"added_files_count"`
	ExistingFiles     *int      `avro:"existing_files_count"`
	DeletedFiles      *int      `avro:"deleted_files_count"`
	AddedRows         *int64    `avro:"added_rows_count"`
	ExistingRows      *int64    `avro:"existing_rows_count"`
	DeletedRows       *int64    `avro:"deleted_rows_count"`
	Partitions        []summary `avro:"partitions"`
	KeyMetadata       []byte    `avro:"key_metadata"`
	FirstRowID        *int64    `avro:"first_row_id"`

	// Older writers have these names for the counts of files.
	AddedDataFiles    *int `avro:"added_data_files_count"`
	ExistingDataFiles *int `avro:"existing_data_files_count"`
	DeletedDataFiles  *int `avro:"deleted_data_files_count"`
}

// summary describes the values that one partition field has in a manifest.
type summary struct {
	ContainsNull bool    `avro:"contains_null"`
	ContainsNaN  *bool   `avro:"contains_nan"`
	Lower        *string `avro:"lower_bound"`
	Upper        *string `avro:"upper_bound"`
}

// withCounts takes the counts of files from under their older names, where a writer has used those.
func withCounts(manifests []*manifest) []*manifest {
	for _, m := range manifests {
		m.AddedFiles = cmp.Or(m.AddedFiles, m.AddedDataFiles)
		m.ExistingFiles = cmp.Or(m.ExistingFiles, m.ExistingDataFiles)
		m.DeletedFiles = cmp.Or(m.DeletedFiles, m.DeletedDataFiles)
	}
	return manifests
}

func manifestListType(formatVersion int) object {
	fields := []object{
		required(500, "manifest_path", "string"), required(501, "manifest_length", "long"),
		required(502, "partition_spec_id", "int"),
	}
	if formatVersion >= 2 {
		fields = append(fields,
			required(517, "content", "int"), required(515, "sequence_number", "long"),
			required(516, "min_sequence_number", "long"))
	}
	summaryType := avroRecord("r508", []object{
		required(509, "contains_null", "boolean"), optional(518, "contains_nan", "boolean"),
		optional(510, "lower_bound", "bytes"), optional(511, "upper_bound", "bytes"),
	})
	fields = append(fields,
		required(503, "added_snapshot_id", "long"), required(504, "added_files_count", "int"),
		required(505, "existing_files_count", "int"), required(506, "deleted_files_count", "int"),
		required(512, "added_rows_count", "long"), required(513, "existing_rows_count", "long"),
		required(514, "deleted_rows_count", "long"), optional(507, "partitions", avroList(508, summaryType)))
	if formatVersion >= 3 {
		fields = append(fields, optional(520, "first_row_id", "long"))
	}
	return avroRecord("manifest_file", fields)
}

func (m *manifest) isCounted() bool {
	return !slices.Contains([]*int{m.AddedFiles, m.ExistingFiles, m.DeletedFiles}, nil) &&
		!slices.Contains([]*int64{m.AddedRows, m.ExistingRows, m.DeletedRows}, nil)
}

// liveFiles is for a manifest that is counted.
func (m *manifest) liveFiles() int { return *m.AddedFiles + *m.ExistingFiles }

// isEmpty reports whether the manifest is known to list only files that were removed.
func (m *manifest) isEmpty() bool { return m.isCounted() && m.liveFiles() == 0 }

// mayOverlap reports whether the manifest may have a partition whose value of one field lies in a range.
func (m *manifest) mayOverlap(field int, t operators.Type, wanted lake.Range) bool {
	if field >= len(m.Partitions) {
		return true
	}
	s := m.Partitions[field]
	var held lake.Range
	if s.Lower != nil {
		held.Min = decodeBound(t, *s.Lower)
	}
	mayHaveNaN := t.IsFloat() && (s.ContainsNaN == nil || *s.ContainsNaN)
	if s.Upper != nil && !mayHaveNaN {
		held.Max = decodeBound(t, *s.Upper)
	}
	return held.Overlaps(t, wanted)
}

// summarize describes the partitions of a manifest's entries. Readers disagree on the order of UUIDs, so with one of
// those it describes nothing.
func summarize(p *partitioning, partitions [][]operators.Value) []summary {
	summaries := make([]summary, len(p.Fields))
	for i, field := range p.Fields {
		if isUUID(field.Type) {
			return nil
		}
		s := summary{ContainsNaN: new(false)}
		var values []operators.Value
		for _, partition := range partitions {
			switch {
			case partition[i] == nil:
				s.ContainsNull = true
			case isNaN(partition[i]):
				*s.ContainsNaN = true
			default:
				values = append(values, partition[i])
			}
		}
		if len(values) > 0 {
			compare := func(a, b operators.Value) int { return eval.Compare(field.Type, a, b) }
			s.Lower = new(encodeBound(field.Type, slices.MinFunc(values, compare), lower))
			s.Upper = new(encodeBound(field.Type, slices.MaxFunc(values, compare), upper))
		}
		summaries[i] = s
	}
	return summaries
}
