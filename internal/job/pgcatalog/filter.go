package pgcatalog

import (
	"context"
	"slices"

	"github.com/samber/lo"

	"github.com/wayang/wayang/internal/compute/bounds"
	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

// filter is conditions that hold for each row of a scan that its query keeps. They read only what an outline has.
type filter struct {
	scan       *operators.Scan // nil if there are no conditions
	conditions []operators.Expr
}

// filterOf keeps those of the conditions on a scan of s that can be tested on an outline.
func (s *source) filterOf(scan *operators.Scan, conditions []operators.Expr) filter {
	return filter{scan, readingOnly(conditions, operators.SetOf(s.outlinedColumns(scan)...).Mask())}
}

// passing returns the outlines that may pass any of the filters.
func (s *source) passing(ctx context.Context, outlines []outline, filters []filter) []outline {
	if slices.ContainsFunc(filters, func(f filter) bool { return len(f.conditions) == 0 }) {
		return outlines
	}
	var kept []outline
	for chunk := range slices.Chunk(outlines, vector.BatchRows) {
		var passed []int32
		for _, f := range filters {
			passed = append(passed, f.pass(ctx, s.batchOf(rowsOf(chunk), f.scan.Fields))...)
		}
		slices.Sort(passed)
		for _, i := range slices.Compact(passed) {
			kept = append(kept, chunk[i])
		}
	}
	return kept
}

// pass returns the rows of a batch that pass. A condition that fails is left to the query, whose own order of
// conditions may guard it.
func (f filter) pass(ctx context.Context, batch *vector.Batch) []int32 {
	rows := lo.RangeFrom[int32](0, batch.Len)
	for _, condition := range f.conditions {
		predicate, err := eval.NewPredicate(f.scan.Cols, condition)
		if err != nil || len(rows) == 0 {
			continue
		}
		predicate.RunUnder(ctx, nil)
		passed, err := predicate.Select(batch, rows)
		if err == nil {
			rows = passed
		}
	}
	return rows
}

// The columns that tell which holder a row comes from.
var (
	oidColumns    = []string{"oid", "relnamespace", "attrelid", "relid"}
	schemaColumns = []string{"nspname", "schemaname", "schema_name", "table_schema"}
)

// mayWant reports whether a row of a holder's may pass, without listing the holder.
func (f filter) mayWant(h *holder) bool {
	for _, condition := range f.conditions {
		if literal, ok := condition.(*operators.Literal); ok && literal.Value != true {
			return false
		}
		column, bound := f.boundOf(condition)
		overlaps := func(t operators.Type, least, greatest operators.Value) bool {
			return bounds.Overlaps(bound, t, least, greatest)
		}
		switch {
		case slices.Contains(oidColumns, column) && !overlaps(operators.OID, h.first, h.first+blockSize-1):
			return false
		case slices.Contains(schemaColumns, column) && !overlaps(operators.Text, h.name, h.name) &&
			!overlaps(operators.Text, h.name+".", h.name+".\xff"): // no UTF-8 text has that byte
			return false
		}
	}
	return true
}

// boundOf returns the column that a condition limits to a range, or "".
func (f filter) boundOf(condition operators.Expr) (column string, bound platforms.Bound) {
	if args, ok := operators.AsCall(condition, operators.Like); ok {
		if pattern, ok := args[1].(*operators.Literal); ok && pattern.Value != nil { // which may have no wildcard
			prefix := &operators.Literal{Of: operators.Text, Value: pattern.Value.(string) + "%"}
			condition = operators.Predicate(operators.Like, args[0], prefix)
		}
	}
	limited, low, high := bounds.RangeOf(condition)
	if cast, ok := limited.(*operators.Cast); ok && cast.To.Alike(cast.Arg.Type()) {
		limited = cast.Arg
	}
	ref, ok := limited.(*operators.Ref)
	if !ok {
		return "", bound
	}
	choices := bounds.ChoicesOf(condition)
	slices.SortFunc(choices, func(a, b operators.Value) int { return eval.Compare(ref.Type(), a, b) })
	field := f.scan.Fields[operators.IndexOf(f.scan.Cols, ref.Column.ID)]
	return f.scan.Table.Fields[field].Name, platforms.Bound{Min: low, Max: high, Values: choices}
}
