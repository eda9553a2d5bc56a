package sql

import (
	"slices"

	"github.com/samber/lo"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/operators"
)

// cte is a name that a WITH clause gave. Every use shares its node.
type cte struct {
	name     string
	relation Relation
	refusal  string // why it cannot be read here, if it cannot
	uses     int
}

// withClause holds the CTEs that one clause has defined so far.
type withClause struct {
	names  []string
	byName map[string][]*cte // by folded name, the latest last
	outer  *withClause
}

func (w *withClause) define(c *cte) {
	key := compiler.Fold(c.name)
	w.names, w.byName[key] = append(w.names, c.name), append(w.byName[key], c)
}

func (w *withClause) find(name compiler.Identifier) *cte {
	for _, c := range slices.Backward(w.byName[compiler.Fold(name.Name)]) {
		if name.Matches(c.name) {
			return c
		}
	}
	return nil
}

// defining returns s with a new clause that has the given CTEs.
func (s *scope) defining(ctes ...*cte) *scope {
	inner := *s
	inner.ctes = &withClause{byName: map[string][]*cte{}, outer: s.ctes}
	for _, c := range ctes {
		inner.ctes.define(c)
	}
	return &inner
}

func (s *scope) findCTE(name compiler.Identifier) *cte {
	for clause := s.ctes; clause != nil; clause = clause.outer {
		if c := clause.find(name); c != nil {
			return c
		}
	}
	return nil
}

// with returns a scope that also has the CTEs of q.
func (s *scope) with(q *syntax.Query) *scope {
	if len(q.With) == 0 {
		return s
	}
	s = s.over(nil, "WITH")
	if q.Recursive {
		// These names hide tables from the start, so that one that is read too soon is not taken for a table.
		s = s.defining(lo.Map(q.With, func(definition syntax.CTE, _ int) *cte {
			return &cte{name: definition.Name.Name, refusal: "before its definition"}
		})...)
	}
	s = s.defining()
	for _, definition := range q.With {
		if s.ctes.find(definition.Name) != nil {
			s.errorf(definition.At, "this WITH clause has two queries named %q", definition.Name.Name)
		}
		c := &cte{name: definition.Name.Name}
		if q.Recursive {
			c.relation = s.recursive(definition)
		} else {
			c.relation = s.renamed(definition.At, s.query(definition.Query), c.name, definition.Columns)
		}
		s.ctes.define(c)
	}
	return s
}

// recursive binds a CTE that may read itself.
func (s *scope) recursive(definition syntax.CTE) Relation {
	q, name := definition.Query, definition.Name.Name
	named := func(r Relation) Relation { return s.renamed(definition.At, r, name, definition.Columns) }
	s = s.defining(&cte{name: name, refusal: "here; its form must be: a query, UNION [ALL], and a query that reads it"})
	if len(q.Operands) < 2 || q.Op != syntax.Union || q.ByName || q.HasEnding() {
		return named(s.query(q))
	}
	s = s.with(q)
	last := len(q.Operands) - 1
	initial := named(s.setOperation(q, q.Operands[:last]))
	columns := initial.Columns()
	// The state takes the type of both parts, as n INTEGER does of n + 1, so the step is bound until that settles.
	const mostAttempts = 8
	for range mostAttempts {
		state := &operators.Placeholder{Cols: freshColumns(columns)}
		self := &cte{name: name, relation: NewRelation(state, state.Cols).withNotesOf(initial)}
		step := s.defining(self).query(q.Operands[last])
		if self.uses == 0 {
			return named(s.combine(q, []Relation{initial, step}))
		}
		step = s.assigned(q.Operands[last].At, step, self.relation)
		both := s.combine(q, []Relation{self.relation, step})
		if s.err != nil {
			return both
		}
		if self.uses > 1 || !slices.Contains(operators.PostOrder(step.Node), operators.Node(state)) {
			s.unsupported(q.Operands[last].At, "reading "+name+" twice, or in a subquery, within its own definition")
		}
		columns = widened(state.Cols, both.Columns())
		if columns == nil {
			return s.loop(q, initial, state, step)
		}
	}
	s.errorf(definition.At, "the scale of a DECIMAL in %q grows in every round; CAST it in the recursive part", name)
	return initial
}

// widened returns the columns that the state needs to hold those of the result, or nil if it holds them already.
func widened(state, result []operators.Column) []operators.Column {
	if slices.EqualFunc(state, result, func(a, b operators.Column) bool { return a.Type.Equal(b.Type) }) {
		return nil
	}
	for i, c := range result {
		if c.Type.Kind == operators.KindDecimal && !c.Type.Equal(state[i].Type) {
			result[i].Type = operators.Decimal(operators.MaxPrecision, int(c.Type.Scale))
		}
	}
	return result
}

func (s *scope) loop(q *syntax.Query, initial Relation, state *operators.Placeholder, step Relation) Relation {
	asState := func(r Relation) operators.Projection {
		x := extend(r.Node)
		columns := lo.Map(r.visible(), func(f Field, i int) operators.Column {
			value := f.untyped
			if value == nil {
				value = f.Column.Ref()
			}
			return x.column(f.Name, s.coerce(q.At, value, state.Cols[i].Type, "a recursive column"))
		})
		return operators.Projection{Node: x.done(), Cols: columns}
	}
	loop := &operators.Loop{
		Meta: s.place(q.At), Kind: operators.RecurseDistinct,
		Cols: freshColumns(state.Cols), Initial: asState(initial), State: state, Step: asState(step),
		Rounds: operators.NoLimit,
	}
	if q.All {
		loop.Kind = operators.Recurse
	}
	return NewRelation(loop, loop.Cols).withNotesOf(initial)
}
