package iceberg

import (
	"context"
	"fmt"
	"slices"

	"github.com/wayang/wayang/internal/storage/lake"
)

// view is a snapshot under one schema. It is the private part of a [lake.Snapshot].
type view struct {
	*version
	snapshot      *snapshot // nil if the table has none
	fields        []lake.Field
	storedNames   map[int][]string
	partitionings map[int]*partitioning // by the id of the spec
}

func viewOf(s *lake.Snapshot) *view { return s.Private.(*view) }

func newView(v *version, s *snapshot, under *schema) (w *view, err error) {
	w = &view{version: v, snapshot: s, partitionings: map[int]*partitioning{}}
	w.storedNames, err = v.storedNames()
	if err != nil {
		return nil, err
	}
	w.fields, err = fieldsOf(under.Members, w.storedNames)
	if err != nil {
		return nil, err
	}
	for _, spec := range v.Specs {
		w.partitionings[spec.ID] = spec.bind(w.pathTo)
	}
	return w, nil
}

// pathTo finds a field in the view's schema, or if it was dropped, in the last schema that had it.
func (w *view) pathTo(id int) []*lake.Field {
	path := pathTo(w.fields, id)
	for _, s := range slices.Backward(w.Schemas) {
		if path != nil {
			break
		}
		fields, _ := fieldsOf(s.Members, w.storedNames) // a schema that cannot be read has no fields to offer
		path = pathTo(fields, id)
	}
	return path
}

func (w *view) definition(ctx context.Context) (lake.Definition, error) {
	folder, err := w.subfolder(ctx, w.Properties["write.data.path"], "data")
	return lake.Definition{
		Fields: w.fields, Partitioning: &w.partitionings[w.DefaultSpecID].Partitioning, DataFolder: folder,
	}, err
}

func (w *view) partitioningOf(m *manifest) (*partitioning, error) {
	p := w.partitionings[m.SpecID]
	if p == nil {
		return nil, fmt.Errorf("%s: the table's metadata lacks the manifest's partition spec, %d", m.Path, m.SpecID)
	}
	return p, nil
}
