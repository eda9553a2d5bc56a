package pgcatalog

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/samber/lo"

	"github.com/wayang/wayang/internal/compute/gofunc"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

// row holds values by column. A column that it lacks is NULL or, if it cannot be, zero, false or empty.
type row map[string]operators.Value

// A grain is what a system table has a row for. Each costs more to find than the one before.
type grain uint8

const (
	constant grain = iota
	perSchema
	perRelation
	perColumn
)

// content says how a system table's rows are made. It has rows, ofSchema or ofRelation. A function may return nil for an
// object that has no row.
type content struct {
	rows       func(*System) []row
	ofSchema   func(*System, schema) row
	ofRelation func(*System, *relation) row
	// ofColumn makes a row for each of a relation's columns, which also has the values of ofRelation.
	ofColumn func(position int64, field operators.Field) row
	// listsSystem says that the system's own schemas and tables have rows too.
	listsSystem bool
}

func (c content) grain() grain {
	switch {
	case c.ofColumn != nil:
		return perColumn
	case c.ofRelation != nil:
		return perRelation
	case c.ofSchema != nil:
		return perSchema
	default:
		return constant
	}
}

// contents holds the content of each system table that has rows. No name is in both schemas.
var contents = sync.OnceValue(func() map[string]content { return lo.Assign(catalogContents(), informationContents()) })

// source is one use of a system table in a query. It implements [platforms.Source].
type source struct {
	system     *System
	definition *definition
	content    content

	written, planned []operators.Node // the roots of the graph that scans it; see [Narrow]
}

// Statistics gives a guess, since counting the rows would be computing them.
func (s *source) Statistics(context.Context) (*platforms.Statistics, error) {
	typicalRows := [...]float64{constant: 100, perSchema: 10, perRelation: 100, perColumn: 1000}
	return &platforms.Statistics{Rows: typicalRows[s.content.grain()]}, nil
}

func (s *source) Scan(ctx context.Context, request platforms.ScanRequest) (platforms.Scanner, error) {
	rows, err := s.rows(ctx)
	if err != nil {
		return nil, err
	}
	var batches []*vector.Batch
	for chunk := range slices.Chunk(rows, vector.BatchRows) {
		batches = append(batches, s.batchOf(chunk, request.Fields))
	}
	positions := lo.Range(len(request.Fields))
	return gofunc.Batches(batches).Scan(ctx, platforms.ScanRequest{Fields: positions})
}

// rows returns at least the rows that the query keeps. If one of several tables cannot be opened, its columns are left
// out with a warning, so that a broken file does not hide its neighbours.
func (s *source) rows(ctx context.Context) ([]row, error) {
	if s.content.grain() == constant {
		return s.content.rows(s.system), nil
	}
	outlines, err := s.outlines(ctx, s.filters(ctx, s.planned, true))
	if err != nil || s.content.grain() != perColumn {
		return rowsOf(outlines), err
	}
	outlines = s.passing(ctx, outlines, s.filters(ctx, s.written, false))
	var rows []row
	for _, o := range outlines {
		fields, err := o.relation.fields()
		switch {
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case err != nil && len(outlines) == 1:
			return nil, err
		case err != nil:
			platforms.Warn(ctx, fmt.Sprintf("the columns of %s are not listed: %v", o.relation.Name, err))
		}
		for i, field := range fields {
			r := s.content.ofColumn(int64(i+1), field)
			maps.Copy(r, o.row)
			rows = append(rows, r)
		}
	}
	return rows, nil
}

// outline is as much of a system table's row as is known without opening any table.
type outline struct {
	row
	relation *relation // nil unless the row describes one
}

func rowsOf(outlines []outline) []row {
	return lo.Map(outlines, func(o outline, _ int) row { return o.row })
}

// outlines returns those that may pass any of the filters. If one of several platforms is down, its tables are left out
// with a warning, as they are from the search for a table's name.
func (s *source) outlines(ctx context.Context, filters []filter) ([]outline, error) {
	if s.content.grain() == constant {
		all := lo.Map(s.content.rows(s.system), func(r row, _ int) outline { return outline{row: r} })
		return s.passing(ctx, all, filters), nil
	}
	var all []outline
	if s.content.listsSystem {
		all = s.outlinesIn(systemListing())
	}
	wanted := lo.Filter(s.system.allHolders(), func(h *holder, _ int) bool {
		return slices.ContainsFunc(filters, func(f filter) bool { return f.mayWant(h) })
	})
	for _, h := range wanted {
		l := s.system.list(h)
		switch {
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case l.err != nil && len(wanted) == 1:
			return nil, l.err
		case l.err != nil:
			platforms.Warn(ctx, fmt.Sprintf("platform %s is down, so its tables are not listed: %v", h.name, l.err))
		}
		all = append(all, s.outlinesIn(l)...)
	}
	return s.passing(ctx, all, filters), nil
}

func (s *source) outlinesIn(l *listing) []outline {
	var all []outline
	if s.content.grain() == perSchema {
		for _, schema := range l.schemas {
			all = append(all, outline{row: s.content.ofSchema(s.system, schema)})
		}
		return all
	}
	for _, r := range l.relations {
		if values := s.content.ofRelation(s.system, r); values != nil {
			all = append(all, outline{values, r})
		}
	}
	return all
}

// outlinedColumns returns the columns of a scan of s whose values are known from an outline.
func (s *source) outlinedColumns(scan *operators.Scan) []operators.Column {
	if s.content.grain() != perColumn {
		return scan.Cols
	}
	sample := s.content.ofRelation(s.system, &relation{})
	return lo.Filter(scan.Cols, func(_ operators.Column, i int) bool {
		return lo.HasKey(sample, scan.Table.Fields[scan.Fields[i]].Name)
	})
}

// batchOf returns the rows' values in the fields at some positions.
func (s *source) batchOf(rows []row, positions []int) *vector.Batch {
	batch := &vector.Batch{Len: len(rows)}
	for _, position := range positions {
		field := s.definition.fields()[position]
		column := vector.New(field.Type)
		for _, r := range rows {
			column.AppendValue(r.value(field))
		}
		batch.Columns = append(batch.Columns, column)
	}
	return batch
}

func (r row) value(field operators.Field) operators.Value {
	value := r[field.Name]
	if value != nil || !field.NotNull {
		return value
	}
	switch t := field.Type; {
	case t.Kind == operators.KindBoolean:
		return false
	case t.Kind == operators.KindText:
		return ""
	case t.IsFloat():
		return 0.0
	default:
		return int64(0)
	}
}
