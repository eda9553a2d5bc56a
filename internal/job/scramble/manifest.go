package scramble

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/wayang/wayang/internal/job/sample"
	"github.com/wayang/wayang/operators"
)

// formatVersion covers the manifest, the layout of the parts, and how rows are drawn.
const formatVersion = 1

// manifest describes one scramble. It is stored as JSON, with each value as the text that PostgreSQL prints for it.
type manifest struct {
	Version int       `json:"version"`
	Table   string    `json:"table"` // as the user named it
	Updated time.Time `json:"updated"`
	Kind    string    `json:"kind"`
	Key     []int     `json:"key,omitempty"`
	Seed    int64     `json:"seed"`
	Source  proof     `json:"source"`

	Rows      int64    `json:"rows"`
	WholeRows int64    `json:"whole_rows"`
	BlockRows []int64  `json:"block_rows"`
	UnitRows  int64    `json:"unit_rows"`
	Columns   []column `json:"columns"`
	Domains   []domain `json:"domains,omitempty"`
	Parts     []part   `json:"parts,omitempty"`
}

// column describes one field in all of the table's rows.
type column struct {
	Name     string  `json:"name"`
	Type     string  `json:"type"`
	HasNulls bool    `json:"has_nulls,omitempty"`
	Min      *string `json:"min,omitempty"`
	Max      *string `json:"max,omitempty"`
	// The rows whose value is below Low or above High are in the whole part.
	Low  *string `json:"low,omitempty"`
	High *string `json:"high,omitempty"`
}

// domain has every combination of values that some fields have outside the whole part.
type domain struct {
	Fields []int       `json:"fields"`
	Rows   [][]*string `json:"rows"`
}

// part is the rows that one create or append has stored.
type part struct {
	Step  int64      `json:"step"`
	Files []partFile `json:"files,omitempty"` // in a folder
}

// partFile is a Parquet file that holds some adjacent blocks.
type partFile struct {
	Path  string `json:"path"` // within the part's folder
	First int    `json:"first"`
	Last  int    `json:"last"`
}

var errDamaged = errors.New("its manifest is damaged")

func decodeManifest(data []byte) (*manifest, error) {
	m := new(manifest)
	err := json.Unmarshal(data, m)
	if m.Version > formatVersion {
		return nil, fmt.Errorf("it has the format version %d, and this release reads only %d", m.Version, formatVersion)
	}
	if err != nil || !m.isConsistent() {
		return nil, errDamaged
	}
	return m, nil
}

func (m *manifest) isConsistent() bool {
	isUnknown := func(field int) bool { return field < 0 || field >= len(m.Columns) }
	for _, d := range m.Domains {
		isRagged := func(row []*string) bool { return len(row) != len(d.Fields) }
		if slices.ContainsFunc(d.Fields, isUnknown) || slices.ContainsFunc(d.Rows, isRagged) {
			return false
		}
	}
	return m.Version == formatVersion && m.kind().String() == m.Kind && !slices.ContainsFunc(m.Key, isUnknown) &&
		len(m.BlockRows) > 0 && len(m.BlockRows) <= allBlocks && m.storedRows() <= m.Rows
}

func (m *manifest) kind() sample.Kind {
	for _, kind := range []sample.Kind{sample.Stratified, sample.Hashed} {
		if kind.String() == m.Kind {
			return kind
		}
	}
	return sample.Uniform
}

func (m *manifest) storedRows() int64 {
	rows := m.WholeRows
	for _, inBlock := range m.BlockRows {
		rows += inBlock
	}
	return rows
}

func (m *manifest) keyNames() []string {
	var names []string
	for _, field := range m.Key {
		names = append(names, m.Columns[field].Name)
	}
	return names
}

// clone returns a copy that an append may change.
func (m *manifest) clone() *manifest {
	copied := *m
	copied.BlockRows, copied.Columns = slices.Clone(m.BlockRows), slices.Clone(m.Columns)
	copied.Domains, copied.Parts = slices.Clone(m.Domains), slices.Clone(m.Parts)
	return &copied
}

// typeName includes an enum's labels, since renaming one changes values without a write to the table.
func typeName(t operators.Type) string {
	var labels []string
	t.Contains(func(member operators.Type) bool {
		labels = append(labels, member.Labels()...)
		return false
	})
	if len(labels) == 0 {
		return t.String()
	}
	return t.String() + " (" + strings.Join(labels, ", ") + ")"
}

func textOf(t operators.Type, value operators.Value) *string {
	if value == nil {
		return nil
	}
	return new(operators.FormatValue(t, value))
}

func valueOf(t operators.Type, text *string) (operators.Value, error) {
	if text == nil {
		return nil, nil
	}
	return operators.ParseValue(t, *text)
}

// values returns the rows of a domain as values of the table's types.
func (d domain) values(fields []operators.Field) ([][]operators.Value, error) {
	rows := make([][]operators.Value, len(d.Rows))
	for i, texts := range d.Rows {
		for at, text := range texts {
			value, err := valueOf(fields[d.Fields[at]].Type, text)
			if err != nil {
				return nil, err
			}
			rows[i] = append(rows[i], value)
		}
	}
	return rows, nil
}

func (p part) nameIn(lineage name) name {
	lineage.step, lineage.item = p.Step, partItem
	return lineage
}

func (m *manifest) hasParts(own name, names []name) bool {
	return !slices.ContainsFunc(m.Parts, func(p part) bool { return !slices.Contains(names, p.nameIn(own)) })
}
