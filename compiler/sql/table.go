package sql

import (
	"cmp"
	"errors"
	"slices"

	"github.com/samber/lo"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/internal/base/suggest"
	"github.com/wayang/wayang/operators"
)

// namedTable finds a CTE, a relation of the caller's, or an entry of the catalog, in that order.
func (s *scope) namedTable(t *syntax.Table) Relation {
	at, name := t.At, t.Name
	last := name[len(name)-1]
	if len(name) == 1 {
		if r, found := s.localTable(at, last); found && s.spend(at, len(r.Fields)) {
			s.timeTravel(t, nil)
			return r.As(last.Name).Renumbered()
		}
	}
	hiddenBefore := s.hiddenReads
	entry := s.catalogEntry(at, name)
	entry.Table = s.timeTravel(t, entry.Table)
	if s.err != nil {
		return oneRow()
	}
	schemas := lo.Map(name[:len(name)-1], func(part compiler.Identifier, _ int) string { return part.Name })
	schemas = append(schemas, entry.Qualifiers...)
	var r Relation
	if entry.Table == nil {
		r = s.view(at, name, entry)
	} else {
		scan := operators.NewScan(entry.Table)
		scan.Meta = s.place(at)
		r, schemas = NewRelation(scan, scan.Cols), append(schemas, entry.Table.Platform, entry.Table.Schema)
	}
	if entry.Sealed && len(s.views) == 0 {
		r = s.sealed(at, name, r, s.hiddenReads > hiddenBefore)
	}
	r = s.adaptedColumns(at, syntax.TableColumn, r.As(last.Name))
	for i := range r.Fields {
		r.Fields[i].schemas = schemas
	}
	s.spend(at, len(r.Fields))
	return r
}

// pathTable reads the files at a path, under the name of the last part of that path.
func (s *scope) pathTable(t *syntax.Table) Relation {
	at, path := t.At, *t.Path
	if s.Paths == nil {
		s.unsupported(at, "a path in place of a table's name")
	} else if path == "" {
		s.errorf(at, "the path is empty")
	}
	if s.err != nil {
		return oneRow()
	}
	table, err := s.Paths(s.ctx, path)
	if !s.check(at, err) {
		return oneRow()
	}
	scan := operators.NewScan(s.timeTravel(t, table))
	scan.Meta = s.place(at)
	s.spend(at, len(scan.Cols))
	return NewRelation(scan, scan.Cols).As(compiler.TableNameOf(path))
}

func (s *scope) localTable(at int, name compiler.Identifier) (Relation, bool) {
	if c := s.findCTE(name); c != nil {
		c.uses++
		if c.refusal != "" {
			s.errorf(at, "the recursive query %q cannot be read %s", c.name, c.refusal)
		}
		return c.relation, true
	}
	if s.Relations == nil || len(s.views) > 0 {
		return Relation{}, false
	}
	r, found, err := s.Relations(s.ctx, name)
	if errors.As(err, new(*compiler.Error)) {
		s.fail(err)
	}
	return r, s.check(at, err) && found
}

func (s *scope) catalogEntry(at int, name []compiler.Identifier) compiler.Entry {
	if !s.check(at, s.ctx.Err()) {
		return compiler.Entry{}
	}
	if s.Catalog == nil {
		s.errorf(at, "unknown table %q", dotted(name))
		return compiler.Entry{}
	}
	entry, err := s.Catalog.Table(s.ctx, name)
	if err != nil && len(name) == 1 && s.ctes != nil {
		var names []string
		for clause := s.ctes; clause != nil; clause = clause.outer {
			names = append(names, clause.names...)
		}
		if nearest := suggest.Nearest(name[0].Name, names); nearest != "" {
			s.errorf(at, "%w (the nearest name in WITH is %q)", err, nearest)
		}
	}
	s.check(at, err)
	if entry.Hidden {
		s.hiddenReads++
	}
	return entry
}

// view binds a view's query afresh for each use. It sees nothing of the query that reads it.
func (s *scope) view(at int, name []compiler.Identifier, entry compiler.Entry) Relation {
	src := entry.View
	if slices.ContainsFunc(s.views, func(open compiler.Source) bool { return open.Text == src.Text }) {
		s.errorf(at, "view %q reads itself", dotted(name))
	} else if len(s.views) == maxViewDepth {
		s.errorf(at, "views are nested more than %d deep", maxViewDepth)
	}
	const bytesPerStep = 4 // parsing is work too
	if !s.spend(at, len(src.Text)/bytesPerStep) {
		return oneRow()
	}
	src.File = cmp.Or(src.File, dotted(name))
	statement, err := Parse(src)
	if err != nil {
		s.fail(err)
		return oneRow()
	}
	inside := &scope{binding: s.binding, src: &statement.src, views: append(slices.Clip(s.views), src)}
	if statement.Explain {
		inside.unsupported(0, "EXPLAIN in a view")
	}
	if entry.Catalog != nil {
		defer func(outer compiler.Catalog) { s.Catalog = outer }(s.Catalog)
		s.Catalog = entry.Catalog
	}
	return inside.query(statement.query)
}
