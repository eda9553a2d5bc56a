package sql

import (
	"cmp"
	"strconv"

	"github.com/samber/lo"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/operators"
)

// output is an entry of a select list, whose Column is not yet known.
type output struct {
	Field
	aliased bool
	src     *compiler.Source
	syntax  *syntax.Expr   // nil for a column that * stands for
	expr    operators.Expr // nil until it is bound
	needs   ability        // the kinds of function that expr calls
}

func outputsOf(fields []Field) []output {
	return lo.Map(fields, func(f Field, _ int) output { return output{Field: f, expr: f.Column.Ref()} })
}

// outputs expands the stars of a select list, and names its entries.
func (s *scope) outputs(items []syntax.Item) []output {
	outputs := make([]output, 0, len(items))
	for _, item := range items {
		if item.Expr.Kind != syntax.Star {
			field := Field{Name: cmp.Or(item.Alias, label(item.Expr))}
			outputs = append(outputs, output{Field: field, aliased: item.Alias != "", src: s.src, syntax: item.Expr})
			continue
		}
		expanded := s.expandStar(item)
		if len(outputs)+len(expanded) > maxColumns {
			s.errorf(item.Expr.At, "a select list has at most %d columns", maxColumns)
		}
		if !s.spend(item.Expr.At, len(expanded)) {
			return nil
		}
		outputs = append(outputs, expanded...)
	}
	return outputs
}

func (s *scope) bindOutputs(outputs []output) []output {
	if len(outputs) == 0 {
		s.errorf(0, "there is no column to select")
	}
	for i := range outputs {
		s.bindOutput(&outputs[i])
	}
	return outputs
}

func (s *scope) bindOutput(o *output) operators.Expr {
	if o.expr != nil {
		return o.expr
	}
	if o.src != s.src {
		s = s.reading(*o.src)
	}
	if s.block != nil {
		s.block.called = 0
	}
	o.expr = s.expr(o.syntax)
	o.note = s.notes[o.expr]
	if s.block != nil {
		o.needs = s.block.called
	}
	switch {
	case o.aliased && s.aliases != nil:
		s.aliases.bound[o.syntax] = o
	case o.syntax.Kind == syntax.Name && !o.aliased && s.err == nil:
		// A column keeps the spelling of its definition, and in a pipeline its table's name too.
		if found := s.lookUp(o.syntax); found.owner != nil && len(found.members) == 0 {
			field := found.field()
			o.Qualifier, o.Name, o.schemas = field.Qualifier, field.Name, field.schemas
		}
	}
	return o.expr
}

// selectList finds outputs for the keys of ORDER BY, GROUP BY and DISTINCT ON. Each index is made at first need.
type selectList struct {
	outputs []output
	shown   []*output            // those that are not hidden
	byName  map[string][]*output // of those
	byText  map[string]*output   // the first with each fingerprint
}

func (l *selectList) visible() []*output {
	if l.shown == nil {
		for i := range l.outputs {
			if !l.outputs[i].hidden {
				l.shown = append(l.shown, &l.outputs[i])
			}
		}
	}
	return l.shown
}

func (l *selectList) named(name compiler.Identifier) []*output {
	if l.byName == nil {
		l.byName = lo.GroupBy(l.visible(), func(o *output) string { return compiler.Fold(o.Name) })
	}
	return compiler.Find(name, l.byName[compiler.Fold(name.Name)], func(o *output) string { return o.Name })
}

// writtenAs returns the first output that is written as e is, or nil.
func (l *selectList) writtenAs(e *syntax.Expr) *output {
	if l.byText == nil {
		l.byText = map[string]*output{}
		for i := len(l.outputs) - 1; i >= 0; i-- {
			if o := &l.outputs[i]; o.syntax != nil {
				l.byText[o.syntax.Fingerprint()] = o
			}
		}
	}
	return l.byText[e.Fingerprint()]
}

// namedOutput returns the output that a key of ORDER BY or GROUP BY stands for by its position or name, or
// by repeating its subquery, or nil.
func (s *scope) namedOutput(e *syntax.Expr, list *selectList) *output {
	switch {
	case e.Kind == syntax.Number:
		shown := list.visible()
		position, err := strconv.Atoi(e.Text)
		if err == nil && position >= 1 && position <= len(shown) {
			return shown[position-1]
		}
		s.errorf(e.At, "%s in %s is not the position of a column: there are %d", e.Text, s.clause, len(shown))
	case e.Kind == syntax.String:
		s.errorf(e.At, "%s cannot take constant text; a name is quoted with \"", s.clause)
	case e.Kind == syntax.Name && len(e.Name) == 1:
		found := list.named(e.Name[0])
		if len(found) == 0 || !s.spend(e.At, len(found)) {
			return nil
		}
		for _, other := range found[1:] {
			if !operators.Same(s.bindOutput(found[0]), s.bindOutput(other)) {
				s.ambiguous(e, found[0].Field, other.Field)
			}
		}
		return found[0]
	case e.HasSubquery():
		return list.writtenAs(e)
	}
	return nil
}

func (s *scope) outputOrExpr(e *syntax.Expr, list *selectList) operators.Expr {
	if s.err != nil {
		return null()
	}
	if o := s.namedOutput(e, list); o != nil {
		return o.expr
	}
	s.hintAtOutputs(e, list)
	return s.expr(e)
}

// hintAtOutputs reports a key that is an unknown name, with the outputs among the names that it may stand for.
func (s *scope) hintAtOutputs(e *syntax.Expr, list *selectList) {
	if e.Kind == syntax.Name && len(e.Name) == 1 && s.lookUp(e).owner == nil && s.tableNamed(e.Name) == nil {
		s.over(lo.Map(list.outputs, func(o output, _ int) Field { return o.Field }), s.clause).unknownColumn(e)
	}
}
