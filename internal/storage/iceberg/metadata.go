package iceberg

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
)

const (
	newestFormat = 3
	mainBranch   = "main"
	// noSnapshot is the version of a table to which no rows were ever committed.
	noSnapshot = -1
)

// metadata is what this package needs of a metadata file.
type metadata struct {
	FormatVersion      int               `json:"format-version"`
	UUID               string            `json:"table-uuid"`
	Location           string            `json:"location"`
	LastSequenceNumber int64             `json:"last-sequence-number"`
	LastUpdatedMS      int64             `json:"last-updated-ms"`
	LastColumnID       int               `json:"last-column-id"`
	Schemas            []*schema         `json:"schemas"`
	CurrentSchemaID    int               `json:"current-schema-id"`
	Specs              []*partitionSpec  `json:"partition-specs"`
	DefaultSpecID      int               `json:"default-spec-id"`
	LastPartitionID    int               `json:"last-partition-id"`
	SortOrders         []sortOrder       `json:"sort-orders"`
	DefaultSortOrderID int               `json:"default-sort-order-id"`
	Properties         map[string]string `json:"properties"`
	CurrentSnapshotID  int64             `json:"current-snapshot-id"`
	Snapshots          []*snapshot       `json:"snapshots,omitempty"`
	Refs               map[string]ref    `json:"refs,omitempty"`
	SnapshotLog        []snapshotLogLine `json:"snapshot-log,omitempty"`
	MetadataLog        []metadataLogLine `json:"metadata-log,omitempty"`
	NextRowID          int64             `json:"next-row-id,omitempty"`

	Statistics          []statisticsFile `json:"statistics,omitempty"`
	PartitionStatistics []statisticsFile `json:"partition-statistics,omitempty"`

	// Version 1 may have these in place of the lists.
	OnlySchema *schema     `json:"schema,omitempty"`
	OnlySpec   []specField `json:"partition-spec,omitempty"`

	snapshotsByID map[int64]*snapshot
}

type snapshot struct {
	ID             int64             `json:"snapshot-id"`
	ParentID       *int64            `json:"parent-snapshot-id,omitempty"`
	SequenceNumber int64             `json:"sequence-number,omitempty"`
	TimestampMS    int64             `json:"timestamp-ms"`
	ManifestList   string            `json:"manifest-list"`
	Manifests      []string          `json:"manifests,omitempty"` // in version 1, in place of the list
	Summary        map[string]string `json:"summary"`
	SchemaID       *int              `json:"schema-id,omitempty"`
	FirstRowID     *int64            `json:"first-row-id,omitempty"`
	AddedRows      *int64            `json:"added-rows,omitempty"`
	KeyID          string            `json:"key-id,omitempty"`
}

// ref is a branch or a tag.
type ref struct {
	SnapshotID       int64  `json:"snapshot-id"`
	Type             string `json:"type"`
	MinSnapshots     *int   `json:"min-snapshots-to-keep,omitempty"`
	MaxSnapshotAgeMS *int64 `json:"max-snapshot-age-ms,omitempty"`
	MaxRefAgeMS      *int64 `json:"max-ref-age-ms,omitempty"`
}

const branchRef = "branch"

type sortOrder struct {
	ID     int               `json:"order-id"`
	Fields []json.RawMessage `json:"fields"`
}

// snapshotLogLine says when a snapshot became the current one.
type snapshotLogLine struct {
	TimestampMS int64 `json:"timestamp-ms"`
	SnapshotID  int64 `json:"snapshot-id"`
}

type metadataLogLine struct {
	TimestampMS int64  `json:"timestamp-ms"`
	File        string `json:"metadata-file"`
}

type statisticsFile struct {
	SnapshotID int64  `json:"snapshot-id"`
	Path       string `json:"statistics-path"`
}

