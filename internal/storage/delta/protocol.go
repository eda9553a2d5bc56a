package delta

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wayang/wayang/internal/storage/lake"
)

// protocol says what a program must know to read or write a table.
type protocol struct {
	MinReaderVersion int32    `json:"minReaderVersion"`
	MinWriterVersion int32    `json:"minWriterVersion"`
	ReaderFeatures   []string `json:"readerFeatures,omitzero"`
	WriterFeatures   []string `json:"writerFeatures,omitzero"`
}

// From these versions on, a protocol lists its features.
const (
	listingReader = 3
	listingWriter = 7
)

const (
	columnMapping = "columnMapping"
	timestampNtz  = "timestampNtz"
	typeWidening  = "typeWidening"
)

// readerFeatures are those that we read. A column of the type variant is refused where it is used.
var readerFeatures = []string{
	columnMapping, "deletionVectors", timestampNtz, typeWidening, "typeWidening-preview", "v2Checkpoint",
	"vacuumProtocolCheck", "variantType", "variantType-preview", "variantShredding", "variantShredding-preview",
}

// impliedFeatures has the features that each writer version adds to those before it.
var impliedFeatures = [listingWriter][]string{
	2: {"appendOnly", "invariants"}, 3: {"checkConstraints"}, 4: {"changeDataFeed", "generatedColumns"},
	5: {columnMapping}, 6: {"identityColumns"},
}

// writerFeatures are those that we honour, or refuse where a table uses them.
var writerFeatures = slices.Concat(
	readerFeatures, slices.Concat(impliedFeatures[:]...),
	[]string{"allowColumnDefaults", "domainMetadata", "inCommitTimestamp"},
)

// features returns the features that a writer must know.
func (p *protocol) features() []string {
	if p.MinWriterVersion >= listingWriter {
		return p.WriterFeatures
	}
	return slices.Concat(impliedFeatures[:max(p.MinWriterVersion, 0)+1]...)
}

// with returns the protocol with one more feature for readers and writers.
func (p *protocol) with(feature string) *protocol {
	readers := p.ReaderFeatures
	if p.MinReaderVersion < listingReader && slices.Contains(p.features(), columnMapping) {
		readers = []string{columnMapping}
	}
	return &protocol{
		listingReader, listingWriter, append(slices.Clip(readers), feature), append(slices.Clip(p.features()), feature),
	}
}

func (s *state) checkReadable() error {
	if s.protocol.MinReaderVersion > listingReader {
		return fmt.Errorf("the table needs version %d of Delta's reader protocol, which is not supported",
			s.protocol.MinReaderVersion)
	}
	for _, feature := range s.protocol.ReaderFeatures {
		if !slices.Contains(readerFeatures, feature) {
			return fmt.Errorf("the table has the Delta feature %s, which is not supported", feature)
		}
	}
	if provider := s.metadata.Format.Provider; provider != "" && !strings.EqualFold(provider, "parquet") {
		return fmt.Errorf("the table's files have the format %q, which is not supported", provider)
	}
	return nil
}

// checkFeatures refuses any change to a table whose protocol asks for more than we know.
func (s *state) checkFeatures() error {
	if s.protocol.MinWriterVersion > listingWriter {
		return fmt.Errorf("the table needs version %d of Delta's writer protocol, which is not supported",
			s.protocol.MinWriterVersion)
	}
	for _, feature := range s.protocol.features() {
		if !slices.Contains(writerFeatures, feature) {
			return fmt.Errorf("the table has the Delta feature %s, which is not supported for writing", feature)
		}
	}
	return nil
}

// checkWritable refuses an operation that might break one of the table's rules. With rewrites, it replaces all files.
func (s *state) checkWritable(operation lake.Operation, rewrites bool) error {
	if err := s.checkFeatures(); err != nil || operation == lake.Compact {
		return err
	}
	switch {
	case s.metadata.enables("delta.appendOnly") && (operation != lake.Append || rewrites):
		return errors.New("the table has the property delta.appendOnly, so its rows cannot be replaced or widened")
	case s.metadata.enables("delta.enableChangeDataFeed") && (operation == lake.Upsert || rewrites):
		return errors.New("the table has a change data feed (delta.enableChangeDataFeed), " +
			"which is not supported for an upsert or a wider type")
	}
	for _, property := range slices.Sorted(maps.Keys(s.metadata.Configuration)) {
		name, isConstraint := strings.CutPrefix(property, "delta.constraints.")
		if isConstraint {
			return fmt.Errorf("the table has the CHECK constraint %s (checkConstraints), which is not supported for writing",
				name)
		}
	}
	return checkColumnRules(s.schema)
}

// columnRules has the keys of a column's metadata that hold an expression in Spark's SQL, or a counter.
var columnRules = [][2]string{
	{"delta.invariants", "an invariant (invariants)"},
	{"delta.generationExpression", "a generated value (generatedColumns)"},
	{"delta.identity.start", "an identity (identityColumns)"},
	{"CURRENT_DEFAULT", "a default (allowColumnDefaults)"},
}

func checkColumnRules(fields []structField) error {
	for _, field := range fields {
		for _, rule := range columnRules {
			if field.Metadata[rule[0]] != nil {
				return fmt.Errorf("the column %q has %s, which is not supported for writing", field.Name, rule[1])
			}
		}
		if err := checkColumnRules(field.Type.parts()); err != nil {
			return err
		}
	}
	return nil
}
