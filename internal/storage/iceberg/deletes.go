package iceberg

import (
	"context"
	"fmt"
	"slices"

	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/internal/storage/lake"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// deleteFile is a file of position deletes or equality deletes, or a deletion vector.
type deleteFile struct {
	*entry
	table *table
	file  *lake.File
	// equality is nil for deletes by position. compared has the columns that it compares, if none is nested.
	equality *lake.EqualityDeletes
	compared []*lake.Field
}

// deleteIndex finds the deletes that apply to a data file.
type deleteIndex struct {
	view        *view
	all         []*deleteFile
	byTarget    map[string][]*deleteFile // position deletes of one data file, by its path
	byPartition map[string][]*deleteFile
	global      []*deleteFile // equality deletes that are not partitioned
}

// indexDeletes ignores the entries of data files.
func (t *table) indexDeletes(ctx context.Context, w *view, entries []*entry) (*deleteIndex, error) {
	x := &deleteIndex{view: w, byTarget: map[string][]*deleteFile{}, byPartition: map[string][]*deleteFile{}}
	for _, e := range entries {
		if e.File.Content == dataContent {
			continue
		}
		file, err := w.fileOf(ctx, e)
		if err != nil {
			return nil, err
		}
		d := &deleteFile{entry: e, table: t, file: file}
		err = x.add(d)
		if err != nil {
			return nil, file.Place.Wrap(file.Place.Path, err)
		}
	}
	return x, nil
}

func (x *deleteIndex) add(d *deleteFile) error {
	x.all = append(x.all, d)
	if d.File.Content == equalityContent {
		err := d.findColumns(x.view)
		if err != nil {
			return err
		}
	}
	target, hasTarget := d.target()
	isUnpartitioned := !slices.ContainsFunc(x.view.partitionings[d.manifest.SpecID].stored, func(f specField) bool {
		return f.Transform != "void"
	})
	switch {
	case d.File.isVector() && (!hasTarget || d.File.ContentOffset == nil || d.File.ContentSize == nil):
		return fmt.Errorf("%s does not say where this deletion vector is, or which file it is for", d.manifest.Path)
	case hasTarget:
		x.byTarget[target] = append(x.byTarget[target], d)
	case d.equality != nil && isUnpartitioned:
		x.global = append(x.global, d)
	default:
		key := x.partitionKey(d.file)
		x.byPartition[key] = append(x.byPartition[key], d)
	}
	return nil
}

func (x *deleteIndex) partitionKey(file *lake.File) string {
	return x.view.partitionings[file.Partitioning.ID].key(entryOf(file).File.Partition, file.Partition)
}

// applyingTo returns the deletes of a data file, by the rules of the specification's section on scan planning.
func (x *deleteIndex) applyingTo(file *lake.File) []*deleteFile {
	if len(x.all) == 0 {
		return nil
	}
	data := entryOf(file)
	found := slices.Concat(x.byTarget[data.File.Path], x.byPartition[x.partitionKey(file)], x.global)
	found = slices.DeleteFunc(found, func(d *deleteFile) bool { return !d.mayDeleteFrom(data) })
	if !slices.ContainsFunc(found, func(d *deleteFile) bool { return d.File.isVector() }) {
		return found
	}
	// A deletion vector has the positions of all earlier delete files.
	return slices.DeleteFunc(found, func(d *deleteFile) bool { return d.equality == nil && !d.File.isVector() })
}

// target returns the path of the one data file from which position deletes are known to delete.
func (d *deleteFile) target() (string, bool) {
	if d.File.Content != positionContent {
		return "", false
	}
	if d.File.ReferencedFile != nil {
		return *d.File.ReferencedFile, true
	}
	paths := d.File.Column(&positionFields[0])
	path, known := paths.Min.(string)
	return path, known && paths.Min == paths.Max
}

func (d *deleteFile) mayDeleteFrom(data *entry) bool {
	if d.equality == nil {
		return *data.SequenceNumber <= *d.SequenceNumber
	}
	if *data.SequenceNumber >= *d.SequenceNumber {
		return false
	}
	for _, field := range d.compared {
		ours, theirs := d.File.Column(field), data.File.Column(field)
		mayShareNull := ours.Nulls != 0 && theirs.Nulls != 0
		values, others := lake.Range{Min: ours.Min, Max: ours.Max}, lake.Range{Min: theirs.Min, Max: theirs.Max}
		if !mayShareNull && !field.Type.IsFloat() && !values.Overlaps(field.Type, others) {
			return false
		}
	}
	return true
}

// findColumns settles the columns that equality deletes compare.
func (d *deleteFile) findColumns(w *view) error {
	if len(d.File.EqualityIDs) == 0 {
		return fmt.Errorf("%s does not say which columns these equality deletes compare", d.manifest.Path)
	}
	d.equality = &lake.EqualityDeletes{Place: d.file.Place}
	for _, id := range d.File.EqualityIDs {
		path := w.pathTo(id)
		if path == nil {
			return fmt.Errorf("these equality deletes compare the field %d, which no schema of the table has", id)
		}
		if field := path[len(path)-1]; field.Type.Kind == operators.KindUnsupported {
			return fmt.Errorf("these equality deletes compare %q, whose type %s is not supported", field.Name, field.Type)
		}
		if len(path) == 1 {
			d.compared = append(d.compared, path[0])
		}
		d.equality.Fields = withPath(d.equality.Fields, path)
	}
	return nil
}

// withPath adds the last field of a path to some fields, inside structs that have only the members added so.
func withPath(fields []lake.Field, path []*lake.Field) []lake.Field {
	at := slices.IndexFunc(fields, func(f lake.Field) bool { return f.ID == path[0].ID })
	if at < 0 {
		at = len(fields)
		fields = append(fields, *path[0])
		if len(path) > 1 {
			fields[at].Children, fields[at].Default, fields[at].WriteDefault = nil, nil, nil
		}
	}
	if len(path) > 1 {
		fields[at].Children = withPath(fields[at].Children, path[1:])
		fields[at].Type = formats.NestedType(operators.KindStruct, fields[at].Children)
	}
	return fields
}

func (d *deleteFile) attachTo(file *lake.File) {
	if d.equality != nil {
		file.EqualityDeletes = append(file.EqualityDeletes, d.equality)
		return
	}
	deletes := &lake.PositionDeletes{Key: d.File.key(), Rows: lake.Unknown}
	if _, hasTarget := d.target(); hasTarget {
		deletes.Rows = d.File.Rows
	}
	deletes.Mark = func(ctx context.Context, deleted vector.Bitmap, rows int64) error {
		if d.File.isVector() {
			return d.markVector(ctx, deleted, rows)
		}
		return d.markPositions(ctx, entryOf(file).File.Path, deleted, rows)
	}
	file.PositionDeletes = append(file.PositionDeletes, deletes)
}
