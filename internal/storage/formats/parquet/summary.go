package parquet

import (
	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// Summarize implements [platforms.Summarizer], from the footers.
func (d *dataset) Summarize(field int) platforms.Summary {
	t := d.fields[field].Type
	if t.Kind == operators.KindUnsupported {
		return platforms.Summary{}
	}
	least, greatest := extreme{sign: -1}, extreme{sign: 1}
	rows, count, counted := int64(0), int64(0), true
	for i, f := range d.files {
		for j := range f.groups {
			z := d.zoneOf(morsel{file: i, group: j}, field)
			rows += z.rows
			count, counted = count+z.rows-z.nulls, counted && z.nullsKnown && z.nulls <= z.rows
			if z.nulls == z.rows {
				continue
			}
			values, known := z.valueRange(z.node, t)
			known = known && !t.SortsByKey()
			least.add(t, values.min, known, z.minExact)
			greatest.add(t, values.max, known && !z.mayHaveNaN(), z.maxExact)
		}
	}
	summary := platforms.Summary{Rows: &rows, Min: least.result(), Max: greatest.result()}
	if counted {
		summary.Count = &count
	}
	return summary
}

// Range implements formats.Ranged.
func (d *dataset) Range(file, field int) (least, greatest operators.Value) {
	one := &dataset{fields: d.fields, files: d.files[file : file+1]}
	summary := one.Summarize(field)
	return summary.Min, summary.Max
}

// extreme finds the least or the greatest value of a field from the bounds of its zones.
type extreme struct {
	sign    int
	value   operators.Value
	exact   bool // the value occurs
	unknown bool
}

func (e *extreme) add(t operators.Type, bound operators.Value, known, exact bool) {
	if !known {
		e.unknown = true
		return
	}
	if e.value == nil || eval.Compare(t, bound, e.value)*e.sign > 0 {
		e.value, e.exact = bound, exact
	}
}

func (e *extreme) result() operators.Value {
	if e.unknown || !e.exact || e.value == 0.0 { // a bound of zero has the sign that makes it safe, whichever occurs
		return nil
	}
	return e.value
}
