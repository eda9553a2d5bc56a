package delta

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/wayang/wayang/internal/storage/lake"
	"github.com/wayang/wayang/operators"
)

const maxColumnID = "delta.columnMapping.maxColumnId"

// stateOf returns the state of a base, or for none that of a table without columns.
func stateOf(base *lake.Snapshot) *state {
	if base != nil {
		return base.Private.(*state)
	}
	return &state{
		protocol: &protocol{MinReaderVersion: 1, MinWriterVersion: 2},
		metadata: &metadata{
			ID: uuid.NewString(), Format: fileFormat{Provider: "parquet"}, CreatedTime: new(time.Now().UnixMilli()),
		},
	}
}

func (t *table) Define(_ context.Context, base *lake.Snapshot, wanted lake.Proposal) (*lake.Definition, error) {
	s := stateOf(base)
	columns := wanted.PartitionBy
	if len(columns) == 0 {
		columns = s.metadata.PartitionColumns
	}
	sameColumns := slices.EqualFunc(columns, s.metadata.PartitionColumns, strings.EqualFold)
	if base != nil && !sameColumns && wanted.Operation != lake.Overwrite {
		return nil, t.wrap(fmt.Errorf("the table is partitioned by (%s), but partition_by is (%s)",
			strings.Join(s.metadata.PartitionColumns, ", "), strings.Join(columns, ", ")))
	}
	namer := namer{mapping: s.mapping()}
	namer.lastID, _ = strconv.Atoi(s.metadata.Configuration[maxColumnID])
	if base != nil {
		namer.lastID = max(namer.lastID, greatestID(base.Fields))
	}
	definition, err := t.definition(s.mapping(), namer.name(wanted.Fields, true), columns)
	if err != nil {
		return nil, t.wrap(err)
	}
	// Many readers lack the feature that widens a type in place, so it is used only where the table has chosen it.
	speller := s.newSpeller(true)
	speller.members(s.schema, definition.Fields)
	definition.Rewrite = speller.changedOther && wanted.Operation != lake.Overwrite
	return definition, t.wrap(s.checkWritable(wanted.Operation, definition.Rewrite))
}

func greatestID(fields []lake.Field) (id int) {
	for _, field := range fields {
		id = max(id, field.ID, greatestID(field.Children))
	}
	return id
}

// namer gives new fields their ids and stored names.
type namer struct {
	mapping mapping
	lastID  int
}

func (n *namer) name(fields []lake.Field, areMembers bool) []lake.Field {
	fields = slices.Clone(fields)
	for i := range fields {
		field := &fields[i]
		switch {
		case field.ID != 0:
		case n.mapping == unmapped || !areMembers:
			field.ID, field.StoredNames = unnumbered, []string{field.Name}
		default:
			n.lastID++
			field.ID, field.StoredNames = n.lastID, []string{"col-" + uuid.NewString()}
		}
		field.Children = n.name(field.Children, field.Type.Kind == operators.KindStruct)
	}
	return fields
}

// speller spells fields as a schema, and keeps what an earlier schema says of them.
type speller struct {
	mapping       mapping
	widensInPlace bool
	// changedOther is set when a type has changed, and not in place.
	changedOther bool
}

// newSpeller returns a speller for a version that may keep files of the earlier one.
func (s *state) newSpeller(keepsFiles bool) *speller {
	enabled := s.metadata.enables("delta.enableTypeWidening") && slices.Contains(s.protocol.features(), typeWidening)
	return &speller{mapping: s.mapping(), widensInPlace: enabled && keepsFiles}
}

func (s *speller) members(earlier []structField, fields []lake.Field) []structField {
	byStoredName := map[string]structField{}
	for _, old := range earlier {
		byStoredName[s.mapping.storedName(old)] = old
	}
	members := make([]structField, len(fields))
	for i, field := range fields {
		old := byStoredName[field.StoredName()]
		member := structField{Name: field.Name, Nullable: !field.NotNull, Metadata: map[string]json.RawMessage{}}
		maps.Copy(member.Metadata, old.Metadata)
		if s.mapping != unmapped {
			member.Metadata[idKey], member.Metadata[physicalNameKey] = toJSON(field.ID), toJSON(field.StoredName())
		}
		member.Type = s.spell(old.Type, field)
		switch {
		case old.Type.Name == "" || old.Type.Name == member.Type.Name:
		case s.widensInPlace:
			changes := append(old.typeChanges(), typeChange{FromType: old.Type.Name, ToType: member.Type.Name})
			member.Metadata[typeChangesKey] = toJSON(changes)
		default:
			s.changedOther = true
			delete(member.Metadata, typeChangesKey)
		}
		members[i] = member
	}
	return members
}

