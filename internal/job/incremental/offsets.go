package incremental

import (
	"context"
	"maps"
	"slices"

	"github.com/wayang/wayang/internal/job/state"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// logOf returns the log behind a table, if it is one that remembers how far it was read.
func logOf(table *operators.Table) platforms.Log {
	log, ok := table.Handle.(platforms.Log)
	if !ok || log.Extent().Reader == "" {
		return nil
	}
	return log
}

// logSource is a topic that is read through a group. The group moves only after the outputs have committed, so it may
// give records again that an output has.
type logSource struct{ extent platforms.LogExtent }

func (s *logSource) describe() string { return s.extent.Reader }

func (s *logSource) advance(ctx context.Context, from []progress) (progress, []increment, error) {
	next := &state.Offsets{Log: s.extent.ID, Next: maps.Clone(s.extent.To)}
	increments := make([]increment, len(from))
	for i, start := range from {
		if start.Offsets == nil || start.Offsets.Log != s.extent.ID {
			continue
		}
		increments[i].offsets = map[int32]int64{}
		for partition, offset := range start.Offsets.Next {
			next.Next[partition] = max(next.Next[partition], offset)
			if offset > s.extent.From[partition] {
				increments[i].offsets[partition] = offset
			}
		}
		if len(increments[i].offsets) > 0 {
			platforms.Warn(ctx, s.describe()+" is behind an output, which does not get the same records again")
		}
	}
	return progress{Offsets: next}, increments, nil
}

// skipOffsets drops the records of a log that lie before the given offsets.
func skipOffsets(scan *operators.Scan, offsets map[int32]int64) operators.Node {
	extent := logOf(scan.Table).Extent()
	partition := scan.Cols[slices.Index(scan.Fields, extent.PartitionField)]
	offset := scan.Cols[slices.Index(scan.Fields, extent.OffsetField)]
	var conditions []operators.Expr
	for _, number := range slices.Sorted(maps.Keys(offsets)) {
		elsewhere := compare(operators.NotEqual, partition.Ref(), int64(number))
		conditions = append(conditions, anyOf(elsewhere, compare(operators.GreaterOrEqual, offset.Ref(), offsets[number])))
	}
	return operators.Where(scan, conditions...)
}
