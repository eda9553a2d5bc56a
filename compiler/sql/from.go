package sql

import (
	"cmp"
	"slices"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/operators"
)

// fromClause binds tables and their joins, from left to right. The fields of all its tables are in one namespace, in
// which each side of a join is a range. A join therefore copies no fields, and a long chain takes linear time.
type fromClause struct {
	*scope
	names  *namespace
	ranks  map[int]starRank // of the fields that USING added
	merges int
}

// joinSide is a table or a join: its node, and its fields.
type joinSide struct {
	node operators.Node
	fieldRange
}

// starRank orders the columns of *. The merged columns of USING come before all of their join's other columns.
type starRank struct {
	before int // the position of the join's first field
	merge  int // a later join's columns come first
}

func (s *scope) newFromClause() *fromClause { return &fromClause{scope: s, names: &namespace{}} }

func (s *scope) from(tables []*syntax.Table) Relation {
	if len(tables) == 0 {
		return oneRow()
	}
	f := s.newFromClause()
	side := f.table(tables[0])
	for _, t := range tables[1:] {
		side = f.join(&syntax.Join{At: t.At, Kind: syntax.Cross, Right: t}, side)
	}
	return f.relation(side)
}

// table binds an entry of FROM.
func (f *fromClause) table(t *syntax.Table) joinSide {
	if !f.spend(t.At, 1) {
		return f.add(oneRow())
	}
	if t.Join != nil && t.Alias == "" {
		return f.join(t.Join, f.table(t.Join.Left))
	}
	r := f.rowsOf(t)
	if t.Sample != nil {
		r = f.sampled(r, t.Sample)
	}
	return f.add(r)
}

// rowsOf binds an entry of FROM, under its alias, without adding its fields to the namespace.
func (f *fromClause) rowsOf(t *syntax.Table) Relation {
	var r Relation
	switch {
	case t.Call != nil:
		return f.lateralScope().tableFunction(t, nil, false)
	case t.Join != nil:
		r = f.takeOut(f.join(t.Join, f.table(t.Join.Left)))
	case t.Pivot != nil:
		r = f.pivot(t.Pivot, f.takeOut(f.table(t.Pivot.Input)).separated())
	case t.Unpivot != nil:
		r = f.unpivot(t.Unpivot, f.takeOut(f.table(t.Unpivot.Input)).separated())
	case t.Query != nil && t.Lateral:
		r = f.lateralScope().query(t.Query)
	case t.Query != nil:
		r = f.over(nil, "FROM").query(t.Query)
	case t.Path != nil:
		r = f.pathTable(t)
		if t.Alias == "" {
			return r
		}
	default:
		r = f.namedTable(t)
		if t.Alias == "" {
			return r
		}
	}
	return f.renamed(t.At, r, t.Alias, t.Columns)
}

// takeOut removes a side from the namespace, and returns it as a relation.
func (f *fromClause) takeOut(side joinSide) Relation {
	r := f.relation(side)
	f.remove(side)
	f.spend(0, side.to-side.from)
	return r
}

// lateralScope returns a scope that sees the tables so far.
func (f *fromClause) lateralScope() *scope { return f.seeing(f.names.all(), "FROM") }

func (f *fromClause) add(r Relation) joinSide { return joinSide{r.Node, f.names.add(r.Fields...)} }

// addBefore adds fields that * lists before those of a join.
func (f *fromClause) addBefore(join joinSide, fields []Field) {
	if f.ranks == nil {
		f.ranks = map[int]starRank{}
	}
	f.merges++
	added := f.names.add(fields...)
	for i := added.from; i < added.to; i++ {
		f.ranks[i] = starRank{join.from, f.merges}
	}
}

func (f *fromClause) remove(side joinSide) {
	for i := side.from; i < side.to; i++ {
		f.names.remove(i)
	}
}

// since returns a node that has the fields of left, and all that were added after them.
func (f *fromClause) since(left joinSide, node operators.Node) joinSide {
	return joinSide{node, fieldRange{f.names, left.from, len(f.names.fields)}}
}

// sortForStar puts the positions of fields into the order in which * lists them.
func (f *fromClause) sortForStar(positions []int) {
	rankOf := func(position int) starRank { return cmp.Or(f.ranks[position], starRank{before: position}) }
	slices.SortFunc(positions, func(i, j int) int {
		a, b := rankOf(i), rankOf(j)
		return cmp.Or(a.before-b.before, b.merge-a.merge, i-j)
	})
}

func (f *fromClause) relation(side joinSide) Relation {
	positions := make([]int, 0, side.to-side.from)
	for i := side.from; i < side.to; i++ {
		if !isRemoved(*side.at(i)) {
			positions = append(positions, i)
		}
	}
	if f.merges > 0 {
		f.sortForStar(positions)
	}
	fields := make([]Field, len(positions))
	for i, position := range positions {
		fields[i] = *side.at(position)
	}
	return Relation{side.node, fields}
}

// renamed gives r an alias, and new names for its first columns.
func (s *scope) renamed(at int, r Relation, alias string, columns []compiler.Identifier) Relation {
	r = r.As(alias)
	if len(columns) > len(r.Fields) {
		s.errorf(at, "%q has %d columns, but %d are named", alias, len(r.Fields), len(columns))
		return r
	}
	for i, name := range columns {
		r.Fields[i].Name = name.Name
	}
	return r
}
