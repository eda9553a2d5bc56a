package parquet

import (
	"math"

	"github.com/parquet-go/parquet-go/format"

	"github.com/wayang/wayang/internal/compute/bounds"
	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

// mayMatch reports whether a row group can hold a row that is within all the bounds.
func (d *dataset) mayMatch(m morsel, all []platforms.Bound) bool {
	for _, bound := range all {
		if !d.zoneOf(m, bound.Field).mayMatch(bound) {
			return false
		}
	}
	return true
}

// zone is what is known about one field in some rows: a row group, or a page.
type zone struct {
	stats
	node *node          // a leaf, unless the stats have no range
	typ  operators.Type // the table's
	rows int64
}

func (d *dataset) zoneOf(m morsel, field int) zone {
	f := d.files[m.file]
	group := &f.groups[m.group]
	z := zone{node: f.columns[field], typ: d.fields[field].Type, rows: group.rows}
	switch {
	case z.node == nil:
		z.nulls, z.nullsKnown = z.rows, true
	case z.node.leaf != nil:
		z.stats = group.chunks[z.node.leaf.index].stats
		if z.node.defined == 0 {
			z.nulls, z.nullsKnown = 0, true
		}
		if z.typ.SortsByKey() && !z.typ.Equal(z.node.typ) { // the writer chose the range in another order
			z.min, z.max = nil, nil
		}
	}
	return z
}

func (z zone) mayHaveNaN() bool { return z.typ.IsFloat() && !z.noNaN }

func (z zone) mayMatch(bound platforms.Bound) bool {
	if z.nulls == z.rows {
		return false
	}
	values, known := z.valueRange(z.node, z.typ)
	if !known {
		return true
	}
	if z.mayHaveNaN() && (bound.Max == nil || isNaN(bound.Max)) {
		values.max = math.NaN() // which statistics leave out, and which this bound lets through
	}
	return bounds.Overlaps(bound, z.typ, values.min, values.max)
}

// valueRange is closed, and holds every value of a chunk but NULL and NaN.
type valueRange struct{ min, max operators.Value }

// valueRange returns the range as values of the table's type.
func (s *stats) valueRange(n *node, t operators.Type) (values valueRange, known bool) {
	if s.min == nil || t.Kind == operators.KindUnsupported {
		return values, false
	}
	v := vector.New(storedType(n.typ, t))
	for _, stored := range [...][]byte{s.min, s.max} {
		switch n.leaf.physical {
		case format.ByteArray:
			stored = appendLengthPrefixed(nil, stored)
		case format.Boolean:
			stored = append(stored[:len(stored):len(stored)], 0, 0, 0)
		}
		if rest, err := n.leaf.decode(v, stored, 1); err != nil || len(rest) > 0 {
			return values, false
		}
	}
	if !v.Type.Equal(t) {
		narrow := v
		v = vector.New(t)
		if widen(v, narrow) != nil {
			return values, false
		}
	}
	values = valueRange{v.Value(0), v.Value(1)}
	return values, !isNaN(values.max) && eval.Compare(t, values.min, values.max) <= 0
}

func isNaN(value operators.Value) bool {
	f, ok := value.(float64)
	return ok && math.IsNaN(f)
}
