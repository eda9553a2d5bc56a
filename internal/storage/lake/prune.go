package lake

import (
	"context"
	"math"
	"slices"

	"github.com/wayang/wayang/internal/storage/place"
	"github.com/wayang/wayang/operators"
)

// pruner tells from a file's partition and statistics whether it can hold a row within some bounds.
type pruner struct {
	bounds    []Bound
	projected map[*Partitioning][]partitionBound
}

// partitionBound says that a partition value is not NULL, and lies in a range.
type partitionBound struct {
	field int
	Range
}

func newPruner(bounds []Bound) *pruner {
	return &pruner{bounds: bounds, projected: map[*Partitioning][]partitionBound{}}
}

// matching returns the files that may hold a row within some bounds. Decoding their statistics takes most of the time
// of a lookup in a large table, so it is done in parallel.
func matching(ctx context.Context, files []*File, bounds []Bound) ([]*File, error) {
	const shareOfFiles = 512
	shares := slices.Collect(slices.Chunk(slices.Clone(files), shareOfFiles))
	err := place.EachOf(ctx, len(shares), func(i int) error {
		pruner := newPruner(bounds)
		shares[i] = slices.DeleteFunc(shares[i], func(file *File) bool { return !pruner.mayMatch(file) })
		return nil
	})
	return slices.Concat(shares...), err
}

func (p *pruner) mayMatch(file *File) bool {
	for _, bound := range p.project(file.Partitioning) {
		value := file.Partition[bound.field]
		if value == nil || !bound.Overlaps(file.Partitioning.Fields[bound.field].Type, Range{value, value}) {
			return false
		}
	}
	for _, bound := range p.bounds {
		values, hasValues := file.rangeOf(bound.Field)
		if !hasValues || !bound.Overlaps(bound.Field.Type, values) {
			return false
		}
	}
	return true
}

func (p *pruner) project(partitioning *Partitioning) []partitionBound {
	projected, known := p.projected[partitioning]
	if known {
		return projected
	}
	for i := range partitioning.Fields {
		for _, bound := range p.bounds {
			values, ok := partitioning.Fields[i].Project(bound)
			if ok {
				projected = append(projected, partitionBound{i, values})
			}
		}
	}
	p.projected[partitioning] = projected
	return projected
}

// rangeOf encloses the values that a top-level field has in the file, and reports whether any may be other than NULL.
func (f *File) rangeOf(field *Field) (values Range, hasValues bool) {
	value, isConstant := f.constant(field)
	if isConstant {
		return Range{value, value}, value != nil
	}
	if f.Stats == nil || field.Type.IsNested() || field.Type.Kind == operators.KindUnsupported {
		return Range{}, true
	}
	stats := f.Stats.Column(field)
	values = Range{stats.Min, stats.Max}
	if field.Type.IsFloat() {
		if stats.NaNs != 0 || isNaN(stats.Max) {
			values.Max = nil
		}
		if isNaN(stats.Min) || isNaN(stats.Max) { // a writer that compared with NaN found neither end
			values.Min = nil
		}
	}
	return values, stats.Nulls == Unknown || stats.Nulls != f.Rows
}

// constant returns the value of a field by which the file is partitioned.
func (f *File) constant(field *Field) (operators.Value, bool) {
	for i, by := range f.Partitioning.Fields {
		if by.Source == field.ID && by.Transform == Identity {
			return f.Partition[i], true
		}
	}
	return nil, false
}

func isNaN(value operators.Value) bool {
	f, ok := value.(float64)
	return ok && math.IsNaN(f)
}
