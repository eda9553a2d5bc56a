package sql

import (
	"github.com/samber/lo"

	"github.com/wayang/wayang/operators"
)

// liftAll restates all that is computed after the grouping in terms of its keys.
func (s *scope) liftAll(outputs []output, tail *ending) {
	b := s.block
	s.spend(0, len(b.sets)*(len(b.keys)+len(b.aggregates)+len(b.groupings)))
	l := lifter{s, operators.SetOf(b.input.Node.Columns()...), hasher{}}
	// A key that names an output is the very same expression, and must stay so in case it is volatile.
	lifted := map[operators.Expr]operators.Expr{}
	once := func(e *operators.Expr) {
		if lifted[*e] == nil {
			lifted[*e] = l.lift(*e)
		}
		*e = lifted[*e]
	}
	for i := range outputs {
		once(&outputs[i].expr)
	}
	for i := range tail.order {
		once(&tail.order[i].expr)
	}
	for i := range tail.distinctOn {
		once(&tail.distinctOn[i])
	}
	if b.qualify != nil {
		b.qualify = l.lift(b.qualify)
	}
	if b.having != nil {
		b.having = l.lift(b.having)
	}
	for i := range b.windows {
		b.windows[i].change(l.lift)
	}
	for i := range b.unnests {
		b.unnests[i].list = l.lift(b.unnests[i].list)
	}
}

type lifter struct {
	*scope
	input  operators.ColumnSet
	hashes hasher
}

// lift replaces the largest parts of e that are keys. No other column of the input may be left.
func (l lifter) lift(e operators.Expr) operators.Expr {
	if !l.spend(0, 1) {
		return e
	}
	// A literal is a key only where GROUP BY named it, not wherever the same value is written.
	_, isLiteral := e.(*operators.Literal)
	i := l.block.findHashedKey(l.hashes.all(0, []operators.Expr{e}), e)
	if i >= 0 && (!isLiteral || l.block.keys[i].match == e) {
		return l.block.keys[i].out.Ref()
	}
	switch e := e.(type) {
	case *operators.Ref:
		if l.input.Has(e.Column) {
			l.ungrouped(e)
		}
	case *operators.Subquery:
		for _, c := range l.analysis.OuterColumns(e.Plan).Sorted() {
			if i := l.block.findKey(c.Ref()); l.input.Has(c) && (i < 0 || l.block.keys[i].out.ID != c.ID) {
				l.ungrouped(c.Ref())
			}
		}
		if e.Value != nil {
			return &operators.Subquery{Kind: e.Kind, Plan: e.Plan, Value: l.lift(e.Value)}
		}
	}
	return e.WithOperands(lo.Map(e.Operands(), func(operand operators.Expr, _ int) operators.Expr {
		return l.lift(operand)
	}))
}

func (l lifter) ungrouped(ref *operators.Ref) {
	u, ok := lo.Find(l.block.uses, func(u use) bool { return u.ref == ref })
	if !ok {
		u = lo.FindOrElse(l.block.uses, use{src: l.src}, func(u use) bool { return u.ref.Column.ID == ref.Column.ID })
	}
	field := lo.FindOrElse(l.visible.fields(), Field{Name: ref.Column.Name}, func(f Field) bool {
		return f.Column.ID == ref.Column.ID
	})
	in := l.reading(*u.src)
	in.errorf(u.at, "column %q %w", field.Name, ErrUngroupedColumn)
}
