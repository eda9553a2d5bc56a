package sql

import (
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/operators"
)

// This file is the binder's side of [syntax.Dialect]. For Wayang's own SQL, each step here changes nothing.

func (s *scope) dialect() syntax.Dialect {
	dialect, _ := s.src.Dialect.(syntax.Dialect)
	return dialect
}

// noted returns e, and keeps its note for [scope.value].
func (b *binding) noted(e operators.Expr, note any) operators.Expr {
	if note == nil {
		return e
	}
	if b.notes == nil {
		b.notes = map[operators.Expr]any{}
	}
	b.notes[e] = note
	return e
}

// notedAsFirst gives the result of an aggregate or window function the note of its first argument.
func (b *binding) notedAsFirst(result operators.Expr, args []operators.Expr) operators.Expr {
	if len(args) == 0 {
		return result
	}
	return b.noted(result, b.notes[args[0]])
}

func (s *scope) value(e operators.Expr) syntax.Value { return syntax.Value{Expr: e, Note: s.notes[e]} }

func (f Field) value() syntax.Value { return syntax.Value{Expr: f.Column.Ref(), Note: f.note} }

// dialectBinder implements [syntax.Binder].
type dialectBinder struct {
	scope    *scope
	at       int
	operands map[operators.Expr]*operand
}

// operand is a part of the tree that a dialect has had bound.
type operand struct {
	written *syntax.Expr
	isUsed  bool
}

func (s *scope) binderAt(at int) *dialectBinder { return &dialectBinder{scope: s, at: at} }

func (b *dialectBinder) Bind(e *syntax.Expr) syntax.Value {
	bound := b.scope.expr(e)
	if b.operands == nil {
		b.operands = map[operators.Expr]*operand{}
	}
	b.operands[bound] = &operand{written: e}
	return b.scope.value(bound)
}

func (b *dialectBinder) Define(definition string, args ...operators.Expr) operators.Expr {
	src := *b.scope.src
	src.Dialect = nil
	s := b.scope.reading(src)
	operands := lo.Map(args, func(arg operators.Expr, _ int) *syntax.Expr {
		return &syntax.Expr{Kind: syntax.Typed, At: b.at, Bound: arg}
	})
	return s.expr(s.expand(b.at, definition, operands))
}

func (b *dialectBinder) Fail(err error) bool { return !b.scope.check(b.at, err) }

func (b *dialectBinder) Clock() (time.Time, string) { return b.scope.Now, b.scope.TimeZone }

func (b *dialectBinder) HasFunction(name string) bool { return b.scope.Functions[name] != nil }

// foreign binds a node that only its dialect understands.
func (s *scope) foreign(e *syntax.Expr) operators.Expr {
	b := s.binderAt(e.At)
	result := s.dialect().Expr(b, e)
	if s.err != nil {
		return null()
	}
	return s.noted(b.separated(result.Expr), result.Note)
}

// separated counts the work of each operand that e repeats, and binds it again if it has a subquery, since no two
// subqueries may share a column.
func (b *dialectBinder) separated(e operators.Expr) operators.Expr {
	s, found := b.scope, b.operands[e]
	switch {
	case found == nil && len(e.Operands()) == 0:
		return e
	case found == nil:
		return e.WithOperands(lo.Map(e.Operands(), func(part operators.Expr, _ int) operators.Expr {
			return b.separated(part)
		}))
	case !found.isUsed:
		found.isUsed = true
		return e
	case !s.spend(b.at, size(e)), repeatable(e):
		return e
	case operators.Volatile(e):
		s.errorf(b.at, "a random value here is %w; compute it in a subquery first", ErrUnsupported)
		return e
	default:
		return s.expr(found.written)
	}
}

// compare applies a comparison to two values.
func (s *scope) compare(at int, f operators.Func, left, right operators.Expr) operators.Expr {
	dialect := s.dialect()
	if dialect == nil || s.err != nil {
		return s.apply(at, f, left, right)
	}
	return dialect.Compare(s.binderAt(at), f, s.value(left), s.value(right))
}

// adapted returns e as the dialect has it for a use.
func (s *scope) adapted(at int, use syntax.Use, e operators.Expr) operators.Expr {
	dialect := s.dialect()
	if dialect == nil || s.err != nil {
		return e
	}
	result := dialect.Adapt(s.binderAt(at), use, s.value(e))
	return s.noted(result.Expr, result.Note)
}

// adaptedColumns is [scope.adapted] for each column of r.
func (s *scope) adaptedColumns(at int, use syntax.Use, r Relation) Relation {
	dialect := s.dialect()
	if dialect == nil || s.err != nil {
		return r
	}
	return r.withValues(func(i int) syntax.Value { return dialect.Adapt(s.binderAt(at), use, r.Fields[i].value()) })
}

// unified gives each column one type in all the operands of a set operation.
func (s *scope) unified(at int, operands []Relation) []Relation {
	dialect, width := s.dialect(), len(operands[0].Fields)
	isUneven := slices.ContainsFunc(operands, func(r Relation) bool { return len(r.Fields) != width })
	if dialect == nil || isUneven {
		return operands
	}
	columns := lo.Times(width, func(i int) []syntax.Value {
		column := lo.Map(operands, func(r Relation, _ int) syntax.Value { return r.Fields[i].value() })
		return dialect.Unify(s.binderAt(at), column)
	})
	return lo.Map(operands, func(r Relation, side int) Relation {
		return r.withValues(func(i int) syntax.Value { return columns[i][side] })
	})
}

// assigned converts the columns of a recursive query's step to those of its first part.
func (s *scope) assigned(at int, step, first Relation) Relation {
	dialect := s.dialect()
	if dialect == nil || s.err != nil || len(step.Fields) != len(first.Fields) {
		return step
	}
	return step.withValues(func(i int) syntax.Value {
		return dialect.Assign(s.binderAt(at), step.Fields[i].value(), first.Fields[i].value())
	})
}

// withValues returns r with another value in each field.
func (r Relation) withValues(valueOf func(i int) syntax.Value) Relation {
	x, fields := extend(r.Node), slices.Clone(r.Fields)
	for i, f := range fields {
		v := valueOf(i)
		fields[i].note, fields[i].untyped = v.Note, nil
		if ref, isRef := v.Expr.(*operators.Ref); !isRef || ref.Column.ID != f.Column.ID {
			fields[i].Column = x.add(f.Name, v.Expr)
		}
	}
	return Relation{x.done(), fields}
}

// withNotesOf gives r's fields the notes of those that another relation has in their places.
func (r Relation) withNotesOf(other Relation) Relation {
	for i := range min(len(r.Fields), len(other.Fields)) {
		r.Fields[i].note = other.Fields[i].note
	}
	return r
}

// preferredAlias binds a name in a HAVING that prefers aliases. A grouped column wins over an alias, which wins over
// any other column. It returns nil if no alias has the name.
func (s *scope) preferredAlias(e *syntax.Expr) operators.Expr {
	item := s.findAlias(e)
	if item == nil {
		return nil
	}
	for _, key := range s.block.keys {
		if ref, ok := key.expr.(*operators.Ref); ok && e.Name[0].Matches(ref.Column.Name) {
			return key.match
		}
	}
	return s.aliased(e, item)
}
