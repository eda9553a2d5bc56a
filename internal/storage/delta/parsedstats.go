package delta

import (
	"context"
	"path"
	"reflect"
	"slices"

	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/internal/storage/lake"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// readParsedStats returns in JSON the statistics that a checkpoint has only as structs. It leaves out those that it
// cannot read as the fields' types, since they only spare a scan some files.
func (t *table) readParsedStats(ctx context.Context, s *state, fields []lake.Field) map[logicalFile]string {
	fields = slices.DeleteFunc(slices.Clone(fields), func(f lake.Field) bool { return f.Type.Kind >= operators.KindList })
	if s.metadata.writesStatsAsJSON() || len(fields) == 0 {
		return nil
	}
	files, _ := t.sidecars(ctx, s.segment.checkpoint) // they have been found once
	columns, found := []formats.Column{parsedStatsColumn(fields)}, map[logicalFile]string{}
	for _, file := range append(files, s.segment.checkpoint...) {
		if path.Ext(file.Path) != ".parquet" {
			continue
		}
		_ = lake.ReadFile(ctx, t.root.At(file.Path), columns, func(batch *vector.Batch) error {
			adds := batch.Columns[0]
			parsed := adds.Children[len(adds.Children)-1]
			for row := range batch.Len {
				if parsed.IsNull(row) || parsed.Children[0].IsNull(row) {
					continue
				}
				var a add
				decode(reflect.ValueOf(&a).Elem(), adds, row)
				found[a.logicalFile()] = formatStats(fields, describeParsed(fields, parsed.Value(row).([]operators.Value)))
			}
			return nil
		})
	}
	return found
}

// parsedStatsColumn returns the column add, with the statistics of some fields as its last member.
func parsedStatsColumn(fields []lake.Field) formats.Column {
	var bounds, counts []formats.Column
	for _, field := range fields {
		bounds = append(bounds, namedColumn(field.StoredName(), field.Type))
		counts = append(counts, namedColumn(field.StoredName(), operators.BigInt))
	}
	parsed := structColumn("stats_parsed", namedColumn("numRecords", operators.BigInt),
		structColumn("minValues", bounds...), structColumn("maxValues", bounds...), structColumn("nullCount", counts...))
	return structColumn("add", append(columnOf("add", reflect.TypeFor[add]()).Children, parsed)...)
}

func describeParsed(fields []lake.Field, parsed []operators.Value) *lake.File {
	member := func(kind, field int) operators.Value {
		members, present := parsed[kind].([]operators.Value)
		if !present {
			return nil
		}
		return members[field]
	}
	all := lake.StatsByID{}
	for i, field := range fields {
		stats := lake.ColumnStats{Min: member(1, i), Max: member(2, i), Nulls: lake.Unknown}
		if nulls, known := member(3, i).(int64); known {
			stats.Nulls = nulls
		}
		all[field.ID] = stats
	}
	return &lake.File{Rows: parsed[0].(int64), Stats: all}
}
