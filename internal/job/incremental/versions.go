package incremental

import (
	"context"
	"errors"
	"fmt"

	"github.com/wayang/wayang/internal/job/state"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// versionSource gives the rows that a lake table has gained. An update or a compaction moves rows to new files without
// changing them, so those are the rows of the added files, except for the rows of the removed files.
type versionSource struct {
	scan  *operators.Scan
	table platforms.Versioned
}

func (*versionSource) describe() string { return "a lake table" }

func (s *versionSource) advance(ctx context.Context, from []progress) (progress, []increment, error) {
	now := &state.Snapshot{Table: s.table.ID(), Version: s.table.Version()}
	increments := make([]increment, len(from))
	for i, start := range from {
		rows := &increments[i].rows
		*rows = operators.Projection{Node: s.scan, Cols: s.scan.Cols}
		switch then := start.Snapshot; {
		case then == nil || then.Version < 0: // which is a table without a snapshot
		case then.Table != now.Table:
			increments[i].repeats = errors.New(s.scan.Table.Name + " is not the table that the last run read")
		case then.Version == now.Version:
			rows.Node = &operators.Values{Cols: s.scan.Cols}
		default:
			var err error
			*rows, err = s.gained(ctx, then.Version, now.Version)
			if err != nil {
				return progress{}, nil, fmt.Errorf("finding the rows since version %d: %w; "+
					"if that version has expired, start again with --full-refresh", then.Version, err)
			}
		}
	}
	return progress{Snapshot: now}, increments, nil
}

// Gained returns the rows that the scan of a lake table has, and that an earlier version lacks.
func Gained(ctx context.Context, scan *operators.Scan, since int64) (operators.Projection, error) {
	s := &versionSource{scan: scan, table: scan.Table.Handle.(platforms.Versioned)}
	return s.gained(ctx, since, s.table.Version())
}

func (s *versionSource) gained(ctx context.Context, then, now int64) (operators.Projection, error) {
	added, _, err := s.only(ctx, now, then)
	if err != nil {
		return added, err
	}
	removed, none, err := s.only(ctx, then, now)
	if none || err != nil {
		return added, err
	}
	gained, err := operators.Except(added, removed, true)
	if err != nil {
		return added, err
	}
	return operators.Projection{Node: gained, Cols: gained.Columns()}, nil
}

// only returns, with today's columns, the rows of the files that one version has and the other lacks. It also reports
// whether there are none.
func (s *versionSource) only(ctx context.Context, in, notIn int64) (rows operators.Projection, none bool, err error) {
	table, err := s.table.AsOf(ctx, operators.ReadOptions{Version: &in, Except: &notIn})
	if err != nil {
		return rows, false, err
	}
	statistics, err := table.Handle.(platforms.Source).Statistics(ctx)
	if err != nil {
		return rows, false, err
	}
	scan := operators.NewScan(table)
	project := &operators.Project{Meta: s.scan.Meta, Input: scan}
	for _, column := range s.scan.Cols {
		var value operators.Expr = operators.NullOf(column.Type)
		for _, stored := range scan.Cols {
			if stored.Name == column.Name {
				value, err = operators.NewCast(stored.Ref(), column.Type, false)
			}
		}
		if err != nil {
			return rows, false, fmt.Errorf("column %s: %w", column.Name, err)
		}
		project.Items = append(project.Items, operators.NewItem(column.Name, value))
	}
	return operators.Projection{Node: project, Cols: project.Columns()}, statistics.Exact && statistics.Rows == 0, nil
}
