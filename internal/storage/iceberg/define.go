package iceberg

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wayang/wayang/internal/storage/lake"
	"github.com/wayang/wayang/operators"
)

// usualFormat is the version of new tables: the newest that all engines read.
const usualFormat = 2

func (t *table) StoredType(wanted operators.Type) (operators.Type, error) {
	switch {
	case wanted.Kind == operators.KindSmallInt:
		return operators.Integer, nil
	case wanted.HasNanos() && !t.keepsNanos.Load(): // a value that has any is then refused
		return wanted.InMicros(), nil
	case wanted.Kind == operators.KindNull, wanted.Kind == operators.KindText && !isUUID(wanted):
		return operators.Text, nil
	}
	_, err := primitiveName(wanted)
	return wanted, err
}

func (t *table) Define(ctx context.Context, base *lake.Snapshot, wanted lake.Proposal) (*lake.Definition, error) {
	var w *view
	var err error
	if base == nil {
		w, err = t.defineNew(ctx, wanted)
	} else {
		w, err = redefine(viewOf(base), wanted)
		err = t.wrap(err)
	}
	if err != nil {
		return nil, err
	}
	definition, err := w.definition(ctx)
	if err != nil {
		return nil, err
	}
	forgetStoredNames(definition.Fields)
	return &definition, nil
}

// forgetStoredNames makes new files, which have ids, use the columns' current names.
func forgetStoredNames(fields []lake.Field) {
	for i := range fields {
		fields[i].StoredNames = nil
		forgetStoredNames(fields[i].Children)
	}
}

func (t *table) defineNew(ctx context.Context, wanted lake.Proposal) (*view, error) {
	wish, err := newMetadata(wanted)
	if err != nil {
		return nil, t.wrap(err)
	}
	draft, err := t.catalog.draft(ctx, wish, wanted.Trial)
	if err != nil {
		return nil, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.draft = draft
	return newView(draft, nil, draft.currentSchema())
}

// newMetadata describes a new table, all but its id and location.
func newMetadata(wanted lake.Proposal) (*metadata, error) {
	e := &evolution{}
	members, err := e.members(wanted.Fields)
	if err != nil {
		return nil, err
	}
	fields, err := fieldsOf(members, nil)
	if err != nil {
		return nil, err
	}
	spec, err := parsePartitionBy(wanted.PartitionBy, fields)
	if err != nil {
		return nil, err
	}
	return &metadata{
		FormatVersion: usualFormat, CurrentSnapshotID: noSnapshot, Properties: map[string]string{},
		Schemas: []*schema{{Type: structType, Members: members}}, LastColumnID: e.lastID,
		Specs: []*partitionSpec{{Fields: spec}}, LastPartitionID: firstPartitionID + len(spec) - 1,
		SortOrders: []sortOrder{{Fields: []json.RawMessage{}}},
	}, nil
}

// redefine returns the view of a table under the schema that a write needs.
func redefine(base *view, wanted lake.Proposal) (*view, error) {
	err := base.checkWritable()
	if err != nil {
		return nil, err
	}
	next, _, err := base.evolve(wanted.Fields)
	if err != nil {
		return nil, err
	}
	w, err := newView(base.version, base.snapshot, next)
	if err != nil || len(wanted.PartitionBy) == 0 {
		return w, err
	}
	spec, err := parsePartitionBy(wanted.PartitionBy, w.fields)
	if err != nil {
		return nil, err
	}
	own := describeSpec(w.spec(w.DefaultSpecID).Fields, w.fields)
	switch {
	case slices.Equal(own, describeSpec(spec, w.fields)):
		return w, nil
	case len(own) == 0:
		return nil, errors.New("the table is not partitioned; leave out partition_by")
	default:
		return nil, fmt.Errorf("the table is partitioned by %s; say so in partition_by, or leave that out",
			strings.Join(own, ", "))
	}
}

func (w *view) checkWritable() error {
	if w.readOnly != nil {
		return w.readOnly
	}
	if w.Properties["encryption.key-id"] != "" {
		return errEncrypted
	}
	for _, field := range w.fields {
		if field.Type.Kind == operators.KindUnsupported {
			return fmt.Errorf("writing the column %q, which is a %s, is not supported", field.Name, field.Type)
		}
	}
	return w.partitionings[w.DefaultSpecID].checkWritable()
}
