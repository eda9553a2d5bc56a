package lake

import (
	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// Partitioning says how rows are divided among files. It has no fields if they are not.
type Partitioning struct {
	ID     int // tells it from the table's other partitionings
	Fields []PartitionField
}

// PartitionField is a function of one column, which has one value in each file.
type PartitionField struct {
	Name      string // in the names of folders
	Source    int    // the id of a field, which may be a member of a struct, or may have been dropped
	Transform Transform
	Type      operators.Type // of its values
}

// Transform computes partition values.
type Transform interface {
	// Apply appends a value to dst for each of src. NULL gives NULL.
	Apply(dst, src *vector.Vector) error
	// KeepsOrder reports whether a greater input never gives a smaller value.
	KeepsOrder() bool
}

// Identity is the transform that partitions by a column's own values.
var Identity Transform = identity{}

type identity struct{}

func (identity) Apply(dst, src *vector.Vector) error {
	dst.AppendRange(src, 0, src.Len)
	return nil
}

func (identity) KeepsOrder() bool { return true }

// Filter says which files a reader can do without.
type Filter struct {
	// Bounds hold for every row that the reader wants.
	Bounds []Bound
	// Sample says that any few of the files will do.
	Sample bool
}

// Bound says that a top-level field is not NULL, and lies in a range.
type Bound struct {
	Field *Field
	Range
}

// Range is closed, and a nil end is unlimited. NaN is the largest float.
type Range struct{ Min, Max operators.Value }

// Overlaps reports whether two ranges of a type share a value.
func (r Range) Overlaps(t operators.Type, other Range) bool {
	above := r.Min != nil && other.Max != nil && eval.Compare(t, r.Min, other.Max) > 0
	below := r.Max != nil && other.Min != nil && eval.Compare(t, r.Max, other.Min) < 0
	return !above && !below
}

// Project returns a range that holds the partition value of every row within a bound. It reports false if the bound
// says nothing about that value, which may then be NULL too.
func (p *PartitionField) Project(bound Bound) (Range, bool) {
	if bound.Field.ID != p.Source {
		return Range{}, false
	}
	isPoint := bound.Min != nil && bound.Max != nil && eval.Compare(bound.Field.Type, bound.Min, bound.Max) == 0
	if !isPoint && !p.Transform.KeepsOrder() {
		return Range{}, false
	}
	ends, values := vector.New(bound.Field.Type), vector.New(p.Type)
	ends.AppendValue(bound.Min)
	ends.AppendValue(bound.Max)
	if p.Transform.Apply(values, ends) != nil {
		return Range{}, false
	}
	projected := Range{values.Value(0), values.Value(1)}
	return projected, projected.Min != nil || projected.Max != nil // a transform may give NULL for every value
}