func parseMetadata(text []byte) (*metadata, error) {
	m := &metadata{CurrentSnapshotID: noSnapshot}
	err := json.Unmarshal(text, m)
	switch {
	case m.FormatVersion > newestFormat:
		return nil, fmt.Errorf("Iceberg's format version %d is not supported, only 1 to %d", m.FormatVersion, newestFormat)
	case err != nil:
		return nil, fmt.Errorf("the table's metadata is corrupt: %w", err)
	case m.FormatVersion < 1:
		return nil, errors.New("this is not the metadata of an Iceberg table, since it has no format-version")
	}
	m.fillInVersion1()
	err = m.index()
	if err != nil {
		return nil, fmt.Errorf("the table's metadata is corrupt: %w", err)
	}
	return m, nil
}

// fillInVersion1 adds what later versions must state.
func (m *metadata) fillInVersion1() {
	if len(m.Schemas) == 0 && m.OnlySchema != nil {
		m.Schemas, m.CurrentSchemaID = []*schema{m.OnlySchema}, m.OnlySchema.ID
	}
	if len(m.Specs) == 0 && m.FormatVersion == 1 {
		m.Specs = []*partitionSpec{{Fields: m.OnlySpec}}
	}
	if m.Refs == nil {
		m.Refs = map[string]ref{}
	}
	_, hasMain := m.Refs[mainBranch]
	if !hasMain && m.CurrentSnapshotID != noSnapshot {
		m.Refs[mainBranch] = ref{SnapshotID: m.CurrentSnapshotID, Type: branchRef}
	}
}

// index also checks that what is current exists.
func (m *metadata) index() error {
	if slices.Contains(m.Snapshots, nil) || slices.Contains(m.Schemas, nil) || slices.Contains(m.Specs, nil) {
		return errors.New("a snapshot, a schema or a partition spec is null")
	}
	m.snapshotsByID = make(map[int64]*snapshot, len(m.Snapshots))
	for _, s := range m.Snapshots {
		m.snapshotsByID[s.ID] = s
	}
	main, hasMain := m.Refs[mainBranch]
	if hasMain && m.CurrentSnapshotID == noSnapshot {
		m.CurrentSnapshotID = main.SnapshotID
	}
	switch {
	case m.currentSchema() == nil:
		return fmt.Errorf("it lacks its current schema, %d", m.CurrentSchemaID)
	case m.spec(m.DefaultSpecID) == nil:
		return fmt.Errorf("it lacks its default partition spec, %d", m.DefaultSpecID)
	case m.CurrentSnapshotID != noSnapshot && m.current() == nil:
		return fmt.Errorf("it lacks its current snapshot, %d", m.CurrentSnapshotID)
	default:
		return nil
	}
}

// current returns the current snapshot, or nil if there is none.
func (m *metadata) current() *snapshot { return m.snapshotsByID[m.CurrentSnapshotID] }

func (m *metadata) currentSchema() *schema { return m.schema(m.CurrentSchemaID) }

func (m *metadata) schema(id int) *schema {
	for _, s := range m.Schemas {
		if s.ID == id {
			return s
		}
	}
	return nil
}

func (m *metadata) spec(id int) *partitionSpec {
	for _, s := range m.Specs {
		if s.ID == id {
			return s
		}
	}
	return nil
}

// lineage yields a snapshot, which may be nil, and then its ancestors that have not expired.
func (m *metadata) lineage(s *snapshot) iter.Seq[*snapshot] {
	return func(yield func(*snapshot) bool) {
		for range m.Snapshots { // ends even if the parents form a cycle
			if s == nil || !yield(s) || s.ParentID == nil {
				return
			}
			s = m.snapshotsByID[*s.ParentID]
		}
	}
}

// number returns a table property that is a whole number, or usual if the table has no such property.
func (m *metadata) number(property string, usual int) int {
	n, err := strconv.Atoi(m.Properties[property])
	if err != nil {
		return usual
	}
	return n
}

// total returns a number in the snapshot's summary, and whether it is there.
func (s *snapshot) total(key string) (int64, bool) {
	n, err := strconv.ParseInt(s.Summary[key], 10, 64)
	return n, err == nil
}