// spell returns the type of a field. Its earlier type has no name if the field is new.
func (s *speller) spell(earlier dataType, field lake.Field) dataType {
	allowsNull := func(child int) *bool { return new(!field.Children[child].NotNull) }
	switch field.Type.Kind {
	case operators.KindStruct:
		return dataType{Name: "struct", Fields: s.members(earlier.Fields, field.Children)}
	case operators.KindList:
		element := s.part(earlier.ElementType, field.Children[0])
		return dataType{Name: "array", ElementType: element, ContainsNull: allowsNull(0)}
	case operators.KindMap:
		key, value := s.part(earlier.KeyType, field.Children[0]), s.part(earlier.ValueType, field.Children[1])
		return dataType{Name: "map", KeyType: key, ValueType: value, ValueContainsNull: allowsNull(1)}
	case operators.KindUnsupported:
		return earlier
	}
	if primitiveType(earlier.Name).Equal(field.Type) && (earlier.Name != "byte" || field.Length == 1) {
		return earlier
	}
	return dataType{Name: primitiveName(field.Type)}
}

// part spells a part of a list or a map.
func (s *speller) part(earlier *dataType, field lake.Field) *dataType {
	if earlier == nil {
		return new(s.spell(dataType{}, field))
	}
	t := s.spell(*earlier, field)
	s.changedOther = s.changedOther || t.Name != earlier.Name
	return &t
}

// toJSON encodes a value of a type that always can be.
func toJSON(value any) json.RawMessage {
	data, _ := json.Marshal(value)
	return data
}

// metadataAfter returns the table's metadata after a change, or nil if that stays as it is.
func (s *state) metadataAfter(change *lake.Change) *metadata {
	definition := change.Definition
	next := *s.metadata
	next.Configuration, next.Format.Options, next.PartitionColumns = map[string]string{}, map[string]string{}, []string{}
	maps.Copy(next.Configuration, s.metadata.Configuration)
	maps.Copy(next.Format.Options, s.metadata.Format.Options)
	for _, by := range definition.Partitioning.Fields {
		next.PartitionColumns = append(next.PartitionColumns, by.Name)
	}
	for key, value := range change.State {
		next.Configuration[statePrefix+key] = value
		if value == "" {
			delete(next.Configuration, statePrefix+key)
		}
	}
	before, _ := s.mapping().fields(dataType{Name: "struct", Fields: s.schema}) // they have been read once
	spell := func(fields []lake.Field) string {
		speller := s.newSpeller(change.Operation != lake.Overwrite && !definition.Rewrite)
		return string(toJSON(dataType{Name: "struct", Fields: speller.members(s.schema, fields)}))
	}
	if after := spell(definition.Fields); after != spell(before) {
		next.SchemaString = after
	}
	lastID, _ := strconv.Atoi(next.Configuration[maxColumnID])
	if id := greatestID(definition.Fields); id > lastID {
		next.Configuration[maxColumnID] = strconv.Itoa(id)
	}
	if next.SchemaString == s.metadata.SchemaString && maps.Equal(next.Configuration, s.metadata.Configuration) &&
		slices.EqualFunc(next.PartitionColumns, s.metadata.PartitionColumns, strings.EqualFold) {
		return nil
	}
	return &next
}

// protocolFor returns the protocol that some fields need, which may be the table's own.
func (s *state) protocolFor(fields []lake.Field) *protocol {
	hasNoZone := func(t operators.Type) bool { return t.Kind == operators.KindTimestamp }
	needed := slices.ContainsFunc(fields, func(field lake.Field) bool { return field.Type.Contains(hasNoZone) })
	if !needed || slices.Contains(s.protocol.ReaderFeatures, timestampNtz) {
		return s.protocol
	}
	return s.protocol.with(timestampNtz)
}
